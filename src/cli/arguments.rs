//! What can be typed. The comments here are the text of `--help`.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::document::BackendChoice;
use crate::render::{Style, UpAxis};

const OP_HELP: &str = "An operator with its parameters, as in --op 'scan attribute=edge_length op=max'. \
    May be given many times; `meshlens ops` lists them";

/// See what GPU code does to a triangle mesh. Without a command, opens the window.
#[derive(Parser)]
#[command(name = "meshlens", version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArguments,
    /// Where operators run
    #[arg(long, global = true, default_value = "auto", ignore_case = true)]
    pub backend: BackendChoice,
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
        /// The operator to describe
        name: Option<String>,
    },
    /// Check the adapters, CUDA and the compiler, and say what to fix
    Doctor,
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

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 1600x1000")
}
