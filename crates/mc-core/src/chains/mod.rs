//! Chains that run until they converge.
//!
//! A [`Model`] is a [`Kernel`](crate::Kernel) that says where to start and what to record. A
//! [`Sampler`] does the rest. It warms the chains up and chooses the steps between draws. Then it
//! draws until R̂ and the effective sample size meet the request, or says why they do not.
//!
//! ```
//! use mc_core::chains::{Model, Sampler};
//! use mc_core::{Kernel, Run};
//! use rand::{Rng, RngExt};
//!
//! /// The hard-core model: the uniform law on the independent sets of a square grid with this side.
//! struct HardCore(usize);
//!
//! impl Kernel for HardCore {
//!     /// The grid, with an empty border.
//!     type State = Vec<bool>;
//!     type Info = ();
//!
//!     fn step<R: Rng + ?Sized>(&self, set: &mut Vec<bool>, rng: &mut R) {
//!         let row = self.0 + 2;
//!         let v = row * rng.random_range(1..=self.0) + rng.random_range(1..=self.0);
//!         set[v] = rng.random() && !(set[v - 1] || set[v + 1] || set[v - row] || set[v + row]);
//!     }
//! }
//!
//! impl Model for HardCore {
//!     fn start<R: Rng + ?Sized>(&self, _: &mut R) -> Vec<bool> {
//!         vec![false; (self.0 + 2).pow(2)]
//!     }
//!
//!     fn record(&self, set: &Vec<bool>, values: &mut Vec<f64>) {
//!         values.push(set.iter().filter(|&&is_in| is_in).count() as f64);
//!     }
//! }
//!
//! let run = Run::new(1);
//! let size = Sampler::new(HardCore(3), 4, &run)?.until(1000.0, &run)?.summaries()[0];
//! // The 63 independent sets of the 3 × 3 grid have 152 members in all.
//! assert!((size.mean - 152.0 / 63.0).abs() < 5.0 * size.mcse_mean);
//! # Ok::<(), mc_core::chains::SamplingError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Tune a parameter in the warm-up | [`Model::adapt`] |
//! | Write the whole warm-up | [`Chains`], and then [`Sampler::from_chains`] |
//! | Run several chains in vector lanes | [`Model::lanes`] |
//! | Hold less of a draw than the user sees | A [`Readout`] |
//! | Pass on more draws than memory holds | [`Sampler::deliver`] |
//! | Run on a cluster | `mc_core::plans![Chains<YourModel>]`, with a model and a state that serialise |

mod delivery;
mod ensemble;
mod error;
mod model;
mod overtime;
mod overview;
mod readout;
mod request;
mod sampler;
mod samples;
mod stopping;
mod warm_up;

pub use delivery::{Delivery, Instalment, SinkError};
pub use ensemble::Chains;
pub use error::SamplingError;
pub use model::{Listener, Model, Report};
pub use overview::Overview;
pub use readout::Readout;
pub use request::{Goal, MAX_CHAINS, MAX_NUMBERS, Request, RequestError, expect_chains};
pub use sampler::Sampler;
pub use samples::Samples;
