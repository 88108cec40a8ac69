//! A time average with control variates, fitted without bias.
//!
//! Each lane is corrected with coefficients fitted on the other lanes. They are independent of it,
//! so the correction has mean zero however few the samples.

use std::array::from_fn;

use mc_core::{Moments, Uncertainty};
use nalgebra::SMatrix;

use crate::walk::LANES;

pub(super) const CONTROLS: usize = 8;
/// The duration, and the controls.
const REGRESSORS: usize = CONTROLS + 1;

/// A batch: its duration, its controls, and the integral whose time average is sought.
pub(super) type Batch = SMatrix<f64, { REGRESSORS + 1 }, 1>;
type Products = SMatrix<f64, { REGRESSORS + 1 }, { REGRESSORS + 1 }>;

/// Sufficient statistics of the batches of each lane.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Regression {
    /// Batches in each lane.
    pub(super) batches: u64,
    sums: [Batch; LANES],
    products: [Products; LANES],
}

/// A corrected time average.
pub(super) struct Average {
    pub(super) value: f64,
    /// From the spread of the lanes.
    pub(super) across_chains: Uncertainty,
    /// From the spread of the batches, as if they were independent.
    pub(super) within_chains: Uncertainty,
}

impl Regression {
    pub(super) fn push(&mut self, batches: &[Batch; LANES]) {
        self.batches += 1;
        for (lane, batch) in batches.iter().enumerate() {
            self.sums[lane] += batch;
            self.products[lane] += batch * batch.transpose();
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.batches += other.batches;
        self.sums = from_fn(|lane| self.sums[lane] + other.sums[lane]);
        self.products = from_fn(|lane| self.products[lane] + other.products[lane]);
    }

    pub(super) fn average(&self) -> Average {
        let all: Products = self.products.iter().sum();
        let contrasts: [Batch; LANES] = from_fn(|lane| contrast(&(all - self.products[lane])));
        let lanes: Moments = self
            .sums
            .iter()
            .zip(&contrasts)
            .map(|(sum, contrast)| sum.dot(contrast) / sum[0])
            .collect();
        let squared_residuals =
            self.products.iter().zip(contrasts).map(|(products, mut residual)| {
                residual[0] = -lanes.mean();
                residual.dot(&(products * residual)).max(0.0)
            });
        let duration: f64 = self.sums.iter().map(|sum| sum[0]).sum();
        let variance = squared_residuals.sum::<f64>() / (duration * duration);
        let within_chains = Uncertainty::new(variance, (self.batches * LANES as u64) as f64);
        Average { value: lanes.mean(), across_chains: lanes.uncertainty(), within_chains }
    }
}

/// The weights that turn a batch into its integral less the fitted multiple of the controls.
fn contrast(products: &Products) -> Batch {
    let mut normal = products.fixed_view::<REGRESSORS, REGRESSORS>(0, 0).into_owned();
    // The ridge copes with controls that are dependent, or zero for want of reflections.
    normal.set_diagonal(&normal.diagonal().map(|entry| entry * (1.0 + 1e-9) + 1e-30));
    let load = products.fixed_view::<REGRESSORS, 1>(0, REGRESSORS);
    let fit = normal.cholesky().map(|factor| factor.solve(&load)).unwrap_or_default();
    Batch::from_fn(|k, _| match k {
        0 => 0.0,
        REGRESSORS => 1.0,
        _ => -fit[k],
    })
}
