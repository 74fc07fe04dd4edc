//! `parameterize`, and `distortion`, which judges its result.

use crate::compute::{Channel, Job, Value};
use crate::edit::{Charts, SELECTION, count_flipped};
use crate::kernel::{Arguments, Kernel, Outcome, Parameter};
use crate::mesh::{Domain, Mesh};
use crate::ops::Operator;
use crate::{Error, Finding, Result, error::refuse};

pub(super) fn operators() -> Vec<Operator> {
    let parameters = vec![
        Parameter::choice(
            "method",
            &["arap", "conformal", "harmonic"],
            "Arap keeps lengths as well as it can, and conformal keeps angles. Harmonic fills a circle, and folds only by rounding.",
        ),
        Parameter::with_default(
            "cut",
            false,
            "Also cuts the parts that are not discs, until they are.",
        ),
        Parameter::with_default("iterations", 50, "The most turns that arap takes.")
            .within(1.0, 1e4),
    ];
    let uv = Parameter::input(
        "uv",
        &["auto"],
        "Texture coordinates on corners or vertices. Auto takes `uv`.",
    );
    vec![
        Operator::around("parameterize", "Gives texture coordinates to each part that is a disc once it is cut along the selected edges. The parts lie side by side in the unit square, all at one scale.", parameters, parameterize).making(&["vertex.uv", "corner.uv"]),
        Operator::around("distortion", "How the texture coordinates change each face's area and shape, and whether they turn it over. Both measures are 1 where there is no distortion.", vec![uv], distortion).making(&["face.area_distortion", "face.angle_distortion", "face.flipped"]),
    ]
}

fn parameterize(
    job: &mut Job,
    mesh: &Mesh,
    arguments: &Arguments,
    kernel: &Kernel,
) -> Result<Outcome> {
    let charts = job.on_host("cutting", |job| Charts::new(job, mesh, arguments.flag("cut")))?;
    if charts.discs.count(Domain::Face) == 0 {
        return Err(charts
            .refusals
            .first()
            .cloned()
            .map_or(Error::Invalid("the mesh has no faces to lay flat".into()), Error::Check));
    }
    let iterations = arguments.int("iterations").to_string();
    let flat = kernel.run(
        job,
        &charts.discs,
        &[("method", arguments.text("method")), ("iterations", &iterations)],
    );
    let flat = flat.map_err(|error| charts.in_terms_of_the_mesh(error))?;
    let places = job.host("uv", flat.mesh.attribute("uv")?.buffer())?;
    let uv = job.on_host("packing", |_| charts.packed(mesh, places))?;

    let mut outcome = Outcome::new(mesh.clone());
    // Files and shading take one set of this name.
    for old in
        [Domain::Vertex, Domain::Corner].map(|domain| mesh.get(domain, "uv")).into_iter().flatten()
    {
        outcome.mesh.remove(old.id())?;
    }
    if let Some((count, first)) = count_flipped(mesh, &uv, &charts)? {
        let cure = if arguments.text("method") == "arap" { ", or try another method" } else { "" };
        let message =
            format!("the map turns over {count} of the faces, first face {first}: cut more{cure}");
        outcome.warnings.push(Finding::at(Domain::Face, first, message));
    }
    // Texture coordinates stay with their vertices when those move, and are not to be computed again.
    outcome.inherited.push((uv.id().clone(), None));
    outcome.add(uv)?;
    outcome.warnings.extend(charts.refusals);
    if mesh.get(Domain::Edge, SELECTION).is_none() && mesh.get(Domain::Vertex, SELECTION).is_some()
    {
        outcome.notes.push("only a selection of edges cuts the mesh".to_owned().into());
    }
    Ok(Outcome { loops: flat.loops, solves: flat.solves, ..outcome })
}

fn distortion(
    job: &mut Job,
    mesh: &Mesh,
    arguments: &Arguments,
    kernel: &Kernel,
) -> Result<Outcome> {
    let name = Some(arguments.text("uv")).filter(|&name| name != "auto").unwrap_or("uv");
    let uv = mesh.attribute_preferring(name, Some(Domain::Corner))?;
    if uv.value_type() != <[f32; 2]>::TYPE
        || ![Domain::Corner, Domain::Vertex].contains(&uv.domain())
    {
        refuse!(
            "`uv` needs two floats for each corner or vertex, but {} holds {}",
            uv.id(),
            uv.value_type()
        );
    }
    let mut bare = mesh.without_attributes();
    bare.insert(uv.clone())?;
    let measured = kernel.run(job, &bare, &[("corner_uv", uv.name()), ("vertex_uv", uv.name())])?;
    let mut outcome = Outcome::new(mesh.clone());
    for id in &measured.results {
        outcome.add(measured.mesh.attribute(&id.to_string())?.clone())?;
    }
    let flips = outcome.mesh.attribute("face.flipped")?.summary(job, Channel::Component(0))?;
    if let Some(first) = flips.max.filter(|first| first.value > 0.0) {
        let message =
            format!("{} of the faces are turned over, first face {}", flips.sum, first.index);
        outcome.notes.push(Finding::at(Domain::Face, first.index, message));
    }
    Ok(outcome.reading([mesh.positions(), uv]))
}
