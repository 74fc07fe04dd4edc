//! What stands between a kernel's mistakes and its user.

use super::Worker;

/// By default a kernel runs with checks, in this process.
#[derive(Clone, Debug)]
pub struct Safeguards {
    pub(crate) checks: bool,
    /// Only with checks.
    pub(super) traces: bool,
    pub(crate) keeps_temps: bool,
    pub(crate) worker: Option<Worker>,
}

impl Default for Safeguards {
    fn default() -> Self {
        Self { checks: true, traces: false, keeps_temps: false, worker: None }
    }
}

impl Safeguards {
    /// Checks catch bad indices and races, and count unwritten elements and NaN. They cost time.
    pub fn with_checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Adds what each `Temp` holds after the run to the results, as `temp_NAME`.
    pub fn keeping_temps(self, keeps_temps: bool) -> Self {
        Self { keeps_temps, ..self }
    }

    /// Runs the kernel in another process, whose death this one survives.
    pub fn with_worker(self, worker: Worker) -> Self {
        Self { worker: Some(worker), ..self }
    }
}
