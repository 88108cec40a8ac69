//! The number of colourings, by the quickest method that meets the request.

mod answer;
mod error;
mod jerrum;
mod options;
mod report;

use std::f64::consts::LN_2;

use answer::ln;
pub use answer::{Count, MAX_COUNT_BITS};
pub use error::CountError;
pub use jerrum::JerrumCount;
use mc_core::outcome::{Phase, Shortfall};
use mc_core::smc::Counter;
use mc_core::{Cancelled, Estimate, Run};
use num_bigint::BigUint;
use num_traits::One;
pub use options::{CountMethod, CountOptions};
use rayon::prelude::*;
pub use report::CountReport;

use crate::Problem;
use crate::exact::{self, Budget, Solved, Stop};
use crate::limits::population_memory;
use crate::model::particle_model;
use crate::phase::allowing_for_the_unlisted;
use crate::reduce::{Piece, Reduction};

/// Counts the colourings, on the current thread pool.
pub fn count(problem: &Problem, options: CountOptions, run: &Run) -> Result<Count, CountError> {
    let CountOptions { method, accuracy, memory } = options;
    if method == CountMethod::Jerrum && problem.without_pins().is_ok() {
        return Ok(Count::Within(JerrumCount::new(problem, accuracy)?.estimate(run)?));
    }
    let reduced = Reduction::new(problem, run.observer);
    let reduction = match reduced.map_err(|Cancelled| Shortfall::stopped(Phase::Preparation))? {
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
            Err(_) => return Err(Shortfall::stopped(Phase::Computation).into()),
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
            let smc = particle_model(&pieces, accuracy.error(), memory, run)?;
            let is_steered = smc.is_steered();
            let counter = Counter::new(smc, accuracy).with_memory(population_memory(memory));
            match counter.estimate(run) {
                Ok(estimate) if is_steered => Ok(Count::Within(allowing_for_the_unlisted(
                    estimate.scaled(ln_known),
                    accuracy,
                ))),
                Ok(estimate) => Ok(Count::Within(estimate.scaled(ln_known))),
                Err(short) => Err(CountError::Unconverged {
                    cause: short.cause,
                    partial: short.partial.map(|estimate| estimate.scaled(ln_known)),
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
