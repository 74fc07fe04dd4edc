//! `info` and `run`: what a mesh and its attributes measure, as text or JSON.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::arguments::{Input, Options};
use super::steps::{Applied, Cost, warn, watched};
use crate::compute::{Channel, Job, Summary};
use crate::document::format::{brief, count, entries, reported};
use crate::document::{BackendChoice, Step, is_scene};
use crate::mesh::{Attribute, Health, MacroProperty, Measures, Mesh, with_entries};
use crate::{Result, io};

pub(super) fn info(file: PathBuf, options: Options, as_json: bool) -> Result<String> {
    // Nothing here runs on the GPU, so the driver is started only to check a demand for it.
    let is_auto = options.backend == BackendChoice::Auto;
    let options =
        Options { backend: if is_auto { BackendChoice::Cpu } else { options.backend }, ..options };
    let Applied { document, backend, .. } =
        Applied::new(Input { file, operators: Vec::new(), attachments: Vec::new() }, options)?;
    let mesh = document.mesh();
    let (measures, health) = (mesh.measures()?, mesh.health()?);
    if as_json {
        let counts = health.lines.iter().map(|line| (line.key.into(), json!(line.count)));
        let health: serde_json::Map<_, _> =
            counts.chain([("genus".into(), json!(health.genus))]).collect();
        return Ok(super::json(&json!({ "mesh": measures, "health": health })));
    }
    let attributes = attributes_table(&mut Job::new(&backend), mesh)?;
    Ok([measures_table(mesh, &measures), health_table(&health), attributes].join("\n"))
}

fn health_table(health: &Health) -> String {
    let mut text = String::new();
    for line in &health.lines {
        let first = line.elements.first().filter(|_| line.is_defect);
        let first =
            first.map(|index| format!(", first {} {index}", line.domain)).unwrap_or_default();
        _ = writeln!(text, "{:<27} {}{first}", line.title, count(line.count));
    }
    let genus = health.genus.map_or("undefined: not a consistently wound manifold".into(), count);
    text + &format!("{:<27} {genus}\n", "genus")
}

pub(super) fn run(
    input: Input,
    outputs: &[PathBuf],
    options: Options,
    verifies: bool,
    as_json: bool,
) -> Result<String> {
    outputs.iter().try_for_each(|path| {
        if is_scene(path) { io::require_folder(path) } else { io::check_destination(path) }
    })?;
    let Applied { backend, document, costs, findings } =
        Applied::by(if verifies { Step::verify } else { Step::apply }, input, options)?;
    let (mesh, lineage) = (document.mesh(), &document.current().lineage);
    let stale = |found: &Attribute| {
        Some(format!("{} is stale: {}", found.id(), lineage.staleness(found.id())?))
    };
    warn(&mesh.attributes().iter().filter_map(stale).collect::<Vec<_>>());
    for path in outputs {
        match is_scene(path) {
            true => watched(&backend, |job| document.write_scene(path, job.progress()))?,
            false => warn(&watched(&backend, |job| io::write(job, path, mesh))?),
        }
    }
    let job = &mut Job::new(&backend);
    if !as_json {
        let notes = findings.iter().filter(|found| found.kind == "difference");
        let notes =
            notes.fold(String::new(), |text, note| format!("{text}verify: {}\n", note.message));
        let costs: String = costs.iter().map(Cost::table).collect();
        return Ok(attributes_table(job, mesh)? + "\n" + &macros_table(mesh) + &costs + &notes);
    }
    let entry = |attribute: &Attribute| {
        let mut record = attribute_json(job, mesh, attribute)?;
        record["stale"] = lineage.staleness(attribute.id()).is_some().into();
        Ok((attribute.id().to_string(), record))
    };
    let attributes =
        mesh.attributes().iter().map(entry).collect::<Result<serde_json::Map<_, _>>>()?;
    let timings = costs.iter().enumerate().flat_map(|(index, cost)| {
        cost.timings.iter().map(move |timing| {
            let mut record = json!({ "step": index, "op": cost.label, "device": cost.device });
            json!(timing)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| record[key] = value.clone());
            record
        })
    });
    Ok(super::json(&json!({
        "mesh": mesh.measures()?,
        "attributes": attributes,
        "macros": mesh.macros().iter().map(macro_json).collect::<serde_json::Map<_, _>>(),
        "findings": findings,
        "backend": backend.name(),
        "timings": timings.collect::<Vec<_>>(),
    })))
}

