//! Chains that go on from where they stopped, and the plan that moves them.

use std::fmt;

use super::model::{Listener, Model, Report};
use super::readout::Variables;
use super::request::{RequestError, expect_chains};
use super::samples::{Samples, Segment, Shape};
use crate::driver::Run;
use crate::observer::{Cancelled, Observer};
use crate::plan::{Plan, Round};
use crate::stream::Stream;
use crate::work::Work;

/// The most work in one block. That is long beside the cost of sending it.
const BLOCK_WORK: Work = Work::milliseconds(50.0);
/// The most numbers that one block records, which keeps a reply from a cluster under 2 MB.
const BLOCK_NUMBERS: f64 = 2e5;

/// A model with the whole state of each of its chains, caches included.
///
/// A warm-up works on these, and ends by handing them to a [`Sampler`](super::Sampler). They are also
/// the [`Plan`] that moves them, so this is the type to register for a cluster.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Chains<M: Model> {
    model: M,
    // Orders carry what a block needs of the rest, so a worker keeps one plan from call to call.
    #[cfg_attr(feature = "serde", serde(skip, default = "Vec::new"))]
    states: Vec<M::State>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pace: Pace,
    #[cfg_attr(feature = "serde", serde(skip))]
    call: Call,
}

#[derive(Clone, Copy, Default)]
struct Pace {
    shape: Shape,
    thinning: u64,
    /// The work of one draw of every lane of a chain, as last seen.
    draw_work: Work,
}

/// The latest call for draws.
#[derive(Clone, Copy, Default)]
struct Call {
    /// Each call has streams of its own.
    number: u64,
    draws: usize,
    progress: [f64; 2],
}

impl<M: Model> Chains<M> {
    /// This many chains from the model's starts, with one step between draws.
    pub fn new(model: M, count: usize, run: &Run) -> Result<Self, RequestError> {
        expect_chains(count)?;
        let mut rng = run.warm_up_stream();
        let states: Vec<M::State> = (0..count).map(|_| model.start(&mut rng)).collect();
        let mut values = Vec::new();
        model.record(&states[0], &mut values);
        let shape = Shape { lanes: model.lanes(), width: values.len() / model.lanes() };
        let pace = Pace { shape, thinning: 1, draw_work: Work::seconds(f64::INFINITY) };
        Ok(Self { model, states, pace, call: Call::default() })
    }

    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The model, to be tuned or replaced. It must go on recording as many lanes and numbers.
    pub fn model_mut(&mut self) -> &mut M {
        &mut self.model
    }

    /// The state of each chain.
    pub fn states(&self) -> &[M::State] {
        &self.states
    }

    /// Changes the state of each chain, as a new model may need.
    pub fn update_states(&mut self, mut update: impl FnMut(&M, &mut M::State)) {
        self.states.iter_mut().for_each(|state| update(&self.model, state));
    }

    /// The steps between two draws.
    pub fn thinning(&self) -> u64 {
        self.pace.thinning
    }

    /// Sets them, to at least 1.
    pub fn set_thinning(&mut self, steps: u64) {
        // Fewer steps need not be cheaper in proportion, and the next block must not run long.
        let growth = (steps as f64 / self.pace.thinning as f64).max(1.0);
        self.pace.draw_work = self.pace.draw_work * growth;
        self.pace.thinning = steps.max(1);
    }

    /// The work of one draw of every lane of a chain, as last seen. It is infinite before the first.
    pub fn draw_work(&self) -> Work {
        self.pace.draw_work
    }

    /// Makes this many draws in every lane, for a warm-up to learn from. They run on this machine,
    /// since a warm-up changes its model too often to send it.
    pub fn window(&mut self, draws: usize, run: &Run) -> Result<(Samples, Report), Cancelled> {
        let shape = self.pace.shape;
        let variables = Variables::recorded(shape.width).into();
        let mut samples = Samples::new(variables, shape, self.states.len());
        let report = self.extend(&mut samples, draws * shape.lanes, [0.0; 2], &run.local())?;
        Ok((samples, report))
    }

    pub(super) fn shape(&self) -> Shape {
        self.pace.shape
    }

