//! Scans with lambdas in a kernel and closures on the host, against a serial loop.

use meshlens::compute::{Cells, Job, Reduction, Scan, ScanKind, Segments};
use meshlens::mesh::query::VV;
use meshlens::mesh::{Attribute, Corner, Domain, MacroProperty, Vertex};

use crate::shapes::{plane, wheel};
use crate::support::*;

on_both_backends!(a_kernel_has_every_form_of_scan, wrong_segments_are_refused);

type Operation = (i32, fn(i32, i32) -> i32);
const PLUS: Operation = (0, i32::wrapping_add);
const OPERATIONS: [(Reduction, Operation); 4] = [
    (Reduction::Plus, PLUS),
    (Reduction::Multiplies, (1, i32::wrapping_mul)),
    (Reduction::Min, (i32::MAX, i32::min)),
    (Reduction::Max, (i32::MIN, i32::max)),
];

/// `result` with the scan written over it, except where `fetch(segment, local, global)` is `None`.
fn serial(
    mut result: Vec<i32>,
    offsets: &[u32],
    (kind, (identity, combine)): (ScanKind, Operation),
    fetch: impl Fn(usize, usize, usize) -> Option<i32>,
) -> Vec<i32> {
    for (segment, ends) in offsets.windows(2).enumerate() {
        let mut total = identity;
        for (local, global) in (ends[0] as usize..ends[1] as usize).enumerate() {
            if let Some(value) = fetch(segment, local, global) {
                let next = combine(total, value);
                result[global] = if kind == ScanKind::Inclusive { next } else { total };
                total = next;
            }
        }
    }
    result
}

fn small_odd_numbers(count: usize) -> Vec<i32> {
    words(count).into_iter().map(|word| (word as i32 >> 24) | 1).collect()
}

fn a_kernel_has_every_form_of_scan(job: &mut Job) {
    use ScanKind::{Exclusive, Inclusive};
    for (mut mesh, kernel) in
        [square(), wheel(2731), plane(90)].into_iter().zip(either_way("scans"))
    {
        let count = mesh.count(Domain::Corner) as u32;
        let (x, cuts) =
            (small_odd_numbers(count as usize), [0, 1, count / 3, count / 3, count - 2, count]);
        for name in ["x", "copy"] {
            mesh.insert(Attribute::new(Domain::Corner, name, x.clone())).unwrap();
        }
        mesh.insert_macro(MacroProperty::new("cuts", &[6], cuts.to_vec()).unwrap());
        let result = run_kernel(job, &mesh, &kernel);

        let check =
            |name, offsets: &[u32], how, fetch: &dyn Fn(usize, usize, usize) -> Option<i32>| {
                let start = if name == "copy" { x.clone() } else { vec![0; x.len()] };
                assert!(
                    values::<i32>(&result, name) == serial(start, offsets, how, fetch),
                    "{name} of {count}"
                );
            };
        let (plain, sum) = (&|_, _, i: usize| Some(x[i]), (Inclusive, PLUS));
        check("whole", &[0, count], sum, plain);
        check(
            "by_face",
            &(0..=count).step_by(3).collect::<Vec<_>>(),
            (Inclusive, OPERATIONS[1].1),
            plain,
        );
        check("by_patch", mesh.context().prefix::<Corner>(), (Exclusive, PLUS), plain);
        check("least", &cuts, (Exclusive, OPERATIONS[2].1), plain);
        check("greatest", &cuts, (Inclusive, OPERATIONS[3].1), &|s, l, i| {
            Some(x[i] + s as i32 - l as i32)
        });
        check("copy", &cuts, sum, &|_, _, i| (x[i] > 0).then_some(x[i]));
        check("odd_only", &cuts, sum, &|_, local, i| (local % 2 == 1).then_some(x[i]));
        check("odd_segments", &cuts, sum, &|segment, _, i| (segment % 2 == 1).then_some(x[i]));
        check("ranged", &cuts, sum, &|segment, _, i| (1..4).contains(&segment).then_some(x[i]));
        check("listed", &cuts, (Exclusive, PLUS), &|segment, _, i| {
            (segment % 2 == 0).then_some(x[i])
        });

        let halves = values::<i32>(&result, "whole").into_iter().map(|sum| f64::from(sum) / 2.0);
        assert!(halves.eq(values::<f64>(&result, "wide")));
        assert!((0..count).map(|i| i as f32).eq(values::<f32>(&result, "counted")));
        let rings = mesh.context().query::<VV>().unwrap();
        let totals = mesh
            .context()
            .map("totals", |v: Vertex| rings.of(v).iter().map(u32::from).sum::<u32>());
        assert_eq!(values::<u32>(&result, "ring_total"), totals.values::<u32>().unwrap());
    }
}

fn wrong_segments_are_refused(job: &mut Job) {
    for (head, complaint) in [
        ("Inclusive, Plus, offsets(0, 3, 2)", "never fall"),
        ("Inclusive, Plus, list(FV, 2)", "segment 2 is listed"),
        ("Inclusive, Plus, range(FV, 1, 3)", "within the 2 segments"),
        ("Inclusive, Plus, rows", "gives no segments"),
        ("Inclusive, Sum, V", "Plus, Multiplies, Min, Max"),
    ] {
        let source = format!("SCAN({head}, [](int) {{ return 1; }}, [](int, int) {{}});");
        assert_mentions(&kernel_refusal(job, &square(), &source), &[complaint]);
    }
}

#[test]
fn the_host_has_every_form_of_scan() {
    let x = small_odd_numbers(50_000);
    let offsets = [0, 0, 5, 16_383, 16_384, 16_385, 16_385, 49_999, 50_000];
    let segments = Segments::new(offsets.into()).unwrap();
    for (turn, (reduction, operation)) in OPERATIONS.into_iter().cycle().take(8).enumerate() {
        let kind = [ScanKind::Inclusive, ScanKind::Exclusive][turn / 4];
        let all = || Scan::new(&segments, kind, reduction);
        type TakesPart = fn(usize, usize) -> bool;
        let forms: [(Scan, TakesPart); 5] = [
            (all(), |_, _| true),
            (all().range(2..7), |segment, _| (2..7).contains(&segment)),
            (all().list(&[6, 1, 6, 0]).only_segments(|segment| segment > 1), |segment, _| {
                segment == 6
            }),
            (all().only_segments(|segment| segment % 2 == 0), |segment, _| segment % 2 == 0),
            (all().only_elements(|_, local, _| local % 3 > 0), |_, local| local % 3 > 0),
        ];
        for (scan, takes_part) in forms {
            let cells = Cells::<i32>::from(&x[..]);
            let fetch = |segment, local, global| cells.get(global) + 2 * (segment + local) as i32;
            scan.run_with_places(fetch, |global, total| cells.set(global, total)).unwrap();
            let fetch = |s, l, i: usize| takes_part(s, l).then_some(x[i] + 2 * (s + l) as i32);
            assert!(cells.to_vec() == serial(x.clone(), &offsets, (kind, operation), fetch));
        }
    }
}
