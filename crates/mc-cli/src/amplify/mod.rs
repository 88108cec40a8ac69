//! `rapidmix amplify`.

mod goal;
mod numbers;
pub(crate) mod plan;
pub(crate) mod prime;

use clap::Subcommand;

use crate::common::EXIT_STATUS;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compare the trials and random bits that each scheme needs for a target error
    #[command(after_help = EXIT_STATUS)]
    Plan(plan::Arguments),
    /// Test a number for primality by Miller–Rabin, with few random bits
    #[command(after_help = EXIT_STATUS)]
    Prime(prime::Arguments),
}
