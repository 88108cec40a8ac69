//! Elimination orders that a rule builds one vertex at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::{Observer, Stream};
use rand::RngExt;

use super::classes::Classes;
use super::forecast;
use super::order::{ENTRY_BYTES, Step};
use super::trie::MAX_WIDTH;
use crate::{Problem, STRETCH};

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

pub(super) struct Greedy<'a> {
    problem: &'a Problem,
    classes: &'a Classes,
    rule: Rule<'a>,
    /// Breaks ties, if they are broken at random.
    rng: Option<&'a mut Stream>,
    /// The graph with the neighbours of each eliminated vertex joined. It keeps eliminated vertices in
    /// the rows of hubs, where removal would be slow.
    adjacency: Vec<Vec<u32>>,
    degrees: Vec<usize>,
    /// The step at which each vertex was eliminated, and at which it was first in a scope.
    eliminated: Vec<Option<usize>>,
    reached: Vec<usize>,
    /// Each vertex under its score. An entry may be out of date.
    queue: BinaryHeap<Reverse<(usize, u32, usize)>>,
    /// The work so far, in visits to an entry of a table.
    pub(super) spent: f64,
    observer: &'a dyn Observer,
}

impl<'a> Greedy<'a> {
    pub(super) fn new(
        problem: &'a Problem,
        classes: &'a Classes,
        rule: Rule<'a>,
        rng: Option<&'a mut Stream>,
        observer: &'a dyn Observer,
    ) -> Self {
        let n = problem.vertices();
        let adjacency: Vec<Vec<u32>> = (0..n).map(|v| problem.adjacency(v).to_vec()).collect();
        let degrees = adjacency.iter().map(Vec::len).collect();
        let (eliminated, reached, queue) = (vec![None; n], vec![n; n], BinaryHeap::new());
        let mut greedy = Self {
            problem,
            classes,
            rule,
            rng,
            adjacency,
            degrees,
            eliminated,
            reached,
            queue,
            spent: 0.0,
            observer,
        };
        (0..n)
            .take_while(|v| v % STRETCH > 0 || !observer.cancelled())
            .for_each(|v| greedy.enqueue(v));
        greedy
    }

    /// The steps and their predicted work, unless that or a table passes its bound or the run is cancelled.
    pub(super) fn eliminate(
        &mut self,
        most_work: f64,
        most_bytes: f64,
    ) -> Option<(Vec<Step>, f64)> {
        let (mut steps, mut work) = (Vec::<Step>::new(), 0.0);
        for index in 0..self.problem.vertices() {
            let vertex = match self.rule {
                Rule::Follow(order) => order[index],
                _ => self.next(steps.last().map_or(&[], |step| &step.scope))?,
            };
            let scope = self.neighbours(vertex);
            if scope.len() > MAX_WIDTH || (index % STRETCH == 0 && self.observer.cancelled()) {
                return None;
            }
            let [patterns, visits] = forecast::patterns(self.problem, self.classes, &scope, vertex);
            work += 200.0 + (2.0 * patterns + visits) * forecast::addition(self.problem, index);
            if work >= most_work || ENTRY_BYTES * patterns > most_bytes {
                return None;
            }
            self.eliminated[vertex] = Some(index);
            for u in scope.iter().map(|&u| u as usize) {
                self.reached[u] = self.reached[u].min(index);
                self.degrees[u] -= 1;
                if self.adjacency[u].len() > 2 * self.degrees[u] {
                    self.adjacency[u] = self.neighbours(u);
                }
                for &w in scope.iter().filter(|&&w| w as usize != u) {
                    if let Err(place) = self.adjacency[u].binary_search(&w) {
                        self.adjacency[u].insert(place, w);
                        self.degrees[u] += 1;
                    }
                }
            }
            scope.iter().for_each(|&u| self.enqueue(u as usize));
            self.spent += (40 + 4 * scope.len().pow(2)) as f64;
            steps.push(Step { vertex, scope, patterns });
        }
        steps
            .iter_mut()
            .for_each(|step| step.scope.sort_by_key(|&u| Reverse(self.eliminated[u as usize])));
        Some((steps, work))
    }

    fn neighbours(&self, v: usize) -> Vec<u32> {
        self.adjacency[v]
            .iter()
            .copied()
            .filter(|&u| self.eliminated[u as usize].is_none())
            .collect()
    }

    fn noise(&mut self) -> u32 {
        self.rng.as_mut().map_or(0, |rng| rng.random())
    }

    fn score(&mut self, v: usize) -> usize {
        if self.rule != Rule::MinFill {
            return self.degrees[v];
        } else if self.degrees[v] > MAX_WIDTH {
            return usize::MAX;
        }
        let around = self.neighbours(v);
        self.spent += (5 + around.len().pow(2) / 2) as f64;
        let missing = |(i, &u): (usize, &u32)| {
            around[..i]
                .iter()
                .filter(|w| self.adjacency[u as usize].binary_search(w).is_err())
                .count()
        };
        around.iter().enumerate().map(missing).sum()
    }

    fn enqueue(&mut self, v: usize) {
        let entry = (self.score(v), self.noise(), v);
        self.queue.push(Reverse(entry));
    }

    fn next(&mut self, frontier: &[u32]) -> Option<usize> {
        let (score, least) = loop {
            let &Reverse((score, _, v)) = self.queue.peek()?;
            if self.eliminated[v].is_none() && self.score(v) <= score {
                break (score, v);
            }
            self.queue.pop();
        };
        match self.rule {
            Rule::Sweep(small) if score > small && !frontier.is_empty() => {
                // Among equals, the oldest keeps the frontier straight.
                let rank =
                    |u: usize| (self.degrees[u], self.reached[u] + self.noise() as usize % 16, u);
                frontier.iter().map(|&u| u as usize).map(rank).min().map(|(.., u)| u)
            }
            _ => Some(least),
        }
    }
}
