//! The `rapidmix` command line: arguments, progress and output. It holds no algorithm.
//!
//! ```
//! let status = mc_cli::run(["rapidmix", "amplify", "prime", "2^61-1", "--json"]);
//! assert_eq!(status, std::process::ExitCode::SUCCESS);
//! ```

mod amplify;
mod chain;
mod closeness;
mod colorings;
mod common;
mod expander;
mod graph_file;
mod layout;
mod model_file;
mod notation;
mod output;
mod printer;
mod progress;
mod report;
mod sample;
mod volume;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use common::{Common, EXIT_STATUS};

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
    /// Draw from a polytope, such as the fluxes of a metabolic network, until the draws converge
    #[command(after_help = EXIT_STATUS)]
    Sample(sample::Arguments),
    /// Count or sample the proper colourings of a graph
    #[command(subcommand, alias = "colourings")]
    Colorings(colorings::Command),
    /// Analyse a finite Markov chain exactly: its stationary law, gap and mixing time
    #[command(after_help = EXIT_STATUS)]
    Chain(chain::Arguments),
    /// Build an expander, or measure how well a graph expands
    #[command(subcommand)]
    Expander(expander::Command),
    /// Reduce the error of a randomized algorithm with few random bits
    #[command(subcommand)]
    Amplify(amplify::Command),
}

/// Runs a command line, which starts with the name of the program, and returns its exit status.
///
/// Call it once in a process: it starts rayon's global pool, and exits on bad usage, on `--help`, or
/// when a step outlasts `--time-limit`.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> ExitCode {
    let Cli { command, common } = Cli::parse_from(arguments);
    let outcome = match command {
        Command::Volume(arguments) => common.report(|run| volume::run(&arguments, run)),
        Command::Colorings(colorings::Command::Count(arguments)) => {
            common.report(|run| colorings::count::run(&arguments, common.quiet, run))
        }
        Command::Colorings(colorings::Command::Sample(arguments)) => {
            common.report(|run| colorings::sample::run(&arguments, run))
        }
        Command::Expander(expander::Command::Build(arguments)) => {
            common.report(|run| expander::build::run(&arguments, run))
        }
        Command::Expander(expander::Command::Check(arguments)) => {
            common.report(|run| expander::check::run(&arguments, run))
        }
        Command::Amplify(amplify::Command::Plan(arguments)) => {
            common.report(|_| amplify::plan::run(&arguments))
        }
        Command::Amplify(amplify::Command::Prime(arguments)) => {
            common.report(|run| amplify::prime::run(&arguments, run))
        }
        Command::Sample(arguments) => common.report(|run| sample::run(&arguments, run)),
        Command::Chain(arguments) => common.report(|run| chain::run(&arguments, run)),
    };
    outcome.unwrap_or_else(|error| {
        // With standard error closed too, the status is all that is left to tell.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::from(2)
    })
}
