//! The host's side of the run-time checks: their memory, and their findings in words.

use super::binding::{Binding, Bindings};
use super::memory::{KernelArray, LaunchMemory};
use crate::compute::Job;
use crate::kernel::codegen::slots::Slot;
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::members::Access;
use crate::kernel::syntax::passes::{Pass, PassKind};
use crate::mesh::{Domain, Mesh, Query};
use crate::{Error, Finding, Result};

/// As `Subject` in `checks.cuh`, in the upper half.
const SEED_OF: u32 = 1;
const NEIGHBOURS_OF: u32 = 2;
const PATCH_OF: u32 = 3;
const RIBBON_OF: u32 = 4;
pub(super) const RIBBON_FACES: u32 = 5;
const ATTRIBUTE: u32 = 6;
const SURFACE: u32 = 8;
const POSITION_OF: u32 = 9;
const ENTRY_OF: u32 = 10;
const FOREIGN: u32 = 1 << 14;
/// As `FaultReport` there.
const REPORT_BYTES: usize = 48 + 4096;
const PATCH_THREADS: u32 = 256;

pub(crate) struct Checks {
    report: KernelArray,
    /// By attribute, where they are kept.
    written: Vec<Option<KernelArray>>,
    touches: Vec<Option<KernelArray>>,
    launches: u32,
}

impl Checks {
    pub fn new(
        job: &mut Job,
        memory: &mut LaunchMemory,
        mesh: &Mesh,
        file: &Declarations,
        bindings: &Bindings,
    ) -> Result<Self> {
        let report = memory.zeroed(job, "checks", REPORT_BYTES)?;
        let mut checks = Self { report, written: vec![], touches: vec![], launches: 0 };
        for (index, Binding { declared, starts_unwritten, .. }) in bindings.0.iter().enumerate() {
            let mut marks =
                |bytes| memory.zeroed(job, "checks", bytes * mesh.count(declared.domain));
            let is_contested = file.passes.iter().any(|pass| pass.contested.contains(&index));
            checks.written.push(starts_unwritten.then(|| marks(1)).transpose()?);
            checks.touches.push(is_contested.then(|| marks(12)).transpose()?);
        }
        Ok(checks)
    }

    /// What ranks the next launch, which belongs to `pass`, below all before it.
    pub fn next_rank(&mut self, pass: usize) -> u64 {
        self.launches = self.launches.saturating_add(1);
        u64::from(!self.launches) << 32 | pass as u64
    }

    /// For the slots that are the checks' own.
    pub fn address(&self, slot: Slot) -> u64 {
        let array = match slot {
            Slot::Written(index) => self.written[index].as_ref(),
            Slot::Touches(index) => self.touches[index].as_ref(),
            _ => Some(&self.report),
        };
        array.map_or(0, |array| array.address)
    }

    /// For an attribute that the host has written in full.
    pub fn note_written(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        index: usize,
    ) -> Result<()> {
        let Some(marks) = &mut self.written[index] else { return Ok(()) };
        memory.reach(job, marks)?.fill(job, "checks", 1)
    }

    /// Fails with the first fault, if there has been any.
    pub fn verdict(
        &self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        file: &Declarations,
    ) -> Result<()> {
        let report = memory.read(job, "checks", &self.report)?;
        let &[launch, subject, index, limit, line, ..] = report.host::<u64>()? else {
            unreachable!("it starts with five words")
        };
        let number = launch as u32 as usize;
        let rank = !(subject >> 32) as u32;
        // A wild pointer may have written here too.
        let Some(pass) = file.passes.get(number).filter(|_| launch != 0) else { return Ok(()) };
        let seed = if pass.is_per_patch() { rank / PATCH_THREADS } else { rank };
        let finding = match bad_index(file, pass, subject as u32, index as u32, limit as u32) {
            Some(what) => at_seed(file, number, &what, seed),
            None => race(file, number, usize::from(subject as u16), rank),
        };
        Err(Error::Check(on_line(finding, line as u32 as usize)))
    }
}

/// Moves a finding from its pass's line to that of the access, unless that is zero.
pub(super) fn on_line(finding: Finding, line: usize) -> Finding {
    match finding.line {
        Some(own) if line != 0 && line != own => {
            let pass = format!("(line {own})");
            let message = finding.message.replacen(&pass, &format!("{pass}, at line {line},"), 1);
            Finding { message, line: Some(line), ..finding }
        }
        _ => finding,
    }
}

/// What a pass calls the neighbours of a query, if those can only be its own.
pub(super) fn neighbours_name<'a>(
    file: &Declarations,
    pass: &'a Pass,
    query: Query,
) -> Option<&'a String> {
    let is_own = matches!(pass.kind, PassKind::Each { query: Some(own), .. } if own == query);
    pass.variables.get(1).filter(|_| is_own && !file.words.contains(&format!("{query:?}")))
}

