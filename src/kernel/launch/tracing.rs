//! Running a kernel with one thread apart, and putting that thread's log into words. `trace.cuh`
//! has the kernel's side.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use super::Launch;
use super::checks::{RIBBON_FACES, bad_index, neighbours_name};
use super::memory::KernelArray;
use crate::compute::{Buffer, Job, Scalar, Value, ValueType};
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::passes::{Pass, PassKind};
use crate::kernel::{Trace, TraceEvent, TraceKind, TracePart};
use crate::mesh::{Domain, MacroType, Query};
use crate::number::exact;
use crate::{Error, Result, error::refuse};

/// These are as in `trace.cuh`, `audits.cuh` and `macros.cuh`.
const CAPACITY: usize = 4096;
const HEADER_BYTES: usize = 16;
const BEGIN: u32 = 0;
const QUERY: u32 = 1;
const NEIGHBOUR: u32 = 2;
const ATTRIBUTE: u32 = 3;
const POSITION: u32 = 4;
const HIT: u32 = 5;
const MACRO: u32 = 6;
const WATCHED: u32 = 7;
const READS: u32 = 1;
const WRITES: u32 = 2;
const MACRO_READ: u32 = 0;
const MACRO_ADDED: u32 = 1;

/// `TraceEvent` in `trace.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Logged {
    kind: u32,
    line: u32,
    subject: u32,
    index: u32,
    detail: u32,
    size: u32,
    address: u64,
    value: [u8; 128],
    last: [u8; 128],
}

impl Logged {
    fn about(&self) -> usize {
        usize::from(self.subject as u16)
    }

    fn bytes(&self) -> &[u8] {
        &self.value[..self.size as usize]
    }

    fn may_write(&self) -> bool {
        self.address != 0 && (self.kind, self.detail) != (ATTRIBUTE, READS)
    }

    /// What it left: that which the thread's next write found, or else what was there in the end.
    fn written<'a>(&'a self, later: &'a [Self]) -> &'a [u8] {
        let mut own = later.iter().take_while(|next| next.kind != BEGIN);
        let next = own.find(|next| next.may_write() && next.address == self.address);
        &next.map_or(&self.last, |next| &next.value)[..self.size as usize]
    }
}

pub(super) struct Tracing {
    pub log: KernelArray,
    element: (Domain, u32),
}

impl Tracing {
    /// The seed to trace in this pass, if it has one.
    pub fn seed_in(&self, pass: &Pass) -> Option<u32> {
        let is_once = matches!(pass.kind, PassKind::Once);
        is_once
            .then_some(0)
            .or((seed_domain(pass) == Some(self.element.0)).then_some(self.element.1))
    }
}

fn seed_domain(pass: &Pass) -> Option<Domain> {
    match &pass.kind {
        PassKind::Each { domain, .. } => Some(*domain),
        PassKind::Scan(scan) => scan.segments.domains()[1].filter(|_| scan.subset.is_none()),
        _ => None,
    }
}

impl Launch {
    pub(in crate::kernel) fn trace(
        mut self,
        job: &mut Job,
        (domain, index): (Domain, u32),
    ) -> Result<Trace> {
        let kernel = self.kernel.clone();
        let is_run =
            |&domain: &_| kernel.file().passes.iter().any(|pass| seed_domain(pass) == Some(domain));
        if !is_run(&domain) {
            let others = Vec::from_iter(Domain::ALL.into_iter().filter(is_run).map(Domain::plural));
            let advice = match others.join(" or ") {
                none if none.is_empty() => "only FOR_EACH and SCAN passes have elements".into(),
                others => format!("pick one of its {others}"),
            };
            refuse!("{} has no pass over {}: {advice}", kernel.name(), domain.plural());
        }
        self.split
            .as_ref()
            .map_or(&self.mesh, |split| &split.0)
            .checked_index(domain, index.into())?;
        let (mut seed, mut edges) = (index, None);
        if let Some((split, seams)) = &self.split {
            edges = Some(self.mesh.topology().edges_in(job, split.topology())?);
            seed = match domain {
                Domain::Vertex => seams.first_copy.item(index as usize)?,
                Domain::Edge => {
                    split.topology().edges_in(job, self.mesh.topology())?.item(index as usize)?
                }
                _ => index,
            };
        }
        let log =
            self.memory.zeroed(job, "trace", HEADER_BYTES + CAPACITY * size_of::<Logged>())?;
        self.tracing = Some(Tracing { log, element: (domain, seed) });
        let failure = match self.run(job).and_then(|()| self.outcome(job, true)) {
            Ok(_) => None,
            Err(Error::Check(finding)) => Some(finding),
            Err(other) => return Err(other),
        };
        let Tracing { log, .. } = self.tracing.as_ref().expect("it was set above");
        let log = self.memory.read(job, "trace", log)?;
        let count = log.item::<u64>(0)? as usize;
        let logged = log.host::<u8>()?[HEADER_BYTES..].chunks(size_of::<Logged>()).take(count);
        let logged = Vec::from_iter(logged.map(pod_read_unaligned::<Logged>));
        let mut reader =
            Reader { launch: &self, file: kernel.file(), edges, pass: 0, parts: Vec::new() };
        let events = (0..logged.len()).map(|at| reader.event(&logged[at], &logged[at + 1..]));
        let events = events.collect::<Result<_>>()?;
        let element = (domain, reader.number(domain, seed)?);
        Ok(Trace { element, events, omitted: count - logged.len(), failure })
    }
}

