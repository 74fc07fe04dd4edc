//! Meshes, seeded inputs and comparisons that the tests share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use meshlens::compute::{Backend, Job, Value};
use meshlens::glam::{DVec3, Vec3};
use meshlens::kernel::{Kernel, Outcome, Safeguards, Worker};
use meshlens::mesh::Mesh;
use meshlens::ops::Invocation;
use meshlens::render::Graphics;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// The same `count` values of `strategy` in every run.
pub fn cases<S: Strategy>(count: usize, strategy: S) -> impl Iterator<Item = S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

/// The same `count` random words in every run.
pub fn words(count: usize) -> Vec<u32> {
    cases(count, any::<u32>()).collect()
}

/// Faces drawn at random from few vertices: open, non-manifold, mis-wound, repeating a vertex,
/// leaving some unused, or missing altogether.
pub fn dirty_meshes(count: usize) -> impl Iterator<Item = Mesh> {
    let sized = |(vertices, faces): (u32, usize)| {
        let points = prop::collection::vec(prop::array::uniform3(-2f32..2.0), vertices as usize);
        (points, prop::collection::vec(prop::array::uniform3(0..vertices), faces))
    };
    let sizes = prop_oneof![4 => (1..12u32, 0..20usize), 1 => (300..900u32, 0..1500usize)];
    cases(count, sizes.prop_flat_map(sized)).map(|(p, f)| Mesh::new(p, f).unwrap())
}

