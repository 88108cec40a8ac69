//! The `rapidmix` binary.

fn main() -> std::process::ExitCode {
    mc_cli::main()
}
