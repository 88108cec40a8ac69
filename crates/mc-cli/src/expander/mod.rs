//! `rapidmix expander`.

pub(crate) mod build;
pub(crate) mod check;

use clap::Subcommand;

use crate::common::EXIT_STATUS;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a graph of a family as a Matrix Market file
    #[command(after_help = EXIT_STATUS)]
    Build(build::Arguments),
    /// Measure how well a graph expands
    #[command(after_help = EXIT_STATUS)]
    Check(check::Arguments),
}
