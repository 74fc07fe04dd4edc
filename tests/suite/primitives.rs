//! Sort, scan, gather and reduce against serial loops.

use meshlens::compute::{
    Buffer, Channel, Job, Number, Reduction, ScanKind, Segments, Value, gather, scan, sort,
    summarize,
};

use crate::support::words;

on_both_backends!(
    sort_is_stable,
    integer_scans_wrap,
    float_scans_follow_doubles,
    a_float_sum_does_not_stall,
    a_float_sum_survives_cancellation_and_overflow,
    nan_spreads_to_the_end_of_its_segment_only,
    gather_gives_zero_past_the_end,
    summaries_count_what_is_not_finite,
);

const REDUCTIONS: [Reduction; 4] =
    [Reduction::Plus, Reduction::Multiplies, Reduction::Min, Reduction::Max];

/// Around a warp, a block, the tiles of both back ends, and one window of look-back.
fn sizes() -> impl Iterator<Item = usize> {
    [1, 32, 256, 4096, 8192, 16384, 33 * 8192].into_iter().flat_map(|n| [n - 1, n, n + 1])
}

fn sort_is_stable(job: &mut Job) {
    let random = words(300_000);
    for (count, mask) in sizes().flat_map(|n| [!0, 0xff00, 3, 0].map(|mask| (n, mask))) {
        let keys: Vec<u32> = random[..count].iter().map(|word| word | !mask).collect();
        let mut order: Vec<u32> = (0..count as u32).collect();
        order.sort_by_key(|&i| keys[i as usize]);
        let sorted = sort(job, &keys.clone().into()).unwrap();
        assert!(sorted.order.host::<u32>().unwrap() == order, "{count} keys, mask {mask:x}");
        let expected: Vec<u32> = order.iter().map(|&i| keys[i as usize]).collect();
        assert!(sorted.keys.host::<u32>().unwrap() == expected, "{count} keys, mask {mask:x}");
    }
}

/// One segment; short and empty ones; mixed lengths; a flood of empty ones.
fn segmentations(count: usize) -> [Vec<u32>; 4] {
    let count = count as u32;
    let cut = |length: fn(u32) -> u32| {
        let ends = words(1000).into_iter().cycle().scan(0, |end, word| {
            (*end < count).then(|| {
                *end = count.min(*end + length(word));
                *end
            })
        });
        [0].into_iter().chain(ends).chain([count]).collect()
    };
    let flood = [vec![0], vec![count / 2; 140_000], vec![count]].concat();
    [vec![0, count], cut(|word| word % 7), cut(|word| (word >> 16) >> (word % 17)), flood]
}

fn serial_scan<T: Copy>(
    values: &[T],
    offsets: &[u32],
    kind: ScanKind,
    (identity, combine): (T, fn(T, T) -> T),
) -> Vec<T> {
    let mut result = Vec::new();
    for segment in offsets.windows(2) {
        let mut total = identity;
        for &value in &values[segment[0] as usize..segment[1] as usize] {
            let before = std::mem::replace(&mut total, identity);
            total = combine(before, value);
            result.push(if kind == ScanKind::Inclusive { total } else { before });
        }
    }
    result
}

type Reference<T> = [(T, fn(T, T) -> T); 4];

fn check_scans<T: Number, R: Copy + From<T> + Into<f64>>(
    job: &mut Job,
    all: &[T],
    reference: Reference<R>,
    tolerance: f64,
) {
    for (turn, count) in sizes().enumerate() {
        let values = Buffer::from(all[..count].to_vec());
        let exact: Vec<R> = all[..count].iter().map(|&value| R::from(value)).collect();
        let kind = [ScanKind::Inclusive, ScanKind::Exclusive][turn % 2];
        for (shape, offsets) in segmentations(count).into_iter().enumerate() {
            let segments = Segments::new(offsets.clone()).unwrap();
            for (reduction, reference) in REDUCTIONS.into_iter().zip(reference) {
                let found =
                    scan(job, &values, T::TYPE.scalar(), &segments, reduction, kind).unwrap();
                let found: &[T] = found.host().unwrap();
                assert_eq!(found.len(), count);
                let expected = serial_scan(&exact, &offsets, kind, reference);
                for (i, (&found, expected)) in found.iter().zip(expected).enumerate() {
                    let (found, expected): (f64, f64) = (found.into(), expected.into());
                    assert!(
                        found == expected || (found / expected - 1.0).abs() <= tolerance,
                        "{reduction:?} {kind:?}, shape {shape}, {i} of {count}: {found}, not {expected}"
                    );
                }
            }
        }
    }
}

