//! Giving a kernel its macro properties, and hearing how it misused them.

use super::checks::{at_seed, on_line};
use super::memory::{KernelArray, LaunchMemory};
use crate::compute::Job;
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::members::MacroUse;
use crate::mesh::{MacroProperty, Mesh};
use crate::{Error, Finding, Result, error::refuse};

/// `MacroReport` in `gathering.cuh`: the first stray index, its line, how the property was used, and the
/// first seed that read it.
type Report = [u64; 4];
const READ_AND_WRITTEN: u64 = 3;

/// The arrays behind a kernel's macro properties, for one run.
pub(crate) struct Macros {
    pub addresses: Vec<u64>,
    /// `None` for a read-only one.
    arrays: Vec<Option<KernelArray>>,
    pub reports: Option<KernelArray>,
}

impl Macros {
    /// Those that can be written are zero.
    pub fn new(
        job: &mut Job,
        memory: &mut LaunchMemory,
        mesh: &Mesh,
        file: &Declarations,
    ) -> Result<Self> {
        let mut macros = Self { addresses: Vec::new(), arrays: Vec::new(), reports: None };
        for declared in &file.macros {
            let label = format!("macro.{}", declared.name);
            let array = declared
                .is_writable
                .then(|| memory.zeroed(job, &label, declared.byte_len()))
                .transpose()?;
            macros.addresses.push(match &array {
                Some(array) => array.address,
                None => memory.input(job, &label, existing(mesh, declared)?.buffer())?,
            });
            macros.arrays.push(array);
        }
        if !file.macros.is_empty() {
            let byte_len = file.passes.len() * file.macros.len() * size_of::<Report>();
            macros.reports = Some(memory.zeroed(job, "macro reports", byte_len)?);
        }
        Ok(macros)
    }

    /// What the run left, unless it broke a rule. Waits for the GPU if there is any property.
    pub fn results(
        &self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        file: &Declarations,
    ) -> Result<Vec<MacroProperty>> {
        if let Some(reports) = &self.reports {
            check(memory.read(job, "macro reports", reports)?.host()?, file)?;
        }
        let result = |(declared, array): (&MacroUse, &KernelArray)| {
            let entries = memory.read(job, &format!("macro.{}", declared.name), array)?;
            MacroProperty::from_buffer(
                &declared.name,
                declared.macro_type,
                &declared.shape(),
                entries,
            )
        };
        let pairs = file.macros.iter().zip(&self.arrays).filter(|pair| pair.0.is_result);
        pairs
            .filter_map(|(declared, array)| Some((declared, array.as_ref()?)))
            .map(result)
            .collect()
    }
}

/// The property that a `ReadOnlyMacro` reads.
pub(crate) fn existing<'a>(mesh: &'a Mesh, declared: &MacroUse) -> Result<&'a MacroProperty> {
    let found = mesh.macro_property(&declared.name)?;
    let wanted = describe(declared);
    if found.describe() != wanted {
        let MacroUse { variable, name, .. } = declared;
        refuse!("`{variable}` is declared as {wanted}, but macro.{name} is {}", found.describe());
    }
    Ok(found)
}

fn describe(declared: &MacroUse) -> String {
    declared.macro_type.describe(&declared.shape())
}

fn check(reports: &[Report], file: &Declarations) -> Result<()> {
    for (at, &[stray, line, usage, reader]) in reports.iter().enumerate() {
        let pass = at / file.macros.len();
        let declared = &file.macros[at % file.macros.len()];
        let name = &declared.variable;
        if stray != 0 {
            let seed = !(stray >> 32) as u32;
            let index = stray as i32;
            let shape = describe(declared);
            let what =
                format!("gives macro property `{name}` the index {index}, but it is {shape}");
            return Err(Error::Check(on_line(
                at_seed(file, pass, &what, seed),
                line as u32 as usize,
            )));
        }
        if usage == READ_AND_WRITTEN && !file.passes[pass].has_one_thread() {
            let what = format!(
                "both reads and writes macro property `{name}`, so what it reads is a matter of \
                 chance: read it in a later pass, or use what an atomic gives"
            );
            let finding = match file.is_checked {
                true => at_seed(file, pass, &what, !(reader as u32)),
                false => Finding {
                    line: Some(file.passes[pass].line),
                    ..format!("{} {what}", file.describe_pass(pass)).into()
                },
            };
            let [reading, _] = file.passes[pass].macro_lines[at % file.macros.len()];
            return Err(Error::Check(on_line(finding, reading)));
        }
    }
    Ok(())
}
