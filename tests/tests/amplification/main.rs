//! Error reduction, through the library and the binary.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod algorithms;
mod cli;
mod plans;
mod runs;

use mc_amplify::{BitSource, Fallibility, Probability, Specification};

fn one_sided(bits: usize, rate: f64) -> Specification {
    Specification::new(bits, Fallibility::OneSided { rate, certain: true }).unwrap()
}

fn two_sided(bits: usize, rate: f64) -> Specification {
    Specification::new(bits, Fallibility::TwoSided { rate }).unwrap()
}

fn target(bits: u32) -> Probability {
    Probability::power_of_two(-f64::from(bits)).unwrap()
}

fn source(seed: u64) -> BitSource<'static> {
    BitSource::from_rng(mc_core::stream(seed, 0))
}
