//! How a mesh is drawn, whatever attribute is shown on it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::UpAxis;

/// How the surface is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Style {
    #[default]
    Smooth,
    Flat,
    /// The edges alone, without those that the surface hides.
    Wireframe,
}

/// How the surface takes the light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Finish {
    /// With a faint highlight
    #[default]
    Satin,
    /// Soft, without highlights
    Clay,
    /// Like glazed pottery
    Glossy,
    /// Mirrors a studio, which changes the colours most
    Metal,
    /// Exactly the colours of the colour bar
    Unlit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ArrowStyle {
    /// In points on the screen. Each square of this side has at most one arrow.
    pub spacing: f32,
    /// Of the longest, in units of the spacing.
    pub length: f32,
    /// Without them, each is a line through its element, as suits a direction without a sign.
    pub has_heads: bool,
}

impl ArrowStyle {
    pub const SPACINGS: RangeInclusive<f32> = 8.0..=96.0;
    /// `arrows.wgsl` looks three cells away.
    pub const LENGTHS: RangeInclusive<f32> = 0.2..=2.7;
}

impl Default for ArrowStyle {
    fn default() -> Self {
        Self { spacing: 24.0, length: 1.0, has_heads: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Appearance {
    pub style: Style,
    pub finish: Finish,
    /// Whether it darkens the ground below it.
    pub casts_shadow: bool,
    /// Whether its hollows are darkened.
    pub has_occlusion: bool,
    pub arrows: ArrowStyle,
    /// Whether edges are drawn over the surface.
    pub draws_edges: bool,
    /// Whether vertices that no face uses are drawn. Those of a point cloud always are.
    pub draws_points: bool,
    pub tints_backs: bool,
    /// Not stored: a mesh that opened cut in half would look broken.
    #[serde(skip)]
    pub clip: Option<Clip>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            style: Style::Smooth,
            finish: Finish::default(),
            casts_shadow: false,
            has_occlusion: false,
            arrows: ArrowStyle::default(),
            draws_edges: false,
            draws_points: true,
            tints_backs: true,
            clip: None,
        }
    }
}

/// A plane across one axis, beyond which nothing is drawn or picked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub axis: UpAxis,
    /// Where it stands, from 0 at the low side of the mesh's box to 1 at the high side.
    pub share: f64,
    /// Whether it is the low side that is cut away.
    pub is_flipped: bool,
}

impl Default for Clip {
    fn default() -> Self {
        Self { axis: UpAxis::Z, share: 0.5, is_flipped: false }
    }
}

impl Clip {
    /// Within this box. What is cut away lies on its positive side.
    pub fn plane(self, [low, high]: [glam::DVec3; 2]) -> glam::DVec4 {
        let normal =
            glam::DVec3::AXES[self.axis as usize] * if self.is_flipped { -1.0 } else { 1.0 };
        normal.extend(-normal.dot(low.lerp(high, self.share)))
    }

    /// The same plane for a mesh in another box. Both boxes are about one origin.
    pub fn moved(self, [low, high]: [glam::DVec3; 2], other: [glam::DVec3; 2]) -> Self {
        let axis = self.axis as usize;
        let (ahead, side) =
            ((low.lerp(high, self.share) - other[0])[axis], (other[1] - other[0])[axis]);
        Self { share: if side > 0.0 { ahead / side } else { self.share }, ..self }
    }
}

/// `z=0.5`, or `-z=0.5` if flipped.
impl std::str::FromStr for Clip {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (axis, share) = text.split_once('=')?;
            Some(Self {
                axis: clap::ValueEnum::from_str(axis.trim_start_matches('-'), true).ok()?,
                share: share.parse().ok().filter(|share| (0.0..=1.0).contains(share))?,
                is_flipped: axis.starts_with('-'),
            })
        };
        parse().ok_or("expected an axis and a share of the box from 0 to 1, as in z=0.5 or -x=0.3")
    }
}

/// The sRGB colours of all that is not an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backdrop {
    pub sky: [u8; 3],
    pub ground: [u8; 3],
    pub surface: [u8; 3],
    /// Wireframes and points.
    pub ink: [u8; 3],
    /// Whether the picture has no background, and its colours are multiplied by their alpha.
    pub is_transparent: bool,
}
