//! What a walk tells the warm-up, which is the same for all of them.

use std::fmt;

use mc_core::Run;
use mc_core::chains::{Chains, Model, Report, Samples};
use mc_core::outcome::{Phase, Shortfall};

use crate::Prepared;

/// With this many flights or sweeps for each effective draw, a walk in a rounded body has no hope.
pub(super) const PATIENCE: f64 = 3e4;
/// The draws in each lane of a window, at least, so that successive ones can be compared.
const MIN_LANE_LENGTH: usize = 6;
/// The draws that take chains from the centre to the bulk of the law, since each is nearly independent.
pub(super) const BURN_IN: usize = 8;

/// The names of the walks that a [`Sampler`](crate::sample::Sampler) chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
        serde::Serialize::serialize(self, f)
    }
}

/// A walk whose steps a warm-up can tune.
pub(crate) trait Adaptive: Model + Sized {
    const NAME: Walk;

    /// Every parameter that is tuned.
    type Tuning: Copy;

    fn tuning(&self) -> Self::Tuning;

    fn retune(&mut self, tuning: Self::Tuning);

    /// The mean duration of a flight in standard deviations, if the walk makes flights.
    fn duration_mut(&mut self) -> Option<&mut f64>;

    /// Takes chains from their starts to where the law has its mass.
    fn burn_in(chains: &mut Chains<Self>, run: &Run) -> Result<(), Shortfall> {
        window(chains, BURN_IN, run).map(drop)
    }

    /// Fits an integrator, if there is one, to the current coordinates and duration.
    fn tune_step_size(_chains: &mut Chains<Self>, _run: &Run) -> Result<(), Shortfall> {
        Ok(())
    }
}

/// A walk that records its positions in the coordinates of a [`Prepared`] body, which a warm-up may change.
pub(crate) trait Dense: Adaptive {
    /// The draws for each dimension with which to judge the rounding.
    const ROUNDING_DRAWS: usize;
    /// The steps between those draws.
    const ROUNDING_THINNING: u64 = 1;

    /// The state that has this record.
    fn state_at(&self, positions: &[f64]) -> Self::State;

    /// Starts to count what `specialise` needs, as a window begins on which the rounding is judged.
    fn start_window(&self, _state: &mut Self::State) {}

    /// Fits the walk to its final coordinates, by what the last such window met.
    fn specialise(_chains: &mut Chains<Self>, _body: &Prepared) {}
}

/// At least this many draws of a warm-up, over all chains and lanes.
pub(crate) fn window<W: Model>(
    chains: &mut Chains<W>,
    draws: usize,
    run: &Run,
) -> Result<(Samples, Report), Shortfall> {
    let lanes = chains.model().lanes() * chains.states().len();
    chains
        .window(draws.div_ceil(lanes).max(MIN_LANE_LENGTH), run)
        .map_err(|_| Shortfall::stopped(Phase::WarmUp))
}
