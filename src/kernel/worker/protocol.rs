//! What the two processes say to each other, a line of JSON at a time.
//!
//! Requests go to the worker's standard input. Replies share its standard output with the kernel's
//! `printf`, which keeps the two in order; a NUL comes before each reply.

use serde::{Deserialize, Serialize};

use crate::compute::{Direction, IpcHandle, Timing, Tuning};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Compiles the kernel that later requests mean.
    Load {
        version: String,
        is_cuda: bool,
        name: String,
        source: String,
        checks: bool,
        traces: bool,
        tuning: Tuning,
    },
    Map(IpcHandle),
    /// Memory of the worker's own, of so many bytes.
    Allocate(usize),
    /// Copies so many bytes between the start of the mapped file at `staging` and such memory.
    Transfer {
        direction: Direction,
        staging: u64,
        address: u64,
        byte_len: usize,
    },
    Unmap(Vec<u64>),
    Run(Vec<Call>),
    Repeat(Turns),
}

/// Turns of the loop at `line`, each of which makes all the `calls`.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::kernel) struct Turns {
    pub line: usize,
    pub calls: Vec<Call>,
    pub count: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::kernel) struct Call {
    pub stage: usize,
    pub seeds: usize,
    pub slots: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Response {
    /// A stage of this name is about to run. Not yet the answer.
    Reached(String),
    Done(Answer),
    NotCompiled(String),
    Failed(String),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Answer {
    /// Where the memory was mapped or allocated. Zero if it could not be.
    pub address: u64,
    pub timings: Vec<Timing>,
}

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
