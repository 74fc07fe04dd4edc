//! Looking at a mesh and at runs without changing them: benchmarks, tables, and numbers as text.

mod benchmark;
pub mod format;
mod sweep;
pub mod table;
mod timings;

pub use benchmark::{Benchmark, Statistics};
pub use sweep::{Measurement, Sweep};
pub use timings::{device_of, summed, time_in};
