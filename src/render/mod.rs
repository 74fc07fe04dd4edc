//! Drawing a mesh into a texture with wgpu, and getting its arrays there. Knows no UI.
//!
//! A [`Presenter`] turns a mesh into a [`Scene`], off the UI thread. A [`Renderer`] draws it in two
//! passes: one finds the face at each sample, the other shades each pixel from the faces' arrays.

pub(crate) mod adapter;
mod appearance;
mod camera;
mod culling;
mod element;
mod graphics;
mod handover;
#[cfg(target_os = "linux")]
mod interop;
#[cfg(not(target_os = "linux"))]
#[path = "no_interop.rs"]
mod interop;
mod layers;
mod marks;
mod occlusion;
mod overlays;
mod pick;
mod presenter;
mod preview;
mod readback;
mod reading;
mod renderer;
mod scene;
mod shading;
mod shadow;
mod shown;
mod texels;
mod timer;
mod uniforms;
mod visibility;

pub use crate::color_map::{ColorMap, Coloring, INFINITY_COLOR, LABEL_COLORS, NAN_COLOR};
pub use appearance::{Appearance, ArrowStyle, Backdrop, Clip, Finish, Style};
pub use camera::{Camera, Pose, Side, UpAxis};
pub use element::Element;
pub use graphics::Graphics;
pub use handover::{Route, sharing};
pub use layers::{Compositor, Layer, LayerPicks, Stack};
pub use marks::{Highlight, MARK_COLOR, Marks};
pub use overlays::{Arrows, Embedding, Overlays};
pub use pick::{Click, PendingPick};
pub use presenter::{Extent, Presenter};
pub use readback::read_texture;
pub use reading::Reading;
pub use renderer::{Frame, Renderer};
pub use scene::Scene;
pub use shown::Shown;
pub use uniforms::View;
