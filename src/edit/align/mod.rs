//! Moving a mesh onto another by iterated closest points.
//!
//! Many starts are tried with few points, and the best go on with more. Each step is one of Gauss and
//! Newton on the distances to the other's tangent planes (Chen and Medioni, 1992), with Geman and
//! McClure's weights, so that parts that only one mesh has do not pull.

mod shape;
mod step;

use std::f64::consts::{FRAC_PI_6, PI};

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::transform::move_whole;
use crate::compute::passes::nearest;
use crate::compute::{Job, Writable};
use crate::mesh::{Domain, Mesh};
use crate::{Result, error::refuse};
use shape::Shape;
use step::Fit;

/// For each round: how many starts take part, with how many points, and for how many steps at most.
const ROUNDS: [[usize; 3]; 3] = [[usize::MAX, 128, 12], [10, 512, 30], [1, 8192, 60]];
/// So many of the first starts leave the mesh where it is, and are not given up early.
const IN_PLACE: usize = 2;
/// What half a turn adds to the score, so that of equally good fits the nearest wins.
const COST_OF_TURNING: f64 = 0.01;

pub struct Aligned {
    pub mesh: Mesh,
    /// From the old absolute positions to the new.
    pub transform: DAffine3,
    /// Of the distances from points spread over the mesh, before and after.
    pub medians: [f64; 2],
}

pub fn align(job: &mut Job, mesh: &Mesh, target: &Mesh, scales: bool) -> Result<Aligned> {
    let (own, theirs) =
        (Shape::of(job, mesh, ROUNDS[2][1])?, Shape::of(job, target, ROUNDS[2][1])?);
    if !(own.radius > 0.0 && theirs.radius > 0.0) {
        refuse!("a mesh whose points nearly all coincide cannot be aligned");
    }
    let shift = mesh.origin() - target.origin();
    // Wide enough to hold some dozens of the points of a cloud.
    let reach = 12.0 * theirs.radius / (target.count(Domain::Vertex) as f64).sqrt();
    // So few points, such as landmarks, have no tangent planes, and are matched as points.
    let reach = if reach < theirs.radius { reach } else { 0.0 };
    let tree = target.surface_tree(job)?;
    let mut step = |fits: &mut [&mut Fit], points: &[DVec3]| -> Result<()> {
        job.progress().check()?;
        let moved = fits.iter().flat_map(|fit| points.iter().map(|&point| fit.apply(point)));
        let moved: Vec<_> = moved.collect();
        let (count, mut matches) = (moved.len(), Writable::words(job, 12 * moved.len())?);
        nearest::match_point(job, count, &moved.into(), tree.arrays(), reach, &mut matches)?;
        let matches = matches.freeze().read::<[DVec3; 2]>(0..count)?;
        for (fit, matches) in fits.iter_mut().zip(matches.chunks(points.len())) {
            fit.step(points, matches, own.radius, scales);
        }
        Ok(())
    };

    let mut fits = starts(&own, &theirs, shift, scales);
    let mut before = fits[0].clone();
    step(&mut [&mut before], &own.points)?;
    for [most, count, steps] in ROUNDS {
        let cost = |fit: &Fit| {
            fit.score + COST_OF_TURNING * fit.rotation.angle_between(DQuat::IDENTITY) / PI
        };
        fits[if most > 1 { IN_PLACE } else { 0 }..].sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        fits.truncate(most);
        fits.iter_mut().for_each(|fit| fit.has_settled = false);
        let points = &own.points[..count.min(own.points.len())];
        for _ in 0..steps {
            let mut moving: Vec<_> = fits.iter_mut().filter(|fit| !fit.has_settled).collect();
            if !moving.is_empty() {
                step(&mut moving, points)?;
            }
        }
    }
    let Fit { rotation, scale, centre, median, .. } = fits[0];
    let (matrix, translation) = (DMat3::from_quat(rotation) * scale, centre - shift - own.centre);
    let pivot = own.centre + mesh.origin();
    Ok(Aligned {
        mesh: move_whole(job, mesh, matrix, own.centre, translation)?,
        transform: DAffine3::from_mat3_translation(matrix, translation + (pivot - matrix * pivot)),
        medians: [before.median, median],
    })
}

/// As it lies; moved onto the other's centre; and with its principal axes on the other's in every way.
fn starts(own: &Shape, theirs: &Shape, shift: DVec3, scales: bool) -> Vec<Fit> {
    let scale = if scales { theirs.radius / own.radius } else { 1.0 };
    let mut all = vec![
        Fit::new(DQuat::IDENTITY, 1.0, own.centre + shift, 0.0),
        Fit::new(DQuat::IDENTITY, 1.0, own.centre + shift, 1.0),
        Fit::new(DQuat::IDENTITY, scale, theirs.centre, 1.0),
    ];
    let directions = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = directions().flat_map(|x| directions().map(move |y| (x, y)));
    for (x, y) in pairs.filter(|(x, y)| x.dot(*y) == 0.0) {
        // The two axes of similar spread may lie anywhere in their plane.
        for angle in [0.0, FRAC_PI_6, -FRAC_PI_6] {
            let turn = DMat3::from_rotation_z(angle) * DMat3::from_cols(x, y, x.cross(y));
            let rotation = DQuat::from_mat3(&(theirs.axes * turn * own.axes.transpose()));
            all.push(Fit::new(rotation.normalize(), scale, theirs.centre, 1.0));
        }
    }
    all
}
