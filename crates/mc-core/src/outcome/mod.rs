//! How a request ended, and what it found, in the words of the library that ran it.
//!
//! A library's errors are [`Failure`]s and its results have [`Facts`]. A front end then needs one
//! mapping, from a [`Status`] to an exit status or an exception, and decides nothing itself.
//!
//! ```
//! use mc_core::outcome::{Failure, Phase, Shortfall, Status};
//!
//! let ending = Shortfall::stopped(Phase::WarmUp).ending().ok_or("no status")?;
//! assert_eq!(ending.status, Status::Unconverged);
//! assert_eq!(ending.to_string(), "unconverged: the run was stopped during the warm-up\n");
//! # Ok::<(), &str>(())
//! ```

mod ending;
mod facts;
mod shortfall;

pub use ending::{Ending, Failure, Status};
pub use facts::{Fact, Facts, estimate_facts};
pub use shortfall::{Cause, Phase, Shortfall};
