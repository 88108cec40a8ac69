//! A polytope in coordinates of our choosing, with the way back to the user's.

use faer::Mat;

use super::chart::Chart;
use crate::algebra::dense::{Cholesky, add_scaled, multiply, project, scale_columns};

/// The bounded polytope {y : nᵢ · y ≤ 1}.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// The nᵢ, as columns.
    pub(super) normals: Mat<f64>,
    pub(super) chart: Chart,
}

impl Frame {
    /// Moves the origin to an interior point.
    pub(super) fn translate(&mut self, centre: &[f64]) {
        let heights = project(&self.normals, centre);
        scale_columns(&mut self.normals, |i| 1.0 / (1.0 - heights[i]));
        add_scaled(&mut self.chart.origin, 1.0, &project(&self.chart.axes, centre));
    }

    /// Changes to the coordinates z with y = root · z.
    pub(super) fn stretch(&mut self, root: &Mat<f64>, ln_det: f64) {
        for matrix in [&mut self.normals, &mut self.chart.axes] {
            let before = matrix.clone();
            multiply(matrix.as_mut(), root.transpose(), before.as_ref());
        }
        self.chart.ln_jacobian += ln_det;
    }

    /// Changes to the coordinates in which a Gaussian of this precision is standard.
    pub(super) fn whiten(&mut self, precision: &Cholesky) {
        precision.whiten(self.normals.as_mut());
        precision.whiten(self.chart.axes.as_mut());
        self.chart.ln_jacobian -= precision.ln_det();
    }
}
