//! Queries against their definitions, worked out by brute force.

use meshlens::compute::Job;
use meshlens::mesh::query::{self, TypedQuery};
use meshlens::mesh::{Domain, Face, Mesh, Query};
use proptest::prelude::*;

use crate::shapes::{book, wheel};
use crate::support::*;

on_both_backends!(
    all_nine_hold_on_dirty_meshes,
    oriented_forms_follow_the_fans_of_dirty_meshes,
    fans_are_walked_in_winding_order_however_they_are_stored,
    kernels_see_what_the_host_sees,
    crowded_vertices_and_edges_work_or_are_refused,
);

/// With every relation built by this job.
fn built(job: &mut Job, mesh: Mesh) -> Mesh {
    static KERNEL: std::sync::LazyLock<meshlens::kernel::Kernel> =
        std::sync::LazyLock::new(|| either_way("queries").next().unwrap());
    run_kernel(job, &mesh, &KERNEL)
}

type Lists = Vec<Vec<u32>>;

fn answers(mesh: &Mesh, query: Query) -> Lists {
    fn of<Q: TypedQuery>(mesh: &Mesh) -> Lists {
        let adjacency = mesh.context().query::<Q>().unwrap();
        let seeds = 0..mesh.context().get_num::<Q::Seed>();
        seeds.map(|seed| adjacency.of(seed.into()).iter().map(Into::into).collect()).collect()
    }
    macro_rules! dispatch {
        ($($name:ident)*) => {
            match query {
                $(Query::$name => of::<query::$name>(mesh),)*
                _ => unreachable!(),
            }
        };
    }
    dispatch!(VV VE VF EV EF EVDiamond FV FE FF OrientedVV OrientedVE OrientedVF)
}

