//! Convex bodies, their volume, and samples from them.
//!
//! Describe a [`Body`], and [`volume`] does the rest: it finds the affine hull, rounds the body,
//! and samples on all cores until the requested accuracy is met.
//!
//! ```
//! use mc_volume::mc_core::{Accuracy, Run};
//! use mc_volume::{Polytope, VolumeMethod, volume};
//!
//! let cube = Polytope::cube(30)?.into();
//! let found = volume(&cube, VolumeMethod::Auto, Accuracy::new(0.05, 0.95)?, &Run::new(1))?;
//! assert!((found.estimate.ln_value - 30.0 * 2_f64.ln()).abs() < 0.15);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`sample`] draws from a body, uniformly or by a density.
//!
//! The stages of a body are public too, and a volume or a sampler can start from any of them.
//!
//! | Stage | What is known | Held as |
//! |---|---|---|
//! | [`Body`] | Nothing | The user's constraints |
//! | [`Presolved`] | Its affine hull, a point inside it, and that it is bounded | Sparse rows |
//! | [`Prepared`] | Coordinates in which it is round, for the kernels in [`walk`] | Dense matrices |
//!
//! The plans in [`estimator`] can be run block by block.

mod algebra;
mod body;
mod digits;
pub mod estimator;
mod generators;
mod prepare;
pub mod sample;
mod summary;
mod volume;
pub mod walk;
mod wire;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;

pub use algebra::{Number, ParseNumberError};
pub use body::{
    Ball, Body, BodyError, MAX_GENERATED_VARIABLES, MAX_VARIABLES, Polytope, Relation,
    ln_unit_ball_volume,
};
pub use digits::{Coincidence, Digits, ParseDigitsError, Precision, RowId};
pub use generators::Generators;
pub use prepare::{
    Conflict, MAX_ENTRIES, MAX_FREE_VARIABLES, PrepareError, Prepared, Presolved, Relaxation,
};
pub use summary::VolumeSummary;
pub use volume::{Setting, Volume, VolumeError, VolumeMethod, volume};
pub use wire::PLANS;
