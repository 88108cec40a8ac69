//! What the tests and `cargo xtask` share: polytopes of known volume, scores over many seeds, and
//! runs of the binary.

mod binary;
mod known;
mod score;

pub use binary::Outcome;
pub use known::{Known, coverage_suite};
pub use score::{Score, assert_volume, on_threads};
