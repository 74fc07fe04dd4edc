//! What is launched for a kernel file, and with which arguments.
//!
//! Arguments cross as 8-byte slots. [`slots`] says what each holds; the generated code unpacks them
//! in that order, and the launcher fills them in that order.

use super::Declarations;
use super::parameter::ParameterKind;
use super::passes::{Pass, PassKind};
use crate::mesh::{Domain, Query};

/// One launch. Most hold the index of their pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Gives the macro property of this index its initial value.
    Reset(usize),
    Run(usize),
    /// Tells the type of a scan's values.
    Describe(usize),
    Fetch(usize),
    Write(usize),
}

pub fn stages(file: &Declarations) -> Vec<Stage> {
    let resets = (0..file.macros.len()).filter(|&index| file.macros[index].initial.is_some());
    let passes = file.passes.iter().enumerate().flat_map(|(index, pass)| match pass.kind {
        PassKind::Scan(_) => vec![Stage::Describe(index), Stage::Fetch(index), Stage::Write(index)],
        _ => vec![Stage::Run(index)],
    });
    resets.map(Stage::Reset).chain(passes).collect()
}

impl Stage {
    /// The pass whose code it runs.
    pub fn pass(self, file: &Declarations) -> Option<&Pass> {
        match self {
            Self::Run(pass) | Self::Fetch(pass) | Self::Write(pass) => Some(&file.passes[pass]),
            Self::Reset(_) | Self::Describe(_) => None,
        }
    }

    /// On CUDA. The less a seed has to load, the more seeds it takes to keep the memory busy.
    pub fn seeds_per_thread(self, file: &Declarations) -> usize {
        match self.pass(file) {
            Some(pass) if pass.gathers() => 4,
            _ => 2,
        }
    }
}

/// What one slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The number of the stage's seeds.
    Seeds,
    Count(Domain),
    Offsets(Query),
    Items(Query),
    /// A corner of the bounding box (0 for the lowest) and an axis.
    Bound(usize, usize),
    PatchCount,
    Prefix(Domain),
    RibbonOffsets,
    RibbonItems,
    /// An index into the declared attributes.
    Attribute(usize),
    /// An index into the declared macro properties.
    Macro(usize),
    /// For each pass, a report on each macro property.
    Reports,
    /// An index into the declared parameters, and a component.
    Parameter(usize, usize),
    /// An index into [`SCAN_FIELDS`].
    Scan(usize),
    /// The identity of a scan's reduction.
    Identity,
}

/// The members of `ScanScratch` in `scans.cuh`.
pub const SCAN_FIELDS: [&str; 6] =
    ["values", "accepted", "packed.offsets", "packed.count", "numbers", "sources"];

/// The slots of a kernel. What the file never mentions is left out, and so is never computed.
pub fn slots(file: &Declarations) -> Vec<Slot> {
    let mentions = |words: &[&str]| words.iter().any(|&word| file.words.contains(word));
    let has_pass = |test: fn(&PassKind) -> bool| file.passes.iter().any(|pass| test(&pass.kind));
    let uses_edges = mentions(&["Edge", "unpack_edge_dir"])
        || file
            .queries
            .iter()
            .any(|query| [query.seed(), query.neighbour()].contains(&Domain::Edge))
        || has_pass(|kind| match kind {
            PassKind::Each { domain, .. } => *domain == Domain::Edge,
            PassKind::Scan(scan) => scan.segments.domains().contains(&Some(Domain::Edge)),
            PassKind::Patch => false,
        });
    let domains = Domain::ALL.into_iter().filter(|&domain| domain != Domain::Edge || uses_edges);

    let mut slots = vec![Slot::Seeds, Slot::PatchCount];
    slots.extend(domains.clone().map(Slot::Count));
    for &query in &file.queries {
        slots.extend(query.width().is_none().then_some(Slot::Offsets(query)));
        slots.push(Slot::Items(query));
    }
    if mentions(&["bbox_min", "bbox_max"]) {
        slots.extend((0..6).map(|i| Slot::Bound(i / 3, i % 3)));
    }
    if mentions(&["prefix", "patch_id", "local_id"]) {
        slots.extend(domains.map(Slot::Prefix));
    }
    if mentions(&["ribbon"]) {
        slots.extend([Slot::RibbonOffsets, Slot::RibbonItems]);
    }
    slots.extend((0..file.attributes.len()).map(Slot::Attribute));
    slots.extend((0..file.macros.len()).map(Slot::Macro));
    slots.extend((!file.macros.is_empty()).then_some(Slot::Reports));
    for (index, parameter) in file.parameters.iter().enumerate() {
        let components = match parameter.kind {
            ParameterKind::Input { .. } | ParameterKind::Output => 0,
            ParameterKind::Float3 => 3,
            _ => 1,
        };
        slots.extend((0..components).map(|component| Slot::Parameter(index, component)));
    }
    if has_pass(|kind| matches!(kind, PassKind::Scan(_))) {
        slots.extend((0..SCAN_FIELDS.len()).map(Slot::Scan).chain([Slot::Identity]));
    }
    slots
}
