//! `SOLVE`, and the operators that are little more than one.

use meshlens::Error;
use meshlens::compute::Job;
use meshlens::glam::{DVec3, dvec3};
use meshlens::kernel::Kernel;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{grid, plane, rod, sphere, wheel};
use crate::support::*;

with_each_method!(
    solves_agree_with_a_dense_solve,
    a_part_without_an_anchor_gets_mean_zero,
    unsolvable_systems_say_why_and_where,
    the_set_up_is_kept_while_the_matrix_is_the_same,
    a_large_solve_has_its_closed_form,
    weights_of_any_size_are_solved_for,
    implicit_smoothing_solves_its_equation,
    implicit_smoothing_copes_with_real_meshes,
    harmonic_fills_in_any_attribute,
);

#[derive(Clone)]
struct System {
    mesh: Mesh,
    diagonal: Vec<f64>,
    weights: Vec<f64>,
    right_side: Vec<[f64; 2]>,
    start: Vec<[f64; 2]>,
    fixed: Vec<i32>,
}

impl System {
    /// With random numbers, and nothing fixed.
    fn on(mesh: &Mesh) -> Self {
        let (n, edges) = (mesh.count(Domain::Vertex), mesh.count(Domain::Edge));
        let mut numbers =
            words(5 * n + edges).into_iter().map(|word| f64::from(word % 1000 + 1) / 1000.0);
        let mut take = |count| Vec::from_iter(numbers.by_ref().take(count));
        let (diagonal, weights) = (take(n), take(edges));
        let [right_side, start] = [take(2 * n), take(2 * n)].map(|all| all.as_chunks().0.to_vec());
        Self { mesh: mesh.clone(), diagonal, weights, right_side, start, fixed: vec![0; n] }
    }

    fn attached(&self) -> Mesh {
        let attributes = [
            Attribute::new(Domain::Vertex, "diagonal", self.diagonal.clone()),
            Attribute::new(Domain::Edge, "weight", self.weights.clone()),
            Attribute::new(Domain::Vertex, "rhs", self.right_side.clone()),
            Attribute::new(Domain::Vertex, "x", self.start.clone()),
            Attribute::new(Domain::Vertex, "fixed", self.fixed.clone()),
        ];
        attributes.into_iter().fold(self.mesh.clone(), with)
    }

    /// The left side for a known solution.
    fn times(&self, x: &[[f64; 2]]) -> Vec<[f64; 2]> {
        let mut sums =
            Vec::from_iter(x.iter().zip(&self.diagonal).map(|(own, d)| own.map(|own| own * d)));
        for ([a, b], weight) in edges_of(&self.mesh).into_iter().zip(&self.weights) {
            for (from, to, i) in [(a, b, 0), (a, b, 1), (b, a, 0), (b, a, 1)] {
                sums[from as usize][i] += weight * (x[from as usize][i] - x[to as usize][i]);
            }
        }
        sums
    }

    fn dense_solution(&self, column: usize) -> Vec<f64> {
        let n = self.diagonal.len();
        let unit = |v: usize| Vec::from_iter((0..n).map(|u| [f64::from(u == v), 0.0]));
        let row = |v: usize| {
            Vec::from_iter(
                if self.fixed[v] != 0 { unit(v) } else { self.times(&unit(v)) }
                    .iter()
                    .map(|pair| pair[0]),
            )
        };
        let side = |v: usize| {
            if self.fixed[v] != 0 { self.start[v][column] } else { self.right_side[v][column] }
        };
        solve_dense((0..n).map(row).collect(), (0..n).map(side).collect())
    }

    #[track_caller]
    fn assert_solved(&self, job: &mut Job, kernel: &Kernel, expected: &[[f64; 2]], tolerance: f64) {
        let solved = run_kernel(job, &self.attached(), kernel);
        let (doubles, singles) =
            (values::<[f64; 2]>(&solved, "x"), values::<f32>(&solved, "single"));
        let [first, second] =
            [0, 1].map(|i| expected.iter().map(|pair| pair[i].abs()).fold(0.0, f64::max));
        for v in 0..expected.len() {
            assert_near(doubles[v][0], expected[v][0], tolerance * first);
            assert_near(doubles[v][1], expected[v][1], tolerance * second);
            assert_near(singles[v].into(), expected[v][0], 2e-5 * first);
        }
    }
}

