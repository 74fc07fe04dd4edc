//! Some of the indices below a count, as a pass that tests each gives them.

use std::sync::OnceLock;

use super::lists;
use crate::Result;
use crate::compute::{Buffer, Job, ScanKind, Writable, sum_in_place};

/// As `Subset` in `prelude.cuh`.
pub(crate) struct Subset {
    pub(super) bits: Buffer,
    pub(super) totals: Buffer,
    /// The number of indices that were tested.
    range: usize,
    count: OnceLock<usize>,
}

impl Subset {
    /// `totals` has the number of members in each word of `bits`.
    pub(super) fn new(
        job: &mut Job,
        range: usize,
        bits: Writable,
        mut totals: Writable,
    ) -> Result<Self> {
        sum_in_place(job, &mut totals, ScanKind::Inclusive)?;
        Ok(Self { bits: bits.freeze(), totals: totals.freeze(), range, count: OnceLock::new() })
    }

    /// Waits for the GPU the first time.
    pub fn count(&self) -> Result<usize> {
        if let Some(&count) = self.count.get() {
            return Ok(count);
        }
        let last = self.totals.word_count().checked_sub(1);
        let count = last.map_or(Ok(0u32), |last| self.totals.item(last))?;
        Ok(*self.count.get_or_init(|| count as usize))
    }

    /// The members, ascending.
    pub fn list(&self, job: &mut Job) -> Result<Buffer> {
        let mut members = Writable::words(job, self.count()?)?;
        if self.count()? > 0 {
            lists::list_members(job, self.range, self, &mut members)?;
        }
        Ok(members.freeze())
    }

    pub fn first(&self, job: &mut Job) -> Result<Option<u32>> {
        (self.count()? > 0).then(|| self.list(job)?.item(0)).transpose()
    }
}
