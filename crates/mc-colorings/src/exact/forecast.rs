//! Predictions of the size of a table of colour patterns, and of the work to fill it.

use mc_graph::elimination::{Cost, Forecast, Step};

use super::classes::Classes;
use super::trie::MAX_WIDTH;
use crate::Problem;

/// The least that an entry of a table is charged.
const ENTRY_BYTES: f64 = 24.0;
/// The work of setting up a join, in visits to an entry.
const JOIN_WORK: f64 = 200.0;
/// Adding integers of this many bits takes as long as a visit.
const BITS_PER_VISIT: f64 = 512.0;

/// The cost of tables that have an entry for each proper pattern of colours.
pub(super) struct Patterns<'a> {
    pub(super) problem: &'a Problem,
    pub(super) classes: &'a Classes,
}

impl Cost for Patterns<'_> {
    const MAX_WIDTH: usize = MAX_WIDTH;

    fn forecast(&self, vertex: usize, scope: &[u32], eliminated: usize) -> Forecast {
        let [entries, terms] = self.proper_patterns(scope, vertex);
        // An entry is written once and read once.
        let work = JOIN_WORK + (2.0 * entries + terms) * self.addition(eliminated);
        Forecast { entries, bytes: ENTRY_BYTES * entries, work }
    }

    /// The patterns of vertices that no edge joins: partitions into at most k parts.
    fn entries_by_width(&self) -> impl Iterator<Item = f64> {
        let mut by_colors = vec![0.0; 1 + MAX_WIDTH.min(self.problem.colors() as usize)];
        by_colors[0] = 1.0;
        std::iter::repeat_with(move || {
            let total = by_colors.iter().sum();
            add_vertex(&mut by_colors, |used| used as f64);
            total
        })
    }

    fn least_work(&self) -> f64 {
        let n = self.problem.vertices();
        n as f64 * self.addition(n / 2)
    }
}

impl Patterns<'_> {
    /// The work of an addition after this many eliminations, each of which lengthens the integers.
    fn addition(&self, eliminated: usize) -> f64 {
        1.0 + eliminated as f64 * f64::from(self.problem.colors()).log2() / BITS_PER_VISIT
    }

    /// About how many proper patterns the scope has, without the vertex and with it.
    fn proper_patterns(&self, scope: &[u32], vertex: usize) -> [f64; 2] {
        let Self { problem, classes } = self;
        // With lists, patterns are not told apart by their number of colours.
        let mut by_colors = vec![1.0];
        let mut placed = Vec::new();
        let mut totals = [1.0; 2];
        for v in scope.iter().map(|&u| u as usize).chain([vertex]) {
            // Neighbours in a clique rule out a colour each, and the others do so by chance.
            let mut clique = Vec::new();
            let mut others = 0;
            for &u in placed.iter().filter(|&&u| problem.are_adjacent(v, u)) {
                if clique.iter().all(|&w| problem.are_adjacent(u, w)) {
                    clique.push(u)
                } else {
                    others += 1
                }
            }
            let free = |colors: usize| {
                colors.saturating_sub(clique.len()) as f64
                    * (1.0 - 1.0 / colors.max(1) as f64).powi(others)
            };
            if classes.count() > 1 {
                let labels = |class| classes.members(class).len().min(1 + placed.len() / 2);
                let labels: usize = classes.within(problem.list(v)).map(labels).sum();
                by_colors[0] *= free(labels).max(1.0);
            } else {
                by_colors.extend((by_colors.len() <= problem.colors() as usize).then_some(0.0));
                add_vertex(&mut by_colors, free);
            }
            placed.push(v);
            totals = [totals[1], by_colors.iter().sum()];
        }
        totals
    }
}

/// Stirling's recurrence on the patterns with each number of colours: one more vertex takes a new colour,
/// or one of the `free(used)` old ones that it may.
fn add_vertex(by_colors: &mut [f64], free: impl Fn(usize) -> f64) {
    for used in (0..by_colors.len()).rev() {
        let with_new_color = used.checked_sub(1).map_or(0.0, |fewer| by_colors[fewer]);
        by_colors[used] = by_colors[used] * free(used) + with_new_color;
    }
}

/// About the memory of the integers in all tables. Each grows with the vertices eliminated below it.
pub(super) fn kept_bytes(problem: &Problem, steps: &[Step]) -> f64 {
    let mut bits = vec![0.0; problem.vertices()];
    let bytes = |step: &Step| {
        let own = bits[step.vertex] + (problem.list(step.vertex).len() as f64 - 1.0).log2();
        step.scope.last().into_iter().for_each(|&next| bits[next as usize] += own);
        step.forecast.entries * own / 8.0
    };
    steps.iter().map(bytes).sum()
}
