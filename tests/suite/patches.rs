//! Patches, ribbons, the context and `partition`.

use std::collections::BTreeSet;

use meshlens::compute::{Backend, Job};
use meshlens::glam::Vec3;
use meshlens::mesh::{Attribute, Corner, Domain, Edge, Face, Handle, Mesh, Vertex};
use proptest::prelude::*;

use crate::shapes::plane;
use crate::support::*;

on_both_backends!(
    the_context_agrees_with_its_prefixes,
    partition_renumbers_and_loses_nothing,
    partition_makes_ribbons_thin,
    a_block_runs_for_each_patch_or_says_why_not,
);

/// The patch of each element.
fn owners<H: Handle>(mesh: &Mesh) -> Vec<u32> {
    let runs = mesh.context().prefix::<H>().windows(2).zip(0..);
    runs.flat_map(|(ends, patch)| (ends[0]..ends[1]).map(move |_| patch)).collect()
}

fn ribbons_by_definition(mesh: &Mesh) -> Vec<Vec<u32>> {
    let (of_vertex, of_face) = (owners::<Vertex>(mesh), owners::<Face>(mesh));
    let ribbon = |patch| {
        let touching = (0..)
            .zip(mesh.topology().faces())
            .filter(|(_, face)| face.iter().any(|&v| of_vertex[v as usize] == patch));
        touching.map(|(face, _)| face).filter(|&face| of_face[face as usize] != patch).collect()
    };
    (0..mesh.context().get_num_patches()).map(ribbon).collect()
}

fn check_places<H: Handle>(mesh: &Mesh) {
    let (context, count) = (mesh.context(), mesh.count(H::DOMAIN) as u32);
    let prefix = context.prefix::<H>();
    assert_eq!(prefix.len() as u32, context.get_num_patches() + 1);
    assert!(prefix.is_sorted() && prefix[0] == 0 && prefix[prefix.len() - 1] == count);
    let found = mesh.values::<H, [u32; 4]>("place").unwrap();
    for (index, patch) in (0..).zip(owners::<H>(mesh)) {
        let (handle, local) = (context.get_handle::<H>(index), index - prefix[patch as usize]);
        assert_eq!(found[handle], [patch, local, index, 2 * count]);
        assert_eq!(
            [context.patch_id(handle), context.local_id(handle), context.linear_id(handle)],
            [patch, local, index]
        );
    }
}

fn the_context_agrees_with_its_prefixes(job: &mut Job) {
    let fresh: Vec<_> = dirty_meshes(20).chain([plane(70)]).collect();
    let ordered: Vec<_> = fresh.iter().map(|mesh| run(job, mesh, "partition")).collect();
    for (mesh, kernel) in fresh.iter().chain(&ordered).zip(either_way("context")) {
        let mesh = run_kernel(job, mesh, &kernel);
        check_places::<Vertex>(&mesh);
        check_places::<Edge>(&mesh);
        check_places::<Face>(&mesh);
        check_places::<Corner>(&mesh);
        let (context, of_vertex, ribbons) =
            (mesh.context(), owners::<Vertex>(&mesh), ribbons_by_definition(&mesh));
        let of_lower = edges_of(&mesh).into_iter().map(|[lower, _]| of_vertex[lower as usize]);
        assert!(of_lower.eq(owners::<Edge>(&mesh)));
        for (patch, ribbon) in (0..).zip(&ribbons) {
            assert!(context.ribbon(patch).map(u32::from).eq(ribbon.iter().copied()));
        }
        let summed = |&patch: &u32| {
            [ribbons[patch as usize].len() as u32, ribbons[patch as usize].iter().sum()]
        };
        assert!(of_vertex.iter().map(summed).eq(values::<[u32; 2]>(&mesh, "ribbon_size_and_sum")));

        let positions = values::<Vec3>(&mesh, "position");
        let [low, high] =
            [Vec3::min, Vec3::max].map(|end| positions.iter().copied().reduce(end).unwrap());
        assert_eq!([context.bbox_min().unwrap(), context.bbox_max().unwrap()], [low, high]);
        assert_eq!(values::<Vec3>(&mesh, "extent")[0], high - low);
    }
}

