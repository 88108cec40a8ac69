//! The same program as `rapidmix`. Cargo builds for a test only the binaries of its own package.

fn main() -> std::process::ExitCode {
    mc_cli::run(std::env::args_os())
}
