//! Where a launch keeps its arrays and runs its stages: in this process, or in a worker, which sees
//! only copies.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::Result;
use crate::compute::cuda::DeviceMemory;
use crate::compute::{Buffer, Job, Writable};
use crate::kernel::Kernel;
use crate::kernel::codegen::slots::Stage;
use crate::kernel::worker::{Block, Call, Session, Turns};

/// Memory that the kernel can write.
pub(crate) struct KernelArray {
    /// `None` once it has been given away.
    writable: Option<Writable>,
    /// As the kernel sees it.
    pub address: u64,
    /// Where shared memory goes to be used again.
    home: Option<Sender<Block>>,
}

impl KernelArray {
    fn own(mut writable: Writable) -> Self {
        Self { address: writable.address(), writable: Some(writable), home: None }
    }

    fn writable(&self) -> &Writable {
        self.writable.as_ref().expect("it has not been given away")
    }

    fn writable_mut(&mut self) -> &mut Writable {
        self.writable.as_mut().expect("it has not been given away")
    }
}

impl Drop for KernelArray {
    fn drop(&mut self) {
        if let Some((home, writable)) = self.home.take().zip(self.writable.take()) {
            // Nobody receives it if the worker has died.
            _ = home.send(Block { writable, address: self.address });
        }
    }
}

pub(crate) struct LaunchMemory {
    kernel: Kernel,
    /// What the kernel reads in this process, by id, each with its copy on the GPU.
    inputs: HashMap<u64, (Buffer, Option<Arc<DeviceMemory>>)>,
    session: Option<Session>,
    /// While one turn of a loop is being put together, its stages come here and are not launched.
    pub recorded: Option<Vec<Call>>,
}

impl LaunchMemory {
    /// Compiles the kernel where it is to run.
    pub fn open(job: &mut Job, kernel: &Kernel) -> Result<Self> {
        let session = match &kernel.safeguards.worker {
            Some(worker) => Session::open(job, worker, kernel).map(Some),
            None => kernel.compile(job).map(|()| None),
        };
        let session = session.map_err(|error| kernel.explained(error))?;
        Ok(Self { kernel: kernel.clone(), inputs: HashMap::new(), session, recorded: None })
    }

    /// The address at which the kernel finds `buffer`, for as long as `self` lives.
    pub fn input(&mut self, job: &mut Job, name: &str, buffer: &Buffer) -> Result<u64> {
        if let Some(session) = &mut self.session {
            return session.input(job, name, buffer);
        }
        let known = self.inputs.get(&buffer.id()).and_then(|input| input.1.clone());
        let on_gpu = match (known, job.gpu()) {
            (None, Some(mut gpu)) => Some(gpu.copy_of(name, buffer)?),
            (known, _) => known,
        };
        let address = match &on_gpu {
            Some(memory) => memory.address(),
            None => job.host::<u8>(name, buffer)?.as_ptr().expose_provenance() as u64,
        };
        self.inputs.insert(buffer.id(), (buffer.clone(), on_gpu));
        Ok(address)
    }

    fn unfilled(&mut self, job: &mut Job, name: &str, byte_len: usize) -> Result<KernelArray> {
        let Some(session) = &mut self.session else {
            return Writable::unfilled(job, name, byte_len).map(KernelArray::own);
        };
        let (Block { writable, address }, home) = session.block(job, byte_len)?;
        Ok(KernelArray { writable: Some(writable), address, home: Some(home) })
    }

    pub fn zeroed(&mut self, job: &mut Job, name: &str, byte_len: usize) -> Result<KernelArray> {
        if self.session.is_none() {
            return Writable::zeroed(job, name, byte_len).map(KernelArray::own);
        }
        let mut array = self.unfilled(job, name, byte_len)?;
        array.writable_mut().fill(job, name, 0).map(|()| array)
    }

    pub fn copy_of(&mut self, job: &mut Job, name: &str, buffer: &Buffer) -> Result<KernelArray> {
        let mut array = self.unfilled(job, name, buffer.byte_len())?;
        array.writable_mut().load(job, name, buffer).map(|()| array)
    }

    pub fn duplicate(
        &mut self,
        job: &mut Job,
        name: &str,
        source: &KernelArray,
    ) -> Result<KernelArray> {
        let mut array = self.unfilled(job, name, source.writable().byte_len())?;
        self.fetch(job, source, false)?;
        array.writable_mut().overwrite(job, name, source.writable()).map(|()| array)
    }

    /// The array for this process to work on, once the stages so far are done with it.
    pub fn reach<'a>(
        &mut self,
        job: &mut Job,
        array: &'a mut KernelArray,
    ) -> Result<&'a mut Writable> {
        self.fetch(job, array, true).map(|()| array.writable_mut())
    }

    fn fetch(&mut self, job: &mut Job, array: &KernelArray, will_write: bool) -> Result<()> {
        self.session
            .as_mut()
            .map_or(Ok(()), |session| session.fetch(job, array.address, will_write))
    }

    /// A copy on the host.
    pub fn read(&mut self, job: &mut Job, name: &str, array: &KernelArray) -> Result<Buffer> {
        self.fetch(job, array, false)?;
        array.writable().to_host(job, name)
    }

    /// What the array holds. If `is_last`, it may be taken in place of a copy.
    pub fn keep(
        &mut self,
        job: &mut Job,
        name: &str,
        array: &mut KernelArray,
        is_last: bool,
    ) -> Result<Buffer> {
        if let Some(own) = array.writable.take_if(|_| is_last && self.session.is_none()) {
            return Ok(own.freeze());
        }
        self.fetch(job, array, false)?;
        let copy = array.writable().duplicate(job, name)?;
        self.flush(job).map(|()| copy.freeze())
    }

    /// # Safety
    /// As for [`Kernel::launch`], with addresses that this memory gave.
    #[expect(unsafe_code, reason = "passes on the caller's promise")]
    pub unsafe fn launch(
        &mut self,
        job: &mut Job,
        stage: Stage,
        seeds: usize,
        slots: Vec<u64>,
    ) -> Result<()> {
        let stage = self.kernel.build().stages.iter().take_while(|&&other| other != stage).count();
        if let Some(mut gpu) = job.gpu() {
            self.inputs
                .values()
                .flat_map(|input| &input.1)
                .try_for_each(|input| gpu.borrow(input))?;
        }
        if let Some(calls) = &mut self.recorded {
            calls.push(Call { stage, seeds, slots });
            return Ok(());
        }
        match &mut self.session {
            Some(session) => session.queue(job, Call { stage, seeds, slots }),
            // SAFETY: the caller vouches for the slots and the seeds.
            None => unsafe { self.kernel.launch(job, stage, seeds, &slots) },
        }
    }

    /// # Safety
    /// The calls must have been [recorded](Self::recorded) here, and their arrays must still live.
    #[expect(unsafe_code, reason = "passes on the caller's promise")]
    pub unsafe fn repeat(&mut self, job: &mut Job, turns: &Turns) -> Result<()> {
        match &mut self.session {
            Some(session) => session.repeat(job, turns),
            // SAFETY: the caller vouches for the calls.
            None => unsafe { self.kernel.launch_turns(job, turns) },
        }
    }

    /// Has a worker run the stages that are queued, and waits until neither process has work left.
    pub fn flush(&mut self, job: &mut Job) -> Result<()> {
        self.session.as_mut().map_or(Ok(()), |session| session.flush(job))
    }

    /// Gives a worker its full time again.
    pub fn begin_run(&mut self, job: &mut Job) -> Result<()> {
        self.session.as_mut().map_or(Ok(()), |session| session.begin_run(job))
    }
}
