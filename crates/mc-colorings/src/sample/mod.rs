//! Uniform colourings, each piece of the graph by the method with the strongest guarantee.

mod engine;
mod error;
mod options;
mod relaxation;
mod report;

use std::collections::BTreeMap;

use engine::{Engine, Request};
pub use error::SampleError;
use mc_core::distance::Distance;
use mc_core::outcome::{Phase, Shortfall};
use mc_core::smc::Excess;
use mc_core::{Cancelled, Guarantee, Run, Stream};
pub use options::{SampleMethod, SampleOptions};
pub use report::{MethodUse, SampleReport};

use crate::exact::{self, Budget, Stop};
use crate::reduce::{Piece, Reduction};
use crate::{Color, Problem, STRETCH};

/// The colours that may wait for a sink, where a draw also counts for `DRAW_OVERHEAD`.
const HELD_COLORS: u64 = 1 << 22;
const DRAW_OVERHEAD: u64 = 16;
/// The range of the draws that wait: enough for all threads, and few enough to show progress.
const HELD_DRAWS: [u64; 2] = [16, 1 << 16];

/// Why a stream of draws ends early.
enum Halt<E> {
    Cancelled,
    Sink(E),
}

impl<E> From<Cancelled> for Halt<E> {
    fn from(Cancelled: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// A plan for independent draws, each uniform or within the requested distance of it.
///
/// ```
/// use mc_colorings::{Problem, SampleOptions, Sampler};
/// use mc_core::{Guarantee, Run};
///
/// // Glauber dynamics is frozen here.
/// let triangle = Problem::from_edges(3, [(0, 1), (1, 2), (2, 0)], 3)?;
/// let sampler = Sampler::new(triangle, SampleOptions::default(), &Run::new(1))?;
/// assert_eq!(sampler.guarantee(), Guarantee::Exact);
/// let draws: std::collections::HashSet<_> = sampler.draws(200, &Run::new(1))?.into_iter().collect();
/// assert_eq!(draws.len(), 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sampler {
    problem: Problem,
    reduction: Reduction,
    /// One for each piece.
    engines: Vec<Engine>,
    /// The share of the distance that is left for particles.
    tolerance: f64,
    options: SampleOptions,
}

impl Sampler {
    /// Chooses the methods and their lengths, on the current thread pool.
    pub fn new(problem: Problem, options: SampleOptions, run: &Run) -> Result<Self, SampleError> {
        let SampleOptions { method, distance, epsilon, memory } = options;
        if !(epsilon > 0.0 && epsilon <= 1.0) {
            return Err(SampleError::Epsilon(epsilon));
        }
        let reduction = Reduction::new(&problem, run.observer)
            .map_err(SampleError::stopped(Phase::Preparation))?
            .map_err(SampleError::Empty)?;
        // Where a bounding chain is sure to coalesce, it is quicker than tables.
        let wants_counts = |piece: &Piece| match method {
            SampleMethod::Auto => piece.problem.has_lists() || piece.problem.slack(3) <= 0,
            _ => method == SampleMethod::Counts,
        };
        let cheap = Budget { is_for_sampling: true, ..Budget::cheap(memory, run.observer) };
        let budget = if method == SampleMethod::Counts {
            Budget { work: f64::INFINITY, ..cheap }
        } else {
            cheap
        };
        let counted: Vec<&Piece> =
            reduction.pieces.iter().filter(|piece| wants_counts(piece)).collect();
        let solved = exact::solve(&counted, budget).map_err(|stop| match stop {
            Stop::Zero(obstacle) => SampleError::Empty(obstacle),
            _ => Shortfall::stopped(Phase::Computation).into(),
        })?;

        // Distances of independent pieces add, or compound.
        let inexact = (reduction.pieces.len() - solved.iter().flatten().count()).max(1) as f64;
        let epsilon = match distance {
            Distance::TotalVariation => epsilon / inexact,
            Distance::RelativePointwise => (epsilon.ln_1p() / inexact).exp_m1(),
        };
        let mut solved = solved.into_iter();
        let engine = |(index, piece): (u64, &Piece)| match wants_counts(piece)
            .then(|| solved.next())
        {
            Some(Some(Some(solved))) => Ok(Engine::Counts(solved)),
            _ => {
                Request { problem: &piece.problem, distance, epsilon, memory, run: run.fork(index) }
                    .engine(method)
            }
        };
        let engines: Vec<Engine> =
            (0..).zip(&reduction.pieces).map(engine).collect::<Result<_, _>>()?;
        let tolerance = epsilon
            * engines.iter().filter(|engine| matches!(engine, Engine::Particles(_))).count() as f64;
        Ok(Self { problem, reduction, engines, tolerance, options })
    }

