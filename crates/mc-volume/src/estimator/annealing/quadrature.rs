//! Gauss–Legendre quadrature over β, with an allowance for its error.
//!
//! In t = ln(β + 0.18) the integrand of a rounded body is smooth, and the error falls geometrically
//! with the number of nodes.

use gauss_quad::GaussLegendre;
/// Nodes are spaced in ln(β + `OFFSET`): evenly below it, and geometrically above.
const OFFSET: f64 = 0.18;
/// The share of the requested error that quadrature is designed to use.
const SHARE: f64 = 0.01;
/// Fewer nodes leave no coefficients to judge the error by, and with more it is below any request.
const MIN_NODES: usize = 6;
const MAX_NODES: usize = 24;
/// A Legendre coefficient counts only by what it has beyond this many of its standard errors.
const NOISE: f64 = 5.0;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Place {
    pub(super) beta: f64,
    pub(super) weight: f64,
    /// The node on [−1, 1].
    abscissa: f64,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Quadrature {
    nodes: Vec<Place>,
    design_error: f64,
}

impl Quadrature {
    /// A rule on [0, `top`], in increasing order of β, that errs by a small share of `tolerance`.
    pub(super) fn new(d: usize, top: f64, tolerance: f64) -> Self {
        if top == 0.0 {
            return Self { nodes: Vec::new(), design_error: 0.0 };
        }
        // The tests check this bound on the extreme log-concave laws: uniform and exponential.
        let design_error = |n: usize| d as f64 * 10_f64.powf(-0.4 * n as f64 - 1.5);
        let n = (MIN_NODES..MAX_NODES)
            .find(|&n| design_error(n) <= SHARE * tolerance)
            .unwrap_or(MAX_NODES);
        let half_range = (top / OFFSET).ln_1p() / 2.0;
        let place = |(abscissa, weight): (f64, f64)| {
            let beta = OFFSET * (half_range * (1.0 + abscissa)).exp_m1();
            Place { beta, weight: weight * half_range * (beta + OFFSET), abscissa }
        };
        Self { nodes: gauss_legendre(n).map(place).collect(), design_error: design_error(n) }
    }

    pub(super) fn nodes(&self) -> &[Place] {
        &self.nodes
    }

    /// The allowance for a sum of weighted values, each with its variance: the design error, and
    /// more if the values are rougher than noise explains.
    ///
    /// The error of n nodes is about the Legendre coefficient of degree 2n. We extrapolate to it,
    /// geometrically, from those of degree 0 and about n.
    pub(super) fn error(&self, terms: &[(f64, f64)]) -> f64 {
        let Some(last) = terms.len().checked_sub(1) else { return 0.0 };
        let coefficient = |degree: usize| {
            let mut sum = 0.0;
            let mut variance = 0.0;
            for (term, place) in terms.iter().zip(&self.nodes) {
                let factor = (2 * degree + 1) as f64 * legendre(degree, place.abscissa);
                sum += factor * term.0;
                variance += factor * factor * term.1;
            }
            (sum.abs() - NOISE * variance.sqrt()).max(0.0)
        };
        let top = coefficient(last).max(coefficient(last - 1) / 3.0);
        self.design_error + top * top / terms.iter().map(|term| term.0).sum::<f64>()
    }
}

/// The Legendre polynomial Pₙ(x), by Bonnet's recurrence.
fn legendre(n: usize, x: f64) -> f64 {
    let next = |(current, previous), k: usize| {
        (((2 * k + 1) as f64 * x * current - k as f64 * previous) / (k + 1) as f64, current)
    };
    (0..n).fold((1.0, 0.0), next).0
}

/// Nodes and weights on [−1, 1], from left to right.
fn gauss_legendre(n: usize) -> impl Iterator<Item = (f64, f64)> {
    GaussLegendre::new(n.try_into().expect("a rule has a node")).into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum_and_allowance(rule: &Quadrature, term: impl Fn(&Place) -> f64) -> (f64, f64) {
        let terms: Vec<_> = rule.nodes().iter().map(|place| (term(place), 0.0)).collect();
        (terms.iter().map(|term| term.0).sum(), rule.error(&terms))
    }

    fn bisect(mut low: f64, mut high: f64, is_below: impl Fn(f64) -> bool) -> f64 {
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            *(if is_below(middle) { &mut low } else { &mut high }) = middle;
        }
        low
    }

    /// E x² under exp(−γx²/2 − λx) on [low, high], with λ such that E x = 0.
    fn marginal_variance(rule: &[(f64, f64)], [low, high]: [f64; 2], gamma: f64) -> f64 {
        let high = high.min(10.0 / gamma.sqrt());
        let moment = |lambda: f64, k: i32| -> f64 {
            let at = |x: f64| x.powi(k) * (-gamma * x * x / 2.0 - lambda * x).exp();
            rule.iter().map(|(t, w)| w * at(low + (high - low) * (1.0 + t) / 2.0)).sum()
        };
        let lambda = bisect(-1.0, 2.0, |lambda| moment(lambda, 1) > 0.0);
        moment(lambda, 2) / moment(lambda, 0)
    }

    /// E|z|²/2d for a large cube or simplex, which sees a Gaussian of precision γ = β/(1 + βEx²).
    fn integrand(rule: &[(f64, f64)], support: [f64; 2], beta: f64) -> f64 {
        let variance = |gamma| marginal_variance(rule, support, gamma);
        let gamma =
            bisect(0.0, beta.min(30.0), |gamma| gamma * (1.0 + beta * variance(gamma)) < beta);
        gamma * variance(gamma) / beta / 2.0
    }

    #[test]
    fn the_design_error_holds_for_large_cubes_and_simplices() {
        let rule: Vec<_> = gauss_legendre(64).collect();
        for support in [[-3_f64.sqrt(), 3_f64.sqrt()], [-1.0, 40.0]] {
            for d in [10, 100, 1000] {
                let integrate = |tolerance| {
                    let quadrature = Quadrature::new(d, d as f64, tolerance);
                    let term = |x: &Place| d as f64 * x.weight * integrand(&rule, support, x.beta);
                    let (sum, allowance) = sum_and_allowance(&quadrature, term);
                    (sum, quadrature.design_error, allowance)
                };
                let (truth, ..) = integrate(0.0);
                for tolerance in [0.3, 0.05, 0.003] {
                    let (sum, design, allowance) = integrate(tolerance);
                    assert!((sum - truth).abs() < design, "{support:?} {d} {tolerance}");
                    assert!(
                        allowance < 0.1 * tolerance,
                        "{support:?} {d} {tolerance}: {allowance}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_rough_integrand_gets_a_larger_allowance() {
        let quadrature = Quadrature::new(1, 50.0, 0.1);
        let (sum, allowance) = sum_and_allowance(&quadrature, |x| x.weight / (x.beta + 0.01));
        let error = (sum - 5001_f64.ln()).abs();
        assert!(quadrature.design_error < error && error < allowance);
    }
}
