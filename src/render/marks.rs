//! What is singled out on the surface, as bits for `marks.wgsl`.

use std::sync::Arc;

use rayon::prelude::*;

use crate::Result;
use crate::edit::{SELECTION, Selection};
use crate::mesh::query::EF;
use crate::mesh::{Domain, Edge, Face, Mesh};

/// The colour of highlighted elements.
pub const MARK_COLOR: [u8; 3] = [255, 92, 20];

const MARKED_SIDES: usize = 0;
const MARKED_CORNERS: usize = 3;
const MARKED: usize = 6;
const IN_RIBBON: usize = 7;
const BORDER_SIDES: usize = 8;
const DIAGONALS: usize = 11;

/// Some elements of one domain.
#[derive(Debug, PartialEq, Eq)]
pub struct Highlight {
    pub title: String,
    pub domain: Domain,
    pub elements: Vec<u32>,
}

impl Highlight {
    pub(super) fn of_selection(mesh: &Mesh) -> Result<Option<Self>> {
        let highlight = |found: Selection| Self {
            title: SELECTION.into(),
            domain: found.domain,
            elements: found.elements().collect(),
        };
        Ok(Selection::of(mesh)?.map(highlight))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    /// It is drawn in place of the selection.
    pub highlight: Option<Arc<Highlight>>,
    /// Whether lines are drawn between faces of different patches.
    pub patch_borders: bool,
    /// The patch whose ribbon is lit.
    pub ribbon: Option<u32>,
}

impl Marks {
    /// For each face, and then for each vertex; padded to whole words.
    pub(super) fn bits(&self, mesh: &Mesh, selection: Option<&Highlight>) -> Result<Vec<u16>> {
        let (topology, context) = (mesh.topology(), mesh.context());
        let faces = topology.faces();
        let mut bits = vec![0; (faces.len() + mesh.count(Domain::Vertex)).next_multiple_of(2)];
        let (of_faces, of_vertices) = bits.split_at_mut(faces.len());
        // Sets the bit of each of a face's three items that passes.
        let mut mark_three =
            |items: &[[u32; 3]], first: usize, test: &(dyn Fn(u32) -> bool + Sync)| {
                of_faces.par_iter_mut().zip(items).for_each(|(bits, items)| {
                    for (i, &item) in items.iter().enumerate() {
                        *bits |= u16::from(test(item)) << (first + i);
                    }
                });
            };
        if self.patch_borders {
            let beside = context.query::<EF>()?;
            let patches: Vec<u32> = context
                .prefix::<Face>()
                .windows(2)
                .zip(0..)
                .flat_map(|(ends, patch)| (ends[0]..ends[1]).map(move |_| patch))
                .collect();
            // Faces are listed in order, and so are patches.
            let is_border = |side: u32| {
                let all = beside.of(Edge(side >> 1));
                patches[all.at(0).0 as usize] != patches[all.at(all.len() - 1).0 as usize]
            };
            mark_three(topology.face_edges(), BORDER_SIDES, &is_border);
        }
        if let Some(Highlight { domain, elements, .. }) = self.highlight.as_deref().or(selection) {
            let mut is_marked = vec![false; mesh.count(*domain)];
            for &element in elements {
                is_marked[element as usize] = true;
            }
            let elements = elements.iter().map(|&element| element as usize);
            match domain {
                Domain::Vertex => {
                    mark_three(faces, MARKED_CORNERS, &|vertex| is_marked[vertex as usize]);
                    for vertex in elements {
                        of_vertices[vertex] = 1 << MARKED;
                    }
                }
                Domain::Edge => mark_three(topology.face_edges(), MARKED_SIDES, &|side| {
                    is_marked[side as usize >> 1]
                }),
                Domain::Face => {
                    for face in elements {
                        of_faces[face] |= 1 << MARKED;
                    }
                }
                Domain::Corner => {
                    for corner in elements {
                        of_faces[corner / 3] |= 1 << (MARKED_CORNERS + corner % 3);
                    }
                }
            }
        }
        for side in mesh.polygons().into_iter().flat_map(|polygons| diagonals(faces, polygons)) {
            of_faces[side as usize / 3] |= 1 << (DIAGONALS + side as usize % 3);
        }
        for Face(face) in self.ribbon.into_iter().flat_map(|patch| context.ribbon(patch)) {
            of_faces[face as usize] |= 1 << IN_RIBBON;
        }
        Ok(bits)
    }
}

/// The sides that two faces of one polygon share.
fn diagonals(faces: &[[u32; 3]], polygons: &[u32]) -> Vec<u32> {
    let corners = faces.as_flattened();
    let key = |side: u32| {
        let [a, b] = [side, crate::mesh::next_corner(side)].map(|corner| corners[corner as usize]);
        ([polygons[side as usize / 3], a.min(b), a.max(b)], side)
    };
    let mut sides: Vec<_> = (0..corners.len() as u32).into_par_iter().map(key).collect();
    sides.par_sort_unstable();
    sides
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|run| run.len() == 2)
        .flatten()
        .map(|found| found.1)
        .collect()
}
