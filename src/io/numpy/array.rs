//! One NPY file. The header is read here, as npyz trusts its shape and allocates for it.

use std::ops::RangeInclusive;

use crate::compute::{Buffer, Scalar, ValueType};
use crate::io::draft::narrowest;
use crate::io::words::quote;
use crate::mesh::{Attribute, Domain, MacroProperty, MacroType};
use crate::{Result, error::refuse};

pub(in crate::io) struct Array {
    shape: Vec<usize>,
    /// NumPy's letter for the kind of number, and its bytes.
    kind: (char, usize),
    /// Little-endian, row by row.
    bytes: Vec<u8>,
}

/// The header's dictionary, and where the values start.
fn header(bytes: &[u8]) -> Option<(&str, usize)> {
    let (start, length) = match *bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return None,
    };
    Some((str::from_utf8(bytes.get(start..start + length)?).ok()?, start + length))
}

fn entry<'a>(header: &'a str, key: &str) -> &'a str {
    header
        .split_once(key)
        .and_then(|(_, rest)| rest.split_once(':'))
        .map_or("", |(_, value)| value.trim_start())
}

impl Array {
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        let Some((header, start)) = header(&bytes) else {
            refuse!("it does not start with a whole NPY header")
        };
        let descr = entry(header, "descr");
        let descr = descr
            .strip_prefix(['\'', '"'])
            .and_then(|rest| rest.split(['\'', '"']).next())
            .unwrap_or(descr);
        let (is_big_endian, kind) = match *descr.as_bytes() {
            [order @ (b'<' | b'>' | b'|' | b'='), letter, size]
                if matches!(
                    (letter, size),
                    (b'b', b'1') | (b'f', b'4' | b'8') | (b'i' | b'u', b'1' | b'2' | b'4' | b'8')
                ) =>
            {
                (order == b'>', (char::from(letter), usize::from(size - b'0')))
            }
            _ => refuse!(
                "its type is {}: save it as booleans, integers, float32 or float64",
                quote(descr)
            ),
        };
        let sizes = entry(header, "shape")
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map(|parts| parts.0.split(','));
        let shape = sizes.and_then(|sizes| {
            sizes
                .map(str::trim)
                .filter(|size| !size.is_empty())
                .map(|size| size.parse().ok())
                .collect()
        });
        let Some(shape): Option<Vec<usize>> = shape.filter(|shape: &Vec<usize>| shape.len() <= 5)
        else {
            refuse!("its header has no shape of up to five dimensions")
        };
        let needed = shape.iter().fold(kind.1, |product, &size| product.saturating_mul(size));
        if needed != bytes.len() - start {
            refuse!(
                "its shape {shape:?} needs {needed} bytes of values, but the file ends at byte {} with {}",
                bytes.len(),
                bytes.len() - start
            );
        }
        let is_fortran = entry(header, "fortran_order").starts_with("True");
        bytes.drain(..start);
        if is_big_endian {
            bytes.chunks_mut(kind.1).for_each(<[u8]>::reverse);
        }
        if is_fortran {
            // The last index runs fastest here, and slowest in the file.
            let source = |place| {
                shape
                    .iter()
                    .rev()
                    .fold((place, 0), |(rest, source), &size| {
                        (rest / size, source * size + rest % size)
                    })
                    .1
            };
            bytes = (0..needed / kind.1)
                .flat_map(|place| &bytes[source(place) * kind.1..][..kind.1])
                .copied()
                .collect();
        }
        Ok(Self { shape, kind, bytes })
    }

    /// An F×3×k array has a row for each corner.
    pub fn rows(&self) -> usize {
        match self.shape[..] {
            [faces, 3, _] => faces.saturating_mul(3),
            _ => self.shape.first().copied().unwrap_or(1),
        }
    }

    fn width(&self, allowed: RangeInclusive<usize>) -> Result<usize> {
        let width = match self.shape[..] {
            [_] => Some(1),
            [_, width] | [_, 3, width] => Some(width),
            _ => None,
        };
        let (least, most) = (allowed.start(), allowed.end());
        let expected =
            if least == most { format!("{least}") } else { format!("{least} to {most}") };
        let Some(width) = width.filter(|width| allowed.contains(width)) else {
            refuse!("its shape is {:?}, but its rows must have {expected} numbers", self.shape)
        };
        Ok(width)
    }

    fn numbers(&self) -> Vec<f64> {
        let (letter, size) = self.kind;
        let number = |bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
            match (letter, size) {
                ('f', 4) => f32::from_bits(bits as u32).into(),
                ('f', _) => f64::from_bits(bits),
                ('i', _) => ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64,
                _ => bits as f64,
            }
        };
        self.bytes.chunks(size).map(number).collect()
    }

    pub fn numbers_in_rows_of(&self, widths: RangeInclusive<usize>) -> Result<Vec<f64>> {
        self.width(widths).map(|_| self.numbers())
    }

    pub fn indices_below(&self, end: usize, widths: RangeInclusive<usize>) -> Result<Vec<u32>> {
        let (width, numbers) = (self.width(widths)?, self.numbers());
        match numbers
            .iter()
            .position(|&index| !(0.0..end as f64).contains(&index) || index.fract() != 0.0)
        {
            Some(at) => refuse!(
                "row {}: vertex index {} is out of range: the file has {end}",
                at / width,
                numbers[at]
            ),
            None => Ok(numbers.into_iter().map(|index| index as u32).collect()),
        }
    }

    fn buffer(&self) -> Buffer {
        Buffer::from_words(bytemuck::pod_collect_to_vec(&self.bytes), self.bytes.len())
    }

    /// Integers of other sizes get the narrowest type that holds them.
    pub fn into_attribute(self, domain: Domain, name: &str) -> Result<Attribute> {
        let width = self.width(1..=4)?;
        let (scalar, values) = match self.kind {
            ('f', 4) => (Scalar::F32, self.buffer()),
            ('f', _) => (Scalar::F64, self.buffer()),
            ('i', 4) => (Scalar::I32, self.buffer()),
            ('u', 4) => (Scalar::U32, self.buffer()),
            _ => narrowest(self.numbers(), true),
        };
        Ok(Attribute::from_buffer(domain, name, ValueType::new(scalar, width), values))
    }

    pub fn into_macro(self, name: &str) -> Result<MacroProperty> {
        let own = format!("{}{}", self.kind.0, 8 * self.kind.1);
        match MacroType::ALL.into_iter().find(|found| found.to_string() == own) {
            Some(macro_type) => {
                MacroProperty::checked(name, macro_type, &self.shape, self.buffer())
            }
            None => MacroProperty::new(
                name,
                &self.shape,
                self.numbers().into_iter().map(|x| x as i32).collect(),
            ),
        }
    }
}
