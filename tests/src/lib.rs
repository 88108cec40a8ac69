//! What the tests and `cargo xtask` share: polytopes of known volume, and scores over many seeds.

mod known;
mod score;

pub use known::{Known, coverage_suite};
pub use score::{Score, assert_volume, on_threads};
