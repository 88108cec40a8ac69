//! The densities that the slice sampler takes.

use std::fmt;
use std::sync::Arc;

use super::fence::Fence;
use crate::Body;
use crate::prepare::Potential;

type Function = dyn Fn(&[f64]) -> f64 + Send + Sync;

/// A user's function, and what keeps it within the body.
#[derive(Clone)]
pub(crate) struct LogDensity {
    function: Arc<Function>,
    fence: Arc<Fence>,
}

impl LogDensity {
    pub(crate) fn new(function: Arc<Function>) -> Self {
        Self { function, fence: Arc::default() }
    }

    /// The same function, kept within a body that has this centre.
    pub(crate) fn within(&self, body: &Body, centre: &[f64]) -> Self {
        Self { function: self.function.clone(), fence: Fence::new(body, centre).into() }
    }

    pub(super) fn at(&self, point: &mut [f64], is_near_wall: bool) -> f64 {
        if self.fence.admits(point, is_near_wall) {
            (self.function)(point)
        } else {
            f64::NEG_INFINITY
        }
    }
}

impl fmt::Debug for LogDensity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogDensity").finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum Density {
    Uniform,
    /// In prepared coordinates.
    Quadratic(Potential),
    /// In the user's coordinates.
    #[serde(skip)]
    Custom(LogDensity),
}
