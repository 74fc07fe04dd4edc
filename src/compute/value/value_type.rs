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

/// The type of one element: 1 to 4 components of one [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    scalar: Scalar,
    components: usize,
}

impl ValueType {
    /// So many components of `scalar`.
    ///
    /// # Panics
    /// Unless `components` is 1 to 4.
    pub const fn new(scalar: Scalar, components: usize) -> Self {
        assert!(components >= 1 && components <= 4, "a value has 1 to 4 components");
        Self { scalar, components }
    }

    /// From `TYPE_CODE` in `maths.cuh`.
    pub(crate) fn from_code(code: u32) -> Self {
        Self::new(Scalar::ALL[code as usize % 4], code as usize / 4 % 4 + 1)
    }

    /// As a kernel spells it.
    pub(crate) fn cpp_name(self) -> String {
        match (self.scalar, self.components) {
            (scalar, 1) => scalar.cpp_name().into(),
            (Scalar::U32, components) => format!("uint{components}"),
            (scalar, components) => format!("{}{components}", scalar.cpp_name()),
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

    /// Size in bytes.
    pub fn size(self) -> usize {
        self.scalar.size() * self.components
    }
}

/// Written as `f32` or `f32x3`.
impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = format!("{:?}", self.scalar).to_lowercase();
        match self.components {
            1 => f.pad(&scalar),
            components => f.pad(&format!("{scalar}x{components}")),
        }
    }
}
