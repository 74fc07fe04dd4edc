//! What a reader found, and the steps that make a mesh of it, which all formats share.

use rayon::prelude::*;

use super::polygons::Polygons;
use super::{Loaded, NpyArray, Stack};
use crate::compute::{Backend, Buffer, Job, Progress, Scalar, Value};
use crate::mesh::{Attribute, Domain, MacroProperty, Materials, Mesh, Placement};
use crate::{Result, error::refuse};

/// Which other encoding it is cannot be told from the bytes.
const NOT_UNICODE: &str = "some names are not UTF-8 (Latin-1, perhaps), so their accented letters \
    are read as \u{fffd}, and files so named are not found: save the file as UTF-8";

/// In typical edges: from here on, rounding shows in what is drawn and computed.
const COARSE_ROUNDING: f64 = 0.05;
const TOO_FAR_APART: &str = "its vertices lie too far apart for 32-bit floats, so the view and your own kernels \
    see the farthest ones rounded; saving keeps all their digits";

#[derive(Default)]
pub(super) struct Draft {
    pub points: Vec<[f64; 3]>,
    /// The reader has checked that every corner is one of `points`.
    pub polygons: Polygons,
    /// Those of faces and corners are for the polygons, and those of edges for `edges`.
    pub attributes: Vec<Attribute>,
    /// The ends of the edges that have values; `None` if those are all, in the mesh's order.
    pub edges: Option<Vec<[u32; 2]>>,
    pub macros: Vec<MacroProperty>,
    pub materials: Materials,
    pub warnings: Vec<String>,
    /// With their names, the arrays that have values for each of several frames.
    pub stacked: Vec<(String, NpyArray)>,
}

/// The point, if a mesh can hold it.
#[inline]
pub(super) fn check_point(point: [f64; 3]) -> Result<[f64; 3], String> {
    match point.iter().position(|&coordinate| !(coordinate as f32).is_finite()) {
        None => Ok(point),
        Some(axis) => {
            let (name, value) = (["x", "y", "z"][axis], point[axis]);
            let fault = if value.is_finite() { "too large" } else { "not a finite number" };
            Err(format!("the {name} coordinate is {value:e}, which is {fault}"))
        }
    }
}

/// Numbers of no stated type, in the first type that keeps them.
pub(super) fn narrowest(numbers: Vec<f64>, are_integers: bool) -> (Scalar, Buffer) {
    let is_single = |&x: &f64| {
        let single = x as f32;
        !x.is_finite()
            || f64::from(single) == x
            || zmij::Buffer::new().format(single).parse() == Ok(x)
    };
    if are_integers && numbers.iter().all(|&x| f64::from(x as i32) == x) {
        (Scalar::I32, numbers.iter().map(|&x| x as i32).collect::<Vec<_>>().into())
    } else if are_integers && numbers.iter().all(|&x| f64::from(x as u32) == x) {
        (Scalar::U32, numbers.iter().map(|&x| x as u32).collect::<Vec<_>>().into())
    } else if !are_integers && numbers.par_iter().all(is_single) {
        (Scalar::F32, numbers.iter().map(|&x| x as f32).collect::<Vec<_>>().into())
    } else {
        (Scalar::F64, numbers.into())
    }
}

impl Draft {
    pub fn add<T: Value>(&mut self, domain: Domain, name: &str, values: Vec<T>) {
        self.attributes.push(Attribute::new(domain, name, values));
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    pub fn finish(self, progress: &Progress) -> Result<Loaded> {
        let Self { points, polygons, attributes, edges, macros, materials, mut warnings, stacked } =
            self;
        if points.is_empty() {
            refuse!("the file holds no vertices");
        }
        let names = materials.names.values().flatten().chain(&warnings).map(String::as_str);
        if names.chain(attributes.iter().map(Attribute::name)).any(|name| name.contains('\u{fffd}'))
        {
            warnings.push(NOT_UNICODE.into());
        }
        let job = &mut Job::watched(&Backend::Cpu, progress);
        let placement =
            Placement::new(job, &points.into(), |_| Ok(polygons.some_edges().into()), None)?;
        if placement.rounding > COARSE_ROUNDING && polygons.count() > 0 {
            warnings.push(TOO_FAR_APART.into());
        }
        match polygons.without_area() {
            0 => {}
            count => warnings.push(format!("left out {count} faces of fewer than three corners")),
        }
        let sources = polygons.triangulate(placement.points()?, progress)?;
        let sources = sources.map(|sources| sources.map(Buffer::from));
        let mut faces = Buffer::from(polygons.corners);
        if let Some([_, corners]) = &sources {
            faces = crate::compute::gather(job, &faces, 4, corners)?;
        }
        let mut mesh = Mesh::from_corners(placement, faces)?.with_materials(materials);
        for property in macros {
            mesh.insert_macro(property);
        }
        if let Some([polygons, _]) = &sources {
            let numbers = polygons.host::<u32>()?.to_vec();
            mesh.insert(Attribute::new(Domain::Face, "polygon", numbers))?;
        }

        let has_edge_values = attributes.iter().any(|found| found.domain() == Domain::Edge);
        let edges = edges
            .filter(|_| has_edge_values)
            .map(|edges| listed_edges(&mesh, &edges, &mut warnings));
        for attribute in attributes {
            let domain = attribute.domain();
            mesh.insert(match (domain, &sources, &edges) {
                (Domain::Face, Some([indices, _]), _) | (Domain::Corner, Some([_, indices]), _) => {
                    attribute.gathered(job, domain, indices)?
                }
                (Domain::Edge, _, Some(indices)) => attribute.gathered(job, domain, indices)?,
                _ => attribute,
            })?;
        }
        let stack = Stack::of(mesh.clone(), stacked);
        let mesh = stack.as_ref().map_or(Ok(mesh), |stack| stack.frame(job, 0))?;
        Ok(Loaded { mesh, warnings, version: None, stack })
    }
}

/// For each edge of the mesh its place in `listed`, or a place past the end.
fn listed_edges(mesh: &Mesh, listed: &[[u32; 2]], warnings: &mut Vec<String>) -> Buffer {
    // Before the threads below would each build them.
    let mut places = vec![u32::MAX; mesh.topology().edges().len()];
    let found: Vec<_> = listed.par_iter().map(|&[a, b]| mesh.topology().find_edge(a, b)).collect();
    for (place, edge) in (0..).zip(&found) {
        if let Some(edge) = *edge {
            places[edge as usize] = place;
        }
    }
    match found.iter().filter(|edge| edge.is_none()).count() {
        0 => {}
        loose => warnings.push(format!("ignored {loose} edges that belong to no face")),
    }
    match places.iter().filter(|&&place| place == u32::MAX).count() {
        0 => {}
        missing => warnings.push(format!("{missing} edges have no values in the file, and got 0")),
    }
    places.into()
}
