//! A count, exact or with an interval.

use std::f64::consts::LN_2;

use mc_core::{Estimate, Guarantee};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::Obstacle;

/// An exact count with more bits than this, some 2.5 million digits, is given by its logarithm alone.
pub const MAX_COUNT_BITS: u64 = 1 << 23;

/// The number of colourings.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Count {
    /// There are none, and this proves it.
    Zero(Obstacle),
    /// There are exactly this many, and at least one.
    Exact(BigUint),
    /// The logarithm lies in this interval. Also an exact count past [`MAX_COUNT_BITS`].
    Within(Estimate),
}

impl Count {
    /// How far it can be trusted.
    pub fn guarantee(&self) -> Guarantee {
        self.ln_scale().guarantee
    }

    /// The count as an integer, if it is known as one.
    pub fn exact(&self) -> Option<BigUint> {
        match self {
            Self::Zero(_) => Some(BigUint::ZERO),
            Self::Exact(count) => Some(count.clone()),
            Self::Within(_) => None,
        }
    }

    /// The count on the logarithmic scale, where zero is exactly −∞.
    pub fn ln_scale(&self) -> Estimate {
        self.estimate().unwrap_or(Estimate::exact(f64::NEG_INFINITY))
    }

    /// The count on the logarithmic scale, unless it is zero.
    pub fn estimate(&self) -> Option<Estimate> {
        match self {
            Self::Zero(_) => None,
            Self::Exact(count) => Some(Estimate::exact(ln(count))),
            Self::Within(estimate) => Some(*estimate),
        }
    }
}

pub(super) fn ln(count: &BigUint) -> f64 {
    let shift = count.bits().saturating_sub(64);
    (count >> shift).to_f64().unwrap_or(f64::NAN).ln() + shift as f64 * LN_2
}
