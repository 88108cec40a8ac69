//! `rapidmix colorings`.

pub(crate) mod count;
mod input;
pub(crate) mod sample;

use clap::Subcommand;

use crate::EXIT_STATUS;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Count them, exactly or with an interval
    #[command(after_help = EXIT_STATUS)]
    Count(count::Arguments),
    /// Draw them uniformly at random
    #[command(after_help = EXIT_STATUS)]
    Sample(sample::Arguments),
}
