//! What a Markov chain is, and how one is run and judged.
//!
//! - A [`Kernel`] is the rule of a chain: one method that advances a state.
//! - A [`Plan`] cuts a computation into blocks, and [`Run::execute`] spreads them over threads.
//!   One seed gives one answer at any thread count, and on a [`cluster`].
//! - An [`Estimate`] is a size on the log scale, with its interval and its [`Guarantee`].
//! - An [`outcome`] says how a request ended, and a run that stops short names its phase and cause.
//! - [`smc`] counts and draws by sequential Monte Carlo, and [`replication`] runs replicas to an error.
//!   Both forecast their cost as [`Work`].
//! - [`product`] turns a sampler into a counter, with proved sample sizes, and [`self_reducible`]
//!   goes both ways.
//! - [`distance`] says how far a law is from stationary, and [`spectral`] finds eigenvalues.
//! - Behind features of their names, `finite` analyses a chain exactly, and `diagnostics` judges draws.
//!   With the latter comes `chains`, which runs any kernel until its chains converge.
//! - [`verify`] puts claims about chains to the test.
//!
//! ```
//! use mc_core::{Kernel, stream};
//! use rand::{Rng, RngExt};
//!
//! /// The lazy walk on a cycle.
//! struct Cycle(u32);
//!
//! impl Kernel for Cycle {
//!     type State = u32;
//!     type Info = ();
//!
//!     fn step<R: Rng + ?Sized>(&self, at: &mut u32, rng: &mut R) {
//!         *at = (*at + [0, 0, 1, self.0 - 1][rng.random_range(0..4)]) % self.0;
//!     }
//! }
//!
//! let mut at = 0;
//! Cycle(12).advance(&mut at, 1000, &mut stream(7, 0));
//! assert!(at < 12);
//! ```

pub mod binomial;
#[cfg(feature = "diagnostics")]
pub mod chains;
pub mod cluster;
#[cfg(feature = "diagnostics")]
pub mod diagnostics;
pub mod distance;
mod driver;
mod estimate;
#[cfg(feature = "finite")]
pub mod finite;
mod kernel;
pub mod linalg;
pub mod logarithms;
mod metropolis;
pub mod notation;
mod observer;
pub mod outcome;
mod plan;
pub mod product;
mod replicas;
pub mod replication;
mod residue;
mod rows;
pub mod self_reducible;
mod size;
pub mod smc;
pub mod spectral;
mod spread;
mod stream;
mod unconverged;
pub mod verify;
mod work;

pub use driver::Run;
pub use estimate::{Accuracy, AccuracyError, Estimate, Guarantee};
pub use kernel::{Enumerable, Kernel, RandomMap};
pub use metropolis::{ListedProposal, Metropolis, Proposal, Symmetric};
pub use observer::{Cancelled, Deadline, GRACE, Observer, detached};
pub use plan::{Plan, Round};
pub use replicas::Schedule;
pub use residue::Residue;
pub use rows::Rows;
pub use size::Size;
pub use spread::{Moments, Uncertainty};
pub use stream::{Stream, stream};
pub use unconverged::Unconverged;
pub use work::Work;
