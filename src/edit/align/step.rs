//! One candidate for the alignment, and the step that improves it.

use glam::{DQuat, DVec3};

use super::shape::median;

/// Turning, moving and scaling.
const UNKNOWNS: usize = 7;
/// In radii. A point that is farther away counts as having no partner.
const UNMATCHED: f64 = 0.15;
/// The weight of a near miss. It decides only what the rest leave open, such as where a flat sheet
/// lies in its plane.
const FAINT: f64 = 1e-3;
/// What is left of the tolerance after each step.
const NARROWING: f64 = 0.7;
/// Radians, radii or e-folds. A longer step is cut short, and a shorter one ends the search.
const LONGEST_STEP: f64 = 0.4;
const SHORTEST_STEP: f64 = 1e-8;
/// The most by which steps may change the scale of a start.
const MOST_GROWTH: f64 = 2.0;

#[derive(Clone)]
pub(super) struct Fit {
    pub rotation: DQuat,
    pub scale: f64,
    /// Where the mesh's centre lies, in the other's frame.
    pub centre: DVec3,
    /// These two are of the distances before the last step. The score is 0 for a perfect fit, and 1
    /// if no point has a partner.
    pub median: f64,
    pub score: f64,
    pub has_settled: bool,
    /// In radii, the distance up to which all points still count.
    tolerance: f64,
    first_scale: f64,
}

impl Fit {
    pub fn new(rotation: DQuat, scale: f64, centre: DVec3, tolerance: f64) -> Self {
        let (median, score, has_settled) = (0.0, 0.0, false);
        Self { rotation, scale, centre, median, score, has_settled, tolerance, first_scale: scale }
    }

    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.centre + self.rotation * point * self.scale
    }

    /// `matches` has each point's nearest one and the normal there. Lengths count in radii of the mesh
    /// as it is scaled, so that shrinking it is no gain.
    pub fn step(&mut self, points: &[DVec3], matches: &[[DVec3; 2]], radius: f64, scales: bool) {
        let radius = radius * self.scale;
        let gap = |(&point, found): (&DVec3, &[DVec3; 2])| (self.apply(point) - found[0]) / radius;
        let gaps: Vec<_> = points.iter().zip(matches).map(gap).collect();
        let typical = median(gaps.iter().map(|gap| gap.length()));
        let shares = gaps.iter().map(|gap| (gap.length() / UNMATCHED).min(1.0).sqrt());
        (self.median, self.score) = (typical * radius, shares.sum::<f64>() / gaps.len() as f64);

        let width = self.tolerance.max(2.5 * typical).max(1e-7);
        let mut system = [[0.0; UNKNOWNS + 1]; UNKNOWNS];
        for ((&point, &[_, normal]), gap) in points.iter().zip(matches).zip(gaps) {
            let arm = (self.apply(point) - self.centre) / radius;
            let (turn, height) = (arm.cross(normal), gap.dot(normal));
            let growth = if scales { arm.dot(normal) - height } else { 0.0 };
            let row = [turn.x, turn.y, turn.z, normal.x, normal.y, normal.z, growth, -height];
            let within = |width: f64| (1.0 + gap.length_squared() / (width * width)).powi(-2);
            let weight = within(width) + FAINT * within(UNMATCHED / 3.0);
            for (sums, factor) in system.iter_mut().zip(row) {
                sums.iter_mut().zip(row).for_each(|(sum, term)| *sum += weight * factor * term);
            }
        }
        let change = solved(system);
        let length = change.iter().map(|x| x * x).sum::<f64>().sqrt();
        self.has_settled = length.is_nan() || length < SHORTEST_STEP && self.tolerance < width;
        self.tolerance *= NARROWING;
        if length > 0.0 {
            let change = change.map(|x| x * (LONGEST_STEP / length).min(1.0));
            let turn = DQuat::from_scaled_axis(DVec3::from_slice(&change));
            self.rotation = (turn * self.rotation).normalize();
            self.centre += radius * DVec3::from_slice(&change[3..]);
            let limits = [self.first_scale / MOST_GROWTH, self.first_scale * MOST_GROWTH];
            self.scale = (self.scale * change[6].exp()).clamp(limits[0], limits[1]);
        }
    }
}

/// By Gauss and Jordan. A little damping holds still what nothing determines, such as a rod's turn
/// about its axis.
fn solved(mut system: [[f64; UNKNOWNS + 1]; UNKNOWNS]) -> [f64; UNKNOWNS] {
    let damping = 1e-8 * (0..UNKNOWNS).map(|i| system[i][i]).sum::<f64>();
    (0..UNKNOWNS).for_each(|i| system[i][i] += damping);
    for i in 0..UNKNOWNS {
        let pivot = system[i].map(|x| x / system[i][i]);
        for row in &mut system {
            let factor = row[i];
            row.iter_mut().zip(pivot).for_each(|(x, term)| *x -= factor * term);
        }
        system[i] = pivot;
    }
    system.map(|row| row[UNKNOWNS])
}
