//! Quadratic energies, and moving a frame to where one is least.

use faer::Mat;
use mc_core::Observer;

use super::chart::Chart;
use super::error::PrepareError;
use super::frame::Frame;
use crate::algebra::dense::{
    Cholesky, add_scaled, combine, dot, gram, norm, project, step_to_boundary,
};

/// The Newton steps after which the least energy is taken to be out of the reach of `f64`.
const MAX_STEPS: usize = 2000;
/// The squared Newton decrements below which a point is near the central path, and at its end.
const NEAR_PATH: f64 = 4.0;
const AT_END: f64 = 0.1;
/// The factor by which the share of the energy grows, once a point is near the path.
const PATH_GROWTH: f64 = 8.0;

/// Gives an energy in the coordinates of any chart, or `None` if it is constant.
pub(crate) type Energy<'a> = &'a dyn Fn(&Chart) -> Option<Potential>;

/// The energy y·Qy/2 + g·y, in prepared coordinates.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Potential {
    #[serde(with = "crate::algebra::serial::optional_matrix")]
    pub(crate) curvature: Option<Mat<f64>>,
    pub(crate) slope: Vec<f64>,
}

impl Potential {
    pub(crate) fn gradient(&self, point: &[f64]) -> Vec<f64> {
        let mut gradient =
            self.curvature.as_ref().map_or_else(|| vec![0.0; point.len()], |q| combine(q, point));
        add_scaled(&mut gradient, 1.0, &self.slope);
        gradient
    }

    /// The energy at a point with this gradient.
    pub(crate) fn energy(&self, point: &[f64], gradient: &[f64]) -> f64 {
        (dot(point, gradient) + dot(point, &self.slope)) / 2.0
    }

    /// Adds this much of the energy to another quadratic one.
    pub(super) fn add_to(&self, share: f64, curvature: &mut Mat<f64>, slope: &mut [f64]) {
        if let Some(own) = &self.curvature {
            (0..slope.len()).for_each(|j| {
                add_scaled(curvature.col_as_slice_mut(j), share, own.col_as_slice(j))
            });
        }
        add_scaled(slope, share, &self.slope);
    }
}

/// Follows the central path from the analytic centre of a polytope to the least of the energy less the
/// logarithms of the slacks. The frame moves along and is whitened at each step, so no digits are lost
/// however small the law is within the body.
pub(super) fn descend(
    frame: &mut Frame,
    potential: Energy,
    observer: &dyn Observer,
) -> Result<(), PrepareError> {
    let mut share = 0.0_f64;
    for _ in 0..MAX_STEPS {
        observer.check()?;
        let Some(energy) = potential(&frame.chart) else { return Ok(()) };
        let normals = &frame.normals;
        let ones = vec![1.0; normals.ncols()];
        if share == 0.0 {
            let size = energy.curvature.as_ref().map_or(0.0, |q| q.norm_l2()) + norm(&energy.slope);
            share = size.recip().min(1.0);
        }
        let mut hessian = gram(normals, &ones);
        let mut gradient = combine(normals, &ones);
        energy.add_to(share, &mut hessian, &mut gradient);
        let hessian = Cholesky::new(hessian).ok_or(PrepareError::Precision)?;
        let direction = hessian.solve(gradient.iter().map(|g| -g).collect());
        let decrement = -dot(&direction, &gradient);

        let falls: Vec<f64> = project(normals, &direction).iter().map(|rise| -rise).collect();
        let derivative = |step: f64| {
            let point: Vec<f64> = direction.iter().map(|x| step * x).collect();
            share * dot(&energy.gradient(&point), &direction)
                - falls.iter().map(|fall| fall / (1.0 + step * fall)).sum::<f64>()
        };
        let longest = 0.9 * step_to_boundary(&ones, &falls, 2.0);
        let step = (0..60)
            .map(|k| longest * 0.8_f64.powi(k))
            .find(|&step| derivative(step) <= 0.0)
            .unwrap_or(0.0);
        frame.translate(&direction.iter().map(|x| step * x).collect::<Vec<_>>());
        frame.whiten(&hessian);
        if decrement < AT_END && share == 1.0 {
            return Ok(());
        } else if decrement < NEAR_PATH {
            share = (PATH_GROWTH * share).min(1.0);
        }
    }
    Err(PrepareError::Precision)
}
