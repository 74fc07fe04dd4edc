//! Macro properties, against the same operations done one after another.

use meshlens::compute::Job;
use meshlens::kernel::Kernel;
use meshlens::mesh::{MacroProperty, MacroValue, Mesh};

use crate::support::*;

on_both_backends!(
    every_atomic_acts_as_in_some_serial_order,
    the_host_writes_and_a_kernel_reads,
    misuse_names_the_property,
);

fn entries<T: MacroValue>(mesh: &Mesh, name: &str) -> Vec<T> {
    mesh.macro_property(name).unwrap().values().unwrap().to_vec()
}

fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort();
    values
}

fn every_atomic_acts_as_in_some_serial_order(job: &mut Job) {
    for (count, kernel) in [300, 1024, 20_001u32].into_iter().zip(either_way("atomics")) {
        // The second run must start afresh.
        let once = run_kernel(job, &cloud(count as usize), &kernel);
        let mesh = &run_kernel(job, &once, &kernel);
        let (mut ints, mut floats, mut longs, mut wide) =
            ([0; 7], [0f32; 7], [0u64; 2], [0u32; 10_000]);
        let mut cube = [[[[0u32; 5]; 4]; 3]; 2];
        for i in 0..count as usize {
            ints[i % 7] += i as i32;
            ints[0] -= 1;
            floats[i % 7] += 0.5;
            longs[i % 2] += 1 << 33;
            wide[i % 10_000] += 2;
            cube[i % 2][i % 3][i % 4][i % 5] += 1;
        }
        assert_eq!(entries::<i32>(mesh, "ints"), ints);
        assert_eq!(entries::<f32>(mesh, "floats"), floats);
        assert_eq!(entries::<u64>(mesh, "longs"), longs);
        assert_eq!(entries::<u32>(mesh, "wide"), wide);
        assert_eq!(entries::<u32>(mesh, "cube"), cube.as_flattened().as_flattened().as_flattened());
        assert_eq!(mesh.macro_property("cube").unwrap().get(&[1, 2, 3, 4]), Ok(cube[1][2][3][4]));
        assert_eq!(entries::<u32>(mesh, "unsigneds"), [(3 * count).wrapping_neg()]);
        assert_eq!(entries::<f64>(mesh, "doubles"), [-0.25 * f64::from(count)]);

        let tickets = values::<[u32; 4]>(mesh, "tickets");
        for (i, first) in [0, 1, 0, 1].into_iter().enumerate() {
            let steps = tickets
                .iter()
                .map(|ticket| if i < 2 { ticket[i] } else { ticket[i].wrapping_neg() });
            assert!(sorted(steps).into_iter().eq(first..first + count), "{i}");
        }
        assert!(values::<u32>(mesh, "later").into_iter().eq(count..2 * count));
        // Each `++` comes after its own `+= 2`, and after as many as there were `++` before it.
        assert!(
            sorted(values::<u32>(mesh, "seen"))
                .into_iter()
                .zip(0..)
                .all(|(seen, turn)| seen >= 3 * turn + 2)
        );
        assert_eq!(entries::<u32>(mesh, "mixed"), [3 * count]);

        let last = count as i32 - 101;
        assert!(values::<i32>(mesh, "is_new_value").iter().all(|&holds| holds == 1));
        assert_eq!(entries::<i32>(mesh, "int_ends"), [-100, last]);
        assert_eq!(entries::<u32>(mesh, "unsigned_ends"), [5, count + 4]);
        assert_eq!(entries::<u64>(mesh, "long_ends"), [1 << 32, u64::from(count) << 32]);
        assert_eq!(entries::<f32>(mesh, "float_ends"), [-100., last as f32]);
        assert_eq!(entries::<f64>(mesh, "double_ends"), [-50., f64::from(last) / 2.0]);

        assert_eq!(values::<i32>(mesh, "wins").iter().sum::<i32>(), 4);
        assert_eq!(entries::<u16>(mesh, "short_locks"), [0, 7, 0]);
        assert_eq!(entries::<u64>(mesh, "long_lock"), [7 << 40]);
        let passed_on = values::<f64>(mesh, "received").into_iter().chain(entries(mesh, "baton"));
        assert!(sorted(passed_on.map(|value| value as i32)).into_iter().eq(-1..count as i32));
        assert_eq!(entries::<f32>(mesh, "pair"), [1., 2.]);
    }
}

fn the_host_writes_and_a_kernel_reads(job: &mut Job) {
    let source = "ReadOnlyMacro<float, 2, 2> table; Out<Vertex, float> x;
        FOR_EACH(V, v) { float plain = table[0][0]; x[v] = plain + (table[v.id / 2][v.id % 2] - 1); }";
    let mut table = MacroProperty::new("table", &[2, 2], vec![10f32, 20., 30., 40.]).unwrap();
    table.set(&[1, 0], 5f32).unwrap();
    let mut mesh = square();
    assert_mentions(&kernel_refusal(job, &mesh, source), &["no macro.table"]);
    mesh.insert_macro(MacroProperty::new("table", &[4], vec![0f32; 4]).unwrap());
    assert_mentions(&kernel_refusal(job, &mesh, source), &["f32[2][2]", "macro.table is f32[4]"]);
    mesh.insert_macro(table);
    let result = run_kernel(job, &mesh, &Kernel::from_source("read", source).unwrap());
    assert_eq!(values::<f32>(&result, "x"), [19., 29., 14., 49.]);
}

fn misuse_names_the_property(job: &mut Job) {
    for (declaration, body, complaint) in [
        ("Macro<int, 4>", "m[v.id] += 1;", "the index 4, but it is i32[4]; first at vertex 4"),
        (
            "Macro<int, 9, 2>",
            "m[0][1 - int(v.id)].max(1);",
            "the index -1, but it is i32[9][2]; first at vertex 2",
        ),
        ("Macro<int, 4>", "m[1][1] += 1;", "too many indices"),
        ("Macro<int, 4, 4>", "m[1] += 1;", "too few indices"),
        ("Macro<int>", "x[v] = m; m += 1;", "both reads and writes"),
        (
            "Macro<int>",
            "if (v.id == 0) m.max(1); if (v.id == 9000) x[v] = m + 1;",
            "both reads and writes",
        ),
        ("Macro<int>", "m = 1;", "use exchange"),
        ("Macro<int>", "m++;", "need uint32_t"),
        ("Macro<float>", "m.CAS(0, 1);", "CAS needs"),
        ("Macro<uint16_t>", "m += 1;", "holds uint16_t"),
        ("Macro<uint16_t>", "m.exchange(1);", "32 or 64 bits"),
        ("Macro<bool>", "", "cannot hold `bool`"),
        ("Macro<int, 0>", "", "the size `0`"),
        ("Macro<int, 2, 2, 2, 2, 2>", "", "up to 4 dimensions"),
        ("Macro<int, 100000, 100000>", "", "268435456 entries"),
        ("ReadOnlyMacro<int>", "m += 1;", "read-only"),
    ] {
        let source = format!("{declaration} m; Out<Vertex, int> x; FOR_EACH(V, v) {{ {body} }}");
        let message = kernel_refusal(job, &cloud(10_000), &source);
        assert_mentions(&message.replace("`m`", "m"), &["macro property m", complaint]);
    }
}
