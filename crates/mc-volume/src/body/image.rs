//! The image of a polytope under a one-to-one affine map.

use nalgebra::{DMatrix, DVector};

use super::error::{BodyError, expect_finite, expect_size};
use super::polytope::{Polytope, to_dense};
use crate::algebra::Number;
use crate::algebra::row::{CONSTANT, Row, substitute};

/// The map x ↦ linear · x + offset.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Affine {
    pub(crate) linear: DMatrix<f64>,
    pub(crate) offset: DVector<f64>,
}

impl Polytope {
    /// The points `matrix · x + shift` with x in this polytope. The map must be one-to-one.
    ///
    /// The map is inverted in extended precision, so that a flat polytope stays flat. For a dense
    /// matrix that takes cubic time: some seconds at 500 variables.
    pub fn affine_image(
        &self,
        matrix: &DMatrix<f64>,
        shift: &DVector<f64>,
    ) -> Result<Self, BodyError> {
        Ok(image_and_inverse(self, matrix, shift)?.0)
    }
}

/// Eliminates the old variables u from x = matrix · u + shift. Returns the image, and u as a
/// function of x.
pub(super) fn image_and_inverse(
    polytope: &Polytope,
    matrix: &DMatrix<f64>,
    shift: &DVector<f64>,
) -> Result<(Polytope, Affine), BodyError> {
    let old = polytope.variables();
    expect_size("the number of columns", old, matrix.ncols())?;
    expect_size("the length of the shift", matrix.nrows(), shift.len())?;
    expect_finite("the matrix", matrix.as_slice())?;
    expect_finite("the shift", shift.as_slice())?;
    let mut image = Polytope::whole_space(matrix.nrows())?;

    // The new variables follow the old ones.
    let equation = |i: usize| {
        let terms = (0..old).map(|j| (j, matrix[(i, j)]));
        let terms = terms.chain([(old + i, -1.0), (CONSTANT, shift[i])]);
        Row::new(terms.map(|(j, value)| (j, Number::exact(value))))
    };
    let mut equations: Vec<Row> = (0..matrix.nrows()).map(equation).collect();
    let mut inverse: Vec<Row> = (0..old).map(Row::unit).collect();
    let Polytope { mut inequalities, mut equalities, .. } = polytope.clone();
    // The errors of equalities that were fitted to rounded points must not spread to the facets.
    equalities.iter_mut().filter(|row| row.is_printed()).for_each(Row::settle);
    let mut rank = 0;
    while let Some(equation) = equations.pop() {
        let Some(pivot) = equation.largest(|j| j < old) else {
            equalities.push(equation);
            continue;
        };
        let form = equation.solved_for(pivot, &Row::default());
        for rows in [&mut equations, &mut inverse, &mut inequalities, &mut equalities] {
            substitute(rows, pivot.0, &form);
        }
        rank += 1;
    }
    if rank < old {
        return Err(BodyError::Singular);
    }

    let renamed =
        |rows: &[Row]| rows.iter().map(|row| row.renamed(|j| j - old)).collect::<Vec<_>>();
    (image.inequalities, image.equalities) = (renamed(&inequalities), renamed(&equalities));
    image.digits = polytope.digits;
    image.coincidence = polytope.coincidence;
    let (linear, offset) = to_dense(&renamed(&inverse), matrix.nrows());
    expect_finite("the inverse of the matrix", linear.as_slice())?;
    Ok((image, Affine { linear, offset }))
}
