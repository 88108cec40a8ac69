//! Copies that start alike, one L steps ahead of the other.
//!
//! X_t and Y_t have the same law, and X_t = Y_(t−L) from some time τ on. The way from time t to
//! equilibrium is then a telescoping sum with finitely many terms. That bounds the distance (Biswas,
//! Jacob and Vanetti), and corrects the bias of an average (Glynn and Rhee; Jacob, O'Leary and Atchadé).

use std::ops::RangeInclusive;

use mc_core::{Kernel, Moments, Run, Stream};

use crate::meeting::{STRETCH, meet};
use crate::{Coupling, CouplingError, State, require};

/// A coupling with a lag, and the law that both copies start from.
#[derive(Clone, Copy, Debug)]
pub struct Lagged<'a, C, F> {
    coupling: &'a C,
    start: F,
    lag: u64,
    max_steps: u64,
}

/// The values of τ − L in independent pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct LaggedTimes {
    times: Vec<u64>,
    lag: u64,
}

impl<'a, C, F> Lagged<'a, C, F>
where
    C: Coupling + Sync,
    F: Fn(&mut Stream) -> State<C> + Sync,
    State<C>: PartialEq,
{
    /// A lag near the typical meeting time gives the best bounds and the least variance. A pair that
    /// is apart after `max_steps` joint steps is an error, since leaving it out would flatter both.
    pub fn new(coupling: &'a C, start: F, lag: u64, max_steps: u64) -> Result<Self, CouplingError> {
        require(lag > 0, "the lag must be at least 1")?;
        Ok(Self { coupling, start, lag, max_steps })
    }

    /// Runs independent pairs on all threads, until each meets.
    pub fn meeting_times(&self, pairs: usize, run: &Run) -> Result<LaggedTimes, CouplingError> {
        let pair = |rng: &mut Stream| {
            let (mut x, y) = ((self.start)(rng), (self.start)(rng));
            self.coupling.kernel().advance(&mut x, self.lag, rng);
            meet(self.coupling, (x, y), self.max_steps, run.observer, rng)?
                .ok_or(CouplingError::NoMeeting(self.max_steps))
        };
        Ok(LaggedTimes {
            times: run.replicas(pairs, pair)?.into_iter().collect::<Result<_, _>>()?,
            lag: self.lag,
        })
    }

    /// Independent estimates whose mean is exactly the stationary mean of `h`.
    ///
    /// Each averages `h` over the times in `window`, and adds a correction if the copies meet later
    /// than its start. So start it late in the meeting times, and make it several times that long.
    pub fn unbiased_mean(
        &self,
        h: impl Fn(&State<C>) -> f64 + Sync,
        window: RangeInclusive<u64>,
        pairs: usize,
        run: &Run,
    ) -> Result<Moments, CouplingError> {
        require(!window.is_empty(), "the window must hold a time")?;
        let (first, last, lag) = (*window.start(), *window.end(), self.lag);
        // The number of times in the window that lie a positive multiple of L before t.
        let weight =
            |t: u64| t.saturating_sub(first) / lag - t.saturating_sub(last).saturating_sub(1) / lag;
        let pair = |rng: &mut Stream| {
            let (mut x, mut y) = ((self.start)(rng), (self.start)(rng));
            let (mut sum, mut has_met) = (0.0, false);
            for t in 0.. {
                has_met = has_met || (t >= lag && x == y);
                if window.contains(&t) {
                    sum += h(&x);
                }
                if has_met && t >= last {
                    break;
                } else if t % STRETCH == STRETCH - 1 {
                    run.observer.check()?;
                }
                if t < lag || has_met {
                    self.coupling.kernel().step(&mut x, rng);
                } else if t - lag < self.max_steps {
                    sum += weight(t) as f64 * (h(&x) - h(&y));
                    self.coupling.step(&mut x, &mut y, rng);
                } else {
                    return Err(CouplingError::NoMeeting(self.max_steps));
                }
            }
            Ok(sum / ((last - first) as f64 + 1.0))
        };
        run.replicas(pairs, pair)?.into_iter().collect()
    }
}

impl LaggedTimes {
    /// The sample of ⌈(τ − L − t)/L⌉₊, whose mean is at least the total variation from equilibrium
    /// after t steps. Its `uncertainty` says how well that mean is known.
    pub fn distance_bound(&self, steps: u64) -> Moments {
        self.times.iter().map(|time| time.saturating_sub(steps).div_ceil(self.lag) as f64).collect()
    }

    /// The number of joint steps that each pair took to meet.
    pub fn times(&self) -> &[u64] {
        &self.times
    }
}
