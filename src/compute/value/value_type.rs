//! The types that an array's elements can have. `build/main.rs` shares this file: use only `std`.

use std::fmt;

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `f32`, or `float` in a kernel.
    F32,
    /// `f64`, or `double`.
    F64,
    /// `i32`, or `int`.
    I32,
    /// `u32`, or `uint32_t`.
    U32,
}

impl Scalar {
    pub(crate) const ALL: [Self; 4] = [Self::F32, Self::F64, Self::I32, Self::U32];

    /// Size in bytes.
    pub fn size(self) -> usize {
        if self == Self::F64 { 8 } else { 4 }
    }

    /// Whether this is `i32` or `u32`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::U32)
    }

    pub(crate) fn cpp_name(self) -> &'static str {
        match self {
            Self::F32 => "float",
            Self::F64 => "double",
            Self::I32 => "int",
            Self::U32 => "uint32_t",
        }
    }
}

/// The type of one element: a number, a vector or an array of up to 64, or a square matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    scalar: Scalar,
    components: usize,
    is_matrix: bool,
}

impl ValueType {
    /// The length of the longest array.
    pub const MOST_COMPONENTS: usize = 64;

    /// So many components of `scalar`.
    ///
    /// # Panics
    /// Unless `components` is 1 to 64.
    pub const fn new(scalar: Scalar, components: usize) -> Self {
        assert!(
            components >= 1 && components <= Self::MOST_COMPONENTS,
            "a value has 1 to 64 components"
        );
        Self { scalar, components, is_matrix: false }
    }

    /// A square matrix, whose components are its entries, row by row.
    ///
    /// # Panics
    /// Unless it has 2 to 4 rows, of `f32` or `f64`.
    pub const fn matrix(scalar: Scalar, rows: usize) -> Self {
        let is_float = matches!(scalar, Scalar::F32 | Scalar::F64);
        assert!(is_float && rows >= 2 && rows <= 4, "a matrix has 2 to 4 rows of floats");
        Self { scalar, components: rows * rows, is_matrix: true }
    }

    /// Every shape that values of `scalar` can have, with the shorter arrays first.
    pub(crate) fn all_of(scalar: Scalar) -> impl Iterator<Item = Self> {
        let matrices = (2..=4).filter(move |_| !scalar.is_integer());
        let arrays = (1..=Self::MOST_COMPONENTS).map(move |count| Self::new(scalar, count));
        arrays.chain(matrices.map(move |rows| Self::matrix(scalar, rows)))
    }

    /// The name and the shape, in `f64`, of the longest value whose components start these headings.
    /// Each is the name, `separator`, and the [component's name](Self::component_name).
    pub(crate) fn leading<'a>(
        separator: char,
        headings: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<(&'a str, Self)> {
        let first = headings.clone().next()?.rsplit_once(separator);
        let (name, _) = first.filter(|(_, end)| ["x", "e0", "m00"].contains(end))?;
        let leads = |kind: &Self| {
            let mut parts = headings.clone().map(|heading| heading.rsplit_once(separator));
            (0..kind.components)
                .all(|i| parts.next() == Some(Some((name, &kind.component_name(i)))))
        };
        Some((name, Self::all_of(Scalar::F64).skip(1).filter(leads).last()?))
    }

    /// From `TYPE_CODE` in `maths.cuh`.
    pub(crate) fn from_code(code: u32) -> Self {
        let (scalar, components) = (Scalar::ALL[code as usize % 4], code as usize / 4 % 64 + 1);
        Self { scalar, components, is_matrix: code / 256 == 1 }
    }

    /// As a kernel spells it.
    pub(crate) fn cpp_name(self) -> String {
        let scalar = self.scalar.cpp_name();
        match (self.rows(), self.components) {
            (Some(rows), _) => format!("{scalar}{rows}x{rows}"),
            (_, 1) => scalar.into(),
            (_, count @ 5..) => format!("Array<{scalar}, {count}>"),
            (_, count) if self.scalar == Scalar::U32 => format!("uint{count}"),
            (_, count) => format!("{scalar}{count}"),
        }
    }

    /// The same shape. A matrix takes `f64` in place of an integer.
    pub(crate) fn with_scalar(self, scalar: Scalar) -> Self {
        Self {
            scalar: if self.is_matrix && scalar.is_integer() { Scalar::F64 } else { scalar },
            ..self
        }
    }

    /// The type of each component.
    pub const fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The number of components.
    pub const fn components(self) -> usize {
        self.components
    }

    /// The number of rows, if it is a matrix.
    pub fn rows(self) -> Option<usize> {
        self.is_matrix.then(|| self.components.isqrt())
    }

    /// Whether it is a number, or a vector of up to four.
    pub(crate) fn is_number_or_vector(self) -> bool {
        !self.is_matrix && self.components <= 4
    }

    /// `x` to `w` in a vector, `e0` and so on in a longer array, and `m01` for row 0, column 1.
    pub(crate) fn component_name(self, index: usize) -> String {
        match self.rows() {
            Some(rows) => format!("m{}{}", index / rows, index % rows),
            None if self.components <= 4 => ["x", "y", "z", "w"][index].into(),
            None => format!("e{index}"),
        }
    }

    /// Of one column of an attribute, as [`Self::leading`] reads it. A single number has just the name.
    pub(crate) fn heading(self, name: &str, separator: char, index: usize) -> String {
        match self.components {
            1 => name.into(),
            _ => format!("{name}{separator}{}", self.component_name(index)),
        }
    }

    /// The dimensions of one value, as NumPy has them.
    pub(crate) fn shape(self) -> Vec<usize> {
        match (self.rows(), self.components) {
            (Some(rows), _) => vec![rows; 2],
            (_, 1) => Vec::new(),
            (_, count) => vec![count],
        }
    }

    /// Size in bytes.
    pub fn size(self) -> usize {
        self.scalar.size() * self.components
    }
}

/// Written as `f32`, `f32x3` or `f32x3x3`.
impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = format!("{:?}", self.scalar).to_lowercase();
        text.extend(self.shape().iter().map(|size| format!("x{size}")));
        f.pad(&text)
    }
}
