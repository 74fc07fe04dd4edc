//! A closed, manifold surface around any faces. `cuda/arrays/wrap.cu` has the method.

use glam::DVec3;

use super::clean::keeping;
use super::transfer::nearest_sources;
use super::{Edited, MOST_FACES, Remap, Selection, Sources, check_size, orient};
use crate::compute::passes::{health, lists, nearest, wrap};
use crate::compute::{Buffer, Column, Job, MAX_ELEMENTS, Scalar, Subset, Writable, sort};
use crate::mesh::{Domain, Mesh, Placement, Topology};
use crate::{Result, error::refuse};

/// Of a block, as in `wrap.cu`.
const SAMPLES: usize = 125;
const EDGES: usize = 64 * 7;
const TRIANGLES: usize = 64 * 12;
/// Along the diagonal of the mesh's box, unless a size is given.
const VOXELS: f64 = 200.0;
/// For a surface of the area of one voxel's side. A sheet has two such surfaces.
const FACES_PER_VOXEL: f64 = 10.0;
const BYTES_PER_FACE: usize = 250;
/// Of peeling. Only a long, narrow gap needs more, and then stays partly filled.
const MOST_SWEEPS: usize = 64;
/// How far, in voxels, rounding may move a vertex.
const CLEARANCE: f64 = 1e-3;
/// In the whole box, sampled or not.
const MOST_BLOCKS: f64 = (1 << 27) as f64;

/// As `Grid` in `wrap.cu`.
type Grid = (DVec3, DVec3, f64);

/// `voxel` is 0 for a size that suits the mesh.
pub fn wrap(job: &mut Job, mesh: &Mesh, voxel: f64, offset: f64) -> Result<Edited> {
    let (faces, mesh) = (mesh.count(Domain::Face), &Selection::removed_from(mesh)?);
    if faces == 0 && offset == 0.0 {
        refuse!("a point cloud needs an `offset`, which is the radius of a ball around each point");
    }
    mesh.check_finite(job)?;
    let used = (faces > 0).then(|| used_vertices(job, mesh)).transpose()?;
    let bounds = mesh.bounds_of(job, used.as_ref())?.unwrap_or_default();
    let diagonal = bounds[0].distance(bounds[1]) + 2.0 * offset;
    if diagonal == 0.0 {
        refuse!("all its faces lie at one point, so it needs an `offset`");
    }
    let areas = health::area(job, faces, mesh.topology().corners(), mesh.point_arrays())?;
    let area = Column::of(&areas, Scalar::F64).summary(job)?.sum;
    let size = Size { bounds, area, offset };
    let voxel = match voxel {
        0.0 => size.fitting(diagonal / VOXELS),
        given => size.check(given).map(|()| given)?,
    };

    // Winding numbers need the faces wound alike.
    let wound = if faces > 0 { orient(job, mesh, false)?.mesh } else { mesh.clone() };
    let field = Field::sample(job, &wound, size.grid(voxel), &size)?;
    let shape = field.contour(job, mesh.origin())?;
    let note = format!("made {} faces, with voxels of {}", shape.count(Domain::Face), voxel as f32);
    Ok(Edited::noted(with_attributes_of(job, &shape, mesh)?, note))
}

/// A flag for each vertex.
fn used_vertices(job: &mut Job, mesh: &Mesh) -> Result<Buffer> {
    let all = Selection::in_ranges(job, mesh, Domain::Face, &[])?.inverted(job)?;
    Ok(all.on(job, mesh, Domain::Vertex)?.flags)
}

/// What decides how much memory a wrap takes.
struct Size {
    bounds: [DVec3; 2],
    area: f64,
    offset: f64,
}

impl Size {
    fn grid(&self, voxel: f64) -> Grid {
        // Uneven margins keep the planes of a machined part off those of the grid.
        let start = self.bounds[0] - self.offset - voxel * DVec3::new(2.318, 2.414, 2.577);
        let end = self.bounds[1] + self.offset + 2.0 * voxel;
        (start, ((end - start) / (4.0 * voxel)).ceil(), voxel)
    }

