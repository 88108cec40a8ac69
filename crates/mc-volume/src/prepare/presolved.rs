//! The stage at which a body is known to be one that can be walked in, and is still sparse.

use mc_core::Observer;
use nalgebra::DVector;

use super::centre::Centred;
use super::error::PrepareError;
use super::frame::Frame;
use super::interior::{Outline, outline};
use crate::algebra::dense::select_columns;
use crate::body::Body;
use crate::digits::Coincidence;

/// A body that is proved to be bounded, with its affine hull and a point of its relative interior.
///
/// It holds no dense matrix. [`round`](Self::round) makes those, for the walks that need them.
///
/// ```
/// use mc_volume::{Polytope, Presolved, Relation};
///
/// // A bound of 1 on one entry hides the equalities that set four others to 0.
/// let mut matrices = Polytope::birkhoff(3)?;
/// matrices.constrain([(0, 1.0)], Relation::AtLeast, 1.0)?;
/// let body = matrices.into();
/// let presolved = Presolved::new(&body, &())?;
/// assert_eq!((presolved.dimension(), presolved.varying_inequalities()), (1, &[4, 5, 7, 8][..]));
/// assert!(presolved.interior_point()[4] > 0.0);
/// assert_eq!(presolved.round(&())?.inequalities(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Presolved<'a> {
    body: &'a Body,
    /// The body's linear constraints on its hull, and then any cuts that stand for its curved ones.
    outline: Centred<()>,
    varying: Vec<usize>,
    /// The interior point in the coordinates of the outline, if it is not their origin.
    inside: Option<Vec<f64>>,
    interior_point: Vec<f64>,
}

impl<'a> Presolved<'a> {
    /// Finds every equality, declared or hidden, and the centre. No seed is needed.
    pub fn new(body: &'a Body, observer: &dyn Observer) -> Result<Self, PrepareError> {
        let Outline { polytope, sources: mut varying, inside } = outline(body, observer)?;
        varying.retain(|&i| i < body.polytope.inequalities.len());
        let chart = &polytope.chart;
        let interior_point = inside.as_ref().map_or_else(|| chart.centre(), |y| chart.point(y));
        Ok(Self { body, outline: polytope.into_sparse(), varying, inside, interior_point })
    }

    /// The body as it was described.
    pub fn body(&self) -> &'a Body {
        self.body
    }

    /// The dimension of the body, which is that of its affine hull.
    pub fn dimension(&self) -> usize {
        self.outline.chart.dimension()
    }

    /// A point of the relative interior, in the user's coordinates. For a polytope it is near the
    /// analytic centre.
    pub fn interior_point(&self) -> DVector<f64> {
        DVector::from_column_slice(&self.interior_point)
    }

    /// The inequalities whose slack is not constant on the body, numbered as they were given.
    pub fn varying_inequalities(&self) -> &[usize] {
        &self.varying
    }

    /// See [`Prepared::coincidence`](crate::Prepared::coincidence).
    pub fn coincidence(&self) -> Option<Coincidence> {
        self.outline.chart.coincidence
    }

    /// The body's own inequalities as dense normals, around the interior point.
    pub(super) fn into_frame(self) -> Result<Frame, PrepareError> {
        let mut frame = self.outline.into_frame()?;
        if let Some(inside) = &self.inside {
            frame.translate(inside);
        }
        if frame.normals.ncols() > self.varying.len() {
            frame.normals = select_columns(&frame.normals, &Vec::from_iter(0..self.varying.len()));
        }
        Ok(frame)
    }
}