/// What the pass did. `None` for a race.
pub(super) fn bad_index(
    file: &Declarations,
    pass: &Pass,
    subject: u32,
    index: u32,
    limit: u32,
) -> Option<String> {
    let (kind, about) = (subject >> 16, usize::from(subject as u16));
    let mesh = |number: u32| {
        let name = number.checked_sub(1).and_then(|index| file.surfaces.get(index as usize));
        name.map_or("the running mesh".into(), |name| format!("`{name}`"))
    };
    let handle = |domain: Domain| match index {
        _ if kind & FOREIGN != 0 => {
            format!("a handle of {}, where one of {} belongs", mesh(index), mesh(limit))
        }
        u32::MAX => "an invalid handle: test is_valid() first".into(),
        _ => format!("{domain} {}, but there are {limit} {}", index as i32, domain.plural()),
    };
    let entry = |list: &str| {
        let size = match limit {
            0 => "is empty".into(),
            1 => "has only 1 entry".into(),
            _ => format!("has only {limit} entries"),
        };
        format!("uses index {} of {list}, which {size}", index as i32)
    };
    let what = match kind & !FOREIGN {
        SEED_OF => {
            format!("gives query<{:?}> {}", Query::ALL[about], handle(Query::ALL[about].seed()))
        }
        NEIGHBOURS_OF => match neighbours_name(file, pass, Query::ALL[about]) {
            Some(name) => entry(&format!("`{name}`")),
            None => entry(&format!("a {:?} query", Query::ALL[about])),
        },
        PATCH_OF => format!("asks for the patch of {}", handle(Domain::ALL[about])),
        RIBBON_OF => format!("asks for ribbon {}, but there are {limit} patches", index as i32),
        RIBBON_FACES => entry("a ribbon"),
        ENTRY_OF => entry("an array or of a matrix's side"),
        SURFACE => format!("gives `{}.vertex` {}", file.surfaces[about], handle(Domain::Corner)),
        POSITION_OF => format!("asks for the position of {}", handle(Domain::Vertex)),
        ATTRIBUTE => match &file.attributes[about] {
            declared
                if declared.access == Access::OptionalIn && limit == 0 && kind == ATTRIBUTE =>
            {
                format!("reads `{}`, which the mesh lacks: test exists() first", declared.variable)
            }
            declared => format!("gives `{}` {}", declared.variable, handle(declared.domain)),
        },
        _ => return None,
    };
    Some(what)
}

fn race(file: &Declarations, pass: usize, attribute: usize, element: u32) -> Finding {
    let name = &file.attributes[attribute].variable;
    let domain = file.attributes[attribute].domain;
    let message = format!(
        "{} writes `{name}` where another of its threads reads it, so the result is a matter of \
         chance: write to a Temp first, or use atomic_add; first at {domain} {element}",
        file.describe_pass(pass)
    );
    Finding { line: Some(file.passes[pass].line), ..Finding::at(domain, element, message) }
}

/// That the pass of this index does `what`, first at `seed`.
pub(crate) fn at_seed(file: &Declarations, pass: usize, what: &str, seed: u32) -> Finding {
    let (domain, otherwise) = match &file.passes[pass].kind {
        PassKind::Each { domain, .. } => (Some(*domain), ""),
        PassKind::Patch => (None, "patch"),
        PassKind::Once | PassKind::Until | PassKind::Solve(_) => (None, ""),
        PassKind::Scan(scan) => {
            (scan.segments.domains()[1].filter(|_| scan.subset.is_none()), "scanned value")
        }
    };
    let culprit = file.describe_pass(pass);
    let noun = domain.map_or(otherwise, Domain::name);
    Finding {
        message: match noun {
            "" => format!("{culprit} {what}"),
            _ => format!("{culprit} {what}; first at {noun} {seed}"),
        },
        element: domain.map(|domain| (domain, seed)),
        line: Some(file.passes[pass].line),
    }
}

/// `totals` are a count of unwritten elements and one of NaN, each with the complement of its first.
pub(crate) fn warnings(
    Binding { id, declared, .. }: &Binding,
    totals: &[[u32; 2]],
) -> Vec<Finding> {
    let filler = if declared.known_type().scalar().is_integer() { "0" } else { "NaN" };
    let complaints = [format!("was never written, and is {filler},"), "is NaN".into()];
    let warning = |(&[count, first], complaint): (&[u32; 2], String)| {
        let (domain, first) = (id.domain, !first);
        let place = match count {
            0 => return None,
            1 => format!("{domain} {first}"),
            _ => format!("{count} {}; first at {domain} {first}", domain.plural()),
        };
        Some(Finding::at(domain, first, format!("{id} {complaint} at {place}")))
    };
    totals.iter().zip(complaints).filter_map(warning).collect()
}
