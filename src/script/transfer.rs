//! Arrays on their way between the two processes, which take turns with the memory that they share.
#![expect(unsafe_code, reason = "a file cannot be mapped without it")]

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use memmap2::Mmap;
use serde_json::{Value, json};

use super::protocol::Array;
use crate::compute::{Backend, Buffer, IpcHandle, Job, Writable};
use crate::io::NpyArray;
use crate::mesh::Mesh;
use crate::{Error, Result, error::refuse};

pub(super) struct Transfer {
    file: File,
    /// Of that file, as long as it has been.
    mapping: Option<Mmap>,
    /// Memory that the program can copy into, and a stream of its own for copying out of it.
    device: Option<(Writable, Backend)>,
    staged: VecDeque<Buffer>,
}

fn failed(cause: std::io::Error) -> Error {
    Error::Invalid(format!("the shared memory has failed: {cause}"))
}

impl Transfer {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().read(true).write(true).open(path);
        Ok(Self {
            file: file.map_err(|cause| Error::file(path, cause))?,
            mapping: None,
            device: None,
            staged: VecDeque::new(),
        })
    }

    /// For work on the arrays of the coming request, where they are.
    pub fn job(&self) -> Job {
        let gpu = self.device.as_ref().filter(|_| !self.staged.is_empty());
        Job::new(gpu.map_or(&Backend::Cpu, |device| &device.1))
    }

    /// Several times as fast as reading. Windows does not keep a mapping in step with writes.
    fn mapped(&mut self, start: u64, byte_len: usize) -> Option<&[u8]> {
        let (start, length) = (start as usize, self.file.metadata().ok()?.len() as usize);
        let end = start.checked_add(byte_len).filter(|&end| end <= length && cfg!(unix))?;
        if self.mapping.as_ref().is_none_or(|mapping| mapping.len() < end) {
            // SAFETY: the program neither writes nor shortens the file until it has been answered,
            // and only what the file holds now is given out.
            self.mapping = unsafe { Mmap::map(&self.file) }.ok();
        }
        self.mapping.as_ref()?.get(start..end)
    }

    /// As [`Self::take`], for new positions of `mesh`. NumPy's are mostly doubles, and rounding them
    /// on the way saves a copy and a pass.
    pub fn take_positions(&mut self, array: Array, mesh: Option<&Mesh>) -> Result<NpyArray> {
        let mut rounded = || {
            let (mesh, start) = mesh.zip(array.start).filter(|_| array.dtype == "<f8")?;
            let [rows, 3] = array.shape[..] else { return None };
            let points = bytemuck::try_cast_slice(self.mapped(start, rows.checked_mul(24)?)?);
            mesh.plainly_rounded(points.ok()?)
        };
        match rounded() {
            Some(values) => NpyArray::new("<f4", array.shape, |_| Ok(values)),
            None => self.take(array),
        }
    }

    /// A copy.
    pub fn take(&mut self, Array { dtype, shape, start }: Array) -> Result<NpyArray> {
        NpyArray::new(&dtype, shape, |bytes| match start {
            Some(start) => match self.mapped(start, bytes) {
                Some(mut mapped) => Buffer::read_from(&mut mapped, bytes),
                None => {
                    self.file.seek(SeekFrom::Start(start)).map_err(failed)?;
                    Buffer::read_from(&mut self.file, bytes)
                }
            },
            None => match self.staged.pop_front().filter(|staged| staged.byte_len() == bytes) {
                Some(staged) => Ok(staged),
                None => refuse!("an array did not arrive on the GPU"),
            },
        })
    }

    /// Those of a request that was refused or given up must not go to the next.
    pub fn drop_staged(&mut self) {
        self.staged.clear();
    }

    /// Call before answering, as the program may then overwrite what is being staged.
    pub fn wait_for_gpu(&self) -> Result<()> {
        self.device.iter().try_for_each(|(_, backend)| backend.synchronize())
    }

    /// Of numbers such as `f32`. Gives what the answer says of it.
    pub fn give(&mut self, bytes: &[u8], number: impl ToString, shape: &[usize]) -> Result<Value> {
        self.file.rewind().and_then(|()| self.file.write_all(bytes)).map_err(failed)?;
        Ok(json!({ "number": number.to_string(), "shape": shape }))
    }

    pub fn share_gpu_memory(&mut self, backend: Backend, bytes: usize) -> Result<Value> {
        if matches!(backend, Backend::Cpu) {
            refuse!("the back end is the CPU");
        }
        self.device = None;
        let backend = backend.with_new_stream()?;
        let (memory, IpcHandle::Device(handle)) = Writable::shared(&backend, bytes, Ok)? else {
            unreachable!("it is on the GPU")
        };
        let answer = json!({ "handle": handle, "bytes": memory.capacity() });
        self.device = Some((memory, backend));
        Ok(answer)
    }

    pub fn stage(&mut self, bytes: usize) -> Result<()> {
        let Some((memory, backend)) = self.device.as_mut().filter(|own| bytes <= own.0.capacity())
        else {
            refuse!("no memory for {bytes} bytes is shared on the GPU")
        };
        memory.set_byte_len(bytes);
        self.staged.push_back(memory.duplicate(&mut Job::new(backend), "an array")?.freeze());
        Ok(())
    }
}
