//! The `rapidmix` command line: arguments, progress and output. It holds no algorithm.

mod chain;
mod common;
mod notation;
mod output;
mod progress;
mod volume;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use common::{Common, Report};
pub use output::write_whole;

/// Samples from, and counts, spaces too large to list.
#[derive(Parser)]
#[command(name = "rapidmix", bin_name = "rapidmix", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Estimate the volume of a polytope, with an interval
    #[command(after_help = EXIT_STATUS)]
    Volume(volume::Arguments),
    /// Analyse a finite Markov chain exactly: its stationary law, gap and mixing time
    #[command(after_help = EXIT_STATUS)]
    Chain(chain::Arguments),
}

const EXIT_STATUS: &str = "Exit status: 0, the request was met; 1, it has no answer or was not met; \
                           2, bad usage or unreadable input.";

/// Runs the command in the arguments of this process, and returns its exit status.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let outcome = match command {
        Command::Chain(arguments) => common
            .run(|run| chain::run(&arguments, run))
            .and_then(|report| print(&report, common.json)),
        Command::Volume(arguments) => common
            .run(|run| volume::run(&arguments, run))
            .and_then(|report| print(&report, common.json)),
    };
    outcome.unwrap_or_else(|error| {
        // With standard error closed too, the status is all that is left to tell.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::from(2)
    })
}

fn print(report: &impl Report, as_json: bool) -> anyhow::Result<ExitCode> {
    let text = if as_json { serde_json::to_string(report)? } else { report.to_string() };
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!report.is_met()))),
    }
}
