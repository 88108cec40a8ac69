//! A request for samples.

use std::fmt;

use mc_core::Guarantee;
use mc_core::distance::Distance;

use crate::DEFAULT_MEMORY;

/// How to sample the parts of the graph that no formula covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum SampleMethod {
    /// For each part, the first of the others that applies.
    #[default]
    Auto,
    /// Perfect samples from exact counts.
    Counts,
    /// Perfect samples by coupling from the past. It applies for k > 3Δ, and often with fewer colours.
    BoundingChain,
    /// A [`Scan`](crate::Scan) of the proved length. It applies for k > 2Δ, and at times with fewer.
    Scan,
    /// [`Glauber`](crate::Glauber) dynamics of the proved length, for k > 2Δ.
    Glauber,
    /// A scan whose length is estimated from how soon it forgets its start. It needs k ≥ Δ + 2, so that
    /// every colouring can be reached.
    Relaxation,
    /// Rejection from sequential Monte Carlo, with an estimated bound on the weights. It needs no chain
    /// to be connected.
    Particles,
}

impl SampleMethod {
    pub(super) fn guarantee(self) -> Guarantee {
        match self {
            Self::Auto | Self::Counts | Self::BoundingChain => Guarantee::Exact,
            Self::Scan | Self::Glauber => Guarantee::Proved,
            Self::Relaxation | Self::Particles => Guarantee::Estimated,
        }
    }
}

impl fmt::Display for SampleMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            ["auto", "counts", "bounding-chain", "scan", "glauber", "relaxation", "particles"]
                [*self as usize],
        )
    }
}

/// A request for samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SampleOptions {
    /// The method.
    pub method: SampleMethod,
    /// How the distance from uniform is measured.
    pub distance: Distance,
    /// The distance that each draw may have, in (0, 1].
    pub epsilon: f64,
    /// The bytes for the tables of exact counts. Particles may take a quarter of it on each thread.
    pub memory: usize,
}

impl Default for SampleOptions {
    fn default() -> Self {
        Self {
            method: SampleMethod::Auto,
            distance: Distance::TotalVariation,
            epsilon: 0.01,
            memory: DEFAULT_MEMORY,
        }
    }
}
