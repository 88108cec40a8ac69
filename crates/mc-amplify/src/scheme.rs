//! The ways to make the seeds of the trials, and the bits that each takes.

use std::fmt;

use mc_expander::Family;

use crate::{AmplifyError, bounds, require};

/// A way to make the seeds of the trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Fresh bits for each.
    Independent,
    /// The points a·i + b of a random line over a field (Chor and Goldreich). They take 2n bits in all,
    /// but the error falls only as 1/t.
    TwoPoint,
    /// The walk on the Margulis graph by the classical rule: a sample every β steps, where λ^β ≤ 1/10,
    /// and a majority of 7k samples for the error 2⁻ᵏ. It needs a base error of at most 1/100.
    ClassicalWalk,
    /// The same walk, with as few samples as the sharp [`bounds`] allow.
    Walk {
        /// The steps between samples, β.
        stride: u32,
    },
}

impl Scheme {
    /// A name for programs to read.
    pub fn name(self) -> &'static str {
        match self {
            Self::Independent => "independent",
            Self::TwoPoint => "two-point",
            Self::ClassicalWalk => "walk-7k",
            Self::Walk { .. } => "walk",
        }
    }

    /// The steps between samples, if it is a walk.
    pub fn stride(self) -> Option<u32> {
        match self {
            Self::ClassicalWalk => Some(bounds::classical_stride(decay(1)) as u32),
            Self::Walk { stride } => Some(stride),
            _ => None,
        }
    }

    /// The bits that this many trials take.
    pub(crate) fn bits(self, seed_bits: usize, trials: u64) -> u64 {
        let n = seed_bits as u64;
        match (self, self.stride()) {
            (_, Some(stride)) => n.next_multiple_of(2) + 3 * u64::from(stride) * (trials - 1),
            (Self::TwoPoint, _) => n * trials.min(2),
            _ => n * trials,
        }
    }

    pub(crate) fn expect_valid(self) -> Result<Self, AmplifyError> {
        require(
            self.stride().is_none_or(|stride| (1..=1000).contains(&stride)),
            "the stride must be from 1 to 1000",
        )
        .map(|()| self)
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.stride().iter().try_for_each(|stride| write!(f, ", β = {stride}"))
    }
}

/// The proved bound L = λ^β on this many steps of the walk.
pub(crate) fn decay(stride: u32) -> f64 {
    Family::Margulis.bound().absolute().powi(stride as i32)
}