    /// Lengthens the chains of some samples to `length`. After a cancellation they have what was finished.
    pub(super) fn extend(
        &mut self,
        samples: &mut Samples,
        length: usize,
        progress: [f64; 2],
        run: &Run,
    ) -> Result<Report, Cancelled> {
        let draws = length.div_ceil(self.pace.shape.lanes).saturating_sub(samples.lane_length());
        self.call = Call { number: self.call.number + 1, draws, progress };
        let (tally, ending) = run.fork(self.call.number).dispatch(&*self);
        self.states = tally.states;
        self.pace.draw_work = tally.draw_work;
        samples.append(tally.segments, length);
        ending.and(tally.ending).map(|()| tally.report)
    }
}

impl<M: Model> fmt::Debug for Chains<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chains")
            .field("count", &self.states.len())
            .field("thinning", &self.pace.thinning)
            .finish_non_exhaustive()
    }
}

/// The order for some draws of one chain.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Order<S> {
    chain: usize,
    state: S,
    draws: usize,
    thinning: u64,
}

/// Those draws, and the state that they ended in.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reply<S> {
    chain: usize,
    state: S,
    segment: Segment,
    report: Report,
}

/// What a call has done so far.
pub struct Tally<S> {
    states: Vec<S>,
    segments: Vec<Vec<Segment>>,
    report: Report,
    draw_work: Work,
    /// The draws in each lane of the last chain.
    done: usize,
    /// An error if a block was cut short, and so dropped.
    ending: Result<(), Cancelled>,
}

impl<M: Model> Plan for Chains<M> {
    type Block = Order<M::State>;
    type Output = Result<Reply<M::State>, Cancelled>;
    type Tally = Tally<M::State>;

    fn start(&self) -> Self::Tally {
        Tally {
            states: self.states.clone(),
            segments: self.states.iter().map(|_| Vec::new()).collect(),
            report: Report::default(),
            draw_work: self.pace.draw_work,
            done: 0,
            ending: Ok(()),
        }
    }

    fn next_round(&self, tally: &Self::Tally) -> Option<Round<Self::Block>> {
        let Pace { shape, thinning, .. } = self.pace;
        let Call { draws: all, progress: [from, to], .. } = self.call;
        let numbers = (shape.lanes * shape.width).max(1) as f64;
        let affordable = (BLOCK_WORK / tally.draw_work).min(BLOCK_NUMBERS / numbers) as usize;
        let draws = affordable.max(1).min(all - tally.done);
        if draws == 0 || tally.ending.is_err() {
            return None;
        }
        let order = |(chain, state)| Order { chain, state, draws, thinning };
        let share = |done: usize| from + (to - from) * done as f64 / all as f64;
        Some(Round {
            blocks: tally.states.iter().cloned().enumerate().map(order).collect(),
            progress: [tally.done, tally.done + draws].map(share),
        })
    }

    fn run_block(&self, order: Self::Block, rng: &mut Stream) -> Self::Output {
        self.run_observed(order, rng, &())
    }

    fn run_observed(
        &self,
        Order { chain, mut state, draws, thinning }: Self::Block,
        rng: &mut Stream,
        observer: &dyn Observer,
    ) -> Self::Output {
        let lanes = self.model.lanes();
        let mut listener = Listener::new(observer);
        let mut report = Report::default();
        let mut values = Vec::new();
        let mut records = Vec::new();
        for draw in 0..draws {
            report += self.model.try_advance(&mut state, thinning, &mut listener, rng)?;
            values.clear();
            self.model.record(&state, &mut values);
            if draw == 0 {
                records = vec![0.0; draws * values.len()];
            }
            assert_eq!(
                records.len(),
                draws * values.len(),
                "every state must record as many numbers"
            );
            let width = values.len() / lanes;
            for (lane, record) in values.chunks_exact(width.max(1)).enumerate() {
                records[(lane * draws + draw) * width..][..width].copy_from_slice(record);
            }
        }
        Ok(Reply { chain, state, segment: Segment { records, draws }, report })
    }

    fn merge(&self, tally: &mut Self::Tally, output: Self::Output) {
        let Ok(Reply { chain, state, segment, report }) = output else {
            tally.ending = Err(Cancelled);
            return;
        };
        if chain + 1 == tally.states.len() {
            tally.done += segment.draws;
            tally.draw_work = report.work / segment.draws as f64;
        }
        tally.states[chain] = state;
        tally.segments[chain].push(segment);
        tally.report += report;
    }
}
