//! `render`: the viewport's picture, as a file.

use super::arguments::{Options, RenderArguments};
use super::steps::{Applied, Cost, watched};
use crate::app::{Picture, picture};
use crate::document::format;
use crate::render::{Graphics, Presenter, Reading, Route};
use crate::{Error, Result, io};

pub(super) fn render(arguments: RenderArguments, options: Options) -> Result<String> {
    let RenderArguments { input, show, output, size, style, edges, up, light } = arguments;
    if io::extension(&output) != "png" {
        return Err(Error::Usage(format!("{}: the extension must be .png", output.display())));
    }
    io::require_folder(&output)?;
    let Applied { backend, mesh, result, mut costs, .. } = Applied::new(input, options)?;
    let shown =
        show.or(result.map(|id| id.to_string())).map(|name| mesh.attribute(&name)).transpose()?;
    let shown = shown.map(|attribute| (attribute, Reading::options(&mesh, attribute)[0]));

    let graphics = Graphics::open()?;
    let scene = watched(&backend, |job| Presenter::new(&graphics).present(job, &mesh, shown))?;
    let options = Picture { size, style, draws_edges: edges, up_axis: up, is_light: light };
    let (image, frame_time) = picture(&graphics, &scene, &options)?;
    io::replace_file(&output, |out| {
        image.write_to(out, image::ImageFormat::Png).map_err(std::io::Error::other)
    })?;

    let label = match scene.route() {
        Route::ThroughHost(reason) => format!("show, through the host because {reason}"),
        route => format!("show, {}", route.name()),
    };
    costs.push(Cost { label, device: backend.device_name(), timings: scene.timings });
    let costs: String = costs.iter().map(Cost::table).collect();
    let frame = frame_time.map_or("not timed".into(), format::milliseconds);
    Ok(format!("{costs}first frame, on {}: {frame}\nwrote {}\n", graphics.name(), output.display()))
}
