//! The proposal that takes any free colour with equal probability, in time that k does not affect.

use mc_core::Stream;

use super::population::{Batch, LANES};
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
        let (mut products, mut log2_gains, mut taken) =
            ([1.0_f64; LANES], [0.0; LANES], Vec::new());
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
        for wide in [&mut weights.weight, &mut weights.guide] {
            for (lane, gain) in log2_gains.iter().enumerate() {
                let log2 = f64::from(wide.mantissa[lane]).log2() + gain;
                let whole = if log2.is_finite() { log2.floor() } else { 0.0 };
                wide.mantissa[lane] = (log2 - whole).exp2() as f32;
                wide.exponent[lane] = wide.exponent[lane].wrapping_add(whole as i32);
            }
        }
        if let Some(colors) = colors {
            colors[steps.clone()].copy_from_slice(&rows[steps]);
        }
    }
}