fn integer_scans_wrap(job: &mut Job) {
    // Odd, so that products do not fall to zero.
    let odd: Vec<u32> = words(300_000).into_iter().map(|word| word | 1).collect();
    let reference: Reference<u32> =
        [(0, u32::wrapping_add), (1, u32::wrapping_mul), (u32::MAX, u32::min), (0, u32::max)];
    check_scans(job, &odd, reference, 0.0);
    let reference: Reference<i32> = [
        (0, i32::wrapping_add),
        (1, i32::wrapping_mul),
        (i32::MAX, i32::min),
        (i32::MIN, i32::max),
    ];
    check_scans::<i32, i32>(job, bytemuck::cast_slice(&odd), reference, 0.0);
}

fn float_scans_follow_doubles(job: &mut Job) {
    let near_one: Vec<f64> =
        words(300_000).into_iter().map(|word| 1.0 + f64::from(word as i32) * 1e-12).collect();
    let reference: Reference<f64> = [
        (0.0, |a, b| a + b),
        (1.0, |a, b| a * b),
        (f64::INFINITY, f64::min),
        (f64::NEG_INFINITY, f64::max),
    ];
    check_scans(job, &near_one, reference, 1e-10);
    let singles: Vec<f32> = near_one.iter().map(|&value| value as f32).collect();
    check_scans(job, &singles, reference, f32::EPSILON.into());
}

fn sums(job: &mut Job, values: Vec<f32>, offsets: Vec<u32>, reduction: Reduction) -> Vec<f32> {
    let (segments, scalar) = (Segments::new(offsets).unwrap(), f32::TYPE.scalar());
    let found = scan(job, &values.into(), scalar, &segments, reduction, ScanKind::Inclusive);
    found.unwrap().host().unwrap().to_vec()
}

fn a_float_sum_does_not_stall(job: &mut Job) {
    let count = (1 << 24) + 5000;
    let found = sums(job, vec![1.0; count], vec![0, count as u32], Reduction::Plus);
    assert!(found.iter().zip(1u32..).all(|(&sum, expected)| sum == expected as f32));
}

fn a_float_sum_survives_cancellation_and_overflow(job: &mut Job) {
    // Each takes up to 52 bits, and its sums are exact in `f64`.
    let term = |word: u32| (word as i32 >> 8) as f32 * 2f32.powi((word % 14) as i32 - 30);
    let mut terms = Vec::from_iter(words(10_000).into_iter().map(term));
    terms.extend(terms.clone().iter().rev().map(|term| -term));
    let huge = [3e38, 3e38, -3e38, f32::INFINITY, 1.0];
    for terms in [&terms[..], &huge] {
        let found = sums(job, terms.into(), vec![0, terms.len() as u32], Reduction::Plus);
        let exact = terms.iter().scan(0.0, |sum, &term| {
            *sum += f64::from(term);
            Some(*sum as f32)
        });
        assert!(found.into_iter().eq(exact));
    }
}

fn nan_spreads_to_the_end_of_its_segment_only(job: &mut Job) {
    for reduction in REDUCTIONS {
        let found = sums(job, vec![1.0, f32::NAN, 2.0, 3.0], vec![0, 3, 4], reduction);
        assert!(matches!(found[..], [1.0, a, b, 3.0] if a.is_nan() && b.is_nan()), "{found:?}");
    }
}

fn gather_gives_zero_past_the_end(job: &mut Job) {
    let items = Buffer::from(vec![[1u32, 2, 3], [4, 5, 6]]);
    let found = gather(job, &items, 12, &vec![1u32, 2, 0, 1].into()).unwrap();
    assert_eq!(found.host::<u32>().unwrap(), [4, 5, 6, 0, 0, 0, 1, 2, 3, 4, 5, 6]);
}

fn summaries_count_what_is_not_finite(job: &mut Job) {
    let mut values: Vec<[f32; 2]> = (0..100_000).map(|i| [0.0, (i % 10) as f32]).collect();
    for (index, value) in [(0, f32::NAN), (10, f32::INFINITY), (70_000, -4.0), (90_000, -4.0)] {
        values[index][1] = value;
    }
    // Gathering leaves them where the job runs.
    let all: Vec<u32> = (0..100_000).collect();
    let values = gather(job, &values.into(), 8, &all.into()).unwrap();
    let found = summarize(job, &values, <[f32; 2]>::TYPE, Channel::Component(1)).unwrap();
    assert_eq!((found.finite, found.nan, found.infinite, found.sum), (99_998, 1, 1, 449_992.0));
    let ends = [found.min, found.max].map(|end| end.map(|end| (end.value, end.index)));
    assert_eq!(ends, [Some((-4.0, 70_000)), Some((9.0, 9))]);
    let found = summarize(job, &values, <[f32; 2]>::TYPE, Channel::Magnitude).unwrap();
    assert_eq!((found.sum, found.min.unwrap().index), (450_008.0, 20));
}

#[test]
fn offsets_must_start_at_zero_and_rise() {
    for offsets in [vec![], vec![1, 2], vec![0, 3, 2]] {
        assert!(Segments::new(offsets).unwrap_err().to_string().contains("never fall"));
    }
}
