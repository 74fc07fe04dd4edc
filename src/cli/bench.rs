//! `bench`: timings of operators.

use std::fmt::Write;
use std::path::Path;

use serde_json::json;

use super::arguments::{BenchArguments, Input, Options};
use super::steps::{Applied, parse};
use crate::analysis::format::{count, milliseconds, rate};
use crate::analysis::{Measurement, Statistics};
use crate::document::{Command, Mode};
use crate::{Error, Result};

pub(super) fn bench(arguments: BenchArguments, options: Options) -> Result<String> {
    let BenchArguments { input, sweep, baseline, json: as_json, csv: as_csv, .. } = arguments;
    let operators = parse(&[], &input.operators)?;
    if operators.is_empty() {
        return Err(Error::Usage(
            "bench needs --suite or at least one --op; `meshlens ops` lists them".into(),
        ));
    }
    let baselines = baseline.as_deref().map(read_baselines).transpose()?.unwrap_or_default();
    let options = Options { no_checks: true, ..options };
    let mut applied = Applied::new(Input { operators: Vec::new(), ..input }, options, Mode::Add)?;
    applied.warn_of_other_frames();
    let mut text = String::new();
    let mut records = Vec::new();
    for invocation in operators {
        let measurements = applied.execute(Command::Benchmark {
            invocation: invocation.clone(),
            sweep,
            redoes: false,
        })?;
        applied.execute(Command::Run(invocation, Mode::Add))?;
        for measured in measurements {
            let measured = &Measurement { after: None, ..measured };
            let baseline = nearest(&baselines, measured);
            text += &table(measured, baseline);
            records.push(measured.json(baseline));
        }
    }
    if as_csv {
        return Ok(Measurement::csv(&records));
    }
    let backend = applied.backend;
    let object = json!({ "backend": backend.name(), "device": backend.device_name(), "benchmarks": records });
    Ok(if as_json { super::json(&object) } else { text })
}

fn read_baselines(path: &Path) -> Result<Vec<Measurement>> {
    #[derive(serde::Deserialize)]
    struct Saved {
        benchmarks: Vec<Measurement>,
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let saved = serde_json::from_str::<Saved>(&encoding_rs::UTF_8.decode(&bytes).0);
    let failed =
        |cause| Error::file(path, format!("this is not what `bench --json` writes: {cause}"));
    Ok(saved.map_err(failed)?.benchmarks)
}

/// The one of the same operator if there is any, under the most similar conditions.
fn nearest<'a>(baselines: &'a [Measurement], own: &Measurement) -> Option<&'a Measurement> {
    let name = |found: &Measurement| found.op.split(' ').next().map(String::from);
    baselines.iter().rev().max_by_key(|base| {
        (
            base.op == own.op,
            name(base) == name(own),
            base.device == own.device,
            base.block_size == own.block_size,
            base.cache == own.cache,
        )
    })
}

fn table(measured: &Measurement, baseline: Option<&Measurement>) -> String {
    let line = |phase: &str, name: &str, ms: &Statistics, clock: &str| {
        let [median, spread] = [ms.median, ms.spread].map(milliseconds);
        format!("  {phase:<10} {name:<34} {median:>13} {spread:>12}  {clock}\n")
    };
    let Measurement { op, repeats, kernel_ms, wall_ms, .. } = measured;
    let size = format!("{} vertices, {} faces", count(measured.vertices), count(measured.faces));
    let runs = format!("{repeats} runs{}", if measured.settled { "" } else { ", not settled" });
    let mut text = format!(
        "{op}, on {}: {size}, {runs}\n  {:<45} {:>13} {:>12}\n",
        measured.conditions(),
        "",
        "median",
        "spread"
    );
    for part in &measured.timings {
        let calls = if part.calls > 1 { &format!(" ({} calls)", part.calls) } else { "" };
        text +=
            &line(part.phase.name(), &format!("{}{calls}", part.name), &part.ms, part.clock.name());
    }
    text += &line("total", "all kernels", kernel_ms, &measured.clock);
    text += &line("total", "whole run", wall_ms, "host clock");
    for pass in &measured.passes {
        _ = writeln!(text, "  {}: {pass}", pass.name);
    }
    _ = write!(text, "  {} elements/s", rate(measured.elements_per_s));
    if let Some((own, copy)) = measured.gb_per_s.zip(measured.copy_gb_per_s) {
        _ = write!(
            text,
            "; at least {own:.1} GB/s, {:.0}% of a copy's {copy:.1}",
            100.0 * own / copy
        );
    }
    if let Some(baseline) = baseline {
        _ = write!(
            text,
            "\n  against {}, on {}: {}",
            baseline.op,
            baseline.conditions(),
            measured.against(baseline)
        );
    }
    text + "\n\n"
}
