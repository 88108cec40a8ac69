//! Counting and sampling colourings, through the library and the binary.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod chains;
mod cli;
mod counting;
mod families;
mod phases;
mod sampling;

use mc_colorings::Problem;
use rand::RngExt;
use rapidmix_tests::Graph;

/// A small problem of any density. Two in three have lists, which may pin or be empty.
fn small_problem(seed: u64) -> Problem {
    let mut rng = mc_core::stream(seed, 1);
    let (n, k) = (rng.random_range(0..10), rng.random_range(1..6));
    let mut problem = Graph::random(n, rng.random_range(0.1..0.7), seed).with_colors(k);
    for v in 0..n {
        if rng.random_bool([0.0, 0.15, 0.8][seed as usize % 3]) {
            problem =
                problem.with_list(v, (0..k).filter(|_| rng.random_bool(0.75))).expect("it fits");
        }
    }
    problem
}
