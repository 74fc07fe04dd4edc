//! Keeping the digits that `f32` positions would lose: an `f64` origin for a mesh that lies far out,
//! and a residual for each vertex where no single origin will do.

use glam::{DVec3, Vec3};

use super::{Attribute, Domain, Mesh, Topology, roots};
use crate::compute::passes::{self, chunks, components, from_rising_bits};
use crate::compute::{Buffer, Job, Value, Writable, require_memory};
use crate::{Result, error::refuse};

/// The vertex attribute that holds what rounding took from each position.
pub(crate) const RESIDUAL: &str = "position_residual";
/// A mesh this many diagonals away from its origin would lose six bits to `f32`.
const FAR: f64 = 64.0;
/// The share of a typical edge by which reading may round a vertex, and writing may again.
const ROUNDING: f64 = 1.0 / 2000.0;
/// Faces or vertices from which typical sizes are judged.
const SAMPLE: usize = 1024;

pub(crate) fn lies_far([low, high]: [DVec3; 2]) -> bool {
    low.midpoint(high).length() > FAR * low.distance(high)
}

/// Ascending places in `0..count`, one from each of [`SAMPLE`] equal stretches. They are jittered by
/// the golden ratio, so that no pattern in a mesh can bias them.
pub(crate) fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(SAMPLE)).map(move |i| {
        let [start, end] = [i, i + 1].map(|i| i * count.max(SAMPLE) / SAMPLE);
        start + (((i as u32).wrapping_mul(0x9e37_79b9) as usize * (end - start)) >> 32)
    })
}

/// As a buffer.
pub(super) fn sampled(count: usize) -> Buffer {
    sample(count).map(|place| place as u32).collect::<Vec<_>>().into()
}

/// The value that this share of them lie below, or 0 if there are none.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let place = (values.len() as f64 * share) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f64::total_cmp).1 }
}

fn lower_quartile(values: Vec<f64>) -> f64 {
    quantile(values, 0.25)
}

/// `f32` positions and `f64` ones that are added to them, as `Points` in `geometry.cuh`.
type PointArrays<'a> = [Option<&'a Buffer>; 2];

/// A vertex in the midst of the others, and the distance within which a quarter of them lie. No
/// outlier changes either.
fn bulk(job: &mut Job, count: usize, points: PointArrays) -> Result<(DVec3, f64)> {
    let vertices = sampled(count);
    let some = passes::points::listed_point(job, vertices.word_count(), points, &vertices)?;
    let mut some = some.host::<DVec3>()?.to_vec();
    some.sort_unstable_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let middle = some.get(some.len() / 2).copied().unwrap_or_default();
    let distances = some.iter().map(|point| point.distance(middle));
    Ok((middle, lower_quartile(distances.filter(|&distance| distance > 0.0).collect())))
}

/// How far rounding may move one of `count` vertices, given a sample of the edges. The lower
/// quartile stands for their median, which a sample could overestimate.
fn tolerance(job: &mut Job, count: usize, points: PointArrays, edges: &Buffer) -> Result<f64> {
    let spacing = match edges.word_count() / 2 {
        0 => bulk(job, count, points)?.1 / (count as f64).sqrt(),
        some => {
            lower_quartile(passes::points::edge_length(job, some, points, edges)?.read(0..some)?)
        }
    };
    Ok(ROUNDING * spacing)
}

/// The box of `keep_box` in `points.cu`.
fn decoded_box(extremes: &[u64]) -> [DVec3; 2] {
    let corner =
        |first: usize| DVec3::from_array([0, 1, 2].map(|i| from_rising_bits(extremes[first + i])));
    [-corner(0), corner(3)]
}

/// `f64` points as `f32` ones about an origin.
struct Rounded {
    origin: DVec3,
    positions: Buffer,
    /// Of the points that were given.
    bounds: [DVec3; 2],
    /// The farthest that one has moved.
    error: f64,
    are_finite: bool,
}

