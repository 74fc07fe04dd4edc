//! A mesh with its history and its scene file, and the threads that do work on it.

mod backend_choice;
mod bench;
mod command_line;
pub mod format;
mod history;
mod lineage;
mod recipe;
mod replay;
mod scene;
mod state;
mod step;
mod study;
pub mod table;
mod task;
mod timings;

pub use backend_choice::BackendChoice;
pub use bench::{Benchmark, Statistics};
pub use history::Document;
pub use lineage::Lineage;
pub use recipe::Recipe;
pub use replay::Move;
pub use scene::{SCENE_EXTENSION, is_scene};
pub use state::State;
pub use step::{Source, Step};
pub use study::{Measurement, Study};
pub use task::Task;
pub use timings::{device_of, summed};
