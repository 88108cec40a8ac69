//! Draws from a law on a body, with nothing to tune.
//!
//! ```
//! use mc_core::Run;
//! use mc_volume::Polytope;
//! use mc_volume::sample::{Sampler, Target};
//!
//! let (simplex, run) = (Polytope::simplex(9)?.into(), Run::new(1));
//! let samples = Sampler::new(&simplex, &Target::uniform(), 4, &run)?.until(1000.0, &run)?;
//! let first = samples.summaries()[0];
//! assert!(first.rhat <= 1.01 && (first.mean - 0.1).abs() < 5.0 * first.mcse_mean);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cloud;
mod description;
mod embedding;
mod error;
mod rounding;
mod sampler;
mod still;
mod target;
mod tuning;
mod warm_up;

pub use description::Description;
pub use error::{SampleError, TargetError};
pub use mc_core::chains::Samples;
pub use sampler::{Sampled, Sampler};
pub(crate) use still::Still;
pub use target::Target;
pub(crate) use warm_up::round_tiling;

pub use crate::walk::Walk;
