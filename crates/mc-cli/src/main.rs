//! The `rapidmix` binary.

fn main() -> std::process::ExitCode {
    mc_cli::run(std::env::args_os())
}
