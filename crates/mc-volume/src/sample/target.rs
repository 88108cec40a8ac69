//! The laws that can be sampled.

use std::fmt;
use std::sync::Arc;

use faer::Mat;
use mc_core::Observer;
use nalgebra::{DMatrix, DVector};

use super::SampleError;
use super::fence::Fence;
use crate::algebra::Number;
use crate::algebra::dense::{add_scaled, combine, multiply, scale_columns};
use crate::prepare::Potential;
use crate::{Body, PrepareError, Prepared, Relation};

/// A user's function, and what keeps it within the body.
#[derive(Clone)]
pub(super) struct LogDensity {
    function: Arc<Function>,
    fence: Arc<Fence>,
}

type Function = dyn Fn(&[f64]) -> f64 + Send + Sync;

impl LogDensity {
    pub(super) fn at(&self, point: &mut [f64], is_near_wall: bool) -> f64 {
        if self.fence.admits(point, is_near_wall) {
            (self.function)(point)
        } else {
            f64::NEG_INFINITY
        }
    }
}

/// A density in the user's coordinates, restricted to the body and measured within its affine hull.
#[derive(Clone, Default)]
pub struct Target(pub(super) Law);

#[derive(Clone, Default)]
pub(super) enum Law {
    #[default]
    Uniform,
    Exponential(Vec<f64>),
    /// The density falls as exp(−|W(x − mean)|²/2). Without a `whitener`, W divides by `sd`.
    Gaussian {
        mean: Vec<f64>,
        sd: Vec<f64>,
        whitener: Option<Mat<f64>>,
    },
    Custom(LogDensity),
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), SampleError> {
    condition.then_some(()).ok_or(SampleError::Argument(otherwise))
}

impl Target {
    /// The uniform law. The body must be bounded.
    pub fn uniform() -> Self {
        Self(Law::Uniform)
    }

    /// The density exp(−rates · x). The body may be unbounded in directions where that falls.
    pub fn exponential(rates: Vec<f64>) -> Result<Self, SampleError> {
        require(rates.iter().all(|rate| rate.is_finite()), "the rates must be finite")?;
        Ok(Self(Law::Exponential(rates)))
    }

    /// Independent Gaussians. A variable whose standard deviation is infinite is left uniform.
    pub fn gaussian(mean: Vec<f64>, sd: Vec<f64>) -> Result<Self, SampleError> {
        require(
            mean.len() == sd.len() && mean.iter().all(|mean| mean.is_finite()),
            "there must be a finite mean for each standard deviation",
        )?;
        require(sd.iter().all(|&sd| sd >= 1e-150), "the standard deviations must be positive")?;
        Ok(Self(Law::Gaussian { mean, sd, whitener: None }))
    }

    /// The Gaussian with a symmetric, positive definite covariance.
    pub fn correlated_gaussian(
        mean: &DVector<f64>,
        covariance: &DMatrix<f64>,
    ) -> Result<Self, SampleError> {
        let n = mean.len();
        require(
            covariance.shape() == (n, n) && mean.iter().chain(covariance).all(|x| x.is_finite()),
            "the mean and the covariance must be finite, and of one size",
        )?;
        let is_symmetric =
            (covariance - covariance.transpose()).amax() <= 1e-10 * covariance.amax();
        let factor = covariance.clone().cholesky().filter(|_| is_symmetric);
        let inverse =
            factor.and_then(|factor| factor.l().solve_lower_triangular(&DMatrix::identity(n, n)));
        let inverse = inverse.ok_or(SampleError::Argument(
            "the covariance must be symmetric and positive definite",
        ))?;
        let (mean, sd) = (
            mean.as_slice().into(),
            covariance.diagonal().iter().map(|variance| variance.sqrt()).collect(),
        );
        Ok(Self(Law::Gaussian {
            mean,
            sd,
            whitener: Some(Mat::from_fn(n, n, |i, j| inverse[(i, j)])),
        }))
    }

    /// Any density, by its logarithm up to a constant. It may be −∞, and NaN counts as that. The body
    /// must be bounded, and no gradient is needed. It is called only at points that keep the body's
    /// inequalities, and strictly so unless one holds with equality all over the body.
    pub fn from_log_density(log_density: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(Law::Custom(LogDensity { function: Arc::new(log_density), fence: Arc::default() }))
    }

