//! A glTF file's bytes: its container, its buffers, and the numbers behind an accessor.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;

use super::compression::{self, Draco};
use super::item;
use super::schema::{Place, Primitive, Resource, Root, SHAPES};
use crate::compute::Progress;
use crate::io::disk::{contents, named_by};
use crate::io::in_file;
use crate::{Error, Result, error::refuse};

pub(super) const FLOAT: u32 = 5126;
pub(super) const UNSIGNED_INT: u32 = 5125;

/// The JSON and the binary chunk. A file that is no GLB is all JSON.
pub(super) fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize, kind: &[u8]| {
        bytes.get(at + 8..at + 8 + word(at)?).filter(|_| &bytes[at + 4..at + 8] == kind)
    };
    match (word(4), word(8).filter(|&length| length <= bytes.len()).and(chunk(12, b"JSON"))) {
        (Some(2), Some(json)) => Ok((json, chunk(20 + json.len(), b"BIN\0"))),
        (Some(version), _) if version != 2 => {
            refuse!("byte 4: it is glTF {version}, and only version 2 is read: convert it first")
        }
        _ => {
            refuse!("the file ends early, at byte {}, or its first chunk is not JSON", bytes.len())
        }
    }
}

/// The values of an accessor.
pub(super) struct Numbers {
    pub values: Vec<f64>,
    /// How many make one element.
    pub width: usize,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn elements(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.width)
    }
}

type Decode = fn(&[u8]) -> f64;

/// Its size, the value that stands for 1 if it is normalised, and how to read it.
fn component(component_type: u32) -> Result<(usize, f64, Decode)> {
    Ok(match component_type {
        5120 => (1, 127.0, |bytes| bytes[0].cast_signed().into()),
        5121 => (1, 255.0, |bytes| bytes[0].into()),
        5122 => (2, 32767.0, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into()),
        5123 => (2, 65535.0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into()),
        UNSIGNED_INT => {
            (4, 1.0, |bytes| u32::from_le_bytes(bytemuck::pod_read_unaligned(bytes)).into())
        }
        FLOAT => (4, 1.0, |bytes| f32::from_le_bytes(bytemuck::pod_read_unaligned(bytes)).into()),
        other => refuse!("there is no component type {other}"),
    })
}

fn normalized(value: f64, full: f64) -> f64 {
    (value / full).max(-1.0)
}

pub(super) struct Data<'a> {
    root: &'a Root,
    path: &'a Path,
    progress: &'a Progress,
    binary: Option<&'a [u8]>,
    /// Each is read when it is first needed, and each file once.
    buffers: HashMap<usize, Rc<Cow<'a, [u8]>>>,
    files: HashMap<PathBuf, Rc<Cow<'a, [u8]>>>,
    decompressed: HashMap<usize, Vec<u8>>,
}

impl<'a> Data<'a> {
    pub fn new(
        root: &'a Root,
        binary: Option<&'a [u8]>,
        path: &'a Path,
        progress: &'a Progress,
    ) -> Self {
        Self {
            root,
            path,
            progress,
            binary,
            buffers: HashMap::new(),
            files: HashMap::new(),
            decompressed: HashMap::new(),
        }
    }

