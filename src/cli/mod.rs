//! The command line. Results go to standard output, and all else to standard error.

mod arguments;
mod bench;
mod catalogue;
mod doctor;
mod info;
mod render;
mod report;
mod run;
mod steps;
mod suite;

use std::io::Write;
use std::process::ExitCode;

use arguments::{Arguments, Command, Options, WindowArguments};
use clap::{CommandFactory, Parser};

use crate::app::{self, Startup};
use crate::document::{BackendChoice, Source};
use crate::io::Sample;
use crate::ops::KernelFolder;
use crate::{Error, Result};

/// Exits with 0 on success, 1 on failure and 2 on wrong usage.
pub fn main() -> ExitCode {
    let Arguments { command, window, options } = Arguments::parse();
    if !matches!(command, Some(Command::Worker))
        && let Err(cause) = crate::io::clean_up_on_interrupt()
    {
        steps::warn(&format!("an interrupted save may leave a temporary file: {cause}"));
    }
    let output = match command {
        None => open_window(window, options).map(|()| String::new()),
        Some(_) if window != WindowArguments::default() => {
            Err(Error::Usage("the command comes first, before the file and its options".into()))
        }
        Some(command) => execute(command, options),
    };
    let printed = output.and_then(|text| match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file("standard output".as_ref(), cause))
        }
        _ => Ok(()),
    });
    let Err(error) = printed else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
}

fn execute(command: Command, options: Options) -> Result<String> {
    match command {
        Command::Info { file, json } => info::info(file, options, json),
        Command::Run(arguments) => run::run(arguments, options),
        Command::Render(arguments) => render::render(*arguments, options),
        Command::Bench(arguments) if arguments.suite => {
            suite::suite(arguments.input, arguments.sweep.repeats, options, arguments.json)
        }
        Command::Bench(arguments) => bench::bench(arguments, options),
        Command::Ops { name } => catalogue::describe(name.as_deref()),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Worker => crate::kernel::serve(),
        Command::Serve { memory, window } => {
            let has_display = !cfg!(target_os = "linux")
                || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(crate::is_set);
            let window = (window && has_display).then_some(crate::app::run);
            crate::script::serve(&memory, window, startup(options)).map(|()| String::new())
        }
        Command::Doctor => Ok(doctor::examine(&options.safeguards())),
    }
}

fn open_window(
    WindowArguments { files, meshes, mut operators, attachments, show }: WindowArguments,
    options: Options,
) -> Result<()> {
    if files.is_empty()
        && meshes.is_empty()
        && operators.is_empty()
        && attachments.is_empty()
        && show.is_none()
    {
        operators.push("edge_length".into());
    }
    if options.replay || options.trust {
        return Err(Error::Usage(
            "--replay and --trust go with a command; the window asks when it needs to".into(),
        ));
    }
    let operators = steps::parse(&attachments, &operators)?;
    if options.backend == BackendChoice::Cuda {
        options.backend.open()?;
    }
    let mut sources = files.into_iter().map(Source::File);
    let source = Some(sources.next().unwrap_or(Source::Sample(Sample::ALL[0])));
    let others = sources.map(Into::into).chain(steps::parse_meshes(&meshes)?).collect();
    app::run(Startup { source, others, operators, show, ..startup(options) })
}

/// Of a window with nothing in it.
fn startup(options: Options) -> Startup {
    Startup {
        source: None,
        remote: None,
        others: Vec::new(),
        operators: Vec::new(),
        show: None,
        backend: options.backend,
        safeguards: options.safeguards(),
        kernels: KernelFolder::personal(),
        recovery: directories::BaseDirs::new()
            .map(|dirs| dirs.data_local_dir().join("meshlens/recovery")),
    }
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "meshlens", &mut script);
    String::from_utf8_lossy(&script).into()
}

fn json(value: &serde_json::Value) -> String {
    format!("{value:#}\n")
}
