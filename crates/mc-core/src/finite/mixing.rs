//! Exact distances from stationarity, and mixing times.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::error::expect_tolerance;
use super::powers::{Power, raise};
use super::stationary::point_mass;
use super::{AnalysisError, FiniteChain, MAX_DENSE_STATES};
use crate::Observer;
use crate::distance::Distance;

const OUT_OF_REACH: AnalysisError = AnalysisError::OutOfReach("its distance from the worst start");
/// The most entries that the runs from all starts of a large chain may visit: a minute or so.
const MAX_WORK: usize = 50_000_000_000;
/// The most numbers in all stored powers: 4 GB.
const MAX_STORED: usize = 500_000_000;
/// Squarings to keep. Earlier ones change a mixing time by less than its rounding error.
const SIGNIFICANT_BITS: usize = 50;

impl FiniteChain {
    /// The distance from the stationary law at times 0, 1, 2, … from one state.
    pub fn distances_from(
        &self,
        start: usize,
        distance: Distance,
        observer: &dyn Observer,
    ) -> Result<impl Iterator<Item = f64> + use<'_>, AnalysisError> {
        let stationary = self.reference(distance, observer)?;
        let laws = self.evolution(&point_mass(self.states(), self.expect_state(start)?))?;
        Ok(laws.map(move |law| distance.unchecked(&law, &stationary)))
    }

    /// The distance from the worst start at the `count` times 0, `stride`, 2·`stride`, ….
    pub fn worst_distances(
        &self,
        distance: Distance,
        stride: u128,
        count: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, AnalysisError> {
        let stationary = self.reference(distance, observer)?;
        let mut curve = vec![initial_distance(distance, &stationary); count];
        if stride == 0 || count < 2 {
            return Ok(curve);
        }
        if self.states() <= MAX_DENSE_STATES {
            let step = raise(&Power::first(&self.matrix), stride, |a, b| a.times(b, observer))?;
            let mut power = step.clone();
            curve[1] = power.worst(distance, &stationary);
            for point in &mut curve[2..] {
                power = power.times(&step, observer)?;
                *point = power.worst(distance, &stationary);
            }
            return Ok(curve);
        }
        let affordable = |&stride: &usize| stride.saturating_mul(count) <= self.affordable_steps();
        let stride = usize::try_from(stride).ok().filter(affordable).ok_or(OUT_OF_REACH)?;
        let from = |start| -> Result<Vec<f64>, AnalysisError> {
            observer.check()?;
            Ok(self
                .distances_from(start, distance, observer)?
                .step_by(stride)
                .take(count)
                .collect())
        };
        let worse = |a: Vec<f64>, b: Vec<f64>| Ok(a.iter().zip(b).map(|(a, b)| a.max(b)).collect());
        (0..self.states()).into_par_iter().map(from).try_reduce(|| vec![0.0; count], worse)
    }

    /// The first time at which every start is within `epsilon` of the stationary law, or `None` if
    /// that never happens. Distances are good to about 10⁻¹⁵, so a long time has a relative error of
    /// about 10⁻¹⁵/`epsilon`.
    pub fn mixing_time(
        &self,
        distance: Distance,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> Result<Option<u128>, AnalysisError> {
        expect_tolerance(epsilon)?;
        // Mass that lingers on a transient state is infinitely far, relative to none.
        let lingers = self.classes().iter().any(|class| !class.is_closed && class.period > 0);
        if !self.converges() || (lingers && distance == Distance::RelativePointwise) {
            return Ok(None);
        }
        let stationary = self.reference(distance, observer)?;
        // Rounding must not decide a tie, such as a distance of exactly ¼.
        let epsilon = epsilon * (1.0 + 1e-13);
        if initial_distance(distance, &stationary) <= epsilon {
            return Ok(Some(0));
        }
        if self.states() > MAX_DENSE_STATES {
            return self.mixing_time_by_steps(distance, epsilon, observer).map(Some);
        }

        // Distance never grows, so square until it is small enough, then search by bits.
        let is_mixed = |power: &Power| power.worst(distance, &stationary) <= epsilon;
        let (mut latest, mut bit) = (Power::first(&self.matrix), 0);
        let mut unmixed: VecDeque<(u128, Power)> = VecDeque::new();
        while !is_mixed(&latest) {
            if bit == 126 || unmixed.len() * self.states().pow(2) > MAX_STORED {
                return Err(OUT_OF_REACH);
            }
            let square = latest.times(&latest, observer)?;
            unmixed.push_front((1 << bit, std::mem::replace(&mut latest, square)));
            unmixed.truncate(SIGNIFICANT_BITS);
            bit += 1;
        }
        let Some((mut time, mut power)) = unmixed.pop_front() else { return Ok(Some(1)) };
        for (steps, factor) in unmixed {
            let later = power.times(&factor, observer)?;
            if !is_mixed(&later) {
                (time, power) = (time + steps, later);
            }
        }
        Ok(Some(time + 1))
    }

    fn mixing_time_by_steps(
        &self,
        distance: Distance,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> Result<u128, AnalysisError> {
        let slowest = AtomicUsize::new(0);
        (0..self.states()).into_par_iter().try_for_each(|start| {
            observer.check()?;
            let mut curve =
                self.distances_from(start, distance, observer)?.take(self.affordable_steps());
            slowest.fetch_max(
                curve.position(|distance| distance <= epsilon).ok_or(OUT_OF_REACH)?,
                Ordering::Relaxed,
            );
            Ok::<(), AnalysisError>(())
        })?;
        Ok(slowest.into_inner() as u128)
    }

    /// The steps that can be run from every start.
    fn affordable_steps(&self) -> usize {
        MAX_WORK / self.states() / (self.matrix.entries() + 2 * self.states())
    }

    /// The stationary law, if the distance from it can be computed.
    fn reference(
        &self,
        distance: Distance,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, AnalysisError> {
        let stationary = self.stationary(observer)?;
        let is_lost = self.laws(observer)?[0].masses.iter().any(|&mass| mass < 1e-290);
        if is_lost && distance == Distance::RelativePointwise {
            Err(AnalysisError::Range)
        } else {
            Ok(stationary)
        }
    }
}

/// At time 0 the worst start is the rarest state.
fn initial_distance(distance: Distance, stationary: &[f64]) -> f64 {
    let rarest = (0..stationary.len()).min_by(|&i, &j| stationary[i].total_cmp(&stationary[j]));
    distance.unchecked(&point_mass(stationary.len(), rarest.unwrap_or(0)), stationary)
}
