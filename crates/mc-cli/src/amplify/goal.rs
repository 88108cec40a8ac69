//! What to use fewest of.

use clap::ValueEnum;
use mc_amplify::Goal;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum GoalName {
    /// Random bits
    Bits,
    /// Runs of the algorithm
    Trials,
}

impl GoalName {
    pub(super) fn get(self) -> Goal {
        match self {
            Self::Bits => Goal::FewestBits,
            Self::Trials => Goal::FewestTrials,
        }
    }
}
