//! Chains that are warmed up, and the calls that draw from them.

use std::fmt::Debug;
use std::sync::Arc;

use super::ensemble::Chains;
use super::error::SamplingError;
use super::model::Model;
use super::overtime::{Overtime, salvage};
use super::readout::{Readout, Variables};
use super::request::{Goal, Request, RequestError};
use super::samples::{Samples, Shape};
use super::stopping::{
    capacity, expect_finite, expect_hope, first_length, forecast, out_of_memory,
};
use super::warm_up::warm_up;
use crate::driver::Run;
use crate::observer::Cancelled;
use crate::outcome::{Phase, Shortfall};

/// Split R̂ needs two draws in each half of a chain.
const LEAST_DIAGNOSABLE: usize = 4;

/// Chains of any model.
trait Source: Debug + Send + Sync {
    fn lengthen(
        &mut self,
        samples: &mut Samples,
        length: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> Result<(), Cancelled>;
}

impl<M: Model> Source for Chains<M> {
    fn lengthen(
        &mut self,
        samples: &mut Samples,
        length: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> Result<(), Cancelled> {
        self.extend(samples, length, progress, run).map(drop)
    }
}

/// Chains whose warm-up has ended, so that their kernel no longer changes.
///
/// Each call continues them, on the current thread pool or on the run's cluster.
#[derive(Debug)]
pub struct Sampler {
    source: Box<dyn Source>,
    variables: Arc<Variables>,
    shape: Shape,
    count: usize,
    thinning: u64,
    patience: f64,
}

impl Sampler {
    /// Starts some chains, and warms them up until their draws are nearly independent.
    pub fn new<M: Model>(model: M, chains: usize, run: &Run) -> Result<Self, SamplingError> {
        let mut chains = Chains::new(model, chains, run)?;
        warm_up(&mut chains, run)?;
        Ok(Self::from_chains(chains))
    }

    /// Takes chains that have had a warm-up of their own.
    pub fn from_chains<M: Model>(chains: Chains<M>) -> Self {
        Self {
            variables: Variables::recorded(chains.shape().width).into(),
            shape: chains.shape(),
            count: chains.states().len(),
            thinning: chains.thinning(),
            patience: M::PATIENCE,
            source: Box::new(chains),
        }
    }

    /// The same chains, whose draws and diagnostics are in the variables of a readout.
    pub fn with_readout(self, readout: impl Readout + 'static) -> Self {
        Self { variables: Variables::new(Box::new(readout)).into(), ..self }
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.count
    }

    /// The steps between two draws.
    pub fn thinning(&self) -> u64 {
        self.thinning
    }

    pub(super) fn capacity(&self) -> usize {
        capacity(self.shape.width, self.count)
    }

    fn no_samples(&self) -> Samples {
        Samples::new(self.variables.clone(), self.shape, self.count)
    }

    /// This many more draws of each chain, whatever their diagnostics.
    pub fn draws(&mut self, each: usize, run: &Run) -> Result<Samples, SamplingError> {
        match each {
            0 => Err(RequestError::NoDraws.into()),
            _ if each > self.capacity() => {
                Err(RequestError::TooManyDraws { asked: each, most: self.capacity() }.into())
            }
            _ => self.take(each, [0.0, 1.0], run),
        }
    }

    pub(super) fn take(
        &mut self,
        each: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> Result<Samples, SamplingError> {
        let mut samples = self.no_samples();
        match self.source.lengthen(&mut samples, each, progress, run) {
            Ok(()) => Ok(samples),
            Err(Cancelled) => Err(stopped_drawing(samples, None, run)),
        }
    }

    /// Draws until every variable that is not constant has this effective sample size, in the bulk and
    /// in the tails, and R̂ ≤ 1.01.
    pub fn until(&mut self, ess: f64, run: &Run) -> Result<Samples, SamplingError> {
        Request::new(Goal::Ess(ess), Some(self.count))?;
        let capacity = self.capacity();
        let mut wanted = first_length(ess, self.count);
        if wanted > capacity as f64 || capacity < LEAST_DIAGNOSABLE {
            return Err(out_of_memory(Phase::Sampling).into());
        }
        let mut progress = [0.0, 0.5];
        let mut samples = self.no_samples();
        let mut diagnosed = None;
        loop {
            let length = (wanted as usize).min(capacity).next_multiple_of(2);
            if self.source.lengthen(&mut samples, length, progress, run).is_err() {
                return Err(stopped_drawing(samples, diagnosed, run));
            }
            samples = diagnose(samples, diagnosed, run)?;
            let short =
                |cause| SamplingError::Unconverged { cause, partial: Some(samples.clone().into()) };
            expect_finite(samples.summaries(), Phase::Diagnostics).map_err(short)?;
            let Some(worst) = samples.convergence() else { return Ok(samples) };
            let Some(next) = forecast(worst, ess) else { return Ok(samples) };
            if wanted > capacity as f64 {
                return Err(short(out_of_memory(Phase::Sampling)));
            }
            let steps = (self.count * length) as f64 * self.thinning as f64;
            expect_hope(steps, worst.least_ess(), self.patience, Phase::Sampling).map_err(short)?;
            wanted *= next.growth;
            progress = next.progress;
            diagnosed = Some(samples.clone());
        }
    }
}

/// The samples with their summaries. If there is no time for those, the error holds the draws that
/// were diagnosed earlier, or else the first few.
pub(super) fn diagnose(
    samples: Samples,
    earlier: Option<Samples>,
    run: &Run,
) -> Result<Samples, SamplingError> {
    match samples.try_summaries(&Overtime::new(run.observer)) {
        Ok(_) => Ok(samples),
        Err(Cancelled) => Err(SamplingError::Unconverged {
            cause: Shortfall::stopped(Phase::Diagnostics),
            partial: earlier.or_else(|| salvage(&samples)).map(Box::new),
        }),
    }
}

/// The error of a run that was cancelled when it had these draws.
fn stopped_drawing(samples: Samples, earlier: Option<Samples>, run: &Run) -> SamplingError {
    let partial = match (samples.length() > 0).then(|| diagnose(samples, earlier, run)) {
        Some(Ok(samples)) => Some(samples.into()),
        Some(Err(SamplingError::Unconverged { partial, .. })) => partial,
        _ => None,
    };
    SamplingError::Unconverged { cause: Shortfall::stopped(Phase::Sampling), partial }
}
