//! A kernel bound to a mesh: its slots filled, its passes ready to run.

use super::binding::{Binding, address_of};
use super::parameter::Setting;
use super::wrapper::{self, Slot};
use super::{Arguments, ENTRY, Kernel, Outcome};
use crate::Result;
use crate::compute::cuda::Grid;
use crate::compute::{Job, Phase};
use crate::mesh::{Attribute, Domain, Mesh, Query};

/// Seeds for each block, as in `launch.cuh`.
const TILE: usize = 512;

pub(super) struct Launch<'a> {
    kernel: &'a Kernel,
    /// Keeps alive every array that the slots point to and that `bindings` does not own.
    mesh: Mesh,
    bindings: Vec<Binding>,
    slots: Vec<u64>,
}

impl<'a> Launch<'a> {
    pub fn new(
        kernel: &'a Kernel,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &Arguments,
    ) -> Result<Self> {
        let (file, topology) = (&kernel.declarations, mesh.topology());
        let layout = wrapper::slots(file);
        if layout.contains(&Slot::Count(Domain::Edge)) {
            topology.prepare(job, Query::EV)?;
        }
        let bind = |declared| Binding::new(job, mesh, declared, arguments);
        let mut bindings = file.attributes.iter().map(bind).collect::<Result<Vec<_>>>()?;
        let fill = |slot| match slot {
            Slot::Count(domain) => Ok(mesh.count(domain) as u64),
            Slot::Offsets(query) => {
                let offsets = topology.prepare(job, query)?.offsets.as_ref();
                let offsets = offsets.expect("a query of no fixed width has offsets");
                address_of(job, &format!("{query:?} offsets"), offsets.buffer())
            }
            Slot::Items(query) => {
                let items = &topology.prepare(job, query)?.items;
                address_of(job, &format!("{query:?}"), items.buffer())
            }
            Slot::Bound(corner, axis) => {
                Ok(mesh.bounds(job)?.unwrap_or_default()[corner][axis].to_bits().into())
            }
            Slot::Attribute(index) => Ok(bindings[index].address()),
            Slot::Parameter(index, component) => {
                Ok(match arguments.get(&file.parameters[index].name) {
                    Some(&Setting::Bool(value)) => value.into(),
                    Some(&Setting::Int(value)) => value.cast_unsigned().into(),
                    Some(&Setting::Float(value)) => value.to_bits().into(),
                    Some(&Setting::Float3(value)) => value[component].to_bits().into(),
                    Some(&Setting::Choice(index)) => index as u64,
                    Some(Setting::Name(_)) | None => unreachable!("only values have slots"),
                })
            }
        };
        let slots = layout.into_iter().map(fill).collect::<Result<_>>()?;
        Ok(Self { kernel, mesh: mesh.clone(), bindings, slots })
    }

    #[expect(unsafe_code, reason = "only here is it known that the slots fit the kernel")]
    pub fn run(&mut self, job: &mut Job) -> Result<()> {
        let Kernel { name, declarations, cuda, native, .. } = self.kernel;
        for (index, pass) in declarations.passes.iter().enumerate() {
            let count = self.mesh.count(pass.domain);
            let label = match declarations.passes.len() {
                1 => name.clone(),
                _ => format!("{name}, pass {}", index + 1),
            };
            if let Some(mut gpu) = job.gpu() {
                let function = gpu.function(cuda, &format!("{ENTRY}_{index}"))?;
                gpu.launch_function(&function, &label, Grid::tiles(count, TILE), &self.slots)?;
                continue;
            }
            let progress = job.progress().clone();
            // SAFETY: `new` filled the slots from this kernel's layout, with arrays that `self` keeps.
            let run = || unsafe { native.run(index, &self.slots, count as u32, &progress) };
            job.time(Phase::Kernel, &label, run)??;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Outcome> {
        let mut outcome = Outcome { mesh: self.mesh, results: Vec::new() };
        for (binding, declared) in
            self.bindings.into_iter().zip(&self.kernel.declarations.attributes)
        {
            if let Binding::Write(array, Some(name)) = binding {
                let attribute = Attribute::from_buffer(
                    declared.domain,
                    &name,
                    declared.value_type,
                    array.freeze(),
                );
                outcome.results.push(attribute.id().clone());
                outcome.mesh.insert(attribute)?;
            }
        }
        Ok(outcome)
    }
}