fn macro_json(property: &MacroProperty) -> (String, Value) {
    const MOST_ENTRIES: usize = 1 << 20;
    let values = with_entries!(property, values => json!(Some(values).filter(|all| all.len() <= MOST_ENTRIES)));
    let (name, kind) = (format!("macro.{}", property.name()), property.macro_type().to_string());
    (name, json!({ "type": kind, "shape": property.shape(), "values": values }))
}

fn macros_table(mesh: &Mesh) -> String {
    mesh.macros().iter().fold(String::new(), |text, property| {
        let (name, kind) = (property.name().escape_debug(), property.describe());
        format!("{text}macro.{name}, {kind}\n  {}\n\n", entries(property, 64))
    })
}

/// For each component its summary, and what to add to its values.
fn summaries(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Vec<(Summary, f64)>> {
    let of =
        |i| Ok((attribute.summary(job, Channel::Component(i))?, mesh.report_offset(attribute, i)));
    (0..attribute.value_type().components()).map(of).collect()
}

fn attribute_json(job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Value> {
    let parts = summaries(job, mesh, attribute)?;
    let each = |measure: fn(&Summary, f64) -> Option<f64>| {
        let values: Vec<_> =
            parts.iter().map(|(summary, offset)| measure(summary, *offset)).collect();
        if let [only] = values[..] { json!(only) } else { json!(values) }
    };
    Ok(json!({
        "type": attribute.value_type().to_string(),
        "min": each(|summary, offset| Some(summary.min?.value + offset)),
        "max": each(|summary, offset| Some(summary.max?.value + offset)),
        "mean": each(|summary, offset| Some(summary.mean()? + offset)),
        "sum": each(|summary, offset| Some(summary.sum + offset * summary.finite as f64)),
        "nan": parts.iter().map(|part| part.0.nan).sum::<usize>(),
        "infinite": parts.iter().map(|part| part.0.infinite).sum::<usize>(),
    }))
}

fn attributes_table(job: &mut Job, mesh: &Mesh) -> Result<String> {
    let names: Vec<_> = mesh
        .attributes()
        .iter()
        .map(|found| found.id().to_string().escape_debug().to_string())
        .collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let line = |[name, kind, total, min, mean, max, note]: [&str; 7]| {
        format!("{name:width$}  {kind:<6} {total:>12} {min:>15} {mean:>15} {max:>15}  {note}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    let mut text = line(["attribute", "type", "count", "min", "mean", "max", ""]);
    for (attribute, name) in mesh.attributes().iter().zip(names) {
        let mut head = [name, attribute.value_type().to_string(), count(attribute.count())];
        for (summary, offset) in summaries(job, mesh, attribute)? {
            let values = [
                summary.min.map(|min| min.value),
                summary.mean(),
                summary.max.map(|max| max.value),
            ];
            let [min, mean, max] =
                values.map(|value| value.map_or("-".into(), |value| reported(value, offset)));
            let special = [(summary.nan, "NaN"), (summary.infinite, "infinite")]
                .into_iter()
                .filter(|found| found.0 > 0);
            let note = special
                .map(|(total, kind)| format!("{} {kind}", count(total)))
                .collect::<Vec<_>>()
                .join(", ");
            let [name, kind, total] = std::mem::take(&mut head);
            text += &line([&name, &kind, &total, &min, &mean, &max, &note]);
        }
    }
    Ok(text)
}

fn measures_table(mesh: &Mesh, measures: &Measures) -> String {
    let point = |point: [f64; 3]| {
        [0, 1, 2]
            .map(|axis| reported(point[axis] - mesh.origin()[axis], mesh.origin()[axis]))
            .join(", ")
    };
    let lengths = measures
        .edge_length
        .map(|l| format!("{} to {}, mean {}", brief(l.min), brief(l.max), brief(l.mean)));
    let rows = [
        ("vertices", Some(count(measures.vertices))),
        ("edges", Some(count(measures.edges))),
        ("faces", Some(count(measures.faces))),
        ("boundary edges", Some(count(measures.boundary_edges))),
        ("area", Some(brief(measures.area))),
        (
            "volume",
            measures
                .volume
                .map(brief)
                .or(Some("undefined: not closed and consistently wound".into())),
        ),
        ("box from", measures.bbox_min.map(point)),
        ("box to", measures.bbox_max.map(point)),
        ("edge length", lengths),
    ];
    rows.into_iter().fold(String::new(), |mut text, (name, value)| {
        _ = writeln!(text, "{name:<27} {}", value.as_deref().unwrap_or("undefined"));
        text
    })
}
