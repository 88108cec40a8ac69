//! How well a graph expands.

#[cfg(feature = "petgraph")]
mod adjacency;
mod expansion;
mod extreme;
mod measurable;
mod spectrum;
mod structure;
mod survey;

#[cfg(feature = "petgraph")]
pub use adjacency::Adjacency;
pub use expansion::{Expansion, MAX_EXACT_SIDE, alon_gap, tanner_expansion};
pub(crate) use extreme::is_within;
pub use extreme::second_eigenvalue;
pub use mc_core::spectral::Eigenvalue;
pub use measurable::Measurable;
pub use spectrum::Spectrum;
pub use survey::Survey;
