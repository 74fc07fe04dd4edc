//! What `render` and Python can say about a picture. The comments on fields are the text of `--help`.

use std::ops::RangeInclusive;

use clap::{Arg, ArgAction, Args};

use crate::app::{AttributeStyle, Layout, Legend, SavedView};
use crate::compute::Job;
use crate::document::{Entry, MeshId, Meshes, USUAL_RATE};
use crate::mesh::{Attribute, Mesh};
use crate::render::{
    ArrowStyle, Clip, ColorMap, Coloring, Finish, Overlays, Pose, Reading, Shown, Side, Style,
    UpAxis,
};
use crate::{Error, Result, error::refuse};

/// The slowest and the fastest that frames follow each other, in a second.
pub const RATES: RangeInclusive<f64> = 0.1..=240.0;
pub const MOST_FRAMES: u32 = 100_000;

#[derive(Args, Clone)]
#[command(next_help_heading = "Display", mut_args = as_switch)]
pub struct ViewOptions {
    /// How to read a vector: colour, direction, magnitude, x, y, z, w, arrows, checker or texture
    #[arg(long, value_name = "AS")]
    pub read: Option<String>,
    /// The colour map; without one, whatever suits the values
    #[arg(long, ignore_case = true)]
    pub map: Option<ColorMap>,
    /// The values at the map's ends; without them, all but the outer 2%
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    pub range: Option<[f64; 2]>,
    /// Use a logarithmic scale
    #[arg(long)]
    pub log: Option<bool>,
    /// Draw a line at each tenth of the range
    #[arg(long)]
    pub isolines: Option<bool>,
    /// Draw isolines that cut the range into so many steps
    #[arg(long, value_name = "N", value_parser = count(2, Coloring::MOST_ISOLINE_STEPS))]
    pub isoline_steps: Option<u32>,
    /// The checks of a checkerboard to one unit of uv; without this, 16
    #[arg(long, value_name = "N", value_parser = count(1, Coloring::MOST_CHECKS))]
    pub checks: Option<u32>,
    /// A vector attribute to draw as arrows over the colours, or none
    #[arg(long, value_name = "ATTRIBUTE")]
    pub arrows: Option<String>,
    /// Draw the arrows as lines without heads, for directions that have no sign
    #[arg(long)]
    pub lines: Option<bool>,
    /// The room for each arrow, from 8 to 96 pixels in a picture of 800; without this, 24
    #[arg(long, value_name = "PIXELS", value_parser = within(ArrowStyle::SPACINGS))]
    pub arrow_spacing: Option<f32>,
    /// The longest arrow, from 0.2 to 2.7 times that room; without this, 1
    #[arg(long, value_name = "FACTOR", value_parser = within(ArrowStyle::LENGTHS))]
    pub arrow_length: Option<f32>,
    /// Draw the mesh at the positions that a vector attribute of its vertices or corners gives
    #[arg(long, value_name = "ATTRIBUTE")]
    pub at: Option<String>,
    /// Draw the mesh flat, at its texture coordinates
    #[arg(long, conflicts_with = "at")]
    pub uv: Option<bool>,
    /// How the surface takes the light
    #[arg(long, ignore_case = true)]
    pub material: Option<Finish>,
    /// Draw a soft shadow on the ground
    #[arg(long)]
    pub shadow: Option<bool>,
    /// Darken the hollows, by ambient occlusion
    #[arg(long)]
    pub occlusion: Option<bool>,
    /// Make the legend plain, with this title; '' for none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// Leave out the legend
    #[arg(long)]
    pub no_legend: Option<bool>,
    /// Leave out the axes
    #[arg(long)]
    pub no_axes: Option<bool>,
    /// How the surface is drawn; without this, smooth
    #[arg(long, ignore_case = true)]
    pub style: Option<Style>,
    /// Draw the edges over the surface
    #[arg(long)]
    pub edges: Option<bool>,
    /// Draw the borders between patches
    #[arg(long)]
    pub patches: Option<bool>,
    /// Leave out the vertices that no face uses
    #[arg(long)]
    pub no_points: Option<bool>,
    /// Colour back faces as front faces
    #[arg(long)]
    pub no_tint: Option<bool>,
    /// Cut away what lies beyond a share of the box, as in z=0.5; with -z, what lies before it
    #[arg(long, value_name = "AXIS=SHARE", allow_hyphen_values = true)]
    pub clip: Option<Clip>,
    /// Also draw the meshes that --mesh gave, in this way
    #[arg(long, ignore_case = true)]
    pub layout: Option<Layout>,
    /// Give all meshes one colour range
    #[arg(long)]
    pub one_range: Option<bool>,
    /// The side to look from; without one, a three-quarter view
    #[arg(long, ignore_case = true)]
    pub view: Option<Side>,
    /// Nine numbers, as the window copies them
    #[arg(long, value_name = "EYE,TARGET,UP", allow_hyphen_values = true, conflicts_with = "view")]
    pub camera: Option<Pose>,
    /// Project with parallel rays
    #[arg(long)]
    pub ortho: Option<bool>,
    /// The axis that points up; without one, y
    #[arg(long, ignore_case = true)]
    pub up: Option<UpAxis>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Picture", mut_args = as_switch)]
pub struct PictureOptions {
    /// Width and height in pixels
    #[arg(long, default_value = "1600x1000", value_parser = size)]
    pub size: [u32; 2],
    /// Use the light theme
    #[arg(long, action = ArgAction::Set, default_value_t = false, hide_default_value = true)]
    pub light: bool,
    /// Leave out the background
    #[arg(long, action = ArgAction::Set, default_value_t = false, hide_default_value = true)]
    pub transparent: bool,
    /// Go once around the mesh, in so many frames
    #[arg(long, value_name = "FRAMES", value_parser = count(1, MOST_FRAMES), conflicts_with = "play")]
    pub turntable: Option<u32>,
    /// Run the last operator so many times, each time on its last result, and draw each
    #[arg(long, value_name = "FRAMES", value_parser = count(1, MOST_FRAMES))]
    pub play: Option<u32>,
    /// The frames a second of an animation
    #[arg(long, default_value_t = USUAL_RATE, value_parser = within(RATES))]
    pub fps: f64,
    /// Give all frames one colour range, which takes in that of each
    #[arg(long, action = ArgAction::Set, default_value_t = false, hide_default_value = true)]
    pub hold_range: bool,
}

/// Lets `--edges` mean `--edges=true`. The long form can turn off what a scene or a window has on.
fn as_switch(flag: Arg) -> Arg {
    let is_bool = flag.get_value_parser().type_id() == std::any::TypeId::of::<bool>();
    if !is_bool || !matches!(flag.get_action(), ArgAction::Set) {
        return flag;
    }
    let flag = flag.num_args(0..=1).require_equals(true).default_missing_value("true");
    flag.value_name("BOOL").hide_possible_values(true)
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let end = |text: &str| text.trim().parse().ok().filter(|end: &f64| end.is_finite());
    let ends = text.split_once(',').and_then(|(low, high)| Some([end(low)?, end(high)?]));
    ends.filter(|[low, high]| low <= high)
        .ok_or("expected the lower and the higher end, as in 0,2.5")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 1600x1000")
}

fn count(least: u32, most: u32) -> impl clap::builder::TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(i64::from(least)..=i64::from(most))
}

