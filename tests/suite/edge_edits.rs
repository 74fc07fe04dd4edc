//! `split_edges`, `collapse_edges` and `flip_edges`.

use std::collections::BTreeSet;

use meshlens::compute::Job;
use meshlens::glam::dvec3;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;

use crate::shapes::{book, grid, plane, sphere, torus};
use crate::support::*;

on_both_backends!(
    every_chosen_edge_is_split,
    flips_go_as_if_one_by_one,
    collapses_go_as_if_one_by_one,
    refusals_are_counted_by_cause,
    the_example_refines_where_the_surface_bends,
);

/// About a third of the edges are chosen, and no two have the same priority.
fn with_choice(mesh: Mesh) -> (Mesh, Vec<[u32; 2]>) {
    let (edges, random) = (edges_of(&mesh), words(mesh.count(Domain::Edge)));
    let flags = random.iter().map(|word| i32::from(word % 3 == 0)).collect();
    let mut chosen = Vec::from_iter(random.iter().zip(edges).filter(|found| found.0 % 3 == 0));
    chosen.sort();
    let chosen = chosen.into_iter().map(|found| found.1).collect();
    let mesh = with(mesh, Attribute::new(Domain::Edge, "chosen", flags));
    (with(mesh, Attribute::new(Domain::Edge, "turn", random)), chosen)
}

fn with_note(job: &mut Job, mesh: &Mesh, operator: &str) -> (Mesh, String) {
    let outcome = operator.parse::<Invocation>().unwrap().run(job, mesh).unwrap();
    (outcome.mesh, outcome.notes[0].message.clone())
}

fn every_chosen_edge_is_split(job: &mut Job) {
    for old in [sphere(1.0, 3), plane(12), book(30)] {
        let (old, chosen) = with_choice(old);
        let (new, note) = with_note(job, &old, "split_edges where=chosen");
        assert_eq!(note, format!("split {} edges", chosen.len()));
        let (places, edges) = (points(&old), edges_of(&new));
        let added = &points(&new)[places.len()..];
        assert_eq!(added.len(), chosen.len());
        for ends in chosen {
            let middle = places[ends[0] as usize].midpoint(places[ends[1] as usize]);
            assert!(!edges.contains(&ends) && added.iter().any(|new| new.distance(middle) < 1e-6));
        }
        assert_near(area(&new), area(&old), 1e-4);
    }
    let selected = run(job, &square(), "select_elements domain=edge indices=1");
    assert_eq!(run(job, &selected, "split_edges").count(Domain::Face), 4);
    assert_mentions(&refusal(job, &square(), "split_edges"), &["nothing is selected", "`where`"]);
}

fn flips_go_as_if_one_by_one(job: &mut Job) {
    let (old, chosen) = with_choice(grid([30, 30], false, |x, y| dvec3(x - y / 2.0, y, 0.0)));
    let faces = old.topology().faces();
    let (mut expected, mut used) = (BTreeSet::from_iter(edges_of(&old)), BTreeSet::new());
    for [a, b] in chosen {
        let own =
            Vec::from_iter(faces.iter().filter(|face| face.contains(&a) && face.contains(&b)));
        if own.len() == 2 && own.iter().all(|&face| !used.contains(face)) {
            let [c, d] = [0, 1].map(|side| own[side].iter().sum::<u32>() - a - b);
            expected.remove(&[a, b]);
            expected.insert([c.min(d), c.max(d)]);
            used.extend(own.into_iter().copied());
        }
    }
    let (new, note) = with_note(job, &old, "flip_edges where=chosen priority=turn");
    assert_eq!(edges_of(&new), Vec::from_iter(expected));
    assert!(note.starts_with(&format!("flipped {} edges; refused", used.len() / 2)), "{note}");
}

fn collapses_go_as_if_one_by_one(job: &mut Job) {
    // Every edge of one row is chosen, so the priorities alone decide which pairs are merged.
    let old = grid([30, 5], false, |x, y| dvec3(x - y / 2.0, y, 0.0));
    let is_chosen = |ends: &[u32; 2]| ends.iter().all(|end| end % 5 == 2 && (5..145).contains(end));
    let (edges, turns) = (edges_of(&old), words(old.count(Domain::Edge)));
    let mut chosen = Vec::from_iter(turns.iter().zip(&edges).filter(|found| is_chosen(found.1)));
    chosen.sort();
    let (mut expected, mut used) = (points(&old), BTreeSet::new());
    for (_, &[a, b]) in chosen {
        if !used.contains(&a) && !used.contains(&b) {
            used.extend([a, b]);
            expected[a as usize] = expected[a as usize].midpoint(expected[b as usize]);
            expected[b as usize].x = f64::NAN;
        }
    }
    expected.retain(|point| point.is_finite());
    let flags = edges.iter().map(|ends| i32::from(is_chosen(ends))).collect();
    let old = with(old, Attribute::new(Domain::Edge, "chosen", flags));
    let old = with(old, Attribute::new(Domain::Edge, "turn", turns));
    assert_eq!(points(&run(job, &old, "collapse_edges where=chosen priority=turn")), expected);

    let (ring, _) = with_choice(torus());
    let coarser = run(job, &ring, "collapse_edges where=chosen");
    assert!(coarser.count(Domain::Face) < 13_000);
    assert_eq!(health(&coarser), health(&ring));
}

fn refusals_are_counted_by_cause(job: &mut Job) {
    let mut note = |mesh: &Mesh, operator: &str| {
        let all = run(job, mesh, "selection action=all");
        with_note(job, &all, operator).1
    };
    assert_eq!(
        note(&square(), "flip_edges"),
        "flipped 1 edge; refused 4 where it has only one face"
    );
    assert_mentions(
        &note(&book(3), "flip_edges"),
        &["flipped 0 edges", "refused 6 where it has only one", "refused 1 where it does not have"],
    );
    let faces = vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    let tetrahedron = Mesh::new(vec![[0.; 3], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]], faces);
    assert_mentions(
        &note(&tetrahedron.unwrap(), "collapse_edges"),
        &["collapsed 0 edges", "refused 6 where that would flatten"],
    );
}

fn the_example_refines_where_the_surface_bends(job: &mut Job) {
    let bump = |x: f64, y: f64| 3.0 * (-((x - 8.0).powi(2) + (y - 8.0).powi(2)) / 6.0).exp();
    let old = grid([30, 30], false, |x, y| dvec3(x, y, bump(x, y)));
    let curved = run(job, &old, "curvature");
    let chosen = run_kernel(job, &curved, &test_kernel("refine"));
    let added = points(&run(job, &chosen, "split_edges where=too_long")).split_off(900);
    assert!(added.len() > 50 && added.iter().all(|point| bump(point.x, point.y) > 0.02));
}
