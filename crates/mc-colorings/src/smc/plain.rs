//! The proposal that takes any free colour with equal probability, in time that k does not affect.

use mc_core::Stream;
use mc_core::smc::LANES;

use super::batch::Batch;
use crate::Problem;

/// Each vertex has a row, which holds its colour.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Plain {
    /// With its vertices numbered in the order of colouring.
    problem: Problem,
}

impl Plain {
    pub(super) fn new(problem: &Problem, order: &[u32]) -> Self {
        let mut places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &v)| places[v as usize] = place);
        Self { problem: Problem::gather([(problem, places)]) }
    }

    /// Colours some vertices in one batch.
    pub(super) fn advance(&self, Batch { steps, weights, rows, colors }: Batch, rng: &mut Stream) {
        // Choices are below 2³², so a product of this many fits in an `f64`.
        const SAFE_FACTORS: usize = 30;
        let mut products = [1.0_f64; LANES];
        let mut log2_gains = [0.0; LANES];
        let mut taken = Vec::new();
        for v in steps.clone() {
            let list = self.problem.list(v);
            for (lane, product) in products.iter_mut().enumerate() {
                taken.clear();
                taken.extend(
                    self.problem.neighbours(v).take_while(|&u| u < v).map(|u| rows[u].0[lane]),
                );
                list.restrict(&mut taken);
                rows[v].0[lane] = list.random_outside(&taken, rng).unwrap_or(0);
                *product *= (list.len() - taken.len()) as f64;
                if v % SAFE_FACTORS == 0 || v + 1 == steps.end {
                    log2_gains[lane] += std::mem::replace(product, 1.0).log2();
                }
            }
        }
        weights.multiply(log2_gains);
        if let Some(colors) = colors {
            colors[steps.clone()].copy_from_slice(&rows[steps]);
        }
    }
}
