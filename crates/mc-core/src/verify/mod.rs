//! Claims about chains, and checks of them that fail by chance at a known rate.
//!
//! A [`Claim`] is a sentence and a function that tests it on a [`Trial`]. A [`Suite`] shares one
//! false-alarm rate among its claims, and each claim's share among its checks. So a suite of true
//! claims passes on any seed, except at that rate.
//!
//! ```
//! use mc_core::verify::{Claim, Suite};
//! use rand::RngExt;
//!
//! let die = |sides| {
//!     Claim::new("die/fair", "Each face is as likely.", move |trial| {
//!         let rolls = trial.run().replicas(trial.scaled(6000), |rng| rng.random_range(0..sides))?;
//!         trial.law("faces", (0..6).map(|face| (face, 1.0 / 6.0)), rolls);
//!         Ok(())
//!     })
//! };
//! assert!(Suite::new(vec![die(6)]).passes(1));
//! assert!(!Suite::new(vec![die(5)]).passes(1));
//! ```

mod check;
#[cfg(feature = "finite")]
mod conformance;
mod suite;
mod trial;

pub use check::{Check, Comparison, Relation};
#[cfg(feature = "finite")]
pub use conformance::Conformance;
pub use suite::{Claim, FALSE_ALARM_RATE, Outcome, Suite, Verdict};
pub use trial::Trial;
