//! Arrays on their way between the two processes, which take turns with the memory that they share.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::protocol::Array;
use crate::compute::{Backend, Buffer, IpcHandle, Job, Writable};
use crate::io::NpyArray;
use crate::{Error, Result, error::refuse};

pub(super) struct Transfer {
    file: File,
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
            device: None,
            staged: VecDeque::new(),
        })
    }

    /// For work on the arrays of the coming request, where they are.
    pub fn job(&self) -> Job {
        let gpu = self.device.as_ref().filter(|_| !self.staged.is_empty());
        Job::new(gpu.map_or(&Backend::Cpu, |device| &device.1))
    }

    /// A copy.
    pub fn take(&mut self, Array { dtype, shape, start }: Array) -> Result<NpyArray> {
        NpyArray::new(&dtype, shape, |bytes| match start {
            Some(start) => {
                self.file.seek(SeekFrom::Start(start)).map_err(failed)?;
                Buffer::read_from(&mut self.file, bytes)
            }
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
        let job = &mut Job::new(backend);
        memory.set_byte_len(bytes);
        self.staged.push_back(memory.duplicate(job, "an array")?.freeze());
        job.finish().map(drop)
    }
}
