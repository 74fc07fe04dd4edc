//! Keeps other crates from implementing a trait, so that it can gain items.

pub trait Sealed {}

impl Sealed for u16 {}
impl Sealed for i32 {}
impl Sealed for u32 {}
impl Sealed for i64 {}
impl Sealed for u64 {}
impl Sealed for f32 {}
impl Sealed for f64 {}
