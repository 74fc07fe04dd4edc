//! Drawing into files: one picture, or one for each frame of a sequence, of Play or of a turntable.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec2;

use super::canvas::write_png;
use super::{Offscreen, PictureOptions, sphere_around};
use crate::app::SavedView;
use crate::app::viewport::arrangement::enclosing;
use crate::compute::Job;
use crate::document::Meshes;
use crate::io::{self, ANIMATION_EXTENSIONS, FramePaths};
use crate::kernel::Safeguards;
use crate::mesh::quantile;
use crate::{Error, Result};

/// A frame that is so many times as large as most has diverged, and the camera leaves it out.
const DIVERGED: f64 = 10.0;

type Visit<'a> = &'a mut dyn FnMut(&mut Job, usize, &Meshes) -> Result<()>;

impl PictureOptions {
    /// Fails as [`Offscreen::save`] would for this name, so that work need not be done in vain.
    pub fn check_destination(&self, path: &Path) -> Result<()> {
        let usage = |cause: &str| Err(Error::Usage(format!("{}: {cause}", path.display())));
        let is_moving = self.turntable.or(self.play).is_some();
        match io::extension(path).as_str() {
            "png" if FramePaths::is_pattern(path) => Ok(()),
            "png" if is_moving => usage("an animation needs .gif, .apng, or {frame} in the name"),
            "png" | "gif" | "apng" => io::require_writable(path),
            _ => usage("the extension must be .png, .gif or .apng"),
        }
    }

    pub fn frame_count(&self, meshes: &Meshes) -> usize {
        self.turntable.or(self.play).map_or(meshes.frame_count(), |count| count as usize)
    }

    /// Whether this path gets more than the one picture of the meshes as they are.
    pub fn is_animation(&self, meshes: &Meshes, path: &Path) -> bool {
        io::extension(path) != "png" || FramePaths::is_pattern(path) && self.frame_count(meshes) > 0
    }

    /// Those of a turntable are all the same.
    fn visit_frames(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        meshes: &Meshes,
        visit: Visit,
    ) -> Result<()> {
        let count = self.frame_count(meshes);
        if self.turntable.is_some() {
            let progress = job.progress().outermost();
            return (0..count).try_for_each(|frame| {
                progress.report(&format!("frame {frame} of {count}"), frame, count)?;
                visit(job, frame, meshes)
            });
        }
        let Some(active) = meshes.active().filter(|_| self.play.is_some()) else {
            let each = |job: &mut Job, frame, meshes: &Meshes| {
                visit(job, frame, meshes).map(|()| None::<()>)
            };
            return meshes.find_in_frames(job, safeguards, each).map(drop);
        };
        let (mut played, mut frames) = (meshes.clone(), 0..);
        active.history.clone().play_again(job, safeguards, count, |job, history| {
            played.get_mut(active.id).expect("it is a copy").history = history.clone();
            visit(job, frames.next().expect("there is no end"), &played)
        })
    }

    /// Gives the view the camera and the colour ranges that suit all frames, as far as it wants them.
    fn survey(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        meshes: &Meshes,
        view: &mut SavedView,
    ) -> Result<()> {
        if self.turntable.is_some() || !view.wants_framing && !self.hold_range {
            return Ok(());
        }
        let (mut spheres, mut colorings) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        self.visit_frames(job, safeguards, meshes, &mut |job, _, meshes| {
            for entry in meshes.entries().iter().filter(|entry| entry.style.is_visible) {
                let (mesh, style) = (entry.history.mesh(), view.style_of(entry));
                if let Some(attribute) = entry.history.shown_attribute().filter(|_| self.hold_range)
                {
                    let usual = style.usual_coloring(&style.shown(job, mesh, attribute)?);
                    colorings.entry(entry.id).or_default().extend(usual);
                }
            }
            spheres.extend(sphere_around(job, meshes, view)?);
            Ok(())
        })?;
        for (id, colorings) in colorings {
            let entry = meshes.get(id).expect("all frames have the same meshes");
            let (style, mut styles) = (view.style_of(entry), view.styles_of(entry));
            let held = style.range.is_none().then(|| style.holding(&colorings));
            styles.extend(entry.history.shown().cloned().zip(held));
            view.styles.insert(entry.name.clone(), styles);
        }
        let usual = quantile(spheres.iter().map(|sphere| sphere.1).collect(), 0.5);
        // A frame that has no finite position has no size.
        spheres.retain(|sphere| sphere.1 > 0.0 && sphere.1 <= DIVERGED * usual);
        if let Some(sphere) = enclosing(spheres).filter(|_| view.wants_framing) {
            view.frame(sphere);
        }
        Ok(())
    }
}

impl Offscreen {
    /// A PNG file of the meshes as they are, or else all frames: as one animation, or as a PNG file each
    /// if the path holds `{frame}`. Gives warnings.
    pub fn save(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        meshes: &Meshes,
        view: &mut SavedView,
        options: &PictureOptions,
        path: &Path,
    ) -> Result<Vec<String>> {
        options.check_destination(path)?;
        let (count, is_one_file) =
            (options.frame_count(meshes), ANIMATION_EXTENSIONS.contains(&&*io::extension(path)));
        if is_one_file && count == 0 {
            let advice =
                "an animation needs a sequence, or `turntable` or `play` with a number of frames";
            return Err(Error::Usage(format!("{}: {advice}", path.display())));
        } else if !options.is_animation(meshes, path) {
            return write_png(path, &self.draw(job, meshes, view, options)?).map(|()| Vec::new());
        }
        options.survey(job, safeguards, meshes, view)?;
        let (mut view, mut failures) = (view.clone(), Vec::new());
        let turn = options.turntable.map_or(0.0, |count| std::f64::consts::TAU / f64::from(count));
        let mut draw_all = |write: &mut dyn FnMut(usize, image::RgbaImage) -> Result<()>| {
            options.visit_frames(job, safeguards, meshes, &mut |job, frame, meshes| {
                failures
                    .extend(meshes.active().and_then(|active| meshes.check_steps(active.id).err()));
                write(frame, self.draw(job, meshes, &mut view, options)?)?;
                view.camera.orbit(DVec2::new(turn, 0.0));
                Ok(())
            })
        };
        if is_one_file {
            io::write_animation(path, options.size, options.fps, |add| {
                draw_all(&mut |_, picture| add(picture))
            })?;
        } else {
            let paths = FramePaths::new(path, count, &[])?;
            draw_all(&mut |frame, picture| write_png(&paths.of(frame), &picture))?;
        }
        let failed = failures.first().map(|first| {
            format!(
                "{} are drawn without a step that failed, the first in {first}",
                crate::domain::plural(failures.len(), "frame")
            )
        });
        Ok(meshes.skipped_frames().into_iter().chain(failed).collect())
    }
}
