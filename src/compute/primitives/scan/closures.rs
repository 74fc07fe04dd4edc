//! Segmented scans whose input and output are closures, on the host.

use std::ops::Range;

use rayon::prelude::*;

use super::cpu::scan_into;
use crate::Result;
use crate::compute::primitives::CHUNK;
use crate::compute::{Number, Reduction, ScanKind, Segments};

/// A scan over some or all of a set of [`Segments`]. It runs as fetch, scan, write, each on all
/// cores, so `write` may overwrite what `fetch` and the conditions read.
///
/// ```
/// use meshlens::compute::{Cells, Reduction, Scan, ScanKind, Segments};
///
/// let segments = Segments::new(vec![0, 3, 3, 5])?;
/// let cells: Cells<i32> = [1, 2, 3, 4, 5][..].into();
/// Scan::new(&segments, ScanKind::Inclusive, Reduction::Plus)
///     .only_elements(|_segment, _local, global| global != 1)
///     .run(|global| cells.get(global), |global, total| cells.set(global, total))?;
/// assert_eq!(cells.to_vec(), [1, 2, 4, 4, 9]);
/// # Ok::<(), meshlens::Error>(())
/// ```
#[must_use]
pub struct Scan<'a> {
    segments: &'a Segments,
    kind: ScanKind,
    reduction: Reduction,
    range: Option<Range<u32>>,
    list: Option<&'a [u32]>,
    accepts_segment: Option<Box<dyn Fn(u32) -> bool + Sync + 'a>>,
    accepts_element: Option<Box<ElementCondition<'a>>>,
}

type ElementCondition<'a> = dyn Fn(u32, u32, u32) -> bool + Sync + 'a;

impl<'a> Scan<'a> {
    /// A scan of every element of every segment.
    pub fn new(segments: &'a Segments, kind: ScanKind, reduction: Reduction) -> Self {
        Self {
            segments,
            kind,
            reduction,
            range: None,
            list: None,
            accepts_segment: None,
            accepts_element: None,
        }
    }

    /// Runs over this range of the segments.
    pub fn range(self, segments: Range<u32>) -> Self {
        Self { range: Some(segments), list: None, ..self }
    }

    /// Runs over the listed segments, each once.
    pub fn list(self, segments: &'a [u32]) -> Self {
        Self { list: Some(segments), range: None, ..self }
    }

    /// Skips each segment that `condition` refuses.
    pub fn only_segments(self, condition: impl Fn(u32) -> bool + Sync + 'a) -> Self {
        Self { accepts_segment: Some(Box::new(condition)), ..self }
    }

    /// An element that `condition(segment, local, global)` refuses adds nothing and is not written.
    pub fn only_elements(self, condition: impl Fn(u32, u32, u32) -> bool + Sync + 'a) -> Self {
        Self { accepts_element: Some(Box::new(condition)), ..self }
    }

    /// Scans the values of `fetch(global)`, and gives each result to `write(global, value)`.
    /// Fails, before it calls either, if the range or list names a segment that is not there.
    pub fn run<T: Number>(
        &self,
        fetch: impl Fn(u32) -> T + Sync,
        write: impl Fn(u32, T) + Sync,
    ) -> Result<()> {
        self.run_with_places(|_, _, global| fetch(global), write)
    }

    /// As [`Self::run`], with `fetch(segment, local, global)`.
    pub fn run_with_places<T: Number>(
        &self,
        fetch: impl Fn(u32, u32, u32) -> T + Sync,
        write: impl Fn(u32, T) + Sync,
    ) -> Result<()> {
        let numbers = self.chosen()?;
        let packed = self.segments.packed(numbers.as_deref())?;
        let offsets = packed.offsets().host()?;
        let sources = self.segments.offsets().host()?;
        let places = |chunk: usize| places(offsets, sources, numbers.as_deref(), chunk * CHUNK);

        // Each entry of `globals` is the place to write, if there is one.
        let mut values = vec![self.reduction.identity::<T>(); packed.elements()];
        let mut globals = vec![u32::MAX; packed.elements()];
        let chunks = values.par_chunks_mut(CHUNK).zip(globals.par_chunks_mut(CHUNK));
        chunks.enumerate().for_each(|(chunk, (values, globals))| {
            for ((value, target), [segment, local, global]) in
                values.iter_mut().zip(globals).zip(places(chunk))
            {
                if self.accepts_element.as_ref().is_none_or(|test| test(segment, local, global)) {
                    (*value, *target) = (fetch(segment, local, global), global);
                }
            }
        });
        scan_into(None, &mut values, offsets, self.reduction, self.kind);
        let results = globals.into_par_iter().zip(values).filter(|result| result.0 != u32::MAX);
        results.for_each(|(global, value)| write(global, value));
        Ok(())
    }

    /// `None` for all segments.
    fn chosen(&self) -> Result<Option<Vec<u32>>> {
        let numbers = match (&self.range, self.list, &self.accepts_segment) {
            (Some(range), ..) => self.segments.numbers_in(range.clone())?,
            (_, Some(list), _) => self.segments.numbers_among(list)?,
            (.., Some(_)) => (0..self.segments.count() as u32).collect(),
            _ => return Ok(None),
        };
        let accepts = |&number: &u32| self.accepts_segment.as_ref().is_none_or(|test| test(number));
        Ok(Some(numbers.into_par_iter().filter(accepts).collect()))
    }
}

/// The segment, local and global index of each packed element from `start` on.
fn places<'a>(
    offsets: &'a [u32],
    sources: &'a [u32],
    numbers: Option<&'a [u32]>,
    start: usize,
) -> impl Iterator<Item = [u32; 3]> {
    let mut run = offsets.partition_point(|&offset| offset as usize <= start) - 1;
    (start as u32..offsets[offsets.len() - 1]).map(move |index| {
        while offsets[run + 1] <= index {
            run += 1;
        }
        let segment = numbers.map_or(run as u32, |n| n[run]);
        let local = index - offsets[run];
        [segment, local, sources[segment as usize] + local]
    })
}
