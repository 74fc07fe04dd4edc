//! Binary records that all have the same length, read in parallel.

use rayon::prelude::*;

use super::body::{Records, Role};
use super::header::{Element, Kind};
use crate::io::draft::check_point;
use crate::io::polygons::Polygons;

/// The value at the start of `bytes`, if they are long enough.
#[inline(always)]
pub(super) fn value<const BIG_ENDIAN: bool>(kind: Kind, bytes: &[u8]) -> Option<f64> {
    macro_rules! read {
        ($type:ty) => {
            bytes.first_chunk().map(|&bytes| {
                let from_bytes =
                    if BIG_ENDIAN { <$type>::from_be_bytes } else { <$type>::from_le_bytes };
                from_bytes(bytes) as f64
            })
        };
    }
    match kind {
        Kind::I8 => read!(i8),
        Kind::U8 => read!(u8),
        Kind::I16 => read!(i16),
        Kind::U16 => read!(u16),
        Kind::I32 => read!(i32),
        Kind::U32 => read!(u32),
        Kind::I64 => read!(i64),
        Kind::U64 => read!(u64),
        Kind::F32 => read!(f32),
        Kind::F64 => read!(f64),
    }
}

/// Gives the bytes used. `None`, with nothing changed, unless the records are faultless and their only
/// list is of a triangle's vertices.
pub(super) fn read<const BIG_ENDIAN: bool>(
    bytes: &[u8],
    element: &Element,
    roles: &[Role],
    Records { draft, columns, vertices, .. }: &mut Records,
) -> Option<usize> {
    let (mut stride, mut places) = (0, Vec::new());
    for (property, &role) in element.properties.iter().zip(roles) {
        places.push((role, property.kind, stride));
        stride += match (property.length, role) {
            (Some(length), Role::Corners) => length.size() + 3 * property.kind.size(),
            (Some(_), _) => return None,
            (None, _) => property.kind.size(),
        };
    }
    let records = bytes
        .get(..stride.checked_mul(element.count)?)?
        .par_chunks_exact(stride)
        .with_min_len(1 << 12);
    let at = |record: &[u8], kind, offset: usize| {
        value::<BIG_ENDIAN>(kind, &record[offset..]).unwrap_or(f64::NAN)
    };
    let find = |wanted| places.iter().position(|place| place.0 == wanted);
    if let Some(list) = find(Role::Corners) {
        let (_, kind, offset) = places[list];
        let length = element.properties[list].length?;
        let corner = |record: &[u8], i: usize| {
            let index = at(record, kind, offset + length.size() + i * kind.size());
            if index >= 0.0 && at(record, length, offset) == 3.0 { index as u32 } else { u32::MAX }
        };
        // Nearly all files have this form. A negative index comes out too large.
        let usual_face = |record: &[u8]| match record[offset] {
            3 => bytemuck::pod_read_unaligned::<[u32; 3]>(&record[offset + 1..][..12])
                .map(u32::from_le),
            _ => [u32::MAX; 3],
        };
        let faces: Vec<_> = match (BIG_ENDIAN, length, kind) {
            (false, Kind::U8, Kind::I32 | Kind::U32) => records.clone().map(usual_face).collect(),
            _ => records.clone().map(|record| [0, 1, 2].map(|i| corner(record, i))).collect(),
        };
        let highest = faces.as_flattened().iter().fold(0, |most, &index| index.max(most));
        if highest == u32::MAX || highest as usize >= *vertices {
            return None;
        }
        draft.polygons = Polygons::of_triangles(faces.into_flattened());
    } else if let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| find(Role::Coordinate(axis))) {
        let axes = [x, y, z].map(|axis| places[axis]);
        let points: Vec<_> = records
            .clone()
            .map(|record| axes.map(|(_, kind, offset)| at(record, kind, offset)))
            .collect();
        if !points.par_iter().all(|&point| check_point(point).is_ok()) {
            return None;
        }
        draft.points = points;
    }
    for &(role, kind, offset) in &places {
        if let Role::Column(column) = role {
            columns[column].values =
                records.clone().map(|record| at(record, kind, offset)).collect();
        }
    }
    Some(stride * element.count)
}
