//! Finite chains, from files and from the library, against closed forms.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod cli;
mod convergence;
mod structure;

use mc_core::finite::FiniteChain;

/// The chain in which each state has these `(to, weight)` ways out.
fn chain<const N: usize>(
    states: usize,
    ways_out: impl Fn(usize) -> [(usize, f64); N],
) -> FiniteChain {
    let entries: Vec<_> =
        (0..states).flat_map(|i| ways_out(i).map(|(j, weight)| (i, j, weight))).collect();
    FiniteChain::from_weights(states, &entries).unwrap()
}

/// Steps along a path, up with this probability, and stays where it would fall off.
fn path(states: usize, up: f64) -> FiniteChain {
    chain(states, |i| [((i + 1).min(states - 1), up), (i.saturating_sub(1), 1.0 - up)])
}

/// Climbs with this probability, and else falls back to 0. It is not reversible.
fn streak(states: usize, up: f64) -> FiniteChain {
    chain(states, |i| [((i + 1) % states, up), (0, 1.0 - up)])
}
