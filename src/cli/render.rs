//! `render`: the viewport's picture, or an animation of it, as a file.

use super::arguments::{Options, RenderArguments};
use super::steps::{Applied, Cost, warn};
use crate::Result;
use crate::analysis::format;
use crate::app::{Offscreen, SavedView};
use crate::compute::Job;
use crate::document::{Command, Mode};
use crate::render::{Graphics, Route};

pub(super) fn render(arguments: RenderArguments, options: Options) -> Result<String> {
    let RenderArguments { input, show, output, picture, view: flags } = arguments;
    picture.check_destination(&output)?;
    let mut applied = Applied::new(input, options, Mode::Add)?;
    show.iter().try_for_each(|name| applied.execute(Command::Show(name.clone())).map(drop))?;
    let (mut meshes, job) = (applied.meshes().clone(), &mut Job::new(&applied.backend));
    if meshes.frame_count() > 1 && crate::io::extension(&output) == "png" {
        meshes.frame_paths(&output)?;
    }
    let mut view = SavedView::of(&meshes).unwrap_or_default();
    flags.set_view(&mut view);
    let active = meshes.active().expect("it has been opened").id;
    for id in Vec::from_iter(meshes.entries().iter().map(|entry| entry.id)) {
        let entry = meshes.get_mut(id).expect("it was just listed");
        entry.style.is_visible &= flags.layout.is_some() || !applied.given.contains(&id);
        // Another mesh follows the flags if it has the attribute that they are about.
        let asked = show.as_ref().and_then(|name| entry.history.mesh().attribute(name).ok());
        let asked = asked.filter(|_| entry.style.is_visible).map(|found| found.id().clone());
        if asked.is_some() || id == active {
            let shown = &mut entry.history.current_mut().shown;
            *shown = asked.or(shown.take());
            flags.set_style(job, &meshes, id, &mut view)?;
        }
    }
    // Not before a mistake in the flags would have shown.
    let mut offscreen = Offscreen::new(&Graphics::open()?)?;
    let warnings =
        offscreen.save(job, &options.safeguards(), &meshes, &mut view, &picture, &output)?;
    warnings.iter().for_each(|warning| warn(warning));

    let shown = offscreen.scene.as_ref().map(|scene| Cost {
        label: match scene.route() {
            Route::ThroughHost(reason) => format!("show, through the host because {reason}"),
            route => format!("show, {}", route.name()),
        },
        device: applied.backend.device_name(),
        timings: scene.timings.clone(),
        ..Cost::default()
    });
    let costs: String = applied.costs.iter().chain(&shown).map(Cost::table).collect();
    let frame = offscreen.frame_milliseconds().map_or("not timed".into(), format::milliseconds);
    let adapter = offscreen.graphics.name();
    let which = if picture.frame_count(&meshes) > 1 { "last" } else { "first" };
    Ok(format!("{costs}{which} frame, on {adapter}: {frame}\nwrote {}\n", output.display()))
}
