//! Sequential Monte Carlo (Del Moral, Doucet and Jasra 2006, doi:10.1111/j.1467-9868.2006.00553.x).
//!
//! A *particle* is a partial solution, which each *stage* of a model extends or moves. Its *weight* is
//! the inverse of the probability of its choices, times whatever the model sums. So the mean final weight
//! of a *population* of particles is an unbiased estimate of that sum. When the weights grow uneven, the
//! population is *resampled*: heavy particles are copied over light ones.
//!
//! | To get | Use |
//! |---|---|
//! | A count or a partition function, to a requested error | [`Counter`] |
//! | Independent draws, to a requested total variation | [`Sampler`] |
//! | One estimate with one weighted draw | [`BatchModel::weighted_draw`] |
//! | The check for a missed phase | [`Stratified`], or for a [`BatchModel`] the [`survey`] behind it |
//!
//! Most models implement [`Model`], which deals with one particle at a time. One that fills vector lanes
//! implements [`Particles`] and [`BatchModel`]. To run on a cluster, a model derives serde's traits and
//! its crate says `mc_core::plans![Counter<TheModel>]`.
//!
//! ```
//! use mc_core::smc::{Counter, Model};
//! use mc_core::{Accuracy, Run, Stream, Work};
//! use rand::RngExt;
//!
//! /// The chance that a free site is taken. Any gives the right count, and one that is near the share of
//! /// such sites in a typical set needs the fewest particles: with ½ it takes eight times as many.
//! const CHANCE: f64 = 0.36;
//!
//! /// The independent sets of a square grid, site by site.
//! struct HardCore {
//!     side: usize,
//! }
//!
//! impl Model for HardCore {
//!     /// For each column, a bit that says whether its latest site is occupied.
//!     type Particle = u64;
//!
//!     fn stages(&self) -> usize {
//!         self.side * self.side
//!     }
//!
//!     fn work(&self) -> Work {
//!         Work::nanoseconds(5.0) * self.stages() as f64
//!     }
//!
//!     fn start(&self) -> u64 {
//!         0
//!     }
//!
//!     fn advance(&self, site: usize, occupied: &mut u64, rng: &mut Stream) -> f64 {
//!         let column = 1 << (site % self.side);
//!         let is_free = *occupied & (column | column >> 1) == 0;
//!         *occupied &= !column;
//!         if !is_free {
//!             0.0
//!         } else if rng.random_bool(CHANCE) {
//!             *occupied |= column;
//!             -CHANCE.ln()
//!         } else {
//!             -(1.0 - CHANCE).ln()
//!         }
//!     }
//! }
//!
//! let counter = Counter::new(HardCore { side: 6 }, Accuracy::new(0.02, 0.999_999)?);
//! assert!(counter.estimate(&Run::new(1))?.covers(5_598_861_f64.ln()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch_model;
mod counter;
mod model;
mod population;
mod sampler;
mod stratified;
pub mod survey;
mod weights;

pub use batch_model::{BatchModel, Setback, Tuning};
pub use counter::{Counter, CounterTally, DEFAULT_MEMORY};
pub use model::Model;
pub use population::{Particles, Population};
pub use sampler::{Excess, Sampler};
pub use stratified::{MAX_SURVEY_POPULATION, PhasedModel, Stratified};
pub use weights::{LANES, Weights, Wide};
