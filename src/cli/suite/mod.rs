//! `bench --suite`: the engine's own benchmarks. Before it is timed, each kernel's result is checked
//! against a plain loop, and each whole step on the GPU against the CPU.

mod arrays;
mod passes;
mod row;
mod solving;
mod steps;

use std::num::NonZero;

use row::{Row, Timer};
use serde_json::json;

use super::arguments::{Input, Options};
use super::steps::Applied;
use crate::Result;
use crate::analysis::format::count;
use crate::compute::Job;
use crate::document::Mode;
use crate::mesh::{Domain, Query};

/// The arrays to scan have this many elements for each face, rounded up to a power of two.
const ELEMENTS_PER_FACE: usize = 16;
const MOST_ELEMENTS: usize = 1 << 27;

pub(super) fn suite(
    input: Input,
    repeats: Option<NonZero<usize>>,
    options: Options,
    as_json: bool,
) -> Result<String> {
    let applied = Applied::new(input, options, Mode::Add)?;
    applied.warn_of_other_frames();
    let (backend, mesh) = (&applied.backend, applied.history().mesh());
    let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
    if faces == 0 {
        crate::error::refuse!("the suite needs a mesh with faces");
    }
    let elements = (ELEMENTS_PER_FACE * faces).next_power_of_two().min(MOST_ELEMENTS);
    let job = &mut Job::new(backend);
    let mut timer = Timer { job, repeats: repeats.map(NonZero::get), rows: Vec::new() };
    arrays::copy(&mut timer, elements)?;
    steps::first_runs(&mut timer, mesh)?;
    solving::solves(&mut timer, mesh)?;
    solving::turn(&mut timer)?;
    let ordered = passes::first_query(&mut timer, mesh)?;
    passes::operators(&mut timer, &ordered)?;
    for &query in &Query::ALL[..9] {
        passes::query(&mut timer, &ordered, query)?;
    }
    arrays::dedups(&mut timer, mesh)?;
    arrays::scans(&mut timer, elements)?;
    arrays::tally(&mut timer, elements)?;
    let (rows, adjacency_bytes) = (timer.rows, ordered.topology().adjacency_bytes());

    let device = backend.device_name();
    let copy_rate = rows[0].gigabytes_per_second();
    let per_face = adjacency_bytes as f64 / faces as f64;
    if as_json {
        let rows: Vec<_> = rows.iter().map(|row| row.json(copy_rate)).collect();
        return Ok(super::json(&json!({
            "backend": backend.name(), "device": device, "vertices": vertices, "faces": faces,
            "adjacency_bytes_per_face": per_face, "suite": rows,
        })));
    }
    let lines: String = rows.iter().map(|row| row.line(copy_rate)).collect();
    Ok(format!(
        "Timings on {device}: {} vertices, {} faces.\n\
         Each step is the first on a freshly opened mesh. The other rows are warm kernels, whose \
         results were checked.\n\n{}{lines}\n\
         All nine relations take {per_face:.1} bytes a face.\n",
        count(vertices),
        count(faces),
        Row::heading(),
    ))
}
