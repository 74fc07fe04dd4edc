//! Giving a kernel its attributes, on whichever side it runs.

use super::memory::{KernelArray, LaunchMemory};
use super::surfaces::Surface;
use crate::compute::{Buffer, Job};
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::members::{Access, AttributeUse};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Attribute, AttributeId, Mesh};
use crate::{Error, Result, error::refuse};

/// What stands behind one attribute declaration.
pub(crate) struct Binding {
    pub declared: AttributeUse,
    pub id: AttributeId,
    /// Null for an optional input that is missing, and for a `Temp` that no pass has needed yet.
    pub address: u64,
    /// Whether it is an `Out` that has no earlier values to fall back on.
    pub starts_unwritten: bool,
    /// Whether it is an `InOut` that starts from earlier values.
    continues: bool,
    /// Whether it is read from another mesh.
    pub is_foreign: bool,
    /// What an input read at first.
    given: Option<Buffer>,
    /// What the kernel writes.
    pub array: Option<KernelArray>,
    /// For an output that is also read as an input, what it held after the last iteration.
    previous: Option<KernelArray>,
}

/// The arrays behind all of a kernel's attribute declarations.
pub(crate) struct Bindings(pub Vec<Binding>);

impl Bindings {
    pub fn new(
        job: &mut Job,
        memory: &mut LaunchMemory,
        (own, surfaces): (&Mesh, &[Surface]),
        file: &Declarations,
        arguments: &Arguments,
    ) -> Result<Self> {
        let (declarations, mut bindings) = (&file.attributes, Vec::<Binding>::new());
        for declared in declarations {
            let id = id_of(declared, arguments);
            let mesh = declared.surface.map_or(own, |index| &surfaces[index].mesh);
            let surface = declared.surface.map(|index| &file.surfaces[index]);
            let of_surface = |error: Error| match surface {
                Some(name) => Error::Invalid(format!("in the mesh `{name}`, {error}")),
                None => error,
            };
            let rival =
                bindings.iter().find(|other| other.id == id && other.declared.access.is_result());
            if let Some(other) = rival.filter(|_| declared.access.is_result()) {
                let a = &other.declared.variable;
                let b = &declared.variable;
                refuse!("`{a}` and `{b}` would both be written to {id}");
            }
            // What is read and written under one name starts as it was.
            let is_renewed = declarations.iter().any(|other| feeds(declared, other, arguments));
            let existing = match declared.access {
                Access::In => {
                    let name = arguments.text(&declared.variable);
                    Some(mesh.attribute_preferring(name, Some(id.domain)).map_err(of_surface)?)
                }
                Access::Temp => None,
                Access::Out => mesh.get(id.domain, &id.name).filter(|_| is_renewed),
                Access::OptionalIn | Access::InOut => mesh.get(id.domain, &id.name),
            };
            let existing = existing.map(|found| matching(found, declared)).transpose();
            let existing = existing.map_err(of_surface)?;
            let label = surface.map_or(id.to_string(), |name| format!("{id} of {name}"));
            let (mut address, mut array) = (0, None);
            match (declared.access.is_input(), existing) {
                (true, Some(values)) => address = memory.input(job, &label, values)?,
                (true, None) => {}
                (false, Some(values)) => array = Some(memory.copy_of(job, &label, values)?),
                (false, None) if declared.access == Access::Temp => {}
                (false, None) => {
                    let byte_len = mesh.count(id.domain) * declared.known_type().size();
                    array = Some(memory.zeroed(job, &label, byte_len)?);
                }
            }
            bindings.push(Binding {
                declared: declared.clone(),
                id,
                address: array.as_ref().map_or(address, |array| array.address),
                starts_unwritten: declared.access == Access::Out && existing.is_none(),
                continues: declared.access == Access::InOut && existing.is_some(),
                is_foreign: surface.is_some_and(|name| !arguments.is_this_mesh(name)),
                given: existing.filter(|_| declared.access.is_input()).cloned(),
                array,
                previous: None,
            });
        }
        Ok(Self(bindings))
    }

    /// Those that are read, even if an optional one is missing, and those that are continued.
    pub fn inputs(&self) -> impl Iterator<Item = AttributeId> {
        let is_read = |found: &&Binding| found.declared.access.is_input() || found.continues;
        self.0
            .iter()
            .filter(|found| !found.is_foreign)
            .filter(is_read)
            .map(|found| found.id.clone())
    }

