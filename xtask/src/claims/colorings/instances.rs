//! Small problems, and their uniform law.

use mc_colorings::{Color, Problem, ProblemError};
use mc_core::verify::Trial;
use rapidmix_tests::{Graph, all_colorings};

/// A square whose lists differ, with more than twice as many colours as neighbours.
pub(super) fn listed_square() -> Result<Problem, ProblemError> {
    with_lists(Graph::cycle(4).with_colors(6))
}

pub(super) fn with_lists(problem: Problem) -> Result<Problem, ProblemError> {
    problem.with_list(0, 0..5)?.with_list(1, 1..6)?.with_list(2, [0, 1, 3, 4, 5])
}

/// Checks that draws are within a total variation `distance` of uniform.
pub(super) fn expect_uniform(
    trial: &mut Trial,
    label: &str,
    distance: f64,
    problem: &Problem,
    draws: Vec<Vec<Color>>,
) {
    let all = all_colorings(problem);
    let mass = 1.0 / all.len() as f64;
    trial.law_within(label, distance, all.into_iter().map(|coloring| (coloring, mass)), draws);
}
