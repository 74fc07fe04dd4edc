//! A number as text.

use std::fmt::{Display, LowerExp};

/// Outside this range of sizes, an exponent is shorter than the zeros.
pub const PLAIN: std::ops::Range<f64> = 1e-4..1e10;

/// The shortest text that reads back as the same number.
pub fn exact<T: Copy + Into<f64> + Display + LowerExp>(value: T) -> String {
    let size = value.into().abs();
    if size == 0.0 || PLAIN.contains(&size) { value.to_string() } else { format!("{value:e}") }
}
