//! Chains that go on from where they stopped.

use faer::Mat;
use mc_core::{Cancelled, Plan, Round, Run, Stream};

use super::walker::{Track, Tuning, Walk, Walker};
use crate::Prepared;

/// The most work in one block, in about nanoseconds, and the most numbers.
const BLOCK: [f64; 2] = [5e7, 2e5];

#[derive(Debug)]
pub(crate) struct Chains {
    pub(super) body: Prepared,
    pub(super) walker: Walker,
    pub(super) tuning: Tuning,
    /// For each chain, the position of each lane.
    pub(super) positions: Vec<Mat<f64>>,
    /// The work of one step of a chain, as last seen.
    pub(super) step_work: f64,
    /// The calls so far, each of which gets streams of its own.
    pub(super) calls: u64,
}

impl Chains {
    pub(crate) fn body(&self) -> &Prepared {
        &self.body
    }

    pub(crate) fn into_body(self) -> Prepared {
        self.body
    }

    pub(super) fn walk(&self) -> Walk {
        self.walker.walk()
    }

    pub(super) fn lanes(&self) -> usize {
        self.walker.lanes()
    }

    /// Makes some steps in every chain, and returns for each chain what was kept of its legs. After a
    /// cancellation, some may have one leg more than others.
    pub(super) fn advance<T: Send>(
        &mut self,
        steps: usize,
        progress: [f64; 2],
        run: &Run,
        keep: impl Fn(Track) -> T + Sync,
    ) -> (Vec<Vec<T>>, Result<(), Cancelled>) {
        self.calls += 1;
        let (tally, ending) =
            run.fork(self.calls).execute(&Legs { chains: self, steps, progress, keep });
        (self.positions, self.step_work) = (tally.positions, tally.step_work);
        (tally.legs, ending)
    }
}

/// The plan that moves every chain on, one short leg at a time.
struct Legs<'a, F> {
    chains: &'a Chains,
    steps: usize,
    progress: [f64; 2],
    keep: F,
}

struct Tally<T> {
    positions: Vec<Mat<f64>>,
    legs: Vec<Vec<T>>,
    step_work: f64,
    /// The steps of the last chain.
    done: usize,
}

/// The order for a leg, and then its outcome with where it ended.
struct Leg {
    chain: usize,
    steps: usize,
    positions: Mat<f64>,
}

impl<T: Send, F: Fn(Track) -> T + Sync> Plan for Legs<'_, F> {
    type Block = Leg;
    type Output = (Leg, f64, T);
    type Tally = Tally<T>;

    fn start(&self) -> Tally<T> {
        let Chains { positions, step_work, .. } = self.chains;
        Tally {
            positions: positions.clone(),
            legs: positions.iter().map(|_| Vec::new()).collect(),
            step_work: *step_work,
            done: 0,
        }
    }

    fn next_round(&self, tally: &Tally<T>) -> Option<Round<Leg>> {
        let numbers = (self.chains.lanes() * self.chains.body.dimension()) as f64;
        let steps = ((BLOCK[0] / tally.step_work).min(BLOCK[1] / numbers) as usize)
            .max(1)
            .min(self.steps - tally.done);
        let leg = |(chain, positions): (usize, &Mat<f64>)| Leg {
            chain,
            steps,
            positions: positions.clone(),
        };
        let [from, to] = self.progress;
        let progress = [tally.done, tally.done + steps]
            .map(|done| from + (to - from) * done as f64 / self.steps as f64);
        (steps > 0).then(|| Round {
            blocks: tally.positions.iter().enumerate().map(leg).collect(),
            progress,
        })
    }

    fn run_block(&self, mut leg: Leg, rng: &mut Stream) -> Self::Output {
        let Chains { body, walker, tuning, .. } = self.chains;
        let track = walker.run(body, &leg.positions, leg.steps, *tuning, rng);
        for lane in 0..walker.lanes() {
            leg.positions
                .col_as_slice_mut(lane)
                .copy_from_slice(track.positions.col_as_slice((lane + 1) * leg.steps - 1));
        }
        (leg, track.work, (self.keep)(track))
    }

    fn merge(&self, tally: &mut Tally<T>, (leg, work, kept): Self::Output) {
        tally.legs[leg.chain].push(kept);
        tally.positions[leg.chain] = leg.positions;
        if leg.chain + 1 == tally.legs.len() {
            (tally.done, tally.step_work) = (tally.done + leg.steps, work / leg.steps as f64);
        }
    }
}
