//! `run`: applying operators, writing the results, and reporting on them.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::arguments::{Options, RunArguments};
use super::report::{attribute_json, attributes_table};
use super::steps::{Applied, Cost, warn};
use crate::analysis::format::entries;
use crate::compute::Job;
use crate::document::{Command, Mode, is_scene};
use crate::mesh::{MacroProperty, Role, with_entries};
use crate::{Result, io};

pub(super) fn run(arguments: RunArguments, options: Options) -> Result<String> {
    let RunArguments { input, outputs, with_selection, verify, json: as_json } = arguments;
    for path in &outputs {
        if is_scene(path) {
            io::require_writable(path)?;
        } else {
            io::check_destination(path)?;
        }
    }
    let mut applied = Applied::new(input, options, if verify { Mode::Verify } else { Mode::Add })?;
    let write = |applied: &mut Applied, paths: Vec<PathBuf>| write(applied, paths, with_selection);
    if applied.meshes().frame_count() == 0 {
        write(&mut applied, outputs)?;
        return if as_json {
            Ok(super::json(&json_report(&applied)?))
        } else {
            text_report(&applied)
        };
    }
    let paths = outputs.iter().map(|path| applied.meshes().frame_paths(path));
    let paths = paths.collect::<Result<Vec<_>>>()?;
    let (mut text, mut reports) = (String::new(), Vec::new());
    for frame in 0..applied.meshes().frame_count() {
        if !applied.go_to_frame(frame)? {
            continue;
        }
        write(&mut applied, paths.iter().map(|paths| paths.of(frame)).collect())?;
        let history = applied.history();
        let file = history.sequence().and_then(|sequence| sequence.path(history.frame()));
        if as_json {
            let report = reports.push_mut(json_report(&applied)?);
            (report["frame"], report["file"]) =
                (frame.into(), json!(file.map(|file| file.display().to_string())));
        } else {
            text += &format!("frame {frame}\n{}\n", text_report(&applied)?);
        }
    }
    applied.meshes().skipped_frames().iter().for_each(|warning| warn(warning));
    let broken = applied.meshes().broken_frames().into_iter();
    let broken: Vec<_> =
        broken.map(|(frame, cause)| json!({ "frame": frame, "message": cause })).collect();
    Ok(if as_json { super::json(&json!({ "frames": reports, "broken": broken })) } else { text })
}

fn write(applied: &mut Applied, paths: Vec<PathBuf>, with_selection: bool) -> Result<()> {
    let (history, exports) = (applied.history(), !paths.iter().all(|path| is_scene(path)));
    // An export recomputes normals, and says so itself.
    let attributes = history.mesh().attributes().iter();
    for found in attributes.filter(|found| !exports || !found.is_standard(Role::Normal)) {
        if let Some(cause) = history.current().lineage.staleness(found.id()) {
            warn(&format!("{} is stale: {cause}", found.id()));
        }
    }
    for path in paths {
        applied.execute(match is_scene(&path) {
            true => Command::Save(path, applied.meshes().saved_view.clone()),
            false => Command::Export { path, with_selection },
        })?;
    }
    Ok(())
}

fn text_report(applied @ Applied { backend, costs, findings, .. }: &Applied) -> Result<String> {
    let mut text = attributes_table(&mut Job::new(backend), applied.history().mesh())? + "\n";
    text.extend(applied.history().mesh().macros().iter().map(macro_text));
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

fn json_report(applied @ Applied { backend, costs, findings, .. }: &Applied) -> Result<Value> {
    let mesh = applied.history().mesh();
    let job = &mut Job::new(backend);
    let mut attributes = Map::new();
    for attribute in mesh.attributes() {
        let mut record = attribute_json(job, mesh, attribute)?;
        record["stale"] =
            applied.history().current().lineage.staleness(attribute.id()).is_some().into();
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
        "loops": by_step(costs.iter().map(|cost| &cost.loops)),
        "solves": by_step(costs.iter().map(|cost| &cost.solves)),
    }))
}

/// The reports of all steps in one list, each with the number of its step.
fn by_step<'a, T: serde::Serialize + 'a>(steps: impl Iterator<Item = &'a Vec<T>>) -> Vec<Value> {
    let numbered = |step: usize, report| {
        let mut record = json!(report);
        record["step"] = step.into();
        record
    };
    steps
        .enumerate()
        .flat_map(|(step, all)| all.iter().map(move |report| numbered(step, report)))
        .collect()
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
