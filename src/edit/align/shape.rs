//! A mesh as a sample of its surface, with a centre, a size and principal axes.

use glam::{DMat3, DVec3};

use crate::Result;
use crate::compute::passes::{health, nearest};
use crate::compute::{Job, Reduction, Scalar, ScanKind, Segments, scan};
use crate::mesh::{Domain, Mesh, quantile};

/// Points beyond so many times the median distance from the middle are strays.
const STRAY: f64 = 6.0;

pub(super) struct Shape {
    /// From the centre, spread evenly by area. So are the first few of them.
    pub points: Vec<DVec3>,
    pub centre: DVec3,
    /// The root of the mean squared distance from the centre.
    pub radius: f64,
    /// A rotation. The last axis is the one whose spread differs most from the others'.
    pub axes: DMat3,
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values.collect(), 0.5)
}

impl Shape {
    pub fn of(job: &mut Job, mesh: &Mesh, count: usize) -> Result<Self> {
        mesh.check_finite(job)?;
        let (faces, corners) = (mesh.count(Domain::Face), mesh.topology().corners());
        let mut totals = None;
        if faces > 0 {
            let areas = health::area(job, faces, corners, mesh.point_arrays())?;
            let (all, kind) = (Segments::whole(faces as u32), ScanKind::Inclusive);
            totals = Some(scan(job, &areas, Scalar::F64, &all, Reduction::Plus, kind)?);
        }
        let count = if faces > 0 { count } else { count.min(mesh.count(Domain::Vertex)) };
        let points =
            nearest::spread(job, count, count, totals.as_ref(), corners, mesh.point_arrays())?;
        let mut points: Vec<_> = (0u32..).zip(points.read::<DVec3>(0..count)?).collect();
        // By the golden ratio, so that no pattern in the order of the faces can bias the first few.
        points.sort_by_key(|point| point.0.wrapping_mul(0x9e37_79b9));
        let mut points: Vec<_> = points.into_iter().map(|point| point.1).collect();
        if points.is_empty() {
            points.push(DVec3::ZERO);
        }

        let middle = DVec3::from([0, 1, 2].map(|axis| median(points.iter().map(|p| p[axis]))));
        let reach = STRAY * median(points.iter().map(|point| point.distance(middle)));
        points.retain(|point| point.distance(middle) <= reach);
        let centre = points.iter().sum::<DVec3>() / points.len() as f64;
        points.iter_mut().for_each(|point| *point -= centre);
        let outer = |p: &DVec3| DMat3::from_cols(p * p.x, p * p.y, p * p.z);
        let spread = points.iter().map(outer).sum::<DMat3>() / points.len() as f64;
        let radius = spread.diagonal().element_sum().sqrt();
        Ok(Self { points, centre, radius, axes: principal_axes(spread) })
    }
}

/// By Jacobi's rotations.
fn principal_axes(spread: DMat3) -> DMat3 {
    let mut axes = DMat3::IDENTITY;
    for turn in 0..18 {
        let (a, b) = (axes.col(turn % 3), axes.col((turn + 1) % 3));
        // The smaller of the two turns. The other swaps the axes, and a pair might never meet.
        let excess = a.dot(spread * a) - b.dot(spread * b);
        let angle = (2.0 * a.dot(spread * b) * excess.signum()).atan2(excess.abs()) / 2.0;
        axes = DMat3::from_axis_angle(a.cross(b).normalize(), angle) * axes;
    }
    let mut sorted = [0, 1, 2].map(|i| (axes.col(i).dot(spread * axes.col(i)), axes.col(i)));
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [low, middle, high] = sorted;
    let z = if middle.0 * middle.0 > low.0 * high.0 { low.1 } else { high.1 };
    DMat3::from_cols(middle.1, z.cross(middle.1), z)
}