fn solves_agree_with_a_dense_solve(job: &mut Job) {
    let small = dirty_meshes(30).filter(|mesh| mesh.count(Domain::Vertex) < 20);
    let mut systems = Vec::from_iter(
        small.chain([sphere(1.0, 2), plane(9), wheel(150)]).map(|mesh| System::on(&mesh)),
    );
    // Cotangents of obtuse faces, with only fixed vertices to anchor them.
    let sheared = grid([8, 8], false, |x, y| dvec3(x - 3.0 * y, y, (x * y).sin()));
    let (laplacian, mut obtuse) = (cotangent_laplacian(&sheared).0, System::on(&sheared));
    obtuse.weights =
        edges_of(&sheared).iter().map(|&[a, b]| -laplacian[a as usize][b as usize]).collect();
    obtuse.diagonal.fill(0.0);
    assert!(obtuse.weights.iter().any(|&weight| weight < -1.0));
    systems.push(obtuse);
    for (mut system, kernel) in systems.into_iter().zip(either_way("solve")) {
        system.fixed.iter_mut().skip(2).step_by(7).for_each(|flag| *flag = 5);
        // Columns of any scale, and guesses that are of no use.
        for v in 0..system.fixed.len() {
            system.right_side[v][1] *= 1e-9;
            system.start[v][1] *= if system.fixed[v] != 0 { 1e-9 } else { [f64::NAN, 1e30][v % 2] };
        }
        let [first, second] = [0, 1].map(|column| system.dense_solution(column));
        let expected = Vec::from_iter(first.into_iter().zip(second).map(<[f64; 2]>::from));
        system.assert_solved(job, &kernel, &expected, 1e-9);
    }
}

fn a_part_without_an_anchor_gets_mean_zero(job: &mut Job) {
    // The first part has a diagonal, the second a fixed vertex, and the others nothing.
    let mesh = merged(&[plane(4), plane(4), plane(4), sphere(1.0, 2), cloud(1)]);
    let mut system = System::on(&mesh);
    system.diagonal[1..].fill(0.0);
    system.fixed[20] = 1;
    let mut expected = system.start.clone();
    system.right_side = system.times(&expected);
    for part in [32..48, 48..114, 114..115] {
        let means = [0, 1].map(|i| {
            expected[part.clone()].iter().map(|pair| pair[i]).sum::<f64>() / part.len() as f64
        });
        expected[part].iter_mut().for_each(|pair| *pair = [pair[0] - means[0], pair[1] - means[1]]);
    }
    system
        .start
        .iter_mut()
        .enumerate()
        .filter(|found| found.0 != 20)
        .for_each(|found| *found.1 = [3.0, 4.0]);
    system.assert_solved(job, &test_kernel("solve"), &expected, 1e-9);
}

fn unsolvable_systems_say_why_and_where(job: &mut Job) {
    type Change = fn(&mut System);
    let at_vertex = |v| Some((Domain::Vertex, v));
    type Place = Option<(Domain, u32)>;
    let cases: [(Change, &str, Place); 8] = [
        (|own| own.diagonal[7] = f64::NAN, "diagonal `diagonal` is NaN", at_vertex(7)),
        (
            |own| own.weights[9] = f64::INFINITY,
            "weight `weight` is NaN or infinite",
            Some((Domain::Edge, 9)),
        ),
        (|own| own.right_side[11][1] = f64::NAN, "right side `rhs` is NaN", at_vertex(11)),
        (
            |own| (own.fixed[3], own.start[3][0]) = (1, f64::NAN),
            "fixed value `x` is NaN",
            at_vertex(3),
        ),
        (|own| own.diagonal[40] = -50.0, "indefinite", at_vertex(40)),
        // Every row looks sound, but a constant has negative energy.
        (|own| own.diagonal.fill(-0.01), "indefinite", None),
        (|own| own.diagonal.fill(0.0), "does not sum to zero", at_vertex(0)),
        (|own| own.right_side[5][0] = 1e300, "does not converge", None),
    ];
    let (sound, kernel) = (System::on(&sphere(1.0, 2)), test_kernel("solve"));
    for (change, cause, element) in cases {
        let mut system = sound.clone();
        change(&mut system);
        let Err(Error::Check(found)) = kernel.run(job, &system.attached(), &[]) else {
            panic!("{cause}")
        };
        assert_mentions(&found.message, &["SOLVE (line 11)", cause]);
        assert!(
            found.element.is_some() && element.is_none_or(|own| Some(own) == found.element),
            "{found:?}"
        );
    }
    // Only the pair 30, 31 is at fault, and neither of its rows shows that alone.
    let mut system = System::on(&plane(9));
    let edge = edges_of(&system.mesh).iter().position(|&ends| ends == [30, 31]).unwrap();
    system.weights.fill(1.0);
    system.diagonal.fill(0.01);
    system.weights[edge] = -4.9;
    let Err(Error::Check(found)) = kernel.run(job, &system.attached(), &[]) else { panic!() };
    let near = points(&system.mesh)[found.element.unwrap().1 as usize];
    assert!(near.distance(dvec3(3.0, 3.5, 0.0)) < 2.0, "{found:?}");
}

