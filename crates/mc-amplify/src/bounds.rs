//! The theorems behind the plans.
//!
//! Throughout, μ is the share of seeds that are bad, and L bounds the eigenvalues of the transition
//! between one sample and the next. L = 0 is independent sampling.

use std::f64::consts::LN_2;

use statrs::function::factorial::ln_binomial;

/// H = μ + L(1 − μ). All of t samples are bad with probability at most μH^(t−1) (Ajtai, Komlós and
/// Szemerédi).
pub fn one_sided_rate(mu: f64, l: f64) -> f64 {
    mu + l * (1.0 - mu)
}

/// R = √((μ + L(1 − μ))(1 − μ + Lμ)) + (1 − L)√(μ(1 − μ)). For μ < ½, at least half of t samples are
/// bad with probability at most Rᵗ (León and Perron).
pub fn two_sided_rate(mu: f64, l: f64) -> f64 {
    (one_sided_rate(mu, l) * (1.0 - mu + l * mu)).sqrt() + (1.0 - l) * (mu * (1.0 - mu)).sqrt()
}

/// The rate r = 2γ²(1 − L)/(1 + L). The mean of t samples of a function with values in [0, 1] is too
/// high by γ with probability at most e^(−rt), and likewise too low.
pub fn chernoff_rate(gamma: f64, l: f64) -> f64 {
    2.0 * gamma * gamma * (1.0 - l) / (1.0 + l)
}

/// Cantelli's bound μ/(μ + (1 − μ)t), on all of t pairwise independent samples being bad.
pub fn pairwise_all_bad(mu: f64, trials: u64) -> f64 {
    mu / (mu + (1.0 - mu) * trials as f64)
}

/// Cantelli's bound on at least half of them being bad, for μ < ½.
pub fn pairwise_half_bad(mu: f64, trials: u64) -> f64 {
    let variance = mu * (1.0 - mu);
    variance / (variance + trials as f64 * (0.5 - mu).powi(2))
}

/// log₂ of the probability that at least half of t independent samples are bad, for μ < ½.
pub fn log2_independent_half_bad(mu: f64, trials: u64) -> f64 {
    if trials == 1 || mu == 0.0 {
        return mu.log2();
    }
    let (half, odds) = (trials.div_ceil(2), mu / (1.0 - mu));
    let ln_first =
        ln_binomial(trials, half) + half as f64 * mu.ln() + (trials - half) as f64 * (-mu).ln_1p();
    let terms = (half..trials).scan(1.0, |term, bad| {
        *term *= odds * (trials - bad) as f64 / (bad + 1) as f64;
        Some(*term)
    });
    // The margin covers the rounding of terms that grow as t ln t, and the terms that are left out.
    let margin = 1e-13 * trials as f64;
    (ln_first + terms.take_while(|&term| term > 1e-18).sum::<f64>().ln_1p() + margin) / LN_2
}

/// The least β with λ^β ≤ 1/10, which the classical rule takes between samples.
pub fn classical_stride(lambda: f64) -> u64 {
    (0.1_f64.ln() / lambda.ln()).ceil().max(1.0) as u64
}
