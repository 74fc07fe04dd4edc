//! What can be typed. The comments here are the text of `--help`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::document::BackendChoice;
use crate::kernel::{Safeguards, Worker};
use crate::render::{Style, UpAxis};

const OP_HELP: &str = "An operator or a .cu file, with its parameters, as in --op 'scan attribute=edge_length op=max'. \
    May be given many times; `meshlens ops` lists them";

/// See what GPU code does to a triangle mesh. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "meshlens", version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArguments,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args, Clone, Copy)]
pub(super) struct Options {
    /// Where operators run
    #[arg(long, global = true, default_value = "auto", ignore_case = true)]
    pub backend: BackendChoice,
    /// Stop a kernel of your own that runs for longer
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Run your own kernels without checks of indices, races and unwritten results, as bench does
    #[arg(long, global = true)]
    pub no_checks: bool,
}

impl Options {
    /// Users' kernels run in another process of this program.
    pub fn safeguards(self) -> Safeguards {
        // On Linux this still names the running program after its file has been replaced.
        let program: PathBuf = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe().unwrap_or_default()
        };
        let worker = Worker::new(program).with_timeout(self.timeout);
        Safeguards::default().with_checks(!self.no_checks).with_worker(worker)
    }
}

#[derive(Args, Default, PartialEq)]
pub(super) struct WindowArguments {
    /// An OBJ, PLY, STL or OFF file; without one, a sample
    pub file: Option<PathBuf>,
    #[arg(long = "op", value_name = "OP", help = OP_HELP)]
    pub operators: Vec<String>,
    /// The attribute to show; without one, the last result
    #[arg(long, value_name = "ATTRIBUTE")]
    pub show: Option<String>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Count and measure a mesh
    Info {
        /// An OBJ, PLY, STL or OFF file
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Apply operators, and write the results
    Run {
        #[command(flatten)]
        input: Input,
        /// A .ply or .npz file to write. May be given many times
        #[arg(short = 'o', long = "output", value_name = "OUT")]
        outputs: Vec<PathBuf>,
        /// Run each operator on both back ends, and add their differences as attributes
        #[arg(long)]
        verify: bool,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Draw a mesh into a PNG file, without a window
    Render(RenderArguments),
    /// Time operators when they are warm, each on the result of the one before
    Bench {
        #[command(flatten)]
        input: Input,
        /// In place of operators, check and time the engine's queries, scans, dedup and atomics
        #[arg(long, conflicts_with = "operators")]
        suite: bool,
        /// Timed runs of each operator; without this, 7 to 200 of them, for about a second
        #[arg(long)]
        repeats: Option<NonZero<usize>>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List the operators, or describe one
    Ops {
        /// The operator or .cu file to describe
        name: Option<String>,
    },
    /// Check the adapters, CUDA and the compiler, and say what to fix
    Doctor,
    /// Run kernels for another meshlens
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub(super) struct Input {
    /// An OBJ, PLY, STL or OFF file
    pub file: PathBuf,
    #[arg(long = "op", value_name = "OP", help = OP_HELP)]
    pub operators: Vec<String>,
}

#[derive(Args)]
pub(super) struct RenderArguments {
    #[command(flatten)]
    pub input: Input,
    /// The attribute to show; without one, the last result
    #[arg(long, value_name = "ATTRIBUTE")]
    pub show: Option<String>,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Width and height in pixels
    #[arg(long, default_value = "1600x1000", value_parser = size)]
    pub size: [u32; 2],
    /// How the surface is drawn
    #[arg(long, default_value = "smooth", ignore_case = true)]
    pub style: Style,
    /// Draw the edges over the surface
    #[arg(long)]
    pub edges: bool,
    /// The axis that points up
    #[arg(long, default_value = "y", ignore_case = true)]
    pub up: UpAxis,
    /// Use the light theme
    #[arg(long)]
    pub light: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 1600x1000")
}
