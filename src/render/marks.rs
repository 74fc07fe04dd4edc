//! What is singled out on the surface, as bits for `marks.wgsl`.

use std::sync::Arc;

use crate::Result;
use crate::compute::passes::{lists, marks};
use crate::compute::{Buffer, Job, Writable, first_equal};
use crate::edit::{PINNED, Selection};
use crate::mesh::{Domain, Mesh, Query};

/// The colour of highlighted elements.
pub const MARK_COLOR: [u8; 3] = [255, 92, 20];

/// Some elements of one domain.
#[derive(Debug)]
pub struct Highlight {
    pub title: String,
    pub domain: Domain,
    /// Ascending.
    pub elements: Buffer,
}

impl Highlight {
    pub fn count(&self) -> usize {
        self.elements.word_count()
    }

    /// The first element after this one, going round at the end. There must be some.
    pub fn after(&self, element: Option<u32>) -> Result<u32> {
        let (mut low, mut high) = (0, self.count());
        while low < high && element.is_some() {
            let middle = low.midpoint(high);
            match Some(self.elements.item(middle)?) <= element {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        self.elements.item(low % self.count())
    }
}

impl PartialEq for Highlight {
    fn eq(&self, other: &Self) -> bool {
        self.elements.id() == other.elements.id()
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
    pub(super) fn bits(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        selection: Option<Selection>,
    ) -> Result<Buffer> {
        let (topology, faces) = (mesh.topology(), mesh.count(Domain::Face));
        let (corners, count) = (topology.corners(), faces + mesh.count(Domain::Vertex));
        let mut bits = Writable::zeros(job, count.div_ceil(2))?;
        if self.patch_borders {
            let (sides, faces_on) =
                (topology.items(job, Query::FE)?, topology.relation(job, Query::EF)?);
            let patches = topology.patch_owners(job, Domain::Face)?;
            marks::mark_patch_borders(job, faces, &sides, &faces_on, &patches, &mut bits)?;
        }
        let listed = |lit: &Arc<Highlight>| Selection::listed(job, mesh, lit.domain, &lit.elements);
        if let Some(Selection { domain, flags }) =
            self.highlight.as_ref().map(listed).transpose()?.or(selection)
        {
            let sides =
                (domain == Domain::Edge).then(|| topology.items(job, Query::FE)).transpose()?;
            marks::mark_elements(
                job,
                count,
                corners,
                sides.as_ref(),
                domain as usize,
                &flags,
                &mut bits,
            )?;
        }
        if let Some(pins) = mesh.get(Domain::Vertex, PINNED) {
            let flags = Selection::where_not_zero(job, pins)?.flags;
            marks::mark_pins(job, faces, corners, &flags, &mut bits)?;
        }
        if let Some(polygons) = mesh.polygon_numbers() {
            let firsts = first_equal(job, 3 * faces, |job, table| {
                marks::insert_side(job, 3 * faces, corners, polygons.buffer(), table)
            })?;
            let mut counts = Writable::zeros(job, 3 * faces)?;
            lists::count_labels(job, 3 * faces, &firsts, &mut counts)?;
            marks::mark_diagonals(job, faces, &firsts, &counts.freeze(), &mut bits)?;
        }
        if let Some(patch) = self.ribbon.map(|patch| patch as usize) {
            let ribbons = topology.ribbons(job)?;
            let size =
                ribbons.offsets.item::<u32>(patch + 1)? - ribbons.offsets.item::<u32>(patch)?;
            marks::mark_ribbon(job, size as usize, &ribbons, patch, &mut bits)?;
        }
        Ok(bits.freeze())
    }
}
