//! What is launched for a kernel file, and with which arguments.
//!
//! Arguments cross as 8-byte slots. [`slots`] says what each holds; the generated code unpacks them
//! in that order, and the launcher fills them in that order.

use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::parameter::ParameterKind;
use crate::kernel::syntax::passes::{Pass, PassKind};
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
    /// Tells the size of each attribute's values.
    Sizes,
    /// Looks for races on one attribute after a pass.
    Audit,
    /// Looks for NaN and unwritten elements in one attribute after the run.
    Inspect,
}

pub fn stages(file: &Declarations) -> Vec<Stage> {
    let resets = (0..file.macros.len()).filter(|&index| file.macros[index].initial.is_some());
    let passes = file.passes.iter().enumerate().flat_map(|(index, pass)| match pass.kind {
        PassKind::Scan(_) => vec![Stage::Describe(index), Stage::Fetch(index), Stage::Write(index)],
        PassKind::Solve(_) => Vec::new(),
        _ => vec![Stage::Run(index)],
    });
    let sizes = file.attributes.iter().any(|own| own.value_type.is_none()).then_some(Stage::Sizes);
    let audit = file.passes.iter().any(|pass| !pass.contested.is_empty()).then_some(Stage::Audit);
    let checks = audit.into_iter().chain([Stage::Inspect]).filter(|_| file.is_checked);
    resets.map(Stage::Reset).chain(passes).chain(sizes).chain(checks).collect()
}

impl Stage {
    /// The index of the pass whose code it runs.
    pub fn pass_index(self) -> Option<usize> {
        match self {
            Self::Run(pass) | Self::Fetch(pass) | Self::Write(pass) => Some(pass),
            _ => None,
        }
    }

    pub fn pass(self, file: &Declarations) -> Option<&Pass> {
        self.pass_index().map(|index| &file.passes[index])
    }

    /// Whether it searches a surface, and so may be launched for one range of its seeds at a time.
    pub fn may_take_long(self, file: &Declarations) -> bool {
        self.pass(file).is_some_and(|pass| !pass.surfaces.is_empty() && !pass.is_per_patch())
    }

    /// On CUDA. The less a seed has to load, the more seeds it takes to keep the memory busy.
    pub fn seeds_per_thread(self, file: &Declarations) -> usize {
        match self.pass(file) {
            // Checked code is long, and each seed is another copy of it to compile.
            _ if file.is_checked => 1,
            Some(pass) if !pass.surfaces.is_empty() || pass.has_one_thread() => 1,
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
    Positions,
    Residuals,
    /// The elements of a domain along a curve through space.
    Order(Domain),
    /// An index into the declared surfaces, and one into [`SURFACE_FIELDS`].
    Surface(usize, usize),
    /// An index into the declared attributes.
    Attribute(usize),
    /// An index into the declared macro properties.
    Macro(usize),
    /// For each pass, a report on each macro property.
    Reports,
    /// An index into the declared parameters, and a component.
    Parameter(usize, usize),
    /// One of the [`OWN_SLOTS`] that mean something else to each kind of stage.
    Own(usize),
    /// How often all the passes have run, and the state of the stage's loop.
    Iteration,
    Loop,
    /// Where the checks report, and what they call this launch.
    Faults,
    LaunchRank,
    /// For the attribute of this index, which elements have been written, and by whom.
    Written(usize),
    Touches(usize),
    /// The values of the `WATCH` of this index, and the types of all.
    Watched(usize),
    WatchTypes,
    /// The log, in the launch of the traced thread alone, and that thread's seed.
    TraceLog,
    TracedSeed,
}

/// For a scan, the members of `ScanScratch` in `scans.cuh`, and the identity of its reduction.
pub const SCAN_FIELDS: [&str; 6] =
    ["values", "accepted", "packed.offsets", "packed.count", "numbers", "sources"];
pub const OWN_SLOTS: usize = SCAN_FIELDS.len() + 1;

/// The members of `Surface` in `surface.cuh`.
pub const SURFACE_FIELDS: [&str; 21] = [
    "faces_.nodes",
    "faces_.points",
    "faces_.residuals",
    "faces_.moments",
    "faces_.slants",
    "faces_.width",
    "faces_.is_closed",
    "vertices_.nodes",
    "vertices_.points",
    "vertices_.residuals",
    "vertices_.moments",
    "vertices_.slants",
    "vertices_.width",
    "vertices_.is_closed",
    "corners_",
    "vertex_count_",
    "face_count_",
    "number_",
    "shift_.x",
    "shift_.y",
    "shift_.z",
];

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
            _ => false,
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
    if file.reads_precise_positions {
        slots.extend([Slot::Positions, Slot::Residuals]);
    }
    let is_ordered =
        |&domain: &_| file.passes.iter().any(|pass| pass.ordered_domain() == Some(domain));
    slots.extend(Domain::ALL.into_iter().filter(is_ordered).map(Slot::Order));
    for index in 0..file.surfaces.len() {
        slots.extend((0..SURFACE_FIELDS.len()).map(|field| Slot::Surface(index, field)));
    }
    slots.extend((0..file.attributes.len()).map(Slot::Attribute));
    slots.extend((0..file.macros.len()).map(Slot::Macro));
    slots.extend((!file.macros.is_empty()).then_some(Slot::Reports));
    for (index, parameter) in file.parameters.iter().enumerate() {
        let components = match parameter.kind {
            _ if parameter.is_binding() => 0,
            ParameterKind::Float3 => 3,
            _ => 1,
        };
        slots.extend((0..components).map(|component| Slot::Parameter(index, component)));
    }
    slots.extend((mentions(&["iteration"]) || file.is_traced).then_some(Slot::Iteration));
    slots.extend((!file.loops.is_empty()).then_some(Slot::Loop));
    if file.is_checked
        || stages(file).contains(&Stage::Sizes)
        || has_pass(|kind| matches!(kind, PassKind::Scan(_) | PassKind::Until))
    {
        slots.extend((0..OWN_SLOTS).map(Slot::Own));
    }
    if file.is_checked {
        slots.extend([Slot::Faults, Slot::LaunchRank]);
        let outputs =
            (0..file.attributes.len()).filter(|&index| !file.attributes[index].access.is_input());
        slots.extend(outputs.flat_map(|index| [Slot::Written(index), Slot::Touches(index)]));
    }
    slots.extend((0..file.watches.len()).map(Slot::Watched));
    slots.extend((!file.watches.is_empty()).then_some(Slot::WatchTypes));
    if file.is_traced {
        slots.extend([Slot::TraceLog, Slot::TracedSeed]);
    }
    slots
}
