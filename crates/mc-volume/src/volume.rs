//! From a body to its volume in one call.

use std::fmt;

use mc_core::outcome::{Ending, Failure, Shortfall};
use mc_core::{Accuracy, Estimate, Run};

use crate::estimator::{
    Annealing, Estimator, NestedBalls, RayShooting, Rejection, Unconverged, needs,
};

use crate::{Body, Coincidence, PrepareError, Prepared, Presolved, ln_unit_ball_volume};

/// How a volume is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VolumeMethod {
    /// The first of a formula, annealing, ray shooting and nested balls that applies.
    #[default]
    Auto,
    /// The exact volume of a point, a segment of a polytope, or an ellipsoid.
    Formula,
    /// [`Annealing`], for polytopes.
    Annealing,
    /// [`RayShooting`], for a hull or a zonotope with too many facets to list.
    RayShooting,
    /// [`NestedBalls`], for any body.
    NestedBalls,
    /// [`Rejection`], for any body in a few dimensions.
    Rejection,
}

impl fmt::Display for VolumeMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Formula => "formula",
            Self::Annealing => "annealing",
            Self::RayShooting => "ray shooting",
            Self::NestedBalls => "nested balls",
            Self::Rejection => "rejection",
        })
    }
}

/// What was measured, and how.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Setting {
    /// The dimension of the body. Volume is measured within its affine hull.
    pub dimension: usize,
    /// The number of variables.
    pub ambient_dimension: usize,
    /// The method that ran. It is never [`VolumeMethod::Auto`].
    pub method: VolumeMethod,
    /// See [`Prepared::has_approximate_equalities`].
    pub approximate_equalities: bool,
    /// See [`Prepared::coincidence`].
    #[serde(skip)]
    pub coincidence: Option<Coincidence>,
}

/// A volume that meets the request.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Volume {
    /// The volume, with its interval and guarantee. A single point has volume 1.
    pub estimate: Estimate,
    /// What was measured, and how.
    pub setting: Setting,
}

/// Why there is no volume that meets the request.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum VolumeError {
    /// The body is empty or unbounded, or could not be prepared.
    #[error(transparent)]
    Prepare(#[from] PrepareError),
    /// The run ended short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Why.
        cause: Shortfall,
        /// What is known, with an interval that is wider than requested.
        partial: Option<Estimate>,
        /// What was measured, and how.
        setting: Setting,
    },
}

impl Failure for VolumeError {
    fn ending(&self) -> Option<Ending> {
        match self {
            Self::Prepare(error) => error.ending(),
            Self::Unconverged { cause, .. } => cause.ending(),
        }
    }
}

/// Prepares a body and measures it, on the current thread pool.
pub fn volume(
    body: &Body,
    method: VolumeMethod,
    accuracy: Accuracy,
    run: &Run,
) -> Result<Volume, VolumeError> {
    Presolved::new(body, run.observer)?.volume(method, accuracy, run)
}

impl Presolved<'_> {
    /// Does the rest of what [`volume`] does.
    pub fn volume(
        self,
        method: VolumeMethod,
        accuracy: Accuracy,
        run: &Run,
    ) -> Result<Volume, VolumeError> {
        self.round(run.observer)?.volume(method, accuracy, run)
    }
}

impl Prepared {
    /// Does the rest of what [`volume`] does.
    pub fn volume(
        &self,
        method: VolumeMethod,
        accuracy: Accuracy,
        run: &Run,
    ) -> Result<Volume, VolumeError> {
        measure(self, method, accuracy, run)
    }
}

fn measure(
    prepared: &Prepared,
    method: VolumeMethod,
    accuracy: Accuracy,
    run: &Run,
) -> Result<Volume, VolumeError> {
    let formula = ln_volume_by_formula(prepared);
    let method = match method {
        _ if prepared.dimension() == 0 => VolumeMethod::Formula,
        VolumeMethod::Auto if formula.is_some() => VolumeMethod::Formula,
        VolumeMethod::Auto if prepared.is_polytope() => VolumeMethod::Annealing,
        VolumeMethod::Auto if prepared.region.tiling().is_some() => VolumeMethod::RayShooting,
        VolumeMethod::Auto => VolumeMethod::NestedBalls,
        chosen => chosen,
    };
    let outcome = match method {
        VolumeMethod::Auto | VolumeMethod::Formula => {
            let unsuitable = needs("a point, a segment or an ellipsoid");
            formula.map(Estimate::exact).ok_or(unsuitable.into())
        }
        VolumeMethod::Annealing => estimate(Annealing::new(prepared, accuracy, run), run),
        VolumeMethod::RayShooting => estimate(RayShooting::new(prepared, accuracy, run), run),
        VolumeMethod::NestedBalls => estimate(NestedBalls::new(prepared, accuracy, run), run),
        VolumeMethod::Rejection => estimate(Rejection::new(prepared, accuracy, run), run),
    };
    let setting = Setting {
        dimension: prepared.dimension(),
        ambient_dimension: prepared.ambient_dimension(),
        method,
        approximate_equalities: prepared.has_approximate_equalities(),
        coincidence: prepared.coincidence(),
    };
    match outcome {
        Ok(estimate) => Ok(Volume { estimate, setting }),
        Err(Unconverged { cause, partial }) => {
            Err(VolumeError::Unconverged { cause, partial, setting })
        }
    }
}

fn estimate(plan: Result<impl Estimator, Shortfall>, run: &Run) -> Result<Estimate, Unconverged> {
    plan?.estimate(run)
}

fn ln_volume_by_formula(body: &Prepared) -> Option<f64> {
    let (region, d) = (&body.region, body.dimension());
    let ln_prepared = match region.curved.as_slice() {
        _ if d == 0 => 0.0,
        [] if d == 1 => {
            let chord = region.chord(&region.image(&[0.0]), region.linear().col_as_slice(0));
            (chord.high - chord.low).ln()
        }
        [part]
            if part.is_ellipsoid() && body.inequalities() == 0 && part.map.linear.is_square() =>
        {
            let factors = (&part.map.linear / part.outer.radius).lu();
            ln_unit_ball_volume(d)
                - factors.u().diagonal().iter().map(|u| u.abs().ln()).sum::<f64>()
        }
        _ => return None,
    };
    Some(body.ln_jacobian() + ln_prepared)
}
