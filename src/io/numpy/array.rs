//! One NPY file. The header is read here, as npyz trusts its shape and allocates for it.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::compute::{Buffer, Scalar, ValueType};
use crate::io::draft::narrowest;
use crate::io::words::quote;
use crate::mesh::{Attribute, Domain, MacroProperty, MacroType};
use crate::{Result, error::refuse};

const KINDS: [&str; 12] = ["b1", "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"];

#[derive(Clone, Debug)]
pub(crate) struct NpyArray {
    /// As it was saved.
    shape: Vec<usize>,
    /// How many leading dimensions of 1 are passed over, as those of a batch.
    batches: usize,
    /// Whether the last two dimensions are those of a matrix.
    holds_matrices: bool,
    /// NumPy's letter for the kind of number, and its bytes.
    kind: (char, usize),
    /// Little-endian, row by row.
    values: Buffer,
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

fn descr(header: &str) -> &str {
    const QUOTES: [char; 2] = ['\'', '"'];
    let descr = entry(header, "descr");
    descr.strip_prefix(QUOTES).and_then(|rest| rest.split(QUOTES).next()).unwrap_or(descr)
}

/// Whether the numbers are big-endian, and their kind.
fn number_type(descr: &str) -> Result<(bool, (char, usize))> {
    match descr.split_at_checked(1) {
        Some((order @ ("<" | ">" | "|" | "="), kind)) if KINDS.contains(&kind) => {
            let kind = kind.as_bytes();
            Ok((order == ">", (char::from(kind[0]), usize::from(kind[1] - b'0'))))
        }
        _ => refuse!(
            "its type is {}: save it as booleans, integers or floats of up to 64 bits",
            quote(descr)
        ),
    }
}

fn shape(header: &str) -> Option<Vec<usize>> {
    let (sizes, _) = entry(header, "shape").strip_prefix('(')?.split_once(')')?;
    let sizes = sizes.split(',').map(str::trim).filter(|size| !size.is_empty());
    let shape: Vec<_> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
    (shape.len() <= 5).then_some(shape)
}

/// From Fortran's order, in which the first index runs fastest, to that in which the last does.
fn row_by_row(bytes: &[u8], shape: &[usize], item_bytes: usize) -> Vec<u8> {
    let item = |mut place: usize| {
        let mut source = 0;
        for &size in shape.iter().rev() {
            source = source * size + place % size;
            place /= size;
        }
        &bytes[source * item_bytes..][..item_bytes]
    };
    (0..bytes.len() / item_bytes).flat_map(item).copied().collect()
}

/// Aligned for any type of number.
fn aligned(bytes: &[u8]) -> Buffer {
    Buffer::from_words(bytemuck::pod_collect_to_vec(bytes), bytes.len())
}

impl NpyArray {
    /// `descr` is the type as NumPy spells it, and `fetch` gives so many bytes of values.
    pub fn new(
        descr: &str,
        shape: Vec<usize>,
        fetch: impl FnOnce(usize) -> Result<Buffer>,
    ) -> Result<Self> {
        let kind = number_type(descr)?.1;
        let values = fetch(shape.iter().fold(kind.1, |bytes, &size| bytes.saturating_mul(size)))?;
        Ok(Self::of(kind, shape, values))
    }

    fn of(kind: (char, usize), shape: Vec<usize>, values: Buffer) -> Self {
        let batches =
            shape.iter().take(shape.len().saturating_sub(2)).take_while(|&&size| size == 1).count();
        Self { shape, batches, holds_matrices: false, kind, values }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Some((header, start)) = header(bytes) else {
            refuse!("it does not start with a whole NPY header")
        };
        let (is_big_endian, kind) = number_type(descr(header))?;
        let Some(shape) = shape(header) else {
            refuse!("its header has no shape of up to five dimensions")
        };
        Self::new(descr(header), shape.clone(), |needed| {
            let mut values = std::borrow::Cow::from(&bytes[start..]);
            if needed != values.len() {
                refuse!(
                    "its shape {shape:?} needs {needed} bytes of values, but the file ends at byte {} with {}",
                    bytes.len(),
                    values.len()
                );
            }
            if is_big_endian {
                values.to_mut().chunks_mut(kind.1).for_each(<[u8]>::reverse);
            }
            if entry(header, "fortran_order").starts_with("True") {
                values = row_by_row(&values, &shape, kind.1).into();
            }
            Ok(aligned(&values))
        })
    }

    /// A copy of what it holds for one index of its first dimension.
    pub(super) fn slice(&self, index: usize) -> Result<Self> {
        let length = self.values.byte_len() / self.layout()[0];
        let values = aligned(&self.values.host()?[index * length..][..length]);
        Ok(Self::of(self.kind, self.layout()[1..].into(), values))
    }

    pub(super) fn holds_singles(&self) -> bool {
        matches!(self.kind, ('f', 2 | 4))
    }

    /// A 1×N array is one row if that `fits`, and else N of them if that does.
    ///
    /// N×k×k is a matrix for each of N elements. But F×3×3 is a vector for each of the mesh's
    /// `corners`, wherever that fits.
    pub fn with_rows(mut self, corners: usize, fits: impl Fn(usize) -> bool) -> Self {
        if let [1, rows @ 2..=4, columns] = self.shape[..]
            && rows == columns
            && fits(1)
            && !fits(rows)
        {
            self.batches = 0;
        }
        self.holds_matrices = match *self.layout() {
            [count, 3, 3] => fits(count) && !(3 * count == corners && fits(corners)),
            [_, rows @ (2 | 4), columns] => rows == columns,
            _ => false,
        };
        self.batches +=
            usize::from(matches!(*self.layout(), [1, count] if !fits(1) && fits(count)));
        self
    }

