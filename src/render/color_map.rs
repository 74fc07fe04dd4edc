//! Colour maps, and the range of values that one spans.

/// The colour of NaN, which no map has.
pub const NAN_COLOR: [u8; 3] = [255, 0, 255];
/// The colour of both infinities, which no map has.
pub const INFINITY_COLOR: [u8; 3] = [0, 255, 255];
/// After this many labels, colours repeat.
pub const LABEL_COLORS: usize = colorous::TABLEAU10.len();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorMap {
    Viridis,
    Inferno,
    Cividis,
    /// Diverging.
    BlueRed,
    /// Categorical, for integers.
    Labels,
}

impl ColorMap {
    pub const ALL: [Self; 5] =
        [Self::Viridis, Self::Inferno, Self::Cividis, Self::BlueRed, Self::Labels];

    pub fn name(self) -> &'static str {
        ["viridis", "inferno", "cividis", "blue-red", "labels"][self as usize]
    }

    /// The sRGB colour at `place`, from 0 to 1.
    pub fn color(self, place: f64) -> [u8; 3] {
        let color = match self {
            Self::Viridis => colorous::VIRIDIS.eval_continuous(place),
            Self::Inferno => colorous::INFERNO.eval_continuous(place),
            Self::Cividis => colorous::CIVIDIS.eval_continuous(place),
            Self::BlueRed => colorous::RED_BLUE.eval_continuous(1.0 - place),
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
}
