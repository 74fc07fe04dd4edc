//! Colour maps, and the range of values that one spans.

#![allow(missing_docs, reason = "public only through `render`, which is no API")]

/// The colour of NaN, which no map has.
pub const NAN_COLOR: [u8; 3] = [255, 0, 255];
/// The colour of both infinities, which no map has.
pub const INFINITY_COLOR: [u8; 3] = [0, 255, 255];
/// After this many labels, colours repeat.
pub const LABEL_COLORS: usize = colorous::TABLEAU10.len();

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum ColorMap {
    Viridis,
    Inferno,
    Cividis,
    /// Diverging.
    BlueRed,
    /// For angles. Values beyond the range go round again.
    Cyclic,
    /// Categorical, for integers.
    Labels,
}

impl ColorMap {
    pub const ALL: [Self; 6] =
        [Self::Viridis, Self::Inferno, Self::Cividis, Self::BlueRed, Self::Cyclic, Self::Labels];

    pub fn name(self) -> &'static str {
        ["viridis", "inferno", "cividis", "blue-red", "cyclic", "labels"][self as usize]
    }

    /// The sRGB colour at `place`, from 0 to 1.
    pub fn color(self, place: f64) -> [u8; 3] {
        let color = match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(place),
            Self::Inferno => colorous::INFERNO.eval_continuous(place),
            Self::Cividis => colorous::CIVIDIS.eval_continuous(place),
            Self::BlueRed => colorous::RED_BLUE.eval_continuous(1.0 - place),
            Self::Cyclic => colorous::RAINBOW.eval_continuous(place),
            Self::Labels => {
                colorous::TABLEAU10[((place * LABEL_COLORS as f64) as usize).min(LABEL_COLORS - 1)]
            }
        };
        color.as_array()
    }
}

/// How numbers become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coloring {
    pub map: ColorMap,
    /// The values at the map's two ends. Those beyond get the end's colour.
    pub range: [f64; 2],
    /// The range is then above zero, and zero and below get its low end's colour.
    pub is_logarithmic: bool,
    /// Into how many equal steps isolines cut the range, if there are any.
    pub isoline_steps: Option<u32>,
    /// Of a checkerboard, for each unit.
    pub checks: u32,
}

impl Coloring {
    pub const USUAL_ISOLINE_STEPS: u32 = 10;
    pub const MOST_ISOLINE_STEPS: u32 = 200;
    pub const USUAL_CHECKS: u32 = 16;
    pub const MOST_CHECKS: u32 = 1024;

    pub fn new(map: ColorMap, range: [f64; 2]) -> Self {
        Self { map, range, is_logarithmic: false, isoline_steps: None, checks: Self::USUAL_CHECKS }
    }

    /// 0 at the range's low end and 1 at its high end.
    pub fn place_of(&self, value: f64) -> f64 {
        let scaled = |x: f64| if self.is_logarithmic { x.max(f64::MIN_POSITIVE).ln() } else { x };
        let [low, high] = self.range.map(scaled);
        if low == high { 0.5 } else { (scaled(value) - low) / (high - low) }
    }

    /// For any place, also beyond the range.
    pub fn color_at(&self, place: f64) -> [u8; 3] {
        self.map.color(if self.map == ColorMap::Cyclic {
            place.rem_euclid(1.0)
        } else {
            place.clamp(0.0, 1.0)
        })
    }

    /// As the renderer colours it.
    pub fn color_of(&self, value: f64) -> [u8; 3] {
        let labels = LABEL_COLORS as f64;
        match self.map {
            _ if value.is_nan() => NAN_COLOR,
            _ if value.is_infinite() => INFINITY_COLOR,
            ColorMap::Labels => self.map.color((value.floor().rem_euclid(labels) + 0.5) / labels),
            _ => self.color_at(self.place_of(value)),
        }
    }

    /// The inverse of [`Self::place_of`].
    pub fn value_at(&self, place: f64) -> f64 {
        let [low, high] = self.range;
        if self.is_logarithmic {
            (low.ln() + (high.ln() - low.ln()) * place).exp()
        } else {
            low + (high - low) * place
        }
    }
}