    /// The problem.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The weakest guarantee of any piece. With `Exact`, the draws are exactly uniform.
    pub fn guarantee(&self) -> Guarantee {
        self.methods().iter().map(|used| used.method.guarantee()).max().unwrap_or(Guarantee::Exact)
    }

    /// The methods in use, with their diagnostics. There are none if formulas cover the whole graph.
    pub fn methods(&self) -> Vec<MethodUse> {
        let mut methods = BTreeMap::<SampleMethod, MethodUse>::new();
        for (engine, piece) in self.engines.iter().zip(&self.reduction.pieces) {
            let new = engine.describe(piece.problem.vertices());
            let all = methods.entry(new.method).or_insert(MethodUse { vertices: 0, ..new });
            all.vertices += new.vertices;
            all.sweeps = all.sweeps.max(new.sweeps);
            all.relaxation_time = all.relaxation_time.max(new.relaxation_time);
            all.particles = all.particles.max(new.particles);
            all.weight_spread = all.weight_spread.zip(new.weight_spread).map(|(a, b)| a.max(b));
        }
        methods.into_values().collect()
    }

    /// The report before any draw is made.
    pub fn report(&self) -> SampleReport {
        SampleReport { methods: self.methods(), ..SampleReport::new(self.options) }
    }

    /// Independent colourings, each with a colour for every vertex.
    pub fn draws(&self, count: u64, run: &Run) -> Result<Vec<Vec<Color>>, SampleError> {
        let mut draws = Vec::new();
        self.for_each_draw(count, run, |coloring| {
            draws.push(coloring);
            Ok(())
        })
        .map(|_| draws)
    }

    /// Hands the same colourings to a sink, holding only a few at a time. After an error, those that
    /// it has received must be discarded.
    pub fn for_each_draw<E: From<SampleError>>(
        &self,
        count: u64,
        run: &Run,
        mut sink: impl FnMut(Vec<Color>) -> Result<(), E>,
    ) -> Result<SampleReport, E> {
        let held = HELD_COLORS / (self.problem.vertices() as u64 + DRAW_OVERHEAD);
        let held = held.clamp(HELD_DRAWS[0], HELD_DRAWS[1]);
        let mut excess = Excess::default();
        let receive = |drawn: Result<_, Cancelled>| {
            let (coloring, more) = drawn?;
            excess += more;
            sink(coloring).map_err(Halt::Sink)
        };
        match run.stream_replicas(count, held, |rng| self.draw(run, rng), receive) {
            Ok(()) => excess.expect_within(self.tolerance, count),
            Err(Halt::Cancelled) => Err(Shortfall::stopped(Phase::Sampling)),
            Err(Halt::Sink(error)) => return Err(error),
        }
        .map_err(SampleError::from)?;
        Ok(SampleReport { guarantee: Some(self.guarantee()), draws: count, ..self.report() })
    }

    fn draw(&self, run: &Run, rng: &mut Stream) -> Result<(Vec<Color>, Excess), Cancelled> {
        if self.problem.vertices() > STRETCH {
            run.observer.check()?;
        }
        let mut excess = Excess::default();
        let part = |(engine, piece): (&Engine, &Piece)| {
            engine.draw(&piece.problem, &mut excess, run.observer, rng)
        };
        let parts =
            self.engines.iter().zip(&self.reduction.pieces).map(part).collect::<Result<_, _>>()?;
        Ok((self.reduction.assemble(&self.problem, parts, rng), excess))
    }
}
