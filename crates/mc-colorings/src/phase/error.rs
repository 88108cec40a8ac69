//! Why the phases of a problem could not be charted.

use mc_core::Cancelled;
use mc_core::outcome::{Cause, Phase, Shortfall};
use mc_core::smc::survey::SurveyError;

use crate::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ChartError {
    #[error(
        "the colourings fall into phases that the particles do not meet by themselves, and these are too many to list"
    )]
    TooManyPhases,
    #[error(
        "the colourings have an ordered phase that the particles do not meet by themselves, and it could not be weighed against the rest"
    )]
    UnweighedPhase,
    #[error(
        "looking for phases that the particles do not meet needs {0} MiB, more than the memory allowed"
    )]
    NoRoomForPhases(usize),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<SurveyError> for ChartError {
    fn from(error: SurveyError) -> Self {
        match error {
            SurveyError::TooManyPhases => Self::TooManyPhases,
            SurveyError::UnweighedPhase => Self::UnweighedPhase,
            SurveyError::Cancelled(cancelled) => cancelled.into(),
        }
    }
}

impl From<ChartError> for Shortfall {
    fn from(error: ChartError) -> Self {
        let cause = match error {
            ChartError::TooManyPhases => Cause::OutOfReach,
            ChartError::UnweighedPhase => Cause::Disagreement,
            ChartError::NoRoomForPhases(_) => Cause::Memory,
            ChartError::Cancelled(_) => return Self::stopped(Phase::WarmUp),
        };
        Self::new(Phase::WarmUp, cause, error.to_string())
    }
}

/// Messages and the tables that steer particles hold some numbers for each arc.
pub(super) fn expect_room(
    problem: &Problem,
    numbers: usize,
    bytes: usize,
) -> Result<(), ChartError> {
    let needed = (2 * problem.edge_count() * size_of::<f32>()).saturating_mul(numbers);
    (needed <= bytes).then_some(()).ok_or(ChartError::NoRoomForPhases(needed.div_ceil(1 << 20)))
}
