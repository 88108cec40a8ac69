//! The search for an order in which to sum over the vertices, for any cost.
//!
//! To *eliminate* a vertex is to sum over its states. That leaves a table on its *scope*: the vertices that
//! it is still joined to, directly or through eliminated ones. A good order keeps the tables small. A model
//! says what a table costs through [`Cost`], and a [`Search`] tries greedy rules and then annealing.
//!
//! ```
//! use mc_graph::Graph;
//! use mc_graph::elimination::{Cost, Forecast, Limits, Search};
//!
//! /// Tables with an entry for every choice of two states at each vertex.
//! struct Spins;
//!
//! impl Cost for Spins {
//!     const MAX_WIDTH: usize = 40;
//!
//!     fn forecast(&self, _vertex: usize, scope: &[u32], _eliminated: usize) -> Forecast {
//!         let entries = (scope.len() as f64).exp2();
//!         Forecast { entries, bytes: 8.0 * entries, work: 2.0 * entries }
//!     }
//!
//!     fn entries_by_width(&self) -> impl Iterator<Item = f64> {
//!         (0..).map(|width| 2_f64.powi(width))
//!     }
//! }
//!
//! let cycle = Graph::from_edges(100, (0..100).map(|v| (v, (v + 1) % 100)))?;
//! let limits = Limits { work: 1e8, bytes: 1e9 };
//! let order = Search::new(&cycle, &Spins, limits, &()).finish()?.ok_or("no order fits")?;
//! assert!(order.steps.iter().all(|step| step.scope.len() <= 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annealing;
mod cost;
mod filled;
mod greedy;
mod order;
mod search;

pub use cost::{Cost, Forecast, Limits};
pub use order::{Order, Step};
pub use search::Search;
