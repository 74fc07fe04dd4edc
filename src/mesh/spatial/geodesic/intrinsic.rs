//! The intrinsic Delaunay triangulation, by rounds of flips that share no face.

use crate::Result;
use crate::compute::passes::geodesic;
use crate::compute::{Buffer, Job, Lists, Writable};
use crate::mesh::{Domain, Mesh, Query, Topology};

/// How many edges may be looked at, for each face. This bounds the work on fans of slivers, and where
/// rounding would keep it going.
const MOST_VISITS: usize = 256;

/// A side has the number of the corner that it starts from.
pub(super) struct Intrinsic {
    /// The vertex at each corner.
    pub corners: Buffer,
    pub lengths: Buffer,
    /// The corners at each vertex.
    pub around: Lists,
}

impl Intrinsic {
    /// Of these faces, between the vertices of `mesh`.
    pub fn delaunay(job: &mut Job, topology: &Topology, mesh: &Mesh) -> Result<Self> {
        let (faces, corners) = (topology.count(Domain::Face), topology.corners());
        let mut lengths = Writable::words(job, 6 * faces)?;
        let [corners, lengths] = match geodesic::measure_sides(
            job,
            faces,
            corners,
            mesh.point_arrays(),
            &mut lengths,
        )? {
            0 => [corners.clone(), lengths.freeze()],
            _ => flipped(job, topology, lengths)?,
        };
        let around = Lists::by_key(job, topology.count(Domain::Vertex), &corners)?;
        Ok(Self { corners, lengths, around })
    }
}

/// The corners and the lengths.
fn flipped(job: &mut Job, topology: &Topology, lengths: Writable) -> Result<[Buffer; 2]> {
    let (faces, edges) = (topology.count(Domain::Face), topology.counted(job, Domain::Edge)?);
    let sides = topology.items(job, Query::FE)?;
    let mut mesh = [
        Writable::copy_of(job, topology.corners())?,
        lengths,
        Writable::copy_of(job, &sides)?,
        Writable::nones(job, 2 * edges)?,
    ];
    geodesic::enter_side(job, 3 * faces, &mut mesh)?;
    let mut is_unpaired = Writable::zeroed(job, "the edges", edges)?;
    geodesic::mark_unpaired(job, 3 * faces, &mut mesh, &mut is_unpaired)?;
    geodesic::drop_unpaired(job, edges, &is_unpaired.freeze(), &mut mesh)?;
    let (mut claims, mut listed_in) =
        (Writable::zeros(job, 2 * faces)?, Writable::zeros(job, edges)?);
    let mut first = Writable::list(job, edges)?;
    geodesic::list_first_flips(job, 3 * faces, &mut mesh, &mut listed_in, &mut first)?;
    let (mut pending, mut round, mut visits) = (first.into_list()?, 0, 0);
    while pending.word_count() > 0 && visits < MOST_VISITS * faces {
        let count = pending.word_count();
        (round, visits) = (round + 1, visits + count);
        let wanted = geodesic::claim(job, count, &pending, &mut mesh, round, &mut claims)?;
        let mut next = Writable::list(job, edges.min(4 * count))?;
        geodesic::flip(
            job,
            count,
            &wanted,
            &mut mesh,
            round,
            &mut claims,
            &mut listed_in,
            &mut next,
        )?;
        pending = next.into_list()?;
    }
    let [corners, lengths, ..] = mesh;
    Ok([corners.freeze(), lengths.freeze()])
}
