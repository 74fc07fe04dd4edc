//! Getting arrays to the adapter: from GPU to GPU where CUDA has them, else from the host.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::BufferUsages as Usage;

use super::graphics::Submission;
use super::{Graphics, interop};
use crate::compute::{Backend, Buffer, Cuda, Job, Phase, Timing};
use crate::{Error, Result};

const USAGE: Usage = Usage::STORAGE.union(Usage::VERTEX).union(Usage::INDEX).union(Usage::COPY_DST);
/// Arrays that no scene uses are kept up to this many, for undo and for their memory.
const MOST_IDLE: usize = 3;
/// Bounds the staging memory of an upload.
const UPLOAD_PIECE: usize = 64 << 20;

/// The way that an array took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// CUDA copied it into memory that the adapter shares.
    Shared,
    /// It was on the host, and was uploaded.
    FromHost,
    /// It was downloaded from CUDA and uploaded again, for this reason.
    ThroughHost(String),
}

impl Route {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Shared => "GPU to GPU",
            Self::FromHost => "from the host",
            Self::ThroughHost(_) => "through the host",
        }
    }
}

/// Why CUDA's results cannot reach the adapter directly, if they cannot.
pub fn sharing(graphics: &Graphics, cuda: &Cuda) -> Result<(), String> {
    if crate::is_set("MESHLENS_NO_SHARING") {
        return Err("MESHLENS_NO_SHARING is set".into());
    }
    interop::check(graphics, cuda)
}

/// A [`Buffer`]'s contents on the adapter.
pub(super) struct AdapterBuffer {
    /// Declared before the buffer, so that it is dropped first.
    mapping: Option<interop::Mapping>,
    pub buffer: wgpu::Buffer,
    /// The buffer may be longer.
    pub byte_len: u64,
    pub route: Route,
    /// The id of the [`Buffer`].
    pub source: u64,
    last_read: Mutex<Option<Submission>>,
}

impl AdapterBuffer {
    /// Call for every frame that reads the array, while the scene is still held.
    pub fn mark_read(&self, submission: &Submission) {
        *self.last_read.lock().unwrap_or_else(PoisonError::into_inner) = Some(submission.clone());
    }
}

pub(super) struct Handover {
    pub graphics: Graphics,
    /// Least recently wanted first.
    arrays: Vec<Arc<AdapterBuffer>>,
    /// Those that CUDA has written, and the adapter has yet to take over.
    arriving: Vec<Arc<AdapterBuffer>>,
    pub allows_sharing: bool,
}

impl Handover {
    pub fn new(graphics: &Graphics) -> Self {
        Self {
            graphics: graphics.clone(),
            arrays: Vec::new(),
            arriving: Vec::new(),
            allows_sharing: true,
        }
    }

    /// The array for `source`. It may be drawn after [`Self::receive`].
    pub fn array(
        &mut self,
        job: &mut Job,
        name: &str,
        source: &Buffer,
    ) -> Result<Arc<AdapterBuffer>> {
        let known = self.arrays.extract_if(.., |array| array.source == source.id()).next();
        let is_new = known.is_none();
        let array = known.map_or_else(|| self.transfer(job, name, source).map(Arc::new), Ok)?;
        if is_new && array.mapping.is_some() {
            self.arriving.push(array.clone());
        }
        self.arrays.push(array.clone());
        Ok(array)
    }

    /// Waits for the job, and has the adapter take over what CUDA wrote. Gives the job's timings.
    pub fn receive(&mut self, job: &mut Job) -> Result<Vec<Timing>> {
        let mut timings = job.finish()?;
        let arrived = std::mem::take(&mut self.arriving);
        if arrived.is_empty() {
            return Ok(timings);
        }
        let buffers = arrived.iter().map(|array| array.buffer.clone()).collect();
        let submission = job.time(Phase::HandOver, "ownership", || {
            self.graphics.guarded(|| interop::acquire(&self.graphics, buffers))
        })??;
        for array in &arrived {
            array.mark_read(&submission);
        }
        timings.extend(job.finish()?);
        Ok(timings)
    }

    /// Frees the oldest of the arrays that no scene uses.
    pub fn trim(&mut self) {
        let idle = self.arrays.iter().filter(|array| is_idle(array)).count();
        let surplus = self.arrays.extract_if(.., |array| is_idle(array));
        surplus.take(idle.saturating_sub(MOST_IDLE)).for_each(drop);
    }

