//! What an exact count may spend, and why it may stop.

use mc_core::{Cancelled, Observer};

use crate::Obstacle;

/// The work that counts as cheap, in visits to an entry of a table: about a second.
pub(super) const CHEAP: f64 = 1e8;

/// What may be spent on a piece. Work is counted in steps and not in time, so that whether a count is
/// exact does not depend on the machine.
#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    /// Infinite where an exact answer is demanded.
    pub(crate) work: f64,
    pub(crate) bytes: usize,
    /// Whether to keep what sampling needs.
    pub(crate) is_for_sampling: bool,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Budget<'a> {
    pub(crate) fn cheap(bytes: usize, observer: &'a dyn Observer) -> Self {
        Self { work: CHEAP, bytes, is_for_sampling: false, observer }
    }
}

/// Why a piece has no exact count other than zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    OverBudget,
    Zero(Obstacle),
    Cancelled,
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}
