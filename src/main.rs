//! The `meshlens` program.

fn main() -> std::process::ExitCode {
    meshlens::cli::main()
}
