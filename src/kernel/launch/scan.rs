//! The host's side of a `SCAN` pass: its segments, and the scratch memory between its stages.

use super::macros;
use super::memory::{KernelArray, LaunchMemory};
use crate::compute::{
    Buffer, Job, Lists, Reduction, Scalar, ScanKind, Segments, scan_in_place, with_scalar,
};
use crate::kernel::Arguments;
use crate::kernel::codegen::slots::OWN_SLOTS;
use crate::kernel::syntax::Declarations;
use crate::kernel::syntax::passes::{Numbers, ScanHeader, SegmentSource, Subset};
use crate::mesh::{Mesh, Query};
use crate::{Result, error::refuse};

pub(crate) struct ScanPlan {
    /// The chosen segments, end to end.
    pub packed: Segments,
    scalar: Scalar,
    operation: (Reduction, ScanKind),
    values: KernelArray,
    pub slots: [u64; OWN_SLOTS],
    /// What another of the slots points to.
    _accepted: KernelArray,
}

impl ScanPlan {
    pub fn new(
        job: &mut Job,
        memory: &mut LaunchMemory,
        (mesh, file, arguments): (&Mesh, &Declarations, &Arguments),
        header: &ScanHeader,
        scalar: Scalar,
    ) -> Result<Self> {
        let numbers = |list: &[Numbers]| resolve(list, mesh, file, arguments);
        let all = match &header.segments {
            SegmentSource::Whole(domain) => {
                Segments::whole(mesh.topology().counted(job, *domain)? as u32)
            }
            SegmentSource::Patches(domain) => {
                let elements = mesh.topology().counted(job, *domain)?;
                Segments::trusted(mesh.topology().prefix(job, *domain)?, elements)
            }
            SegmentSource::Neighbours(query) => neighbours(job, mesh, *query)?,
            SegmentSource::Offsets(list) => Segments::new(numbers(list)?)?,
        };
        let chosen = match &header.subset {
            None => None,
            Some(Subset::List(list)) => Some(all.numbers_among(&numbers(list)?)?),
            Some(Subset::Range(ends)) => match numbers(ends)?[..] {
                [first, end] => Some(all.numbers_in(first..end)?),
                _ => refuse!("a range of segments takes two numbers: the first, and the end"),
            },
        };
        let packed = all.packed(chosen.as_deref())?;
        let chosen = Buffer::from(chosen.unwrap_or_default());

        let count = packed.elements();
        let values = memory.zeroed(job, "scan values", count * scalar.size())?;
        let accepted =
            memory.zeroed(job, "scan mask", count * usize::from(header.has_condition))?;
        let reduction = Reduction::ALL[header.reduction];
        let mut identity = [0; 8];
        with_scalar!(scalar, T => {
            identity[..size_of::<T>()].copy_from_slice(&reduction.identity::<T>().to_ne_bytes());
        });
        let slots = [
            values.address,
            accepted.address,
            memory.input(job, "segments", packed.offsets())?,
            packed.count() as u64,
            memory.input(job, "chosen segments", &chosen)?,
            memory.input(job, "all segments", all.offsets())?,
            u64::from_ne_bytes(identity),
        ];
        let kind = if header.is_exclusive { ScanKind::Exclusive } else { ScanKind::Inclusive };
        Ok(Self {
            packed,
            scalar,
            operation: (reduction, kind),
            values,
            slots,
            _accepted: accepted,
        })
    }

    /// What comes between fetch and write.
    pub fn scan(&mut self, job: &mut Job, memory: &mut LaunchMemory) -> Result<()> {
        let values = memory.reach(job, &mut self.values)?;
        scan_in_place(job, values, self.scalar, &self.packed, self.operation)
    }
}

/// A segment for each seed.
fn neighbours(job: &mut Job, mesh: &Mesh, query: Query) -> Result<Segments> {
    let Lists { offsets, items } = mesh.topology().relation(job, query)?;
    match query.width() {
        Some(width) => Segments::even(job, items.word_count(), width),
        None => Ok(Segments::trusted(offsets, items.word_count())),
    }
}

pub(super) fn resolve(
    list: &[Numbers],
    mesh: &Mesh,
    file: &Declarations,
    arguments: &Arguments,
) -> Result<Vec<u32>> {
    let mut all = Vec::new();
    for &numbers in list {
        match numbers {
            Numbers::Literal(number) => all.push(number),
            Numbers::Macro(index) => {
                all.extend(macros::existing(mesh, &file.macros[index])?.values::<u32>()?)
            }
            Numbers::Parameter(index) => {
                let name = &file.parameters[index].name;
                let Ok(number) = arguments.int(name).try_into() else {
                    refuse!(
                        "`{name}` counts the segments of a SCAN or the turns of a loop, and cannot be negative"
                    );
                };
                all.push(number);
            }
        }
    }
    Ok(all)
}
