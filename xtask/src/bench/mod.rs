//! `cargo xtask bench`: the figures in `docs/benchmarks.md`.

mod chain;
mod coverage;
mod driver;
mod python;
mod scaling;
mod volume;
mod yardstick;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Bench {
    /// Finite chains against quantecon, deeptime, PyDTMC and scipy
    Chain(chain::Arguments),
    /// The generic driver against a hand-written loop
    Driver,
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
            Self::Driver => driver::run(),
            Self::Chain(arguments) => chain::run(&arguments),
            Self::Volume(arguments) => volume::run(&arguments),
            Self::Coverage { seeds } => coverage::run(seeds),
        }
    }
}
