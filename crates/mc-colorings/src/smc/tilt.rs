//! The weights by which a phase steers the look-ahead.
//!
//! An uncoloured vertex weighs each colour by the probability that its uncoloured neighbours leave it
//! free, according to their messages. The forecast is then Bethe's approximation to the number of
//! completions within the phase (Lindsten, Helske and Vihola 2018, arXiv:1901.02374).

use std::ops::Range;

use mc_core::{Cancelled, Observer};

use super::lookahead::Lookahead;
use crate::STRETCH;
use crate::phase::{Atlas, Choice};

/// The least weight, where the greatest is 1. It survives being added to 1 in an `f32`, so every
/// colouring keeps a chance.
const LEAST_WEIGHT: f32 = 1e-6;
/// The least that is remembered of a weight that may rise again.
const FAINTEST: f32 = 1e-30;

/// Tables of k weights.
pub(super) struct Tilt {
    weights: Vec<f32>,
    /// Empty for a step that is not steered.
    steps: Vec<Range<usize>>,
}

impl Tilt {
    pub(super) fn new(
        atlas: &Atlas,
        choices: &[Choice],
        order: &[u32],
        lookahead: &Lookahead,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let (problem, k) = (&atlas.problem, atlas.problem.colors() as usize);
        let is_steered = |v: u32| atlas.is_steered(choices, v as usize);
        let mut tilt = Self { weights: Vec::new(), steps: vec![0..0; order.len()] };
        if !order.iter().any(|&v| is_steered(v)) {
            return Ok(tilt);
        }
        // From the last step to the first, each vertex adds its messages to the weights of its neighbours.
        let mut current = vec![FAINTEST; order.len() * k];
        for (v, weights) in current.chunks_mut(k).enumerate() {
            problem.list(v).iter().for_each(|color| weights[color as usize] = 1.0);
        }
        // The greatest weight of a vertex, times its scale, is 1.
        let mut scales = vec![1.0; order.len()];
        for (step, &v) in order.iter().enumerate().rev() {
            if step % STRETCH == 0 {
                observer.check()?;
            }
            let heads = lookahead.heads(step);
            if !is_steered(v) && !heads.iter().any(|&u| is_steered(u)) {
                continue;
            }
            let start = tilt.weights.len();
            tilt.weights.resize(start + (1 + 2 * heads.len()) * k, 0.0);
            tilt.steps[step] = start..tilt.weights.len();
            let mut record = |table: usize, u: u32, current: &[f32], scales: &[f32]| {
                let (weights, scale) = (&current[u as usize * k..][..k], scales[u as usize]);
                for (entry, weight) in tilt.weights[start + table * k..].iter_mut().zip(weights) {
                    *entry = (weight * scale).max(LEAST_WEIGHT);
                }
            };
            record(0, v, &current, &scales);
            heads
                .iter()
                .enumerate()
                .for_each(|(link, &u)| record(1 + 2 * link, u, &current, &scales));
            if is_steered(v) {
                atlas.send(choices, v as usize, |u, message| {
                    scales[u] = multiply(&mut current[u * k..][..k], scales[u], message.rooms());
                });
            }
            heads
                .iter()
                .enumerate()
                .for_each(|(link, &u)| record(2 + 2 * link, u, &current, &scales));
        }
        Ok(tilt)
    }

    /// The table of the vertex of a step, and then two for each uncoloured neighbour: without the
    /// message of that vertex, and with it.
    pub(super) fn tables(&self, step: usize) -> Option<&[f32]> {
        Some(&self.weights[self.steps[step].clone()]).filter(|tables| !tables.is_empty())
    }
}

/// Multiplies some weights by their factors and by a scale, and returns the next scale.
fn multiply(weights: &mut [f32], scale: f32, factors: impl Iterator<Item = f32>) -> f32 {
    // Positive floats are in the order of their bits, whose maximum is quicker to find.
    let mut greatest = 0;
    for (weight, factor) in weights.iter_mut().zip(factors) {
        *weight = (*weight * scale).max(FAINTEST) * factor;
        greatest = greatest.max(weight.to_bits());
    }
    f32::from_bits(greatest).recip()
}
