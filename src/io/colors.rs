//! Colours as files give them: on some elements only, from 0 to 1 or to 255, with or without alpha.

use super::draft::Draft;
use crate::mesh::{Attribute, Domain};

/// The colour of an element that has none, where others have one.
pub(super) const PLAIN: [f32; 3] = [0.8; 3];

/// The colours found so far, each with its element.
#[derive(Default)]
pub(super) struct Colors(Vec<(u32, [f32; 3], Option<f32>)>);

impl Colors {
    /// `numbers` are red, green, blue and perhaps alpha; fewer are no colour.
    pub fn set(&mut self, element: usize, numbers: &[f64]) {
        if let [red, green, blue, alpha @ ..] = numbers {
            let alpha = alpha.first().map(|&alpha| alpha as f32);
            self.0.push((element as u32, [red, green, blue].map(|&value| value as f32), alpha));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `color` for the `count` elements of `domain`, unless none of them has one.
    pub fn add_to(self, draft: &mut Draft, domain: Domain, count: usize) {
        if self.is_empty() {
            return;
        }
        if self.0.len() < count {
            let missing = count - self.0.len();
            let elements = domain.plural();
            draft.warn(format!("{missing} {elements} have no colour, and got grey"));
        }
        let color_scale = full_scale(self.0.iter().flat_map(|given| given.1));
        let alpha_scale = full_scale(self.0.iter().filter_map(|given| given.2));
        let mut colors = vec![[PLAIN[0], PLAIN[1], PLAIN[2], 1.0]; count];
        for (element, color, alpha) in self.0 {
            let [red, green, blue] = color.map(|value| value / color_scale);
            colors[element as usize] = [red, green, blue, alpha.map_or(1.0, |a| a / alpha_scale)];
        }
        draft.attributes.push(color_attribute(domain, colors));
    }
}

/// Floats run to 255 if they are whole and some are above 1, or if most are far above it. A few
/// bright values among fractions are high dynamic range.
pub(super) fn full_scale(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let above = |bound: f32| values.clone().filter(|&value| value > bound).count();
    let is_bytes = above(1.0) > 0
        && above(255.0) == 0
        && (values.clone().all(|value| value.fract() == 0.0) || 2 * above(8.0) > above(0.0));
    if is_bytes { 255.0 } else { 1.0 }
}

/// `color`, with alpha only where that says something.
pub(super) fn color_attribute(domain: Domain, colors: Vec<[f32; 4]>) -> Attribute {
    if colors.iter().any(|color| color[3] != 1.0) {
        return Attribute::new(domain, "color", colors);
    }
    Attribute::new(domain, "color", colors.iter().map(|&[r, g, b, _]| [r, g, b]).collect())
}
