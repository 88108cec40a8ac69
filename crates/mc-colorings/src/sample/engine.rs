//! The sampler for one piece.

use mc_core::distance::Distance;
use mc_core::outcome::{Cause, Phase, Shortfall};
use mc_core::smc::{self, Excess};
use mc_core::{Cancelled, Kernel, Observer, Run, Stream};

use super::error::SampleError;
use super::options::SampleMethod;
use super::relaxation;
use super::report::MethodUse;
use crate::chain::{Bounding, ln_total_variation};
use crate::exact::Solved;
use crate::limits::population_memory;
use crate::model::particle_model;
use crate::smc::Smc;
use crate::{Color, Glauber, Problem, Scan};

/// A chain on more vertices than this looks at the observer in every sweep, and any other once in this many.
const LONG_SWEEP: u64 = 1024;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Engine {
    Counts(Solved),
    BoundingChain { sweeps: u64 },
    Scan { sweeps: u64, relaxation_time: Option<u64> },
    Glauber { sweeps: u64 },
    Particles(Box<smc::Sampler<Smc>>),
}

/// What is asked of a piece that has no exact count.
pub(super) struct Request<'a> {
    pub(super) problem: &'a Problem,
    pub(super) distance: Distance,
    pub(super) epsilon: f64,
    pub(super) memory: usize,
    pub(super) run: Run<'a>,
}

impl Request<'_> {
    pub(super) fn engine(&self, method: SampleMethod) -> Result<Engine, SampleError> {
        let Self { problem, distance, epsilon, memory, run } = *self;
        let unsuitable = |why| SampleError::Unsuitable(method, why);
        let stopped = SampleError::stopped(Phase::WarmUp);
        match method {
            SampleMethod::Auto => {
                for method in
                    [SampleMethod::BoundingChain, SampleMethod::Scan, SampleMethod::Relaxation]
                {
                    match self.engine(method) {
                        Err(SampleError::Unsuitable(..) | SampleError::Unproved(_)) => {}
                        outcome => return outcome,
                    }
                }
                // The user chose no method, so it is no fault of the request that the last does not apply.
                self.engine(SampleMethod::Particles).map_err(|error| match error {
                    SampleError::Unsuitable(..) => {
                        Shortfall::new(Phase::WarmUp, Cause::Unsuitable, error.to_string()).into()
                    }
                    _ => error,
                })
            }
            SampleMethod::Counts => {
                Err(unsuitable("the tables of exact counts do not fit in the memory allowed"))
            }
            SampleMethod::BoundingChain => {
                let sweeps = Bounding::pilot(problem, run.observer, &mut run.warm_up_stream())
                    .map_err(stopped)?;
                Ok(Engine::BoundingChain {
                    sweeps: sweeps.ok_or(unsuitable("it does not coalesce with so few colours"))?,
                })
            }
            SampleMethod::Scan => Ok(Engine::Scan {
                sweeps: Scan::new(problem)?.mixing_time(distance, epsilon, run.observer)?,
                relaxation_time: None,
            }),
            SampleMethod::Glauber => {
                let steps = Glauber::new(problem)?.mixing_time(distance, epsilon)?;
                Ok(Engine::Glauber { sweeps: steps.div_ceil(problem.vertices() as u64) })
            }
            SampleMethod::Relaxation if problem.slack(1) < 2 => {
                Err(unsuitable("with fewer than Δ + 2 colours the chain may be frozen"))
            }
            SampleMethod::Relaxation => {
                let time = relaxation::time(Scan::new(problem)?, &run)
                    .map_err(stopped)?
                    .ok_or(unsuitable("the chain does not forget its start"))?;
                let sweeps = relaxation::sweeps(
                    time,
                    problem.vertices(),
                    ln_total_variation(problem, distance, epsilon),
                );
                Ok(Engine::Scan { sweeps, relaxation_time: Some(time) })
            }
            SampleMethod::Particles if distance == Distance::RelativePointwise => {
                Err(unsuitable("with so few colours only total variation can be estimated"))
            }
            SampleMethod::Particles => {
                let model = particle_model(&[problem], epsilon, memory, &run)?;
                let sampler = smc::Sampler::new(model, epsilon, population_memory(memory), &run)?;
                Ok(Engine::Particles(Box::new(sampler)))
            }
        }
    }
}

impl Engine {
    pub(super) fn describe(&self, vertices: usize) -> MethodUse {
        let by = |method| MethodUse { method, vertices, ..MethodUse::default() };
        match *self {
            Self::Counts(_) => by(SampleMethod::Counts),
            Self::BoundingChain { sweeps } => {
                MethodUse { sweeps: Some(sweeps), ..by(SampleMethod::BoundingChain) }
            }
            Self::Glauber { sweeps } => {
                MethodUse { sweeps: Some(sweeps), ..by(SampleMethod::Glauber) }
            }
            Self::Scan { sweeps, relaxation_time } => MethodUse {
                sweeps: Some(sweeps),
                relaxation_time,
                ..by(relaxation_time.map_or(SampleMethod::Scan, |_| SampleMethod::Relaxation))
            },
            Self::Particles(ref sampler) => MethodUse {
                particles: Some(sampler.particles()),
                weight_spread: Some(sampler.spread()),
                ..by(SampleMethod::Particles)
            },
        }
    }

    pub(super) fn draw(
        &self,
        problem: &Problem,
        excess: &mut Excess,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Vec<Color>, Cancelled> {
        let n = problem.vertices();
        let run_chain =
            |sweeps: u64, sweep: &dyn Fn(&mut Vec<Color>, &mut Stream), rng: &mut Stream| {
                // One sweep of the scan makes any assignment proper.
                let mut coloring = problem.any_assignment();
                Scan { problem }.step(&mut coloring, rng);
                for done in 0..sweeps {
                    if n as u64 > LONG_SWEEP || (done + 1) % LONG_SWEEP == 0 {
                        observer.check()?;
                    }
                    sweep(&mut coloring, rng);
                }
                Ok(coloring)
            };
        match *self {
            Self::Counts(ref solved) => Ok(solved.sample(problem, rng)),
            Self::BoundingChain { sweeps } => Bounding { problem, sweeps, observer }.sample(rng),
            Self::Scan { sweeps, .. } => {
                run_chain(sweeps - 1, &|coloring, rng| Scan { problem }.step(coloring, rng), rng)
            }
            Self::Glauber { sweeps } => run_chain(
                sweeps,
                &|coloring, rng| Glauber { problem }.advance(coloring, n as u64, rng),
                rng,
            ),
            Self::Particles(ref sampler) => {
                let (coloring, more) = sampler.draw(observer, rng)?;
                *excess += more;
                Ok(coloring)
            }
        }
    }
}
