//! The usual questions about a chain, asked together.

use super::error::expect_tolerance;
use super::{AnalysisError, Conductance, FiniteChain, Gap};
use crate::Observer;
use crate::distance::{Distance, SpectralBounds};
use crate::outcome::{Cause, Ending, Failure, Phase};

/// The answers for one chain. Each may be out of reach without spoiling the others.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// How distance was measured.
    pub distance: Distance,
    /// The distance at which the chain counts as mixed.
    pub epsilon: f64,
    /// Whether [`FiniteChain::stationary_laws`] has its answer ready.
    pub stationary: Result<(), AnalysisError>,
    /// See [`FiniteChain::is_reversible`].
    pub is_reversible: bool,
    /// See [`FiniteChain::spectral_gap`].
    pub gap: Result<Gap, AnalysisError>,
    /// See [`FiniteChain::mixing_time`].
    pub mixing_time: Result<Option<u128>, AnalysisError>,
    /// For a reversible chain that converges.
    pub bounds: Option<SpectralBounds>,
    /// Where there is one stationary law, and the conductance is within reach.
    pub conductance: Option<Conductance>,
}

impl Analysis {
    /// Analyses a chain, with the mixing time to `epsilon` in this distance.
    pub fn new(
        chain: &FiniteChain,
        distance: Distance,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> Result<Self, AnalysisError> {
        expect_tolerance(epsilon)?;
        let laws = chain.laws(observer);
        // Nothing that needs the law should try for it again.
        let usable = if chain.converges() { laws.map(drop) } else { Ok(()) };
        observer.progress(0.25);
        let gap = usable.and_then(|()| chain.spectral_gap(1e-8, observer));
        observer.progress(0.5);
        let mixing_time = usable.and_then(|()| chain.mixing_time(distance, epsilon, observer));
        observer.progress(0.75);
        let is_reversible = chain.is_reversible();
        let bounds = match (laws, gap) {
            (Ok([law]), Ok(gap)) if is_reversible && chain.converges() => {
                Some(SpectralBounds::new(
                    gap.value.min(1.0),
                    law.masses.iter().copied().fold(1.0, f64::min),
                )?)
            }
            _ => None,
        };
        let conductance = laws.and_then(|_| chain.conductance(observer)).ok().flatten();
        Ok(Self {
            distance,
            epsilon,
            stationary: laws.map(drop),
            is_reversible,
            gap,
            mixing_time,
            bounds,
            conductance,
        })
    }

    /// The spectral bounds on the mixing time, where they apply.
    pub fn mixing_time_bounds(&self) -> Option<[f64; 2]> {
        Some(self.bounds?.mixing_time(self.distance, self.epsilon))
    }

    /// Whether the law, the gap and the mixing time were all found.
    pub fn ending(&self) -> Ending {
        self.shortfall().and_then(|error| error.ending()).unwrap_or_default()
    }

    /// The same, where something that was to be drawn from the answers, such as a `plot`, could not be.
    pub fn ending_without(&self, missing: &str, error: AnalysisError) -> Ending {
        if self.shortfall().is_some() {
            return self.ending();
        }
        let cause = error.ending().and_then(|ending| ending.cause).unwrap_or(Cause::Unsuitable);
        Ending::unconverged(
            Phase::Computation,
            cause,
            format_args!("no {missing} was drawn: {error}"),
        )
    }

    /// The first thing that could not be found, of the law, the gap and the mixing time.
    pub fn shortfall(&self) -> Option<AnalysisError> {
        self.stationary.err().or(self.gap.err()).or(self.mixing_time.err())
    }
}
