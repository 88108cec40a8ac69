//! From a body as the user wrote it to one that a walk can explore.
//!
//! For a polytope the stages are [`hull`] (equalities, emptiness, an interior point), [`centre`]
//! (boundedness, a first rounding), [`prune`] and [`propagation`] (the final rounding). [`reading`]
//! runs the first two on the polytope that rounded numbers stand for. Bodies with curved constraints
//! reach the first two through [`interior`].

mod centre;
mod error;
mod explain;
mod frame;
mod hull;
mod interior;
mod partition;
mod potential;
mod propagation;
mod prune;
mod reading;
mod region;
mod self_dual;
mod sparse;
mod tableau;

pub use error::{MAX_ENTRIES, MAX_FREE_VARIABLES, PrepareError};
pub use explain::{Conflict, Relaxation};
use faer::Mat;
use frame::{Chart, Frame};
use mc_core::Observer;
use nalgebra::{DMatrix, DVector};
pub(crate) use potential::Potential;
pub(crate) use region::{Chord, Region};

use crate::Body;
use crate::algebra::dense::{Cholesky, select_columns};
use crate::body::Affine;
use crate::digits::Coincidence;

/// A bounded body in coordinates of its affine hull, with the origin inside it.
///
/// For a polytope, the origin is near the centroid and the covariance is near the identity. Walks
/// run in these coordinates, and [`to_ambient`](Self::to_ambient) leads back to the user's.
///
/// ```
/// use mc_volume::{Polytope, Prepared};
///
/// let prepared = Prepared::new(&Polytope::birkhoff(3)?.into(), &())?;
/// assert_eq!((prepared.dimension(), prepared.ambient_dimension()), (4, 9));
/// let centre = prepared.to_ambient(&[0.0; 4]).ok_or("wrong length")?;
/// assert!(centre.iter().all(|entry| (entry - 1.0 / 3.0).abs() < 0.02));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Prepared {
    pub(crate) region: Region,
    chart: Chart,
}

impl Prepared {
    /// Finds the affine hull, drops useless rows and rounds. No seed is needed.
    pub fn new(body: &Body, observer: &dyn Observer) -> Result<Self, PrepareError> {
        Self::for_potential(body, &|_| None, observer)
    }

    /// The same, but a polytope is rounded for the law with an energy, which is given in any coordinates.
    pub(crate) fn for_potential(
        body: &Body,
        potential: &dyn Fn(&Self) -> Option<Potential>,
        observer: &dyn Observer,
    ) -> Result<Self, PrepareError> {
        if !body.curved.is_empty() {
            let (region, chart) = interior::locate(body, observer)?;
            return Ok(Self { region, chart });
        }
        let (mut frame, _) = reading::frame(&body.polytope, observer)?;
        frame.normals = select_columns(&frame.normals, &prune::without_parallels(&frame.normals));
        let mut centred = Self::from_frame(frame);
        if centred.dimension() > 0 {
            potential::descend(&mut centred, potential, observer)?;
        }
        let (energy, mut frame) =
            (potential(&centred), Frame { normals: centred.region.normals, chart: centred.chart });
        drop(centred.region.linear);
        if let Some(fit) = propagation::fit(&frame.normals, energy.as_ref(), observer)? {
            frame.translate(&fit.mean);
            frame.whiten(&fit.precision);
            if let Some(kept) = prune::within_reach(&frame.normals, &fit.pressure) {
                frame.normals = select_columns(&frame.normals, &kept);
            }
        }
        Ok(Self::from_frame(frame))
    }

    fn from_frame(frame: Frame) -> Self {
        Self { region: Region::new(frame.normals, Vec::new()), chart: frame.chart }
    }

    fn frame_at(&self, centre: &[f64]) -> Frame {
        let mut frame = Frame { normals: self.region.normals.clone(), chart: self.chart.clone() };
        frame.translate(centre);
        frame
    }

    /// A polytope around another of its points, in coordinates where a Gaussian of this precision is standard.
    fn recentred(&self, centre: &[f64], precision: &Cholesky) -> Self {
        let mut frame = self.frame_at(centre);
        frame.whiten(precision);
        Self::from_frame(frame)
    }

    /// The body in the coordinates z with y = centre + root · z. The centre must be inside.
    pub(crate) fn transformed(&self, centre: &[f64], root: &Mat<f64>, ln_det: f64) -> Self {
        let mut frame = self.frame_at(centre);
        frame.stretch(root, ln_det);
        let map = Affine {
            linear: DMatrix::from_fn(centre.len(), centre.len(), |i, j| root[(i, j)]),
            offset: DVector::from_column_slice(centre),
        };
        let curved = self.region.curved.iter().map(|part| part.after(&map)).collect();
        Self { region: Region::new(frame.normals, curved), chart: frame.chart }
    }

    /// The gradient of each of the user's variables as a column, and their values at the origin.
    pub(crate) fn embedding(&self) -> (Mat<f64>, Vec<f64>) {
        self.chart.embedding()
    }

    /// The dimension of the body, which is that of its affine hull.
    pub fn dimension(&self) -> usize {
        self.chart.dimension()
    }

    /// The number of the user's variables.
    pub fn ambient_dimension(&self) -> usize {
        self.chart.ambient_dimension()
    }

    /// The number of linear inequalities that were kept. Some may still be redundant.
    pub fn inequalities(&self) -> usize {
        self.region.normals.ncols()
    }

    /// ln of the user's volume, measured within the affine hull, per unit of prepared volume.
    pub fn ln_jacobian(&self) -> f64 {
        self.chart.ln_jacobian
    }

    /// Whether some equality holds only to within the rounding of its numbers.
    pub fn has_approximate_equalities(&self) -> bool {
        self.chart.coincidence.is_some()
    }

    /// The rows of such equalities, and how they were rounded. See [`Digits`](crate::Digits).
    pub fn coincidence(&self) -> Option<Coincidence> {
        self.chart.coincidence
    }

    /// Whether a point in prepared coordinates lies in the body.
    pub fn contains(&self, point: &[f64]) -> bool {
        point.len() == self.dimension() && self.region.contains(point)
    }

    /// The user's coordinates of a point, or `None` if its length is not the dimension.
    pub fn to_ambient(&self, point: &[f64]) -> Option<DVector<f64>> {
        (point.len() == self.dimension()).then(|| self.chart.point(point).into())
    }
}
