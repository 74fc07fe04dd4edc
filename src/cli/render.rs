//! `render`: the viewport's picture, as a file.

use std::cell::LazyCell;
use std::sync::Arc;

use super::arguments::{DisplayArguments, Options, RenderArguments};
use super::steps::{Applied, Cost};
use crate::analysis::format;
use crate::app::{Arrangement, AttributeStyle, Member, Picture, SavedView, Together};
use crate::compute::Job;
use crate::document::{Entry, Mode};
use crate::mesh::{Attribute, Mesh};
use crate::render::{
    Appearance, Camera, Graphics, Presenter, Reading, Route, Scene, Shown, UpAxis,
};
use crate::{Error, Result, error::refuse};

pub(super) fn render(arguments: RenderArguments, options: Options) -> Result<String> {
    let RenderArguments { input, show, output, size, display } = arguments;
    Picture::check_destination(&output)?;
    let applied = Applied::new(input, options, Mode::Add)?;
    let (meshes, job) = (applied.meshes(), &mut Job::new(&applied.backend));
    // Not before a mistake in the flags would have shown.
    let (stored, graphics) = (SavedView::of(meshes), LazyCell::new(Graphics::open));
    let graphics = || graphics.as_ref().map_err(Error::clone);
    let active = meshes.active().expect("it has been opened");
    let mut present = |entry: &Entry| -> Result<(Arc<Scene>, AttributeStyle)> {
        let (mesh, history, is_active) =
            (entry.history.mesh(), &entry.history, entry.id == active.id);
        // Another mesh follows the flags if it has the attribute that they are about.
        let asked = show.clone().or(active.history.shown().map(ToString::to_string));
        let asked =
            asked.filter(|name| is_active || show.is_some() && mesh.attribute(name).is_ok());
        let follows_flags = asked.is_some();
        let name = asked.or(history.shown().map(ToString::to_string));
        let attribute = name.map(|name| mesh.attribute(&name)).transpose()?;
        let styles = stored.as_ref().map(|view| view.styles_of(entry)).unwrap_or_default();
        let read = display.read.as_ref().filter(|_| follows_flags);
        let own = attribute.and_then(|found| styles.get(found.id()).copied());
        let own = own.filter(|_| read.is_none()).unwrap_or_default();
        let shown = match (attribute, read) {
            (Some(found), Some(word)) => Some((found, reading(mesh, found, word)?)),
            (Some(found), None) => Some((found, own.reading(job, mesh, found)?)),
            (None, _) => None,
        };
        let mut presenter = Presenter::new(graphics()?);
        presenter.marks.patch_borders =
            display.patches || stored.as_ref().is_some_and(|found| found.shows_patches);
        presenter.stale_normals = history.current().lineage.stale_normals();
        let scene = presenter.present(job, mesh, shown)?;
        let flagged =
            scene.shown.as_ref().filter(|_| follows_flags).map(|shown| style(&display, shown, own));
        Ok((scene.into(), flagged.unwrap_or(Ok(own))?))
    };
    let (scene, own) = present(active)?;
    let mut members = Vec::new();
    for entry in meshes.entries() {
        if entry.style.is_visible
            && (display.layout.is_some() || !applied.given.contains(&entry.id))
        {
            let (scene, style) =
                if entry.id == active.id { (scene.clone(), own) } else { present(entry)? };
            members.push(Member::new(entry, scene, style));
        }
    }
    let Together { layout, shares_range } =
        stored.as_ref().map(|view| view.together).unwrap_or_default();
    let together = Together {
        layout: display.layout.unwrap_or(layout),
        shares_range: display.one_range || shares_range,
    };
    let (arrangement, origin) =
        (Arrangement { members, active: active.id, together }, scene.mesh.origin());
    let picture = Picture {
        size,
        camera: camera(
            &display,
            stored.as_ref(),
            arrangement.sphere(origin).unwrap_or(scene.sphere),
        ),
        origin,
        appearance: appearance(
            &display,
            stored.as_ref().map(SavedView::appearance).unwrap_or_default(),
        ),
        is_light: display.light,
        is_transparent: display.transparent,
    };
    let frame_time = picture.save(graphics()?, &arrangement, &output)?;

    let label = match scene.route() {
        Route::ThroughHost(reason) => format!("show, through the host because {reason}"),
        route => format!("show, {}", route.name()),
    };
    let shown = Cost {
        label,
        device: applied.backend.device_name(),
        timings: scene.timings.clone(),
        ..Cost::default()
    };
    let costs: String = applied.costs.iter().chain([&shown]).map(Cost::table).collect();
    let frame = frame_time.map_or("not timed".into(), format::milliseconds);
    Ok(format!(
        "{costs}first frame, on {}: {frame}\nwrote {}\n",
        graphics()?.name(),
        output.display()
    ))
}

/// Here and below, flags go before what a scene holds.
fn camera(
    display: &DisplayArguments,
    stored: Option<&SavedView>,
    (centre, radius): (glam::DVec3, f64),
) -> Camera {
    let mut framed = Camera::new(UpAxis::default());
    framed.frame(centre, radius);
    let mut camera = stored.map_or(framed, |stored| stored.camera);
    camera.up_axis = display.up.unwrap_or(camera.up_axis);
    camera.is_orthographic |= display.ortho;
    if let Some(side) = display.view {
        camera.face(side);
    }
    camera
}

fn appearance(display: &DisplayArguments, stored: Appearance) -> Appearance {
    Appearance {
        style: display.style.unwrap_or(stored.style),
        draws_edges: display.edges || stored.draws_edges,
        draws_points: !display.no_points && stored.draws_points,
        tints_backs: !display.no_tint && stored.tints_backs,
        clip: display.clip.or(stored.clip),
    }
}

fn reading(mesh: &Mesh, attribute: &Attribute, word: &str) -> Result<Reading> {
    let options = Reading::options(mesh, attribute);
    let word = word.to_lowercase().replace("color", "colour");
    let name = |option: &Reading| option.name(attribute.value_type());
    options.iter().copied().find(|option| name(option) == word).ok_or_else(|| {
        let valid: Vec<_> = options.iter().map(name).collect();
        Error::Usage(format!("{} can be read as {}", attribute.id(), valid.join(", ")))
    })
}

/// What the window would quietly put right is an error here.
fn style(
    display: &DisplayArguments,
    shown: &Shown,
    stored: AttributeStyle,
) -> Result<AttributeStyle> {
    let id = shown.attribute.id();
    let range = display.range.map(|ends| ends.map(|end| end - shown.offset));
    if display.log && !(shown.can_be_logarithmic() && range.is_none_or(|[low, _]| low > 0.0)) {
        refuse!(
            "{id} cannot have a logarithmic scale: that needs numbers, and a range, above zero"
        );
    }
    if display.map.is_some_and(|map| !shown.accepts(map)) {
        refuse!("{id} cannot be shown as labels, which are for integers");
    }
    Ok(AttributeStyle {
        reading: Some(shown.reading),
        map: display.map.or(stored.map),
        range: range.or(stored.range),
        is_logarithmic: display.log || stored.is_logarithmic,
        has_isolines: display.isolines || stored.has_isolines,
    })
}
