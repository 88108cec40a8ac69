//! What a model tells the sampler.

use std::iter::Sum;
use std::ops::AddAssign;

use rand::Rng;

use crate::kernel::Kernel;
use crate::observer::{Cancelled, Observer};
use crate::work::Work;

/// What a step is taken to cost, unless its model knows better.
const STEP_WORK: Work = Work::nanoseconds(100.0);
/// The work between two questions to the observer, each of which may read a clock.
const LISTENING_INTERVAL: Work = Work::milliseconds(0.1);

/// A kernel whose chains can be run until they converge.
pub trait Model: Kernel<State: Clone + Send + Sync> + Send + Sync + 'static {
    /// Chains that take more steps than this for each effective draw are given up as not mixing.
    const PATIENCE: f64 = 1e6;

    /// The first state of a chain. R̂ sees a mode that chains cannot leave only if they start far apart.
    fn start<R: Rng + ?Sized>(&self, rng: &mut R) -> Self::State;

    /// Appends the numbers that make a draw, for one lane after another. They are what is kept, and
    /// what must converge. Every state must give equally many.
    fn record(&self, state: &Self::State, values: &mut Vec<f64>);

    /// The independent chains that one state holds, as in vector lanes. It is at least 1.
    fn lanes(&self) -> usize {
        1
    }

    /// Takes the report of a window of the warm-up, and returns whether it changed the kernel. The
    /// warm-up ends only after a window with no change.
    fn adapt(&mut self, _window: &Report) -> bool {
        false
    }

    /// Makes the steps between two draws, as [`Kernel::advance`] does.
    ///
    /// Override it to report rejections, or if a step takes much more than a microsecond. The work
    /// that it reports decides the length of blocks.
    fn try_advance<R: Rng + ?Sized>(
        &self,
        state: &mut Self::State,
        steps: u64,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        let stretch = (LISTENING_INTERVAL / STEP_WORK) as u64;
        for part in crate::replicas::stretches(steps, stretch) {
            self.advance(state, part, rng);
            listener.after(STEP_WORK * part as f64)?;
        }
        Ok(Report { work: STEP_WORK * steps as f64, ..Report::default() })
    }
}

/// What some steps say about themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Report {
    /// What they cost.
    pub work: Work,
    /// The moves that were put to a test.
    pub proposals: u64,
    /// Those that failed it.
    pub rejections: u64,
}

impl Report {
    /// The report of one move that was put to a test.
    pub fn of_proposal(is_accepted: bool, work: Work) -> Self {
        Self { work, proposals: 1, rejections: u64::from(!is_accepted) }
    }

    /// The share of the proposals that were rejected, or 0 if there were none.
    pub fn rejection_rate(&self) -> f64 {
        self.rejections as f64 / self.proposals.max(1) as f64
    }
}

impl AddAssign for Report {
    fn add_assign(&mut self, later: Self) {
        self.work += later.work;
        self.proposals += later.proposals;
        self.rejections += later.rejections;
    }
}

impl Sum for Report {
    fn sum<I: Iterator<Item = Self>>(reports: I) -> Self {
        let mut total = Self::default();
        reports.for_each(|report| total += report);
        total
    }
}

/// Asks an observer now and then, from within steps that may take nanoseconds or minutes.
pub struct Listener<'a> {
    observer: &'a dyn Observer,
    /// The work since the last question.
    work: Work,
}

impl<'a> Listener<'a> {
    /// Listens to this observer.
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, work: Work::default() }
    }

    /// Takes the work since the last call, and asks if enough has been done.
    #[inline]
    pub fn after(&mut self, work: Work) -> Result<(), Cancelled> {
        self.work += work;
        if self.work < LISTENING_INTERVAL { Ok(()) } else { self.now() }
    }

    /// Asks at once, as after work whose cost is unknown.
    pub fn now(&mut self) -> Result<(), Cancelled> {
        self.work = Work::default();
        self.observer.check()
    }
}
