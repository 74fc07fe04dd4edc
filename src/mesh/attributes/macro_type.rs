//! What a macro property can hold. `build/main.rs` shares this file: use only `std`.

use std::fmt;

/// The most entries in one macro property.
pub(crate) const MAX_MACRO_ENTRIES: usize = 1 << 28;

/// The type of a macro property's entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MacroType {
    /// `uint16_t`.
    U16,
    /// `int`.
    I32,
    /// `uint32_t`.
    U32,
    /// `int64_t`.
    I64,
    /// `uint64_t`.
    U64,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl MacroType {
    pub(crate) const ALL: [Self; 7] =
        [Self::U16, Self::I32, Self::U32, Self::I64, Self::U64, Self::F32, Self::F64];

    /// Size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// With the dimensions of `shape`, as in `u32[4][16]`.
    pub(crate) fn describe(self, shape: &[usize]) -> String {
        shape.iter().fold(self.to_string(), |text, size| format!("{text}[{size}]"))
    }
}

/// Written as in Rust: `u32`.
impl fmt::Display for MacroType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
