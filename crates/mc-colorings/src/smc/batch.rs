//! A batch of particles in vector lanes.

use std::ops::Range;

use mc_core::smc::{LANES, Weights};

/// One word of state for each particle of a batch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Row(pub(super) [u32; LANES]);

/// The work of one batch between two looks at the weights.
pub(super) struct Batch<'a> {
    pub(super) steps: Range<usize>,
    pub(super) weights: &'a mut Weights,
    pub(super) rows: &'a mut [Row],
    /// Where to record the colours of each step, if they are wanted.
    pub(super) colors: Option<&'a mut [Row]>,
}
