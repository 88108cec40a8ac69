//! Elimination orders that a rule builds one vertex at a time.
//!
//! Bodlaender and Koster (2010, doi:10.1016/j.ic.2009.03.008) survey such rules.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::{Observer, Stream};
use rand::RngExt;

use super::cost::{Cost, Limits};
use super::filled::Filled;
use super::order::{Order, Step};
use crate::graph::{Graph, STRETCH};

/// The work of a step, and of each pair in its scope, in the unit of [`Cost`].
const STEP_WORK: usize = 40;
const PAIR_WORK: usize = 4;
/// The work of counting a vertex's fill, besides one visit for each pair of its neighbours.
const FILL_WORK: usize = 5;
/// A random sweep confuses vertices that joined the frontier within this many steps, so that it can bend.
const AGE_JITTER: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule<'a> {
    /// The order is given.
    Follow(&'a [usize]),
    /// The vertex that joins the fewest pairs of neighbours. It suits graphs that are like trees.
    MinFill,
    /// Any vertex of at most this degree, or else the one that keeps one growing frontier smallest.
    /// It suits lattices and expanders.
    Sweep(usize),
}

pub(super) struct Greedy<'a, C> {
    cost: &'a C,
    rule: Rule<'a>,
    /// Breaks ties, if they are broken at random.
    rng: Option<&'a mut Stream>,
    graph: Filled,
    /// The step at which each vertex was first in a scope.
    reached: Vec<usize>,
    /// Each vertex under its score and a tie-breaker. An entry may be out of date.
    queue: BinaryHeap<Reverse<(usize, u32, usize)>>,
    /// The work of this search so far.
    pub(super) spent: f64,
}

impl<'a, C: Cost> Greedy<'a, C> {
    pub(super) fn new(
        graph: &Graph,
        cost: &'a C,
        rule: Rule<'a>,
        rng: Option<&'a mut Stream>,
    ) -> Self {
        Self {
            cost,
            rule,
            rng,
            graph: Filled::new(graph),
            reached: vec![graph.vertices(); graph.vertices()],
            queue: BinaryHeap::new(),
            spent: 0.0,
        }
    }

    /// The order, unless it reaches the limit on work or passes that on memory, or the run is cancelled.
    pub(super) fn eliminate(&mut self, limits: Limits, observer: &dyn Observer) -> Option<Order> {
        let vertices = self.reached.len();
        let is_cancelled = |index: usize| index.is_multiple_of(STRETCH) && observer.cancelled();
        for v in 0..vertices {
            if is_cancelled(v) {
                return None;
            }
            self.enqueue(v);
        }
        let mut steps: Vec<Step> = Vec::new();
        let mut work = 0.0;
        for index in 0..vertices {
            let vertex = match self.rule {
                Rule::Follow(order) => order[index],
                _ => self.next(steps.last().map_or(&[], |step| &step.scope))?,
            };
            let scope = self.graph.neighbours(vertex);
            if scope.len() > C::MAX_WIDTH || is_cancelled(index) {
                return None;
            }
            let forecast = self.cost.forecast(vertex, &scope, index);
            work += forecast.work;
            if work >= limits.work || forecast.bytes > limits.bytes {
                return None;
            }
            self.graph.eliminate(vertex, &scope, index);
            for u in scope.iter().map(|&u| u as usize) {
                self.reached[u] = self.reached[u].min(index);
                self.enqueue(u);
            }
            self.spent += (STEP_WORK + PAIR_WORK * scope.len().pow(2)) as f64;
            steps.push(Step { vertex, scope, forecast });
        }
        for step in &mut steps {
            step.scope.sort_by_key(|&u| Reverse(self.graph.step_of(u as usize)));
        }
        Some(Order { steps, work })
    }

    fn noise(&mut self) -> u32 {
        self.rng.as_mut().map_or(0, |rng| rng.random())
    }

    fn score(&mut self, v: usize) -> usize {
        let degree = self.graph.degree(v);
        match self.rule {
            Rule::MinFill if degree > C::MAX_WIDTH => usize::MAX,
            Rule::MinFill => {
                self.spent += (FILL_WORK + degree.pow(2) / 2) as f64;
                self.graph.fill(v)
            }
            _ => degree,
        }
    }

    fn enqueue(&mut self, v: usize) {
        let entry = (self.score(v), self.noise(), v);
        self.queue.push(Reverse(entry));
    }

    fn next(&mut self, frontier: &[u32]) -> Option<usize> {
        let (score, least) = loop {
            let &Reverse((score, _, v)) = self.queue.peek()?;
            if self.graph.step_of(v).is_none() && self.score(v) <= score {
                break (score, v);
            }
            self.queue.pop();
        };
        match self.rule {
            Rule::Sweep(small) if score > small && !frontier.is_empty() => {
                // Among equals, the oldest keeps the frontier straight.
                let rank = |u: usize| {
                    let reached = self.reached[u] + self.noise() as usize % AGE_JITTER;
                    (self.graph.degree(u), reached, u)
                };
                frontier.iter().map(|&u| u as usize).map(rank).min().map(|(.., u)| u)
            }
            _ => Some(least),
        }
    }
}
