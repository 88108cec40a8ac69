//! Elimination orders, and the work that they will take.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::{Cancelled, Observer, Stream, stream};
use rand::RngExt;

use super::classes::Classes;
use super::trie::MAX_WIDTH;
use crate::Problem;

/// The search for an order may cost this share of the work that the best so far will take.
const EFFORT: f64 = 0.1;
/// The first orders are measured up to this multiple of the budget, to see if others may fit it.
const HOPE: f64 = 100.0;

/// The elimination of one vertex.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Step {
    pub(super) vertex: usize,
    /// The vertices that it is still joined to, directly or through eliminated ones. The last of them
    /// is the next to go.
    pub(super) scope: Vec<u32>,
    /// The predicted number of entries in its table.
    pub(super) patterns: f64,
}

pub(super) struct Order {
    pub(super) steps: Vec<Step>,
    pub(super) classes: Classes,
    pub(super) work: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The vertex that joins the fewest pairs of neighbours. It suits graphs that are like trees.
    MinFill,
    /// Any vertex of at most this degree, or else the one that keeps one growing frontier smallest.
    /// It suits lattices and expanders.
    Sweep(usize),
}

/// The best of some greedy orders, if it is predicted to fit.
pub(super) fn best(
    problem: &Problem,
    work: f64,
    bytes: f64,
    observer: &dyn Observer,
) -> Result<Option<Order>, Cancelled> {
    let n = problem.vertices() as f64;
    // An entry takes at least 32 bytes and is visited a few times.
    let work = work.min(n * bytes / 4.0);
    if n * limbs(problem, problem.vertices() / 2) > work {
        return Ok(None);
    }
    let (classes, mut rng) = (Classes::new(problem), stream(0, 0));
    let (mut best, mut bound, mut spent) = (None, HOPE * work, 0.0);
    for attempt in 0.. {
        observer.check()?;
        let rule = [Rule::MinFill, Rule::Sweep(0), Rule::Sweep(2), Rule::Sweep(3)][attempt % 4];
        let mut greedy = Greedy::new(problem, &classes, rule, (attempt >= 4).then_some(&mut rng));
        if let Some((steps, cost)) = greedy.eliminate(bound, HOPE * bytes) {
            (best, bound) = (Some(steps), cost);
        }
        spent += greedy.spent;
        if spent > EFFORT * bound.min(work).min(1e10) || (attempt > 0 && best.is_none()) {
            break;
        }
    }
    let fits =
        |steps: &Vec<Step>| bound <= work && steps.iter().all(|step| 32.0 * step.patterns <= bytes);
    Ok(best.filter(fits).map(|steps| Order { steps, classes, work: bound }))
}

/// The cost of an addition after this many eliminations, in visits to an entry.
fn limbs(problem: &Problem, eliminated: usize) -> f64 {
    1.0 + eliminated as f64 * f64::from(problem.colors()).log2() / 1024.0
}

struct Greedy<'a> {
    problem: &'a Problem,
    classes: &'a Classes,
    rule: Rule,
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
    spent: f64,
}

impl<'a> Greedy<'a> {
    fn new(
        problem: &'a Problem,
        classes: &'a Classes,
        rule: Rule,
        rng: Option<&'a mut Stream>,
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
        };
        (0..n).for_each(|v| greedy.enqueue(v));
        greedy
    }

    /// The steps and their predicted work, unless that or a table passes its bound.
    fn eliminate(&mut self, most_work: f64, most_bytes: f64) -> Option<(Vec<Step>, f64)> {
        let (mut steps, mut work) = (Vec::<Step>::new(), 0.0);
        for index in 0..self.problem.vertices() {
            let vertex = self.next(steps.last().map_or(&[], |step| &step.scope))?;
            let scope = self.neighbours(vertex);
            if scope.len() > MAX_WIDTH {
                return None;
            }
            let [patterns, visits] = self.patterns(&scope, vertex);
            work += 50.0 + (2.0 * patterns + visits) * limbs(self.problem, index);
            if work >= most_work || 32.0 * patterns > most_bytes {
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

    /// About how many proper patterns the scope has, without the vertex and with it.
    fn patterns(&self, scope: &[u32], vertex: usize) -> [f64; 2] {
        // `ways[b]` counts the patterns with b colours. With lists, all are taken to differ.
        let (mut ways, mut placed, mut totals) = (vec![1.0], Vec::new(), [1.0; 2]);
        for v in scope.iter().map(|&u| u as usize).chain([vertex]) {
            // Neighbours in a clique rule out a colour each, and the others do so by chance.
            let (mut clique, mut others) = (Vec::new(), 0);
            for &u in placed.iter().filter(|&&u| self.problem.are_adjacent(v, u)) {
                if clique.iter().all(|&w| self.problem.are_adjacent(u, w)) {
                    clique.push(u)
                } else {
                    others += 1
                }
            }
            let free = |colors: usize| {
                colors.saturating_sub(clique.len()) as f64
                    * (1.0 - 1.0 / colors.max(1) as f64).powi(others)
            };
            if self.classes.count() > 1 {
                let labels = |class| self.classes.members(class).len().min(1 + placed.len() / 2);
                let labels: usize =
                    self.classes.within(self.problem.list(v)).into_iter().map(labels).sum();
                ways[0] *= free(labels).max(1.0);
            } else {
                ways.extend((ways.len() <= self.problem.colors() as usize).then_some(0.0));
                (0..ways.len()).rev().for_each(|b| {
                    ways[b] = ways[b] * free(b) + b.checked_sub(1).map_or(0.0, |fewer| ways[fewer])
                });
            }
            placed.push(v);
            totals = [totals[1], ways.iter().sum()];
        }
        totals
    }
}
