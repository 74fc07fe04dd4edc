//! One launch's sole use of a worker process, and of the memory that is shared with it.

use std::sync::PoisonError;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::Worker;
use super::pointers::can_evade_checks;
use super::process::{Block, Failure, Input, Pool, Process};
use super::protocol::{Answer, Call, Request, Turns, VERSION};
use crate::compute::{Backend, Buffer, Job, Phase, Writable};
use crate::kernel::Kernel;
use crate::{Error, Result};

/// Stages for one request.
const MOST_QUEUED: usize = 256;

pub(in crate::kernel) struct Session {
    worker: Worker,
    /// `None` once it has been given back.
    process: Option<Process>,
    kernel_name: String,
    queue: Vec<Call>,
    inputs: Vec<Input>,
    /// Whether the kernel can write where it should not, so that no later one may trust those.
    pub(super) may_spoil: bool,
    /// In stages, since the clock was restarted.
    spent: Duration,
}

impl Session {
    pub fn open(job: &mut Job, worker: &Worker, kernel: &Kernel) -> Result<Self> {
        let is_cuda = matches!(job.backend(), Backend::Cuda(_));
        let start = Instant::now();
        let idle = {
            let mut idle = worker.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.retain_mut(Process::is_running);
            idle.extract_if(.., |process| process.is_cuda == is_cuda).next()
        };
        let is_new = idle.is_none();
        let process = Some(idle.map_or_else(|| Process::start(&worker.program, is_cuda), Ok)?);
        let (name, source) = (kernel.name().to_owned(), kernel.source().into());
        let mut session = Self {
            worker: worker.clone(),
            process,
            kernel_name: name.clone(),
            queue: Vec::new(),
            inputs: Vec::new(),
            may_spoil: !kernel.safeguards.checks || can_evade_checks(kernel.source()),
            spent: Duration::ZERO,
        };
        job.progress().report(&format!("compile: {name}.cu"), 0, 0)?;
        let version = VERSION.into();
        let crate::kernel::Safeguards { checks, traces, .. } = kernel.safeguards;
        let request =
            Request::Load { version, is_cuda, name, source, checks, traces, tuning: job.tuning };
        let Answer { timings, .. } = session.ask(job, &request)?;
        if is_new {
            let compiling = timings.iter().map(|timing| timing.milliseconds).sum::<f64>();
            job.record(
                Phase::Allocate,
                "worker process",
                start + Duration::from_secs_f64(compiling / 1e3),
            );
        }
        job.adopt(timings);
        Ok(session)
    }

