//! Making a run's timings fit to report.

use crate::compute::{Backend, Clock, Phase, Timing};

/// One timing for each phase, clock and name, in the order they first came, with repeats summed.
pub fn summed(timings: &[Timing]) -> Vec<Timing> {
    let mut sums = Vec::<(Timing, usize)>::new();
    for timing in timings {
        match sums.iter_mut().find(|(sum, _)| {
            (sum.phase, sum.clock, &sum.name) == (timing.phase, timing.clock, &timing.name)
        }) {
            Some((sum, calls)) => {
                sum.milliseconds += timing.milliseconds;
                *calls += 1;
            }
            None => sums.push((timing.clone(), 1)),
        }
    }
    let label = |(sum, calls): (Timing, usize)| match calls {
        1 => sum,
        _ => Timing { name: format!("{} ({calls} calls)", sum.name), ..sum },
    };
    sums.into_iter().map(label).collect()
}

/// The milliseconds of one phase, if it has any timing.
pub fn time_in(phase: Phase, timings: &[Timing]) -> Option<f64> {
    let own = timings.iter().filter(|timing| timing.phase == phase);
    own.map(|timing| timing.milliseconds).reduce(|a, b| a + b)
}

/// What ran the kernels of these clocks. Some operators run on the CPU on either back end.
pub fn device_of(backend: &Backend, kernel_clocks: &[Clock]) -> String {
    let cpu = Backend::Cpu.device_name();
    match (kernel_clocks.contains(&Clock::Host), kernel_clocks.contains(&Clock::CudaEvents)) {
        (true, true) => format!("{} and {cpu}", backend.device_name()),
        (true, false) => cpu,
        (false, _) => backend.device_name(),
    }
}