    fn at_uri(&mut self, uri: &str) -> Result<Rc<Cow<'a, [u8]>>> {
        if let Some((_, text)) =
            uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"))
        {
            let bytes = base64::prelude::BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            let fault = |cause| Error::Invalid(format!("embedded data is not base64: {cause}"));
            return Ok(Rc::new(bytes.map_err(fault)?.into()));
        }
        let path =
            named_by(self.path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())?;
        let path = path.canonicalize().unwrap_or(path);
        if !self.files.contains_key(&path) {
            let bytes =
                contents(&path, self.progress).map_err(|error| match in_file(&path, error) {
                    Error::Cancelled => Error::Cancelled,
                    other => Error::Invalid(format!("it needs {other}")),
                });
            self.files.insert(path.clone(), Rc::new(bytes?.0.into()));
        }
        Ok(self.files[&path].clone())
    }

    fn bytes(&mut self, buffer: usize, offset: usize, length: usize, view: usize) -> Result<&[u8]> {
        if !self.buffers.contains_key(&buffer) {
            let bytes = match (&item(&self.root.buffers, buffer, "buffer")?.uri, self.binary) {
                (Some(uri), _) => self.at_uri(uri)?,
                (None, Some(binary)) => Rc::new(binary.into()),
                (None, None) => {
                    refuse!("buffer {buffer} has no uri, and the file has no binary chunk")
                }
            };
            self.buffers.insert(buffer, bytes);
        }
        let buffer = &self.buffers[&buffer];
        match buffer.get(offset..).and_then(|rest| rest.get(..length)) {
            Some(bytes) => Ok(bytes),
            None => refuse!(
                "buffer view {view} runs past the end of its buffer, at byte {}",
                buffer.len()
            ),
        }
    }

    /// Its bytes, and its stride if it has one.
    fn view(&mut self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(usize::from);
        let Some(packed) = &view.extensions.meshopt else {
            return Ok((
                self.bytes(view.buffer, view.byte_offset, view.byte_length, index)?,
                stride,
            ));
        };
        if !self.decompressed.contains_key(&index) {
            let encoded =
                self.bytes(packed.buffer, packed.byte_offset, packed.byte_length, index)?;
            let bytes = compression::meshopt(packed, encoded)
                .map_err(|error| error.within(format!("buffer view {index}")))?;
            self.decompressed.insert(index, bytes);
        }
        Ok((&self.decompressed[&index], stride))
    }

    /// `None` unless the primitive is compressed with it.
    pub fn draco(&mut self, primitive: &Primitive) -> Result<Option<Draco>> {
        let Some(source) = &primitive.extensions.draco else { return Ok(None) };
        let accessors = primitive.indices.iter().chain(primitive.attributes.get("POSITION"));
        let counts =
            accessors.filter_map(|&index| self.root.accessors.get(index)).map(|found| found.count);
        let (corners, view) = (counts.max().unwrap_or(0) as usize, source.buffer_view);
        let draco = Draco::decode(self.view(view)?.0, corners);
        draco.map(Some).map_err(|error| error.within(format!("buffer view {view}")))
    }

    pub fn image(&mut self, image: &Resource) -> Result<Vec<u8>> {
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => Ok(self.at_uri(uri)?.to_vec()),
            (None, Some(view)) => Ok(self.view(view)?.0.to_vec()),
            (None, None) => refuse!("it has no data"),
        }
    }

    fn width(&self, index: usize) -> Result<usize> {
        match item(&self.root.accessors, index, "accessor")?.shape.as_str() {
            "MAT4" => Ok(16),
            own => match SHAPES.iter().position(|&shape| shape == own) {
                Some(place) => Ok(place + 1),
                None => refuse!("accessor {index} is neither a scalar nor a vector"),
            },
        }
    }

    /// For an accessor whose values are Draco's attribute `id`.
    pub fn decoded_numbers(&self, index: usize, draco: &Draco, id: u32) -> Result<Numbers> {
        let (width, accessor) = (self.width(index)?, &self.root.accessors[index]);
        let mut values = draco.numbers(id, width)?;
        if accessor.normalized {
            let (_, full, _) = component(accessor.place.component_type)?;
            values.iter_mut().for_each(|value| *value = normalized(*value, full));
        }
        Ok(Numbers { values, width })
    }

    pub fn numbers(&mut self, index: usize) -> Result<Numbers> {
        let (width, accessor) = (self.width(index)?, &self.root.accessors[index]);
        let mut read = |place, count: u32, width, is_normalized| {
            self.read(place, count as usize, width, is_normalized)
                .map_err(|error| error.within(format!("accessor {index}")))
        };
        let mut numbers = read(accessor.place, accessor.count, width, accessor.normalized)?;
        if let Some(sparse) = &accessor.sparse {
            if sparse.count > accessor.count {
                refuse!("accessor {index} has more sparse values than elements");
            }
            let place = Place { component_type: accessor.place.component_type, ..sparse.values };
            let values = read(place, sparse.count, width, accessor.normalized)?;
            let elements = read(sparse.indices, sparse.count, 1, false)?;
            for (element, value) in elements.into_iter().zip(values.chunks(width)) {
                let Some(own) = numbers.chunks_mut(width).nth(element as usize) else {
                    refuse!("accessor {index}: sparse index {element} is out of range")
                };
                own.copy_from_slice(value);
            }
        }
        Ok(Numbers { values: numbers, width })
    }

    fn read(
        &mut self,
        place: Place,
        count: usize,
        width: usize,
        is_normalized: bool,
    ) -> Result<Vec<f64>> {
        let (size, full, number) = component(place.component_type)?;
        let mut numbers = Vec::new();
        let Some(view) = place.buffer_view.filter(|_| count > 0) else {
            super::reserve(&mut numbers, count * width)?;
            numbers.resize(count * width, 0.0);
            return Ok(numbers);
        };
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(0).max(width * size);
        let Some(bytes) = bytes
            .get(place.byte_offset..)
            .and_then(|rest| rest.get(..(count - 1) * stride + width * size))
        else {
            refuse!(
                "its {count} elements run past the end of buffer view {view}, which has {} bytes",
                bytes.len()
            );
        };
        super::reserve(&mut numbers, count * width)?;
        let all =
            bytes.chunks(stride).flat_map(|element| element.chunks(size).take(width)).map(number);
        numbers.extend(all.map(|x| if is_normalized { normalized(x, full) } else { x }));
        Ok(numbers)
    }
}
