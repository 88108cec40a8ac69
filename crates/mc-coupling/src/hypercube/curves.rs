//! Exact distances and meeting probabilities on the hypercube.
//!
//! The textbook formulas for the meeting probabilities alternate in sign and lose every digit for
//! large n. These follow two small chains instead, in which nothing is subtracted: the weight of the
//! corner, and the number of coordinates not yet chosen.

use statrs::function::factorial::ln_binomial;

use super::Hypercube;

/// The state of convergence at one time. By symmetry it is the same from every corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    /// The total variation from the uniform law, to within about 10⁻¹⁶·n.
    pub total_variation: f64,
    /// The relative pointwise distance: Σ C(n, j)(1 − j/n)ᵗ over j ≥ 1.
    pub relative_pointwise: f64,
    /// The chance that copies with shared noise differ, from opposite corners.
    pub apart_from_opposite: f64,
    /// The same chance when one copy starts uniform.
    pub apart_from_uniform: f64,
    /// The law of the Hamming distance from the start.
    pub weights: Vec<f64>,
}

impl Hypercube {
    /// The curves at times 0, 1, 2, …. Each step costs O(n).
    pub fn curves(&self) -> impl Iterator<Item = Curves> + use<> {
        let (n, size) = (self.dimension(), f64::from(self.dimension));
        let ln_counts: Vec<f64> = (0..=n as u64).map(|j| ln_binomial(n as u64, j)).collect();
        let uniform: Vec<f64> = ln_counts.iter().map(|ln| (ln - size * 2_f64.ln()).exp()).collect();
        let at = |place: usize| (0..=n).map(|j| f64::from(j == place)).collect::<Vec<f64>>();
        let step = move |(weights, unchosen): &(Vec<f64>, Vec<f64>)| {
            let (share, mass) =
                (|j: usize| j as f64 / size, |law: &[f64], j: usize| *law.get(j).unwrap_or(&0.0));
            let weight = |w: usize| {
                (weights[w]
                    + mass(weights, w.wrapping_sub(1)) * share(n + 1 - w)
                    + mass(weights, w + 1) * share(w + 1))
                    / 2.0
            };
            let left = |j: usize| unchosen[j] * share(n - j) + mass(unchosen, j + 1) * share(j + 1);
            Some(((0..=n).map(weight).collect(), (0..=n).map(left).collect()))
        };
        std::iter::successors(Some((at(0), at(n))), step).enumerate().map(
            move |(t, (weights, unchosen))| {
                let ln_power =
                    |j: usize| if t == 0 { 0.0 } else { t as f64 * (-(j as f64) / size).ln_1p() };
                Curves {
                    total_variation: weights
                        .iter()
                        .zip(&uniform)
                        .map(|(p, q)| (p - q).abs() / 2.0)
                        .sum(),
                    relative_pointwise: (1..=n).map(|j| (ln_counts[j] + ln_power(j)).exp()).sum(),
                    apart_from_opposite: unchosen[1..].iter().sum(),
                    apart_from_uniform: unchosen
                        .iter()
                        .zip(0..)
                        .map(|(p, j)| p * (1.0 - 0.5_f64.powi(j)))
                        .sum(),
                    weights,
                }
            },
        )
    }
}
