//! Arrays that belong to the whole mesh: counters, histograms, totals.

use bytemuck::Pod;

use crate::compute::{Buffer, HostArray};
use crate::mesh::{MAX_MACRO_ENTRIES, MacroType};
use crate::sealed::Sealed;
use crate::{Result, error::refuse};

/// A Rust type that a macro property can hold: one for each [`MacroType`].
pub trait MacroValue: Sealed + Pod + Send + Sync {
    /// The same type, as data.
    const MACRO_TYPE: MacroType;
}

macro_rules! macro_values {
    ($($variant:ident $type:ty),*) => {
        $(impl MacroValue for $type {
            const MACRO_TYPE: MacroType = MacroType::$variant;
        })*
    };
}
macro_values!(U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64);

/// Evaluates `$body` with `$values` a slice of the property's entries, whatever their type.
macro_rules! with_entries {
    ($property:expr, $values:ident => $body:expr) => {
        with_entries!($property, $values => $body;
            U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($property:expr, $values:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $property.macro_type() {
            $($crate::mesh::MacroType::$variant => {
                let $values = $property.values::<$type>().expect("the type was just asked for");
                $body
            })*
        }
    };
}
pub(crate) use with_entries;

/// A named array of up to four dimensions, row-major. Cloning shares the entries.
///
/// ```
/// use meshlens::mesh::MacroProperty;
///
/// let mut table = MacroProperty::new("table", &[2, 3], vec![0u32; 6])?;
/// table.set(&[1, 0], 7u32)?;
/// assert_eq!(table.values::<u32>()?, [0, 0, 0, 7, 0, 0]);
/// assert!(table.get::<u32>(&[2, 0]).is_err());
/// # Ok::<(), meshlens::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MacroProperty {
    name: String,
    macro_type: MacroType,
    shape: Vec<usize>,
    bytes: HostArray<u8>,
}

impl MacroProperty {
    /// A property with values from the host. An empty `shape` is a single value. Fails unless
    /// `shape` has up to four dimensions and 1 to 2²⁸ entries, with one of `values` for each.
    pub fn new<T: MacroValue>(name: &str, shape: &[usize], values: Vec<T>) -> Result<Self> {
        Self::checked(name, T::MACRO_TYPE, shape, values.into())
    }

    pub(crate) fn checked(
        name: &str,
        macro_type: MacroType,
        shape: &[usize],
        buffer: Buffer,
    ) -> Result<Self> {
        let entries = shape.iter().fold(1usize, |product, &size| product.saturating_mul(size));
        if shape.len() > 4 || !(1..=MAX_MACRO_ENTRIES).contains(&entries) {
            refuse!(
                "macro.{name} can have up to 4 dimensions and 1 to {MAX_MACRO_ENTRIES} entries"
            );
        }
        if buffer.byte_len() != entries * macro_type.size() {
            let given = buffer.byte_len() / macro_type.size();
            refuse!("macro.{name} has {entries} entries, but {given} values were given");
        }
        Self::from_buffer(name, macro_type, shape, buffer)
    }

    pub(crate) fn from_buffer(
        name: &str,
        macro_type: MacroType,
        shape: &[usize],
        buffer: Buffer,
    ) -> Result<Self> {
        let bytes = HostArray::download(buffer)?;
        Ok(Self { name: name.into(), macro_type, shape: shape.into(), bytes })
    }

    /// Its name, without `macro.`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of its entries.
    pub fn macro_type(&self) -> MacroType {
        self.macro_type
    }

    /// Its dimensions. Pairs such as `float2` add one of size 2.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Type and dimensions, as in `u32[4][16]`.
    pub(crate) fn describe(&self) -> String {
        self.macro_type.describe(&self.shape)
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.bytes.buffer()
    }

    /// All entries. Fails unless they are of type `T`.
    pub fn values<T: MacroValue>(&self) -> Result<&[T]> {
        if T::MACRO_TYPE != self.macro_type {
            refuse!("macro.{} holds {}, not {}", self.name, self.macro_type, T::MACRO_TYPE);
        }
        self.buffer().host()
    }

    /// One entry, given an index within each dimension. Fails otherwise, or for another type.
    pub fn get<T: MacroValue>(&self, indices: &[usize]) -> Result<T> {
        Ok(self.values()?[self.place(indices)?])
    }

    /// Changes one entry, in a copy that no clone shares. For many, make a [new](Self::new) property.
    /// Fails as [`Self::get`] does.
    pub fn set<T: MacroValue>(&mut self, indices: &[usize], value: T) -> Result<()> {
        let mut values = self.values()?.to_vec();
        values[self.place(indices)?] = value;
        self.bytes = HostArray::download(values.into())?;
        Ok(())
    }

    fn place(&self, indices: &[usize]) -> Result<usize> {
        let pairs = indices.iter().zip(&self.shape);
        if indices.len() != self.shape.len() || pairs.clone().any(|(index, size)| index >= size) {
            refuse!("macro.{} is {}, and has no entry {indices:?}", self.name, self.describe());
        }
        Ok(pairs.fold(0, |place, (index, size)| place * size + index))
    }
}
