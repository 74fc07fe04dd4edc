//! The parts of a graph that neither a diagonal nor a fixed row anchors. Any constant could be added to
//! the solution on one, and there is a solution only if the right side sums to zero there.

use glam::DVec4;

use super::{Attempt, Cause, System, unsolvable};
use crate::Result;
use crate::compute::passes::{lists, sparse};
use crate::compute::{
    Arrangement, Buffer, Channel, Job, Lists, Reduction, Scalar, ScanKind, Segments, Subset,
    ValueType, Writable, gather, scan_arranged, summarize,
};

pub(super) struct FloatingParts {
    /// The number of each row's part, or `u32::MAX` if it is anchored.
    pub parts: Buffer,
    /// The first row of each.
    pub pins: Buffer,
    members: Lists,
}

impl FloatingParts {
    /// Gives the first row of each, and the parts if there are any.
    pub fn find(job: &mut Job, system: &System) -> Result<(Subset, Option<Self>)> {
        let rows = system.rows();
        let mut parents = Writable::counting(job, rows)?;
        sparse::unite_free(job, rows, system.arrays(), &mut parents)?;
        let roots = lists::root_of(job, rows, &mut parents)?;
        let mut anchored = Writable::zeros(job, rows)?;
        sparse::mark_anchored(job, rows, system.arrays(), &roots, &mut anchored)?;
        let pinned = sparse::is_pinned(job, rows, &roots, &anchored.freeze())?;
        if pinned.count()? == 0 {
            return Ok((pinned, None));
        }
        let parts = sparse::floating_part(job, rows, &roots, &pinned)?;
        let (members, pins) = (Lists::by_key(job, pinned.count()?, &parts)?, pinned.list(job)?);
        Ok((pinned, Some(Self { parts, pins, members })))
    }

    /// For each part, the mean of each of the `width` columns.
    pub fn means(&self, job: &mut Job, values: &Buffer, width: usize) -> Result<Buffer> {
        let (Lists { offsets, items }, value_type) =
            (&self.members, ValueType::new(Scalar::F64, width));
        let own = gather(job, values, value_type.size(), items)?;
        let segments = &Segments::trusted(offsets.clone(), items.word_count());
        let arrangement = Arrangement { segments, order: None, mask: None };
        let sums = scan_arranged(
            job,
            &own,
            value_type,
            &arrangement,
            Reduction::Plus,
            ScanKind::Inclusive,
        )?;
        sparse::mean(job, self.pins.word_count() * width, offsets, &sums, width)
    }

    /// The means of a right side, if they are only what rounding has left.
    pub fn excess(&self, job: &mut Job, right_side: &Buffer, width: usize) -> Attempt<Buffer> {
        let sizes = sparse::magnitude(job, right_side.byte_len() / 8, right_side)?;
        let mut largest = DVec4::ZERO;
        for column in 0..width {
            let summary = summarize(
                job,
                &sizes,
                ValueType::new(Scalar::F64, width),
                Channel::Component(column),
            )?;
            largest[column] = summary.max.map_or(0.0, |found| found.value);
        }
        let (means, sizes) = (self.means(job, right_side, width)?, self.means(job, &sizes, width)?);
        match sparse::is_unbalanced(job, means.byte_len() / 8, &means, &sizes, width, largest)?
            .first(job)?
        {
            Some(at) => unsolvable(Cause::Unbalanced, self.pins.item(at as usize / width)?),
            None => Ok(Ok(means)),
        }
    }
}
