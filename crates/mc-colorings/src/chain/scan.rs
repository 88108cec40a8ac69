//! The heat bath in systematic scan, and Dobrushin's bound on its mixing time.

use mc_core::distance::Distance;
use mc_core::{Enumerable, Kernel, Observer};
use rand::Rng;

use super::heat_bath::{outcomes, update};
use super::mixing::{MixingError, expect_epsilon, ln_total_variation};
use crate::{Color, Problem, STRETCH};

/// The sweeps for which Dobrushin's recursion is followed, before it is extrapolated.
const FOLLOWED: u64 = 12;
/// How long it is followed in the hope that it starts to shrink everywhere.
const PATIENCE: u64 = 100;
/// A sweep is taken to leave at least this share of an entry. That only raises the bound, and keeps the
/// ratios defined.
const LEAST_RATIO: f64 = 1e-3;
/// For k ≤ 2Δ, a slower decay of ln p in a sweep gives a bound that is too long to use.
const SLOWEST_DECAY: f64 = 1e-3;
/// Allowances for rounding, in the logarithms of the rate and of the sum.
const RATE_MARGIN: f64 = 1e-11;
const SUM_MARGIN: f64 = 1e-9;

/// One step is a sweep: a [heat-bath](crate::HeatBath) update of every vertex in order.
///
/// It reads memory in order and misses no vertex, so it is the quickest of the chains.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    pub(crate) problem: &'a Problem,
}

impl<'a> Scan<'a> {
    /// The chain on the colourings of a problem.
    pub fn new(problem: &'a Problem) -> Result<Self, MixingError> {
        Ok(Self { problem: problem.expect_chain()? })
    }

    /// The sweeps that are proved to bring any start within the lists to `epsilon` from uniform.
    ///
    /// Changing one neighbour moves the update of v by at most 1/(|L(v)| − deg v) in total variation.
    /// So coupled copies disagree at v with probability at most p(v), where p starts at 1 and
    ///
    /// ```text
    /// p(v) ← Σ p(u) / (|L(v)| − deg v),   over the neighbours u, at each update of v.
    /// ```
    ///
    /// Then TV ≤ Σ p(v). The recursion is linear and monotone, so once a sweep shrinks every entry by
    /// a factor r, each later one does. That is so for k > 2Δ, and for fewer colours where vertices of
    /// high degree have neighbours of low degree.
    pub fn mixing_time(
        &self,
        distance: Distance,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> Result<u64, MixingError> {
        let problem = self.problem;
        let ln_end = ln_total_variation(problem, distance, expect_epsilon(epsilon)?);
        let mut p = vec![1.0_f64; problem.vertices()];
        for sweeps in (1..=PATIENCE).take_while(|_| problem.slack(1) > 0) {
            let mut least = f64::INFINITY;
            let mut most = 0.0_f64;
            for v in 0..p.len() {
                if v % STRETCH == 0 {
                    observer.check()?;
                }
                let room = (problem.list(v).len() - problem.degree(v)) as f64;
                let next = (problem.neighbours(v).map(|u| p[u]).sum::<f64>() / room)
                    .max(LEAST_RATIO * p[v]);
                least = least.min(next / p[v]);
                most = most.max(next / p[v]);
                p[v] = next;
            }
            let excess = p.iter().sum::<f64>().ln() - ln_end;
            let ln_rate = most.ln() + RATE_MARGIN;
            if excess < -SUM_MARGIN {
                return Ok(sweeps);
            } else if sweeps >= FOLLOWED
                && ln_rate < 0.0
                && (ln_rate < -SLOWEST_DECAY || problem.slack(2) > 0)
            {
                return Ok(sweeps + ((excess + SUM_MARGIN) / -ln_rate).ceil() as u64);
            } else if least >= 1.0 {
                break;
            }
        }
        Err(problem.jerrum_slack().err().unwrap_or(MixingError::NoChain))
    }
}

impl Kernel for Scan<'_> {
    type State = Vec<Color>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, coloring: &mut Vec<Color>, rng: &mut R) {
        (0..self.problem.vertices()).for_each(|v| update(self.problem, v, coloring, rng));
    }
}

impl Enumerable for Scan<'_> {
    fn transitions(&self, coloring: &Vec<Color>) -> Vec<(Vec<Color>, f64)> {
        (0..self.problem.vertices()).fold(vec![(coloring.clone(), 1.0)], |law, v| {
            law.iter().flat_map(|(state, mass)| outcomes(self.problem, v, state, *mass)).collect()
        })
    }
}
