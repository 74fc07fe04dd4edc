//! The `meshlens` program.

#[cfg(target_os = "linux")]
mod allocator;

fn main() -> std::process::ExitCode {
    meshlens::cli::main()
}
