//! Predictions of the size of a table, and of the work to fill it.

use super::classes::Classes;
use super::order::Step;
use crate::Problem;

/// The cost of an addition after this many eliminations, in visits to an entry.
pub(super) fn addition(problem: &Problem, eliminated: usize) -> f64 {
    1.0 + eliminated as f64 * f64::from(problem.colors()).log2() / 512.0
}

/// About the memory of the integers in all tables. Each grows with the vertices eliminated below it.
pub(super) fn kept_bytes(problem: &Problem, steps: &[Step]) -> f64 {
    let mut bits = vec![0.0; problem.vertices()];
    let bytes = |step: &Step| {
        let own = bits[step.vertex] + (problem.list(step.vertex).len() as f64 - 1.0).log2();
        step.scope.last().into_iter().for_each(|&next| bits[next as usize] += own);
        step.patterns * own / 8.0
    };
    steps.iter().map(bytes).sum()
}

/// About how many proper patterns the scope has, without the vertex and with it.
pub(super) fn patterns(
    problem: &Problem,
    classes: &Classes,
    scope: &[u32],
    vertex: usize,
) -> [f64; 2] {
    // `ways[b]` counts the patterns with b colours. With lists, all are taken to differ.
    let (mut ways, mut placed, mut totals) = (vec![1.0], Vec::new(), [1.0; 2]);
    for v in scope.iter().map(|&u| u as usize).chain([vertex]) {
        // Neighbours in a clique rule out a colour each, and the others do so by chance.
        let (mut clique, mut others) = (Vec::new(), 0);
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
            ways[0] *= free(labels).max(1.0);
        } else {
            ways.extend((ways.len() <= problem.colors() as usize).then_some(0.0));
            (0..ways.len()).rev().for_each(|b| {
                ways[b] = ways[b] * free(b) + b.checked_sub(1).map_or(0.0, |fewer| ways[fewer])
            });
        }
        placed.push(v);
        totals = [totals[1], ways.iter().sum()];
    }
    totals
}
