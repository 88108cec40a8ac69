//! Convex bodies as users describe them.

mod curved;
mod error;
mod image;
mod polytope;
mod shapes;
mod tiling;

pub use curved::{Ball, ln_unit_ball_volume};
pub(crate) use curved::{Curved, Test};
pub use error::{BodyError, MAX_GENERATED_VARIABLES, MAX_VARIABLES};
pub(crate) use error::{expect_finite, expect_size};
pub(crate) use image::Affine;
use nalgebra::{DMatrix, DVector};
pub use polytope::{Polytope, Relation};
pub(crate) use tiling::{Cell, Tiling};

use crate::algebra::Number;
use crate::digits::Digits;

/// A convex set: a [`Polytope`], cut by any number of ellipsoids and membership tests.
///
/// Nothing is assumed about it. It may be empty, unbounded or flat, and
/// [`Prepared::new`](crate::Prepared::new) finds out.
///
/// ```
/// use mc_volume::{Ball, Body, Polytope};
///
/// let ball = Body::from(Ball::centred(3, 1.2)?);
/// let die = Body::from(Polytope::cube(3)?).intersection(&ball)?;
/// assert_eq!(die.product(&ball)?.variables(), 6);
/// # Ok::<(), mc_volume::BodyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) polytope: Polytope,
    pub(crate) curved: Vec<Curved>,
}

impl Body {
    /// The ellipsoid `centre + axes · u` for |u| ≤ 1. The columns of `axes` must be independent.
    pub fn ellipsoid(centre: &DVector<f64>, axes: &DMatrix<f64>) -> Result<Self, BodyError> {
        Self::from(Ball::centred(axes.ncols(), 1.0)?).affine_image(axes, centre)
    }

    /// The convex body whose points pass `contains`, given a ball inside it and a ball around it.
    ///
    /// The balls need not be tight or concentric. They are checked along the axes. Convexity cannot
    /// be checked, and results mean nothing without it.
    ///
    /// ```
    /// use mc_volume::{Ball, Body};
    ///
    /// let in_l3_ball = |x: &[f64]| x.iter().map(|x| x.abs().powi(3)).sum::<f64>() <= 1.0;
    /// let body = Body::from_membership(in_l3_ball, Ball::centred(5, 1.0)?, Ball::centred(5, 2.0)?)?;
    /// # Ok::<(), mc_volume::BodyError>(())
    /// ```
    pub fn from_membership(
        contains: impl Fn(&[f64]) -> bool + Send + Sync + 'static,
        inner: Ball,
        outer: Ball,
    ) -> Result<Self, BodyError> {
        let polytope = Polytope::whole_space(inner.dimension())?;
        Ok(Self { polytope, curved: vec![Curved::from_membership(contains, inner, outer)?] })
    }

    /// The dimension of the space that the body lies in.
    pub fn variables(&self) -> usize {
        self.polytope.variables()
    }

    /// Says how many digits of its linear constraints count, as [`Polytope::with_digits`] does.
    pub fn with_digits(self, digits: Digits) -> Self {
        Self { polytope: self.polytope.with_digits(digits), ..self }
    }

    /// Its linear constraints.
    pub fn polytope(&self) -> &Polytope {
        &self.polytope
    }

    /// Adds a linear constraint, as [`Polytope::constrain`] does.
    pub fn constrain<N: Into<Number>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, N)>,
        relation: Relation,
        bound: N,
    ) -> Result<(), BodyError> {
        self.polytope.constrain(terms, relation, bound)
    }

    /// The points that lie in both bodies.
    pub fn intersection(&self, other: &Self) -> Result<Self, BodyError> {
        let polytope = self.polytope.intersection(&other.polytope)?;
        Ok(Self { polytope, curved: [self.curved.as_slice(), &other.curved].concat() })
    }

    /// The points (x, y) with x in this body and y in the other.
    pub fn product(&self, other: &Self) -> Result<Self, BodyError> {
        let polytope = self.polytope.product(&other.polytope)?;
        let (n, first) = (polytope.variables(), self.variables());
        let own = self.curved.iter().map(|part| part.embedded(0, n));
        let curved = own.chain(other.curved.iter().map(|part| part.embedded(first, n))).collect();
        Ok(Self { polytope, curved })
    }

    /// The points `matrix · x + shift` with x in this body. The map must be one-to-one.
    pub fn affine_image(
        &self,
        matrix: &DMatrix<f64>,
        shift: &DVector<f64>,
    ) -> Result<Self, BodyError> {
        let (polytope, inverse) = image::image_and_inverse(&self.polytope, matrix, shift)?;
        Ok(Self { polytope, curved: self.curved.iter().map(|part| part.after(&inverse)).collect() })
    }
}

impl From<Polytope> for Body {
    fn from(polytope: Polytope) -> Self {
        Self { polytope, curved: Vec::new() }
    }
}

impl From<Ball> for Body {
    fn from(ball: Ball) -> Self {
        Self { polytope: Polytope::free(ball.dimension()), curved: vec![Curved::from_ball(ball)] }
    }
}
