//! What `render` and Python can say about a picture. The comments on fields are the text of `--help`.

use clap::{Arg, ArgAction, Args};

use crate::app::{AttributeStyle, Layout, SavedView};
use crate::compute::Job;
use crate::document::{MeshId, Meshes, USUAL_RATE};
use crate::mesh::{Attribute, Mesh};
use crate::render::{Clip, ColorMap, Reading, Shown, Side, Style, UpAxis};
use crate::{Error, Result, error::refuse};

/// The slowest and the fastest that frames follow each other, in a second.
pub const RATES: std::ops::RangeInclusive<f64> = 0.1..=240.0;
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
    /// Project with parallel rays
    #[arg(long)]
    pub ortho: Option<bool>,
    /// The axis that points up; without one, y
    #[arg(long, ignore_case = true)]
    pub up: Option<UpAxis>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// Width and height in pixels
    #[arg(long, default_value = "1600x1000", value_parser = size)]
    pub size: [u32; 2],
    /// Use the light theme
    #[arg(long)]
    pub light: bool,
    /// Leave out the background
    #[arg(long)]
    pub transparent: bool,
    /// Go once around the mesh, in so many frames
    #[arg(long, value_name = "FRAMES", value_parser = frames(), conflicts_with = "play")]
    pub turntable: Option<u32>,
    /// Run the last operator so many times, each time on its last result, and draw each
    #[arg(long, value_name = "FRAMES", value_parser = frames())]
    pub play: Option<u32>,
    /// The frames a second of an animation
    #[arg(long, default_value_t = USUAL_RATE, value_parser = rate)]
    pub fps: f64,
    /// Give all frames one colour range, which takes in that of each
    #[arg(long)]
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

fn frames() -> impl clap::builder::TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES))
}

fn rate(text: &str) -> Result<f64, String> {
    let rate = text.trim().parse().ok().filter(|rate| RATES.contains(rate));
    rate.ok_or_else(|| format!("expected a number from {} to {}", RATES.start(), RATES.end()))
}

impl ViewOptions {
    /// Those that are about no attribute. They go before what the view has.
    pub fn set_view(&self, view: &mut SavedView) {
        let SavedView { camera, appearance, clip, together, shows_patches, .. } = view;
        camera.up_axis = self.up.unwrap_or(camera.up_axis);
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
        style.has_isolines = self.isolines.unwrap_or(style.has_isolines);
        view.styles.insert(entry.name.clone(), styles);
        Ok(())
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
