//! Chains that go on from where they stopped.

use faer::Mat;
use mc_core::{Cancelled, Run};

use super::legs::{Journey, Legs, Tally};
use super::walker::{Tuning, Walk, Walker};
use crate::Prepared;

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

    /// Makes some steps in every chain. After a cancellation, some may have one leg more than others.
    pub(super) fn advance(
        &mut self,
        steps: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> (Tally, Result<(), Cancelled>) {
        self.calls += 1;
        let (tally, ending) = run.fork(self.calls).dispatch(&Legs {
            region: self.body.region.clone(),
            walker: self.walker.clone(),
            tuning: self.tuning,
            journey: Journey {
                positions: self.positions.clone(),
                step_work: self.step_work,
                steps,
                progress,
            },
        });
        self.positions.clone_from(&tally.positions);
        self.step_work = tally.step_work;
        let ending = if tally.is_cut { Err(Cancelled) } else { ending };
        (tally, ending)
    }
}