fn the_set_up_is_kept_while_the_matrix_is_the_same(job: &mut Job) {
    let (mut system, kernel) = (System::on(&sphere(1.0, 3)), test_kernel("solve"));
    let mut set_ups = |system: &System| {
        let solves = kernel.run(job, &system.attached(), &[]).unwrap().solves;
        assert!(solves[0].iterations > 0 && solves[0].residual < 1e-11, "{solves:?}");
        [solves[0].set_ups, solves[1].set_ups]
    };
    assert_eq!(set_ups(&system), [1, 0]);
    system.right_side.reverse();
    assert_eq!(set_ups(&system), [0, 0]);
    let changes: [fn(&mut System); 3] =
        [|own| own.weights[5] += 1e-9, |own| own.diagonal[5] += 1e-9, |own| own.fixed[5] = 1];
    for change in changes {
        change(&mut system);
        assert_eq!(set_ups(&system), [1, 0]);
    }
}

/// On a square grid, sines are the eigenvectors of the five-point Laplacian.
fn a_large_solve_has_its_closed_form(job: &mut Job) {
    let source = "In<Vertex, float3> position;
        Out<Vertex, float> x;
        Temp<Edge, float> weight;
        Temp<Vertex, float> rhs;
        Temp<Vertex, int> rim;
        FOR_EACH(E, e) { weight[e] = context.cotan_weight(e); }
        FOR_EACH(VF, v, faces) {
            rim[v] = faces.size() < 6;
            rhs[v] = sin(position[v].x * PI / 200) * sin(position[v].y * PI / 100);
        }
        SOLVE(x, 0, weight, rhs, rim);";
    let (sheet, angle) = (plane(201), std::f64::consts::PI / 200.0);
    let outcome = Kernel::from_source("poisson", source).unwrap().run(job, &sheet, &[]).unwrap();
    assert!(outcome.warnings.is_empty() && outcome.solves[0].iterations < 40, "{outcome:?}");
    let eigenvalue = 4.0 - 2.0 * angle.cos() - 2.0 * (2.0 * angle).cos();
    for (point, found) in points(&sheet).iter().zip(values::<f32>(&outcome.mesh, "x")) {
        assert_near(
            f64::from(found) * eigenvalue,
            (point.x * angle).sin() * (2.0 * point.y * angle).sin(),
            1e-5,
        );
    }
}

fn weights_of_any_size_are_solved_for(job: &mut Job) {
    let mut system = System::on(&plane(60));
    system.weights.iter_mut().for_each(|weight| *weight = 10f64.powf(8.0 * *weight - 4.0));
    system.diagonal.fill(0.0);
    system.fixed[..60].fill(1);
    // A constant has no right side that rounding could spoil.
    system.start[..60].fill([2.0, -3.0]);
    system.right_side.fill([0.0; 2]);
    system.assert_solved(job, &test_kernel("solve"), &[[2.0, -3.0]; 3600], 1e-8);
}

