//! One worker process: starting it, waiting for its answers, and saying how it died.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use super::protocol::{Answer, Request, Response};
use super::relay::Relay;
use crate::compute::{Progress, Writable};
use crate::{Error, Result};

/// How soon Cancel and the timeout are noticed.
const POLL: Duration = Duration::from_millis(20);
const PRINTED_PIECE: u64 = 64 << 10;
const LONGEST_REPLY: u64 = 16 << 20;

/// Shared memory, and where the worker has it.
pub(in crate::kernel) struct Block {
    pub writable: Writable,
    pub address: u64,
}

/// The worker's copy of a buffer.
pub(super) struct Input {
    pub name: String,
    pub id: u64,
    pub block: Block,
}

/// Sharing memory is slow, so each session takes what it can from the one before.
pub(super) struct Pool {
    pub home: Sender<Block>,
    pub returned: Receiver<Block>,
    pub spare: Vec<Block>,
    /// Copies that no run can have spoilt, and that the current session has not asked for yet.
    pub inputs: Vec<Input>,
}

impl Default for Pool {
    fn default() -> Self {
        let (home, returned) = mpsc::channel();
        Self { home, returned, spare: Vec::new(), inputs: Vec::new() }
    }
}

enum Event {
    Printed(Vec<u8>),
    Response(Response),
}

/// Why a request got no answer.
pub(super) enum Failure {
    /// One that is passed on as it is.
    Error(Error),
    TimedOut,
    /// With the cause, in words.
    Died(String),
}

pub(super) struct Process {
    child: Child,
    events: Receiver<Event>,
    pub is_cuda: bool,
    pub is_alive: bool,
    /// The stage that the latest request last told of.
    pub reached: Option<String>,
    /// Freed after the process has ended, as CUDA demands.
    pub pool: Pool,
    /// If the GPU's memory cannot be shared with it.
    pub relay: Option<Relay>,
}

impl Process {
    pub fn start(program: &Path, is_cuda: bool) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let unstarted =
            |cause| Error::file(program, format!("no worker could be started: {cause}"));
        let mut child = command.spawn().map_err(unstarted)?;
        let output = child.stdout.take().expect("piped");
        let (sender, events) = mpsc::sync_channel(16);
        std::thread::spawn(move || listen(output, &sender));
        Ok(Self {
            child,
            events,
            is_cuda,
            is_alive: true,
            reached: None,
            pool: Pool::default(),
            relay: None,
        })
    }

    /// Whether it is still there, which it may not be after a long idle time.
    pub fn is_running(&mut self) -> bool {
        self.is_alive &= matches!(self.child.try_wait(), Ok(None));
        self.is_alive
    }

    pub fn ask(
        &mut self,
        request: &Request,
        progress: &Progress,
        deadline: Option<Instant>,
    ) -> Result<Answer, Failure> {
        progress.check().map_err(Failure::Error)?;
        self.reached = None;
        let line = serde_json::to_string(request).expect("a request is plain data") + "\n";
        // If this fails the process has died, which its output will show.
        _ = self.child.stdin.as_mut().expect("piped").write_all(line.as_bytes());
        let failure = loop {
            match self.events.recv_timeout(POLL) {
                Ok(Event::Printed(bytes)) => progress.print(&bytes),
                Ok(Event::Response(Response::Reached(stage))) => self.reached = Some(stage),
                Ok(Event::Response(Response::Done(answer))) => return Ok(answer),
                Ok(Event::Response(Response::NotCompiled(log))) => {
                    return Err(Failure::Error(Error::Compile(log)));
                }
                Ok(Event::Response(Response::Failed(cause))) => break Some(Failure::Died(cause)),
                Err(RecvTimeoutError::Disconnected) => break None,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(cancelled) = progress.check() {
                break Some(Failure::Error(cancelled));
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break Some(Failure::TimedOut);
            }
        };
        let status = self.kill();
        while let Ok(event) = self.events.recv_timeout(10 * POLL) {
            if let Event::Printed(bytes) = event {
                progress.print(&bytes);
            }
        }
        Err(failure.unwrap_or_else(|| Failure::Died(self.cause_of_death(status))))
    }

    fn kill(&mut self) -> Option<ExitStatus> {
        if std::mem::take(&mut self.is_alive) {
            #[cfg(unix)]
            #[expect(unsafe_code, reason = "std kills no group, and a compiler may be running")]
            // SAFETY: takes no pointer. Nothing has waited for the child, so the number is still its.
            unsafe {
                libc::kill(-(self.child.id() as i32), libc::SIGKILL);
            }
            _ = self.child.kill();
        }
        self.child.wait().ok()
    }

    fn cause_of_death(&mut self, status: Option<ExitStatus>) -> String {
        let mut bytes = Vec::new();
        if let Some(errors) = self.child.stderr.take() {
            _ = errors.take(4096).read_to_end(&mut bytes);
        }
        let last_words = String::from_utf8_lossy(&bytes);
        if last_words.contains("overflowed its stack") {
            return "its stack overflowed: look for endless recursion or a huge local array".into();
        }
        #[cfg(unix)]
        match status.and_then(|status| std::os::unix::process::ExitStatusExt::signal(&status)) {
            Some(libc::SIGSEGV | libc::SIGBUS) => {
                return "it touched memory that is not its own".into();
            }
            Some(libc::SIGFPE) => return "it divided an integer by zero".into(),
            Some(libc::SIGKILL) => return "it was killed, perhaps for want of memory".into(),
            _ => {}
        }
        let status = status.map(|status| format!(" with {status}")).unwrap_or_default();
        format!("its worker ended{status} {}", last_words.trim()).trim_end().into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Parts replies from printed text, holding only so much of either.
fn listen(output: ChildStdout, events: &SyncSender<Event>) -> Option<()> {
    let mut output = BufReader::new(output);
    let mut read = |limit, end| {
        let mut bytes = Vec::new();
        (&mut output).take(limit).read_until(end, &mut bytes).ok().filter(|&count| count > 0)?;
        Some(bytes)
    };
    loop {
        let mut text = read(PRINTED_PIECE, 0)?;
        let is_followed = text.pop_if(|last| *last == 0).is_some();
        events.send(Event::Printed(text)).ok()?;
        if is_followed {
            // A kernel can print NUL too.
            let line = read(LONGEST_REPLY, b'\n')?;
            for piece in line.split(|&byte| byte == 0) {
                let event = serde_json::from_slice(piece)
                    .map_or_else(|_| Event::Printed(piece.into()), Event::Response);
                events.send(event).ok()?;
            }
        }
    }
}
