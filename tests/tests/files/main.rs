//! Files in and out of the binary: as people save them, past the limits, and when writing fails.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod layouts;
#[cfg(target_os = "linux")]
mod limits;
mod programs;
mod saved;
#[cfg(target_os = "linux")]
mod stopping;
#[cfg(target_os = "linux")]
mod streams;
#[cfg(target_os = "linux")]
mod writing;

const BINARY: &str = env!("CARGO_BIN_EXE_rapidmix-under-test");

/// A script in a folder, with the binary as `$0`.
#[cfg(target_os = "linux")]
fn shell(folder: &std::path::Path, script: &str) -> std::process::Command {
    let mut command = std::process::Command::new("sh");
    command.current_dir(folder).args(["-c", script, BINARY]);
    command
}
