//! `cargo xtask bench`: the figures in `docs/benchmarks.md`.

mod chain;
mod colorings;
mod coverage;
mod driver;
mod environment;
mod expander;
mod measure;
mod python;
mod sample;
mod scaling;
mod volume;
mod yardstick;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Bench {
    /// Finite chains against quantecon, deeptime, PyDTMC and scipy
    Chain(chain::Arguments),
    /// Colourings beside ganak and importance sampling, and the coverage of their intervals
    Colorings(colorings::Arguments),
    /// Effective draws per second beside hopsy and volesti, and volumes by vertices
    Sample(sample::Arguments),
    /// The generic driver against a hand-written loop
    Driver,
    /// Expanders beside networkx and scipy
    Expander,
    /// Each Python call beside the same call in Rust, on tiny and large inputs
    Python,
    /// Large and awkward inputs, beside scipy where it does the same job
    Sweep,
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
            Self::Colorings(arguments) => colorings::run(&arguments),
            Self::Expander => expander::run(),
            Self::Sample(arguments) => sample::run(&arguments),
            Self::Python => python::run(),
            Self::Sweep => python::sweep(),
            Self::Driver => driver::run(),
            Self::Chain(arguments) => chain::run(&arguments),
            Self::Volume(arguments) => volume::run(&arguments),
            Self::Coverage { seeds } => coverage::run(seeds),
        }
    }
}
