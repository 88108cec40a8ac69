//! The arguments that say how close to the truth an answer must be.

use clap::{Args, ValueEnum};
use mc_core::distance::Distance;
use mc_core::{Accuracy, AccuracyError};

#[derive(Args)]
pub(crate) struct AccuracyArguments {
    /// Answer within a factor 1 ± E of the truth
    #[arg(long, value_name = "E", default_value_t = Accuracy::default().error(), allow_negative_numbers = true)]
    error: f64,
    /// The probability that the interval holds
    #[arg(long, value_name = "P", default_value_t = Accuracy::default().confidence(), allow_negative_numbers = true)]
    confidence: f64,
}

impl AccuracyArguments {
    pub(crate) fn get(&self) -> Result<Accuracy, AccuracyError> {
        Accuracy::new(self.error, self.confidence)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum DistanceName {
    /// Total variation
    Tv,
    /// Relative pointwise distance
    Rpd,
}

impl DistanceName {
    pub(crate) fn get(self) -> Distance {
        match self {
            Self::Tv => Distance::TotalVariation,
            Self::Rpd => Distance::RelativePointwise,
        }
    }
}