fn implicit_smoothing_solves_its_equation(job: &mut Job) {
    let bumpy = grid([9, 8], false, |x, y| dvec3(x - 2.0 * y + 50.0, y, (x * y).sin()));
    for (mesh, time) in [(bumpy, 0.75), (rod(24), 4.0), (case("hollow.obj"), 0.125)] {
        let (mut rows, masses) = cotangent_laplacian(&mesh);
        for (v, row) in rows.iter_mut().enumerate() {
            row.iter_mut().for_each(|entry| *entry *= time);
            row[v] += masses[v];
        }
        let side = |axis: usize| {
            points(&mesh).iter().zip(&masses).map(|(point, mass)| point[axis] * mass).collect()
        };
        let axes = [0, 1, 2].map(|axis| solve_dense(rows.clone(), side(axis)));
        let smoothed = run(job, &mesh, &format!("smooth method=implicit time={time}"));
        assert_close(
            &smoothed,
            "position",
            (0..masses.len()).flat_map(|v| axes.each_ref().map(|axis| axis[v])),
            1e-5,
        );
    }
    // A sphere shrinks by 1 / (1 + 2 t / r²) at each step.
    let twice = run(job, &sphere(1.0, 4), "smooth method=implicit time=0.05 iterations=2");
    let radius = points(&twice).iter().map(|point| point.length()).sum::<f64>() / 1026.0;
    assert_near(radius, 1.0 / 1.1 / (1.0 + 0.1 * 1.21), 2e-3);
}

fn implicit_smoothing_copes_with_real_meshes(job: &mut Job) {
    for mesh in dirty_meshes(12) {
        assert!(
            points(&run(job, &mesh, "smooth method=implicit"))
                .iter()
                .all(|point| point.length() < 4.0)
        );
    }
    for mesh in [rod(400), case("hollow.obj"), case("two_charts.glb"), case("survey.obj"), cloud(3)]
    {
        let [before, after] = [&mesh, &run(job, &mesh, "smooth method=implicit")].map(points);
        let size = before.iter().map(|point| point.distance(before[0])).fold(0.0, f64::max);
        assert!(before.iter().zip(&after).all(|(old, new)| old.distance(*new) <= 0.02 * size));
    }
    let ball = selecting(&sphere(1.0, 3), |point| point.z > 0.5);
    let split = edited(&ball, &["unweld"]);
    let [whole, copies] =
        [&ball, &split].map(|mesh| triangles(&run(job, mesh, "smooth method=implicit time=0.1")));
    for ((own, copy), old) in
        whole.as_flattened().iter().zip(copies.as_flattened()).zip(triangles(&ball).as_flattened())
    {
        assert!(own.distance(*copy) < 1e-6 && (own == old) == (old.z <= 0.5));
    }
}

fn harmonic_fills_in_any_attribute(job: &mut Job) {
    // Linear functions are harmonic on any flat mesh, even one with a face that has no area.
    let sheet = grid([12, 12], false, |x, y| {
        dvec3(x - 2.0 * y + if (x, y) == (5.0, 5.0) { 1.0 } else { 0.0 }, y, 0.0)
    });
    let on_rim = |point: DVec3| {
        [0.0, 11.0].iter().any(|&end| point.y == end || point.x + 2.0 * point.y == end)
    };
    let mesh = selecting(
        &merged(&[sheet, edited(&sphere(1.0, 0), &["transform translate=0.3,0.5,0"])]),
        on_rim,
    );
    let linear = |point: DVec3| [0.0, 1.0, 2.0, 3.0, 4.0].map(|i| (i * point.x - point.y) as f32);
    let given = points(&mesh)
        .into_iter()
        .enumerate()
        .map(|(v, point)| if on_rim(point) || v >= 144 { linear(point) } else { [f32::NAN; 5] });
    let outcome = outcome_on(
        job,
        &with(mesh.clone(), Attribute::new(Domain::Vertex, "wide", given.collect())),
        "harmonic attribute=wide",
    );
    assert_close(
        &outcome.mesh,
        "wide",
        points(&mesh).into_iter().flat_map(linear).map(f64::from),
        1e-4,
    );
    assert_eq!(outcome.warnings[0].element, Some((Domain::Vertex, 144)));

    // Between two parallels of a sphere it is linear in the inverse hyperbolic tangent of the height.
    let ball = edited(&selecting(&sphere(1.0, 4), |point| point.z.abs() > 0.8), &["unweld"]);
    let potential = |point: &DVec3| point.z.clamp(-0.99, 0.99).atanh();
    let given = points(&ball)
        .iter()
        .map(|point| if point.z.abs() > 0.8 { potential(point) } else { 9.0 })
        .collect();
    let filled = run(
        job,
        &with(ball.clone(), Attribute::new(Domain::Vertex, "value", given)),
        "harmonic attribute=value",
    );
    for (point, found) in points(&ball).iter().zip(values::<f64>(&filled, "value")) {
        assert_near(found, potential(point), 0.005);
    }
    assert_mentions(
        &refusal(job, &plane(3), "harmonic attribute=position"),
        &["nothing is selected"],
    );
}
