//! The two ways in which glTF files are compressed: meshopt for a buffer view, Draco for a primitive.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

use super::schema::Meshopt;
use crate::compute::require_memory;
use crate::{Error, Result, error::refuse};

/// Draco's decoder may take so many bytes for each corner that the file declares.
const DRACO_BYTES: usize = 128;

#[expect(
    unsafe_code,
    reason = "the crate's safe decoders need the stride as a type, and have no filters"
)]
pub(super) fn meshopt(view: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count as usize, usize::from(view.byte_stride));
    let (decode, fits): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) = match view.mode.as_str() {
        "ATTRIBUTES" => (
            ffi::meshopt_decodeVertexBuffer,
            stride.is_multiple_of(4) && (4..=256).contains(&stride),
        ),
        "TRIANGLES" => {
            (ffi::meshopt_decodeIndexBuffer, [2, 4].contains(&stride) && count.is_multiple_of(3))
        }
        "INDICES" => (ffi::meshopt_decodeIndexSequence, [2, 4].contains(&stride)),
        _ => refuse!("its meshopt mode is unknown"),
    };
    let (filter, fits_filter): (Option<unsafe extern "C" fn(_, _, _)>, _) =
        match view.filter.as_deref() {
            None | Some("NONE") => (None, true),
            Some("OCTAHEDRAL") => (Some(ffi::meshopt_decodeFilterOct), [4, 8].contains(&stride)),
            Some("QUATERNION") => (Some(ffi::meshopt_decodeFilterQuat), stride == 8),
            Some("EXPONENTIAL") => (Some(ffi::meshopt_decodeFilterExp), stride.is_multiple_of(4)),
            Some("COLOR") => (Some(ffi::meshopt_decodeFilterColor), [4, 8].contains(&stride)),
            _ => refuse!("its meshopt filter is unknown"),
        };
    if !fits || !fits_filter {
        refuse!("{count} elements of {stride} bytes do not fit its meshopt mode or filter");
    }
    require_memory(2 * count * stride, "decompressing it")?;
    let mut words = vec![0u64; (count * stride).div_ceil(8)];
    let target = words.as_mut_ptr().cast();
    // SAFETY: the target is aligned and has `count * stride` bytes, and the stride and count are
    // those that the function allows. The decoders are documented as safe on any input.
    if unsafe { decode(target, count, stride, encoded.as_ptr(), encoded.len()) } != 0 {
        refuse!("its meshopt data is damaged");
    }
    if let Some(filter) = filter {
        // SAFETY: as above. A filter works in place on those bytes.
        unsafe { filter(target, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}

/// A primitive that Draco has decoded.
pub(super) struct Draco(draco_core::Mesh);

impl Draco {
    /// It may have more vertices than its accessors say, but never more than its declared `corners`.
    pub fn decode(encoded: &[u8], corners: usize) -> Result<Self> {
        require_memory(DRACO_BYTES * corners, "decompressing it")?;
        let limits = DecodeLimits::default()
            .with_max_points(corners as u64)
            .with_max_faces(corners as u64)
            .with_max_decoded_bytes((DRACO_BYTES * corners.max(1 << 12)) as u64);
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(encoded).with_limits(limits), &mut mesh);
        decoded
            .map_err(|cause| Error::Invalid(format!("its Draco data cannot be read: {cause}")))?;
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Vec<f64> {
        self.0.faces().iter().flatten().map(|point| point.0.into()).collect()
    }

    pub fn numbers(&self, id: u32, width: usize) -> Result<Vec<f64>> {
        let Some(attribute) = self.0.attribute_by_unique_id(id) else {
            refuse!("its Draco data has no attribute {id}")
        };
        Ok(attribute.read_f32s(self.0.num_points(), width).into_iter().map(f64::from).collect())
    }
}