impl Rounded {
    fn about(job: &mut Job, points: &Buffer, origin: DVec3) -> Result<Self> {
        let count = points.word_count() / 6;
        let (mut positions, mut extremes) =
            (Writable::words(job, 3 * count)?, Writable::zeros(job, 16)?);
        let chunks = chunks(count);
        passes::points::round_about(job, chunks, points, origin, &mut positions, &mut extremes)?;
        let extremes = extremes.freeze().read::<u64>(0..8)?;
        let (bounds, error) = (decoded_box(&extremes), from_rising_bits(extremes[6]).sqrt());
        Ok(Self {
            origin,
            positions: positions.freeze(),
            bounds,
            error,
            are_finite: extremes[7] == 0,
        })
    }

    /// With the residuals of `points`, if one has moved farther than is `allowed`.
    fn placed(self, job: &mut Job, points: &Buffer, allowed: f64) -> Result<Placement> {
        let Self { origin, positions, error, are_finite, .. } = self;
        let count = points.word_count() / 6;
        let residuals = (error > allowed)
            .then(|| passes::points::residual(job, count, points, &positions, origin))
            .transpose()?;
        let rounding = if allowed > 0.0 { ROUNDING * error / allowed } else { 0.0 };
        Ok(Placement { origin, positions, residuals, rounding, is_known_finite: are_finite })
    }
}

/// Points as a mesh holds them.
pub(crate) struct Placement {
    pub origin: DVec3,
    pub positions: Buffer,
    /// Only if rounding moves a vertex too far.
    residuals: Option<Buffer>,
    /// The farthest that rounding moves a vertex, in typical edges.
    pub rounding: f64,
    pub is_known_finite: bool,
}

impl Placement {
    /// Of `f64` points. The origin is zero if that will do, else `current` if that will. `edges`
    /// gives a sample.
    pub fn new(
        job: &mut Job,
        points: &Buffer,
        edges: impl FnOnce(&mut Job) -> Result<Buffer>,
        current: Option<DVec3>,
    ) -> Result<Self> {
        let (count, arrays) = (points.word_count() / 6, [None, Some(points)]);
        let mut rounded = Rounded::about(job, points, DVec3::ZERO)?;
        let (mut bounds, mut allowed) = (rounded.bounds, 0.0);
        if rounded.error > 0.0 {
            let edges = edges(job)?;
            allowed = tolerance(job, count, arrays, &edges)?;
            if rounded.error > allowed && !lies_far(bounds) {
                let (middle, reach) = bulk(job, count, arrays)?;
                bounds = [middle - reach, middle + reach];
            }
            if lies_far(bounds) {
                let is_near = |&origin: &DVec3| !lies_far(bounds.map(|corner| corner - origin));
                let origin = current.filter(is_near).unwrap_or(bounds[0].midpoint(bounds[1]));
                rounded = Rounded::about(job, points, origin)?;
            }
        }
        rounded.placed(job, points, allowed)
    }

    /// Of `f32` positions that need no rounding.
    fn exact(origin: DVec3, positions: Buffer) -> Self {
        Self { origin, positions, residuals: None, rounding: 0.0, is_known_finite: false }
    }

    /// Of `f64` points, none of which may move farther than is `allowed`.
    pub fn about_zero(job: &mut Job, points: &Buffer, allowed: f64) -> Result<Self> {
        Rounded::about(job, points, DVec3::ZERO)?.placed(job, points, allowed)
    }

    pub fn points(&self) -> Result<Points<'_>> {
        Points::of([Some(&self.positions), self.residuals.as_ref()])
    }

    /// `mesh` with these in place of its own.
    pub fn apply_to(self, mut mesh: Mesh) -> Result<Mesh> {
        if let Some(id) = mesh.residuals().map(|found| found.id().clone()) {
            mesh.remove(&id)?;
        }
        let attribute =
            |name, kind, values| Attribute::from_buffer(Domain::Vertex, name, kind, values);
        mesh.insert(attribute("position", Vec3::TYPE, self.positions))?;
        if let Some(residuals) = self.residuals {
            mesh.insert(attribute(RESIDUAL, <[f64; 3]>::TYPE, residuals))?;
        }
        Ok(mesh.with_origin(self.origin))
    }
}

/// The positions about the origin, with all their digits.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    positions: &'a [Vec3],
    residuals: &'a [[f64; 3]],
}

