//! What can go wrong with a finite chain.

use crate::Cancelled;
use crate::distance::LawError;
use crate::outcome::{Cause, Ending, Failure, Phase};

/// The most states that are handled as a dense matrix.
pub const MAX_DENSE_STATES: usize = 4096;

/// Why some numbers are not a transition matrix. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum MatrixError {
    /// It is empty or not square.
    #[error("a transition matrix must be square and not empty, but this one is {0} × {1}")]
    Shape(usize, usize),
    /// An entry lies outside the matrix.
    #[error("there is no state {0}")]
    NoSuchState(usize),
    /// An entry is negative, infinite or NaN.
    #[error("{value} is not a probability (from state {row} to state {column})")]
    Entry {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The entry.
        value: f64,
    },
    /// A row is further from summing to 1 than typing explains.
    #[error("the row of state {row} sums to {sum}, not 1")]
    RowSum {
        /// The row.
        row: usize,
        /// Its sum.
        sum: f64,
    },
    /// The matrix is the transpose of a transition matrix.
    #[error("the columns sum to 1 and the rows do not, so the matrix is transposed")]
    ByColumns,
    /// Enumeration found more states than it was allowed.
    #[error("the chain has more than {0} states")]
    TooManyStates(usize),
}

/// Why a question about a chain has no answer here.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum AnalysisError {
    /// An argument names a state that does not exist.
    #[error("there is no state {0}")]
    NoSuchState(usize),
    /// A tolerance is out of range.
    #[error("the tolerance must be at least 1e-12 and finite, not {0}")]
    Tolerance(f64),
    /// An argument is not a law on the states.
    #[error(transparent)]
    Law(#[from] LawError),
    /// The question needs one stationary law.
    #[error("the chain has {0} closed classes, and a stationary law for each")]
    SeveralLaws(usize),
    /// The chain is too large or too slow for the methods that apply to it.
    #[error("the chain is too large, or mixes too slowly, for {0} to be found")]
    OutOfReach(&'static str),
    /// The eigenvalue behind the gap is too ill conditioned.
    #[error("the spectral gap of this chain is too sensitive to rounding to be found")]
    Sensitive,
    /// Probabilities or times are beyond the range of `f64`.
    #[error("probabilities or times are beyond the range of floating point")]
    Range,
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub(super) fn expect_tolerance(tolerance: f64) -> Result<(), AnalysisError> {
    (tolerance >= 1e-12 && tolerance.is_finite())
        .then_some(())
        .ok_or(AnalysisError::Tolerance(tolerance))
}

impl Failure for AnalysisError {
    fn ending(&self) -> Option<Ending> {
        let cause = match self {
            Self::NoSuchState(_) | Self::Tolerance(_) | Self::Law(_) | Self::SeveralLaws(_) => {
                return None;
            }
            Self::OutOfReach(_) => Cause::OutOfReach,
            Self::Sensitive | Self::Range => Cause::Precision,
            Self::Cancelled(_) => Cause::Stopped,
        };
        Some(Ending::unconverged(Phase::Computation, cause, self))
    }
}
