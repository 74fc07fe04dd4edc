//! Giving a kernel its attributes, on whichever side it runs.

use super::Arguments;
use super::syntax::members::{Access, AttributeUse};
use crate::compute::{Buffer, Job, Writable};
use crate::mesh::{Attribute, AttributeId, Mesh};
use crate::{Result, error::refuse};

/// The address of `buffer` where the job runs. It holds as long as the buffer lives.
pub(super) fn address_of(job: &mut Job, name: &str, buffer: &Buffer) -> Result<u64> {
    match job.gpu() {
        Some(mut gpu) => gpu.input(name, buffer),
        None => Ok(job.host::<u8>(name, buffer)?.as_ptr().expose_provenance() as u64),
    }
}

/// What stands behind one attribute declaration.
struct Binding {
    declared: AttributeUse,
    id: AttributeId,
    /// Null for an optional input that is missing.
    address: u64,
    /// What the kernel writes.
    array: Option<Writable>,
    /// For an output that is also read as an input, what it held after the last iteration.
    previous: Option<Writable>,
}

/// The arrays behind all of a kernel's attribute declarations.
pub(super) struct Bindings(Vec<Binding>);

impl Bindings {
    pub fn new(
        job: &mut Job,
        mesh: &Mesh,
        declarations: &[AttributeUse],
        arguments: &Arguments,
    ) -> Result<Self> {
        let mut bindings = Vec::<Binding>::new();
        for declared in declarations {
            let id = id_of(declared, arguments);
            let earlier = |test: fn(Access) -> bool| {
                bindings.iter().find(|other| other.id == id && test(other.declared.access))
            };
            if let Some(other) = earlier(is_result).filter(|_| is_result(declared.access)) {
                let (a, b) = (&other.declared.variable, &declared.variable);
                refuse!("`{a}` and `{b}` would both be written to {id}");
            }
            // What is read and written under one name starts as it was.
            let is_renewed = declarations.iter().any(|other| feeds(declared, other, arguments));
            let existing = match declared.access {
                Access::In => {
                    let name = arguments.name(&declared.variable);
                    Some(mesh.attribute_preferring(name, Some(id.domain))?)
                }
                Access::Temp => None,
                Access::Out => mesh.get(id.domain, &id.name).filter(|_| is_renewed),
                Access::OptionalIn | Access::InOut => mesh.get(id.domain, &id.name),
            };
            let existing = existing.map(|found| matching(found, declared)).transpose()?;
            bindings.push(Binding::new(job, mesh, declared, id, existing)?);
        }
        Ok(Self(bindings))
    }

    pub fn address(&self, index: usize) -> u64 {
        self.0[index].address
    }

    /// Lets each input see what has been written under its name.
    pub fn advance(&mut self, job: &mut Job, arguments: &Arguments) -> Result<()> {
        for output in 0..self.0.len() {
            let is_fed = |&input: &usize| {
                feeds(&self.0[output].declared, &self.0[input].declared, arguments)
            };
            let inputs: Vec<_> = (0..self.0.len()).filter(is_fed).collect();
            if inputs.is_empty() {
                continue;
            }
            let Binding { declared, id, address, array, previous } = &mut self.0[output];
            let array = array.as_mut().expect("an output has an array");
            // An `Out` is about to be overwritten, so the two arrays can just change places.
            let mut written = match previous.take().filter(|_| declared.access == Access::Out) {
                Some(spare) => std::mem::replace(array, spare),
                None => array.duplicate(job, &id.to_string())?,
            };
            let source = written.address();
            (*address, *previous) = (array.address(), Some(written));
            inputs.into_iter().for_each(|input| self.0[input].address = source);
        }
        Ok(())
    }

    /// The outputs as attributes. `keep` makes each array one that the kernel will not write again.
    pub fn results(
        &mut self,
        mut keep: impl FnMut(&str, &mut Option<Writable>) -> Result<Writable>,
    ) -> Result<Vec<Attribute>> {
        let result = |Binding { declared, id, array, .. }: &mut Binding| {
            let values = keep(&id.to_string(), array)?.freeze();
            Ok(Attribute::from_buffer(id.domain, &id.name, declared.value_type, values))
        };
        self.0.iter_mut().filter(|binding| is_result(binding.declared.access)).map(result).collect()
    }
}

impl Binding {
    fn new(
        job: &mut Job,
        mesh: &Mesh,
        declared: &AttributeUse,
        id: AttributeId,
        existing: Option<&Buffer>,
    ) -> Result<Self> {
        let (label, byte_len) =
            (id.to_string(), mesh.count(id.domain) * declared.value_type.size());
        let (mut address, mut array) = (0, None);
        match (is_input(declared.access), existing) {
            (true, Some(values)) => address = address_of(job, &label, values)?,
            (true, None) => {}
            (false, Some(values)) => array = Some(Writable::copy_of(job, &label, values)?),
            (false, None) => array = Some(Writable::zeroed(job, &label, byte_len)?),
        }
        let address = array.as_mut().map_or(address, Writable::address);
        Ok(Self { declared: declared.clone(), id, address, array, previous: None })
    }
}

fn is_input(access: Access) -> bool {
    matches!(access, Access::In | Access::OptionalIn)
}

fn is_result(access: Access) -> bool {
    matches!(access, Access::Out | Access::InOut)
}

/// Whether `input` reads the attribute that `output` writes.
fn feeds(output: &AttributeUse, input: &AttributeUse, arguments: &Arguments) -> bool {
    is_result(output.access)
        && is_input(input.access)
        && output.value_type == input.value_type
        && id_of(output, arguments) == id_of(input, arguments)
}

fn id_of(
    AttributeUse { access, domain, variable, .. }: &AttributeUse,
    arguments: &Arguments,
) -> AttributeId {
    let given = if *access == Access::Temp { variable } else { arguments.name(variable) };
    let name = given.strip_prefix(&format!("{domain}.")).unwrap_or(given);
    AttributeId { domain: *domain, name: name.into() }
}

fn matching<'a>(found: &'a Attribute, declared: &AttributeUse) -> Result<&'a Buffer> {
    let AttributeUse { domain, value_type, variable, .. } = declared;
    if (found.domain(), found.value_type()) != (*domain, *value_type) {
        let (id, holds, elements) = (found.id(), found.value_type(), domain.plural());
        refuse!("`{variable}` needs {value_type} on {elements}, but {id} holds {holds}");
    }
    Ok(found.buffer())
}
