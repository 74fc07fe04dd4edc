//! Dedup, as a primitive against a map, and as an operator.

use std::collections::HashMap;

use meshlens::compute::{DedupMethod, Job, dedup_with_hash_mask};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::support::{dirty_meshes, run, square, values, words};

on_both_backends!(
    only_the_last_float_differs,
    collisions_decide_nothing,
    zeros_are_equal_and_so_are_nans,
    all_equal_and_none_at_all,
    undoes_unweld,
    seams_split_by_packed_and_close_by_position,
    marks_without_applying,
);

fn check(job: &mut Job, records: &[[f32; 8]], hash_mask: u32) -> usize {
    let (mut places, mut distinct) = (HashMap::new(), Vec::new());
    let place = |(index, record): (u32, &[f32; 8])| {
        let key = record.map(|x| (!x.is_nan()).then_some((x + 0.0).to_bits()));
        *places.entry(key).or_insert_with(|| {
            distinct.push(index);
            distinct.len() as u32 - 1
        })
    };
    let old_to_new: Vec<u32> = (0..).zip(records).map(place).collect();
    let first: Vec<u32> = old_to_new.iter().map(|&new| distinct[new as usize]).collect();
    for method in [DedupMethod::Sort, DedupMethod::Hash] {
        let found = dedup_with_hash_mask(job, &records.to_vec().into(), method, hash_mask).unwrap();
        let case = format!("{method:?} of {} with mask {hash_mask:x}", records.len());
        assert!(found.distinct.host::<u32>().unwrap() == distinct, "{case}");
        assert!(found.old_to_new.host::<u32>().unwrap() == old_to_new, "{case}");
        assert!(found.first.host::<u32>().unwrap() == first, "{case}");
    }
    distinct.len()
}

fn records(count: usize, kinds: u32) -> Vec<[f32; 8]> {
    words(count).iter().map(|w| [1., 2., 3., 4., 5., 6., 7., (w % kinds) as f32]).collect()
}

fn only_the_last_float_differs(job: &mut Job) {
    for count in [1, 31, 33, 1023, 1025, 4096, 4097, 16385, 200_000] {
        check(job, &records(count, count as u32 / 5 + 1), !0);
        check(job, &records(count, 1 << 24), !0);
    }
}

fn collisions_decide_nothing(job: &mut Job) {
    for mask in [0, 1, 0xf000_0000, 0xff00_00ff] {
        assert_eq!(check(job, &records(10_000, 300), mask), 300);
    }
}

fn zeros_are_equal_and_so_are_nans(job: &mut Job) {
    let special = [0, 1 << 31, 0x7fc0_0000, 0xffc0_0001, 0x7f80_0001, 0x7f80_0000, 0xff80_0000, 1];
    let with = |place: usize, bits| std::array::from_fn(|i| if i == place { bits } else { 9.0 });
    let all = (0..8).flat_map(|place| special.map(|bits| with(place, f32::from_bits(bits))));
    // Zero, NaN, two infinities and the least denormal.
    assert_eq!(check(job, &all.collect::<Vec<_>>(), !0), 8 * 5);
}

fn all_equal_and_none_at_all(job: &mut Job) {
    assert_eq!(check(job, &records(100_000, 1), !0), 1);
    assert_eq!(check(job, &[], !0), 0);
}

fn undoes_unweld(job: &mut Job) {
    for old in dirty_meshes(20).filter(|mesh| mesh.count(Domain::Face) > 0) {
        let corners = old.topology().faces().as_flattened();
        let soup = run(job, &old, "unweld");
        assert_eq!(values::<u32>(&soup, "source_vertex"), corners);
        let mut order = Vec::new();
        for vertex in corners {
            if !order.contains(vertex) {
                order.push(*vertex);
            }
        }
        let new = run(job, &soup, "dedup");
        let was = |&vertex: &u32| order[vertex as usize];
        assert!(new.topology().faces().as_flattened().iter().map(was).eq(corners.iter().copied()));
        let uses = order.iter().map(|v| corners.iter().filter(|&c| c == v).count() as u32);
        assert!(uses.eq(values::<u32>(&new, "multiplicity")));
        let points = values::<[f32; 3]>(&old, "position");
        assert!(order.iter().map(|&v| points[v as usize]).eq(values::<[f32; 3]>(&new, "position")));
    }
}

/// The square with an unused vertex, and a uv seam at vertex 0.
fn with_seam() -> Mesh {
    let points = [values(&square(), "position"), vec![[5.; 3]]].concat();
    let mut mesh = Mesh::new(points, square().topology().faces().to_vec()).unwrap();
    let uv = vec![[0f32, 0.], [1., 0.], [1., 1.], [0.5, 0.5], [1., 1.], [0., 1.]];
    mesh.insert(Attribute::new(Domain::Corner, "uv", uv)).unwrap();
    mesh
}

fn seams_split_by_packed_and_close_by_position(job: &mut Job) {
    let split = run(job, &with_seam(), "dedup");
    assert_eq!(split.topology().faces(), [[0, 1, 2], [3, 2, 4]]);
    assert_eq!(values::<u32>(&split, "source_vertex"), [0, 1, 2, 0, 3, 4]);
    assert_eq!(values::<[f32; 2]>(&split, "vertex.uv")[3], [0.5, 0.5]);

    let closed = run(job, &split, "dedup key=position");
    assert_eq!(closed.topology().faces(), square().topology().faces());
    assert_eq!(values::<u32>(&closed, "multiplicity"), [2, 1, 1, 1, 1]);
    assert_eq!(values::<[f32; 2]>(&closed, "corner.uv"), values::<[f32; 2]>(&with_seam(), "uv"));
}

fn marks_without_applying(job: &mut Job) {
    let marked = run(job, &with_seam(), "dedup apply=false");
    assert_eq!(marked.count(Domain::Vertex), 5);
    assert_eq!(values::<u32>(&marked, "corner.duplicate_of"), [0, 1, 2, 3, 2, 5]);
    assert_eq!(values::<u32>(&marked, "corner.multiplicity"), [1, 1, 2, 1, 2, 1]);
}
