//! Backtracking, for pieces that are too wide for tables but have few colourings or none.

use mc_core::{Observer, Stream};
use num_bigint::BigUint;
use rand::RngExt;
use rand::seq::index;

use super::budget::{Budget, Stop};
use crate::problem::NONE;
use crate::{Color, Obstacle, Problem};

/// If the branchings on the way to a colouring multiply to more, there are too many to list
/// (Knuth 1975, doi:10.1090/S0025-5718-1975-0373371-6).
const PLENTY: f64 = 1e13;

/// Every colouring. Without lists, one stands for all that differ from it by the names of colours.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Enumeration {
    pub(super) count: BigUint,
    /// One after another, if they are kept for sampling.
    colorings: Vec<Color>,
    /// The most colours that any of them uses.
    most: u32,
}

impl Enumeration {
    pub(super) fn new(problem: &Problem, budget: Budget) -> Result<Self, Stop> {
        let (n, k) = (problem.vertices(), problem.colors() as usize);
        // With more colours than neighbours everywhere, nothing is ever pruned.
        if budget.work < (n * k) as f64 || n * k > budget.bytes / 8 || problem.slack(1) > 0 {
            return Err(Stop::OverBudget);
        }
        if let Some(v) = overfull_clique(problem, budget.observer) {
            return Err(Stop::Zero(Obstacle::Clique(v)));
        }
        let mut search = Search::new(problem);
        let mut tally = vec![0_u64; k + 1];
        let mut colorings = Vec::new();
        while let Some(last) = search.next_coloring(budget)? {
            if last.branchings > PLENTY || colorings.len() > budget.bytes.min(1 << 27) / 8 {
                return Err(Stop::OverBudget);
            }
            tally[last.used as usize] += 1;
            colorings.extend_from_slice(if budget.is_for_sampling {
                &search.coloring
            } else {
                &[]
            });
        }
        let renamings = |used: usize| {
            (0..used).filter(|_| !problem.has_lists()).map(|i| k - i).product::<BigUint>()
        };
        let found = || (0..=k).filter(|&used| tally[used] > 0);
        let count = found().map(|used| renamings(used) * tally[used]).sum();
        Ok(Self { count, colorings, most: found().next_back().unwrap_or(0) as u32 })
    }

    pub(super) fn sample(&self, problem: &Problem, rng: &mut Stream) -> Vec<Color> {
        let (n, k) = (problem.vertices(), problem.colors());
        let pick = |rng: &mut Stream| {
            &self.colorings[n * rng.random_range(0..self.colorings.len() / n)..][..n]
        };
        if problem.has_lists() {
            return pick(rng).to_vec();
        }
        // One with u colours has k!/(k − u)! renamings, so it is kept in proportion to 1/(k − u)!.
        loop {
            let coloring = pick(rng);
            let used = coloring.iter().max().map_or(0, |last| last + 1);
            if (k - self.most + 1..=k - used).all(|unused| rng.random_range(0..unused) == 0) {
                let names = index::sample(rng, k as usize, used as usize);
                return coloring
                    .iter()
                    .map(|&color| names.index(color as usize) as Color)
                    .collect();
            }
        }
    }
}

/// A vertex of a clique on more than k vertices, if growing one greedily from some hub finds it.
fn overfull_clique(problem: &Problem, observer: &dyn Observer) -> Option<usize> {
    const STARTS: usize = 200;
    let k = problem.colors() as usize;
    let mut hubs: Vec<usize> =
        (0..problem.vertices()).filter(|&v| problem.degree(v) >= k).collect();
    hubs.sort_by_key(|&v| std::cmp::Reverse(problem.degree(v)));
    hubs.into_iter().take(STARTS).take_while(|_| !observer.cancelled()).find(|&start| {
        let mut candidates: Vec<usize> = problem.neighbours(start).collect();
        (0..k).all(|_| {
            let next = candidates.iter().copied().max_by_key(|&u| problem.degree(u));
            next.inspect(|&next| candidates.retain(|&u| problem.are_adjacent(next, u))).is_some()
        })
    })
}

