//! A program's updates, kept as frames. They are in a nameless temporary file, so that memory does
//! not grow with them and nothing outlives the process.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec3;

use crate::compute::{Buffer, ValueType};
use crate::mesh::{Attribute, AttributeId, Mesh, Role, Topology};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Recording {
    /// Gives all frames their materials and macro properties.
    first: Mesh,
    store: Mutex<Store>,
    /// Apart from that, so that counting them never waits for the disk.
    frames: Mutex<Vec<Frame>>,
}

#[derive(Debug)]
struct Store {
    file: File,
    /// By their ids, the arrays of the latest frame, which the next may share.
    latest: HashMap<u64, Extent>,
}

/// The start and the length of an array in the file.
type Extent = (u64, usize);

#[derive(Clone, Debug)]
struct Frame {
    origin: DVec3,
    faces: Extent,
    attributes: Vec<(AttributeId, ValueType, Role, Extent)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failed(cause: std::io::Error) -> Error {
    Error::file(&std::env::temp_dir(), format!("the recording cannot be kept here: {cause}"))
}

impl Recording {
    pub fn new(first: &Mesh) -> Result<Self> {
        let store = Store { file: tempfile::tempfile().map_err(failed)?, latest: HashMap::new() };
        let recording =
            Self { first: first.clone(), store: store.into(), frames: Mutex::default() };
        recording.store(first, true).map(|_| recording)
    }

    pub fn count(&self) -> usize {
        lock(&self.frames).len()
    }

    /// As a new frame, or else in place of the last. Gives its index.
    pub fn store(&self, mesh: &Mesh, is_new: bool) -> Result<usize> {
        let Store { file, latest } = &mut *lock(&self.store);
        let mut written = HashMap::new();
        let mut write = |buffer: &Buffer| -> Result<Extent> {
            let extent = match latest.get(&buffer.id()) {
                Some(&extent) => extent,
                None => {
                    let start = file.seek(SeekFrom::End(0)).map_err(failed)?;
                    file.write_all(buffer.host()?).map_err(failed)?;
                    (start, buffer.byte_len())
                }
            };
            written.insert(buffer.id(), extent);
            Ok(extent)
        };
        let faces = write(mesh.topology().corners())?;
        let stored = |own: &Attribute| {
            Ok((own.id().clone(), own.value_type(), own.role(), write(own.buffer())?))
        };
        let attributes = mesh.attributes().iter().map(stored).collect::<Result<_>>()?;
        *latest = written;
        let mut frames = lock(&self.frames);
        frames.pop_if(|_| !is_new);
        frames.push(Frame { origin: mesh.origin(), faces, attributes });
        Ok(frames.len() - 1)
    }

    pub(super) fn frame(&self, index: usize) -> Result<Mesh> {
        let Frame { origin, faces, attributes } = lock(&self.frames)[index].clone();
        let file = &mut lock(&self.store).file;
        let mut read = |(start, length): Extent| {
            file.seek(SeekFrom::Start(start)).map_err(failed)?;
            Buffer::read_from(file, length)
        };
        let faces = read(faces)?;
        let restored = |(id, value_type, role, extent): (AttributeId, _, _, _)| {
            Ok(Attribute::from_buffer(id.domain, &id.name, value_type, read(extent)?)
                .with_role(role))
        };
        let attributes: Vec<_> = attributes.into_iter().map(restored).collect::<Result<_>>()?;
        let topology = Topology::trusted(attributes[0].count(), faces)?;
        let mut mesh =
            self.first.with_elements(attributes[0].clone(), topology).with_origin(origin);
        attributes.into_iter().try_for_each(|attribute| mesh.insert(attribute)).map(|()| mesh)
    }
}
