//! What the tests and `cargo xtask` share: polytopes of known volume, graphs, scores over many
//! seeds, and runs of the binary.

mod binary;
mod graphs;
mod known;
pub mod printed;
mod score;
mod visits;

pub use binary::Outcome;
pub use graphs::{Graph, all_colorings, coloring_suite, count_by, exact_count, score_estimates};
pub use known::{Known, coverage_suite, cross_vertices, orthant, random_zonotope};
pub use score::{Score, assert_volume, on_threads};
pub use visits::{bad_visits, walked};
