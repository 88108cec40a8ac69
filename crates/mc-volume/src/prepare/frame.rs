//! A polytope in coordinates of our choosing, with the way back to the user's.

use faer::Mat;

use super::sparse::Sparse;
use super::tableau::Tableau;
use crate::algebra::dense::{Cholesky, add_scaled, multiply, project, scale_columns};
use crate::digits::Coincidence;

/// The affine map from our coordinates to the user's.
#[derive(Clone, Debug)]
pub(super) struct Chart {
    /// A point y has the tableau's variables `origin + axesᵀ y`.
    origin: Vec<f64>,
    axes: Mat<f64>,
    /// Those have the user's variables `offset + hull · …`.
    hull: Sparse,
    offset: Vec<f64>,
    /// ln of the user's volume per unit of ours.
    pub(super) ln_jacobian: f64,
    /// The equalities that hold only to within the rounding of the input.
    pub(super) coincidence: Option<Coincidence>,
}

impl Chart {
    pub(super) fn dimension(&self) -> usize {
        self.origin.len()
    }

    pub(super) fn ambient_dimension(&self) -> usize {
        self.offset.len()
    }

    pub(super) fn point(&self, y: &[f64]) -> Vec<f64> {
        let mut free = project(&self.axes, y);
        add_scaled(&mut free, 1.0, &self.origin);
        let mut point = self.hull.apply(&free);
        add_scaled(&mut point, 1.0, &self.offset);
        point
    }

    /// The gradient of each of the user's variables as a column, and their values at the origin.
    pub(super) fn embedding(&self) -> (Mat<f64>, Vec<f64>) {
        let mut gradients = Mat::zeros(self.dimension(), self.ambient_dimension());
        for (j, row) in self.hull.rows().enumerate() {
            row.iter().for_each(|&(k, value)| {
                add_scaled(gradients.col_as_slice_mut(j), value, self.axes.col_as_slice(k))
            });
        }
        (gradients, self.point(&vec![0.0; self.dimension()]))
    }

    /// Our axis `k` in the user's coordinates.
    pub(super) fn axis(&self, k: usize) -> Vec<f64> {
        self.hull.apply(&self.axes.row(k).iter().copied().collect::<Vec<f64>>())
    }
}

/// The bounded polytope {y : nᵢ · y ≤ 1}.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// The nᵢ, as columns.
    pub(super) normals: Mat<f64>,
    pub(super) chart: Chart,
}

impl Frame {
    pub(super) fn new(
        tableau: &Tableau,
        origin: Vec<f64>,
        axes: Mat<f64>,
        ln_det_axes: f64,
        normals: Mat<f64>,
    ) -> Self {
        let chart = Chart {
            origin,
            axes,
            hull: Sparse::new(&tableau.chart, &tableau.columns),
            offset: tableau.chart.iter().map(|row| row.constant().to_f64()).collect(),
            ln_jacobian: tableau.ln_jacobian + ln_det_axes,
            coincidence: None,
        };
        Self { normals, chart }
    }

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
