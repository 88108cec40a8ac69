//! Meeting times, and the coupling inequality.

use mc_core::binomial::probability_range;
use mc_core::distance::expect_fraction;
use mc_core::{Cancelled, Observer, Run, Stream};

use crate::{Coupling, CouplingError, State};

/// Steps between looks at the observer.
pub(crate) const STRETCH: u64 = 1 << 14;

/// The meeting times of independent pairs of copies.
#[derive(Clone, Debug, PartialEq)]
pub struct MeetingTimes {
    /// In increasing order, for the pairs that met.
    times: Vec<u64>,
    pairs: usize,
}

impl MeetingTimes {
    /// Runs pairs from `starts` on all threads, each until it meets or makes `max_steps`.
    pub fn sample<C: Coupling + Sync>(
        coupling: &C,
        starts: impl Fn(&mut Stream) -> (State<C>, State<C>) + Sync,
        pairs: usize,
        max_steps: u64,
        run: &Run,
    ) -> Result<Self, Cancelled>
    where
        State<C>: PartialEq,
    {
        let pair = |rng: &mut Stream| meet(coupling, starts(rng), max_steps, run.observer, rng);
        let times = run.replicas(pairs, pair)?.into_iter().filter_map(Result::transpose);
        let mut times = times.collect::<Result<Vec<u64>, _>>()?;
        times.sort_unstable();
        Ok(Self { times, pairs })
    }

    /// The times of the pairs that met, in increasing order.
    pub fn times(&self) -> &[u64] {
        &self.times
    }

    /// The number of pairs that were apart after this many steps, or never seen to meet.
    pub fn apart_after(&self, steps: u64) -> usize {
        self.pairs - self.times.partition_point(|&time| time <= steps)
    }

    /// A bound, at this confidence, on the total variation between the copies after `steps`.
    ///
    /// If one copy starts in equilibrium, this bounds the distance of the other from equilibrium.
    pub fn distance_bound(&self, steps: u64, confidence: f64) -> Result<f64, CouplingError> {
        let tail = 1.0 - expect_fraction("the confidence", confidence)?;
        Ok(probability_range(self.apart_after(steps) as u64, self.pairs as u64, tail)[1])
    }

    /// A time by which, at this confidence, that distance is at most `epsilon`. `None` means that
    /// too few pairs met to say.
    ///
    /// It is an order statistic of fixed rank, so looking at every time costs no confidence.
    pub fn mixing_time(&self, epsilon: f64, confidence: f64) -> Result<Option<u64>, CouplingError> {
        let confidence = expect_fraction("the confidence", confidence)?;
        let epsilon = expect_fraction("epsilon", epsilon)?;
        let is_early =
            |&time: &u64| self.distance_bound(time, confidence).is_ok_and(|bound| bound > epsilon);
        Ok(self.times.get(self.times.partition_point(is_early)).copied())
    }
}

/// The steps until the copies are equal, if that is at most `max_steps`.
pub(crate) fn meet<C: Coupling>(
    coupling: &C,
    (mut x, mut y): (State<C>, State<C>),
    max_steps: u64,
    observer: &dyn Observer,
    rng: &mut Stream,
) -> Result<Option<u64>, Cancelled>
where
    State<C>: PartialEq,
{
    for steps in 0..=max_steps {
        if x == y {
            return Ok(Some(steps));
        }
        if steps % STRETCH == STRETCH - 1 {
            observer.check()?;
        }
        coupling.step(&mut x, &mut y, rng);
    }
    Ok(None)
}
