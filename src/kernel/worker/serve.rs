//! The worker's own side: `meshlens worker`.
#![expect(unsafe_code, reason = "launches what it is told to, and ends itself through libc")]

use std::collections::HashMap;
use std::io::Write;
use std::sync::mpsc;

use super::protocol::{Answer, Call, Request, Response, Turns, VERSION};
use crate::compute::{Backend, Imported, Job, Tuning, Writable};
use crate::kernel::{Kernel, Safeguards};
use crate::{Error, Result, error::refuse};

/// Answers requests until standard input closes, which it does however the parent ends.
pub(crate) fn serve() -> ! {
    #[cfg(unix)]
    // SAFETY: the limit is a valid struct. A dump of all that is mapped would delay the error.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    let (sender, requests) = mpsc::channel();
    // On a thread of its own, so that the end is noticed even while a kernel spins.
    std::thread::spawn(move || {
        let stream = serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter();
        stream.map_while(Result::ok).try_for_each(|request| sender.send(request)).ok();
        end()
    });
    let mut server = Server {
        backend: Backend::Cpu,
        tuning: Tuning::default(),
        kernel: None,
        mapped: HashMap::new(),
        allocated: HashMap::new(),
    };
    for request in requests {
        send(&match server.answer(request) {
            Ok(answer) => Response::Done(answer),
            Err(Error::Compile(log)) => Response::NotCompiled(log),
            Err(error) => Response::Failed(error.to_string()),
        });
    }
    end()
}

/// At once, with any compiler that is running: exit handlers would wait for the GPU.
fn end() -> ! {
    #[cfg(unix)]
    // SAFETY: neither call takes a pointer. The group exists only if this process leads it.
    unsafe {
        libc::kill(-libc::getpid(), libc::SIGKILL);
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::abort()
}

fn send(reply: &Response) {
    #[cfg(unix)]
    // SAFETY: null stands for every stream. CUDA's `printf` goes through C's buffer.
    unsafe {
        libc::fflush(std::ptr::null_mut());
    }
    let line = format!("\0{}\n", serde_json::to_string(reply).expect("a reply is plain data"));
    if std::io::stdout().write_all(line.as_bytes()).is_err() {
        end();
    }
}

struct Server {
    backend: Backend,
    tuning: Tuning,
    kernel: Option<Kernel>,
    mapped: HashMap<u64, Imported>,
    allocated: HashMap<u64, Writable>,
}

impl Server {
    fn answer(&mut self, request: Request) -> Result<Answer> {
        match request {
            Request::Load { version, .. } if version != VERSION => {
                refuse!("the worker is meshlens {VERSION}, but version {version} started it")
            }
            Request::Load { is_cuda, name, source, checks, traces, tuning, .. } => {
                self.backend = if is_cuda { Backend::cuda()? } else { Backend::Cpu };
                let known = self
                    .kernel
                    .take()
                    .filter(|known| (known.name(), known.source()) == (&name, &source));
                let kernel = known.map_or_else(|| Kernel::from_source(&name, &source), Ok)?;
                self.tuning = tuning;
                let job = &mut self.job();
                let safeguards = Safeguards { checks, traces, ..Safeguards::default() };
                let kernel = self.kernel.insert(kernel.with_safeguards(safeguards).tuned_for(job));
                kernel.compile(job)?;
                Ok(Answer { address: 0, timings: job.finish()? })
            }
            Request::Map(handle) => {
                let Ok(mut memory) = Imported::open(&self.backend, &handle) else {
                    return Ok(Answer::default());
                };
                let address = memory.address();
                self.mapped.insert(address, memory);
                Ok(Answer { address, timings: Vec::new() })
            }
            Request::Allocate(byte_len) => {
                let Ok(mut memory) = Writable::unfilled(&mut self.job(), "an array", byte_len)
                else {
                    return Ok(Answer::default());
                };
                let address = memory.address();
                self.allocated.insert(address, memory);
                Ok(Answer { address, timings: Vec::new() })
            }
            Request::Transfer { direction, staging, address, byte_len } => {
                let Some(Imported::Host(staging)) = self.mapped.get_mut(&staging) else {
                    refuse!("no such file is mapped")
                };
                // SAFETY: the parent stays within what was allocated for it, and no stage is running.
                unsafe { self.backend.transfer(direction, &mut staging[..byte_len], address) }?;
                Ok(Answer::default())
            }
            Request::Unmap(addresses) => {
                self.mapped.retain(|address, _| !addresses.contains(address));
                self.allocated.retain(|address, _| !addresses.contains(address));
                Ok(Answer::default())
            }
            Request::Run(calls) => self.on_bounded_stack(|| self.run(&calls)),
            Request::Repeat(turns) => self.on_bounded_stack(|| self.repeat(&turns)),
        }
    }

    /// The pool's stacks are bounded. Under `ulimit -s unlimited` this thread's is not, and an endless
    /// recursion would take all memory.
    fn on_bounded_stack(&self, work: impl FnOnce() -> Result<Answer> + Send) -> Result<Answer> {
        if matches!(self.backend, Backend::Cpu) { rayon::scope(|_| work()) } else { work() }
    }

    fn repeat(&self, turns: &Turns) -> Result<Answer> {
        let job = &mut self.job();
        send(&Response::Reached(format!("the loop (line {})", turns.line)));
        // SAFETY: as in `run`.
        unsafe { self.kernel.as_ref().expect("one was loaded").launch_turns(job, turns) }?;
        Ok(Answer { address: 0, timings: job.finish()? })
    }

    fn job(&self) -> Job {
        let mut job = Job::new(&self.backend);
        job.tuning = self.tuning;
        job
    }

    fn run(&self, calls: &[Call]) -> Result<Answer> {
        let kernel = self.kernel.as_ref().expect("one was loaded");
        let job = &mut self.job();
        for Call { stage, seeds, slots } in calls {
            // To tell which stage failed, the GPU must be waited for after each.
            if kernel.safeguards.checks {
                self.backend.synchronize()?;
                send(&Response::Reached(kernel.culprit(*stage)));
            }
            // SAFETY: the parent filled the slots with addresses that were mapped here. If the
            // kernel strays from them, that is what this process is for.
            unsafe { kernel.launch(job, *stage, *seeds, slots) }?;
        }
        Ok(Answer { address: 0, timings: job.finish()? })
    }
}
