//! Giving a kernel its macro properties, and hearing how it misused them.

use super::binding::address_of;
use super::syntax::Declarations;
use super::syntax::members::MacroUse;
use super::syntax::passes::PassKind;
use crate::compute::{Job, Writable};
use crate::mesh::{MacroProperty, Mesh};
use crate::{Result, error::refuse};

/// `MacroReport` in `gathering.cuh`: the first stray index, and how the property was used.
type Report = [u64; 2];
const READ_AND_WRITTEN: u64 = 3;

/// The arrays behind a kernel's macro properties, for one run.
pub(super) struct Macros {
    addresses: Vec<u64>,
    /// `None` for a read-only one.
    arrays: Vec<Option<Writable>>,
    reports: Option<Writable>,
}

impl Macros {
    /// Those that can be written are zero.
    pub fn new(job: &mut Job, mesh: &Mesh, file: &Declarations) -> Result<Self> {
        let mut macros = Self { addresses: Vec::new(), arrays: Vec::new(), reports: None };
        for declared in &file.macros {
            let label = format!("macro.{}", declared.name);
            let zeroed =
                declared.is_writable.then(|| Writable::zeroed(job, &label, declared.byte_len()));
            let mut array = zeroed.transpose()?;
            macros.addresses.push(match &mut array {
                Some(array) => array.address(),
                None => address_of(job, &label, existing(mesh, declared)?.buffer())?,
            });
            macros.arrays.push(array);
        }
        if !file.macros.is_empty() {
            let byte_len = file.passes.len() * file.macros.len() * size_of::<Report>();
            macros.reports = Some(Writable::zeroed(job, "macro reports", byte_len)?);
        }
        Ok(macros)
    }

    pub fn address(&self, index: usize) -> u64 {
        self.addresses[index]
    }

    pub fn reports_address(&mut self) -> u64 {
        self.reports.as_mut().map_or(0, Writable::address)
    }

    /// What the run left, unless it broke a rule. Waits for the GPU if there is any property.
    pub fn results(&self, job: &mut Job, file: &Declarations) -> Result<Vec<MacroProperty>> {
        if let Some(reports) = &self.reports {
            check(reports.to_host(job, "macro reports")?.host()?, file)?;
        }
        let result = |(declared, array): (&MacroUse, &Writable)| {
            let entries = array.to_host(job, &format!("macro.{}", declared.name))?;
            MacroProperty::from_buffer(
                &declared.name,
                declared.macro_type,
                &declared.shape(),
                entries,
            )
        };
        let pairs = file.macros.iter().zip(&self.arrays);
        pairs
            .filter_map(|(declared, array)| Some((declared, array.as_ref()?)))
            .map(result)
            .collect()
    }
}

/// The property that a `ReadOnlyMacro` reads.
pub(super) fn existing<'a>(mesh: &'a Mesh, declared: &MacroUse) -> Result<&'a MacroProperty> {
    let (found, wanted) = (mesh.macro_property(&declared.name)?, describe(declared));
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
    for (at, &[stray, usage]) in reports.iter().enumerate() {
        let (number, declared) = (at / file.macros.len(), &file.macros[at % file.macros.len()]);
        let (pass, name) = (&file.passes[number], &declared.variable);
        let culprit = format!("pass {} (line {})", number + 1, pass.line);
        if stray != 0 {
            let (seed, index, shape) = (!(stray >> 32) as u32, stray as i32, describe(declared));
            let element = match pass.kind {
                PassKind::Each { domain, .. } => domain.name(),
                PassKind::Patch => "patch",
                PassKind::Scan(_) => "scanned value",
            };
            refuse!(
                "{culprit} gives macro property `{name}` the index {index}, but it is {shape}; \
                 first at {element} {seed}"
            );
        }
        if usage == READ_AND_WRITTEN {
            refuse!(
                "{culprit} both reads and writes macro property `{name}`, so what it reads is a \
                 matter of chance: read it in a later pass, or use what an atomic gives"
            );
        }
    }
    Ok(())
}
