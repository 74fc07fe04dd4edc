//! Which elements lie within a region of a picture, and which of those can be seen. `view.cu` has the
//! tests.

use glam::{DMat4, DVec2, DVec4};

use crate::Result;
use crate::compute::passes::view;
use crate::compute::{Buffer, Channel, Column, Job, Lists, Scalar, Value, Writable, summarize};
use crate::mesh::{Domain, Mesh};

pub enum Region {
    /// Two opposite corners.
    Box([DVec2; 2]),
    /// What lies within a radius of a path.
    Stroke(Vec<DVec2>, f64),
}

/// A view of the mesh.
#[derive(Clone, Copy)]
pub struct ScreenView {
    /// From a stored position to `x w`, `y w`, the depth, and `w`.
    pub camera: DMat4,
    /// What lies on the positive side of this plane is cut away.
    pub clip: DVec4,
}

impl ScreenView {
    /// As a pass takes it.
    fn planes(&self) -> [f64; 20] {
        let plane = |number| if number < 4 { self.camera.row(number) } else { self.clip };
        std::array::from_fn(|i| plane(i / 4)[i % 4])
    }

    /// For each element of `domain`, how much the region covers it, as an `f32` from 0 to 1.
    pub fn coverage(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        domain: Domain,
        region: &Region,
        sees_through: bool,
    ) -> Result<Buffer> {
        let (points, path, radius) = match region {
            Region::Box(corners) => (&corners[..], None, 0.0),
            Region::Stroke(path, radius) => (&path[..], Some(Buffer::from(path.clone())), *radius),
        };
        let low = points.iter().fold(DVec2::MAX, |low, &point| low.min(point)) - radius;
        let high = points.iter().fold(DVec2::MIN, |high, &point| high.max(point)) + radius;
        let elements = mesh.topology().vertices_of(job, domain)?;
        let (count, positions, planes) =
            (mesh.count(domain), mesh.positions().buffer(), self.planes());
        let mut weights = Writable::words(job, count)?;
        let path = path.as_ref();
        let covered = view::cover(
            job,
            count,
            &elements,
            positions,
            planes,
            low,
            high,
            path,
            radius,
            &mut weights,
        )?;
        if !sees_through && covered.count()? > 0 {
            let candidates = covered.list(job)?;
            let spots =
                view::spot(job, covered.count()?, &candidates, &elements, positions, planes)?;
            self.hide(job, mesh, &candidates, &spots, &mut weights)?;
        }
        Ok(weights.freeze())
    }

    /// Clears the weights of the candidates that lie behind a face, which finds them through a grid.
    fn hide(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        candidates: &Buffer,
        spots: &Buffer,
        weights: &mut Writable,
    ) -> Result<()> {
        let (mut low, mut high) = (DVec2::ZERO, DVec2::ZERO);
        for axis in 0..2 {
            let summary = summarize(job, spots, <[f64; 3]>::TYPE, Channel::Component(axis))?;
            [low[axis], high[axis]] =
                [summary.min, summary.max].map(|end| end.map_or(0.0, |end| end.value));
        }
        let side = candidates.word_count().isqrt();
        let cells = view::cell(job, candidates.word_count(), spots, low, high, side)?;
        let cells = Lists::by_key(job, side * side, &cells)?;
        let (faces, positions) = (mesh.topology().corners(), mesh.positions().buffer());
        let (count, planes) = (mesh.count(Domain::Face), self.planes());
        view::hide_behind(
            job, count, faces, positions, planes, low, high, side, &cells, spots, candidates,
            weights,
        )
    }

    /// The nearest face at a place in the picture.
    pub fn face_at(&self, mesh: &Mesh, place: DVec2) -> Result<Option<u32>> {
        let (faces, positions) = (mesh.topology().corners(), mesh.positions().buffer());
        mesh.beside(|job| {
            let count = mesh.count(Domain::Face);
            let depths = view::depth_at(job, count, faces, positions, self.planes(), place)?;
            Ok(Column::of(&depths, Scalar::F64).summary(job)?.min.map(|nearest| nearest.index))
        })
    }
}

pub fn squared_distance_to_segment(point: DVec2, a: DVec2, b: DVec2) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance_squared(a.lerp(b, share.clamp(0.0, 1.0)))
}
