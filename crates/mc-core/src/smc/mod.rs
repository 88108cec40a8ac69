//! Sequential Monte Carlo.

pub mod survey;

/// The particles in a batch. It is the same on every processor, so that a seed makes the same choices.
pub const LANES: usize = 16;
