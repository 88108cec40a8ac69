//! Exact counts of pieces, and perfect samples from them.

mod branching;
mod budget;
mod classes;
mod descent;
mod enumeration;
mod forecast;
mod join;
mod limbs;
mod meter;
mod multipartite;
mod tables;
mod trie;

use budget::CHEAP;
pub(crate) use budget::{Budget, Stop};
use classes::Classes;
use enumeration::Enumeration;
use forecast::Patterns;
use mc_core::Stream;
use mc_graph::elimination::{Limits, Search};
use num_bigint::BigUint;
use num_traits::Zero;
use rayon::prelude::*;
use tables::Tables;

use crate::reduce::Piece;
use crate::{Color, Obstacle, Problem};

/// What each vertex may cost in any case, so that many small pieces stay exact.
const CHEAP_PER_VERTEX: f64 = 300.0;
/// Backtracking cannot tell how long it will take, so it gives up after this even with no budget.
const MAX_BACKTRACKING: f64 = 100.0 * CHEAP;
/// A prediction is rough, so an order that is this many times over the budget is still worth a try.
const LEEWAY: f64 = 3.0;
/// Each entry is visited only a few times, so a table takes at least this many bytes for each visit.
const BYTES_PER_VISIT: f64 = 4.0;
/// Before tables are filled, branching gets this share of their predicted work, up to [`CHEAP`].
const HEAD_START: f64 = 0.25;
/// Listing every colouring wins less often than branching, and gets this many times less.
const ENUMERATION_HANDICAP: f64 = 100.0;

/// A piece that is counted.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Solved {
    Count(BigUint),
    Tables(Tables),
    Enumeration(Enumeration),
}

impl Solved {
    /// Tries each method in turn. Backtracking first gets a small share of what tables would take.
    fn new(problem: &Problem, budget: Budget) -> Result<Self, Stop> {
        budget.observer.check()?;
        if !budget.is_for_sampling {
            match multipartite::count(problem, budget) {
                Err(Stop::OverBudget) => {}
                Ok(count) if count.is_zero() => return Err(Stop::Zero(Obstacle::Exhausted)),
                outcome => return outcome.map(Self::Count),
            }
        }
        let within =
            |work: f64| Budget { work: work.min(budget.work).min(MAX_BACKTRACKING), ..budget };
        let branch = |work| match budget.is_for_sampling {
            true => Err(Stop::OverBudget),
            false => branching::count(problem, within(work)).map(|count| Self::Count(count.into())),
        };
        let enumerate = |work| Enumeration::new(problem, within(work)).map(Self::Enumeration);
        let classes = Classes::new(problem);
        let cost = Patterns { problem, classes: &classes };
        let bytes = LEEWAY * budget.bytes as f64;
        let work = (LEEWAY * budget.work).min(problem.vertices() as f64 * bytes / BYTES_PER_VISIT);
        let search = Search::new(problem.graph(), &cost, Limits { work, bytes }, budget.observer);
        let head_start = (HEAD_START * search.predicted()).min(CHEAP);
        let tables = || {
            let order = search.finish()?.ok_or(Stop::OverBudget)?;
            Tables::new(problem, &classes, &order, budget).map(Self::Tables)
        };
        let solved = or_else(enumerate(head_start / ENUMERATION_HANDICAP), || branch(head_start));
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
