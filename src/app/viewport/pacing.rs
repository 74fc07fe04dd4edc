//! Keeping the camera usable on a slow adapter: a rough picture while it moves, and the exact one,
//! in slices if need be, once it rests.

use std::time::Duration;

use crate::Result;
use crate::render::{Compositor, Frame, Graphics, Stack};

/// A frame that takes longer is too slow to steer by.
const SLOW_MILLISECONDS: f64 = 50.0;
/// After this many seconds without steering, the camera rests.
const REST: f64 = 0.2;
/// What an adapter that is really the CPU draws between two looks at the mouse.
const SOFTWARE_SLICE: u32 = 300_000;

pub struct Pacing {
    slice: u32,
    /// By egui's clock.
    last_steered: f64,
}

pub struct Paced {
    pub picture: wgpu::TextureView,
    /// What the user must be told if it is not the exact picture.
    pub caveat: Option<String>,
}

impl Pacing {
    pub fn new(graphics: &Graphics) -> Self {
        let slice = if graphics.is_software() { SOFTWARE_SLICE } else { u32::MAX };
        Self { slice, last_steered: f64::NEG_INFINITY }
    }

    pub fn note_steering(&mut self, context: &egui::Context) {
        self.last_steered = context.time();
    }

    pub fn draw(
        &self,
        context: &egui::Context,
        renderer: &mut Compositor,
        stack: &Stack,
    ) -> Result<Paced> {
        let is_slow = stack.primitives() > self.slice
            || renderer.frame_milliseconds().is_some_and(|time| time > SLOW_MILLISECONDS);
        let until_rest = self.last_steered + REST - context.time();
        let caveat = if is_slow && until_rest > 0.0 {
            context.request_repaint_after(Duration::from_secs_f64(until_rest));
            "Preview".into()
        } else {
            match renderer.draw_slice(stack, self.slice)? {
                Frame::Whole(picture) => return Ok(Paced { picture, caveat: None }),
                Frame::Partial(share) => {
                    context.request_repaint();
                    format!("Preview. Drawing every face: {:.0}%", 100.0 * share)
                }
            }
        };
        Ok(Paced { picture: renderer.draw_rough(stack)?, caveat: Some(caveat) })
    }
}
