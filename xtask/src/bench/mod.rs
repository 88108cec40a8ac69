//! `cargo xtask bench`: the figures in `docs/benchmarks.md`.

mod coverage;
mod scaling;
mod volume;
mod yardstick;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Bench {
    /// CPU time × squared error against the best peers, and a cube in 500 dimensions
    Volume(volume::Arguments),
    /// How often the volume's interval holds, and whether any bias shows
    Coverage {
        /// Runs on each body
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(2..))]
        seeds: u64,
    },
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Volume(arguments) => volume::run(&arguments),
            Self::Coverage { seeds } => coverage::run(seeds),
        }
    }
}
