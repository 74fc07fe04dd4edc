//! Numbers as text, with the fewest digits that read back exactly.

use std::io::{self, Write};

use bytemuck::pod_read_unaligned;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::compute::Scalar;
use crate::mesh::{Attribute, Mesh, lies_far};

/// Rows that one thread writes at a time.
const BATCH: usize = 1 << 13;

/// An attribute whose values are on the host.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    bytes: &'a [u8],
    scalar: Scalar,
    size: usize,
}

impl<'a> Values<'a> {
    pub fn of(attribute: &'a Attribute) -> io::Result<Self> {
        let value_type = attribute.value_type();
        Ok(Self {
            bytes: attribute.buffer().host()?,
            scalar: value_type.scalar(),
            size: value_type.size(),
        })
    }

    pub fn bytes_at(self, element: usize) -> &'a [u8] {
        &self.bytes[element * self.size..][..self.size]
    }

    /// Each component, after a separator.
    pub fn put(self, line: &mut Vec<u8>, separator: u8, element: usize) {
        for bytes in self.bytes_at(element).chunks(self.scalar.size()) {
            line.push(separator);
            let mut digits = zmij::Buffer::new();
            match self.scalar {
                Scalar::F32 => line.extend(digits.format(pod_read_unaligned::<f32>(bytes)).bytes()),
                Scalar::F64 => line.extend(digits.format(pod_read_unaligned::<f64>(bytes)).bytes()),
                Scalar::I32 => put(line, pod_read_unaligned::<i32>(bytes)),
                Scalar::U32 => put(line, pod_read_unaligned::<u32>(bytes)),
            }
        }
    }
}

pub(super) fn put(line: &mut Vec<u8>, text: impl std::fmt::Display) {
    write!(line, "{text}").expect("a vector takes everything");
}

/// A line for each of `0..count`, as `fill` writes it but without a leading blank.
pub(super) fn write_lines(
    out: &mut impl Write,
    count: usize,
    fill: impl Fn(&mut Vec<u8>, usize) + Sync,
) -> io::Result<()> {
    let batch = |start: usize| {
        let (mut text, mut line) = (Vec::new(), Vec::new());
        for row in start..count.min(start + BATCH) {
            line.clear();
            fill(&mut line, row);
            text.extend(line.strip_prefix(b" ").unwrap_or(&line));
            text.push(b'\n');
        }
        text
    };
    let starts: Vec<_> = (0..count).step_by(BATCH).collect();
    for starts in starts.chunks(4 * rayon::current_num_threads()) {
        let texts: Vec<_> = starts.par_iter().map(|&start| batch(start)).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// In `f64` wherever a reader would go wrong by taking the short digits of an `f32` at their word.
pub(super) fn positions_for_text(mesh: &Mesh) -> io::Result<Attribute> {
    let positions = mesh.absolute(mesh.positions())?;
    let points = mesh.positions().values::<Vec3>()?;
    let tolerance = mesh.beside(|job| mesh.rounding_tolerance(job))?;
    let is_short_enough = |bounds @ [low, high]: [DVec3; 2]| {
        let half_step = |x: f64| f64::from((x as f32).next_up() - x as f32) / 2.0;
        !lies_far(bounds) && low.abs().max(high.abs()).map(half_step).length() <= tolerance
    };
    if mesh.needs_doubles() || box_around(points).is_none_or(is_short_enough) {
        return Ok(positions);
    }
    let doubles = points.iter().map(|point| point.as_dvec3().to_array());
    Ok(Attribute::new(positions.domain(), positions.name(), doubles.collect()))
}

/// The lowest and the highest corner, if there are any points.
pub(super) fn box_around(points: &[Vec3]) -> Option<[DVec3; 2]> {
    let boxes = points.iter().map(|point| [point.as_dvec3(); 2]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// A name as a single word of a header.
pub(super) fn as_word(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_")
}
