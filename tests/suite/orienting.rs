//! `orient`.

use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{sphere, torus, wheel};
use crate::support::*;

#[test]
fn orient_turns_closed_parts_outwards() {
    let ring = torus();
    let turn =
        |(&[a, b, c], word): (&[u32; 3], u32)| if word % 4 > 0 { [a, c, b] } else { [a, b, c] };
    let mixed =
        with_faces(&ring, ring.topology().faces().iter().zip(words(18_000)).map(turn).collect());
    let owners: Vec<_> = mixed.topology().faces().as_flattened().to_vec();
    let oriented =
        edited(&with(mixed, Attribute::new(Domain::Corner, "owner", owners)), &["orient"]);
    assert_eq!(oriented.topology().faces(), ring.topology().faces());
    assert_eq!(values::<u32>(&oriented, "owner"), ring.topology().faces().as_flattened());
    let band = with_faces(&wheel(4), (0..5).map(|i| [i, (i + 1) % 5, (i + 2) % 5]).collect());
    assert_mentions(&warnings(&band, "orient"), &["one side"]);
}

/// With about half of its faces turned over.
pub fn miswound(mesh: &Mesh) -> Mesh {
    let faces = mesh.topology().faces();
    let turn =
        |(&[a, b, c], word): (&[u32; 3], u32)| if word % 2 > 0 { [a, c, b] } else { [a, b, c] };
    with_faces(mesh, faces.iter().zip(words(faces.len())).map(turn).collect())
}

fn ball(radius: f64, x: f64) -> Mesh {
    edited(&sphere(radius, 2), &[&format!("transform translate={x},0,0")])
}

#[test]
fn a_cavity_faces_inwards() {
    let hollow = case("hollow.obj");
    for mesh in [miswound(&hollow), hollow.clone()] {
        assert_near(volume(&edited(&mesh, &["orient"])), 1000.0 - 512.0, 1e-9);
    }
    assert_near(volume(&edited(&hollow, &["orient reverse=true"])), -488.0, 1e-9);
}

#[test]
fn nested_shells_alternate_and_parts_that_only_meet_do_not() {
    let unit = volume(&sphere(1.0, 2));
    for (parts, expected) in [
        (vec![ball(1.0, 0.0), ball(4.0, 0.0), ball(2.0, 0.0), ball(3.0, 0.0)], 44.0 * unit),
        (vec![ball(4.0, 0.0), ball(1.0, 2.0), ball(1.0, -2.0), ball(1.0, 9.0)], 63.0 * unit),
        // One passes through the other's wall, and one lies in the hole of a ring.
        (
            vec![ball(4.0, 0.0), edited(&ball(1.0, 2.5), &["transform translate=0,2.5,0"])],
            65.0 * unit,
        ),
        (vec![torus(), ball(0.5, 0.0)], volume(&torus()) + unit / 8.0),
        (vec![torus(), ball(0.5, 3.0)], volume(&torus()) - unit / 8.0),
    ] {
        assert_near(volume(&edited(&miswound(&merged(&parts)), &["orient"])), expected, 1e-3);
    }
}