/// Each side of the face: from, to, and the opposite vertex.
fn sides([a, b, c]: [u32; 3]) -> [[u32; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

fn places<T>(items: &[T], test: impl Fn(&T) -> bool) -> Vec<u32> {
    (0..).zip(items).filter(|(_, item)| test(item)).map(|(place, _)| place).collect()
}

fn diamond(faces: &[[u32; 3]], [low, high]: [u32; 2]) -> Vec<u32> {
    let opposites = |from, to| -> Vec<u32> {
        let side_of = |&face| sides(face).into_iter().find(|side| side[..2] == [from, to]);
        faces.iter().filter_map(side_of).map(|side| side[2]).collect()
    };
    let (up, down) =
        (opposites(low, high), if low == high { vec![] } else { opposites(high, low) });
    let slot = |own: &[u32], other: &[u32]| *own.first().or(other.get(1)).unwrap_or(&u32::MAX);
    vec![low, slot(&up, &down), high, slot(&down, &up)]
}

fn by_brute_force(mesh: &Mesh, query: Query) -> Lists {
    let (faces, edges) = (mesh.topology().faces(), &edges_of(mesh));
    let vertices = 0..mesh.count(Domain::Vertex) as u32;
    let ends = |[a, b, _]: [u32; 3]| [a.min(b), a.max(b)];
    let faces_on = |edge| places(faces, |&face| sides(face).map(ends).contains(&edge));
    match query {
        Query::VV => {
            let is_joined = |a: u32, b: u32| edges.binary_search(&ends([a, b, 0])).is_ok();
            vertices
                .clone()
                .map(|a| vertices.clone().filter(|&b| is_joined(a, b)).collect())
                .collect()
        }
        Query::VE => vertices.map(|v| places(edges, |edge| edge.contains(&v))).collect(),
        Query::VF => vertices.map(|v| places(faces, |face| face.contains(&v))).collect(),
        Query::EV => edges.iter().map(|edge| edge.to_vec()).collect(),
        Query::EF => edges.iter().map(|&edge| faces_on(edge)).collect(),
        Query::EVDiamond => edges.iter().map(|&edge| diamond(faces, edge)).collect(),
        Query::FV => faces.iter().map(|face| face.to_vec()).collect(),
        Query::FE => {
            let number = |side| edges.binary_search(&ends(side)).unwrap() as u32;
            faces.iter().map(|&face| sides(face).map(number).to_vec()).collect()
        }
        _ => {
            let beside = |(own, &face)| {
                let all = sides(face).into_iter().flat_map(|side| faces_on(ends(side)));
                all.filter(|&other| other != own).collect()
            };
            (0..).zip(faces).map(beside).collect()
        }
    }
}

/// Open fans first, each from where more faces start than end, and always on to the lowest face.
fn walked_fans(faces: &[[u32; 3]], vertex: u32) -> Vec<u32> {
    let around = places(faces, |face| face.contains(&vertex));
    let span =
        |face: u32| sides(faces[face as usize]).into_iter().find(|s| s[0] == vertex).unwrap();
    let count = |end: usize, at: u32| around.iter().filter(|&&face| span(face)[end] == at).count();
    let is_open = |&&face: &&u32| count(1, span(face)[1]) > count(2, span(face)[1]);
    let mut walked = Vec::new();
    for &first in around.iter().filter(is_open).chain(&around) {
        let mut next = Some(first).filter(|face| !walked.contains(face));
        while let Some(face) = next {
            walked.push(face);
            let follows = |other: &u32| !walked.contains(other) && span(*other)[1] == span(face)[2];
            next = around.iter().copied().find(follows);
        }
    }
    walked
}

fn all_nine_hold_on_dirty_meshes(job: &mut Job) {
    for mesh in dirty_meshes(60).map(|mesh| built(job, mesh)) {
        for &query in &Query::ALL[..9] {
            let faces = mesh.topology().faces();
            assert_eq!(
                answers(&mesh, query),
                by_brute_force(&mesh, query),
                "{query:?} of {faces:?}"
            );
        }
        let (context, edges) = (mesh.context(), edges_of(&mesh));
        let check = |Face(face), found: query::Neighbours<query::FE>| {
            for (i, [from, to, _]) in
                sides(mesh.topology().faces()[face as usize]).into_iter().enumerate()
            {
                let (edge, dir) = context.unpack_edge_dir(found.packed(i));
                assert_eq!(
                    (edges[edge.0 as usize], dir),
                    ([from.min(to), from.max(to)], (from > to).into())
                );
            }
        };
        context.for_each::<query::FE>(check).unwrap();
    }
}

fn oriented_forms_follow_the_fans_of_dirty_meshes(job: &mut Job) {
    for mesh in dirty_meshes(60).map(|mesh| built(job, mesh)) {
        let oriented =
            [Query::OrientedVV, Query::OrientedVE, Query::OrientedVF].map(|q| answers(&mesh, q));
        for (mut lists, plain) in
            oriented.clone().into_iter().zip([Query::VV, Query::VE, Query::VF])
        {
            lists.iter_mut().for_each(|list| list.sort());
            assert_eq!(lists, by_brute_force(&mesh, plain));
        }
        for (vertex, fan) in (0..).zip(&oriented[2]) {
            assert_eq!(*fan, walked_fans(mesh.topology().faces(), vertex));
        }
        for (vertex, (far_ends, edges)) in (0..).zip(oriented[0].iter().zip(&oriented[1])) {
            let joining =
                far_ends.iter().map(|&end| mesh.topology().find_edge(vertex, end).unwrap());
            assert_eq!(&joining.collect::<Vec<_>>(), edges);
        }
    }
}

fn fans_are_walked_in_winding_order_however_they_are_stored(job: &mut Job) {
    // Around vertex 0: an open fan, a single face, and a closed fan.
    let rims: [&[u32]; 3] = [&[5, 2, 9, 1], &[7, 3], &[4, 10, 6, 8, 4]];
    let wedges = rims.iter().flat_map(|rim| rim.windows(2)).map(|pair| [0, pair[0], pair[1]]);
    for stored in cases(50, Just(wedges.collect::<Vec<_>>()).prop_shuffle()) {
        let turned = stored.iter().enumerate().map(|(i, &face)| sides(face)[i % 3]).collect();
        let mesh = built(job, Mesh::new(vec![[0.; 3]; 11], turned).unwrap());
        let (ring, fan) =
            (&answers(&mesh, Query::OrientedVV)[0], &answers(&mesh, Query::OrientedVF)[0]);
        assert!(
            [[5, 2, 9, 1, 7, 3], [7, 3, 5, 2, 9, 1]].contains(&ring[..6].try_into().unwrap()),
            "{ring:?}"
        );
        assert!([4, 10, 6, 8, 4, 10, 6].windows(4).any(|turn| turn == &ring[6..]), "{ring:?}");
        let starts = fan.iter().map(|&face| stored[face as usize][1]);
        assert!(starts.eq(ring.iter().copied().filter(|end| ![1, 3].contains(end))));
    }
}

fn kernels_see_what_the_host_sees(job: &mut Job) {
    for (mesh, kernel) in dirty_meshes(40).zip(either_way("queries")) {
        let result = run_kernel(job, &mesh, &kernel);
        for &query in Query::ALL {
            let step = |sum: u32, &id: &u32| sum.wrapping_mul(1_000_003).wrapping_add(id);
            let digest = |list: &Vec<u32>| list.iter().fold(list.len() as u32, step);
            let expected: Vec<_> = answers(&mesh, query).iter().map(digest).collect();
            assert_eq!(
                values::<u32>(&result, &format!("{query:?}").to_lowercase()),
                expected,
                "{query:?}"
            );
        }
        let expected =
            mesh.topology().face_edges().as_flattened().iter().map(|side| [side / 2, side % 2]);
        assert_eq!(values::<[u32; 2]>(&result, "side"), expected.collect::<Vec<_>>());
    }
}

fn crowded_vertices_and_edges_work_or_are_refused(job: &mut Job) {
    const CROWD: u32 = 100_000;
    let (hub, spine) = (wheel(CROWD), book(CROWD));
    run_kernel(job, &hub, &test_kernel("queries"));
    assert!(answers(&hub, Query::OrientedVV)[0].iter().copied().eq(1..=CROWD));
    assert!(answers(&spine, Query::EF)[0].iter().copied().eq(0..CROWD));
    assert_eq!(answers(&spine, Query::EVDiamond)[0], [0, 2, 1, 3]);
    assert_eq!(answers(&spine, Query::OrientedVV)[1].len(), CROWD as usize + 1);
    let message = kernel_refusal(
        job,
        &spine,
        "Out<Face, int> n; FOR_EACH(FF, f, all) { n[f] = all.size(); }",
    );
    assert_mentions(&message, &["FF", "edge 0", "100000 faces"]);

    for (mesh, valence) in [(hub, CROWD), (spine, CROWD + 1)] {
        let operators = "valence vertex_normal corner_normal boundary dihedral_angle cotan_weight \
            curvature components geodesic smooth partition orient weld clean";
        let result = operators.split(' ').fold(mesh, |mesh, operator| run(job, &mesh, operator));
        assert_eq!(values::<i32>(&result, "valence").into_iter().max(), Some(valence as i32));
    }
}
