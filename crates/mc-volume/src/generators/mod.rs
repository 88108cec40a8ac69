//! Bodies given by what generates them: convex hulls and zonotopes.
//!
//! Where the facets are few they are listed, in extended precision, and the body is a polytope like
//! any other. Where they are not, it keeps its generators, and rays are shot through a [`Tiling`].

mod facets;
mod tiling;

use std::cmp::Reverse;
use std::mem::take;
use std::sync::Arc;

use facets::Dual;
use faer::Mat;
use mc_core::Moments;
use nalgebra::{DMatrix, DVector};
pub(crate) use tiling::{Cell, Tiling};

use crate::algebra::dense::{add_scaled, columns, combine, multiply, norm};
use crate::algebra::row::{CONSTANT, Row};
use crate::body::{Affine, Curved, expect_finite, expect_size};
use crate::{Body, BodyError, Number, Polytope};

/// The most variables of a body that is given by generators.
pub const MAX_GENERATED_VARIABLES: usize = 1000;

impl Body {
    /// The convex hull of the rows of a matrix: a V-polytope.
    ///
    /// ```
    /// let triangle = mc_volume::Body::convex_hull(&nalgebra::dmatrix![0.0, 0.0; 1.0, 0.0; 0.0, 1.0])?;
    /// # Ok::<(), mc_volume::BodyError>(())
    /// ```
    pub fn convex_hull(points: &DMatrix<f64>) -> Result<Self, BodyError> {
        Self::from_generators(points.ncols(), &numbers(points), &[])
    }

    /// The convex hull of some points, plus every positive combination of some rays.
    pub fn from_generators(
        variables: usize,
        points: &[Vec<Number>],
        rays: &[Vec<Number>],
    ) -> Result<Self, BodyError> {
        let mut lifted = lift(variables, rays, Number::ZERO)?;
        lifted.extend(outermost_first(lift(variables, points, Number::ONE)?));
        if points.is_empty() {
            let mut nothing = Polytope::whole_space(variables)?;
            nothing.constrain([], crate::Relation::AtLeast, 1.0)?;
            return Ok(nothing.into());
        }
        let dual = Dual::spanning(&lifted)?;
        let (rank, equalities) = (dual.rank() - 1, dual.equalities());
        match dual.facets(&lifted) {
            Ok(facets) => Ok(polytope(variables, equalities, facets).into()),
            Err(needed) if rays.is_empty() => {
                let points: Vec<_> = needed.iter().map(|&i| take(&mut lifted[i])).collect();
                tiled(variables, equalities, rank, &points, None)
            }
            Err(_) => Err(BodyError::UnboundedGenerators),
        }
    }

    /// The points `centre + Σ λᵢ gᵢ` with every |λᵢ| ≤ 1, where the gᵢ are the rows of a matrix.
    pub fn zonotope(centre: &DVector<f64>, generators: &DMatrix<f64>) -> Result<Self, BodyError> {
        let (n, generators) = (centre.len(), numbers(generators));
        let middle = lift(n, &[centre.iter().map(|&x| x.into()).collect()], Number::ONE)?;
        let lifted = [middle, lift(n, &generators, Number::ZERO)?].concat();
        let dual = Dual::spanning(&lifted)?;
        let (rank, equalities) = (dual.rank() - 1, dual.equalities());
        match dual.zonotope_facets(&lifted[0], &lifted[1..]) {
            Some(facets) => Ok(polytope(n, equalities, facets).into()),
            None => tiled(n, equalities, rank, &generators, Some(centre)),
        }
    }
}

fn numbers(matrix: &DMatrix<f64>) -> Vec<Vec<Number>> {
    matrix.row_iter().map(|row| row.iter().map(|&x| x.into()).collect()).collect()
}

