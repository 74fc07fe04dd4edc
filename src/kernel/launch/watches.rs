//! The arrays behind a kernel's `WATCH`es. `watches.cuh` has the kernel's side.

use super::memory::{KernelArray, LaunchMemory};
use crate::compute::{Job, Value, ValueType, Writable};
use crate::kernel::Outcome;
use crate::kernel::syntax::Declarations;
use crate::mesh::{Attribute, Mesh};
use crate::{Error, Finding, Result};

pub(super) struct Watches {
    pub values: Vec<KernelArray>,
    pub types: KernelArray,
}

impl Watches {
    /// `None` if the file has none.
    pub fn new(
        job: &mut Job,
        memory: &mut LaunchMemory,
        mesh: &Mesh,
        file: &Declarations,
    ) -> Result<Option<Self>> {
        if file.watches.is_empty() {
            return Ok(None);
        }
        let mut values = Vec::new();
        for watch in &file.watches {
            let (name, count) = (watch.attribute_name(), mesh.count(watch.domain));
            let array = values.push_mut(memory.zeroed(job, &name, count * file.watch_bytes())?);
            // That is NaN, as float and as double.
            memory.reach(job, array)?.fill(job, &name, 0xff)?;
        }
        Ok(Some(Self { types: memory.zeroed(job, "watches", 8 * values.len())?, values }))
    }

    pub fn add_results(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        file: &Declarations,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let types = memory.read(job, "watches", &self.types)?;
        for (index, (watch, array)) in file.watches.iter().zip(&mut self.values).enumerate() {
            let line =
                file.watch_calls.iter().find(|call| call.watch == index).map(|call| call.line);
            let finding =
                |what: String| Finding { line, ..format!("WATCH({}) {what}", watch.name).into() };
            let value_type = match types.item::<[u32; 2]>(index)? {
                [0, _] => {
                    outcome.notes.push(finding("is never reached".into()));
                    f32::TYPE
                }
                [above, least] if above - 1 == !least => ValueType::from_code(!least),
                [above, least] => {
                    let [a, b] =
                        [!least, above - 1].map(|code| ValueType::from_code(code).cpp_name());
                    return Err(Error::Check(finding(format!(
                        "is given both {a} and {b}, where an integer counts as double: cast one of them"
                    ))));
                }
            };
            let (name, count) = (watch.attribute_name(), outcome.mesh.count(watch.domain));
            let mut values =
                Writable::unfilled(job, &name, count * value_type.size().min(file.watch_bytes()))?;
            let kept = memory.reach(job, array)?;
            values.overwrite(job, &name, kept)?;
            memory.flush(job)?;
            outcome.add(Attribute::from_buffer(
                watch.domain,
                &name,
                value_type,
                values.freeze(),
            ))?;
        }
        Ok(())
    }
}
