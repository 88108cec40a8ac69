//! Draws that go to a sink by instalments, so that memory does not grow with their number.

use super::error::SamplingError;
use super::overtime::{Overtime, salvage};
use super::overview::Overview;
use super::request::{Goal, Request, RequestError};
use super::sampler::{Sampler, diagnose};
use super::samples::Samples;
use super::stopping::expect_agreement;
use crate::driver::Run;
use crate::observer::{Cancelled, Observer};
use crate::outcome::{Ending, Phase, Shortfall};

/// An instalment takes the memory that one call may hold, divided by this.
const INSTALMENTS_IN_MEMORY: usize = 8;

/// The next draws of every chain.
#[derive(Clone, Copy)]
pub struct Instalment<'a> {
    /// The draws.
    pub samples: &'a Samples,
    /// The draws of each chain that came before them.
    pub first: u64,
    /// The draws that each chain will have in the end. It is `None` if the run has stopped short, and
    /// these are its last.
    pub total: Option<u64>,
    /// A sink that takes long may listen to this. If it stops, it is offered fewer draws instead.
    pub observer: &'a dyn Observer,
}

/// Why a sink did not take an instalment.
#[derive(Debug)]
pub enum SinkError<E> {
    /// The instalment's observer cancelled.
    Stopped,
    /// The sink failed, which ends the run with this error.
    Failed(E),
}

impl<E> From<Cancelled> for SinkError<E> {
    fn from(_: Cancelled) -> Self {
        Self::Stopped
    }
}

/// What a sink was given.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The number of draws, and their summaries.
    pub overview: Overview,
    /// The last instalment, which is all that is still held.
    pub latest: Option<Samples>,
    /// Why the draws do not meet the goal, if they do not.
    pub shortfall: Option<Shortfall>,
}

impl Delivery {
    /// Whether the goal was met, and why not.
    pub fn ending(&self) -> Ending {
        self.shortfall.as_ref().map_or_else(Ending::ok, Ending::from)
    }

    /// Gives the sink an instalment, or if it runs out of time the first few draws of that.
    fn pass_on<E>(
        &mut self,
        samples: Samples,
        total: Option<u64>,
        observer: &dyn Observer,
        sink: &mut impl FnMut(Instalment) -> Result<(), SinkError<E>>,
    ) -> Result<(), E> {
        let first = self.overview.length;
        match sink(Instalment { samples: &samples, first, total, observer }) {
            Ok(()) => {
                self.overview.absorb(&samples);
                self.latest = Some(samples);
                Ok(())
            }
            Err(SinkError::Stopped) => {
                self.shortfall.get_or_insert(Shortfall::stopped(Phase::Sampling));
                salvage(&samples).map_or(Ok(()), |few| self.pass_on(few, None, &(), sink))
            }
            Err(SinkError::Failed(error)) => Err(error),
        }
    }
}

impl Sampler {
    /// Draws until a goal is met or the run stops short, and gives every draw to a sink.
    ///
    /// An effective sample size makes one instalment, since its draws must be ranked together. A number
    /// of draws makes as many as it needs, and falls short only if the chains plainly disagree.
    pub fn deliver<E: From<RequestError>>(
        &mut self,
        goal: Goal,
        run: &Run,
        mut sink: impl FnMut(Instalment) -> Result<(), SinkError<E>>,
    ) -> Result<Delivery, E> {
        Request::new(goal, Some(self.chains()))?;
        let overview = Overview::new(self.chains());
        let mut delivery = Delivery { overview, latest: None, shortfall: None };
        while delivery.shortfall.is_none() {
            delivery.latest = None;
            let (samples, total) = match self.instalment(goal, delivery.overview.length, run) {
                Ok((samples, total)) => (Some(samples), Some(total)),
                Err(SamplingError::Request(error)) => return Err(error.into()),
                Err(SamplingError::Unconverged { cause, partial }) => {
                    delivery.shortfall = Some(cause);
                    (partial.map(|samples| *samples), None)
                }
            };
            if let Some(samples) = samples {
                delivery.pass_on(samples, total, &Overtime::new(run.observer), &mut sink)?;
            }
            let Overview { length, summaries, .. } = &delivery.overview;
            if total == Some(*length) {
                delivery.shortfall = expect_agreement(summaries, *length).err();
                break;
            }
        }
        Ok(delivery)
    }

    /// The draws of each chain that follow `done` of them, and the number that the goal takes.
    fn instalment(
        &mut self,
        goal: Goal,
        done: u64,
        run: &Run,
    ) -> Result<(Samples, u64), SamplingError> {
        match goal {
            Goal::Ess(ess) => {
                let samples = self.until(ess, run)?;
                let total = samples.length() as u64;
                Ok((samples, total))
            }
            Goal::Draws(draws) => {
                let total = draws / self.chains() as u64;
                let left = total - done;
                let most = (self.capacity() / INSTALMENTS_IN_MEMORY).max(1) as u64;
                // Equal parts leave no short one, whose diagnostics would be noise.
                let part = left.div_ceil(left.div_ceil(most));
                let progress = [done, done + part].map(|done| done as f64 / total as f64);
                let samples = self.take(part as usize, progress, run)?;
                Ok((diagnose(samples, None, run)?, total))
            }
        }
    }
}