/// Checks some vectors, and gives each a last coordinate.
fn lift(
    variables: usize,
    vectors: &[Vec<Number>],
    last: Number,
) -> Result<Vec<Vec<Number>>, BodyError> {
    if !(1..=MAX_GENERATED_VARIABLES).contains(&variables) {
        return Err(BodyError::GeneratedVariables(variables));
    }
    let lifted = |vector: &Vec<Number>| {
        expect_size("the length of a generator", variables, vector.len())?;
        vector.iter().try_for_each(|x| expect_finite("a generator", &[x.to_f64()]))?;
        Ok([&vector[..], &[last]].concat())
    };
    vectors.iter().map(lifted).collect()
}

/// In this order, most inner points are inside the hull of those before them, and cost little.
fn outermost_first(mut points: Vec<Vec<Number>>) -> Vec<Vec<Number>> {
    let spread = |j: usize| points.iter().map(|point| point[j].to_f64()).collect::<Moments>();
    let spreads: Vec<Moments> = (0..points.first().map_or(0, Vec::len)).map(spread).collect();
    let square = |(x, all): (&Number, &Moments)| {
        ((x.to_f64() - all.mean()).powi(2) / all.variance()).max(0.0)
    };
    // Points that tie but for rounding keep their order, which for a cube is the best one.
    points.sort_by_cached_key(|point| {
        Reverse((point.iter().zip(&spreads).map(square).sum::<f64>() as f32).to_bits())
    });
    points
}

fn polytope(variables: usize, equalities: Vec<Vec<Number>>, facets: Vec<Vec<Number>>) -> Polytope {
    let rows = |forms: Vec<Vec<Number>>| {
        forms.into_iter().map(|form| Row::new((0..variables).chain([CONSTANT]).zip(form))).collect()
    };
    let mut polytope = Polytope::free(variables);
    (polytope.equalities, polytope.inequalities) = (rows(equalities), rows(facets));
    polytope
}

/// The hull of some vectors, or with a centre their zonotope, in coordinates that make them isotropic.
fn tiled(
    n: usize,
    equalities: Vec<Vec<Number>>,
    rank: usize,
    vectors: &[Vec<Number>],
    centre: Option<&DVector<f64>>,
) -> Result<Body, BodyError> {
    let count = vectors.len();
    let mut spread = Mat::from_fn(n, count, |i, j| vectors[j][i].to_f64());
    let origin = centre.map_or_else(
        || combine(&spread, &vec![1.0 / count as f64; count]),
        |centre| centre.as_slice().into(),
    );
    (0..count)
        .filter(|_| centre.is_none())
        .for_each(|j| add_scaled(spread.col_as_slice_mut(j), -1.0, &origin));
    // The units of the variables must not decide which directions count as flat.
    let units: Vec<f64> = spread
        .row_iter()
        .map(|row| row.norm_l2())
        .zip(&origin)
        .map(|(size, x)| if size > 1e-13 * x.abs() { size.recip() } else { 0.0 })
        .collect();
    let svd = Mat::from_fn(n, count, |i, j| spread[(i, j)] * units[i])
        .thin_svd()
        .map_err(|_| BodyError::Degenerate)?;
    if rank == 0 || svd.S()[rank - 1] < 1e-9 * svd.S()[0] {
        return Err(BodyError::Degenerate);
    }
    let linear = DMatrix::from_fn(rank, n, |k, i| svd.U()[(i, k)] * units[i] / svd.S()[k]);
    let mut round = Mat::zeros(rank, count);
    multiply(
        round.as_mut(),
        faer::MatRef::from_column_major_slice(linear.as_slice(), rank, n),
        spread.as_ref(),
    );
    let lengths = columns(&round).map(norm);
    let reach = if centre.is_some() { lengths.sum() } else { lengths.fold(0.0, f64::max) };
    let tiling = Arc::new(Tiling::new(&round, centre.is_some()).ok_or(BodyError::Degenerate)?);
    let map = Affine { offset: -(&linear * DVector::from(origin)), linear };
    Ok(Body {
        polytope: polytope(n, equalities, Vec::new()),
        curved: vec![Curved::from_tiling(tiling, map, reach)?],
    })
}
