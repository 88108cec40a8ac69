//! Why a body cannot be prepared, and the limits on its size.

use mc_core::Cancelled;
use mc_core::outcome::{Cause, Ending, Failure, Phase, Shortfall};

use crate::algebra::elimination::EliminationError;
use crate::digits::Coincidence;

/// The most variables that may be left once the declared equalities are solved.
pub const MAX_FREE_VARIABLES: usize = 10_000;
/// The most that the inequalities times those variables may come to.
pub const MAX_ENTRIES: usize = 200_000_000;
/// Changes of variables to try. Each magnifies by 10⁸ or so, and `f64` spans 10⁶¹⁶.
pub(super) const MAX_ROUNDS: usize = 80;

/// Why a body cannot be walked in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PrepareError {
    /// No point satisfies the constraints.
    #[error("the body is empty: its constraints contradict each other")]
    Empty,
    /// The body contains a ray.
    #[error("the body is unbounded: it contains a ray")]
    Unbounded,
    /// Extended precision was not enough to tell thin from flat or empty, or long from unbounded.
    #[error(
        "the shape of the body depends on more digits than are available: \
         in some direction it is too thin, or too long, beside the size of its numbers"
    )]
    Precision,
    /// The body is flat or unbounded if some numbers were rounded, and not if they are exact. Both are
    /// plausible, and [`Digits`](crate::Digits) settles it.
    #[error("{}", .0.dilemma(|row| row.to_string()))]
    Ambiguous(Coincidence),
    /// The curved constraints overlap too little for a common interior point to be found.
    #[error("no interior point was found: the parts of the body barely overlap, if at all")]
    NoInteriorPoint,
    /// The body is past [`MAX_FREE_VARIABLES`] or [`MAX_ENTRIES`].
    #[error(
        "{rows} inequalities in {free} free variables are past the limit of \
         {MAX_FREE_VARIABLES} free variables and {MAX_ENTRIES} entries"
    )]
    TooLarge {
        /// The number of inequalities.
        rows: usize,
        /// The number of variables left by the declared equalities.
        free: usize,
    },
    /// The observer stopped the preparation.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Failure for PrepareError {
    fn ending(&self) -> Option<Ending> {
        let unconverged = |cause| Ending::unconverged(Phase::Preparation, cause, self);
        match self {
            Self::Empty => Some(Ending::empty(self)),
            Self::Unbounded => Some(Ending::unbounded(self)),
            Self::Precision => Some(unconverged(Cause::Precision)),
            Self::NoInteriorPoint => Some(unconverged(Cause::NoStart)),
            Self::Cancelled(_) => Shortfall::stopped(Phase::Preparation).ending(),
            Self::Ambiguous(_) | Self::TooLarge { .. } => None,
        }
    }
}

impl From<EliminationError> for PrepareError {
    fn from(error: EliminationError) -> Self {
        match error {
            EliminationError::Inconsistent => Self::Empty,
            EliminationError::Blurred => Self::Precision,
            EliminationError::Cancelled(cancelled) => cancelled.into(),
        }
    }
}
