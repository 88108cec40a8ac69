//! Constraints that are not linear: ellipsoids and membership tests.

use std::f64::consts::PI;
use std::fmt;
use std::sync::Arc;

use mc_core::Observer;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use statrs::function::gamma::ln_gamma;

use super::error::{BodyError, expect_finite, expect_size};
use super::image::Affine;
use super::polytope::Polytope;
use super::tiling::Tiling;

/// ln of the volume of the unit ball in `d` dimensions, π^(d/2) / Γ(d/2 + 1).
pub fn ln_unit_ball_volume(d: usize) -> f64 {
    let half = d as f64 / 2.0;
    half * PI.ln() - ln_gamma(half + 1.0)
}

/// A Euclidean ball.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Ball {
    pub(crate) centre: DVector<f64>,
    pub(crate) radius: f64,
}

impl Ball {
    /// The points within `radius` of `centre`.
    pub fn new(centre: DVector<f64>, radius: f64) -> Result<Self, BodyError> {
        Polytope::whole_space(centre.len())?;
        expect_finite("the centre", centre.as_slice())?;
        if radius > 0.0 && radius.is_finite() {
            Ok(Self { centre, radius })
        } else {
            Err(BodyError::Radius(radius))
        }
    }

    /// The ball around the origin of `d` dimensions.
    pub fn centred(d: usize, radius: f64) -> Result<Self, BodyError> {
        Self::new(DVector::zeros(Polytope::whole_space(d)?.variables()), radius)
    }

    pub(super) fn dimension(&self) -> usize {
        self.centre.len()
    }

    /// The coordinates of `point` in which this is the unit ball.
    pub(crate) fn normalised(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        point.iter().zip(self.centre.as_slice()).map(|(x, centre)| (x - centre) / self.radius)
    }

    pub(crate) fn contains(&self, point: &[f64]) -> bool {
        self.normalised(point).map(|x| x * x).sum::<f64>() <= 1.0
    }

    /// The points along each axis at `reach` times the radius.
    fn poles(&self, reach: f64) -> impl Iterator<Item = DVector<f64>> {
        (0..2 * self.dimension()).map(move |k| {
            let mut pole = self.centre.clone();
            pole[k / 2] += [reach, -reach][k % 2] * self.radius;
            pole
        })
    }
}

type Membership = Arc<dyn Fn(&[f64]) -> bool + Send + Sync>;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) enum Test {
    Tiling(Arc<Tiling>),
    #[serde(skip)]
    Membership(Membership),
}

/// The points whose image under `map` lies in `outer` and passes the test, if there is one.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Curved {
    pub(crate) map: Affine,
    pub(crate) inner: Ball,
    pub(crate) outer: Ball,
    pub(crate) test: Option<Test>,
}

impl Curved {
    pub(super) fn from_ball(ball: Ball) -> Self {
        let d = ball.dimension();
        let map = Affine { linear: DMatrix::identity(d, d), offset: DVector::zeros(d) };
        Self { map, inner: ball.clone(), outer: ball, test: None }
    }

    /// The points that `map` takes into a tiling, which lies within `reach` of its origin.
    pub(crate) fn from_tiling(
        tiling: Arc<Tiling>,
        map: Affine,
        reach: f64,
        observer: &dyn Observer,
    ) -> Result<Self, BodyError> {
        let (d, outer) = (tiling.dimension(), Ball::centred(tiling.dimension(), 1.001 * reach)?);
        // The ends of the axes span a cross-polytope, and a ball fits in that.
        let poles: Vec<DVector<f64>> = outer.poles(1.0).collect();
        let shares = poles.par_iter().map(|pole| {
            let (_, share) = tiling.locate_until(pole.as_slice(), observer);
            observer.check().map(|()| share)
        });
        let share = shares.try_reduce(|| 1.0, |a, b| Ok(a.min(b)))?;
        let inner = Ball::centred(d, share * reach / (d as f64).sqrt())?;
        Ok(Self { map, inner, outer, test: Some(Test::Tiling(tiling)) })
    }

    pub(super) fn from_membership(
        contains: impl Fn(&[f64]) -> bool + Send + Sync + 'static,
        inner: Ball,
        outer: Ball,
    ) -> Result<Self, BodyError> {
        // Either ball may touch the boundary.
        const SLACK: f64 = 1e-6;
        expect_size("the dimension of the outer ball", inner.dimension(), outer.dimension())?;
        if !inner.poles(1.0 - SLACK).all(|pole| contains(pole.as_slice())) {
            return Err(BodyError::InnerBall);
        }
        let offset = outer.normalised(inner.centre.as_slice()).map(|x| x * x).sum::<f64>().sqrt();
        if offset + inner.radius / outer.radius > 1.0 + SLACK
            || outer.poles(1.0 + SLACK).any(|pole| contains(pole.as_slice()))
        {
            return Err(BodyError::OuterBall);
        }
        Ok(Self {
            inner,
            test: Some(Test::Membership(Arc::new(contains))),
            ..Self::from_ball(outer)
        })
    }

    pub(crate) fn is_ellipsoid(&self) -> bool {
        self.test.is_none()
    }

    /// Whether the points with this image satisfy the constraint.
    pub(crate) fn admits(&self, image: &[f64]) -> bool {
        self.outer.contains(image)
            && self.test.as_ref().is_none_or(|test| match test {
                Test::Tiling(tiling) => tiling.locate(image).1 >= 1.0,
                Test::Membership(contains) => contains(image),
            })
    }

    /// The same constraint on the variables from `first` on, out of `variables`.
    pub(super) fn embedded(&self, first: usize, variables: usize) -> Self {
        let Affine { linear: own, offset } = &self.map;
        let mut linear = DMatrix::zeros(own.nrows(), variables);
        linear.columns_mut(first, own.ncols()).copy_from(own);
        Self { map: Affine { linear, offset: offset.clone() }, ..self.clone() }
    }

    /// The constraint that this one puts on the arguments of `first`.
    pub(crate) fn after(&self, first: &Affine) -> Self {
        let Affine { linear, offset } = &self.map;
        let map =
            Affine { linear: linear * &first.linear, offset: linear * &first.offset + offset };
        Self { map, ..self.clone() }
    }
}

impl fmt::Debug for Curved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.is_ellipsoid() { "Ellipsoid" } else { "Membership" };
        f.debug_struct(name).field("map", &self.map).field("outer", &self.outer).finish()
    }
}
