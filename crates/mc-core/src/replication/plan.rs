//! The plan that extends replicas in rounds.

use super::allocation::{Assessment, FIRST_PROGRESS, Order, Stratum};
use super::terms::{REPLICAS, Replica, Terms};
use crate::{Accuracy, Estimate, Plan, Round, Run, Stream, Uncertainty, Unconverged, Work};

/// The most that one replica does in a round. A cancellation waits for it.
const BLOCK_WORK: Work = Work::milliseconds(50.0);
/// No unit takes less, whatever a model says. The limit on work would otherwise never be reached.
const LEAST_UNIT: Work = Work::nanoseconds(1.0);

/// The plan that estimates a sum of [`Terms`] to a requested error. Its interval is
/// [`Estimated`](crate::Guarantee).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Replicated<T> {
    model: T,
    accuracy: Accuracy,
}

/// One replica on its way through a round. It is both the order for a block and its output.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Extension<S> {
    /// The term times [`REPLICAS`], plus the replica.
    place: usize,
    replica: Replica<S>,
    /// The units that it will have done.
    goal: u64,
}

impl<T: Terms + 'static> Replicated<T> {
    /// Nothing runs yet.
    pub fn new(model: T, accuracy: Accuracy) -> Self {
        Self { model, accuracy }
    }

    /// Runs the plan on the current thread pool or the run's cluster.
    pub fn estimate(&self, run: &Run) -> Result<Estimate, Unconverged> {
        let (tally, ending) = run.dispatch(self);
        self.conclude(&tally).map_err(|short| short.after(ending))
    }

    /// The estimate from a tally, as a success only if it meets the request.
    pub fn conclude(&self, tally: &[Replica<T::State>]) -> Result<Estimate, Unconverged> {
        Assessment::conclude(self.assess(tally).as_ref(), self.accuracy)
    }

    /// The state of the sum, once every replica has run. It can [forecast](Assessment::forecast) the
    /// work that any request still needs.
    pub fn assess(&self, tally: &[Replica<T::State>]) -> Option<Assessment> {
        let mut ln_value = self.model.ln_base();
        let mut uncertainty = Uncertainty::default();
        let mut bias = 0.0;
        let mut unseen = 0.0_f64;
        let mut strata = Vec::new();
        for (index, replicas) in tally.chunks(REPLICAS).enumerate() {
            let fewest = replicas.iter().map(|replica| replica.done).min();
            let done = fewest.filter(|&done| done > 0)? as f64;
            let term = self.model.assess(index, replicas, done);
            ln_value += term.value;
            uncertainty = uncertainty + term.uncertainty;
            bias += term.bias;
            unseen = unseen.max(term.unseen);
            strata.push(Stratum {
                done,
                variance: term.uncertainty.variance().max(term.least_variance),
                work: self.model.unit_work(index).max(LEAST_UNIT) * REPLICAS as f64,
            });
        }
        Some(Assessment {
            ln_value,
            noise: uncertainty.half_width(self.accuracy.confidence()),
            fading_bias: bias + unseen,
            lasting_bias: 0.0,
            strata,
        })
    }
}

impl<T: Terms + 'static> Plan for Replicated<T> {
    type Block = Extension<T::State>;
    type Output = Extension<T::State>;
    /// The replicas of each term in turn.
    type Tally = Vec<Replica<T::State>>;

    fn start(&self) -> Self::Tally {
        let fresh = |place| Replica { state: self.model.start(place / REPLICAS), done: 0 };
        (0..self.model.terms() * REPLICAS).map(fresh).collect()
    }

    fn next_round(&self, tally: &Self::Tally) -> Option<Round<Self::Block>> {
        let Order { units, progress } = match self.assess(tally) {
            Some(assessment) => assessment.order(self.accuracy, BLOCK_WORK * REPLICAS as f64)?,
            None => Order {
                units: vec![self.model.first_units().max(1) as f64; self.model.terms()],
                progress: FIRST_PROGRESS,
            },
        };
        let extension = |(place, replica): (usize, &Replica<T::State>)| Extension {
            place,
            replica: replica.clone(),
            goal: replica.done + units[place / REPLICAS].ceil() as u64,
        };
        Some(Round { blocks: tally.iter().enumerate().map(extension).collect(), progress })
    }

    fn run_block(&self, mut block: Self::Block, rng: &mut Stream) -> Self::Output {
        let Replica { state, done } = &mut block.replica;
        self.model.extend(block.place / REPLICAS, state, *done..block.goal, rng);
        *done = block.goal;
        block
    }

    fn merge(&self, tally: &mut Self::Tally, output: Self::Output) {
        tally[output.place] = output.replica;
    }
}
