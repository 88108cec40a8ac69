//! The number of colourings, by the quickest method that meets the request.

use std::f64::consts::LN_2;

use mc_core::product::ProductError;
use mc_core::{Accuracy, Cancelled, Estimate, Guarantee, Run};
use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use rayon::prelude::*;

use crate::exact::{self, Budget, Solved, Stop};
use crate::reduce::{Piece, Reduction};
use crate::smc::{Estimation, Smc};
use crate::{DEFAULT_MEMORY, JerrumCount, MixingError, Obstacle, Problem, ProblemError, Shortfall};

/// An exact count with more bits than this, some 2.5 million digits, is given by its logarithm alone.
pub const MAX_COUNT_BITS: u64 = 1 << 23;

/// How to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum CountMethod {
    /// Exactly, for the parts of the graph where that takes about a second, and by estimate for the rest.
    #[default]
    Auto,
    /// Exactly, for as long as the memory suffices.
    Exact,
    /// By sequential Monte Carlo, for all that no formula counts.
    Estimate,
    /// By [`JerrumCount`], which is proved and slow, and needs k > 2Δ.
    Jerrum,
}

/// A request for a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CountOptions {
    /// The method.
    pub method: CountMethod,
    /// What an answer that is not exact must meet.
    pub accuracy: Accuracy,
    /// The bytes for the tables of an exact count. An estimate may take a quarter of it on each thread.
    pub memory: usize,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self { method: CountMethod::Auto, accuracy: Accuracy::default(), memory: DEFAULT_MEMORY }
    }
}

/// The number of colourings.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Count {
    /// There are none, and this proves it.
    Zero(Obstacle),
    /// There are exactly this many, and at least one.
    Exact(BigUint),
    /// The logarithm lies in this interval. Also an exact count past [`MAX_COUNT_BITS`].
    Within(Estimate),
}

impl Count {
    /// How far it can be trusted.
    pub fn guarantee(&self) -> Guarantee {
        self.estimate().map_or(Guarantee::Exact, |estimate| estimate.guarantee)
    }

    /// The count as an integer, if it is known as one.
    pub fn exact(&self) -> Option<BigUint> {
        match self {
            Self::Zero(_) => Some(BigUint::ZERO),
            Self::Exact(count) => Some(count.clone()),
            Self::Within(_) => None,
        }
    }

    /// The count on the logarithmic scale, unless it is zero.
    pub fn estimate(&self) -> Option<Estimate> {
        match self {
            Self::Zero(_) => None,
            Self::Exact(count) => Some(Estimate::exact(ln(count))),
            Self::Within(estimate) => Some(*estimate),
        }
    }
}

/// Why there is no count.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CountError {
    /// An estimate fell short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Why.
        cause: Shortfall,
        /// What is known, if that has a sound interval.
        partial: Option<Estimate>,
    },
    /// An exact count was demanded, and does not fit.
    #[error(
        "a part of the graph with {0} vertices is too wide to count exactly in the memory allowed"
    )]
    TooWide(usize),
    /// Jerrum's method does not apply.
    #[error(transparent)]
    Unproved(#[from] MixingError),
    /// Jerrum's method would take too long.
    #[error("the proof needs {0:.1e} steps, and the limit is 1e14")]
    TooManySteps(f64),
    /// The product of ratios failed.
    #[error(transparent)]
    Product(ProductError),
    /// Vertices could not be pinned.
    #[error(transparent)]
    Problem(#[from] ProblemError),
}

impl From<Cancelled> for CountError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Unconverged { cause: cancelled.into(), partial: None }
    }
}

impl From<ProductError> for CountError {
    fn from(error: ProductError) -> Self {
        match error {
            ProductError::Cancelled(cancelled) => cancelled.into(),
            _ => Self::Product(error),
        }
    }
}

