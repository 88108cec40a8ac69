//! Chains small enough to write down, analysed exactly.
//!
//! ```
//! use mc_core::distance::Distance;
//! use mc_core::finite::FiniteChain;
//!
//! let flip = FiniteChain::new(&nalgebra::dmatrix![0.999, 0.001; 0.001, 0.999])?;
//! assert_eq!(flip.stationary(&())?, [0.5, 0.5]);
//! assert!((flip.spectral_gap(1e-9, &())?.value - 0.002).abs() < 1e-12);
//! assert_eq!(flip.mixing_time(Distance::TotalVariation, 0.25, &())?, Some(347));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! States count from 0. Methods that may take long are given an [`Observer`](crate::Observer);
//! `&()` is the one that never cancels.

mod analysis;
mod arnoldi;
mod build;
mod chain;
mod classes;
mod conductance;
mod error;
mod gap;
mod gth;
mod hitting;
mod irreversible;
mod mixing;
mod powers;
mod reversible;
mod sparse;
mod stationary;

pub use analysis::Analysis;
pub use build::Enumerated;
pub use chain::FiniteChain;
pub use classes::Class;
pub use conductance::Conductance;
pub use error::{AnalysisError, MAX_DENSE_STATES, MatrixError};
pub use gap::Gap;
