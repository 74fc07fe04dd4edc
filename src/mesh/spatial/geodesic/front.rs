//! Relaxing a whole front at once, in rounds that need not wait for the host.

use super::Intrinsic;
use crate::Result;
use crate::compute::passes::geodesic;
use crate::compute::{Buffer, Job, Writable, gather};
use crate::mesh::origin::{quantile, sampled};

/// The width of the front, in short sides. A wider one takes fewer rounds, but visits a vertex more often.
const BAND: f64 = 6.0;
/// The rounds in one graph, which must be an even number, and the graphs between two looks at the front.
const ROUNDS: usize = 16;
const GRAPHS: usize = 8;
/// Enough for the front of a large mesh, which is about as long as the root of its size.
const THREADS_PER_ROOT: usize = 64;

/// Gives the labels.
pub(super) fn relax(
    job: &mut Job,
    surface: &Intrinsic,
    sources: &Buffer,
    first_copy: Option<&Buffer>,
    reach: f64,
) -> Result<Buffer> {
    let Intrinsic { corners, lengths, around } = surface;
    let vertices = around.offsets.word_count() - 1;
    let some = gather(job, lengths, 8, &sampled(lengths.byte_len() / 8))?;
    let least = quantile(job.host("some sides", &some)?.to_vec(), 0.25);

    let slacks = geodesic::slack(job, vertices, around, lengths, least, BAND)?;
    let threads = (THREADS_PER_ROOT * vertices.isqrt()).next_multiple_of(256);
    let (mut labels, mut offers) =
        (Writable::nones(job, 2 * vertices)?, Writable::nones(job, 2 * vertices)?);
    let (mut is_listed, mut control) = (Writable::zeros(job, vertices)?, Writable::zeros(job, 6)?);
    let mut lists = [Writable::words(job, vertices)?, Writable::words(job, vertices)?];
    geodesic::start(
        job,
        sources.word_count(),
        sources,
        first_copy,
        &mut offers,
        &mut is_listed,
        &mut lists[0],
        &mut control,
    )?;
    let mut graph = None;

    while control.word(0)? > 0 {
        for _ in 0..GRAPHS {
            job.replay(&mut graph, |job| {
                let [mut list, mut next] = lists.each_mut();
                for half in (0..ROUNDS).map(|round| round % 2) {
                    geodesic::accept(
                        job,
                        threads,
                        threads,
                        half,
                        list,
                        &mut offers,
                        &mut labels,
                        &mut is_listed,
                        &mut control,
                    )?;
                    geodesic::spread(
                        job,
                        threads,
                        threads,
                        half,
                        list,
                        corners,
                        lengths,
                        around,
                        &slacks,
                        reach,
                        &mut labels,
                        &mut offers,
                        &mut is_listed,
                        next,
                        &mut control,
                    )?;
                    std::mem::swap(&mut list, &mut next);
                }
                Ok(())
            })?;
        }
    }

    Ok(labels.freeze())
}
