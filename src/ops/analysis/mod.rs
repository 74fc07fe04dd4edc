//! Operators in Rust that compute attributes, and leave the surface as it is.

mod components;
mod difference;
mod expr;
mod geodesic;
mod histogram;
mod scan;
mod spatial;

pub(crate) use difference::difference;
pub(super) use spatial::completed_distance;

use super::{Invocation, Operator};
use crate::Result;
use crate::compute::Job;
use crate::mesh::{Attribute, Mesh};

pub(super) fn operators() -> Vec<Operator> {
    let mut all = vec![
        components::operator(),
        difference::operator(),
        expr::operator(),
        geodesic::operator(),
        histogram::operator(),
        scan::operator(),
    ];
    all.extend(spatial::operators());
    all
}

/// For a mesh without normals of its own: those of its vertices, or of its corners to keep creases.
pub(crate) fn shading_normals(
    job: &mut Job,
    mesh: &Mesh,
    keeps_creases: bool,
) -> Result<Attribute> {
    let mut outcome = Invocation::named("vertex_normal", [])?.run(job, mesh)?;
    if keeps_creases {
        outcome = Invocation::named("corner_normal", [])?.run(job, &outcome.mesh)?;
    }
    outcome.mesh.attribute(&outcome.results[0].to_string()).cloned()
}
