//! Arrays for a worker with which the GPU's memory cannot be shared, as under WSL2. Each process then has
//! a copy of its own, and the newer goes to the other through host memory before it is used. Kernels
//! still work on the GPU's memory, so their timings stay true.

use std::collections::HashMap;
use std::time::Instant;

use super::process::Block;
use super::protocol::Request;
use super::session::Session;
use crate::compute::{Backend, Direction, Job, Phase, Writable};
use crate::{Error, Result};

/// What timings call these copies.
pub(crate) const RELAYING: &str = "copies for the worker, without IPC";
const STAGING_BYTES: usize = 8 << 20;

pub(super) struct Relay {
    /// On the host, and mapped by both.
    staging: Block,
    /// By the worker's address. Each is removed before its block is dropped.
    twins: HashMap<u64, Twin>,
}

#[derive(Clone, Copy)]
struct Twin {
    own_address: u64,
    byte_len: usize,
    /// Whose copy is newer, if they differ.
    newer: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Parent,
    Worker,
}

impl Relay {
    pub fn forget(&mut self, addresses: &[u64]) {
        self.twins.retain(|address, _| !addresses.contains(address));
    }

    /// Call when this process is about to write all of the block.
    pub fn hand_out(&mut self, block: &mut Block) {
        let (own_address, byte_len) = (block.writable.address(), block.writable.byte_len());
        self.twins.insert(block.address, Twin { own_address, byte_len, newer: Some(Side::Parent) });
    }
}

impl Session {
    pub(super) fn start_relay(&mut self, job: &Job) -> Result<()> {
        let staging = self.shared_block(job, &Backend::Cpu, STAGING_BYTES)?;
        self.process().relay = Some(Relay { staging, twins: HashMap::new() });
        Ok(())
    }

    pub(super) fn relayed_block(&mut self, job: &mut Job, byte_len: usize) -> Result<Block> {
        let capacity = Writable::shared_capacity(job.backend(), byte_len);
        let mut writable = Writable::unfilled(job, "an array", capacity)?;
        writable.set_byte_len(byte_len);
        match self.ask(job, &Request::Allocate(capacity))?.address {
            0 => Err(Error::out_of_gpu_memory()),
            address => Ok(Block { writable, address }),
        }
    }

    /// Call before stages run. They may write any array.
    pub(super) fn send_changes(&mut self, job: &mut Job) -> Result<()> {
        let mut changed = Vec::new();
        for (&address, twin) in self.process().relay.iter_mut().flat_map(|relay| &mut relay.twins) {
            if twin.newer.replace(Side::Worker) == Some(Side::Parent) {
                changed.push((address, *twin));
            }
        }
        let sent = changed
            .into_iter()
            .try_for_each(|(address, twin)| self.copy(job, address, twin, Side::Parent));
        // Its inputs could be taken for sound copies by the next run.
        self.may_spoil |= sent.is_err();
        sent
    }

    /// Waits for the stages so far, and has this process's copy of an array hold what they have left.
    pub fn fetch(&mut self, job: &mut Job, address: u64, will_write: bool) -> Result<()> {
        self.flush(job)?;
        let twin = self.process().relay.as_mut().and_then(|relay| relay.twins.get_mut(&address));
        let Some(twin) = twin else { return Ok(()) };
        let before = *twin;
        twin.newer = (will_write || before.newer == Some(Side::Parent)).then_some(Side::Parent);
        match before.newer {
            Some(Side::Worker) => self.copy(job, address, before, Side::Worker),
            _ => Ok(()),
        }
    }

    #[expect(
        unsafe_code,
        reason = "a launch owns the arrays, and only their addresses are known here"
    )]
    fn copy(&mut self, job: &mut Job, address: u64, twin: Twin, from: Side) -> Result<()> {
        let began = Instant::now();
        for start in (0..twin.byte_len).step_by(STAGING_BYTES) {
            let byte_len = STAGING_BYTES.min(twin.byte_len - start);
            let to = if from == Side::Parent { Side::Worker } else { Side::Parent };
            for (side, direction) in [(from, Direction::Download), (to, Direction::Upload)] {
                let staging = &mut self.process().relay.as_mut().expect("it has twins").staging;
                if side == Side::Parent {
                    let (host, own) =
                        (&mut staging.writable.bytes_mut()[..byte_len], twin.own_address);
                    // SAFETY: a twin's block is alive and that long, and all work on it has been awaited.
                    unsafe { job.backend().transfer(direction, host, own + start as u64) }?;
                } else {
                    let (staging, address) = (staging.address, address + start as u64);
                    self.ask(job, &Request::Transfer { direction, staging, address, byte_len })?;
                }
            }
        }
        job.record(
            if from == Side::Parent { Phase::Upload } else { Phase::Download },
            RELAYING,
            began,
        );
        Ok(())
    }
}