    /// Its shape without any batch.
    pub(super) fn layout(&self) -> &[usize] {
        &self.shape[self.batches..]
    }

    /// As NumPy prints it.
    pub fn describe(&self) -> String {
        let sizes: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        format!("its shape is ({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
    }

    /// An F×3×k array has a row for each corner.
    pub fn rows(&self) -> usize {
        match *self.layout() {
            [faces, 3, _] if !self.holds_matrices => faces.saturating_mul(3),
            _ => self.layout().first().copied().unwrap_or(1),
        }
    }

    pub(super) fn width(&self, allowed: RangeInclusive<usize>) -> Result<usize> {
        let width = match *self.layout() {
            [_] => Some(1),
            [_, width] | [_, 3, width] => Some(width),
            _ => None,
        };
        let (least, most) = (allowed.start(), allowed.end());
        let expected =
            if least == most { format!("{least}") } else { format!("{least} to {most}") };
        let Some(width) = width.filter(|width| allowed.contains(width)) else {
            refuse!(
                "{}, but it must have a row of {expected} numbers for each element",
                self.describe()
            )
        };
        Ok(width)
    }

    fn map<R: Send>(&self, convert: impl Fn(f64) -> R + Sync) -> Result<Vec<R>> {
        macro_rules! each {
            ($type:ty $(, $decode:expr)?) => {{
                let values = self.values.host::<$type>()?.par_iter().with_min_len(1 << 16);
                values.map(|&value| convert($($decode)?(value) as f64)).collect()
            }};
        }
        Ok(match self.kind {
            ('f', 2) => each!(u16, |bits| half::f16::from_bits(bits).to_f32()),
            ('f', 4) => each!(f32),
            ('f', _) => each!(f64),
            ('i', 1) => each!(i8),
            ('i', 2) => each!(i16),
            ('i', 4) => each!(i32),
            ('i', _) => each!(i64),
            (_, 1) => each!(u8),
            (_, 2) => each!(u16),
            (_, 4) => each!(u32),
            _ => each!(u64),
        })
    }

    fn numbers(&self) -> Result<Vec<f64>> {
        self.map(|x| x)
    }

    /// Its numbers as `f64`. Those that are already stay where they are.
    pub(super) fn doubles(&self) -> Result<Buffer> {
        Ok(if self.kind == ('f', 8) { self.values.clone() } else { self.numbers()?.into() })
    }

    pub fn numbers_in_rows_of(&self, widths: RangeInclusive<usize>) -> Result<Vec<f64>> {
        self.width(widths).and_then(|_| self.numbers())
    }

    /// Of so many vertices.
    pub fn indices_below(&self, end: usize, widths: RangeInclusive<usize>) -> Result<Vec<u32>> {
        // As `np.zeros(0)` for a point cloud's faces.
        if self.values.byte_len() == 0 && self.rows() == 0 {
            return Ok(Vec::new());
        }
        let width = self.width(widths)?;
        let is_valid = |index: f64| index < end as f64 && f64::from(index as u32) == index;
        let indices = self.map(|index| if is_valid(index) { index as u32 } else { u32::MAX })?;
        match indices.iter().position(|&index| index == u32::MAX) {
            Some(at) => refuse!(
                "row {}: vertex index {} is out of range: there are {end} vertices",
                at / width,
                self.numbers()?[at]
            ),
            None => Ok(indices),
        }
    }

    /// Integers of other sizes get the narrowest type that holds them.
    pub fn into_attribute(self, domain: Domain, name: &str) -> Result<Attribute> {
        let shape = match *self.layout() {
            [_, rows, _] if self.holds_matrices => ValueType::matrix(Scalar::F64, rows),
            _ => ValueType::new(Scalar::F64, self.width(1..=ValueType::MOST_COMPONENTS)?),
        };
        let (scalar, values) = match self.kind {
            ('f', 2) => (Scalar::F32, self.map(|x| x as f32)?.into()),
            ('f', 4) => (Scalar::F32, self.values),
            (letter, _) if letter == 'f' || self.holds_matrices => (Scalar::F64, self.doubles()?),
            ('i', 4) => (Scalar::I32, self.values),
            ('u', 4) => (Scalar::U32, self.values),
            _ => narrowest(self.numbers()?, true),
        };
        Ok(Attribute::from_buffer(domain, name, shape.with_scalar(scalar), values))
    }

    pub fn into_macro(self, name: &str) -> Result<MacroProperty> {
        let own = format!("{}{}", self.kind.0, 8 * self.kind.1);
        match MacroType::ALL.into_iter().find(|found| found.to_string() == own) {
            Some(macro_type) => MacroProperty::checked(name, macro_type, &self.shape, self.values),
            None if self.kind.0 == 'f' => {
                MacroProperty::new(name, &self.shape, self.map(|x| x as f32)?)
            }
            None => MacroProperty::new(name, &self.shape, self.map(|x| x as i32)?),
        }
    }
}