fn within<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: std::str::FromStr + PartialOrd + Clone + std::fmt::Display,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

impl ViewOptions {
    /// Those that are about no attribute. They go before what the view has.
    pub fn set_view(&self, view: &mut SavedView) {
        let SavedView { camera, appearance, clip, together, shows_patches, captions, .. } = view;
        if self.uv == Some(true) {
            (camera.up_axis, camera.is_orthographic, captions.hides_axes) = (UpAxis::Y, true, true);
            camera.face(Side::Front);
        }
        view.wants_framing |= self.uv == Some(true) || self.at.is_some();
        camera.up_axis = self.up.unwrap_or(camera.up_axis);
        if let Some(pose) = self.camera {
            camera.set_pose(pose, glam::DVec3::ZERO);
            (view.origin, view.wants_framing) = (Some(glam::DVec3::ZERO), false);
        }
        if let Some(title) = &self.title {
            (captions.legend, captions.title) = (Legend::Plain, title.clone());
        }
        captions.legend = match (self.no_legend, captions.legend) {
            (Some(true), _) => Legend::None,
            (Some(false), Legend::None) => Legend::Card,
            (_, legend) => legend,
        };
        appearance.finish = self.material.unwrap_or(appearance.finish);
        appearance.arrows.spacing = self.arrow_spacing.unwrap_or(appearance.arrows.spacing);
        appearance.arrows.length = self.arrow_length.unwrap_or(appearance.arrows.length);
        self.view.into_iter().for_each(|side| camera.face(side));
        appearance.style = self.style.unwrap_or(appearance.style);
        together.layout = self.layout.unwrap_or(together.layout);
        *clip = self.clip.or(*clip);
        for (setting, wanted) in [
            (&mut camera.is_orthographic, self.ortho),
            (&mut appearance.draws_edges, self.edges),
            (&mut appearance.draws_points, self.no_points.map(|hides| !hides)),
            (&mut appearance.tints_backs, self.no_tint.map(|hides| !hides)),
            (&mut together.shares_range, self.one_range),
            (shows_patches, self.patches),
            (&mut appearance.casts_shadow, self.shadow),
            (&mut appearance.has_occlusion, self.occlusion),
            (&mut appearance.arrows.has_heads, self.lines.map(|is_line| !is_line)),
            (&mut captions.hides_axes, self.no_axes),
        ] {
            *setting = wanted.unwrap_or(*setting);
        }
    }

