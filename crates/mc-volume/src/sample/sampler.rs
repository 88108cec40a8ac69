//! From a body at any of its stages to chains that are ready to draw.

use mc_core::Run;
use mc_core::chains::{
    self, Delivery, Goal, Instalment, RequestError, Samples, SinkError, expect_chains,
};
use mc_core::outcome::Ending;

use super::description::Description;
use super::error::SampleError;
use super::target::Target;
use super::warm_up::dense_walk;
use crate::walk::Walk;
use crate::{Body, Coincidence, PrepareError, Prepared, Presolved};

/// Chains that are warmed up. Each call continues them, on the current thread pool.
#[derive(Debug)]
pub struct Sampler {
    chains: chains::Sampler,
    /// It has no draws.
    description: Description,
    dimension: usize,
    coincidence: Option<Coincidence>,
}

/// What became of a goal whose draws went to a sink.
#[derive(Clone, Debug)]
pub struct Sampled {
    /// Whether the goal was met, and why not.
    pub ending: Ending,
    /// What the draws say.
    pub description: Description,
    /// The last instalment, which is all that is still held.
    pub latest: Option<Samples>,
}

impl Sampler {
    /// Prepares the body, and tunes some chains in a warm-up whose draws are discarded.
    pub fn new(
        body: &Body,
        target: &Target,
        chains: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        expect_chains(chains)?;
        target.expect_variables(body.variables())?;
        let truncated;
        let presolved = match Presolved::new(body, run.observer) {
            Err(PrepareError::Unbounded) if target.decays() => {
                truncated = target.truncated(body, run.observer)?;
                Presolved::new(&truncated, run.observer)?
            }
            outcome => outcome?,
        };
        Self::from_presolved(presolved, target, chains, run)
    }

    /// The same, for a body that is presolved already.
    pub fn from_presolved(
        presolved: Presolved,
        target: &Target,
        chains: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        let body = presolved.body();
        target.expect_variables(body.variables())?;
        let prepared = presolved.round_for(&|chart| target.potential(chart), run.observer)?;
        Self::warmed_up(body, prepared, target, chains, run)
    }

    /// The same, for a body that is rounded already. A log-density is kept within the constraints of
    /// `body`, which must be the one that was prepared.
    pub fn from_prepared(
        body: &Body,
        prepared: Prepared,
        target: &Target,
        chains: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        if body.variables() != prepared.ambient_dimension() {
            return Err(SampleError::OtherBody);
        }
        target.expect_variables(body.variables())?;
        let prepared = prepared.round_for(&|chart| target.potential(chart), run.observer)?;
        Self::warmed_up(body, prepared, target, chains, run)
    }

    fn warmed_up(
        body: &Body,
        prepared: Prepared,
        target: &Target,
        count: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        let dimension = prepared.dimension();
        let coincidence = prepared.coincidence();
        let (chains, walk) = dense_walk(body, prepared, target, count, run)?;
        let description = Description {
            dimension: Some(dimension),
            walk,
            ..Description::new(target, body.variables(), count)
        };
        Ok(Self { chains, description, dimension, coincidence })
    }

    /// The dimension of the body.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// See [`Prepared::coincidence`].
    pub fn coincidence(&self) -> Option<Coincidence> {
        self.coincidence
    }

    /// The walk that was chosen, unless the body is a point.
    pub fn walk(&self) -> Option<Walk> {
        self.description.walk
    }

    /// This many more draws of each chain, whatever their diagnostics.
    pub fn draws(&mut self, each: usize, run: &Run) -> Result<Samples, SampleError> {
        Ok(self.chains.draws(each, run)?)
    }

    /// Draws until every variable that is not constant has this effective sample size, in the bulk and
    /// in the tails, and R̂ ≤ 1.01.
    pub fn until(&mut self, ess: f64, run: &Run) -> Result<Samples, SampleError> {
        Ok(self.chains.until(ess, run)?)
    }

    /// Gives draws to a sink until a goal is met or the run stops short, as
    /// [`chains::Sampler::deliver`] does.
    pub fn deliver<E: From<RequestError>>(
        &mut self,
        goal: Goal,
        run: &Run,
        sink: impl FnMut(Instalment) -> Result<(), SinkError<E>>,
    ) -> Result<Sampled, E> {
        let delivery = self.chains.deliver(goal, run, sink)?;
        let ending = delivery.ending();
        let Delivery { overview, latest, .. } = delivery;
        let constants = match overview.draws() {
            0 | 1 => 0,
            _ => overview.summaries.iter().filter(|summary| summary.sd == 0.0).count(),
        };
        let description = Description { constants, overview, ..self.description.clone() };
        Ok(Sampled { ending, description, latest })
    }
}