struct Reader<'a> {
    launch: &'a Launch,
    file: &'a Declarations,
    /// For each edge of the joined surface, one of the mesh.
    edges: Option<Buffer>,
    pass: usize,
    parts: Vec<TracePart>,
}

impl Reader<'_> {
    fn number(&self, domain: Domain, index: u32) -> Result<u32> {
        self.edges
            .as_ref()
            .filter(|_| domain == Domain::Edge)
            .map_or(Ok(index), |all| all.item(index as usize))
    }

    fn text(&mut self, text: impl AsRef<str>) {
        match self.parts.last_mut() {
            Some(TracePart::Text(earlier)) => earlier.push_str(text.as_ref()),
            _ => self.parts.push(TracePart::Text(text.as_ref().into())),
        }
    }

    fn link(&mut self, domain: Domain, index: u32) -> Result<()> {
        match index {
            u32::MAX => self.text("invalid"),
            _ => self.parts.push(TracePart::Element(domain, self.number(domain, index)?)),
        }
        Ok(())
    }

    /// An element of another mesh is no link.
    fn handle(&mut self, domain: Domain, index: u32, is_foreign: bool) -> Result<()> {
        self.text(format!("{domain} "));
        match is_foreign {
            true => self.text(index.to_string()),
            false => self.link(domain, index)?,
        }
        Ok(())
    }

    fn event(&mut self, logged: &Logged, later: &[Logged]) -> Result<TraceEvent> {
        let (file, &Logged { index, detail, .. }) = (self.file, logged);
        let mut line = logged.line as usize;
        let kind = match logged.kind {
            BEGIN => self.begin(logged).map(|()| TraceKind::Begin)?,
            QUERY => self.query(logged).map(|()| TraceKind::Read)?,
            NEIGHBOUR => {
                let is_ribbon = logged.subject >> 16 == RIBBON_FACES;
                let query = Query::ALL[logged.about()];
                let own = neighbours_name(file, &file.passes[self.pass], query).cloned();
                let name =
                    if is_ribbon { "ribbon".into() } else { own.unwrap_or(format!("{query:?}")) };
                self.text(format!("{name}[{index}] = "));
                self.handle(
                    if is_ribbon { Domain::Face } else { query.neighbour() },
                    detail,
                    false,
                )?;
                TraceKind::Read
            }
            ATTRIBUTE => self.attribute(logged, later)?,
            POSITION => {
                self.text("precise_position(");
                self.handle(Domain::Vertex, index, false)?;
                self.text(format!(") = {}", value(logged.bytes(), Some(<[f64; 3]>::TYPE))));
                TraceKind::Read
            }
            HIT => self.hit(logged).map(|()| TraceKind::Read)?,
            MACRO => {
                let lines = file.passes[self.pass].macro_lines[logged.about()];
                line = if line == 0 { lines[usize::from(detail != MACRO_READ)] } else { line };
                self.macro_entry(logged, later)
            }
            WATCHED => {
                let text = value(logged.bytes(), Some(ValueType::from_code(detail)));
                self.text(format!("{} = {text}", file.watches[logged.about()].name));
                TraceKind::Watch
            }
            _ => {
                let what = bad_index(file, &file.passes[self.pass], logged.subject, index, detail);
                self.text(what.unwrap_or_default());
                TraceKind::Fault
            }
        };
        let line = if line == 0 { file.passes[self.pass].line } else { line };
        Ok(TraceEvent { line, kind, parts: std::mem::take(&mut self.parts) })
    }

    fn begin(&mut self, logged: &Logged) -> Result<()> {
        self.pass = logged.about();
        let pass = &self.file.passes[self.pass];
        self.text(format!("pass {}", self.file.pass_number(self.pass)));
        if pass.within.is_some() || logged.detail > 0 {
            self.text(format!(", turn {}", logged.detail));
        }
        seed_domain(pass).into_iter().try_for_each(|domain| {
            self.text(" at ");
            self.handle(domain, logged.index, false)
        })
    }

    fn query(&mut self, logged: &Logged) -> Result<()> {
        let query = Query::ALL[logged.about()];
        match self.file.passes[self.pass].variables.get(1).filter(|_| logged.line == 0) {
            Some(name) => self.text(name),
            None => {
                self.text(format!("query<{query:?}>("));
                self.handle(query.seed(), logged.index, false)?;
                self.text(")");
            }
        }
        let none = if logged.detail == 0 { "no " } else { "" };
        self.text(format!(" = {none}{}", query.neighbour().plural()));
        for (place, id) in logged.bytes().chunks(4).enumerate() {
            self.text(if place == 0 { " " } else { ", " });
            self.link(query.neighbour(), pod_read_unaligned(id))?;
        }
        if let more @ 1.. = logged.detail - logged.size / 4 {
            self.text(format!(" and {more} more"));
        }
        Ok(())
    }

    fn attribute(&mut self, logged: &Logged, later: &[Logged]) -> Result<TraceKind> {
        let binding = &self.launch.bindings.0[logged.about()];
        let (before, after) = (logged.bytes(), logged.written(later));
        let writes = logged.detail & WRITES != 0 || logged.may_write() && before != after;
        let value = |bytes| value(bytes, binding.declared.value_type);
        self.text(format!("{}[", binding.declared.variable));
        self.handle(binding.id.domain, logged.index, binding.is_foreign)?;
        self.text(match writes {
            true if logged.detail == WRITES => format!("] = {}", value(after)),
            true => format!("] = {}, was {}", value(after), value(before)),
            false => format!("] = {}", value(before)),
        });
        Ok(if writes { TraceKind::Write } else { TraceKind::Read })
    }

    fn hit(&mut self, logged: &Logged) -> Result<()> {
        let name = &self.file.surfaces[logged.about()];
        if logged.index == u32::MAX {
            self.text(format!("{name}: no hit"));
            return Ok(());
        }
        self.text(format!("{name}: hit at "));
        let domain = if logged.detail > 0 { Domain::Face } else { Domain::Vertex };
        self.handle(domain, logged.index, !self.launch.arguments.is_this_mesh(name))?;
        self.text(format!(", distance {}", value(logged.bytes(), Some(f32::TYPE))));
        Ok(())
    }

    fn macro_entry(&mut self, logged: &Logged, later: &[Logged]) -> TraceKind {
        let declared = &self.file.macros[logged.about()];
        self.text(&declared.variable);
        for (at, size) in declared.sizes.iter().enumerate() {
            let stride: usize = declared.sizes[at + 1..].iter().product();
            self.text(format!("[{}]", logged.index as usize / stride % size));
        }
        let kind = declared.macro_type;
        let value =
            |bytes: &[u8]| listed(bytes.chunks(kind.size()).map(|own| number(own, kind)).collect());
        self.text(match logged.detail {
            MACRO_READ => format!(" = {}", value(logged.bytes())),
            MACRO_ADDED => format!(" += {}", value(logged.bytes())),
            _ => format!(" = {}, was {}", value(logged.written(later)), value(logged.bytes())),
        });
        if logged.detail == MACRO_READ { TraceKind::Read } else { TraceKind::Write }
    }
}

