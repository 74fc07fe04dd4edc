//! Animated GIF and PNG files, written one picture at a time.

use std::io::{self, Seek, Write};
use std::path::Path;

use image::RgbaImage;

use super::{extension, replace_file};
use crate::{Error, Result};

pub(crate) const ANIMATION_EXTENSIONS: &[&str] = &["gif", "apng"];

/// The signature, `IHDR` and `acTL`, which holds the number of frames.
const APNG_HEADER: usize = 8 + 25 + 20;
/// The quantiser learns a palette from one pixel in so many.
const GIF_SAMPLING: i32 = 10;
/// In hundredths of a second. Browsers slow down a shorter delay.
const LEAST_GIF_DELAY: f64 = 2.0;

/// Takes the next picture.
type Sink<'a> = &'a mut dyn FnMut(RgbaImage) -> Result<()>;

/// Writes the pictures that `draw` gives, all of one `size`, as an endless loop of `rate` a second.
pub(crate) fn write_animation(
    path: &Path,
    size: [u32; 2],
    rate: f64,
    draw: impl FnOnce(Sink) -> Result<()>,
) -> Result<()> {
    // The file would take the blame for a failure of `draw`.
    let mut failure = None;
    let pass_on = |write: &mut dyn FnMut(RgbaImage, u32) -> io::Result<()>| {
        let mut count = 0;
        let drawn = draw(&mut |picture| {
            count += 1;
            write(picture, count - 1).map_err(|cause| Error::file(path, cause))
        });
        drawn.map(|()| count).map_err(|error| io::Error::from(failure.insert(error).clone()))
    };
    let written = replace_file(path, |out| match extension(path).as_str() {
        "gif" => {
            let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
                return Err(io::Error::other("a GIF has at most 65,535 pixels a side"));
            };
            let mut gif = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
            gif.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            // Delays are whole hundredths, so each makes up for the rounding of those before.
            let end = |frame: u32| (f64::from(frame) * (100.0 / rate).max(LEAST_GIF_DELAY)).round();
            pass_on(&mut |mut picture, index| {
                let mut frame =
                    gif::Frame::from_rgba_speed(width, height, &mut picture, GIF_SAMPLING);
                frame.delay = (end(index + 1) - end(index)) as u16;
                frame.dispose = gif::DisposalMethod::Background;
                gif.write_frame(&frame).map_err(io::Error::other)
            })?;
            gif.into_inner().map(drop).map_err(io::Error::other)
        }
        _ => {
            let mut apng = apng(&mut *out, size, rate, i32::MAX as u32)?;
            let count = pass_on(&mut |picture, _| Ok(apng.write_image_data(&picture)?))?;
            apng.finish()?;
            // How many frames there are shows only at the end.
            let mut header = Vec::new();
            self::apng(&mut header, size, rate, count)?;
            out.rewind()?;
            out.write_all(&header[..APNG_HEADER])
        }
    });
    failure.map_or(written, Err)
}

fn apng<W: Write>(out: W, size: [u32; 2], rate: f64, count: u32) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(count, 0)?;
    encoder.set_frame_delay(100, (100.0 * rate).round() as u16)?;
    Ok(encoder.write_header()?)
}