    fn fits(&self, voxel: f64) -> bool {
        let sides = self.bounds[1] - self.bounds[0];
        let of_box = |sides: DVec3| 2.0 * sides.dot(DVec3::new(sides.y, sides.z, sides.x));
        let area = 2.0 * self.area + of_box(sides + 2.0 * self.offset) - of_box(sides);
        let blocks = self.grid(voxel).1.element_product();
        let faces = (FACES_PER_VOXEL * area / voxel / voxel).min(TRIANGLES as f64 / 4.0 * blocks);
        blocks <= MOST_BLOCKS && check_size(faces + blocks / 50.0, BYTES_PER_FACE).is_ok()
    }

    /// This voxel size or the next larger one that fits, with two digits.
    fn fitting(&self, voxel: f64) -> f64 {
        let rounded = |size: f64| format!("{size:.1e}").parse().unwrap_or(size);
        let mut sizes = std::iter::successors(Some(voxel), |size| Some(size * 1.1)).map(rounded);
        sizes.find(|&size| self.fits(size) || size.is_infinite()).unwrap_or(voxel)
    }

    fn check(&self, voxel: f64) -> Result<()> {
        if !self.fits(voxel) {
            // With some to spare, as free memory varies.
            let larger = self.fitting(self.fitting(voxel) * 1.1) as f32;
            refuse!(
                "voxels of {} would not fit in memory, or make more than {MOST_FACES} faces; \
                 `voxel={larger}` would do",
                voxel as f32
            );
        }
        Ok(())
    }
}

/// The samples of the blocks that the surface passes through, and of some beside those.
struct Field {
    grid: Grid,
    blocks: Buffer,
    /// For each block of the grid, its place in `blocks`.
    places: Buffer,
    samples: Buffer,
}

impl Field {
    fn sample(job: &mut Job, mesh: &Mesh, grid: Grid, size: &Size) -> Result<Self> {
        let has_faces = mesh.count(Domain::Face) > 0;
        let tree = if has_faces { mesh.winding_tree(job)? } else { mesh.surface_tree(job)? };
        let (tree, total) = (tree.arrays(), grid.1.element_product() as usize);
        let Size { bounds: [low, high], offset, .. } = *size;
        let mut places = Writable::nones(job, total)?;
        let mut new = wrap::is_near(job, total, grid, tree, offset)?.list(job)?;
        let [mut blocks, mut samples] = [(); 2].map(|()| Buffer::from(Vec::<u32>::new()));
        while new.byte_len() > 0 {
            let (first, count) = (blocks.word_count(), new.word_count());
            if (first + count) * TRIANGLES > MAX_ELEMENTS {
                refuse!("voxels of {} are too small; try twice the size", grid.2 as f32);
            }
            job.progress().report("wrap", first, first + count)?;
            wrap::enter(job, count, &new, first, &mut places)?;
            let own = wrap::sample(job, count * SAMPLES, &new, grid, tree, offset, low, high)?;
            let mut wanted = Writable::list(job, 6 * count)?;
            wrap::follow(job, 6 * count, &new, grid, &own, &mut places, &mut wanted)?;
            blocks = lists::joined(job, first + count, &blocks, Some(&new))?;
            samples = lists::joined(job, 3 * SAMPLES * (first + count), &samples, Some(&own))?;
            new = sort(job, &wanted.into_list()?)?.keys;
        }
        Self { grid, blocks, places: places.freeze(), samples }.peeled(job)
    }

    fn peeled(self, job: &mut Job) -> Result<Self> {
        let Self { grid, blocks, places, samples } = self;
        let coating = wrap::is_coating(job, SAMPLES * blocks.word_count(), &samples)?.list(job)?;
        let (count, mut samples) = (coating.word_count(), Writable::copy_of(job, &samples)?);
        for _ in 0..MOST_SWEEPS {
            let peel = |parity| {
                wrap::peel(job, count, &coating, parity, &blocks, grid, &places, &mut samples)
            };
            if (0..8).map(peel).sum::<Result<u64>>()? == 0 {
                break;
            }
        }
        Ok(Self { grid, blocks, places, samples: samples.freeze() })
    }

