//! Convex bodies as users describe them.

mod curved;
mod image;
mod polytope;
mod shapes;

pub use curved::{Ball, ln_unit_ball_volume};
pub(crate) use curved::{Curved, Test};
pub(crate) use image::Affine;
use nalgebra::{DMatrix, DVector};
pub use polytope::{MAX_VARIABLES, Polytope, Relation};

use crate::digits::{Coincidence, Digits};
use crate::{MAX_GENERATED_VARIABLES, Number};

/// Why a body cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BodyError {
    /// A number is NaN or infinite.
    #[error("{0} holds a NaN or an infinity")]
    NotFinite(&'static str),
    /// Two sizes that must agree do not.
    #[error("{what} is {found}, but must be {expected}")]
    Mismatch {
        /// The size in question.
        what: &'static str,
        /// What it must be.
        expected: usize,
        /// What it is.
        found: usize,
    },
    /// A constraint uses a variable that the polytope does not have.
    #[error("there is no variable with index {0}")]
    UnknownVariable(usize),
    /// There are no variables, or more than [`MAX_VARIABLES`].
    #[error("a body needs between 1 and {MAX_VARIABLES} variables, not {0}")]
    Variables(usize),
    /// A cross-polytope has too many facets to list.
    #[error("a cross-polytope has 2^d facets, so d must be at most 20, not {0}")]
    TooManyFacets(usize),
    /// A radius is not a positive, finite number.
    #[error("a radius must be positive and finite, not {0}")]
    Radius(f64),
    /// An affine map is not one-to-one.
    #[error("the columns of the matrix are linearly dependent, so the map is not one-to-one")]
    Singular,
    /// A membership test rejects a point of its inner ball.
    #[error("the membership test rejects a point of the inner ball")]
    InnerBall,
    /// The outer ball misses some of the body.
    #[error("the outer ball does not contain the whole body")]
    OuterBall,
    /// A body by generators has no variables, or too many.
    #[error(
        "a body that is given by generators needs from 1 to {MAX_GENERATED_VARIABLES} variables, not {0}"
    )]
    GeneratedVariables(usize),
    /// It has rays, and too many facets to list.
    #[error("the body has a ray, so it is unbounded, and it has too many facets to list")]
    UnboundedGenerators,
    /// Its generators are too nearly dependent for its dimension to be told.
    #[error("the generators span a body that is too thin, beside its length, to be measured")]
    Degenerate,
    /// Its generators are flat if they were rounded, and not if they are exact. Both are plausible.
    #[error("{}", .0.dilemma(|row| row.to_string()))]
    Ambiguous(Coincidence),
    /// The last coordinate of a point is not positive.
    #[error("the weight of a point must be positive, not {0}")]
    Weight(f64),
    /// The observer stopped the listing of facets.
    #[error(transparent)]
    Cancelled(#[from] mc_core::Cancelled),
}

pub(crate) fn expect_size(
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), BodyError> {
    if expected == found { Ok(()) } else { Err(BodyError::Mismatch { what, expected, found }) }
}

pub(crate) fn expect_finite(what: &'static str, values: &[f64]) -> Result<(), BodyError> {
    if values.iter().all(|x| x.is_finite()) { Ok(()) } else { Err(BodyError::NotFinite(what)) }
}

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
