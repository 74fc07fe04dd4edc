//! A mesh made ready to draw: its arrays on the adapter, and the range of what is shown.

use glam::DVec3;
use std::sync::Arc;

use super::graphics::Submission;
use super::handover::AdapterBuffer;
use super::preview::{Numbered, Preview};
use super::{Arrows, Element, Embedding, Route, Shown};
use crate::compute::Timing;
use crate::mesh::{Domain, Mesh};

pub struct Scene {
    pub mesh: Mesh,
    pub shown: Option<Shown>,
    pub arrows: Option<Arrows>,
    /// If the mesh is not drawn at its own positions.
    pub embedding: Option<Embedding>,
    /// What it cost to make.
    pub timings: Vec<Timing>,
    /// The centre and radius of a sphere about the mesh.
    pub sphere: (DVec3, f64),
    /// The lowest and highest corner of the box around it.
    pub bounds: [DVec3; 2],
    /// The highlighted elements, if they are few.
    pub ringed: Vec<Element>,
    /// How many elements of which domain, if there is a selection.
    pub selected: Option<(Domain, usize)>,
    /// No two scenes have the same.
    pub(super) serial: u64,
    pub(super) positions: Arc<AdapterBuffer>,
    pub(super) corners: Arc<AdapterBuffer>,
    /// Those that are shown.
    pub(super) values: Option<Arc<AdapterBuffer>>,
    pub(super) vectors: Option<Arc<AdapterBuffer>>,
    pub(super) normals: Option<(Domain, Arc<AdapterBuffer>)>,
    pub(super) sides: Option<Arc<AdapterBuffer>>,
    pub(super) points: Option<Numbered>,
    pub(super) marks: Option<Arc<AdapterBuffer>>,
    pub(super) textures: Option<Textures>,
    /// Only where the adapter may be too slow for the whole.
    pub(super) preview: Option<Preview>,
}

pub(super) struct Textures {
    /// Of each face.
    pub materials: Arc<AdapterBuffer>,
    pub texels: Arc<AdapterBuffer>,
}

impl Scene {
    /// The faces, and the vertices that are drawn as points.
    pub fn primitives(&self) -> u32 {
        self.mesh.count(Domain::Face) as u32 + self.points.as_ref().map_or(0, Numbered::count)
    }

    /// That of what is shown, or else of the vertices.
    pub fn shown_domain(&self) -> Domain {
        self.shown.as_ref().map_or(Domain::Vertex, |shown| shown.attribute.domain())
    }

    /// The way that what is shown took to the adapter.
    pub fn route(&self) -> &Route {
        &self.values.as_ref().unwrap_or(&self.positions).route
    }

    /// In the order that the shader names them.
    pub(super) fn arrays(&self) -> [Option<&AdapterBuffer>; 9] {
        let normals = self.normals.as_ref().map(|(_, array)| &**array);
        [
            Some(&self.positions),
            Some(&self.corners),
            self.sides.as_deref(),
            normals,
            self.values.as_deref(),
            self.marks.as_deref(),
            self.textures.as_ref().map(|textures| &*textures.materials),
            self.textures.as_ref().map(|textures| &*textures.texels),
            self.vectors.as_deref(),
        ]
    }

    /// Call for every frame that draws it, so that CUDA writes none of its arrays too soon.
    pub(super) fn mark_read(&self, submission: &Submission) {
        let points = self.points.iter().flat_map(|points| [&*points.positions, &*points.numbers]);
        for array in self.arrays().into_iter().flatten().chain(points) {
            array.mark_read(submission);
        }
    }

    /// Whether some vertices, but not all, belong to no face.
    pub fn has_stray_points(&self) -> bool {
        self.points.is_some() && self.mesh.count(Domain::Face) > 0
    }
}