    /// The others, for the attribute that `mesh` shows. What the window would quietly put right is an
    /// error here.
    pub fn set_style(
        &self,
        job: &mut Job,
        meshes: &Meshes,
        mesh: MeshId,
        view: &mut SavedView,
    ) -> Result<()> {
        let Some(entry) = meshes.get(mesh) else { return Ok(()) };
        let overlays = self.overlays(
            entry,
            view.overlays_of(entry),
            meshes.active().is_some_and(|own| own.id == mesh),
        )?;
        view.overlays.insert(entry.name.clone(), overlays);
        let Some(attribute) = entry.history.shown_attribute() else { return Ok(()) };
        let (mesh, id, mut styles) = (entry.history.mesh(), attribute.id(), view.styles_of(entry));
        let style = styles.entry(id.clone()).or_default();
        if let Some(word) = &self.read {
            *style = AttributeStyle {
                reading: Some(reading(mesh, attribute, word)?),
                ..Default::default()
            };
        }
        if self.log == Some(true) || self.map.is_some() || self.range.is_some() {
            let shown = style.shown(job, mesh, attribute)?;
            let range = self.range.map(|ends| ends.map(|end| end - shown.offset));
            self.check(&shown, range)?;
            (style.map, style.range) = (self.map.or(style.map), range.or(style.range));
        }
        style.is_logarithmic = self.log.unwrap_or(style.is_logarithmic);
        style.has_isolines =
            self.isolines.unwrap_or(style.has_isolines || self.isoline_steps.is_some());
        style.isoline_steps = self.isoline_steps.or(style.isoline_steps);
        style.checks = self.checks.or(style.checks);
        view.styles.insert(entry.name.clone(), styles);
        Ok(())
    }

    /// Only the active mesh must have the attributes.
    fn overlays(&self, entry: &Entry, mut overlays: Overlays, is_active: bool) -> Result<Overlays> {
        let mesh = entry.history.mesh();
        let named =
            |name: &str, fits: fn(&Attribute) -> bool, needs: &str| match mesh.attribute(name) {
                Ok(found) if fits(found) => Ok(Some(found.id().clone())),
                Err(_) if name == "none" || !is_active => Ok(None),
                Ok(found) => refuse!("{} holds {}, but {needs}", found.id(), found.value_type()),
                Err(error) => Err(error),
            };
        if let Some(name) = &self.arrows {
            overlays.arrows = named(name, Overlays::can_be_arrows, "arrows need three floats")?;
        }
        if let Some(name) = &self.at {
            let needs = "positions need two or three numbers for each vertex or corner";
            overlays.positions = named(name, Overlays::can_be_positions, needs)?;
        }
        if self.uv == Some(true) {
            let uv = Overlays::uv_of(mesh, entry.history.shown_attribute());
            if uv.is_none() && is_active {
                refuse!("{} has no texture coordinates: run parameterize to make some", entry.name);
            }
            overlays.positions = uv.map(|found| found.id().clone());
        }
        Ok(overlays)
    }

    fn check(&self, shown: &Shown, range: Option<[f64; 2]>) -> Result<()> {
        let id = shown.attribute.id();
        let is_positive = shown.can_be_logarithmic() && range.is_none_or(|[low, _]| low > 0.0);
        if self.log == Some(true) && !is_positive {
            refuse!(
                "{id} cannot have a logarithmic scale: that needs numbers, and a range, above zero"
            );
        }
        if self.map.is_some_and(|map| !shown.accepts(map)) {
            refuse!("{id} cannot be shown as labels, which are for integers");
        }
        Ok(())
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
