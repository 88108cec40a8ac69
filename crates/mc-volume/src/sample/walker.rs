//! The walk for each kind of body and law, behind one interface.

use std::fmt;

use faer::Mat;
use mc_core::{Cancelled, Observer, Stream};

use super::Target;
use super::billiard::Confined;
use super::hamiltonian::Hamiltonian;
use super::slice::Slice;
use super::target::Law;
use super::tiles::Tiles;
use crate::Prepared;
use crate::prepare::Region;
use crate::walk::LANES;

/// The walks that a [`Sampler`](super::Sampler) chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Walk {
    /// For the uniform law on a polytope.
    Billiard,
    /// The same on a body that has only its generators, by a parametric linear program.
    RayShooting,
    /// Hamiltonian Monte Carlo with reflections, for Gaussian and exponential laws on a polytope.
    Hamiltonian,
    /// Slice sampling along the axes, for everything else.
    Slice,
}

impl fmt::Display for Walk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["billiard", "ray-shooting", "hamiltonian", "slice"][*self as usize])
    }
}

/// What the warm-up chooses.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Tuning {
    /// The mean duration of a flight, in standard deviations.
    pub(super) length: f64,
    /// The flights, or the sweeps, for each draw.
    pub(super) flights: usize,
    /// The step of the leapfrog integrator.
    pub(super) leap: f64,
}

/// Some steps of one chain.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Track {
    /// A column for each draw, by lane and then by step.
    #[serde(with = "crate::algebra::serial::matrix")]
    pub(super) positions: Mat<f64>,
    /// About the nanoseconds that they took.
    pub(super) work: f64,
    /// The moves that were turned down.
    pub(super) rejections: usize,
    /// The reflections off each row, if the walk counts them.
    pub(super) hits: Vec<u32>,
}

impl Track {
    pub(super) fn new(dimension: usize, draws: usize) -> Self {
        Self { positions: Mat::zeros(dimension, draws), work: 0.0, rejections: 0, hits: Vec::new() }
    }
}

/// Asks an observer now and then within a leg, since a single step may take minutes.
pub(super) struct Listener<'a> {
    observer: &'a dyn Observer,
    /// The work at which to ask next.
    due: f64,
}

impl<'a> Listener<'a> {
    /// The work between two questions, in about nanoseconds.
    const INTERVAL: f64 = 1e6;

    pub(super) fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, due: Self::INTERVAL }
    }

    /// Takes the work of the leg so far.
    pub(super) fn check(&mut self, work: f64) -> Result<(), Cancelled> {
        if work < self.due {
            return Ok(());
        }
        self.due = work + Self::INTERVAL;
        self.check_now()
    }

    pub(super) fn check_now(&self) -> Result<(), Cancelled> {
        self.observer.check()
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum Walker {
    Billiard(Confined),
    RayShooting(Tiles),
    Hamiltonian(Hamiltonian),
    Slice(Slice),
}

impl Walker {
    pub(super) fn new(body: &Prepared, target: &Target) -> Self {
        match (&target.0, body.region.curved.is_empty(), target.potential(body)) {
            (Law::Uniform, true, _) => {
                Self::Billiard(Confined::new(&body.region.normals, |_| true))
            }
            (Law::Uniform, false, _) if let Some(tiles) = Tiles::new(&body.region) => {
                Self::RayShooting(tiles)
            }
            (_, true, Some(potential)) => {
                Self::Hamiltonian(Hamiltonian::new(&body.region.normals, potential))
            }
            (_, _, potential) => Self::Slice(Slice::new(body, target, potential)),
        }
    }

    pub(super) fn walk(&self) -> Walk {
        match self {
            Self::Billiard(_) => Walk::Billiard,
            Self::RayShooting(_) => Walk::RayShooting,
            Self::Hamiltonian(_) => Walk::Hamiltonian,
            Self::Slice(_) => Walk::Slice,
        }
    }

    pub(super) fn lanes(&self) -> usize {
        if self.walk() == Walk::Billiard { LANES } else { 1 }
    }

    /// Makes some steps from a position for each lane.
    pub(super) fn run(
        &self,
        region: &Region,
        start: &Mat<f64>,
        steps: usize,
        tuning: Tuning,
        listener: &mut Listener,
        rng: &mut Stream,
    ) -> Result<Track, Cancelled> {
        let first = start.col_as_slice(0);
        match self {
            Self::Billiard(walk) => Ok(walk.run(start, steps, tuning, rng)),
            Self::RayShooting(walk) => walk.run(first, steps, tuning, listener, rng),
            Self::Hamiltonian(walk) => walk.run(first, steps, tuning, listener, rng),
            Self::Slice(walk) => walk.run(region, first, steps, tuning.flights, listener, rng),
        }
    }
}
