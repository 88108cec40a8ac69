//! From prepared coordinates, in which draws are held, to the user's variables.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use mc_core::chains::Readout;

use crate::Prepared;
use crate::algebra::dense::{add_scaled, multiply, select_columns};

#[derive(Debug)]
pub(super) struct Embedding {
    constants: Vec<Option<f64>>,
    /// The gradient of each variable that is not constant, and its value at the origin.
    gradients: Mat<f64>,
    offsets: Vec<f64>,
}

impl Embedding {
    pub(super) fn new(body: &Prepared) -> Self {
        let (gradients, origin) = body.chart.embedding();
        let varies = |j: usize| gradients.col_as_slice(j).iter().any(|&slope| slope != 0.0);
        let varying: Vec<usize> = (0..origin.len()).filter(|&j| varies(j)).collect();
        Self {
            constants: (0..origin.len()).map(|j| (!varies(j)).then_some(origin[j])).collect(),
            gradients: select_columns(&gradients, &varying),
            offsets: varying.iter().map(|&j| origin[j]).collect(),
        }
    }
}

impl Readout for Embedding {
    fn constants(&self) -> Vec<Option<f64>> {
        self.constants.clone()
    }

    fn read(&self, places: Range<usize>, positions: &[f64], values: &mut [f64]) {
        let draws = values.len() / places.len();
        multiply(
            MatMut::from_column_major_slice_mut(values, places.len(), draws),
            self.gradients.subcols(places.start, places.len()).transpose(),
            MatRef::from_column_major_slice(positions, self.gradients.nrows(), draws),
        );
        for draw in values.chunks_mut(places.len()) {
            add_scaled(draw, 1.0, &self.offsets[places.start..]);
        }
    }
}