impl<'a> Points<'a> {
    fn of([positions, residuals]: PointArrays<'a>) -> Result<Self> {
        Ok(Self {
            positions: positions.map_or(Ok(&[][..]), Buffer::host)?,
            residuals: residuals.map_or(Ok(&[][..]), Buffer::host)?,
        })
    }

    pub fn count(self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn at(self, vertex: u32) -> DVec3 {
        let rounded = self.positions[vertex as usize].as_dvec3();
        self.residuals.get(vertex as usize).map_or(rounded, |&rest| rounded + DVec3::from(rest))
    }
}

impl Mesh {
    /// With `positions` as [`Self::assign`] takes them.
    pub(crate) fn assembled(job: &mut Job, positions: Attribute, corners: Buffer) -> Result<Self> {
        if positions.count() == 0 {
            refuse!("a mesh needs at least one vertex");
        }
        let mut mesh = Self::without_positions(Topology::new(positions.count(), corners)?);
        mesh.assign(job, positions).map(|()| mesh)
    }

    /// As [`Self::insert`], but positions are absolute, and may be `f64`.
    pub(crate) fn assign(&mut self, job: &mut Job, attribute: Attribute) -> Result<()> {
        if !attribute.is_position() || attribute.count() != self.count(Domain::Vertex) {
            return self.insert(attribute);
        }
        let placement = match attribute.value_type() == Vec3::TYPE {
            true => Placement::exact(DVec3::ZERO, attribute.buffer().clone()),
            false => self.placement_at(job, attribute.buffer())?,
        };
        *self = placement.apply_to(self.clone())?;
        Ok(())
    }

    pub(crate) fn residuals(&self) -> Option<&Attribute> {
        self.get(Domain::Vertex, RESIDUAL).filter(|found| found.value_type() == <[f64; 3]>::TYPE)
    }

    pub(crate) fn point_arrays(&self) -> PointArrays<'_> {
        [Some(self.positions()), self.residuals()].map(|found| found.map(Attribute::buffer))
    }