/// A vertex on the path of the search.
#[derive(Clone, Copy)]
struct Frame {
    vertex: usize,
    /// The colours used by the path up to here.
    used: u32,
    /// The product of the numbers of choices up to here.
    branchings: f64,
}

/// DSATUR (Brélaz 1979, doi:10.1145/359094.359101): always colour a vertex with the fewest choices.
struct Search<'a> {
    problem: &'a Problem,
    coloring: Vec<Color>,
    /// For each uncoloured vertex and colour, the reasons why it cannot be taken.
    bans: Vec<u32>,
    choices: Vec<u32>,
    /// Vertices that fell to one choice or none. They spare a scan, and may be out of date.
    forced: Vec<usize>,
    path: Vec<Frame>,
    is_new: bool,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem) -> Self {
        let (n, k) = (problem.vertices(), problem.colors());
        let bans = (0..n)
            .flat_map(|v| (0..k).map(move |color| u32::from(!problem.list(v).contains(color))))
            .collect();
        let choices = (0..n).map(|v| problem.list(v).len() as u32).collect();
        Self {
            problem,
            coloring: vec![NONE; n],
            bans,
            choices,
            forced: Vec::new(),
            path: Vec::new(),
            is_new: true,
            work: 0,
        }
    }

    /// Goes on to the next colouring, and returns the end of its path.
    fn next_coloring(&mut self, budget: Budget) -> Result<Option<Frame>, Stop> {
        let (k, is_symmetric) = (self.problem.colors(), !self.problem.has_lists());
        let mut descends = std::mem::take(&mut self.is_new);
        for turn in 0_u64.. {
            // In a large graph a single turn may scan every vertex.
            if turn % 1024 == 0 || self.coloring.len() > 1 << 16 {
                budget.observer.check()?;
            }
            if self.work as f64 > budget.work {
                break;
            }
            let vertex = if descends {
                Some(self.pick())
            } else {
                self.path.pop().map(|frame| frame.vertex)
            };
            let Some(vertex) = vertex else { return Ok(None) };
            let before = self.path.last().map_or((0, 1.0), |frame| (frame.used, frame.branchings));
            let first = self.coloring[vertex].wrapping_add(1);
            if !descends {
                self.paint(vertex, NONE);
            }
            // Colours that are still unused are all alike, so only the first of them is tried.
            let end = if is_symmetric { k.min(before.0 + 1) } else { k };
            let color =
                (first..end).find(|&color| self.bans[vertex * k as usize + color as usize] == 0);
            descends = color.is_some();
            if let Some(color) = color {
                let branchings = before.1 * f64::from(self.choices[vertex] - (k - end));
                self.paint(vertex, color);
                self.path.push(Frame { vertex, used: before.0.max(color + 1), branchings });
                if self.path.len() == self.coloring.len() {
                    return Ok(self.path.last().copied());
                }
            }
        }
        Err(Stop::OverBudget)
    }

    fn pick(&mut self) -> usize {
        while let Some(v) = self.forced.pop() {
            if self.coloring[v] == NONE && self.choices[v] <= 1 {
                return v;
            }
        }
        self.work += self.coloring.len() / 4;
        let uncolored = (0..self.coloring.len()).filter(|&v| self.coloring[v] == NONE);
        uncolored
            .min_by_key(|&v| (self.choices[v], std::cmp::Reverse(self.problem.degree(v))))
            .unwrap_or(0)
    }

    /// Colours a vertex, or with `NONE` undoes the last colouring.
    fn paint(&mut self, v: usize, color: Color) {
        let (k, changed) = (self.problem.colors() as usize, color.min(self.coloring[v]) as usize);
        self.coloring[v] = color;
        self.work += 2 + self.problem.degree(v) / 2;
        for u in self.problem.neighbours(v).filter(|&u| self.coloring[u] == NONE) {
            let bans = &mut self.bans[u * k + changed];
            if color == NONE {
                *bans -= 1;
                self.choices[u] += u32::from(*bans == 0);
            } else {
                *bans += 1;
                self.choices[u] -= u32::from(*bans == 1);
                self.forced.extend((*bans == 1 && self.choices[u] <= 1).then_some(u));
            }
        }
    }
}
