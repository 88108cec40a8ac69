//! The way back from our coordinates to the user's.

use faer::Mat;

use super::sparse::Sparse;
use super::tableau::Tableau;
use crate::algebra::dense::{add_scaled, project};
use crate::digits::Coincidence;

/// The affine map from our coordinates to the user's. Without its axes, as `Chart<()>`, it is sparse.
#[derive(Clone, Debug)]
pub(crate) struct Chart<Axes = Mat<f64>> {
    /// A point y has the tableau's variables `origin + axesᵀ y`.
    pub(super) origin: Vec<f64>,
    pub(super) axes: Axes,
    /// Those have the user's variables `offset + hull · …`.
    hull: Sparse,
    offset: Vec<f64>,
    /// ln of the user's volume per unit of ours.
    pub(super) ln_jacobian: f64,
    /// The equalities that hold only to within the rounding of the input.
    pub(super) coincidence: Option<Coincidence>,
}

impl<Axes> Chart<Axes> {
    pub(crate) fn dimension(&self) -> usize {
        self.origin.len()
    }

    pub(super) fn ambient_dimension(&self) -> usize {
        self.offset.len()
    }

    pub(super) fn with_axes<Other>(self, axes: Other) -> Chart<Other> {
        let Self { origin, hull, offset, ln_jacobian, coincidence, .. } = self;
        Chart { origin, axes, hull, offset, ln_jacobian, coincidence }
    }

    /// The user's coordinates of the origin.
    pub(crate) fn centre(&self) -> Vec<f64> {
        self.lift(&self.origin)
    }

    /// From the tableau's variables to the user's.
    fn lift(&self, free: &[f64]) -> Vec<f64> {
        let mut point = self.hull.apply(free);
        add_scaled(&mut point, 1.0, &self.offset);
        point
    }
}

impl Chart {
    pub(super) fn new(
        tableau: &Tableau,
        origin: Vec<f64>,
        axes: Mat<f64>,
        ln_det_axes: f64,
    ) -> Self {
        Self {
            origin,
            axes,
            hull: Sparse::new(&tableau.chart, &tableau.columns),
            offset: tableau.chart.iter().map(|row| row.constant().to_f64()).collect(),
            ln_jacobian: tableau.ln_jacobian + ln_det_axes,
            coincidence: None,
        }
    }

    pub(super) fn point(&self, y: &[f64]) -> Vec<f64> {
        let mut free = project(&self.axes, y);
        add_scaled(&mut free, 1.0, &self.origin);
        self.lift(&free)
    }

    /// The gradient of each of the user's variables as a column, and their values at the origin.
    pub(crate) fn embedding(&self) -> (Mat<f64>, Vec<f64>) {
        let mut gradients = Mat::zeros(self.dimension(), self.ambient_dimension());
        for (j, row) in self.hull.rows().enumerate() {
            for &(k, value) in row {
                add_scaled(gradients.col_as_slice_mut(j), value, self.axes.col_as_slice(k));
            }
        }
        (gradients, self.centre())
    }

    /// Our axis `k` in the user's coordinates.
    pub(super) fn axis(&self, k: usize) -> Vec<f64> {
        self.hull.apply(&self.axes.row(k).iter().copied().collect::<Vec<f64>>())
    }
}
