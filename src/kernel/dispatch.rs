//! Compiling a kernel for the job's back end, and launching one of its stages there.
#![expect(unsafe_code, reason = "on the CPU a launch is a call into compiled C++")]

use super::codegen::slots::Stage;
use super::native::Native;
use super::syntax::passes::PassKind;
use super::worker::Turns;
use super::{ENTRY, Kernel, diagnostics};
use crate::compute::{Grid, Job, Phase};
use crate::{Error, Result};

impl Kernel {
    /// An [`Error::Compile`] holds the compiler's whole log.
    pub(super) fn compile(&self, job: &mut Job) -> Result<()> {
        if let Some(mut gpu) = job.gpu() {
            return gpu.prepare(&self.build().wrapped, &format!("{ENTRY}_0"));
        }
        if let Some(pass) = self.file().passes.iter().find(|pass| pass.is_per_patch()) {
            // As a compiler would put it, so that it is marked in the editor.
            return Err(Error::Compile(format!(
                "{}:{}: error: FOR_EACH_PATCH is the body of a CUDA block and cannot run on the CPU: \
                 use the CUDA back end, or FOR_EACH",
                diagnostics::ALIAS,
                pass.line
            )));
        }
        if self.build().native.get().is_none() {
            let native = Native::compile(job, &self.build().wrapped, ENTRY)?;
            self.build().native.get_or_init(|| native);
        }
        Ok(())
    }

    /// # Safety
    /// `slots` must be filled as [`Self::slots`] says, with arrays on the job's side that fit the
    /// mesh and outlive the work, and `seeds` must be as many as the stage has.
    pub(super) unsafe fn launch(
        &self,
        job: &mut Job,
        number: usize,
        seeds: usize,
        slots: &[u64],
    ) -> Result<()> {
        let stage = self.build().stages[number];
        let (label, pass) = (self.label(stage), stage.pass(self.file()));
        if let Some(mut gpu) = job.gpu() {
            let function = gpu.function(&self.build().wrapped, &format!("{ENTRY}_{number}"))?;
            let tiles = |seeds: usize| Grid {
                blocks: seeds.div_ceil(self.block_size * stage.seeds_per_thread(self.file())),
                threads: self.block_size,
            };
            let most = match pass {
                Some(pass) if pass.is_per_patch() => {
                    return gpu.launch_function(&function, &label, Grid::tiles(seeds, 1), slots);
                }
                Some(pass) if pass.gathers() => gpu.resident(&function, tiles(seeds))?,
                _ => tiles(seeds),
            };
            let grid_for = |seeds| Grid { blocks: tiles(seeds).blocks.min(most.blocks), ..most };
            return match stage.may_take_long(self.file()) {
                true => gpu.launch_in_slices(&function, &label, grid_for, slots),
                false => gpu.launch_function(&function, &label, most, slots),
            };
        }
        let native = self.build().native.get().expect("it has been compiled");
        let progress = job.progress().clone();
        // SAFETY: the caller vouches for the slots and the seeds.
        let run = || unsafe { native.run(number, slots, seeds as u32, &progress) };
        job.time(Phase::Kernel, &label, run)?
    }

    /// Launches the stages of one turn of a loop, so many times over.
    ///
    /// # Safety
    /// As for [`Self::launch`], for each of `calls`.
    pub(super) unsafe fn launch_turns(&self, job: &mut Job, turns: &Turns) -> Result<()> {
        let one_turn = |job: &mut Job| {
            // SAFETY: the caller vouches for the slots and the seeds.
            turns.calls.iter().try_for_each(|call| unsafe {
                self.launch(job, call.stage, call.seeds, &call.slots)
            })
        };
        let checked = if self.file().is_checked { " (checked)" } else { "" };
        let name = format!("{}, loop at line {}{checked}", self.name(), turns.line);
        job.stage(Phase::Kernel, &name, |job| {
            let mut graph = None;
            (0..turns.count).try_for_each(|_| job.replay(&mut graph, one_turn))
        })
    }

    /// What an error calls the stage of this number.
    pub(super) fn culprit(&self, number: usize) -> String {
        let pass = self.build().stages[number].pass_index();
        pass.map_or("the kernel".into(), |pass| self.file().describe_pass(pass))
    }

    /// What a timing calls the stage.
    pub(super) fn label(&self, stage: Stage) -> String {
        let (name, file) = (self.name(), self.file());
        let of_pass = |pass: usize, part: &str| {
            let number = match file.passes[pass].kind {
                PassKind::Until => ", UNTIL",
                _ if file.passes.len() > 1 => &format!(", pass {}", file.pass_number(pass)),
                _ => "",
            };
            format!("{name}{number}{part}{}", if file.is_checked { " (checked)" } else { "" })
        };
        match stage {
            Stage::Reset(index) => format!("{name}, reset {}", file.macros[index].variable),
            Stage::Run(pass) | Stage::Describe(pass) => of_pass(pass, ""),
            Stage::Fetch(pass) => of_pass(pass, ", fetch"),
            Stage::Write(pass) => of_pass(pass, ", write"),
            Stage::Sizes => format!("{name}, sizes"),
            Stage::Audit | Stage::Inspect => format!("{name}, checks"),
        }
    }
}
