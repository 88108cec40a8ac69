//! Replicas to an error: a size whose logarithm is a sum of independent terms.
//!
//! A model gives *replicas* of each term: independent runs, such as chains, that can be extended a *unit*
//! at a time. [`Replicated`] extends them in rounds until Student's interval meets the request, and puts
//! the work where it removes the most variance. A plan that lays out its own blocks can use the
//! [`Assessment`] alone.
//!
//! To run on a cluster, a model and its states derive serde's traits, and its crate says
//! `mc_core::plans![Replicated<TheModel>]`.
//!
//! ```
//! use std::ops::Range;
//!
//! use mc_core::replication::{Replica, Replicated, Term, Terms};
//! use mc_core::{Accuracy, Run, Stream, Work};
//! use rand::RngExt;
//!
//! /// The volume of a disc times a ball, as the shares that they take of a square and a cube.
//! struct Balls;
//!
//! impl Terms for Balls {
//!     /// The points that fell in the ball.
//!     type State = u64;
//!
//!     fn terms(&self) -> usize { 2 }
//!     fn ln_base(&self) -> f64 { 32_f64.ln() }
//!     fn first_units(&self) -> u64 { 100 }
//!     fn unit_work(&self, term: usize) -> Work { Work::nanoseconds(2.0) * (term + 2) as f64 }
//!     fn start(&self, _term: usize) -> u64 { 0 }
//!
//!     fn extend(&self, term: usize, hits: &mut u64, units: Range<u64>, rng: &mut Stream) {
//!         for _ in units {
//!             let square: f64 = (0..term + 2).map(|_| rng.random::<f64>().powi(2)).sum();
//!             *hits += u64::from(square < 1.0);
//!         }
//!     }
//!
//!     fn assess(&self, _term: usize, replicas: &[Replica<u64>], units: f64) -> Term {
//!         Term::ln_share(replicas.iter().map(|one| one.state as f64 / one.done as f64).collect(), units)
//!     }
//! }
//!
//! let found = Replicated::new(Balls, Accuracy::new(0.01, 0.999_999)?).estimate(&Run::new(1))?;
//! assert!(found.covers((4.0 / 3.0 * std::f64::consts::PI.powi(2)).ln()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allocation;
mod plan;
mod terms;

pub use allocation::{Assessment, FIRST_PROGRESS, Order, Stratum};
pub use plan::{Extension, Replicated};
pub use terms::{REPLICAS, Replica, Term, Terms};
