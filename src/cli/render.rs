//! `render`: the viewport's picture, as a file.

use super::arguments::{DisplayArguments, Options, RenderArguments};
use super::steps::{Applied, Cost};
use crate::analysis::format;
use crate::app::{AttributeStyle, Picture, SavedView};
use crate::compute::Job;
use crate::document::Mode;
use crate::mesh::{Attribute, Mesh};
use crate::render::{
    Appearance, Camera, Graphics, Presenter, Reading, Route, Scene, Shown, UpAxis,
};
use crate::{Error, Result, error::refuse};

pub(super) fn render(arguments: RenderArguments, options: Options) -> Result<String> {
    let RenderArguments { input, show, output, size, display } = arguments;
    Picture::check_destination(&output)?;
    let applied = Applied::new(input, options, Mode::Add)?;
    let (history, job) = (applied.history(), &mut Job::new(&applied.backend));
    let (mesh, lineage) = (history.mesh(), &history.current().lineage);
    let stored = SavedView::of(history);
    let name = show.or(history.shown().map(ToString::to_string));
    let attribute = name.map(|name| mesh.attribute(&name)).transpose()?;
    let stored_look =
        stored.iter().zip(attribute).find_map(|(all, found)| all.styles.get(found.id()).copied());
    let stored_look = stored_look.filter(|_| display.read.is_none()).unwrap_or_default();
    let shown = match (attribute, &display.read) {
        (Some(found), Some(word)) => Some((found, reading(mesh, found, word)?)),
        (Some(found), None) => Some((found, stored_look.reading(job, mesh, found)?)),
        (None, _) => None,
    };

    let graphics = Graphics::open()?;
    let mut presenter = Presenter::new(&graphics);
    presenter.marks.patch_borders =
        display.patches || stored.as_ref().is_some_and(|found| found.shows_patches);
    presenter.stale_normals = lineage.stale_normals();
    let scene = presenter.present(job, mesh, shown)?;
    let style = scene.shown.as_ref().map(|shown| style(&display, shown, stored_look));
    let picture = Picture {
        size,
        camera: camera(&display, stored.as_ref(), &scene),
        appearance: appearance(
            &display,
            stored.as_ref().map(SavedView::appearance).unwrap_or_default(),
        ),
        style: style.transpose()?.unwrap_or_default(),
        is_stale: attribute.is_some_and(|found| lineage.staleness(found.id()).is_some()),
        is_light: display.light,
        is_transparent: display.transparent,
    };
    let frame_time = picture.save(&graphics, &scene, &output)?;

    let label = match scene.route() {
        Route::ThroughHost(reason) => format!("show, through the host because {reason}"),
        route => format!("show, {}", route.name()),
    };
    let shown = Cost { label, device: applied.backend.device_name(), timings: scene.timings };
    let costs: String = applied.costs.iter().chain([&shown]).map(Cost::table).collect();
    let frame = frame_time.map_or("not timed".into(), format::milliseconds);
    Ok(format!("{costs}first frame, on {}: {frame}\nwrote {}\n", graphics.name(), output.display()))
}

/// Here and below, flags go before what a scene holds.
fn camera(display: &DisplayArguments, stored: Option<&SavedView>, scene: &Scene) -> Camera {
    let mut framed = Camera::new(UpAxis::default());
    framed.frame(scene.sphere.0, scene.sphere.1);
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
    options.iter().copied().find(|option| option.name() == word).ok_or_else(|| {
        let valid: Vec<_> = options.iter().map(|option| option.name()).collect();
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