/// A square of side 2 about the origin, facing +z.
pub fn square() -> Mesh {
    let points = vec![[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]];
    Mesh::new(points, vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

pub fn with(mut mesh: Mesh, attribute: meshlens::mesh::Attribute) -> Mesh {
    mesh.insert(attribute).unwrap();
    mesh
}

/// After these operators, on the CPU.
#[track_caller]
pub fn edited(mesh: &Mesh, operators: &[&str]) -> Mesh {
    let job = &mut Job::new(&Backend::Cpu);
    operators.iter().fold(mesh.clone(), |mesh, operator| run(job, &mesh, operator))
}

pub fn case_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// The mesh of a file in `tests/cases/`, each of which has a trait of real files.
#[track_caller]
pub fn case(name: &str) -> Mesh {
    meshlens::io::read(&mut Job::new(&Backend::Cpu), &case_path(name)).unwrap().mesh
}

/// Keeps a copy of a GLB file that meshlens wrote, for `tests/validate_glb.js`.
pub fn keep_if_glb(path: &Path) {
    if path.extension().is_some_and(|extension| extension == "glb") {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("glb");
        let thread = std::thread::current();
        let test = thread.name().unwrap_or_default().replace(':', "_");
        std::fs::create_dir_all(&folder).unwrap();
        let copy = tempfile::Builder::new().prefix(&test).suffix(".glb").tempfile_in(folder);
        std::fs::copy(path, copy.unwrap().keep().unwrap().1).unwrap();
    }
}

pub fn with_faces(mesh: &Mesh, faces: Vec<[u32; 3]>) -> Mesh {
    Mesh::new(values(mesh, "position"), faces).unwrap()
}

/// The vertices and faces of each, one after another.
pub fn merged(parts: &[Mesh]) -> Mesh {
    let (mut corners, mut faces) = (Vec::new(), Vec::new());
    for part in parts {
        let first = corners.len() as u32;
        faces.extend(part.topology().faces().iter().map(|face| face.map(|vertex| first + vertex)));
        corners.extend(values::<[f32; 3]>(part, "position"));
    }
    Mesh::new(corners, faces).unwrap()
}

/// Of an operator on the CPU.
#[track_caller]
pub fn outcome(mesh: &Mesh, operator: &str) -> Outcome {
    outcome_on(&mut Job::new(&Backend::Cpu), mesh, operator)
}

#[track_caller]
pub fn warnings(mesh: &Mesh, operator: &str) -> String {
    outcome(mesh, operator).warnings.into_iter().map(|warning| warning.message).collect()
}

pub fn triangles(mesh: &Mesh) -> Vec<[DVec3; 3]> {
    let points = points(mesh);
    mesh.topology().faces().iter().map(|face| face.map(|vertex| points[vertex as usize])).collect()
}

pub fn area(mesh: &Mesh) -> f64 {
    triangles(mesh).iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Signed, and whatever the faces' connections.
pub fn volume(mesh: &Mesh) -> f64 {
    triangles(mesh).iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Of one line of the health report.
pub fn count_of(mesh: &Mesh, line: &str) -> usize {
    mesh.health().unwrap().lines.iter().find(|found| found.key == line).unwrap().count
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found}, not {expected}");
}

/// The lines of the health report that are not zero, and the genus.
pub fn health(mesh: &Mesh) -> (Vec<(&'static str, usize)>, Option<usize>) {
    let health = mesh.health().unwrap();
    (
        health
            .lines
            .iter()
            .filter(|line| line.count > 0)
            .map(|line| (line.key, line.count))
            .collect(),
        health.genus,
    )
}

/// Everything in a mesh, bit for bit.
pub fn bytes_of(mesh: &Mesh) -> Vec<(String, Vec<u8>)> {
    let of = |found: &meshlens::mesh::Attribute| {
        (format!("{} {}", found.id(), found.value_type()), found.buffer().host().unwrap().to_vec())
    };
    let patches = mesh.topology().patch_offsets(meshlens::mesh::Domain::Face);
    let head = (
        format!("{} {patches:?}", mesh.origin()),
        bytemuck::cast_slice(mesh.topology().faces()).to_vec(),
    );
    mesh.attributes().iter().map(of).chain([head]).collect()
}

pub fn points(mesh: &Mesh) -> Vec<DVec3> {
    mesh.positions().values::<Vec3>().unwrap().iter().map(|p| p.as_dvec3()).collect()
}

/// The edges by their definition.
pub fn edges_of(mesh: &Mesh) -> Vec<[u32; 2]> {
    let sides = mesh.topology().faces().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    sides.map(|[a, b]| [a.min(b), a.max(b)]).collect::<BTreeSet<_>>().into_iter().collect()
}

#[track_caller]
pub fn run(job: &mut Job, mesh: &Mesh, operator: &str) -> Mesh {
    outcome_on(job, mesh, operator).mesh
}

/// Of an operator whose mesh parameter is `other`.
#[track_caller]
pub fn run_with(job: &mut Job, mesh: &Mesh, operator: &str, other: &Mesh) -> Outcome {
    let invocation = operator.parse::<Invocation>().unwrap();
    let key = invocation.given().iter().find(|pair| pair.1 == "other").unwrap().0.clone();
    invocation.with_mesh(&key, other.clone()).run(job, mesh).unwrap()
}

pub fn cloud_of(points: impl IntoIterator<Item = DVec3>) -> Mesh {
    Mesh::new(points.into_iter().map(|point| point.as_vec3().into()).collect(), Vec::new()).unwrap()
}

/// The message with which the operator is refused.
#[track_caller]
pub fn refusal(job: &mut Job, mesh: &Mesh, operator: &str) -> String {
    let outcome = operator.parse::<Invocation>().and_then(|found| found.run(job, mesh));
    outcome.map(drop).unwrap_err().to_string()
}

#[track_caller]
pub fn values<T: Value>(mesh: &Mesh, name: &str) -> Vec<T> {
    mesh.attribute(name).unwrap().values().unwrap().to_vec()
}

#[track_caller]
pub fn floats(mesh: &Mesh, name: &str) -> Vec<f64> {
    values::<f32>(mesh, name).into_iter().map(f64::from).collect()
}

/// Every component of a float attribute, within `tolerance` · max(1, |expected|).
#[track_caller]
pub fn assert_close(
    mesh: &Mesh,
    name: &str,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
) {
    let found: &[f32] = mesh.attribute(name).unwrap().buffer().host().unwrap();
    let expected: Vec<f64> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "{name}");
    for (i, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let error = (f64::from(found) - expected).abs();
        assert!(
            error <= tolerance * expected.abs().max(1.0),
            "{name}[{i}]: {found}, not {expected}"
        );
    }
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

pub fn graphics() -> &'static Graphics {
    static OPENED: LazyLock<Graphics> = LazyLock::new(|| Graphics::open().unwrap());
    &OPENED
}

/// A file of `tests/kernels/`.
pub fn test_kernel(name: &str) -> Kernel {
    let source = TEST_KERNELS.iter().find(|kernel| kernel.0 == name).unwrap().1;
    Kernel::from_source(name, source).unwrap()
}

/// A file of `tests/kernels/`, by turns bare in this process and checked in a worker.
pub fn either_way(name: &str) -> impl Iterator<Item = Kernel> {
    let ways =
        [Safeguards::default().with_checks(false), Safeguards::default().with_worker(worker())];
    let kernel = test_kernel(name);
    ways.map(|way| kernel.clone().with_safeguards(way)).into_iter().cycle()
}

pub fn worker() -> Worker {
    Worker::new(env!("CARGO_BIN_EXE_meshlens"))
}

/// On a GPU it ends after some seconds, as others may be waiting for that.
pub const ENDLESS: &str = "Out<Vertex, int> x;
FOR_EACH(V, v) {
#ifdef __CUDACC__
    for (long long start = clock64(); clock64() - start < 10'000'000'000;) {}
#else
    for (volatile int forever = 1; forever;) {}
#endif
    x[v] = 1;
}";

pub const TEST_KERNELS: [(&str, &str); 16] = [
    ("watches", include_str!("../kernels/watches.cu")),
    ("conjugate_gradients", include_str!("../../examples/conjugate_gradients.cu")),
    ("cloth", include_str!("../../examples/cloth.cu")),
    ("loops", include_str!("../kernels/loops.cu")),
    ("matrices", include_str!("../kernels/matrices.cu")),
    ("solve", include_str!("../kernels/solve.cu")),
    ("refine", include_str!("../../examples/refine.cu")),
    ("heat", include_str!("../../examples/heat.cu")),
    ("atomics", include_str!("../kernels/atomics.cu")),
    ("context", include_str!("../kernels/context.cu")),
    ("declarations", include_str!("../kernels/declarations.cu")),
    ("intrinsics", include_str!("../kernels/intrinsics.cu")),
    ("per_patch", include_str!("../kernels/per_patch.cu")),
    ("queries", include_str!("../kernels/queries.cu")),
    ("scans", include_str!("../kernels/scans.cu")),
    ("surface", include_str!("../kernels/surface.cu")),
];

#[track_caller]
pub fn run_kernel(job: &mut Job, mesh: &Mesh, kernel: &Kernel) -> Mesh {
    kernel.run(job, mesh, &[]).unwrap_or_else(|error| panic!("{error}")).mesh
}

/// The message with which the kernel is refused, at whatever stage.
#[track_caller]
pub fn kernel_refusal(job: &mut Job, mesh: &Mesh, source: &str) -> String {
    let outcome = Kernel::from_source("trial", source).and_then(|found| found.run(job, mesh, &[]));
    outcome.map(drop).expect_err(source).to_string()
}

/// The solution of a small dense system, by Gauss's elimination with partial pivoting.
pub fn solve_dense(mut rows: Vec<Vec<f64>>, mut side: Vec<f64>) -> Vec<f64> {
    let n = side.len();
    for k in 0..n {
        let pivot = (k..n).max_by(|&a, &b| rows[a][k].abs().total_cmp(&rows[b][k].abs())).unwrap();
        rows.swap(k, pivot);
        side.swap(k, pivot);
        let own = rows[k].clone();
        for i in (0..n).filter(|&i| i != k) {
            let factor = rows[i][k] / own[k];
            if factor != 0.0 {
                rows[i].iter_mut().zip(&own).for_each(|(entry, other)| *entry -= factor * other);
                side[i] -= factor * side[k];
            }
        }
    }
    (0..n).map(|i| side[i] / rows[i][i]).collect()
}

/// The cotangent Laplacian as a dense matrix, and a third of the area around each vertex.
pub fn cotangent_laplacian(mesh: &Mesh) -> (Vec<Vec<f64>>, Vec<f64>) {
    let (points, n) = (points(mesh), mesh.count(meshlens::mesh::Domain::Vertex));
    let (mut rows, mut masses) = (vec![vec![0.0; n]; n], vec![0.0; n]);
    for face in mesh.topology().faces() {
        for turn in 0..3 {
            let [apex, i, j] = [0, 1, 2].map(|step| face[(turn + step) % 3] as usize);
            let (a, b) = (points[i] - points[apex], points[j] - points[apex]);
            let weight = 0.5 / a.angle_between(b).tan();
            for (row, column, sign) in [(i, i, 1.0), (j, j, 1.0), (i, j, -1.0), (j, i, -1.0)] {
                rows[row][column] += sign * weight;
            }
            masses[apex] += a.cross(b).length() / 6.0;
        }
    }
    (rows, masses)
}

/// With the vertices selected whose positions pass the test.
pub fn selecting(mesh: &Mesh, test: impl Fn(DVec3) -> bool) -> Mesh {
    flagged(mesh, "selection", test)
}

pub fn flagged(mesh: &Mesh, name: &str, test: impl Fn(DVec3) -> bool) -> Mesh {
    let flags = points(mesh).into_iter().map(|point| i32::from(test(point))).collect();
    with(mesh.clone(), meshlens::mesh::Attribute::new(meshlens::mesh::Domain::Vertex, name, flags))
}

#[track_caller]
pub fn outcome_on(job: &mut Job, mesh: &Mesh, operator: &str) -> Outcome {
    operator.parse::<Invocation>().unwrap().run(job, mesh).unwrap()
}

/// So many vertices, and no faces.
pub fn cloud(vertices: usize) -> Mesh {
    Mesh::new(vec![[0.; 3]; vertices], Vec::new()).unwrap()
}

/// From a point to the nearest of some faces, by trying each.
pub fn distance_to(faces: &[[DVec3; 3]], point: DVec3) -> f64 {
    let to_face = |&[a, b, c]: &[DVec3; 3]| {
        let (normal, sides) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
        if sides.iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) > 0.0) {
            return (point - a).dot(normal.normalize()).abs();
        }
        let to_side = |(p, q): (DVec3, DVec3)| {
            let share = (point - p).dot(q - p) / p.distance_squared(q);
            point.distance(p.lerp(q, share.clamp(0.0, 1.0))).min(point.distance(p))
        };
        sides.map(to_side).into_iter().fold(f64::INFINITY, f64::min)
    };
    faces.iter().map(to_face).fold(f64::INFINITY, f64::min)
}