    /// The same law, with any log-density kept within a body.
    pub(super) fn fenced(&self, body: &Body, prepared: &Prepared) -> Self {
        let mut target = self.clone();
        if let Law::Custom(density) = &mut target.0 {
            density.fence = Fence::new(body, prepared).into();
        }
        target
    }

    /// Prepares the body. An unbounded one is first cut off where less than 10⁻²⁰ of the mass lies beyond.
    pub(super) fn prepare(
        &self,
        body: &Body,
        observer: &dyn Observer,
    ) -> Result<Prepared, SampleError> {
        let (Law::Exponential(values) | Law::Gaussian { mean: values, .. }) = &self.0 else {
            return Ok(Prepared::new(body, observer)?);
        };
        require(
            values.len() == body.variables(),
            "the target must have an entry for each variable",
        )?;
        let prepare = |body: &Body| {
            Prepared::for_potential(body, &|prepared| self.potential(prepared), observer)
        };
        match prepare(body) {
            Err(PrepareError::Unbounded) => {}
            outcome => return Ok(outcome?),
        }
        // A log-concave law in n dimensions hardly ever lies this far above its least energy.
        let n = body.variables() as f64;
        let spread = n + 12.0 * n.sqrt() + 60.0;
        for level in
            std::iter::successors(Some(spread), |level| Some(level * level.min(1e6))).take(40)
        {
            // Once a cut leaves a point, that bounds the least energy.
            if !matches!(Prepared::new(&self.cut(body, level)?, observer), Err(PrepareError::Empty))
            {
                return Ok(prepare(&self.cut(body, self.most_energy(level) + spread)?)?);
            }
        }
        Err(PrepareError::Precision.into())
    }

    /// A part of the body that holds every point whose energy is at most `level`.
    fn cut(&self, body: &Body, level: f64) -> Result<Body, SampleError> {
        let mut body = body.clone();
        let mut constrain = |terms: &[(usize, f64)], bound: f64| {
            let terms = terms.iter().map(|&(j, value)| (j, Number::from(value)));
            body.polytope
                .constrain(terms, Relation::AtMost, Number::exact(bound))
                .map_err(|_| PrepareError::Precision)
        };
        match &self.0 {
            Law::Exponential(rates) => {
                constrain(&rates.iter().copied().enumerate().collect::<Vec<_>>(), level)?
            }
            Law::Gaussian { mean, sd, .. } => {
                for (j, sign) in
                    (0..sd.len()).filter(|&j| sd[j].is_finite()).flat_map(|j| [(j, 1.0), (j, -1.0)])
                {
                    constrain(&[(j, sign)], sign * mean[j] + sd[j] * (2.0 * level).sqrt())?;
                }
            }
            _ => {}
        }
        Ok(body)
    }

    /// A bound on the energy within such a cut.
    fn most_energy(&self, level: f64) -> f64 {
        match &self.0 {
            Law::Gaussian { sd, whitener: Some(w), .. } => {
                let reach = |i: usize| (0..sd.len()).map(|j| w[(i, j)].abs() * sd[j]).sum::<f64>();
                level * (0..sd.len()).map(|i| reach(i).powi(2)).sum::<f64>()
            }
            Law::Gaussian { sd, .. } => level * sd.len() as f64,
            _ => level,
        }
    }

    /// The energy in prepared coordinates, if it is quadratic and not constant.
    pub(super) fn potential(&self, body: &Prepared) -> Option<Potential> {
        let d = body.dimension();
        match &self.0 {
            Law::Exponential(rates) => {
                Some(Potential { curvature: None, slope: combine(&body.embedding().0, rates) })
            }
            Law::Gaussian { mean, sd, whitener } => {
                let (mut axes, mut offset) = body.embedding();
                add_scaled(&mut offset, -1.0, mean);
                if let Some(w) = whitener {
                    multiply(axes.as_mut(), body.embedding().0.as_ref(), w.transpose());
                    offset = combine(w, &offset);
                } else {
                    scale_columns(&mut axes, |j| sd[j].recip());
                    offset.iter_mut().zip(sd).for_each(|(offset, sd)| *offset /= sd);
                }
                let mut curvature = Mat::zeros(d, d);
                multiply(curvature.as_mut(), axes.as_ref(), axes.transpose());
                Some(Potential { curvature: Some(curvature), slope: combine(&axes, &offset) })
            }
            _ => None,
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Target({self})")
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Law::Uniform => "uniform",
            Law::Exponential(_) => "exponential",
            Law::Gaussian { .. } => "Gaussian",
            Law::Custom(_) => "custom",
        })
    }
}
