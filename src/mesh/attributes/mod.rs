//! Named, typed values on the elements of one domain.

pub(super) mod macro_property;
pub(super) mod macro_type;
pub(super) mod material;
pub(super) mod materials;
pub(super) mod role;

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Domain, Role};
use crate::compute::{
    Backend, Buffer, Channel, Column, Job, Scalar, Summary, Value, ValueType, summarize,
    with_scalar,
};
use crate::{Result, error::refuse};

/// What an attribute is called: `vertex.position`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct AttributeId {
    /// The elements that carry it.
    pub domain: Domain,
    /// Its name within that domain.
    pub name: String,
}

impl fmt::Display for AttributeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.domain, self.name))
    }
}

impl From<AttributeId> for String {
    fn from(id: AttributeId) -> Self {
        id.to_string()
    }
}

/// From `domain.name`.
impl TryFrom<String> for AttributeId {
    type Error = crate::Error;

    fn try_from(text: String) -> Result<Self> {
        let parts = text.split_once('.');
        let found = parts.and_then(|(word, name)| Some((Domain::named(word)?, name)));
        let Some((domain, name)) = found else { refuse!("`{text}` does not start with a domain") };
        Ok(Self { domain, name: name.into() })
    }
}

/// A value for each element of a domain. Immutable; cloning shares the values.
#[derive(Clone, Debug)]
pub struct Attribute {
    id: AttributeId,
    value_type: ValueType,
    role: Role,
    buffer: Buffer,
    /// One for each component, after those of the magnitude and the determinant.
    summaries: Arc<[OnceLock<Summary>]>,
}

impl Attribute {
    /// An attribute with values from the host.
    pub fn new<T: Value>(domain: Domain, name: &str, values: Vec<T>) -> Self {
        Self::from_buffer(domain, name, T::TYPE, values.into())
    }

    /// An attribute whose values stay wherever `buffer` has them. Its size is checked when it is
    /// [inserted](super::Mesh::insert).
    pub fn from_buffer(domain: Domain, name: &str, value_type: ValueType, buffer: Buffer) -> Self {
        let id = AttributeId { domain, name: name.into() };
        let role = Role::of_name(&id).fitted(value_type);
        let summaries = (0..2 + value_type.components()).map(|_| OnceLock::new()).collect();
        Self { id, value_type, role, buffer, summaries }
    }

    /// With another role than its name suggests. One that its type cannot have becomes
    /// [`Role::Plain`], and the positions and the selection always go by their names.
    pub fn with_role(self, role: Role) -> Self {
        let is_fixed = |role| matches!(role, Role::Position | Role::Selection);
        if is_fixed(self.role) || is_fixed(role) {
            self
        } else {
            Self { role: role.fitted(self.value_type), ..self }
        }
    }

    /// What its values mean.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether it is the mesh's main attribute of this role, in the `f32` that files and shaders take.
    pub(crate) fn is_standard(&self, role: Role) -> bool {
        let is_main = self.name() == role.name() || Role::of_name(&self.id) != role;
        self.role == role && self.value_type.scalar() == Scalar::F32 && is_main
    }

    /// With the same name, type and role.
    pub(crate) fn with_values(&self, domain: Domain, values: Buffer) -> Self {
        Self::from_buffer(domain, self.name(), self.value_type, values).with_role(self.role)
    }

    /// Domain and name.
    pub fn id(&self) -> &AttributeId {
        &self.id
    }

    /// The elements that carry it.
    pub fn domain(&self) -> Domain {
        self.id.domain
    }

    /// Its name within the domain.
    pub fn name(&self) -> &str {
        &self.id.name
    }

    /// The type of each value.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// The values, wherever they are.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.buffer.byte_len() / self.value_type.size()
    }

    /// All values, downloaded first if only the GPU has them. Fails unless they are of type `T`.
    pub fn values<T: Value>(&self) -> Result<&[T]> {
        if T::TYPE != self.value_type {
            refuse!("{} holds {}, not {}", self.id, self.value_type, T::TYPE);
        }
        self.buffer.host()
    }

    /// The components of one element's value. Only they cross from the GPU. Fails past the end.
    pub fn value_at(&self, index: u32) -> Result<Vec<f64>> {
        let components = self.value_type.components();
        let items = index as usize * components..(index as usize + 1) * components;
        with_scalar!(self.value_type.scalar(), T => widen(self.buffer.read::<T>(items)?))
    }

    /// As [`Self::value_at`], for many elements, end to end.
    pub(crate) fn values_at(&self, indices: &[u32]) -> Result<Vec<f64>> {
        let job = &mut Job::new(&Backend::holding([&self.buffer])?);
        let values = self.gathered(job, self.domain(), &indices.to_vec().into())?.buffer;
        with_scalar!(self.value_type.scalar(), T => widen(values.host::<T>()?.to_vec()))
    }

    pub(crate) fn column(&self, channel: Channel) -> Column<'_> {
        Column { values: &self.buffer, value_type: self.value_type, channel }
    }

    /// Range, sum and NaN count of one channel, computed where the values are, and remembered.
    pub fn summary(&self, job: &mut Job, channel: Channel) -> Result<Summary> {
        let remembered = match channel {
            Channel::Magnitude => self.summaries.first(),
            Channel::Determinant => self.summaries.get(1),
            Channel::Component(index) => self.summaries[2..].get(index),
        };
        if let Some(&summary) = remembered.and_then(OnceLock::get) {
            return Ok(summary);
        }
        let summary = summarize(job, &self.buffer, self.value_type, channel)?;
        Ok(remembered.map_or(summary, |cell| *cell.get_or_init(|| summary)))
    }

    pub(crate) fn is_position(&self) -> bool {
        self.role == Role::Position
    }

    /// The attribute of the same name on `domain`, with the values at `indices`.
    pub(crate) fn gathered(&self, job: &mut Job, domain: Domain, indices: &Buffer) -> Result<Self> {
        let values = crate::compute::gather(job, &self.buffer, self.value_type.size(), indices)?;
        Ok(self.with_values(domain, values))
    }
}

fn widen<T: Into<f64>>(values: Vec<T>) -> Result<Vec<f64>> {
    Ok(values.into_iter().map(Into::into).collect())
}
