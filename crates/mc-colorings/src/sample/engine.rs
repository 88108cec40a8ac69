//! The sampler for one piece.

use mc_core::distance::Distance;
use mc_core::{Cancelled, Kernel, Observer, Run, Stream};

use super::rejection::{Excess, Rejection};
use super::{MethodUse, SampleError, SampleMethod, relaxation};
use crate::chain::{Bounding, ln_total_variation};
use crate::exact::Solved;
use crate::{Color, Glauber, Problem, Scan};

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Engine {
    Counts(Solved),
    BoundingChain { sweeps: u64 },
    Scan { sweeps: u64, relaxation_time: Option<u64> },
    Glauber { sweeps: u64 },
    Particles(Box<Rejection>),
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
                self.engine(SampleMethod::Particles)
            }
            SampleMethod::Counts => {
                Err(unsuitable("the tables of exact counts do not fit in the memory allowed"))
            }
            SampleMethod::BoundingChain => {
                let sweeps = Bounding::pilot(problem, run.observer, &mut run.warm_up_stream())?;
                Ok(Engine::BoundingChain {
                    sweeps: sweeps.ok_or(unsuitable("it does not coalesce with so few colours"))?,
                })
            }
            SampleMethod::Scan => Ok(Engine::Scan {
                sweeps: Scan::new(problem)?.mixing_time(distance, epsilon)?,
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
                let time = relaxation::time(Scan::new(problem)?, &run)?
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
                Ok(Engine::Particles(Box::new(Rejection::new(problem, epsilon, memory, &run)?)))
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
            Self::Particles(ref rejection) => MethodUse {
                particles: Some(rejection.setting.particles),
                weight_spread: Some(rejection.spread),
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
                    if n > 1 << 10 || done % 1024 == 1023 {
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
            Self::Particles(ref rejection) => rejection.draw(excess, observer, rng),
        }
    }
}