fn partition_renumbers_and_loses_nothing(job: &mut Job) {
    for mut old in dirty_meshes(30) {
        let corners = old.topology().faces().as_flattened().to_vec();
        old.insert(Attribute::new(Domain::Corner, "was_at", corners)).unwrap();
        old.insert(Attribute::new(Domain::Edge, "ends", edges_of(&old))).unwrap();
        let new = run(job, &old, "partition");
        let [vertex, face] = ["source_vertex", "source_face"].map(|name| values::<u32>(&new, name));
        for (sources, domain) in [(&vertex, Domain::Vertex), (&face, Domain::Face)] {
            assert_eq!(sources.len(), old.count(domain));
            assert!(
                BTreeSet::from_iter(sources.iter().copied())
                    .into_iter()
                    .eq(0..sources.len() as u32)
            );
        }
        let (was, old_points) = (|v: u32| vertex[v as usize], points(&old));
        assert!(vertex.iter().map(|&v| old_points[v as usize]).eq(points(&new)));
        let faces: Vec<_> = new.topology().faces().iter().map(|found| found.map(was)).collect();
        assert!(face.iter().map(|&f| &old.topology().faces()[f as usize]).eq(&faces));
        assert_eq!(values::<u32>(&new, "was_at"), faces.as_flattened());
        let ends =
            edges_of(&new).into_iter().map(|[a, b]| [was(a).min(was(b)), was(a).max(was(b))]);
        assert!(ends.eq(values::<[u32; 2]>(&new, "ends")));

        let labels = |name| {
            values::<i32>(&new, name).into_iter().map(|label| label as u32).collect::<Vec<_>>()
        };
        assert_eq!(
            ["vertex.patch", "edge.patch", "face.patch"].map(labels),
            [owners::<Vertex>(&new), owners::<Edge>(&new), owners::<Face>(&new)]
        );
        let mut holders = vec![0; face.len()];
        ribbons_by_definition(&new)
            .concat()
            .into_iter()
            .for_each(|face| holders[face as usize] += 1);
        assert_eq!(labels("ribbon"), holders);
        assert_eq!(
            new.topology().faces(),
            run(&mut Job::new(&Backend::Cpu), &old, "partition").topology().faces()
        );
    }
}

fn partition_makes_ribbons_thin(job: &mut Job) {
    let tidy = plane(128);
    let order = cases(1, Just((0..128 * 128).collect::<Vec<u32>>()).prop_shuffle()).next().unwrap();
    let mut positions = vec![[0.; 3]; order.len()];
    order
        .iter()
        .zip(values(&tidy, "position"))
        .for_each(|(&place, point)| positions[place as usize] = point);
    let faces =
        tidy.topology().faces().iter().map(|face| face.map(|v| order[v as usize])).collect();
    let ordered = run(job, &Mesh::new(positions, faces).unwrap(), "partition");
    // A patch is then 16 by 16 vertices, with a strip of 17 squares along each of four sides.
    let context = ordered.context();
    assert_eq!(context.get_num_patches(), 64);
    assert!((0..64).all(|patch| context.ribbon(patch).len() <= 4 * 17 * 2));
}

fn a_block_runs_for_each_patch_or_says_why_not(job: &mut Job) {
    let mesh = plane(40);
    let outcome = test_kernel("per_patch").run(job, &mesh, &[]);
    if job.backend().name() == "cpu" {
        return assert_mentions(
            &outcome.unwrap_err().to_string(),
            &["FOR_EACH_PATCH", "per_patch.cu:5", "CUDA"],
        );
    }
    let (result, prefix) = (outcome.unwrap().mesh, mesh.context().prefix::<Vertex>());
    let sums = owners::<Vertex>(&mesh)
        .into_iter()
        .map(|p| (prefix[p as usize]..prefix[p as usize + 1]).sum::<u32>());
    assert!(sums.eq(values::<u32>(&result, "total")));
    assert_eq!(result.macro_property("visits").unwrap().get::<u32>(&[]), Ok(7));
}
