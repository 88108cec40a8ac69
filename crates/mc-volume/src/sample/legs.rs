//! The plan that moves every chain on, one short leg at a time.

use faer::Mat;
use mc_core::{Cancelled, Observer, Plan, Round, Stream};

use super::walker::{Listener, Track, Tuning, Walker};
use crate::prepare::Region;

/// The most work in one block, in about nanoseconds, and the most numbers.
const BLOCK: [f64; 2] = [5e7, 2e5];

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Legs {
    pub(super) region: Region,
    pub(super) walker: Walker,
    pub(super) tuning: Tuning,
    /// No block's output depends on it, so a worker keeps one plan from call to call.
    #[serde(skip)]
    pub(super) journey: Journey,
}

/// Where the chains start, and how far they are to go.
#[derive(Default)]
pub(super) struct Journey {
    pub(super) positions: Vec<Mat<f64>>,
    pub(super) step_work: f64,
    pub(super) steps: usize,
    pub(super) progress: [f64; 2],
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(super) positions: Vec<Mat<f64>>,
    /// For each chain, the draws of each leg.
    pub(super) legs: Vec<Vec<Mat<f64>>>,
    pub(super) step_work: f64,
    /// The sums of those of every [`Track`].
    pub(super) rejections: usize,
    pub(super) hits: Vec<u32>,
    /// Whether a leg was cut short, and so dropped.
    pub(super) is_cut: bool,
    /// The steps of the last chain.
    done: usize,
}

/// The order for a leg.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Leg {
    chain: usize,
    steps: usize,
    #[serde(with = "crate::algebra::serial::matrix")]
    positions: Mat<f64>,
}

impl Plan for Legs {
    type Block = Leg;
    /// The chain, and its track.
    type Output = Result<(usize, Track), Cancelled>;
    type Tally = Tally;

    fn start(&self) -> Tally {
        let Journey { ref positions, step_work, .. } = self.journey;
        let legs = vec![Vec::new(); positions.len()];
        Tally { positions: positions.clone(), legs, step_work, ..Tally::default() }
    }

    fn next_round(&self, tally: &Tally) -> Option<Round<Leg>> {
        let Journey { steps: all, progress: [from, to], .. } = self.journey;
        let numbers = (self.walker.lanes() * self.region.dimension()) as f64;
        let steps = ((BLOCK[0] / tally.step_work).min(BLOCK[1] / numbers) as usize)
            .max(1)
            .min(all - tally.done);
        let leg = |(chain, positions): (usize, &Mat<f64>)| Leg {
            chain,
            steps,
            positions: positions.clone(),
        };
        let progress = [tally.done, tally.done + steps]
            .map(|done| from + (to - from) * done as f64 / all as f64);
        (steps > 0 && !tally.is_cut).then(|| Round {
            blocks: tally.positions.iter().enumerate().map(leg).collect(),
            progress,
        })
    }

    fn run_block(&self, leg: Leg, rng: &mut Stream) -> Self::Output {
        self.run_observed(leg, rng, &())
    }

    fn run_observed(&self, leg: Leg, rng: &mut Stream, observer: &dyn Observer) -> Self::Output {
        let Leg { chain, steps, positions } = leg;
        let listener = &mut Listener::new(observer);
        Ok((chain, self.walker.run(&self.region, &positions, steps, self.tuning, listener, rng)?))
    }

    fn merge(&self, tally: &mut Tally, output: Self::Output) {
        let Ok((chain, track)) = output else {
            tally.is_cut = true;
            return;
        };
        let steps = track.positions.ncols() / self.walker.lanes();
        for lane in 0..self.walker.lanes() {
            let last = track.positions.col_as_slice((lane + 1) * steps - 1);
            tally.positions[chain].col_as_slice_mut(lane).copy_from_slice(last);
        }
        tally.legs[chain].push(track.positions);
        tally.rejections += track.rejections;
        tally.hits.resize(track.hits.len(), 0);
        tally
            .hits
            .iter_mut()
            .zip(track.hits)
            .for_each(|(all, hits)| *all = all.saturating_add(hits));
        if chain + 1 == tally.legs.len() {
            (tally.done, tally.step_work) = (tally.done + steps, track.work / steps as f64);
        }
    }
}