    /// The bytes of going once through each input and each result.
    pub fn traffic(&self, mesh: &Mesh) -> usize {
        let is_counted = |found: &&Binding| {
            found.address != 0 && found.declared.access != Access::Temp && !found.is_foreign
        };
        self.0
            .iter()
            .filter(is_counted)
            .map(|found| mesh.count(found.id.domain) * found.declared.known_type().size())
            .sum()
    }

    /// What the attribute of this index holds now, unless it is missing.
    pub fn values(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        index: usize,
    ) -> Result<Option<Buffer>> {
        let (address, name) = (self.0[index].address, self.0[index].id.to_string());
        let arrays =
            self.0.iter_mut().flat_map(|own| own.array.iter_mut().chain(&mut own.previous));
        if let Some(array) = arrays.into_iter().find(|array| array.address == address) {
            return memory.keep(job, &name, array, false).map(Some);
        }
        Ok(self.0[index].given.clone())
    }

    /// Lets each input see what has been written under its name.
    pub fn advance(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        arguments: &Arguments,
    ) -> Result<()> {
        for output in 0..self.0.len() {
            let is_fed = |&input: &usize| {
                feeds(&self.0[output].declared, &self.0[input].declared, arguments)
            };
            let inputs: Vec<_> = (0..self.0.len()).filter(is_fed).collect();
            if inputs.is_empty() {
                continue;
            }
            let Binding { declared, id, address, array, previous, .. } = &mut self.0[output];
            let array = array.as_mut().expect("an output has an array");
            // An `Out` is about to be overwritten, so the two arrays can just change places.
            let written = match previous.take().filter(|_| declared.access == Access::Out) {
                Some(spare) => std::mem::replace(array, spare),
                None => memory.duplicate(job, &id.to_string(), array)?,
            };
            let source = written.address;
            (*address, *previous) = (array.address, Some(written));
            for input in inputs {
                self.0[input].address = source;
            }
        }
        Ok(())
    }

    /// The outputs as attributes. If `is_last`, their arrays may be taken away.
    pub fn results(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        is_last: bool,
    ) -> Result<Vec<Attribute>> {
        let result = |Binding { declared, id, array, .. }: &mut Binding| {
            let array = array.as_mut().expect("an output has an array");
            let values = memory.keep(job, &id.to_string(), array, is_last)?;
            Ok(Attribute::from_buffer(id.domain, &id.name, declared.known_type(), values))
        };
        self.0
            .iter_mut()
            .filter(|binding| binding.declared.access.is_result())
            .map(result)
            .collect()
    }

    /// Adds each `Temp` that a pass has used to the results.
    pub fn keep_temps(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        outcome: &mut Outcome,
    ) -> Result<()> {
        for Binding { declared, id, array, .. } in &mut self.0 {
            let Some(array) = array.as_mut().filter(|_| declared.access == Access::Temp) else {
                continue;
            };
            let name = format!("temp_{}", id.name);
            match declared.value_type {
                Some(value_type) => {
                    let values = memory.keep(job, &name, array, false)?;
                    outcome.add(Attribute::from_buffer(id.domain, &name, value_type, values))?
                }
                None => {
                    let note =
                        format!("`{}` holds a struct, and is not kept: WATCH its members", id.name);
                    outcome.notes.push(note.into())
                }
            }
        }
        Ok(())
    }
}

/// Whether `input` reads the attribute that `output` writes.
fn feeds(output: &AttributeUse, input: &AttributeUse, arguments: &Arguments) -> bool {
    output.access.is_result()
        && input.access.is_input()
        && input.surface.is_none()
        && output.value_type == input.value_type
        && id_of(output, arguments) == id_of(input, arguments)
}

pub(crate) fn id_of(
    AttributeUse { access, domain, variable, .. }: &AttributeUse,
    arguments: &Arguments,
) -> AttributeId {
    let given = if *access == Access::Temp { variable } else { arguments.text(variable) };
    let name = given.strip_prefix(&format!("{domain}.")).unwrap_or(given);
    AttributeId { domain: *domain, name: name.into() }
}

fn matching<'a>(found: &'a Attribute, declared: &AttributeUse) -> Result<&'a Buffer> {
    let (AttributeUse { domain, variable, .. }, value_type) = (declared, declared.known_type());
    if (found.domain(), found.value_type()) == (*domain, value_type) {
        return Ok(found.buffer());
    }
    let (id, holds, elements) = (found.id(), found.value_type(), domain.plural());
    let fitting = format!("<{:?}, {}>", found.domain(), holds.cpp_name());
    let message = format!(
        "`{variable}` needs {value_type} on {elements}, but {id} holds {holds}, which is declared as {fitting}"
    );
    Err(Error::Missing { message, name: format!("{domain}.{}", found.name()) })
}
