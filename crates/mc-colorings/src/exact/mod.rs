//! Exact counts of pieces, and perfect samples from them.

mod annealing;
mod branching;
mod classes;
mod descent;
mod forecast;
mod greedy;
mod join;
mod limbs;
mod meter;
mod order;
mod search;
mod tables;
mod trie;

use mc_core::{Cancelled, Observer, Stream};
use num_bigint::BigUint;
use num_traits::Zero;
use rayon::prelude::*;
use search::Enumeration;
use tables::Tables;

use crate::reduce::Piece;
use crate::{Color, Obstacle, Problem};

/// The work that counts as cheap: about a second.
const CHEAP: f64 = 1e8;
/// What each vertex may cost in any case, so that many small pieces stay exact.
const CHEAP_PER_VERTEX: f64 = 300.0;

/// What may be spent on a piece. Work is counted in steps and not in time, so that whether a count is
/// exact does not depend on the machine.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    /// Infinite where an exact answer is demanded.
    pub(crate) work: f64,
    pub(crate) bytes: usize,
    /// Whether to keep what sampling needs.
    pub(crate) is_for_sampling: bool,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Budget<'a> {
    pub(crate) fn cheap(bytes: usize, observer: &'a dyn Observer) -> Self {
        Self { work: CHEAP, bytes, is_for_sampling: false, observer }
    }
}

/// Why a piece has no exact count other than zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    OverBudget,
    Zero(Obstacle),
    Cancelled,
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// A piece that is counted.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Solved {
    Count(BigUint),
    Tables(Tables),
    Enumeration(Enumeration),
}

impl Solved {
    /// Tries each method in turn. Searching first gets a small share of what tables would take.
    fn new(problem: &Problem, budget: Budget) -> Result<Self, Stop> {
        budget.observer.check()?;
        let within =
            |work: f64| Budget { work: work.min(budget.work).min(100.0 * CHEAP), ..budget };
        let branch = |work| match budget.is_for_sampling {
            true => Err(Stop::OverBudget),
            false => branching::count(problem, within(work)).map(|count| Self::Count(count.into())),
        };
        let enumerate = |work| Enumeration::new(problem, within(work)).map(Self::Enumeration);
        // A prediction is rough, so one that is somewhat over the budget is still worth a try.
        let search = order::Search::new(
            problem,
            3.0 * budget.work,
            3.0 * budget.bytes as f64,
            budget.observer,
        );
        let head_start = search.predicted().min(4.0 * CHEAP) / 4.0;
        let tables = || {
            let order = search.finish()?.ok_or(Stop::OverBudget)?;
            Tables::new(problem, &order, budget).map(Self::Tables)
        };
        let solved = or_else(enumerate(head_start / 100.0), || branch(head_start));
        let solved = or_else(or_else(solved, tables), || branch(f64::INFINITY));
        let solved = or_else(solved, || enumerate(f64::INFINITY))?;
        if solved.count().is_zero() { Err(Stop::Zero(Obstacle::Exhausted)) } else { Ok(solved) }
    }

    pub(crate) fn count(&self) -> &BigUint {
        match self {
            Self::Count(count) => count,
            Self::Tables(tables) => &tables.count,
            Self::Enumeration(enumeration) => &enumeration.count,
        }
    }

    /// A perfect sample. The budget must have been for sampling.
    pub(crate) fn sample(&self, problem: &Problem, rng: &mut Stream) -> Vec<Color> {
        match self {
            Self::Count(_) => unreachable!("a budget for sampling keeps more than the count"),
            Self::Tables(tables) => descent::sample(problem, tables, rng),
            Self::Enumeration(enumeration) => enumeration.sample(problem, rng),
        }
    }
}

fn or_else(
    outcome: Result<Solved, Stop>,
    next: impl FnOnce() -> Result<Solved, Stop>,
) -> Result<Solved, Stop> {
    if matches!(outcome, Err(Stop::OverBudget)) { next() } else { outcome }
}

/// Solves the pieces that the budget allows, sharing it by size. The error is never `OverBudget`.
pub(crate) fn solve(pieces: &[&Piece], budget: Budget) -> Result<Vec<Option<Solved>>, Stop> {
    /// Pieces below this size cannot need much memory, so they may run side by side.
    const SMALL: usize = 10;
    let total: usize = pieces.iter().map(|piece| piece.problem.vertices()).sum();
    let solve = |piece: &Piece, bytes: usize| {
        let work =
            (budget.work / total as f64 + CHEAP_PER_VERTEX) * piece.problem.vertices() as f64;
        match Solved::new(&piece.problem, Budget { work, bytes, ..budget }) {
            Err(Stop::OverBudget) => Ok(None),
            Err(Stop::Zero(obstacle)) => Err(Stop::Zero(piece.lift(obstacle))),
            other => other.map(Some),
        }
    };
    let is_small = |piece: &Piece| piece.problem.vertices() < SMALL && !piece.problem.has_lists();
    let small: Vec<_> = pieces
        .par_iter()
        .map(|piece| is_small(piece).then(|| solve(piece, budget.bytes)))
        .collect();
    let mut bytes = budget.bytes;
    let in_turn = |(piece, outcome): (&&Piece, Option<_>)| {
        outcome.unwrap_or_else(|| {
            let solved = solve(piece, bytes)?;
            if let Some(Solved::Tables(tables)) = &solved {
                bytes = bytes.saturating_sub(tables.bytes());
            }
            Ok(solved)
        })
    };
    pieces.iter().zip(small).map(in_turn).collect()
}
