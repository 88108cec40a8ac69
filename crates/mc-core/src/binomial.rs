//! Deviations of a frequency, from Chernoff's bound P(frequency ≥ q) ≤ exp(−n·KL(q ‖ p)).
//!
//! Unlike the normal approximation, it holds at every n and p.

/// The Kullback–Leibler divergence between coins.
fn divergence(q: f64, p: f64) -> f64 {
    let term = |q: f64, p: f64| if q == 0.0 { 0.0 } else { q * (q / p).ln() };
    term(q, p) + term(1.0 - q, 1.0 - p)
}

/// The point between `inside` and `end` where `divergence` first makes the tail that small.
fn reach(
    mut inside: f64,
    mut end: f64,
    trials: u64,
    tail: f64,
    divergence: impl Fn(f64) -> f64,
) -> f64 {
    for _ in 0..60 {
        let middle = (inside + end) / 2.0;
        *(if trials as f64 * divergence(middle) <= -tail.ln() { &mut inside } else { &mut end }) =
            middle;
    }
    end
}

/// The range of a frequency among independent trials of probability `p`. It falls out of each end
/// with probability at most `tail`.
pub fn frequency_range(p: f64, trials: u64, tail: f64) -> [f64; 2] {
    [0.0, 1.0].map(|end| reach(p, end, trials, tail, |q| divergence(q, p)))
}

/// Confidence bounds for a probability. Each is wrong with probability at most `tail`.
pub fn probability_range(hits: u64, trials: u64, tail: f64) -> [f64; 2] {
    let q = hits as f64 / trials.max(1) as f64;
    [0.0, 1.0].map(|end| reach(q, end, trials, tail, |p| divergence(q, p)))
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, DiscreteCDF};

    use super::*;

    #[test]
    fn ranges_hold_against_the_exact_tails_and_are_not_much_wider() {
        for (p, n) in [(0.5, 1000), (0.01, 20_000), (0.95, 2000)] {
            let (exact, [low, high]) = (Binomial::new(p, n).unwrap(), frequency_range(p, n, 1e-5));
            for tail in [exact.cdf((low * n as f64) as u64), exact.sf((high * n as f64) as u64)] {
                assert!((1e-7..1e-5).contains(&tail), "{tail}");
            }
        }
    }

    #[test]
    fn no_hits_give_the_rule_of_three() {
        let [low, high] = probability_range(0, 1000, 0.05);
        assert!(low == 0.0 && (high - (1.0 - 0.05_f64.powf(0.001))).abs() < 1e-12);
        assert!(frequency_range(0.0, 1000, 0.05)[1] < 1e-12);
    }
}
