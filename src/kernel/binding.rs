//! Giving a kernel its arrays, on whichever side it runs.

use super::Arguments;
use super::declaration::{Access, AttributeUse};
use crate::compute::cuda::DeviceMemory;
use crate::compute::{Buffer, Job, Phase};
use crate::mesh::{Attribute, Mesh};
use crate::{Result, error::refuse};

/// The address of `buffer` where the job runs. It holds as long as the buffer lives.
pub(super) fn address_of(job: &mut Job, name: &str, buffer: &Buffer) -> Result<u64> {
    match job.gpu() {
        Some(mut gpu) => gpu.input(name, buffer),
        None => Ok(job.host::<u8>(name, buffer)?.as_ptr().expose_provenance() as u64),
    }
}

/// An array that a kernel may write. It becomes a [`Buffer`] only once the kernel is done.
pub(super) enum Writable {
    Host { words: Vec<u64>, byte_len: usize },
    Device(DeviceMemory),
}

impl Writable {
    pub fn zeroed(job: &mut Job, name: &str, byte_len: usize) -> Result<Self> {
        Ok(match job.gpu() {
            Some(mut gpu) => Self::Device(gpu.filled(Phase::Allocate, name, byte_len, 0)?),
            None => Self::Host { words: vec![0; byte_len.div_ceil(8)], byte_len },
        })
    }

    pub fn copy_of(job: &mut Job, name: &str, buffer: &Buffer) -> Result<Self> {
        let byte_len = buffer.byte_len();
        if let Some(mut gpu) = job.gpu() {
            gpu.input(name, buffer)?;
            let (source, copy) = (buffer.device().expect("just uploaded"), gpu.allocate(byte_len)?);
            gpu.copy(Phase::Allocate, name, source, (copy.address(), byte_len))?;
            return Ok(Self::Device(copy));
        }
        let source = job.host(name, buffer)?;
        job.time(Phase::Allocate, name, || {
            let mut words = vec![0; byte_len.div_ceil(8)];
            bytemuck::cast_slice_mut::<u64, u8>(&mut words)[..byte_len].copy_from_slice(source);
            Self::Host { words, byte_len }
        })
    }

    pub fn address(&mut self) -> u64 {
        match self {
            Self::Host { words, .. } => words.as_mut_ptr().expose_provenance() as u64,
            Self::Device(memory) => memory.address(),
        }
    }

    pub fn freeze(self) -> Buffer {
        match self {
            Self::Host { words, byte_len } => Buffer::from_words(words, byte_len),
            Self::Device(memory) => Buffer::from_device(memory),
        }
    }
}

/// What stands behind one attribute declaration.
pub(super) enum Binding {
    /// An input's address, or null for a missing optional one.
    Read(u64),
    /// An array to write, and the name of the attribute that it becomes unless it is temporary.
    Write(Writable, Option<String>),
}

impl Binding {
    pub fn new(
        job: &mut Job,
        mesh: &Mesh,
        declared: &AttributeUse,
        arguments: &Arguments,
    ) -> Result<Self> {
        let AttributeUse { access, domain, value_type, variable } = declared;
        let byte_len = mesh.count(*domain) * value_type.size();
        if *access == Access::Temp {
            return Ok(Self::Write(Writable::zeroed(job, variable, byte_len)?, None));
        }
        let given = arguments.name(variable);
        let name = given.strip_prefix(&format!("{domain}.")).unwrap_or(given);
        let existing = match access {
            Access::In => Some(mesh.attribute_preferring(given, Some(*domain))?),
            Access::Out => None,
            _ => mesh.get(*domain, name),
        };
        let label = format!("{domain}.{name}");
        let existing = existing.map(|found| matching(found, declared)).transpose()?;
        Ok(match (access, existing) {
            (Access::In | Access::OptionalIn, Some(found)) => {
                Self::Read(address_of(job, &label, found)?)
            }
            (Access::OptionalIn, None) => Self::Read(0),
            (_, Some(found)) => {
                Self::Write(Writable::copy_of(job, &label, found)?, Some(name.into()))
            }
            (_, None) => Self::Write(Writable::zeroed(job, &label, byte_len)?, Some(name.into())),
        })
    }

    pub fn address(&mut self) -> u64 {
        match self {
            Self::Read(address) => *address,
            Self::Write(array, _) => array.address(),
        }
    }
}

fn matching<'a>(found: &'a Attribute, declared: &AttributeUse) -> Result<&'a Buffer> {
    let AttributeUse { domain, value_type, variable, .. } = declared;
    if (found.domain(), found.value_type()) != (*domain, *value_type) {
        let (id, holds, elements) = (found.id(), found.value_type(), domain.plural());
        refuse!("`{variable}` needs {value_type} on {elements}, but {id} holds {holds}");
    }
    Ok(found.buffer())
}
