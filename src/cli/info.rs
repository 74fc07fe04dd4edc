//! `info`: what a mesh measures, and what is irregular about it.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;

use super::arguments::{Input, Options};
use super::report::attributes_table;
use super::steps::Applied;
use crate::Result;
use crate::analysis::format::{brief, count, reported};
use crate::compute::{Buffer, Job};
use crate::document::{BackendChoice, Mode};
use crate::mesh::{Health, Measures, Mesh};

pub(super) fn info(file: PathBuf, mut options: Options, as_json: bool) -> Result<String> {
    // Starting the driver takes longer than the CPU does for all but the largest meshes.
    if options.backend == BackendChoice::Auto {
        options.backend = BackendChoice::Cpu;
    }
    let input = Input { file, meshes: Vec::new(), operators: Vec::new(), attachments: Vec::new() };
    let applied = Applied::new(input, options, Mode::Add)?;
    applied.warn_of_other_frames();
    let mesh = applied.history().mesh();
    let (measures, mut health) = (mesh.measures()?, mesh.beside(|job| mesh.examine(job))?);
    health.lines.push(mesh.beside(|job| mesh.intersection_line(job))?);
    if as_json {
        let mut lines: serde_json::Value =
            health.lines.iter().map(|line| (line.key, line.count)).collect();
        lines["genus"] = health.genus.into();
        lines["closed"] = health.is_closed.into();
        return Ok(super::json(&json!({ "mesh": measures, "health": lines })));
    }
    let attributes = attributes_table(&mut Job::new(&applied.backend), mesh)?;
    Ok([measures_table(mesh, &measures), health_table(&health), attributes].join("\n"))
}

fn health_table(health: &Health<Buffer>) -> String {
    let mut text = String::new();
    for line in &health.lines {
        let first = line.elements.item::<u32>(0).ok().filter(|_| line.is_defect);
        let first =
            first.map(|index| format!(", first {} {index}", line.domain)).unwrap_or_default();
        _ = writeln!(text, "{:<27} {}{first}", line.title, count(line.count));
    }
    let genus = health.genus.map_or("undefined: not a consistently wound manifold".into(), count);
    text + &format!("{:<27} {genus}\n{:<27} {}\n", "genus", "surface", health.verdict())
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
    let volume =
        measures.volume.map_or("undefined: not closed and consistently wound".into(), brief);
    let rows = [
        ("vertices", Some(count(measures.vertices))),
        ("edges", Some(count(measures.edges))),
        ("faces", Some(count(measures.faces))),
        ("boundary edges", Some(count(measures.boundary_edges))),
        ("area", Some(brief(measures.area))),
        ("volume", Some(volume)),
        ("box from", measures.bbox_min.map(point)),
        ("box to", measures.bbox_max.map(point)),
        ("edge length", lengths),
    ];
    let mut text = String::new();
    for (name, value) in rows {
        _ = writeln!(text, "{name:<27} {}", value.as_deref().unwrap_or("undefined"));
    }
    text
}
