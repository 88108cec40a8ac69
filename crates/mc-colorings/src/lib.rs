//! Sampling and counting the proper colourings of a graph.
//!
//! ```
//! use mc_colorings::{CountOptions, Problem, SampleOptions, Sampler, count};
//! use mc_colorings::mc_core::Run;
//! use petgraph::graph::UnGraph;
//!
//! let square = UnGraph::<(), ()>::from_edges([(0, 1), (1, 2), (2, 3), (3, 0)]);
//! let problem = Problem::new(&square, 5)?.with_list(0, [4])?;
//! assert_eq!(count(&problem, CountOptions::default(), &Run::new(1))?.exact(), Some(52_u8.into()));
//!
//! let sampler = Sampler::new(problem, SampleOptions::default(), &Run::new(1))?;
//! for coloring in sampler.draws(10, &Run::new(1))? {
//!     assert!(coloring[0] == 4 && sampler.problem().is_proper(&coloring));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`count`] and [`Sampler`] choose their own methods, and say how far the answer can be trusted. The
//! classical ones stand beside them:
//!
//! | To get | Use |
//! |---|---|
//! | A chain on colourings | [`Glauber`], [`HeatBath`] or [`Scan`] |
//! | The coupling that proves its mixing time | [`JerrumCoupling`] |
//! | A count from samples | [`JerrumCount`] |
//! | A sample from counts | [`sample_by_counting`] |

mod by_counting;
mod chain;
mod count;
mod exact;
mod limits;
mod list;
mod model;
mod phase;
mod problem;
mod reduce;
mod sample;
mod smc;
#[cfg(feature = "serde")]
mod wire;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;

pub use by_counting::sample_by_counting;
pub use chain::{Bounding, Glauber, HeatBath, JerrumCoupling, MixingError, Scan};
pub use count::{
    Count, CountError, CountMethod, CountOptions, CountReport, JerrumCount, MAX_COUNT_BITS, count,
};
pub use limits::DEFAULT_MEMORY;
use limits::STRETCH;
pub use list::Color;
pub use num_bigint::BigUint;
pub use problem::{MAX_LISTED_COLORS, MAX_VERTICES, Problem, ProblemError};
pub use reduce::{Obstacle, Unpinned};
pub use sample::{MethodUse, SampleError, SampleMethod, SampleOptions, SampleReport, Sampler};
#[cfg(feature = "serde")]
pub use wire::PLANS;
