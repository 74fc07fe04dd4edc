//! Drawing a mesh into a texture with wgpu, and getting its arrays there. Knows no UI.
//!
//! A [`Presenter`] turns a mesh into a [`Scene`], off the UI thread. A [`Renderer`] draws it in two
//! passes: one finds the face at each sample, the other shades each pixel from the faces' arrays.

mod camera;
mod color_map;
mod graphics;
mod handover;
#[cfg(target_os = "linux")]
mod interop;
#[cfg(not(target_os = "linux"))]
#[path = "no_interop.rs"]
mod interop;
mod pick;
mod readback;
mod reading;
mod renderer;
mod scene;
mod shading;
mod timer;
mod uniforms;
mod visibility;

pub use camera::{Camera, UpAxis};
pub use color_map::{ColorMap, Coloring, INFINITY_COLOR, LABEL_COLORS, NAN_COLOR};
pub use graphics::Graphics;
pub use handover::{Route, sharing};
pub use pick::{Click, Element, PendingPick};
pub use readback::read_texture;
pub use reading::Reading;
pub use renderer::Renderer;
pub use scene::{Presenter, Scene, Shown};
pub use uniforms::{Backdrop, Style, View};