    /// Forgets everything, as a job that failed may have left an array half written.
    pub fn clear(&mut self) {
        self.arrays.clear();
        self.arriving.clear();
    }

    fn transfer(&mut self, job: &mut Job, name: &str, source: &Buffer) -> Result<AdapterBuffer> {
        let limit = self.graphics.device.limits().max_buffer_size;
        if source.byte_len() as u64 > limit {
            let (size, limit) = (source.byte_len() >> 20, limit >> 20);
            return Err(Error::Graphics(format!(
                "{name} takes {size} MiB, but {} can hold {limit} MiB in one array",
                self.graphics.name()
            )));
        }
        let obstacle = match job.backend().clone() {
            _ if !source.is_on_device() => None,
            Backend::Cpu => Some("the CPU back end is chosen".into()),
            Backend::Cuda(_) if !self.allows_sharing => Some("sharing is turned off".into()),
            Backend::Cuda(cuda) => match self.shared_array(job, &cuda, name, source)? {
                Ok(array) => return Ok(array),
                Err(reason) => Some(reason),
            },
        };
        let obstacle = obstacle.filter(|_| !source.was_made_on_host());
        self.upload(job, name, source, obstacle.map_or(Route::FromHost, Route::ThroughHost))
    }

    /// The inner error is a reason to go through the host.
    fn shared_array(
        &mut self,
        job: &mut Job,
        cuda: &Cuda,
        name: &str,
        source: &Buffer,
    ) -> Result<Result<AdapterBuffer, String>> {
        let byte_len = source.byte_len() as u64;
        let memory = match (sharing(&self.graphics, cuda), self.reclaim(byte_len)?) {
            (Err(reason), _) => Err(reason),
            (Ok(()), Some(memory)) => Ok(memory),
            (Ok(()), None) => job.time(Phase::Allocate, &format!("{name}, shared"), || {
                interop::allocate(&self.graphics, cuda, byte_len.max(4), USAGE)
            })?,
        };
        let (mapping, buffer) = match memory {
            Ok(memory) => memory,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut gpu = job.gpu().expect("the caller checked that");
        let device_copy = gpu.copy_of(name, source)?;
        gpu.copy(Phase::HandOver, name, &device_copy, (mapping.address, source.byte_len()))?;

        Ok(Ok(AdapterBuffer {
            mapping: Some(mapping),
            buffer,
            byte_len,
            route: Route::Shared,
            source: source.id(),
            last_read: Mutex::default(),
        }))
    }

    /// Shared memory of about this size that no scene holds, once no frame in flight reads it.
    fn reclaim(&mut self, byte_len: u64) -> Result<Option<(interop::Mapping, wgpu::Buffer)>> {
        let fits = |array: &mut Arc<AdapterBuffer>| {
            let has_room = (byte_len..=2 * byte_len).contains(&array.buffer.size());
            is_idle(array) && array.mapping.is_some() && has_room
        };
        let Some(array) = self.arrays.extract_if(.., fits).next().and_then(Arc::into_inner) else {
            return Ok(None);
        };
        if let Some(frame) = array.last_read.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.graphics.wait_for(&frame)?;
        }
        Ok(array.mapping.map(|mapping| (mapping, array.buffer)))
    }

    fn upload(
        &self,
        job: &mut Job,
        name: &str,
        source: &Buffer,
        route: Route,
    ) -> Result<AdapterBuffer> {
        let graphics = &self.graphics;
        let bytes = job.host::<u8>(name, source)?;
        let byte_len = bytes.len() as u64;
        if graphics.is_software() {
            crate::compute::require_memory(
                bytes.len() + UPLOAD_PIECE.min(bytes.len()),
                "drawing the mesh",
            )?;
        }
        let buffer = job.time(Phase::HandOver, name, || {
            let buffer = graphics.guarded(|| graphics.buffer(byte_len.max(4), USAGE))?;
            for (offset, piece) in (0..).step_by(UPLOAD_PIECE).zip(bytes.chunks(UPLOAD_PIECE)) {
                graphics.guarded(|| graphics.queue.write_buffer(&buffer, offset, piece))?;
                graphics.wait_for(&graphics.submit([]))?;
            }
            Ok::<_, Error>(buffer)
        })??;
        Ok(AdapterBuffer {
            mapping: None,
            buffer,
            byte_len,
            route,
            source: source.id(),
            last_read: Mutex::default(),
        })
    }
}

fn is_idle(array: &Arc<AdapterBuffer>) -> bool {
    Arc::strong_count(array) == 1
}
