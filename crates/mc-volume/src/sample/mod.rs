//! Draws from a law on a body, with nothing to tune.
//!
//! ```
//! use mc_core::Run;
//! use mc_volume::Polytope;
//! use mc_volume::sample::{Sampler, Target};
//!
//! let (simplex, run) = (Polytope::simplex(9)?.into(), Run::new(1));
//! let samples = Sampler::new(&simplex, &Target::uniform(), 4, &run)?.until(1000.0, &run)?;
//! let first = samples.summaries()[0];
//! assert!(first.rhat <= 1.01 && (first.mean - 0.1).abs() < 5.0 * first.mcse_mean);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod billiard;
pub(crate) mod chains;
mod error;
mod fence;
mod hamiltonian;
pub(crate) mod legs;
mod samples;
mod shape;
mod slice;
mod target;
pub(crate) mod tiles;
mod walker;
mod warm_up;

use std::sync::Arc;

use chains::Chains;
pub use error::{SampleError, Shortfall};
use mc_core::diagnostics::MAX_RHAT;
use mc_core::{Cancelled, Run};
use samples::Embedding;
pub use samples::{Convergence, Samples};
pub use target::Target;
pub use walker::Walk;

use crate::{Body, Coincidence};

/// The most chains.
pub const MAX_CHAINS: usize = 1024;
/// The most numbers that one call may hold: draws × the dimension.
pub const MAX_NUMBERS: usize = 1 << 27;

/// The number of chains: as chosen, or else 4, or a number that divides a total of draws.
pub fn chains_for(chosen: Option<usize>, draws: Option<u64>) -> Result<usize, SampleError> {
    let divides = |&chains: &usize| draws.is_none_or(|draws| draws.is_multiple_of(chains as u64));
    let chains = chosen.or([4, 5, 3, 2].into_iter().find(divides)).unwrap_or(1);
    let indivisible =
        "the draws are a total over all chains, so the number of chains must divide them";
    Some(chains).filter(divides).ok_or(SampleError::Argument(indivisible))
}

/// Chains that are warmed up. Each call continues them, on the current thread pool.
#[derive(Debug)]
pub struct Sampler {
    /// `None` if the body is a point.
    chains: Option<Chains>,
    count: usize,
    embedding: Arc<Embedding>,
    coincidence: Option<Coincidence>,
}

impl Sampler {
    /// Prepares the body, and tunes some chains in a warm-up whose draws are discarded.
    pub fn new(
        body: &Body,
        target: &Target,
        chains: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        if !(1..=MAX_CHAINS).contains(&chains) {
            return Err(SampleError::Argument("there must be from 1 to 1024 chains"));
        }
        let prepared = target.prepare(body, run.observer)?;
        let coincidence = prepared.coincidence();
        if prepared.dimension() == 0 {
            return Ok(Self {
                chains: None,
                count: chains,
                embedding: Embedding::new(&prepared).into(),
                coincidence,
            });
        }
        let target = target.fenced(body, &prepared);
        let warm = Chains::warm_up(prepared, &target, chains, run)?;
        Ok(Self {
            embedding: Embedding::new(warm.body()).into(),
            chains: Some(warm),
            coincidence,
            count: chains,
        })
    }

    /// The dimension of the body.
    pub fn dimension(&self) -> usize {
        self.chains.as_ref().map_or(0, |chains| chains.body().dimension())
    }

    /// See [`Prepared::coincidence`](crate::Prepared::coincidence).
    pub fn coincidence(&self) -> Option<Coincidence> {
        self.coincidence
    }

    /// The walk that was chosen, unless the body is a point.
    pub fn walk(&self) -> Option<Walk> {
        self.chains.as_ref().map(Chains::walk)
    }

    /// The most draws of each chain that one call can hold.
    fn capacity(&self) -> usize {
        MAX_NUMBERS / self.dimension().max(16) / self.count
    }

    /// This many more draws of each chain, whatever their diagnostics.
    pub fn draws(&mut self, each: usize, run: &Run) -> Result<Samples, SampleError> {
        self.take(each, [0.0, 1.0], run)
    }

    fn take(&mut self, each: usize, progress: [f64; 2], run: &Run) -> Result<Samples, SampleError> {
        if !(1..=self.capacity()).contains(&each) {
            return Err(SampleError::Argument(
                "the draws of one call must be at least 1, and fit in 1 GiB",
            ));
        }
        let mut samples = Samples::new(self.embedding.clone(), self.count);
        match self.extend(&mut samples, each, progress, run) {
            Ok(()) => Ok(samples),
            Err(cancelled) => Err(samples.short_by(cancelled.into())),
        }
    }

    /// The next part of `each` draws of each chain, after `done` of them. A part is small enough that a
    /// caller who drops each one needs little memory, however many draws there are.
    pub fn instalment(&mut self, done: u64, each: u64, run: &Run) -> Result<Samples, SampleError> {
        let (left, most) = (each.saturating_sub(done), (self.capacity() / 8).max(1) as u64);
        let part = left.div_ceil(left.div_ceil(most).max(1));
        self.take(part as usize, [done, done + part].map(|done| done as f64 / each as f64), run)
    }

    /// Draws until every variable that is not constant has this effective sample size, in the bulk and
    /// in the tails, and R̂ ≤ 1.01.
    pub fn until(&mut self, ess: f64, run: &Run) -> Result<Samples, SampleError> {
        /// With this many flights for each effective draw, there is no hope.
        const HOPELESS: f64 = 3e4;
        if !(ess >= 1.0 && ess <= MAX_NUMBERS as f64) {
            return Err(SampleError::Argument("the effective sample size must be from 1 to 1.3e8"));
        }
        let mut samples = Samples::new(self.embedding.clone(), self.count);
        // R̂ needs about a hundred effective draws in each chain to get so near to 1.
        let mut length = (1.2 * ess / self.count as f64).max(128.0);
        let (mut progress, mut capped) = ([0.0, 0.5], false);
        let flights = self.chains.as_ref().map_or(1, |chains| chains.tuning.flights);
        let cause = loop {
            capped |= length > self.capacity() as f64;
            if (capped && samples.length() == 0) || self.capacity() < 4 {
                break Shortfall::Memory;
            }
            let each = ((length as usize).min(self.capacity())).next_multiple_of(2);
            if let Err(cancelled) = self.extend(&mut samples, each, progress, run) {
                break cancelled.into();
            }
            let Some(Convergence { ess_bulk, ess_tail, rhat, .. }) = samples.convergence() else {
                return Ok(samples);
            };
            let least = ess_bulk.min(ess_tail);
            if least >= ess && rhat <= MAX_RHAT {
                return Ok(samples);
            } else if capped {
                break Shortfall::Memory;
            } else if (self.count * each * flights) as f64 > HOPELESS * least.max(10.0) {
                break Shortfall::Stuck;
            }
            let shortfall = (ess / least).max((rhat - 1.0) / (MAX_RHAT - 1.0));
            let growth = (1.1 * shortfall).clamp(1.2, 4.0);
            (length, progress) =
                (length * growth, [1.0, growth].map(|done| done / growth.max(shortfall)));
        };
        Err(samples.short_by(cause))
    }

    fn extend(
        &mut self,
        samples: &mut Samples,
        each: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> Result<(), Cancelled> {
        if let Some(chains) = &mut self.chains {
            let steps = each.div_ceil(chains.lanes()).saturating_sub(samples.steps());
            let lanes = chains.lanes();
            let (tally, ending) = chains.advance(steps, progress, run);
            samples.append(tally.legs, lanes, each);
            return ending;
        }
        samples.append(Vec::new(), 0, each);
        Ok(())
    }
}