    /// The outermost shells.
    fn contour(&self, job: &mut Job, origin: DVec3) -> Result<Mesh> {
        let &Self { grid, ref blocks, ref places, ref samples } = self;
        let crossed = wrap::is_crossed(job, EDGES * blocks.word_count(), samples)?;
        let (edges, vertices) = (&crossed.list(job)?, crossed.count()?);
        if vertices == 0 {
            refuse!("no surface was found with voxels of {}", grid.2 as f32);
        }
        let used = wrap::has_triangle(job, TRIANGLES * blocks.word_count(), samples)?.list(job)?;
        let count = used.word_count();
        check_size(count as f64, BYTES_PER_FACE / 2)?;
        let faces = wrap::triangle(job, count, &used, blocks, grid, samples, places, &crossed)?;
        let points = wrap::crossing(job, vertices, edges, blocks, grid, samples)?;
        let topology = Topology::trusted(vertices, faces)?;
        let placement = Placement::about_zero(job, &points, CLEARANCE * grid.2)?;
        let mesh = placement.apply_to(Mesh::without_positions(topology))?.with_origin(origin);

        let roots = &mesh.topology().vertex_roots(job)?;
        let mut entrances = Writable::nones(job, vertices)?;
        wrap::find_entrance(job, vertices, edges, blocks, grid, samples, roots, &mut entrances)?;
        let kept = wrap::is_not_of_cavity(job, vertices, roots, &entrances.freeze())?;
        if kept.count()? == vertices {
            return Ok(mesh);
        }
        let mesh = shells(job, &mesh, &kept)?;
        let (roots, vertices) = (&mesh.topology().vertex_roots(job)?, kept.count()?);
        if lists::is_own(job, vertices, roots)?.count()? == 1 {
            return Ok(mesh);
        }
        let tree = mesh.winding_tree(job)?;
        let enclosed = wrap::is_enclosed(job, vertices, roots, tree.arrays(), mesh.point_arrays())?;
        let kept = wrap::is_outer(job, vertices, roots, &enclosed)?;
        shells(job, &mesh, &kept)
    }
}

fn shells(job: &mut Job, mesh: &Mesh, vertices: &Subset) -> Result<Mesh> {
    let faces =
        wrap::starts_in(job, mesh.count(Domain::Face), mesh.topology().corners(), vertices)?;
    keeping(job, mesh, vertices, &faces)
}

/// From the nearest points of `old`.
fn with_attributes_of(job: &mut Job, shape: &Mesh, old: &Mesh) -> Result<Mesh> {
    let mut old = old.clone();
    for found in old.attributes().to_vec() {
        // A cloud has no faces for the new ones to take after.
        let is_lost = found.domain() != Domain::Vertex && old.count(Domain::Face) == 0;
        if is_lost || (found.domain(), found.name()) == (Domain::Face, "polygon") {
            old.remove(found.id())?;
        }
    }
    let has = |wanted: fn(Domain) -> bool| old.attributes()[1..].iter().any(|a| wanted(a.domain()));
    let mut nearest = |domain| nearest_sources(job, (shape, domain), (&old, domain));
    let vertex =
        has(|domain| domain == Domain::Vertex).then(|| nearest(Domain::Vertex)).transpose()?;
    let face = has(|domain| domain != Domain::Vertex).then(|| nearest(Domain::Face)).transpose()?;
    let (corners, theirs) = (shape.topology().corners(), old.topology().corners());
    let of_corners = |faces| {
        let (count, points) = (corners.word_count(), shape.point_arrays());
        nearest::corner_sources(job, count, corners, points, faces, theirs, old.point_arrays())
    };
    let corner =
        face.as_ref().filter(|_| Remap::needs_corners(&old)).map(of_corners).transpose()?;
    let remap = Remap {
        vertex: vertex.map_or(Sources::Same, Sources::Blends),
        face: face.map_or(Sources::Same, Sources::Blends),
        corner: corner.map(Sources::Blends),
        positions: Some(shape.positions().buffer().clone()),
        renumbers: [false; 2],
    };
    let topology = Topology::trusted(shape.count(Domain::Vertex), corners.clone())?;
    let mut mesh = remap.apply(job, &old, topology, Vec::new())?;
    old.residuals().into_iter().try_for_each(|found| mesh.remove(found.id()))?;
    shape.residuals().into_iter().try_for_each(|found| mesh.insert(found.clone()))?;
    Ok(mesh)
}
