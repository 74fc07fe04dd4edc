//! `render`: the viewport's picture, as a file.

use super::arguments::{DisplayArguments, Options, RenderArguments};
use super::steps::{Applied, Cost, watched};
use crate::app::{Look, Picture};
use crate::document::format;
use crate::mesh::{Attribute, Mesh};
use crate::render::{Appearance, Camera, Graphics, Presenter, Reading, Route, Shown};
use crate::{Error, Result, error::refuse};

pub(super) fn render(arguments: RenderArguments, options: Options) -> Result<String> {
    let RenderArguments { input, show, output, size, display } = arguments;
    Picture::check_destination(&output)?;
    let Applied { backend, mesh, result, mut costs, lineage, .. } = Applied::new(input, options)?;
    let shown =
        show.or(result.map(|id| id.to_string())).map(|name| mesh.attribute(&name)).transpose()?;
    let shown = shown
        .map(|found| Ok::<_, Error>((found, reading(&mesh, found, display.read.as_deref())?)))
        .transpose()?;

    let graphics = Graphics::open()?;
    let mut presenter = Presenter::new(&graphics);
    (presenter.marks.patch_borders, presenter.stale_normals) =
        (display.patches, lineage.stale_normals());
    let scene = watched(&backend, |job| presenter.present(job, &mesh, shown))?;
    let mut camera = Camera::new(display.up);
    camera.frame(scene.sphere.0, scene.sphere.1);
    camera.is_orthographic = display.ortho;
    display.view.into_iter().for_each(|side| camera.face(side));
    let DisplayArguments { style, edges, no_points, no_tint, clip, .. } = display;
    let picture = Picture {
        size,
        camera,
        appearance: Appearance {
            style,
            draws_edges: edges,
            draws_points: !no_points,
            tints_backs: !no_tint,
            clip,
        },
        look: scene
            .shown
            .as_ref()
            .map(|shown| look(&display, shown))
            .transpose()?
            .unwrap_or_default(),
        is_stale: shown.is_some_and(|(found, _)| lineage.staleness(found.id()).is_some()),
        is_light: display.light,
        is_transparent: display.transparent,
    };
    let frame_time = picture.save(&graphics, &scene, &output)?;

    let label = match scene.route() {
        Route::ThroughHost(reason) => format!("show, through the host because {reason}"),
        route => format!("show, {}", route.name()),
    };
    costs.push(Cost { label, device: backend.device_name(), timings: scene.timings });
    let costs: String = costs.iter().map(Cost::table).collect();
    let frame = frame_time.map_or("not timed".into(), format::milliseconds);
    Ok(format!("{costs}first frame, on {}: {frame}\nwrote {}\n", graphics.name(), output.display()))
}

fn reading(mesh: &Mesh, attribute: &Attribute, word: Option<&str>) -> Result<Reading> {
    let (options, word) = (
        Reading::options(mesh, attribute),
        word.map(|word| word.to_lowercase().replace("color", "colour")),
    );
    options
        .iter()
        .copied()
        .find(|option| word.as_ref().is_none_or(|word| option.name() == word))
        .ok_or_else(|| {
            let valid: Vec<_> = options.iter().map(|option| option.name()).collect();
            Error::Usage(format!("{} can be read as {}", attribute.id(), valid.join(", ")))
        })
}

/// What the window would quietly put right is an error here.
fn look(display: &DisplayArguments, shown: &Shown) -> Result<Look> {
    let (id, range) =
        (shown.attribute.id(), display.range.map(|ends| ends.map(|end| end - shown.offset)));
    if display.log && !(shown.can_be_logarithmic() && range.is_none_or(|[low, _]| low > 0.0)) {
        refuse!(
            "{id} cannot have a logarithmic scale: that needs numbers, and a range, above zero"
        );
    }
    if display.map.is_some_and(|map| !shown.accepts(map)) {
        refuse!("{id} cannot be shown as labels, which are for integers");
    }
    Ok(Look {
        reading: Some(shown.reading),
        map: display.map,
        range,
        is_logarithmic: display.log,
        has_isolines: display.isolines,
    })
}
