//! Selecting, changing and repairing meshes. Every edit takes any mesh, leaves it as it was, and
//! gives a new one with all its attributes. One that takes a `Job` runs where that does.

mod align;
mod clean;
mod convert;
mod decimate;
mod delaunay;
mod edges;
mod editable;
mod flatten;
mod holes;
mod merge;
mod nesting;
mod normals;
mod orient;
mod remap;
mod remesh;
mod selection;
mod split;
mod subdivide;
mod transfer;
mod transform;
mod values;
mod view;
mod weld;
mod wrap;

use std::collections::{HashMap, HashSet};

use foldhash::fast::FixedState;
use glam::Vec3;

pub use align::{Aligned, align};
pub use clean::{Cleaning, clean, crop, delete};
pub use convert::converted;
pub use decimate::{Decimation, decimate};
pub use delaunay::delaunay;
pub use edges::{EdgeEdit, edit_edge, edit_edges};
pub use flatten::{Charts, count_flipped};
pub use holes::{Filling, fill_holes};
pub use merge::merge;
pub use normals::refitted_normals;
pub use orient::orient;
pub use remap::{Remap, Sources};
pub use remesh::remesh;
pub use selection::{PINNED, SELECTION, Selection};
pub use split::split_nonmanifold;
pub use subdivide::subdivide;
pub use transfer::transferred;
pub use transform::{Motion, pivot, transform};
pub use values::{numbers, painted, with_value};
pub use view::{Region, ScreenView, squared_distance_to_segment};
pub use weld::weld;
pub use wrap::wrap;

use crate::compute::{Backend, Job};
use crate::mesh::{Domain, Mesh};
use crate::{Result, error::refuse};

/// No vertex, face or corner.
const NONE: u32 = u32::MAX;
/// With a fixed hash, so that an edit gives the same mesh in every run.
type Set<T> = HashSet<T, FixedState>;
type Map<K, V> = HashMap<K, V, FixedState>;

/// The most faces that an edit may make.
const MOST_FACES: usize = 100_000_000;

pub struct Edited {
    pub mesh: Mesh,
    /// What was left undone, or could not be carried across.
    pub warnings: Vec<String>,
    /// What a repair did, which the picture may not show.
    pub note: Option<String>,
}

impl From<Mesh> for Edited {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, warnings: Vec::new(), note: None }
    }
}

impl Edited {
    fn noted(mesh: Mesh, note: String) -> Self {
        Self { note: Some(note), ..mesh.into() }
    }

    /// Adds the warning unless `count` is zero.
    fn warning(mut self, count: usize, text: impl FnOnce(usize) -> String) -> Self {
        if count > 0 {
            self.warnings.push(text(count));
        }
        self
    }
}

/// As in "1 vertex" and "2 vertices".
fn counted(count: usize, domain: Domain) -> String {
    format!("{count} {}", domain.noun(count))
}

/// How many fewer vertices and faces there are, in words; `None` if there are as many.
fn removed(old: &Mesh, new: &Mesh) -> Option<String> {
    let [vertices, faces] =
        [Domain::Vertex, Domain::Face].map(|domain| old.count(domain) - new.count(domain));
    (vertices + faces > 0).then(|| {
        format!(
            "removed {} and {}",
            counted(vertices, Domain::Vertex),
            counted(faces, Domain::Face)
        )
    })
}

/// For an edit on the host.
fn finite_points(mesh: &Mesh) -> Result<&[Vec3]> {
    mesh.check_finite(&mut Job::new(&Backend::Cpu))?;
    mesh.positions().values()
}

fn check_size(faces: f64, bytes_per_face: usize) -> Result<()> {
    if faces > MOST_FACES as f64 {
        refuse!("that would make {faces:.0} faces, and an edit can make {MOST_FACES} at most");
    }
    crate::compute::require_memory(faces as usize * bytes_per_face, &format!("{faces:.0} faces"))
}

/// The same for both directions of an edge.
fn edge_key([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

fn widened(value: impl Into<f64>) -> f64 {
    value.into()
}
