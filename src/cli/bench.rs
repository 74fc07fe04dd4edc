//! `bench`: warm timings of operators.

use std::fmt::Write;
use std::num::NonZero;

use serde_json::json;

use super::arguments::{Input, Options};
use super::steps::{Applied, parse, watched};
use crate::compute::Phase;
use crate::document::format::{count, milliseconds};
use crate::document::{Benchmark, Statistics, device_of};
use crate::mesh::Domain;
use crate::{Error, Result};

pub(super) fn bench(
    input: Input,
    repeats: Option<NonZero<usize>>,
    options: Options,
    as_json: bool,
) -> Result<String> {
    let operators = parse(&input.operators)?;
    if operators.is_empty() {
        return Err(Error::Usage(
            "bench needs --suite or at least one --op; `meshlens ops` lists them".into(),
        ));
    }
    let Applied { backend, mut mesh, .. } =
        Applied::new(Input { operators: Vec::new(), ..input }, options)?;
    let (mut text, mut records) = ("Warm timings\n".to_owned(), Vec::new());
    let safeguards = options.safeguards().with_checks(false);
    for operator in operators {
        let operator = operator.with_safeguards(safeguards.clone());
        let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
        let repeat = |job: &mut _| {
            Benchmark::run(job, repeats.map(NonZero::get), |job| operator.run(job, &mesh))
        };
        let (benchmark, outcome) = watched(&backend, repeat)?;
        mesh = outcome.mesh;
        let size = format!("{} vertices, {} faces", count(vertices), count(faces));
        let kernels = benchmark.timings.iter().filter(|part| part.phase == Phase::Kernel);
        let device = device_of(&backend, &kernels.map(|part| part.clock).collect::<Vec<_>>());
        _ = write!(
            text,
            "\n{operator}, on {device}: {size}, {} runs\n{}",
            benchmark.repeats,
            table(&benchmark)
        );
        let Benchmark { repeats, kernel_ms, wall_ms, timings } = benchmark;
        records.push(json!({
            "op": operator.to_string(), "device": device, "vertices": vertices, "faces": faces,
            "repeats": repeats, "kernel_ms": kernel_ms, "wall_ms": wall_ms, "timings": timings,
        }));
    }
    let object = json!({ "backend": backend.name(), "device": backend.device_name(), "benchmarks": records });
    Ok(if as_json { super::json(&object) } else { text })
}

fn table(benchmark: &Benchmark) -> String {
    let line = |phase: &str, name: &str, ms: &Statistics, clock: &str| {
        let [median, spread] = [ms.median, ms.spread].map(milliseconds);
        format!("  {phase:<10} {name:<26} {median:>13} {spread:>12}  {clock}").trim_end().to_owned()
            + "\n"
    };
    let mut text = format!("  {:<37} {:>13} {:>12}\n", "", "median", "spread");
    for part in &benchmark.timings {
        let name = if part.calls > 1 {
            &format!("{} ({} calls)", part.name, part.calls)
        } else {
            &part.name
        };
        text += &line(part.phase.name(), name, &part.ms, part.clock.name());
    }
    text + &line("total", "all kernels", &benchmark.kernel_ms, "")
        + &line("total", "whole run", &benchmark.wall_ms, "host clock")
}
