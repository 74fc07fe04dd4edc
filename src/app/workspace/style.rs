//! How the user wants one attribute shown. It is kept by name, and so outlives a re-run.

use crate::Result;
use crate::compute::Job;
use crate::mesh::{Attribute, Mesh};
use crate::render::{ColorMap, Coloring, Reading, Shown};

/// `None` stands for the default.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct AttributeStyle {
    pub reading: Option<Reading>,
    pub map: Option<ColorMap>,
    /// Without the origin, for positions.
    pub range: Option<[f64; 2]>,
    pub is_logarithmic: bool,
    pub has_isolines: bool,
    pub isoline_steps: Option<u32>,
    pub checks: Option<u32>,
}

impl AttributeStyle {
    pub fn reading(&self, job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Reading> {
        let chosen =
            self.reading.filter(|reading| Reading::options(mesh, attribute).contains(reading));
        chosen.map_or_else(|| Reading::best(job, mesh, attribute), Ok)
    }

    pub fn shown(&self, job: &mut Job, mesh: &Mesh, attribute: &Attribute) -> Result<Shown> {
        let reading = self.reading(job, mesh, attribute)?;
        Shown::new(job, mesh, attribute, reading)
    }

    /// What these values get with no range chosen, if they have a range at all.
    pub fn usual_coloring(&self, shown: &Shown) -> Option<Coloring> {
        let has_range = matches!(shown.reading, Reading::Mapped(_)) && shown.extent().is_some();
        has_range.then(|| shown.default_coloring(self.is_logarithmic))
    }

    /// With one map and range for frames that have these usual colourings.
    pub fn holding(self, colorings: &[Coloring]) -> Self {
        let ranges = colorings.iter().map(|coloring| coloring.range);
        let Some([low, high]) = ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            return self;
        };
        let (map, range) = match colorings[0].map {
            ColorMap::Labels => (ColorMap::Labels, [low, high]),
            _ if low < 0.0 && high > 0.0 => (ColorMap::BlueRed, [low.min(-high), high.max(-low)]),
            map => (map, [low, high]),
        };
        Self { map: self.map.or(Some(map)), range: Some(range), ..self }
    }

    /// What does not suit the values gives way to the default.
    pub fn coloring(&self, shown: &Shown) -> Coloring {
        let map = self.map.filter(|&map| shown.accepts(map));
        let default = shown.default_coloring(self.is_logarithmic && map != Some(ColorMap::Labels));
        let range = self.range.filter(|range| !default.is_logarithmic || range[0] > 0.0);
        let (map, range) = (map.unwrap_or(default.map), range.unwrap_or(default.range));
        let steps = self.isoline_steps.unwrap_or(Coloring::USUAL_ISOLINE_STEPS);
        let isoline_steps =
            self.has_isolines.then_some(steps.clamp(2, Coloring::MOST_ISOLINE_STEPS));
        Coloring {
            map,
            range,
            isoline_steps,
            checks: self.checks.unwrap_or(default.checks),
            ..default
        }
    }
}
