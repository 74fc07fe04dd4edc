//! Drives `scan.cu`.

use crate::Result;
use crate::compute::cuda::{TranslationUnit, unit::COMPENSATED_SCAN};
use crate::compute::{
    Arrangement, Buffer, Gpu, Grid, Reduction, Scalar, ScanKind, Segments, ValueType,
};

/// As in `scan.cu`.
const TILE_BYTES: usize = 32 << 10;
const STATUS_BYTES: usize = 16;

/// The scan of one scalar type by one reduction.
pub(crate) struct Scanner {
    source: &'static TranslationUnit,
    tile: usize,
}

/// Segment offsets on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Offsets {
    address: u64,
    segments: usize,
}

impl Offsets {
    /// `None` for a single segment, which needs none.
    pub(crate) fn upload(gpu: &mut Gpu, segments: &Segments) -> Result<Option<Self>> {
        let address = (segments.count() > 1).then(|| gpu.input("segments", segments.offsets()));
        Ok(address.transpose()?.map(|address| Self { address, segments: segments.count() }))
    }
}

impl Scanner {
    pub(crate) fn new(gpu: &Gpu, scalar: Scalar, reduction: Reduction) -> Self {
        let source = match (scalar, reduction) {
            (Scalar::F32, Reduction::Plus) if gpu.has_slow_doubles() => &*COMPENSATED_SCAN,
            _ => TranslationUnit::scan(scalar, reduction),
        };
        Self { source, tile: TILE_BYTES / scalar.size() }
    }

    /// Scans `count` values from one address to another, or to the same.
    pub(crate) fn run(
        &self,
        gpu: &mut Gpu,
        (from, to): (u64, u64),
        count: usize,
        offsets: Option<Offsets>,
        kind: ScanKind,
    ) -> Result<()> {
        let grid = Grid::tiles(count, self.tile);
        let tiles = grid.blocks;
        let (offsets, segments) = offsets.map_or((0, 0), |o| (o.address, o.segments as u64));
        let statuses = gpu.allocate((tiles + 1) * STATUS_BYTES)?;
        let first_segments = gpu.allocate((tiles + 1) * 4)?;
        let (statuses, first_segments) = (statuses.address(), first_segments.address());
        let slots = [statuses, tiles as u64, offsets, segments, first_segments];
        gpu.launch(self.source, "scan_prepare", Grid::each(tiles + 1), &slots)?;
        let exclusive = u64::from(kind == ScanKind::Exclusive);
        let slots = [from, to, count as u64, exclusive, statuses, offsets, first_segments];
        gpu.launch(self.source, if offsets == 0 { "scan" } else { "scan_segments" }, grid, &slots)
    }
}

pub(crate) fn scan_arranged(
    gpu: &mut Gpu,
    values: &Buffer,
    value_type: ValueType,
    arrangement: &Arrangement,
    reduction: Reduction,
    kind: ScanKind,
) -> Result<Buffer> {
    let Arrangement { segments, order, mask } = *arrangement;
    let (count, components) = (segments.elements(), value_type.components());
    let scanner = Scanner::new(gpu, value_type.scalar(), reduction);
    let offsets = Offsets::upload(gpu, segments)?;
    let result = gpu.allocate(values.byte_len())?;
    let values = gpu.input("values", values)?;
    if components == 1 && order.is_none() && mask.is_none() {
        scanner.run(gpu, (values, result.address()), count, offsets, kind)?;
        return Ok(Buffer::from_device(result));
    }

    let order = gpu.optional_input("order", order)?;
    let mask_type = mask.map_or(0, |(_, scalar)| scalar as u64);
    let mask = gpu.optional_input("mask", mask.map(|(mask, _)| mask))?;
    let column = gpu.allocate(count * value_type.scalar().size())?;
    for component in 0..components {
        let layout = [count as u64, components as u64, component as u64, order, mask, mask_type];
        let mut slots = [&[values, column.address()], &layout[..]].concat();
        gpu.launch(scanner.source, "scan_fetch", Grid::each(count), &slots)?;
        scanner.run(gpu, (column.address(), column.address()), count, offsets, kind)?;
        slots.push(result.address());
        gpu.launch(scanner.source, "scan_write", Grid::each(count), &slots)?;
    }
    Ok(Buffer::from_device(result))
}
