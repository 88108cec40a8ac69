//! The stage at which a body is dense and round.

use faer::Mat;
use mc_core::Observer;
use nalgebra::{DMatrix, DVector};

use super::chart::Chart;
use super::error::PrepareError;
use super::frame::Frame;
use super::interior::pulled_back;
use super::potential::{Energy, descend};
use super::presolved::Presolved;
use super::region::Region;
use super::{propagation, prune};
use crate::algebra::dense::select_columns;
use crate::body::{Affine, Body};
use crate::digits::Coincidence;

/// Images are computed in `f64`, relative to the user's origin. A curved constraint that is more than
/// this many of its radii from there would keep too few digits.
const MAX_OFFSET: f64 = 1e9;

/// A rounded body: one in dense coordinates of its affine hull, with the origin inside it.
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
    pub(crate) chart: Chart,
}

impl Presolved<'_> {
    /// Drops useless rows, and rounds the body for the uniform law.
    pub fn round(self, observer: &dyn Observer) -> Result<Prepared, PrepareError> {
        self.round_for(&|_| None, observer)
    }

    /// The same, but a polytope is rounded for the law with this energy.
    pub(crate) fn round_for(
        self,
        energy: Energy,
        observer: &dyn Observer,
    ) -> Result<Prepared, PrepareError> {
        let body = self.body();
        let mut frame = self.into_frame()?;
        if body.curved.is_empty() {
            frame.normals =
                select_columns(&frame.normals, &prune::without_parallels(&frame.normals));
            return Prepared::of_polytope(frame, energy, observer);
        }
        let curved = pulled_back(body, &frame.chart);
        if curved.iter().any(|part| part.map.offset.amax() > MAX_OFFSET * part.inner.radius) {
            return Err(PrepareError::Precision);
        }
        Ok(Prepared { region: Region::new(frame.normals, curved), chart: frame.chart })
    }
}

impl Prepared {
    /// Presolves a body and rounds it. No seed is needed.
    pub fn new(body: &Body, observer: &dyn Observer) -> Result<Self, PrepareError> {
        Presolved::new(body, observer)?.round(observer)
    }

    fn of_polytope(
        mut frame: Frame,
        energy: Energy,
        observer: &dyn Observer,
    ) -> Result<Self, PrepareError> {
        if frame.chart.dimension() > 0 {
            descend(&mut frame, energy, observer)?;
        }
        let potential = energy(&frame.chart);
        if let Some(fit) = propagation::fit(&frame.normals, potential.as_ref(), observer)? {
            frame.translate(&fit.mean);
            frame.whiten(&fit.precision);
            if let Some(kept) = prune::within_reach(&frame.normals, &fit.pressure) {
                frame.normals = select_columns(&frame.normals, &kept);
            }
        }
        Ok(Self { region: Region::new(frame.normals, Vec::new()), chart: frame.chart })
    }

    /// If it is a polytope and the energy is not constant, the same body rounded for that law instead.
    pub(crate) fn round_for(
        self,
        energy: Energy,
        observer: &dyn Observer,
    ) -> Result<Self, PrepareError> {
        if !self.is_polytope() || energy(&self.chart).is_none() {
            return Ok(self);
        }
        Self::of_polytope(
            Frame { normals: self.region.normals, chart: self.chart },
            energy,
            observer,
        )
    }

    pub(crate) fn is_polytope(&self) -> bool {
        self.region.curved.is_empty()
    }

    /// The body in the coordinates z with y = centre + root · z. The centre must be inside.
    pub(crate) fn transformed(self, centre: &[f64], root: &Mat<f64>, ln_det: f64) -> Self {
        let mut frame = Frame { normals: self.region.normals, chart: self.chart };
        frame.translate(centre);
        frame.stretch(root, ln_det);
        let map = Affine {
            linear: DMatrix::from_fn(centre.len(), centre.len(), |i, j| root[(i, j)]),
            offset: DVector::from_column_slice(centre),
        };
        let curved = self.region.curved.iter().map(|part| part.after(&map)).collect();
        Self { region: Region::new(frame.normals, curved), chart: frame.chart }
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
