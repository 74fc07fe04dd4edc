//! Putting flat parts side by side in the unit square, in rows of like height.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

/// Between two parts, as a share of the square's side, unless there are so many that it would fill it.
const GAP: f64 = 0.005;
/// The angles that are tried at each of several ever finer steps, and the points that judge them.
const ANGLES: i32 = 8;
const MOST_JUDGES: usize = 1 << 14;

#[derive(Clone, Default)]
pub(super) struct Disc {
    pub points: Vec<DVec2>,
    pub surface_area: f64,
    pub flat_area: f64,
}

/// The low corner and the size of the box around the moved points.
fn box_of<'a>(points: impl Iterator<Item = &'a DVec2>, motion: DAffine2) -> (DVec2, DVec2) {
    let moved = points.map(|&point| motion.transform_point2(point));
    let (low, high) = moved.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), at| {
        (low.min(at), high.max(at))
    });
    (low, high - low)
}

impl Disc {
    /// To its true size, into the smallest box that lies on its long side at the origin. Also that box.
    fn upright(&self) -> (DAffine2, DVec2) {
        let judges = self.points.iter().step_by(self.points.len().div_ceil(MOST_JUDGES));
        let size_at = |angle| box_of(judges.clone(), DAffine2::from_angle(angle)).1;
        let (mut angle, mut step) = (0.0, FRAC_PI_2 / f64::from(2 * ANGLES));
        for _ in 0..5 {
            let tried = (-ANGLES..=ANGLES)
                .map(|turn| angle + step * f64::from(turn))
                .map(|own| (size_at(own).element_product(), own));
            angle = tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(angle, |best| best.1);
            step /= f64::from(ANGLES);
        }
        let size = size_at(angle);
        let scale =
            if self.flat_area > 0.0 { (self.surface_area / self.flat_area).sqrt() } else { 0.0 };
        let turned = DAffine2::from_scale_angle_translation(
            DVec2::splat(scale),
            angle + if size.y > size.x { FRAC_PI_2 } else { 0.0 },
            DVec2::ZERO,
        );
        let (low, size) = box_of(self.points.iter(), turned);
        (DAffine2::from_translation(-low) * turned, size)
    }
}

pub(super) fn side_by_side(discs: &[Disc]) -> Vec<DAffine2> {
    let upright: Vec<_> = discs.par_iter().map(Disc::upright).collect();
    let mut order = Vec::from_iter(0..discs.len());
    order.sort_by(|&a, &b| upright[b].1.y.total_cmp(&upright[a].1.y));
    let side = upright.iter().map(|own| own.1.element_product()).sum::<f64>().sqrt();
    let gap = side * GAP.min(0.1 / (discs.len() as f64).sqrt());
    // Each part's corner, and the side of the square that holds them all.
    let in_rows = |width: f64| {
        let (mut corners, mut at, mut extent) =
            (vec![DVec2::ZERO; discs.len()], DVec2::ZERO, DVec2::ZERO);
        for &disc in &order {
            let size = upright[disc].1;
            if at.x > 0.0 && at.x + size.x > width {
                at = DVec2::new(0.0, extent.y + gap);
            }
            (corners[disc], extent) = (at, extent.max(at + size));
            at.x += size.x + gap;
        }
        (corners, extent.max_element())
    };
    let widest = upright.iter().map(|own| own.1.x).fold(side, f64::max);
    let tried = (0..12).map(|step| in_rows(widest * (1.0 + 0.05 * f64::from(step))));
    let (corners, extent) = tried.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let shrinking =
        DAffine2::from_scale(DVec2::splat(if extent > 0.0 { extent.recip() } else { 0.0 }));
    upright
        .iter()
        .zip(corners)
        .map(|(own, corner)| shrinking * DAffine2::from_translation(corner) * own.0)
        .collect()
}