/// Counts the colourings, on the current thread pool.
pub fn count(problem: &Problem, options: CountOptions, run: &Run) -> Result<Count, CountError> {
    let CountOptions { method, accuracy, memory } = options;
    if method == CountMethod::Jerrum && problem.without_pins().is_ok() {
        return Ok(Count::Within(JerrumCount::new(problem, accuracy)?.estimate(run)?));
    }
    let reduction = match Reduction::new(problem, run.observer)? {
        Ok(reduction) => reduction,
        Err(obstacle) => return Ok(Count::Zero(obstacle)),
    };
    let mut open: Vec<&Piece> = reduction.pieces.iter().collect();
    let mut counts: Vec<BigUint> = Vec::new();
    // Even where exactness is demanded, a cheap zero in any piece should come first.
    let cheap = Budget::cheap(memory, run.observer);
    let budgets = match method {
        CountMethod::Exact if open.len() > 1 => {
            &[cheap, Budget { work: f64::INFINITY, ..cheap }][..]
        }
        CountMethod::Exact => &[Budget { work: f64::INFINITY, ..cheap }],
        CountMethod::Auto => &[cheap],
        _ => &[],
    };
    for &budget in budgets {
        let solved = match exact::solve(&open, budget) {
            Ok(solved) => solved,
            Err(Stop::Zero(obstacle)) => return Ok(Count::Zero(obstacle)),
            Err(_) => return Err(Cancelled.into()),
        };
        counts.extend(solved.iter().flatten().map(Solved::count).cloned());
        open = open
            .into_iter()
            .zip(solved)
            .filter(|(_, solved)| solved.is_none())
            .map(|(piece, _)| piece)
            .collect();
    }

    let powers = || reduction.factors.iter().map(|(&base, &power)| (base, power));
    let ln_power = |(base, power): (u32, u32)| f64::from(power) * f64::from(base.max(1)).ln();
    let ln_known = counts.iter().map(ln).chain(powers().map(ln_power)).sum::<f64>()
        - ln_power((problem.colors(), reduction.joints()));
    match open.iter().map(|piece| piece.problem.vertices()).max() {
        None if ln_known > MAX_COUNT_BITS as f64 * LN_2 => {
            Ok(Count::Within(Estimate::exact(ln_known)))
        }
        None => {
            counts.extend(powers().map(|(base, power)| BigUint::from(base).pow(power)));
            Ok(Count::Exact(
                product(&counts) / BigUint::from(problem.colors()).pow(reduction.joints()),
            ))
        }
        Some(largest) if method == CountMethod::Exact => Err(CountError::TooWide(largest)),
        Some(_) => {
            let pieces: Vec<&Problem> = open.iter().map(|piece| &piece.problem).collect();
            let smc = Smc::new(&pieces, accuracy.error(), memory, run)
                .map_err(|cause| CountError::Unconverged { cause, partial: None })?;
            let is_steered = smc.is_steered();
            let estimation = Estimation::new(smc.into(), accuracy, memory, false);
            let (replicas, ending) = estimation.run(run);
            match (ending, estimation.estimate(&replicas).map(|estimate| estimate.scaled(ln_known)))
            {
                (Ok(()), Some(estimate)) if is_steered => {
                    Ok(Count::Within(crate::phase::allowing_for_the_unlisted(estimate, accuracy)))
                }
                (Ok(()), Some(estimate)) => Ok(Count::Within(estimate)),
                (ending, partial) => Err(CountError::Unconverged {
                    cause: ending.err().unwrap_or(Shortfall::NoColoring),
                    partial,
                }),
            }
        }
    }
}

/// By halves, since multiplying numbers of equal length is far quicker.
fn product(factors: &[BigUint]) -> BigUint {
    match factors {
        [] => BigUint::one(),
        [only] => only.clone(),
        _ => factors.par_chunks(factors.len().div_ceil(2)).map(product).product(),
    }
}

fn ln(count: &BigUint) -> f64 {
    let shift = count.bits().saturating_sub(64);
    (count >> shift).to_f64().unwrap_or(f64::NAN).ln() + shift as f64 * LN_2
}
