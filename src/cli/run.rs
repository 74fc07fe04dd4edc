//! `run`: applying operators, writing the results, and reporting on them.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::arguments::{Input, Options};
use super::report::{attribute_json, attributes_table};
use super::steps::{Applied, Cost, warn, watched};
use crate::compute::Job;
use crate::document::format::entries;
use crate::document::{Step, is_scene};
use crate::mesh::{MacroProperty, with_entries};
use crate::{Error, Result, io};

pub(super) struct Outputs {
    pub paths: Vec<PathBuf>,
    pub with_selection: bool,
}

pub(super) fn run(
    input: Input,
    outputs: &Outputs,
    options: Options,
    verifies: bool,
    as_json: bool,
) -> Result<String> {
    let source = (input.file.canonicalize().ok(), io::FileVersion::of(&input.file));
    for path in &outputs.paths {
        if is_scene(path) {
            io::require_writable(path)?;
        } else {
            io::check_destination(path)?;
        }
    }
    let applied = Applied::by(if verifies { Step::verify } else { Step::apply }, input, options)?;
    let Applied { backend, document, .. } = &applied;
    for path in outputs.paths.iter().filter(|path| path.canonicalize().ok() == source.0) {
        if io::FileVersion::of(path) != source.1 {
            return Err(Error::file(
                path,
                "nothing was written, as another program has changed it since it was read",
            ));
        }
    }
    let mut exported = None;
    if outputs.paths.iter().any(|path| !is_scene(path)) {
        exported = Some(watched(backend, |job| {
            document.state().fit_for_export(job, &options.safeguards())
        })?);
    }
    for id in document.mesh().attributes().iter().map(|found| found.id()) {
        let is_renewed = exported.as_ref().is_some_and(|fresh| fresh.ids.contains(id));
        if let Some(cause) = document.current().lineage.staleness(id).filter(|_| !is_renewed) {
            warn(&format!("{id} is stale: {cause}"));
        }
    }
    exported.iter().flat_map(|fresh| &fresh.notes).for_each(|note| warn(&note.message));
    let write = if outputs.with_selection { io::write_with_selection } else { io::write };
    for path in &outputs.paths {
        match exported.as_ref().filter(|_| !is_scene(path)) {
            Some(fresh) => watched(backend, |job| write(job, path, &fresh.mesh))?
                .iter()
                .for_each(|text| warn(text)),
            None => watched(backend, |job| document.write_scene(path, job.progress()))?,
        }
    }
    if as_json { Ok(super::json(&json_report(&applied)?)) } else { text_report(&applied) }
}

fn text_report(Applied { backend, document, costs, findings }: &Applied) -> Result<String> {
    let mut text = attributes_table(&mut Job::new(backend), document.mesh())? + "\n";
    text.extend(document.mesh().macros().iter().map(macro_text));
    text.extend(costs.iter().map(Cost::table));
    for found in findings {
        match found.kind {
            "note" => text += &format!("{}: {}\n", costs[found.step].label, found.message),
            "difference" => text += &format!("verify: {}\n", found.message),
            _ => {}
        }
    }
    Ok(text)
}

fn json_report(Applied { backend, document, costs, findings }: &Applied) -> Result<Value> {
    let mesh = document.mesh();
    let job = &mut Job::new(backend);
    let mut attributes = Map::new();
    for attribute in mesh.attributes() {
        let mut record = attribute_json(job, mesh, attribute)?;
        record["stale"] = document.current().lineage.staleness(attribute.id()).is_some().into();
        attributes.insert(attribute.id().to_string(), record);
    }
    let mut timings = Vec::new();
    for (index, cost) in costs.iter().enumerate() {
        for timing in &cost.timings {
            let mut record = json!({ "step": index, "op": cost.label, "device": cost.device });
            for (key, value) in json!(timing).as_object().into_iter().flatten() {
                record[key] = value.clone();
            }
            timings.push(record);
        }
    }
    Ok(json!({
        "mesh": mesh.measures()?,
        "attributes": attributes,
        "macros": mesh.macros().iter().map(macro_json).collect::<Map<_, _>>(),
        "findings": findings,
        "backend": backend.name(),
        "timings": timings,
    }))
}

fn macro_json(property: &MacroProperty) -> (String, Value) {
    const MOST_ENTRIES: usize = 1 << 20;
    let values = with_entries!(property, values => json!(Some(values).filter(|all| all.len() <= MOST_ENTRIES)));
    let (name, kind) = (format!("macro.{}", property.name()), property.macro_type().to_string());
    (name, json!({ "type": kind, "shape": property.shape(), "values": values }))
}

fn macro_text(property: &MacroProperty) -> String {
    let (name, kind) = (property.name().escape_debug(), property.describe());
    format!("macro.{name}, {kind}\n  {}\n\n", entries(property, 64))
}
