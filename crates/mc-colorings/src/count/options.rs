//! A request for a count.

use mc_core::Accuracy;

use crate::DEFAULT_MEMORY;

/// How to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum CountMethod {
    /// Exactly, for the parts of the graph where that takes about a second, and by estimate for the rest.
    #[default]
    Auto,
    /// Exactly, for as long as the memory suffices.
    Exact,
    /// By sequential Monte Carlo, for all that no formula counts.
    Estimate,
    /// By [`JerrumCount`](crate::JerrumCount), which is proved and slow, and needs k > 2Δ.
    Jerrum,
}

/// A request for a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CountOptions {
    /// The method.
    pub method: CountMethod,
    /// What an answer that is not exact must meet.
    pub accuracy: Accuracy,
    /// The bytes for the tables of an exact count. An estimate may take a quarter of it on each thread.
    pub memory: usize,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self { method: CountMethod::Auto, accuracy: Accuracy::default(), memory: DEFAULT_MEMORY }
    }
}
