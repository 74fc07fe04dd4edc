//! Each edit that runs on both back ends, against its definition worked out by brute force.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use meshlens::compute::Job;
use meshlens::glam::{DQuat, DVec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{book, plane, sphere, wheel};
use crate::support::*;

on_both_backends!(
    components_and_health,
    weld_joins_the_first_earlier_survivor,
    clean_and_delete,
    split_copies_each_later_fan,
    orient_goes_with_the_majority,
    selections,
    convert_takes_means_and_commonest_values,
    subdivide_by_midpoints_and_by_loop,
    transform_moves_what_is_selected,
    partition_splits_at_medians,
    extreme_meshes,
);

type Face = [u32; 3];

fn faces(mesh: &Mesh) -> Vec<Face> {
    mesh.topology().faces().to_vec()
}

fn those(count: usize, test: impl Fn(usize) -> bool) -> Vec<u32> {
    (0..count as u32).filter(|&index| test(index as usize)).collect()
}

fn sides([a, b, c]: Face) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn key([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

fn repeats([a, b, c]: Face) -> bool {
    a == b || b == c || c == a
}

/// By edge, in the order of the edges.
fn faces_on(faces: &[Face]) -> BTreeMap<[u32; 2], BTreeSet<usize>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for (number, &face) in faces.iter().enumerate() {
        sides(face)
            .into_iter()
            .for_each(|side| _ = found.entry(key(side)).or_default().insert(number));
    }
    found
}

/// For each item its group under `touch`, numbered in order of first appearance.
fn groups(count: usize, touch: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let (mut labels, mut next) = (vec![usize::MAX; count], 0);
    for first in 0..count {
        let mut open = Vec::from_iter((labels[first] == usize::MAX).then_some(first));
        next += open.len();
        while let Some(item) = open.pop() {
            labels[item] = next - 1;
            for other in (0..count).filter(|&other| touch(item, other)) {
                if labels[other] == usize::MAX {
                    labels[other] = next - 1;
                    open.push(other);
                }
            }
        }
    }
    labels
}

fn parts(faces: &[Face]) -> Vec<usize> {
    groups(faces.len(), |a, b| faces[a].iter().any(|vertex| faces[b].contains(vertex)))
}

/// With each element's number as `id` in every domain.
fn numbered(mesh: Mesh) -> Mesh {
    Domain::ALL.into_iter().fold(mesh, |mesh, domain| {
        let numbers = Vec::from_iter(0..mesh.count(domain) as u32);
        with(mesh, Attribute::new(domain, "id", numbers))
    })
}

/// The dirty meshes. Every other one is counted only after the job has built its edges.
fn meshes(job: &mut Job) -> Vec<Mesh> {
    let prepare = |(turn, mesh): (usize, Mesh)| {
        if turn % 2 == 1 {
            run(job, &mesh, "edge_length");
        }
        numbered(mesh)
    };
    dirty_meshes(50).enumerate().map(prepare).collect()
}

/// On a lattice, so that vertices coincide and distances tie.
fn snapped(mesh: &Mesh) -> Mesh {
    let lattice = points(mesh).into_iter().map(|p| ((p * 2.0).round() / 2.0).as_vec3()).collect();
    with(mesh.clone(), Attribute::new(Domain::Vertex, "position", lattice))
}

/// That `new` has these vertices and faces of `old`, whose vertices went to `target`, and their values.
#[track_caller]
fn assert_subset(
    old: &Mesh,
    new: &Mesh,
    [vertices, kept]: [&[u32]; 2],
    target: impl Fn(u32) -> u32,
) {
    let place = |vertex| vertices.binary_search(&target(vertex)).unwrap() as u32;
    let old_faces = faces(old);
    assert_eq!(
        faces(new),
        Vec::from_iter(kept.iter().map(|&face| old_faces[face as usize].map(place)))
    );
    assert_eq!([values::<u32>(new, "vertex.id"), values(new, "face.id")], [vertices, kept]);
    let corners = kept.iter().flat_map(|face| [0, 1, 2].map(|i| 3 * face + i));
    assert_eq!(values::<u32>(new, "corner.id"), Vec::from_iter(corners));
    let (old_points, old_edges) = (points(old), edges_of(old));
    assert_eq!(points(new), Vec::from_iter(vertices.iter().map(|&v| old_points[v as usize])));
    let ends = |edge: u32| key(old_edges[edge as usize].map(place));
    assert_eq!(Vec::from_iter(values(new, "edge.id").into_iter().map(ends)), edges_of(new));
}

/// For each corner its fan, given which edges join the corners at their ends.
fn fans(faces: &[Face], joins: impl Fn([u32; 2]) -> bool) -> Vec<usize> {
    let corners = faces.as_flattened();
    let share = |a: usize, b: usize| {
        let is_shared = |side: &[u32; 2]| sides(faces[b / 3]).map(key).contains(side);
        let mut shared = sides(faces[a / 3]).map(key).into_iter().filter(is_shared);
        shared.any(|side| side.contains(&corners[a]) && joins(side))
    };
    groups(corners.len(), |a, b| corners[a] == corners[b] && (a / 3 == b / 3 || share(a, b)))
}

fn components_and_health(job: &mut Job) {
    for mesh in meshes(job) {
        let (faces, vertices) = (faces(&mesh), mesh.count(Domain::Vertex));
        let parts = parts(&faces);
        let labels = values::<i32>(&run(job, &mesh, "components"), "component");
        assert!(labels.iter().map(|&label| label as usize).eq(parts.iter().copied()));

        let on_edges = Vec::from_iter(faces_on(&faces));
        let edges =
            |test: &dyn Fn(usize) -> bool| those(on_edges.len(), |e| test(on_edges[e].1.len()));
        let is_miswound = |edge: usize| {
            let (ends, on) = &on_edges[edge];
            let own = on.iter().filter(|&&face| !repeats(faces[face]));
            let ways = Vec::from_iter(own.map(|&face| sides(faces[face]).contains(ends)));
            on.len() == 2 && ways.len() == 2 && ways[0] == ways[1]
        };
        let fans = fans(&faces, |_| true);
        let fans_at = |vertex: usize| {
            let at = faces.as_flattened().iter().zip(&fans).filter(|at| *at.0 as usize == vertex);
            BTreeSet::from_iter(at.map(|at| at.1)).len()
        };
        let sorted = Vec::from_iter(faces.iter().map(|&(mut face)| {
            face.sort();
            face
        }));
        let size = |part: &usize| parts.iter().filter(|&own| own == part).count();
        let largest = BTreeSet::from_iter(parts.clone()).into_iter().rev().max_by_key(size);
        let expected = [
            edges(&|count| count == 1),
            edges(&|count| count > 2),
            those(vertices, |vertex| fans_at(vertex) > 1),
            Vec::new(),
            those(vertices, |vertex| fans_at(vertex) == 0),
            those(faces.len(), |face| sorted[..face].contains(&sorted[face])),
            those(faces.len(), |face| repeats(faces[face])),
            those(on_edges.len(), is_miswound),
            those(faces.len(), |face| Some(parts[face]) != largest),
            Vec::new(),
        ];
        for (line, expected) in mesh.examine(job).unwrap().lines.iter().zip(expected) {
            assert_eq!(line.elements.host::<u32>().unwrap(), expected, "{} of {faces:?}", line.key);
        }
        let measures = mesh.measures().unwrap();
        assert_eq!(measures.boundary_edges, edges(&|count| count == 1).len());
        assert_eq!(measures.nonmanifold_edges, edges(&|count| count > 2).len());
        assert_near(measures.area, area(&mesh), 1e-9);

        let mesh = snapped(&mesh);
        let (points, report) = (points(&mesh), mesh.examine(job).unwrap());
        let duplicates = those(vertices, |vertex| points[..vertex].contains(&points[vertex]));
        assert_eq!(report.lines[3].elements.host::<u32>().unwrap(), duplicates);
    }
}

fn weld_joins_the_first_earlier_survivor(job: &mut Job) {
    // The sheet has long chains of vertices that wait on each other, and the cloud crowds its cells.
    let crowd = Vec::from_iter((0..3000).map(|i| [i as f32 / 3000.0, 0.0, 0.0]));
    let others = [plane(80), Mesh::new(crowd, Vec::new()).unwrap()].map(numbered);
    let lattices = Vec::from_iter(meshes(job).iter().map(snapped));
    for mesh in lattices.iter().chain(&others) {
        for tolerance in [0.0, 0.5, 0.8, 1.0] {
            let (points, faces, mut survivors) = (points(mesh), faces(mesh), Vec::<u32>::new());
            let mut target = Vec::new();
            for (vertex, point) in (0..).zip(&points) {
                let is_near = |&other: &u32| points[other as usize].distance(*point) <= tolerance;
                let earlier = survivors.iter().copied().find(is_near);
                survivors.extend(earlier.is_none().then_some(vertex));
                target.push(earlier.unwrap_or(vertex));
            }
            let target = |vertex: u32| target[vertex as usize];
            let kept = those(faces.len(), |f| repeats(faces[f]) || !repeats(faces[f].map(target)));
            let weld = format!("weld tolerance={tolerance}");
            if kept.is_empty() && !faces.is_empty() {
                assert_mentions(&refusal(job, mesh, &weld), &["no face would be left"]);
            } else {
                assert_subset(mesh, &run(job, mesh, &weld), [&survivors, &kept], target);
            }
        }
    }
}

fn clean_and_delete(job: &mut Job) {
    for mesh in meshes(job) {
        let (faces, count) = (faces(&mesh), mesh.count(Domain::Vertex));
        let mut check = |mesh: &Mesh, operator, kept: Vec<u32>, stays: &dyn Fn(u32) -> bool| {
            let is_used = |vertex| kept.iter().any(|&face| faces[face as usize].contains(&vertex));
            match those(count, |vertex| is_used(vertex as u32) || stays(vertex as u32)) {
                none if none.is_empty() => {
                    assert_mentions(&refusal(job, mesh, operator), &["nothing"])
                }
                vertices => {
                    assert_subset(mesh, &run(job, mesh, operator), [&vertices, &kept], |v| v)
                }
            }
        };
        let (on_edges, parts) = (faces_on(&faces), parts(&faces));
        let sets = Vec::from_iter(faces.iter().map(|&(mut face)| {
            face.sort();
            face
        }));
        let is_sound = |face: usize| !repeats(faces[face]) && !sets[..face].contains(&sets[face]);
        check(&mesh, "clean", those(faces.len(), is_sound), &|_| false);
        let is_needed = |face: usize| {
            let mut counts = sides(faces[face]).map(|side| on_edges[&key(side)].len());
            counts.sort();
            let size = parts.iter().filter(|&&part| part == parts[face]).count();
            size >= 3 && !(counts[1] == 1 && counts[2] > 2)
        };
        let only =
            "clean degenerate=false duplicate=false unreferenced=false fins=true min_faces=3";
        check(&mesh, only, those(faces.len(), is_needed), &|_| true);

        let edges = edges_of(&mesh);
        let is_stray = |vertex| !faces.as_flattened().contains(&vertex);
        for domain in [Domain::Vertex, Domain::Edge, Domain::Face] {
            let flags = Vec::from_iter((0..mesh.count(domain)).map(|i| i32::from(i % 5 == 0)));
            let is_kept = |face: usize| match domain {
                Domain::Vertex => faces[face].iter().all(|vertex| vertex % 5 != 0),
                Domain::Edge => {
                    let number = |side| edges.binary_search(&key(side)).unwrap();
                    sides(faces[face]).map(number).iter().all(|edge| edge % 5 != 0)
                }
                _ => !face.is_multiple_of(5),
            };
            if !flags.is_empty() {
                let selected = with(mesh.clone(), Attribute::new(domain, "selection", flags));
                let stays =
                    |v: u32| is_stray(v) && (domain != Domain::Vertex || !v.is_multiple_of(5));
                check(&selected, "delete", those(faces.len(), is_kept), &stays);
            }
        }
    }
}

fn split_copies_each_later_fan(job: &mut Job) {
    for mesh in meshes(job) {
        let (faces, new) = (faces(&mesh), run(job, &mesh, "split_nonmanifold"));
        let on_edges = faces_on(&faces);
        let fans = fans(&faces, |side| side[0] != side[1] && on_edges[&side].len() == 2);
        let mut sources = Vec::from_iter(0..mesh.count(Domain::Vertex) as u32);
        let (mut of_fan, mut taken) = (BTreeMap::new(), BTreeSet::new());
        let mut vertex_of = |(&vertex, fan): (&u32, usize)| {
            *of_fan.entry(fan).or_insert_with(|| {
                let is_first = taken.insert(vertex);
                sources.extend((!is_first).then_some(vertex));
                if is_first { vertex } else { sources.len() as u32 - 1 }
            })
        };
        let expected = Vec::from_iter(faces.as_flattened().iter().zip(fans).map(&mut vertex_of));
        assert_eq!(new.topology().faces().as_flattened(), expected, "{faces:?}");
        assert_eq!(values::<u32>(&new, "vertex.id"), sources);
    }
}

fn orient_goes_with_the_majority(job: &mut Job) {
    let moebius = Vec::from_iter((0..9).map(|i| [i, (i + 1) % 9, (i + 2) % 9]));
    let strip = numbered(with_faces(&sphere(1.0, 1), moebius));
    let turn =
        |(face, word): (Face, u32)| if word % 3 == 0 { [face[0], face[2], face[1]] } else { face };
    let sheet = faces(&plane(20)).into_iter().zip(words(722)).map(turn).collect();
    for mesh in meshes(job).into_iter().chain([strip, numbered(with_faces(&plane(20), sheet))]) {
        let faces = faces(&mesh);
        let mut on_edges = faces_on(&faces);
        on_edges.values_mut().for_each(|on| on.retain(|&face| !repeats(faces[face])));
        let (mut turns, mut is_closed) = (vec![None; faces.len()], vec![false; faces.len()]);
        for first in 0..faces.len() {
            let mut open = VecDeque::from_iter(turns[first].is_none().then_some(first));
            turns[first].get_or_insert(false);
            let (mut part, mut has_border) = (Vec::new(), false);
            while let Some(face) = open.pop_front() {
                part.push(face);
                for side in sides(faces[face]) {
                    let on = &on_edges[&key(side)];
                    let other = on
                        .iter()
                        .find(|&&other| other != face && on.len() == 2 && on.contains(&face));
                    has_border |= other.is_none();
                    if let Some(&other) = other.filter(|&&other| turns[other].is_none()) {
                        turns[other] =
                            turns[face].map(|own| own != sides(faces[other]).contains(&side));
                        open.push_back(other);
                    }
                }
            }
            let flips =
                2 * part.iter().filter(|&&face| turns[face] == Some(true)).count() > part.len();
            for face in part {
                (turns[face], is_closed[face]) = (turns[face].map(|own| own != flips), !has_border);
            }
        }
        let new = run(job, &mesh, "orient");
        let (found, corners) = (new.topology().faces(), values::<u32>(&new, "corner.id"));
        // Which way a closed part faces is tested on shapes that have an inside.
        for face in (0..faces.len()).filter(|&face| !is_closed[face]) {
            let order = if turns[face] == Some(true) { [0, 2, 1] } else { [0, 1, 2] };
            assert_eq!(found[face], order.map(|i| faces[face][i]), "{faces:?}");
            assert_eq!(corners[3 * face..][..3], order.map(|i| (3 * face + i) as u32));
        }
    }
    let ball = sphere(1.0, 4);
    let mixed =
        faces(&ball).into_iter().zip(words(2048)).map(|(face, word)| turn((face, word / 2)));
    let hollow = merged(&[with_faces(&ball, mixed.collect()), sphere(0.5, 2)]);
    assert_near(
        volume(&run(job, &hollow, "orient")),
        volume(&ball) - volume(&sphere(0.5, 2)),
        1e-9,
    );
}

fn vertices_of(mesh: &Mesh, domain: Domain) -> Vec<Vec<u32>> {
    match domain {
        Domain::Vertex => (0..mesh.count(domain) as u32).map(|vertex| vec![vertex]).collect(),
        Domain::Edge => edges_of(mesh).into_iter().map(Vec::from).collect(),
        Domain::Face => faces(mesh).into_iter().map(Vec::from).collect(),
        _ => faces(mesh).as_flattened().iter().map(|&vertex| vec![vertex]).collect(),
    }
}

fn selections(job: &mut Job) {
    for mesh in meshes(job).into_iter().filter(|mesh| mesh.count(Domain::Face) > 2) {
        let (faces, parts) = (faces(&mesh), parts(&faces(&mesh)));
        for domain in [Domain::Vertex, Domain::Edge, Domain::Face] {
            let elements = vertices_of(&mesh, domain);
            let last = elements.len() / 4;
            let selected = run(job, &mesh, &format!("select attribute={domain}.id max={last}"));
            let own = BTreeSet::from_iter(elements[..=last].concat());
            let touches = |vertices: &[u32]| vertices.iter().any(|vertex| own.contains(vertex));
            let touched = Vec::from_iter((0..faces.len()).filter(|&face| touches(&faces[face])));
            let ring = BTreeSet::from_iter(touched.iter().flat_map(|&face| faces[face]));
            let reached = BTreeSet::from_iter(touched.iter().map(|&face| parts[face]));
            let linked = (0..faces.len()).filter(|&face| reached.contains(&parts[face]));
            let linked = BTreeSet::from_iter(linked.flat_map(|face| faces[face]));
            let is_grown = |i: usize| {
                touches(&elements[i]) || domain == Domain::Vertex && ring.contains(&(i as u32))
            };
            let more =
                format!("select_elements indices={last}-{},0 mode=subtract", elements.len() - 1);
            let cases: [(&str, &dyn Fn(usize) -> bool); 5] = [
                ("selection action=keep", &|i| i <= last),
                ("selection action=invert", &|i| i > last),
                ("selection action=grow", &is_grown),
                ("selection action=component", &|i| i <= last || linked.contains(&elements[i][0])),
                (&more, &|i| 0 < i && i < last),
            ];
            for (operator, is_selected) in cases {
                let result = run(job, &selected, operator);
                let flags = values::<i32>(&result, &format!("{domain}.selection"));
                let expected = those(elements.len(), is_selected);
                assert_eq!(those(flags.len(), |i| flags[i] == 1), expected, "{operator}");
                let ends = expected.iter().flat_map(|&i| elements[i as usize].clone());
                let flags = values::<i32>(&result, "vertex.selection");
                assert!(
                    those(flags.len(), |i| flags[i] == 1).into_iter().eq(BTreeSet::from_iter(ends))
                );
            }
        }
    }
}

fn convert_takes_means_and_commonest_values(job: &mut Job) {
    for mesh in meshes(job).into_iter().step_by(2).chain([numbered(book(70))]) {
        let (faces, edges) = (faces(&mesh), edges_of(&mesh));
        // The vertex, edge, face and corner that meet at each end of each side.
        let mut meetings = Vec::new();
        for (side, ends) in faces.iter().flat_map(|&face| sides(face)).enumerate() {
            let edge = edges.binary_search(&key(ends)).unwrap();
            let corners = [side, side / 3 * 3 + (side + 1) % 3];
            meetings.extend([0, 1].map(|end| [ends[end] as usize, edge, side / 3, corners[end]]));
        }
        for (from, to) in Domain::ALL.into_iter().flat_map(|a| Domain::ALL.map(|b| (a, b))) {
            let labels = Vec::from_iter(words(mesh.count(from)).iter().map(|w| (w % 4) as i32 - 2));
            let floats = labels.iter().map(|&label| label as f32).collect();
            let mesh = with(mesh.clone(), Attribute::new(from, "a", labels.clone()));
            let mut mesh = with(mesh, Attribute::new(from, "b", floats));
            let mut touching = vec![BTreeSet::new(); mesh.count(to)];
            meetings.iter().for_each(|at| _ = touching[at[to as usize]].insert(at[from as usize]));
            let near = touching.iter().map(|set| Vec::from_iter(set.iter().map(|&i| labels[i])));
            if from != to {
                for name in ["a", "b"] {
                    mesh = run(job, &mesh, &format!("convert attribute={from}.{name} domain={to}"));
                }
                let commonest = |all: Vec<i32>| {
                    let count =
                        |label: &&i32| (all.iter().filter(|own| own == label).count(), -**label);
                    all.iter().max_by_key(count).copied().unwrap_or(0)
                };
                assert!(
                    values::<i32>(&mesh, &format!("{to}.a"))
                        .into_iter()
                        .eq(near.clone().map(commonest))
                );
                let mean =
                    |all: Vec<i32>| f64::from(all.iter().sum::<i32>()) / all.len().max(1) as f64;
                assert_close(&mesh, &format!("{to}.b"), near.map(mean), 1e-6);
            }
        }
    }
}

fn subdivide_by_midpoints_and_by_loop(job: &mut Job) {
    for mesh in meshes(job).into_iter().chain([numbered(sphere(1.0, 2)), numbered(plane(5))]) {
        let (old, faces, edges) = (points(&mesh), faces(&mesh), edges_of(&mesh));
        let at = |vertex: u32| old[vertex as usize];
        let middle = |side| (old.len() + edges.binary_search(&key(side)).unwrap()) as u32;
        let children = faces.iter().flat_map(|&face @ [a, b, c]| {
            let [ab, bc, ca] = sides(face).map(middle);
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        });
        let copy = values::<[f32; 3]>(&mesh, "position");
        let new = run(
            job,
            &with(mesh.clone(), Attribute::new(Domain::Vertex, "copy", copy)),
            "subdivide",
        );
        assert_eq!(new.topology().faces(), Vec::from_iter(children));
        let midpoints =
            old.iter().copied().chain(edges.iter().map(|&[a, b]| at(a).midpoint(at(b))));
        for name in ["position", "copy"] {
            assert_close(&new, name, midpoints.clone().flat_map(|point| point.to_array()), 1e-6);
        }
        assert!(
            values::<u32>(&new, "face.id")
                .into_iter()
                .eq((0..4 * faces.len() as u32).map(|f| f / 4))
        );

        let proper = with_faces(&mesh, faces.into_iter().filter(|&face| !repeats(face)).collect());
        let (faces, on_edges) = (proper.topology().faces(), faces_on(proper.topology().faces()));
        let moved = (0..old.len() as u32).map(|vertex| {
            let ring = |is_inner: bool| -> Vec<DVec3> {
                let own = on_edges
                    .iter()
                    .filter(|(ends, on)| ends.contains(&vertex) && (on.len() == 2) == is_inner);
                own.map(|(&[a, b], _)| at(a ^ b ^ vertex)).collect()
            };
            match (ring(true), &ring(false)[..]) {
                (_, [a, b]) => 0.75 * at(vertex) + (a + b) / 8.0,
                (ring, []) if !ring.is_empty() => {
                    let n = ring.len() as f64;
                    let kept = 0.375 + (0.375 + (std::f64::consts::TAU / n).cos() / 4.0).powi(2);
                    kept * at(vertex) + (1.0 - kept) * ring.iter().sum::<DVec3>() / n
                }
                _ => at(vertex),
            }
        });
        let inserted = on_edges.iter().map(|(&[a, b], on)| {
            let apexes =
                on.iter().map(|&face| at(faces[face].iter().fold(a ^ b, |rest, v| rest ^ v)));
            let smooth = 0.375 * (at(a) + at(b)) + apexes.sum::<DVec3>() / 8.0;
            if on.len() == 2 { smooth } else { at(a).midpoint(at(b)) }
        });
        let expected = moved.chain(inserted).flat_map(|point| point.to_array());
        assert_close(&run(job, &proper, "subdivide scheme=loop"), "position", expected, 1e-5);
    }
}

fn transform_moves_what_is_selected(job: &mut Job) {
    let motion = "transform scale=2,1,-1 rotate=0,0,30 translate=1,2,3";
    for mesh in meshes(job) {
        let old = points(&mesh);
        for count in [old.len(), old.len() / 2].into_iter().filter(|&count| count > 0) {
            let selection = format!("select_elements indices=0-{}", count - 1);
            let start = if count < old.len() { run(job, &mesh, &selection) } else { mesh.clone() };
            let [low, high] =
                [DVec3::min, DVec3::max].map(|f| old[..count].iter().copied().reduce(f));
            let centre = low.unwrap().midpoint(high.unwrap());
            let turn = DQuat::from_rotation_z(30f64.to_radians());
            let moved =
                |point: &DVec3| turn * ((point - centre) * DVec3::new(2.0, 1.0, -1.0)) + centre;
            let moved = old[..count].iter().map(|point| moved(point) + DVec3::new(1.0, 2.0, 3.0));
            let new = run(job, &start, motion);
            for (found, expected) in
                points(&new).iter().zip(moved.chain(old[count..].iter().copied()))
            {
                assert!((found + new.origin()).distance(expected) < 1e-5);
            }
            let mirrored = |[a, b, c]: Face| if count == old.len() { [a, c, b] } else { [a, b, c] };
            assert!(faces(&new).into_iter().eq(faces(&mesh).into_iter().map(mirrored)));
        }
    }
}

fn partition_splits_at_medians(job: &mut Job) {
    fn order(vertices: &mut [u32], cuts: &[u32], points: &[DVec3]) {
        if cuts.len() <= 2 && vertices.len() <= 8 {
            return vertices.sort();
        }
        let own = || vertices.iter().map(|&vertex| points[vertex as usize].as_vec3());
        let [low, high] = [f32::INFINITY, f32::NEG_INFINITY].map(meshlens::glam::Vec3::splat);
        let extent = own().fold(high, |a, b| a.max(b)) - own().fold(low, |a, b| a.min(b));
        let along = |&vertex: &u32| points[vertex as usize][extent.max_position()];
        vertices.sort_by(|a, b| along(a).total_cmp(&along(b)).then(a.cmp(b)));
        let middle = cuts.len() / 2;
        let (count, halves) = match cuts.len() {
            ..=2 => (vertices.len() / 2, [&cuts[..0]; 2]),
            _ => ((cuts[middle] - cuts[0]) as usize, [&cuts[..=middle], &cuts[middle..]]),
        };
        let (lower, upper) = vertices.split_at_mut(count);
        order(lower, halves[0], points);
        order(upper, halves[1], points);
    }
    for mesh in meshes(job).into_iter().chain([plane(50), plane(90), book(3000)].map(numbered)) {
        let mut vertices = Vec::from_iter(0..mesh.count(Domain::Vertex) as u32);
        order(&mut vertices, mesh.topology().patch_offsets(Domain::Vertex), &points(&mesh));
        let places = BTreeMap::from_iter(vertices.iter().copied().zip(0u32..));
        let renumbered = faces(&mesh).into_iter().map(|face| face.map(|vertex| places[&vertex]));
        let mut expected = Vec::from_iter(renumbered.zip(0u32..));
        expected.sort_by_key(|(face, _)| face.iter().min().copied());
        let new = run(job, &mesh, "partition");
        assert_eq!(values::<u32>(&new, "vertex.id"), vertices);
        assert!(faces(&new).into_iter().zip(values(&new, "face.id")).eq(expected));
    }
}

fn extreme_meshes(job: &mut Job) {
    const CROWD: u32 = 100_000;
    const PARTS: u32 = 1_000_000;
    let corner =
        |i: u32| [(i / 3 % 1000 * 2 + i % 3 % 2) as f32, (i / 3000 * 2 + i % 3 / 2) as f32, 0.];
    let soup = (0..PARTS).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
    let soup = Mesh::new((0..3 * PARTS).map(corner).collect(), soup).unwrap();
    assert!(
        values::<i32>(&run(job, &soup, "components"), "component").into_iter().eq(0..PARTS as i32)
    );
    assert_eq!(run(job, &soup, "orient").topology().faces(), soup.topology().faces());
    // The boundary loops, non-manifold edges and components, and the vertices after splitting.
    for (mesh, expected) in [
        (soup, [PARTS, 0, PARTS, 3 * PARTS]),
        (wheel(CROWD), [1, 0, 1, CROWD + 1]),
        (book(CROWD), [CROWD - 1, 1, 1, 3 * CROWD]),
        (cloud(5), [0, 0, 0, 5]),
    ] {
        let lines = mesh.examine(job).unwrap().lines;
        let split = run(job, &mesh, "split_nonmanifold").count(Domain::Vertex);
        assert_eq!(
            [lines[0].count, lines[1].count, lines[8].count, split].map(|n| n as u32),
            expected
        );
    }
    for mesh in [wheel(CROWD), book(CROWD), cloud(5), cloud(0)] {
        let operators = [
            "components",
            "convert attribute=component domain=vertex",
            "selection action=all",
            "selection action=shrink",
            "selection action=invert",
            "selection action=component",
            "subdivide scheme=loop",
            "orient",
            "partition",
        ];
        let new = operators.iter().fold(mesh.clone(), |mesh, operator| run(job, &mesh, operator));
        assert_eq!(new.count(Domain::Face), 4 * mesh.count(Domain::Face));
        assert_eq!(new.count(Domain::Vertex), mesh.count(Domain::Vertex) + edges_of(&mesh).len());
    }
}