/// `bytes` may be only its start.
fn value(bytes: &[u8], value_type: Option<ValueType>) -> String {
    let Some(value_type) = value_type else { return "a struct".into() };
    let kind = match value_type.scalar() {
        Scalar::F32 => MacroType::F32,
        Scalar::F64 => MacroType::F64,
        Scalar::I32 => MacroType::I32,
        Scalar::U32 => MacroType::U32,
    };
    let mut numbers = Vec::from_iter(bytes.chunks(kind.size()).map(|own| number(own, kind)));
    numbers.extend((bytes.len() < value_type.size()).then(|| "…".into()));
    match value_type.rows() {
        Some(rows) => listed(numbers.chunks(rows).map(|row| listed(row.into())).collect()),
        None => listed(numbers),
    }
}

fn listed(items: Vec<String>) -> String {
    if items.len() == 1 { items.concat() } else { format!("({})", items.join(", ")) }
}

fn number(bytes: &[u8], kind: MacroType) -> String {
    match kind {
        MacroType::U16 => pod_read_unaligned::<u16>(bytes).to_string(),
        MacroType::I32 => pod_read_unaligned::<i32>(bytes).to_string(),
        MacroType::U32 => pod_read_unaligned::<u32>(bytes).to_string(),
        MacroType::I64 => pod_read_unaligned::<i64>(bytes).to_string(),
        MacroType::U64 => pod_read_unaligned::<u64>(bytes).to_string(),
        MacroType::F32 => exact(pod_read_unaligned::<f32>(bytes)),
        MacroType::F64 => exact(pod_read_unaligned::<f64>(bytes)),
    }
}
