//! The suite's passes over a mesh. All go through the path that a user's kernel takes.

use glam::{DVec3, Vec3};

use super::row::{Timer, Work};
use crate::Result;
use crate::compute::{Job, Lists};
use crate::kernel::{Kernel, Safeguards};
use crate::mesh::{Domain, Mesh, Query};
use crate::ops::{Invocation, Operator};

/// Of the size of the terms that a result is made from.
const TOLERANCE: f64 = 1e-5;

/// From two arrays on the host to the answer of `VV` on the partitioned mesh, which is returned.
pub(super) fn first_query(timer: &mut Timer, mesh: &Mesh) -> Result<Mesh> {
    let (positions, faces) = (mesh.positions().values::<[f32; 3]>()?, mesh.topology().faces());
    let partition: Invocation = "partition".parse()?;
    let kernel = summing(Query::VV)?;
    let run = |job: &mut Job| {
        let ordered = partition.run(job, &Mesh::new(positions.to_vec(), faces.to_vec())?)?.mesh;
        Ok(kernel.run(job, &ordered, &[])?.mesh)
    };
    let work = Work::whole("arrays to first query", faces.len());
    check_sums(&work, &run(timer.job)?, Query::VV)?;
    timer.on_host(work, run)
}

pub(super) fn query(timer: &mut Timer, mesh: &Mesh, query: Query) -> Result<()> {
    let Lists { offsets, items } = mesh.topology().relation(timer.job, query)?;
    let seeds = mesh.count(query.seed());
    let words =
        items.word_count() + usize::from(query.width().is_none()) * offsets.word_count() + seeds;
    let work = Work::new(&format!("query {query:?}"), seeds, 4 * words);
    time_kernel(timer, work, &summing(query)?, &[], mesh, |work, result| {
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
    let lists = mesh.topology().host_relation(query)?;
    work.check(sums.len(), |seed| {
        let ids = query.width().map_or_else(|| lists.of(seed), |n| &lists.items[n * seed..][..n]);
        let ids = ids.iter().map(|id| id >> u32::from(query == Query::FE));
        sums[seed] == ids.fold(0, u32::wrapping_add)
    })
}

pub(super) fn operators(timer: &mut Timer, mesh: &Mesh) -> Result<()> {
    let points: Vec<_> = mesh.positions().values::<Vec3>()?.iter().map(|p| p.as_dvec3()).collect();
    colouring(timer, mesh, &points)?;
    edge_lengths(timer, mesh, &points)?;
    smoothing(timer, mesh, &points)?;
    normals(timer, mesh, &points)
}

fn built_in(name: &str) -> Result<&'static Kernel> {
    Ok(Operator::named(name)?.kernel().expect("it is a kernel file"))
}

fn colouring(timer: &mut Timer, mesh: &Mesh, points: &[DVec3]) -> Result<()> {
    let colour = |vertex: usize| (DVec3::new(0.9, points[vertex].y, 0.9), 1.0);
    let work = Work::new("vertex colouring", points.len(), 24 * points.len());
    let check = |work: &Work, result: &Mesh| check_vectors(work, result, "color", colour);
    time_kernel(timer, work, built_in("vertex_color")?, &[("normalize", "false")], mesh, check)
}

fn edge_lengths(timer: &mut Timer, mesh: &Mesh, points: &[DVec3]) -> Result<()> {
    let edges = mesh.topology().edges();
    let work = Work::new("squared edge length", edges.len(), 12 * (points.len() + edges.len()));
    let check = |work: &Work, result: &Mesh| {
        let found: &[f32] = result.attribute("edge.edge_length")?.values()?;
        work.check(edges.len(), |edge| {
            let [a, b] = edges[edge].map(|end| points[end as usize]);
            let expected = a.distance_squared(b);
            (f64::from(found[edge]) - expected).abs() <= TOLERANCE * expected
        })
    };
    time_kernel(timer, work, built_in("edge_length")?, &[("squared", "true")], mesh, check)
}

fn smoothing(timer: &mut Timer, mesh: &Mesh, points: &[DVec3]) -> Result<()> {
    let edges = mesh.topology().edges();
    let (v, e) = (points.len(), edges.len());
    let mut pulls = vec![(DVec3::ZERO, 0.0, 0.0); v];
    for [from, to] in
        edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]].into_iter().take(1 + usize::from(a != b)))
    {
        let span = points[to as usize] - points[from as usize];
        let (pull, count, size) = &mut pulls[from as usize];
        *pull += span;
        *count += 1.0;
        *size += span.length();
    }
    let smoothed = |vertex: usize| {
        let (pull, count, size) = pulls[vertex];
        (points[vertex] + 0.5 * pull / f64::max(count, 1.0), points[vertex].length() + size)
    };
    let work = Work::new("Laplacian step", v, 28 * v + 8 * e);
    time_kernel(timer, work, built_in("smooth")?, &[], mesh, |work, result| {
        check_vectors(work, result, "position", smoothed)
    })
}

fn normals(timer: &mut Timer, mesh: &Mesh, points: &[DVec3]) -> Result<()> {
    let faces = mesh.topology().faces();
    let (v, f) = (points.len(), faces.len());
    let mut areas = vec![(DVec3::ZERO, 0.0); v];
    for face in faces {
        let [a, b, c] = face.map(|vertex| points[vertex as usize]);
        for &vertex in face {
            let (area, size) = &mut areas[vertex as usize];
            *area += (b - a).cross(c - a);
            *size += a.distance(b) * a.distance(c);
        }
    }
    // Where the faces all but cancel, so little is left that rounding decides its direction.
    let normal = |vertex: usize| {
        let (area, size) = areas[vertex];
        (area.normalize_or_zero(), (size / area.length()).max(1.0))
    };
    let work = Work::new("unit vertex normals", v, 28 * v + 24 * f);
    time_kernel(timer, work, built_in("vertex_normal")?, &[], mesh, |work, result| {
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
    kernel: &Kernel,
    arguments: &[(&str, &str)],
    mesh: &Mesh,
    check: impl FnOnce(&Work, &Mesh) -> Result<()>,
) -> Result<()> {
    let mut launch = kernel.prepare(timer.job, mesh, arguments)?;
    launch.run(timer.job)?;
    check(&work, &launch.snapshot(timer.job)?.mesh)?;
    timer.on_backend(work, |job| launch.run(job))
}
