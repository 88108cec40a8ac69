//! The laws that can be sampled.

use std::fmt;
use std::sync::Arc;

use faer::Mat;
use mc_core::Observer;
use nalgebra::{DMatrix, DVector};

use super::error::TargetError;
use crate::algebra::Number;
use crate::algebra::dense::{add_scaled, combine, multiply, scale_columns};
use crate::prepare::{Chart, Potential};
use crate::walk::LogDensity;
use crate::{Body, PrepareError, Presolved, Relation};

/// The least standard deviation, whose square is still a normal `f64`.
const LEAST_DEVIATION: f64 = 1e-150;
/// The most by which a covariance may differ from its transpose, as a share of its largest entry.
const ASYMMETRY: f64 = 1e-10;
/// The levels of energy at which an unbounded body is cut, in search of one that leaves a point. Each is up
/// to [`LEVEL_GROWTH`] times the last, so they span the range of `f64`.
const MAX_LEVELS: usize = 40;
const LEVEL_GROWTH: f64 = 1e6;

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

fn require(condition: bool, otherwise: TargetError) -> Result<(), TargetError> {
    condition.then_some(()).ok_or(otherwise)
}

impl Target {
    /// The uniform law. The body must be bounded.
    pub fn uniform() -> Self {
        Self(Law::Uniform)
    }

    /// The density exp(−rates · x). The body may be unbounded in directions where that falls.
    pub fn exponential(rates: Vec<f64>) -> Result<Self, TargetError> {
        require(rates.iter().all(|rate| rate.is_finite()), TargetError::Rate)?;
        Ok(Self(Law::Exponential(rates)))
    }

    /// Independent Gaussians. A variable whose standard deviation is infinite is left uniform.
    pub fn gaussian(mean: Vec<f64>, sd: Vec<f64>) -> Result<Self, TargetError> {
        require(
            mean.len() == sd.len(),
            TargetError::Lengths { means: mean.len(), deviations: sd.len() },
        )?;
        require(mean.iter().all(|mean| mean.is_finite()), TargetError::Mean)?;
        require(sd.iter().all(|&sd| sd >= LEAST_DEVIATION), TargetError::Deviation)?;
        Ok(Self(Law::Gaussian { mean, sd, whitener: None }))
    }

    /// The Gaussian with a symmetric, positive definite covariance.
    pub fn correlated_gaussian(
        mean: &DVector<f64>,
        covariance: &DMatrix<f64>,
    ) -> Result<Self, TargetError> {
        let n = mean.len();
        require(covariance.shape() == (n, n), TargetError::CovarianceShape(n))?;
        require(mean.iter().all(|mean| mean.is_finite()), TargetError::Mean)?;
        require(covariance.iter().all(|entry| entry.is_finite()), TargetError::Covariance)?;
        let asymmetry = (covariance - covariance.transpose()).amax();
        require(asymmetry <= ASYMMETRY * covariance.amax(), TargetError::Covariance)?;
        let inverse = (covariance.clone().cholesky())
            .and_then(|factor| factor.l().solve_lower_triangular(&DMatrix::identity(n, n)))
            .ok_or(TargetError::Covariance)?;
        Ok(Self(Law::Gaussian {
            mean: mean.as_slice().into(),
            sd: covariance.diagonal().iter().map(|variance| variance.sqrt()).collect(),
            whitener: Some(Mat::from_fn(n, n, |i, j| inverse[(i, j)])),
        }))
    }

    /// Any density, by its logarithm up to a constant. It may be −∞, and NaN counts as that. The body
    /// must be bounded, and no gradient is needed. It is called only at points that keep the body's
    /// inequalities, and strictly so unless one holds with equality all over the body.
    pub fn from_log_density(log_density: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(Law::Custom(LogDensity::new(Arc::new(log_density))))
    }

    pub(super) fn expect_variables(&self, variables: usize) -> Result<(), TargetError> {
        let (Law::Exponential(values) | Law::Gaussian { mean: values, .. }) = &self.0 else {
            return Ok(());
        };
        require(
            values.len() == variables,
            TargetError::Variables { entries: values.len(), variables },
        )
    }

    /// Whether the law may have a finite mass on an unbounded body.
    pub(super) fn decays(&self) -> bool {
        matches!(self.0, Law::Exponential(_) | Law::Gaussian { .. })
    }

    /// Cuts off an unbounded body where less than 10⁻²⁰ of the mass lies beyond.
    pub(super) fn truncated(
        &self,
        body: &Body,
        observer: &dyn Observer,
    ) -> Result<Body, PrepareError> {
        // A log-concave law in n dimensions hardly ever lies this far above its least energy.
        let n = body.variables() as f64;
        let spread = n + 12.0 * n.sqrt() + 60.0;
        let levels =
            std::iter::successors(Some(spread), |level| Some(level * level.min(LEVEL_GROWTH)));
        for level in levels.take(MAX_LEVELS) {
            // Once a cut leaves a point, that bounds the least energy.
            if !matches!(
                Presolved::new(&self.cut(body, level)?, observer),
                Err(PrepareError::Empty)
            ) {
                return self.cut(body, self.most_energy(level) + spread);
            }
        }
        Err(PrepareError::Precision)
    }

    /// A part of the body that holds every point whose energy is at most `level`.
    fn cut(&self, body: &Body, level: f64) -> Result<Body, PrepareError> {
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

    /// The energy in the coordinates of a chart, if it is quadratic and not constant.
    pub(super) fn potential(&self, chart: &Chart) -> Option<Potential> {
        let d = chart.dimension();
        match &self.0 {
            Law::Exponential(rates) => {
                Some(Potential { curvature: None, slope: combine(&chart.embedding().0, rates) })
            }
            Law::Gaussian { mean, sd, whitener } => {
                let (mut axes, mut offset) = chart.embedding();
                add_scaled(&mut offset, -1.0, mean);
                if let Some(w) = whitener {
                    multiply(axes.as_mut(), chart.embedding().0.as_ref(), w.transpose());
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
