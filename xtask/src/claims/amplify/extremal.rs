//! The plans on the chain that makes their bounds tight.
//!
//! A plan knows only a bound L on the eigenvalues between samples. A small Margulis graph is far
//! better than that, and would forgive a wrong formula. The chain that keeps its state with
//! probability L, and otherwise draws a fresh one, is the worst case (León and Perron 2004,
//! doi:10.1214/105051604000000170).

use mc_amplify::Scheme::{ClassicalWalk, Walk};
use mc_amplify::{MeanPlan, Plan, Probability};
use mc_core::verify::Relation::{AtMost, Equal};
use mc_core::verify::{Outcome, Trial};

use super::seeds::{BITS, SEEDS, specifications};

/// The bound of Jimbo and Maruoka on one step, 5√2/8.
const LAMBDA: f64 = 5.0 * std::f64::consts::SQRT_2 / 8.0;

/// A stationary chain on a good and a bad state.
struct Sticky {
    /// The mass μ of the bad state.
    bad: f64,
    /// The second eigenvalue L.
    stays: f64,
}

impl Sticky {
    fn new(bad: f64, stride: u32) -> Self {
        Self { bad, stays: LAMBDA.powf(stride.into()) }
    }

    /// The probability that at least `fatal` of the samples are bad.
    fn tail(&self, samples: usize, fatal: usize) -> f64 {
        // By the number of bad samples so far, the masses of the good and the bad state.
        let mut masses = vec![[1.0 - self.bad, self.bad]];
        for _ in 0..samples {
            let mut next = vec![[0.0; 2]; masses.len() + 1];
            for (count, [good, bad]) in masses.into_iter().enumerate() {
                // Subnormal numbers are slow, and far too small to matter.
                if good + bad > 1e-200 {
                    let fresh = (1.0 - self.stays) * (good + bad);
                    next[count][0] = self.stays * good + fresh * (1.0 - self.bad);
                    next[count + 1][1] = self.stays * bad + fresh * self.bad;
                }
            }
            masses = next;
        }
        masses[fatal..].iter().flatten().sum()
    }

    /// The largest ‖pBW‖/‖p‖, where W keeps only the bad state.
    fn norm_into_bad(&self) -> f64 {
        (self.bad + self.stays.powi(2) * (1.0 - self.bad)).sqrt()
    }
}

pub(super) fn plans_hold(trial: &mut Trial) -> Outcome {
    let stride = ClassicalWalk.stride().ok_or("no stride")?;
    let norm = Sticky::new(0.01, stride).norm_into_bad();
    trial.computed("‖pBW‖/‖p‖ at the stride of the 7k rule", AtMost, [(stride.into(), 0.2, norm)]);

    for (stride, bad) in [(1, 64), (6, 256), (20, 400)] {
        let chain = Sticky::new(bad as f64 / SEEDS as f64, stride);
        let [one_sided, two_sided] = specifications(bad)?;
        for (label, specification, relation, share) in
            [("all", one_sided, Equal, 1), ("half", two_sided, AtMost, 2)]
        {
            let mut values = Vec::new();
            for trials in [2, 5, 20, 60, 200] {
                let plan = Plan::with_trials(specification, Walk { stride }, trials as u64)?;
                let exact = chain.tail(trials, trials.div_ceil(share));
                values.push((trials as f64, plan.error_bound().log2(), exact.log2()));
            }
            trial.computed(&format!("log₂ P({label} bad), β = {stride}"), relation, values);
        }
    }

    const TOLERANCE: f64 = 0.2;
    let target = Probability::new(1e-9)?;
    let mut misses = Vec::new();
    for stride in [1, 3, 6, 12, 30] {
        let trials = MeanPlan::new(BITS, TOLERANCE, target, stride)?.trials() as usize;
        let too_many = ((0.5 + TOLERANCE) * trials as f64).ceil() as usize;
        let either_side = 2.0 * Sticky::new(0.5, stride).tail(trials, too_many);
        misses.push((stride.into(), target.log2(), either_side.log2()));
    }
    trial.computed("log₂ P(a mean misses), by β", AtMost, misses);
    Ok(())
}
