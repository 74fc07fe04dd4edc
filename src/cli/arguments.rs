//! What can be typed. The comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::analysis::Sweep;
use crate::app::{PictureOptions, ViewOptions};
use crate::document::BackendChoice;
use crate::kernel::{Safeguards, Worker};

const OP_HELP: &str = "An operator or a .cu file, with its parameters, as in --op 'scan attribute=edge_length op=max'. \
    May be given many times; `meshlens ops` lists them";

const MESH_HELP: &str = "Another mesh, which operators can name, as in --mesh ref=cad.stl --op 'distance to=ref'. \
    May be given many times";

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
    /// Keep each Temp of your own kernels as the attribute temp_NAME
    #[arg(long, global = true)]
    pub keep_temps: bool,
    /// Run a scene's steps again from its source mesh, in place of taking its stored result
    #[arg(long, global = true)]
    pub replay: bool,
    /// Allow the kernels and expressions in a scene to run. They are native code
    #[arg(long, global = true)]
    pub trust: bool,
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
        Safeguards::default()
            .with_checks(!self.no_checks)
            .keeping_temps(self.keep_temps)
            .with_worker(worker)
    }
}

#[derive(Args, Default, PartialEq)]
pub(super) struct WindowArguments {
    /// Meshes, sequences or a scene; without any, a sample. Operators act on the first
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[arg(long = "mesh", value_name = "NAME=FILE", help = MESH_HELP)]
    pub meshes: Vec<String>,
    #[arg(long = "op", value_name = "OP", help = OP_HELP)]
    pub operators: Vec<String>,
    /// An NPY or CSV file to attach before the operators run. NAME may start with a domain
    #[arg(long = "attribute", value_name = "NAME=FILE")]
    pub attachments: Vec<String>,
    /// The attribute to show; without one, the last result
    #[arg(long, value_name = "ATTRIBUTE")]
    pub show: Option<String>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Count and measure a mesh
    Info {
        /// A mesh or a scene
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Apply operators, and write the results
    Run(RunArguments),
    /// Draw a mesh into a picture or an animation, without a window
    Render(Box<RenderArguments>),
    /// Time operators, each on the result of the one before
    Bench(BenchArguments),
    /// List the operators, or describe one
    Ops {
        /// The operator or .cu file to describe
        name: Option<String>,
    },
    /// Check the adapters, CUDA and the compiler, and say what to fix
    Doctor,
    /// Print the script that completes these commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Run kernels for another meshlens
    #[command(hide = true)]
    Worker,
    /// Take requests from the Python package
    #[command(hide = true)]
    Serve {
        /// The file through which arrays pass
        memory: PathBuf,
        /// Open the window, if there is a display
        #[arg(long)]
        window: bool,
    },
}

#[derive(Args)]
pub(super) struct Input {
    /// A mesh, a scene, or a sequence: a folder, or a quoted pattern such as 'frame_*.ply'
    pub file: PathBuf,
    #[arg(long = "mesh", value_name = "NAME=FILE", help = MESH_HELP)]
    pub meshes: Vec<String>,
    #[arg(long = "op", value_name = "OP", help = OP_HELP)]
    pub operators: Vec<String>,
    /// An NPY or CSV file to attach before the operators run. NAME may start with a domain
    #[arg(long = "attribute", value_name = "NAME=FILE")]
    pub attachments: Vec<String>,
}

#[derive(Args)]
pub(super) struct RunArguments {
    #[command(flatten)]
    pub input: Input,
    /// A mesh or a .meshlens scene to write, with {frame} in its name for a sequence. May be given many times
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub outputs: Vec<PathBuf>,
    /// Write the selection into meshes too. A scene always has it
    #[arg(long)]
    pub with_selection: bool,
    /// Run each operator on both back ends, and add their differences as attributes
    #[arg(long)]
    pub verify: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct BenchArguments {
    #[command(flatten)]
    pub input: Input,
    /// In place of operators, check and time the engine's queries, scans, dedup and atomics
    #[arg(long, conflicts_with_all = ["operators", "flushes", "sweeps", "uses_both", "baseline", "csv"])]
    pub suite: bool,
    #[command(flatten)]
    pub sweep: Sweep,
    /// The output of an earlier `bench --json`, to compare with
    #[arg(long, value_name = "FILE.json")]
    pub baseline: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print a line of CSV for each measurement
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Args)]
pub(super) struct RenderArguments {
    #[command(flatten)]
    pub input: Input,
    /// The attribute to show; without one, the last result
    #[arg(long, value_name = "ATTRIBUTE")]
    pub show: Option<String>,
    /// A .png file, with {frame} in its name for one of each frame, or a .gif or .apng animation
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub picture: PictureOptions,
    #[command(flatten)]
    pub view: ViewOptions,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0")
}