    pub(super) fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("the session is open")
    }

    /// Where the worker has its copy of `buffer`, which is made only if it has none that is sound.
    pub fn input(&mut self, job: &mut Job, name: &str, buffer: &Buffer) -> Result<u64> {
        let is_wanted = |input: &Input| input.id == buffer.id();
        if let Some(input) = self.inputs.iter().find(|input| is_wanted(input)) {
            return Ok(input.block.address);
        }
        let pool = &mut self.process().pool;
        if let Some(place) = pool.inputs.iter().position(is_wanted) {
            let input = pool.inputs.swap_remove(place);
            return Ok(self.inputs.push_mut(input).block.address);
        }
        let outdated = pool.inputs.extract_if(.., |input| input.name == name);
        pool.spare.extend(outdated.map(|input| input.block));
        let (mut block, home) = self.block(job, buffer.byte_len())?;
        if let Err(error) = block.writable.load(job, &format!("{name}, for the worker"), buffer) {
            // The worker still has it mapped.
            _ = home.send(block);
            return Err(error);
        }
        Ok(self.inputs.push_mut(Input { name: name.into(), id: buffer.id(), block }).block.address)
    }

    /// Memory of this length that no stage is using, and where to send it afterwards.
    pub fn block(&mut self, job: &mut Job, byte_len: usize) -> Result<(Block, Sender<Block>)> {
        if !self.queue.is_empty() {
            self.flush(job)?;
        }
        let pool = &mut self.process().pool;
        let capacity = Writable::shared_capacity(job.backend(), byte_len);
        let home = pool.home.clone();
        pool.spare.extend(pool.returned.try_iter());
        let spare = pool.spare.extract_if(.., |block| block.writable.capacity() == capacity).next();
        let mut block = spare.map_or_else(|| self.new_block(job, byte_len), Ok)?;
        block.writable.set_byte_len(byte_len);
        self.process().relay.iter_mut().for_each(|relay| relay.hand_out(&mut block));
        Ok((block, home))
    }

    fn new_block(&mut self, job: &mut Job, byte_len: usize) -> Result<Block> {
        let (start, backend) = (Instant::now(), job.backend().clone());
        if self.process().relay.is_none() && crate::is_set("MESHLENS_NO_IPC") {
            self.start_relay(job)?;
        }
        let shared =
            self.process().relay.is_none().then(|| self.shared_block(job, &backend, byte_len));
        let block = match shared {
            Some(Err(error @ Error::Cuda(_)))
                if job.is_on_gpu() && !error.is_out_of_gpu_memory() =>
            {
                self.start_relay(job).and_then(|()| self.relayed_block(job, byte_len))
            }
            Some(result) => result,
            None => self.relayed_block(job, byte_len),
        }?;
        job.record(Phase::Allocate, "memory shared with the worker", start);
        Ok(block)
    }

    pub(super) fn shared_block(
        &mut self,
        job: &Job,
        backend: &Backend,
        byte_len: usize,
    ) -> Result<Block> {
        match Writable::shared(backend, byte_len, |handle| self.ask(job, &Request::Map(handle)))? {
            (_, Answer { address: 0, .. }) => {
                Err(Error::Cuda("the worker cannot map its memory".into()))
            }
            (writable, Answer { address, .. }) => Ok(Block { writable, address }),
        }
    }

    pub fn queue(&mut self, job: &mut Job, call: Call) -> Result<()> {
        self.queue.push(call);
        if self.queue.len() < MOST_QUEUED { Ok(()) } else { self.flush(job) }
    }

    pub fn flush(&mut self, job: &mut Job) -> Result<()> {
        job.backend().synchronize()?;
        if self.queue.is_empty() {
            return Ok(());
        }
        job.progress().report(&format!("kernel: {}", self.kernel_name), 0, 0)?;
        let request = Request::Run(std::mem::take(&mut self.queue));
        self.run(job, &request)
    }

    pub fn repeat(&mut self, job: &mut Job, turns: &Turns) -> Result<()> {
        self.flush(job)?;
        self.run(job, &Request::Repeat(turns.clone()))
    }

    fn run(&mut self, job: &mut Job, request: &Request) -> Result<()> {
        self.send_changes(job)?;
        let start = Instant::now();
        let answer = self.ask(job, request)?;
        self.spent += start.elapsed();
        job.adopt(answer.timings);
        Ok(())
    }

    /// Also frees what earlier sessions left, and this one has found no use for.
    pub fn begin_run(&mut self, job: &mut Job) -> Result<()> {
        self.spent = Duration::ZERO;
        // The smallest are kept: most are asked for only once a run has begun.
        let smallest = Writable::shared_capacity(job.backend(), 0);
        let Pool { spare, inputs, .. } = &mut self.process().pool;
        spare.extend(inputs.drain(..).map(|input| input.block));
        let unused: Vec<_> =
            spare.extract_if(.., |block| block.writable.capacity() > smallest).collect();
        if !unused.is_empty() {
            let addresses = Vec::from_iter(unused.iter().map(|block| block.address));
            self.process().relay.iter_mut().for_each(|relay| relay.forget(&addresses));
            self.ask(job, &Request::Unmap(addresses))?;
        }
        Ok(())
    }

    pub(super) fn ask(&mut self, job: &Job, request: &Request) -> Result<Answer> {
        let runs_stages = matches!(request, Request::Run(_) | Request::Repeat(_));
        let timeout = self.worker.timeout.filter(|_| runs_stages);
        let deadline = timeout
            .and_then(|timeout| Instant::now().checked_add(timeout.saturating_sub(self.spent)));
        let answer = self.process().ask(request, job.progress(), deadline);
        answer.map_err(|failure| {
            let culprit = self.process().reached.take().unwrap_or("the kernel".into());
            match failure {
                Failure::Error(error) => error,
                Failure::TimedOut => {
                    let seconds = timeout.unwrap_or_default().as_secs_f64();
                    Error::Crash(format!(
                        "{culprit} was still running after {seconds} s, and was stopped"
                    ))
                }
                Failure::Died(cause) if runs_stages => {
                    Error::Crash(format!("{culprit} crashed: {cause}"))
                }
                Failure::Died(cause) => {
                    Error::Crash(format!("the kernel could not be prepared: {cause}"))
                }
            }
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut process = self.process.take().filter(|process| process.is_alive);
        if let Some(Process { pool, .. }) = &mut process {
            pool.inputs.append(&mut self.inputs);
            if self.may_spoil {
                pool.spare.extend(pool.inputs.drain(..).map(|input| input.block));
            }
        }
        self.worker.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(process);
    }
}
