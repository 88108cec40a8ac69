//! What a model says about its terms.

use std::ops::Range;

use crate::{Moments, Stream, Uncertainty, Work};

/// The replicas of each term: enough that Student's quantile is near the normal one.
pub const REPLICAS: usize = 16;

/// A share whose replicas all agree is given work as if one unit had this relative variance.
const LEAST_SHARE_VARIANCE: f64 = 1e-4;

/// A size whose logarithm is a known base plus independent terms.
pub trait Terms: Sync {
    /// What one replica keeps between rounds: its sums, and the position of any chain.
    type State: Clone + Send;

    /// The number of terms.
    fn terms(&self) -> usize;

    /// The part of the logarithm that is known.
    fn ln_base(&self) -> f64;

    /// The units of each replica in the first round: enough for their spread to mean something.
    fn first_units(&self) -> u64;

    /// What one unit of one replica takes.
    fn unit_work(&self, term: usize) -> Work;

    /// A replica before its first unit.
    fn start(&self, term: usize) -> Self::State;

    /// Does some more units of a replica. Any burn-in belongs before unit 0.
    fn extend(&self, term: usize, state: &mut Self::State, units: Range<u64>, rng: &mut Stream);

    /// A term, from [`REPLICAS`] replicas that have each done at least this many units, and at least one.
    fn assess(&self, term: usize, replicas: &[Replica<Self::State>], units: f64) -> Term;
}

/// One independent run of a term.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Replica<S> {
    /// What it has kept.
    pub state: S,
    /// The units that it has done.
    pub done: u64,
}

/// What the replicas say about one term. The default is a term that is exactly 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Term {
    /// What it adds to the logarithm.
    pub value: f64,
    /// The uncertainty of that, whose variance should fall as 1/units.
    pub uncertainty: Uncertainty,
    /// An allowance for bias that falls as 1/units. Those of all terms add.
    pub bias: f64,
    /// An allowance for a part of the whole that no unit has met. Only the largest of all terms counts.
    pub unseen: f64,
    /// Work is allotted as if the variance were at least this.
    pub least_variance: f64,
}

impl Term {
    /// The logarithm of a probability, from the share of this many units that each replica found.
    pub fn ln_share(shares: Moments, units: f64) -> Self {
        let resolution = 1.0 / (shares.count() as f64 * units);
        let share = shares.mean().max(resolution);
        let uncertainty = shares.uncertainty().scaled(share.recip());
        Self {
            value: share.ln(),
            uncertainty,
            // The logarithm of a mean is off by half its relative variance.
            bias: uncertainty.variance() / 2.0,
            // Replicas may agree only because none has met a rare outcome, or any hit at all.
            unseen: resolution / share,
            least_variance: LEAST_SHARE_VARIANCE / units,
        }
    }
}