    /// On the host.
    pub(crate) fn points(&self) -> Result<Points<'_>> {
        Points::of(self.point_arrays())
    }

    /// A kernel may have left positions on which no geometry can be done.
    pub(crate) fn check_finite(&self, job: &mut Job) -> Result<()> {
        let (count, positions) = (self.count(Domain::Vertex), self.positions().buffer());
        match passes::points::is_not_finite(job, count, positions)?.first(job)? {
            Some(vertex) => refuse!("the position of vertex {vertex} is not finite"),
            None => Ok(()),
        }
    }

    /// The box around the finite positions of the vertices whose flag is set, or of all.
    pub(crate) fn bounds_of(
        &self,
        job: &mut Job,
        flags: Option<&Buffer>,
    ) -> Result<Option<[DVec3; 2]>> {
        let (count, mut extremes) = (chunks(self.count(Domain::Vertex)), Writable::zeros(job, 12)?);
        passes::points::bound_finite(job, count, self.positions().buffer(), flags, &mut extremes)?;
        Ok(Some(decoded_box(&extremes.freeze().read(0..6)?)).filter(|found| found[0].is_finite()))
    }

    /// How far its finite positions reach from a point about the origin.
    pub(crate) fn radius_about(&self, job: &mut Job, centre: DVec3) -> Result<f64> {
        let (count, mut most) = (chunks(self.count(Domain::Vertex)), Writable::zeros(job, 2)?);
        passes::points::find_farthest(job, count, self.positions().buffer(), centre, &mut most)?;
        Ok(from_rising_bits(most.freeze().item(0)?).sqrt())
    }

    /// Whether `vertex.position` alone does not say where the vertices are.
    pub(crate) fn needs_doubles(&self) -> bool {
        self.origin != DVec3::ZERO || self.residuals().is_some()
    }

    /// The attribute as it is exported: positions in `f64`, if they [need](Self::needs_doubles) that.
    pub(crate) fn absolute(&self, attribute: &Attribute) -> Result<Attribute> {
        if !attribute.is_position() || !self.needs_doubles() {
            return Ok(attribute.clone());
        }
        let (count, points) = (self.count(Domain::Vertex), self.point_arrays());
        let add_origin = |job: &mut Job| passes::points::absolute(job, count, points, self.origin);
        let values = Job::beside([attribute.buffer()], add_origin)?;
        Ok(Attribute::from_buffer(Domain::Vertex, "position", <[f64; 3]>::TYPE, values))
    }

    /// What to add to a component of `attribute` to report it: the origin, for positions.
    pub(crate) fn report_offset(&self, attribute: &Attribute, component: usize) -> f64 {
        if attribute.is_position() { self.origin[component] } else { 0.0 }
    }

    /// Of its vertices at these absolute `f64` points.
    pub(crate) fn placement_at(&self, job: &mut Job, points: &Buffer) -> Result<Placement> {
        Placement::new(job, points, |job| self.topology.some_edges(job), Some(self.origin))
    }

    /// What [`Self::placement_at`] would make of these points, if a sample shows that it needs neither
    /// an origin nor residuals. This takes one thread no longer than a copy.
    pub(crate) fn plainly_rounded(&self, points: &[[f64; 3]]) -> Option<Buffer> {
        if points.len() != self.count(Domain::Vertex) {
            return None;
        }
        let (faces, mut lengths) = (self.topology.corners().host::<[u32; 3]>().ok()?, Vec::new());
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for face in sample(faces.len()) {
            let [a, b, c] = faces[face].map(|vertex| DVec3::from(points[vertex as usize]));
            lengths.extend([a.distance(b), b.distance(c), c.distance(a)]);
            (low, high) = (low.min(a), high.max(a));
        }
        // Rounding moves a point by less than an epsilon of its largest coordinate.
        let fine = ROUNDING * lower_quartile(lengths) / f64::from(f32::EPSILON);
        let limit = fine.min(FAR / 2.0 * low.distance(high)).min(f32::MAX.into()) as f32;
        require_memory(12 * points.len(), "an array").ok().filter(|()| limit.is_normal())?;
        let (mut rounded, mut fit) = (vec![0.0; 3 * points.len()], true);
        for (own, &given) in rounded.iter_mut().zip(points.as_flattened()) {
            *own = given as f32;
            fit &= own.abs() < limit;
        }
        fit.then(|| rounded.into())
    }

    /// Of its vertices at these `f64` points about its origin.
    pub(crate) fn local_placement_at(&self, job: &mut Job, points: &Buffer) -> Result<Placement> {
        let allowed = self.rounding_tolerance(job)?;
        Ok(Placement { origin: self.origin, ..Placement::about_zero(job, points, allowed)? })
    }

    /// With each part moved so that its first vertex is at the origin, and with no residuals.
    pub(crate) fn with_parts_at_origin(&self, job: &mut Job) -> Result<Self> {
        let (count, seams) = (self.count(Domain::Vertex), self.seams(job)?);
        let firsts = roots(job, count, |job, parents| {
            components::unite_face(
                job,
                self.count(Domain::Face),
                self.topology.corners(),
                parents,
            )?;
            let mut all = seams.iter();
            all.try_for_each(|seams| components::unite_with(job, count, &seams.first_copy, parents))
        })?;
        let positions = passes::points::offset_from(job, count, self.point_arrays(), &firsts)?;
        let centred = Placement::exact(self.origin, positions).apply_to(self.clone())?;
        // Parts that only meet now must not be joined.
        centred.set_seams(seams);
        Ok(centred)
    }

    /// How far writing may move a vertex.
    pub(crate) fn rounding_tolerance(&self, job: &mut Job) -> Result<f64> {
        let edges = self.topology.some_edges(job)?;
        tolerance(job, self.count(Domain::Vertex), self.point_arrays(), &edges)
    }
}

impl Topology {
    /// A sample, from which typical lengths are judged.
    pub(crate) fn some_edges(&self, job: &mut Job) -> Result<Buffer> {
        let faces = sampled(self.count(Domain::Face));
        passes::points::listed_side(job, 3 * faces.word_count(), self.corners(), &faces)
    }
}
