//! The suite's passes over a mesh. All go through the path that a user's kernel takes.

use glam::{DVec3, Vec3};

use super::row::{Timer, Work};
use crate::Result;
use crate::compute::Job;
use crate::kernel::{Kernel, Safeguards};
use crate::mesh::{Domain, Mesh, Query};
use crate::ops::{Invocation, Operator};

/// Of the size of the terms that a result is made from.
const TOLERANCE: f64 = 1e-5;

/// From two arrays on the host to the answer of `VV` on the partitioned mesh, which is returned.
pub(super) fn first_query(timer: &mut Timer, mesh: &Mesh) -> Result<Mesh> {
    let (positions, faces) = (mesh.positions().values::<[f32; 3]>()?, mesh.topology().faces());
    let (partition, kernel) = ("partition".parse::<Invocation>()?, summing(Query::VV)?);
    let run = |job: &mut Job| {
        let ordered = partition.run(job, &Mesh::new(positions.to_vec(), faces.to_vec())?)?.mesh;
        Ok(kernel.run(job, &ordered, &[])?.mesh)
    };
    let work = Work { name: "arrays to first query".into(), elements: faces.len(), bytes: None };
    check_sums(&work, &run(timer.job)?, Query::VV)?;
    timer.on_host(work, run)
}

pub(super) fn query(timer: &mut Timer, mesh: &Mesh, query: Query) -> Result<()> {
    let (relation, seeds) = (mesh.topology().prepare(timer.job, query)?, mesh.count(query.seed()));
    let words = relation.items.len() + relation.offsets.as_deref().map_or(0, <[u32]>::len) + seeds;
    let work = Work::new(&format!("query {query:?}"), seeds, 4 * words);
    time_kernel(timer, work, (&summing(query)?, &[]), mesh, |work, result| {
        check_sums(work, result, query)
    })
}

fn summing(query: Query) -> Result<Kernel> {
    let source = format!(
        "Out<{:?}, uint32_t> sum;
         FOR_EACH({query:?}, seed, neighbours) {{
             uint32_t total = 0;
             for (auto neighbour : neighbours) total += context.linear_id(neighbour);
             sum[seed] = total;
         }}",
        query.seed()
    );
    unchecked(&format!("sum_{query:?}"), &source)
}

pub(super) fn unchecked(name: &str, source: &str) -> Result<Kernel> {
    Ok(Kernel::from_source(name, source)?.with_safeguards(Safeguards::default().with_checks(false)))
}

fn check_sums(work: &Work, mesh: &Mesh, query: Query) -> Result<()> {
    let sums: &[u32] = mesh.attribute(&format!("{}.sum", query.seed()))?.values()?;
    let relation = mesh.topology().prepare(&mut Job::new(&crate::compute::Backend::Cpu), query)?;
    work.check(sums.len(), |seed| {
        sums[seed] == relation.neighbours(query, seed as u32).fold(0, u32::wrapping_add)
    })
}

pub(super) fn operators(timer: &mut Timer, mesh: &Mesh) -> Result<()> {
    let points: Vec<_> = mesh.positions().values::<Vec3>()?.iter().map(|p| p.as_dvec3()).collect();
    let (edges, faces) = (mesh.topology().edges(), mesh.topology().faces());
    let (v, e, f) = (points.len(), edges.len(), faces.len());
    let kernel =
        |name| Ok::<_, crate::Error>(Operator::named(name)?.kernel().expect("it is a kernel file"));

    let colour = |vertex: usize| (DVec3::new(0.9, points[vertex].y, 0.9), 1.0);
    let work = Work::new("vertex colouring", v, 24 * v);
    let launch = (kernel("vertex_color")?, &[("normalize", "false")][..]);
    time_kernel(timer, work, launch, mesh, |work, result| {
        check_vectors(work, result, "color", colour)
    })?;

    let work = Work::new("squared edge length", e, 12 * v + 12 * e);
    time_kernel(
        timer,
        work,
        (kernel("edge_length")?, &[("squared", "true")]),
        mesh,
        |work, result| {
            let found: &[f32] = result.attribute("edge.edge_length")?.values()?;
            work.check(e, |edge| {
                let [a, b] = edges[edge].map(|end| points[end as usize]);
                (f64::from(found[edge]) - a.distance_squared(b)).abs()
                    <= TOLERANCE * a.distance_squared(b)
            })
        },
    )?;

    let mut pulls = vec![(DVec3::ZERO, 0.0, 0.0); v];
    for [from, to] in
        edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]].into_iter().take(1 + usize::from(a != b)))
    {
        let (pull, span) = (&mut pulls[from as usize], points[to as usize] - points[from as usize]);
        *pull = (pull.0 + span, pull.1 + 1.0, pull.2 + span.length());
    }
    let smoothed = |vertex: usize| {
        let (pull, count, size) = pulls[vertex];
        (points[vertex] + 0.5 * pull / f64::max(count, 1.0), points[vertex].length() + size)
    };
    let work = Work::new("Laplacian step", v, 28 * v + 8 * e);
    time_kernel(timer, work, (kernel("smooth")?, &[]), mesh, |work, result| {
        check_vectors(work, result, "position", smoothed)
    })?;

    let mut areas = vec![(DVec3::ZERO, 0.0); v];
    for face in faces {
        let [a, b, c] = face.map(|vertex| points[vertex as usize]);
        for &vertex in face {
            let area = &mut areas[vertex as usize];
            *area = (area.0 + (b - a).cross(c - a), area.1 + a.distance(b) * a.distance(c));
        }
    }
    // Where the faces all but cancel, so little is left that rounding decides its direction.
    let normal = |vertex: usize| {
        (areas[vertex].0.normalize_or_zero(), (areas[vertex].1 / areas[vertex].0.length()).max(1.0))
    };
    let work = Work::new("unit vertex normals", v, 28 * v + 24 * f);
    time_kernel(timer, work, (kernel("vertex_normal")?, &[]), mesh, |work, result| {
        check_vectors(work, result, "normal", normal)
    })
}

/// `expected` gives each vertex's value, and the size of its terms.
fn check_vectors(
    work: &Work,
    mesh: &Mesh,
    name: &str,
    expected: impl Fn(usize) -> (DVec3, f64),
) -> Result<()> {
    let found: &[Vec3] = mesh.attribute(&format!("{}.{name}", Domain::Vertex))?.values()?;
    work.check(found.len(), |vertex| {
        let (value, size) = expected(vertex);
        found[vertex].as_dvec3().distance(value) <= TOLERANCE * size
    })
}

pub(super) fn time_kernel(
    timer: &mut Timer,
    work: Work,
    (kernel, arguments): (&Kernel, &[(&str, &str)]),
    mesh: &Mesh,
    check: impl FnOnce(&Work, &Mesh) -> Result<()>,
) -> Result<()> {
    let mut launch = kernel.prepare(timer.job, mesh, arguments)?;
    launch.run(timer.job)?;
    check(&work, &launch.snapshot(timer.job)?.mesh)?;
    timer.on_backend(work, |job| launch.run(job))
}
