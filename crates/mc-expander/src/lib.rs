//! Expander graphs, their spectra and their walks.
//!
//! A [`RegularGraph`] is a neighbour function, so it may be far too large to store:
//!
//! ```
//! use mc_expander::mc_core::{Kernel, stream};
//! use mc_expander::{Bits, Family, RegularGraph, Torus, Walk};
//!
//! // 2⁴⁰⁹⁶ vertices.
//! let graph = Torus::new(Family::Margulis, Bits::new(2048)?);
//! let mut vertex = graph.origin();
//! let steps = graph.mixing_time(0.01).ok_or("no bound")?;
//! Walk(&graph).advance(&mut vertex, steps, &mut stream(1, 0));
//! assert!(steps < 25_000 && vertex != graph.origin());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! One that is [`Numbered`], or any petgraph graph, can be measured:
//!
//! ```
//! use mc_expander::{Family, Modulus, Spectrum, Torus};
//!
//! let spectrum = Spectrum::measure(&Torus::new(Family::Margulis, Modulus::new(16)?), 1e-9, &())?;
//! assert!((spectrum.second.ok_or("one vertex")?.value - 0.7567894801).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To get | Use |
//! |---|---|
//! | An explicit expander on a torus, of any size | [`Torus`] |
//! | The best expansion possible | [`Lps`], or [`RandomRegular`] for any size and degree |
//! | No period, or a smaller eigenvalue | [`Lazy`], [`Power`] |
//! | Eigenvalues and the Ramanujan test | [`Spectrum`], [`second_eigenvalue`] |
//! | Vertex expansion | [`Expansion`] |
//! | All of those measurements | [`Survey`] |

mod derived;
#[cfg(feature = "petgraph")]
mod export;
mod family;
mod graph;
mod measure;
mod walk;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;
use mc_core::outcome::{Cause, Ending, Failure, Phase};
use mc_core::spectral::SpectralError;

pub use derived::{Lazy, Power};
#[cfg(feature = "petgraph")]
pub use export::to_petgraph;
pub use family::{Bits, Family, Lps, Modulus, Point, Projective, RandomRegular, Ring, Torus};
pub use graph::{Bound, MAX_LINKS, Numbered, RegularGraph};
#[cfg(feature = "petgraph")]
pub use measure::Adjacency;
pub use measure::{
    Eigenvalue, Expansion, MAX_EXACT_SIDE, Measurable, Spectrum, Survey, alon_gap,
    second_eigenvalue, tanner_expansion,
};
pub use walk::Walk;

/// Why there is no graph, or no measurement of one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExpanderError {
    /// An argument is out of range, or names no graph. It holds the condition that fails.
    #[error("{0}")]
    Argument(String),
    /// A graph that must be gone through has more than [`MAX_LINKS`].
    #[error("vertices × degree is {0:.2e}, and the limit for a graph that is listed is 2³⁰")]
    TooLarge(f64),
    /// A weight is not a positive number.
    #[error("an edge has the weight {0}, but weights must be positive and finite")]
    Weight(f64),
    /// No random graph passed its check.
    #[error("none of {0} random graphs came within the slack of the Ramanujan bound")]
    NoExpander(usize),
    /// The eigensolver fell short, or the observer stopped it.
    #[error(transparent)]
    Spectral(#[from] SpectralError),
}

impl From<mc_core::Cancelled> for ExpanderError {
    fn from(cancelled: mc_core::Cancelled) -> Self {
        Self::Spectral(cancelled.into())
    }
}

fn require(condition: bool, otherwise: impl std::fmt::Display) -> Result<(), ExpanderError> {
    condition.then_some(()).ok_or_else(|| ExpanderError::Argument(otherwise.to_string()))
}

impl Failure for ExpanderError {
    fn ending(&self) -> Option<Ending> {
        let cause = match self {
            Self::Argument(_) | Self::TooLarge(_) | Self::Weight(_) => return None,
            Self::Spectral(SpectralError::Cancelled(_)) => Cause::Stopped,
            Self::Spectral(SpectralError::Degenerate) => Cause::Precision,
            Self::Spectral(SpectralError::Unconverged(_)) | Self::NoExpander(_) => {
                Cause::OutOfReach
            }
        };
        Some(Ending::unconverged(Phase::Computation, cause, self))
    }
}
