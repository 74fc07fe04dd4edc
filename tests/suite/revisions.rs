//! Timing and comparing the revisions of a kernel.

use egui::{Key, Modifiers};
use meshlens::document::BackendChoice;

use crate::driver::Window;
use crate::support::{assert_mentions, values};

in_both_windows!(two_revisions_are_timed_and_compared);

fn squaring(square: &str) -> String {
    format!(
        "In<Vertex, float3> position; Out<Vertex, float> y;
FOR_EACH(V, v) {{
    float x = position[v].x;
    y[v] = {square};
}}\n"
    )
}

fn two_revisions_are_timed_and_compared(mut window: Window) {
    for square in ["fabsf(x) * fabsf(x)", "x * x"] {
        window.write_and_run(&squaring(square));
        window.press(Modifiers::COMMAND, Key::B);
    }
    let measured = window.workspace().records.measurements.clone();
    assert_eq!(Vec::from_iter(measured.iter().map(|own| own.revision)), [Some(1), Some(2)]);
    window.follow("Changes in revision 2");
    assert!(window.shows_text("-     y[v] = fabsf(x) * fabsf(x);"));
    assert!(window.shows_text("4 +     y[v] = x * x;"));
    window.key(Key::Escape);

    match (&measured[1].passes[..], window.backend) {
        ([], BackendChoice::Cpu) => {}
        ([pass], BackendChoice::Cuda) => {
            assert!((4..=32).contains(&pass.registers) && pass.occupancy == 1.0, "{pass}");
            assert_eq!((pass.spill_bytes, pass.local_bytes, pass.shared_bytes), (Some(0), 0, 0));
            assert_mentions(&pass.ptx, &["// 4: y[v] = x * x;", "mul.f32"]);
            assert!(window.shows_text("100% occupancy"));
        }
        (passes, _) => panic!("{passes:?}"),
    }

    let compare = |window: &mut Window, revision| {
        window.click("Compare with…");
        window.click(&format!("the result of revision {revision}"));
    };
    compare(&mut window, 1);
    assert_eq!((window.last_message(), window.steps()), ("vertex.y is identical in both runs", 2));
    window.write_and_run(&squaring("x + x"));
    compare(&mut window, 2);
    assert_mentions(window.last_message(), &["differs at 2 of 4 vertices"]);
    assert_eq!(values::<f64>(window.mesh(), "y_difference"), [0., 3., 3., 0.]);
}
