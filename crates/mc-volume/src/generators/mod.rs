//! Bodies given by what generates them: convex hulls and zonotopes.
//!
//! Where the facets are few they are listed, in extended precision, and the body is a polytope like
//! any other. Where they are not, it keeps its generators, and rays are shot through a [`Tiling`].

mod facets;
mod flat;

use std::cmp::Reverse;
use std::mem::take;
use std::sync::Arc;

use facets::Dual;
use faer::Mat;
use flat::Flat;
use mc_core::{Moments, Observer};
use nalgebra::{DMatrix, DVector};

use crate::algebra::dense::{add_scaled, columns, combine, multiply, norm};
use crate::algebra::row::{CONSTANT, Row};
use crate::body::{Affine, Curved, MAX_GENERATED_VARIABLES, Tiling, expect_finite, expect_size};
use crate::{Body, BodyError, Digits, Number, Polytope};

/// The map to a tiling is an `f64` matrix. On a body that is thinner than this beside its length, its
/// rounding would move the volume by more than a thousandth.
const THINNEST_TILING: f64 = 1e-13;

/// Points and rays, whose hull is a body: the V-representation.
///
/// ```
/// use mc_volume::{Digits, Generators, Number, Prepared};
///
/// // Three shares that sum to 1, printed with six digits.
/// let mut shares = Generators::new(3)?;
/// for point in [[0.142857, 0.285714, 0.571429], [0.666667, 0.222222, 0.111111],
///               [0.272727, 0.636364, 0.0909091], [0.384615, 0.153846, 0.461538]] {
///     shares.add_point(&point.map(Number::from), 1.0.into())?;
/// }
/// assert_eq!(Prepared::new(&shares.hull(Digits::Auto, &())?, &())?.dimension(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generators {
    variables: usize,
    /// Each with a last coordinate, which is 0 for a ray.
    lifted: Vec<Vec<Number>>,
}

impl Generators {
    /// None yet, in this many variables.
    pub fn new(variables: usize) -> Result<Self, BodyError> {
        match variables {
            1..=MAX_GENERATED_VARIABLES => Ok(Self { variables, lifted: Vec::new() }),
            _ => Err(BodyError::GeneratedVariables(variables)),
        }
    }

    /// Adds the point `coordinates / weight`.
    pub fn add_point(&mut self, coordinates: &[Number], weight: Number) -> Result<(), BodyError> {
        match weight.to_f64() > 0.0 {
            true => self.add(coordinates, weight),
            false => Err(BodyError::Weight(weight.to_f64())),
        }
    }

    /// Adds a direction in which the body has no end.
    pub fn add_ray(&mut self, direction: &[Number]) -> Result<(), BodyError> {
        self.add(direction, Number::ZERO)
    }

    fn add(&mut self, vector: &[Number], last: Number) -> Result<(), BodyError> {
        expect_size("the length of a generator", self.variables, vector.len())?;
        let lifted = [vector, &[last]].concat();
        let divisor = if last.is_zero() { 1.0 } else { last.to_f64() };
        lifted.iter().try_for_each(|x| expect_finite("a generator", &[x.to_f64() / divisor]))?;
        self.lifted.push(lifted);
        Ok(())
    }

    /// The convex hull of the points, plus every positive combination of the rays.
    pub fn hull(self, digits: Digits, observer: &dyn Observer) -> Result<Body, BodyError> {
        let is_ray = |lifted: &Vec<Number>| lifted.last().is_some_and(|last| last.is_zero());
        if self.lifted.iter().all(is_ray) {
            let mut nothing = Polytope::whole_space(self.variables)?;
            nothing.constrain([], crate::Relation::AtLeast, 1.0)?;
            return Ok(nothing.into());
        }
        let mut flat = Flat::spanned_by(self.lifted, digits, observer)?;
        let (mut lifted, points): (Vec<_>, Vec<_>) =
            take(&mut flat.generators).into_iter().partition(is_ray);
        let has_rays = !lifted.is_empty();
        lifted.extend(outermost_first(points.into_iter().map(with_unit_weight).collect()));

        let dual = Dual::spanning(&lifted, observer)?;
        let space = Space {
            variables: self.variables,
            flat,
            rank: dual.rank() - 1,
            equalities: dual.equalities(),
        };
        let body = match dual.facets(&lifted, observer)? {
            Ok(facets) => space.polytope(facets).into(),
            Err(_) if has_rays => return Err(BodyError::UnboundedGenerators),
            Err(needed) => {
                let points: Vec<_> = needed.iter().map(|&i| take(&mut lifted[i])).collect();
                space.tiled(&points, None, observer)?
            }
        };
        Ok(body.with_digits(digits))
    }
}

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
        let mut generators = Generators::new(variables)?;
        points.iter().try_for_each(|point| generators.add_point(point, Number::ONE))?;
        rays.iter().try_for_each(|ray| generators.add_ray(ray))?;
        generators.hull(Digits::Auto, &())
    }

    /// The points `centre + Σ λᵢ gᵢ` with every |λᵢ| ≤ 1, where the gᵢ are the rows of a matrix.
    pub fn zonotope(centre: &DVector<f64>, generators: &DMatrix<f64>) -> Result<Self, BodyError> {
        let variables = centre.len();
        let mut given = Generators::new(variables)?;
        given.add_point(&centre.iter().map(|&x| x.into()).collect::<Vec<_>>(), Number::ONE)?;
        numbers(generators).iter().try_for_each(|generator| given.add_ray(generator))?;
        let mut flat = Flat::spanned_by(given.lifted, Digits::Auto, &())?;
        let lifted = take(&mut flat.generators);

        let dual = Dual::spanning(&lifted, &())?;
        let space = Space { variables, flat, rank: dual.rank() - 1, equalities: dual.equalities() };
        match dual.zonotope_facets(&lifted[0], &lifted[1..]) {
            Some(facets) => Ok(space.polytope(facets).into()),
            None => space.tiled(&lifted[1..], Some(&lifted[0]), &()),
        }
    }
}

fn numbers(matrix: &DMatrix<f64>) -> Vec<Vec<Number>> {
    matrix.row_iter().map(|row| row.iter().map(|&x| x.into()).collect()).collect()
}

fn with_unit_weight(mut point: Vec<Number>) -> Vec<Number> {
    if let Some(&weight) = point.last().filter(|&&weight| !(weight + -Number::ONE).is_zero()) {
        let inverse = weight.recip();
        point.iter_mut().for_each(|x| *x = *x * inverse);
    }
    point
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

/// The affine hull of some generators.
struct Space {
    variables: usize,
    flat: Flat,
    /// Its dimension, and the exact equalities that cut it out of the flat.
    rank: usize,
    equalities: Vec<Vec<Number>>,
}

impl Space {
    fn polytope(&self, facets: Vec<Vec<Number>>) -> Polytope {
        let row = |form: Vec<Number>| {
            Row::new(self.flat.coordinates.iter().copied().chain([CONSTANT]).zip(form))
        };
        let mut polytope = Polytope::free(self.variables);
        // The facets hold a body of this dimension, so no later doubt about their digits may flatten it.
        polytope.inequalities = facets.into_iter().map(row).collect();
        polytope.inequalities.iter_mut().for_each(Row::settle);
        polytope.equalities = self.equalities.iter().cloned().map(row).collect();
        polytope.equalities.extend_from_slice(&self.flat.equalities);
        polytope.coincidence = self.flat.coincidence;
        polytope
    }

    /// The hull of some vectors, or with a centre their zonotope, in coordinates that make them isotropic.
    fn tiled(
        &self,
        vectors: &[Vec<Number>],
        centre: Option<&[Number]>,
        observer: &dyn Observer,
    ) -> Result<Body, BodyError> {
        let (n, count) = (self.flat.coordinates.len(), vectors.len());
        let mut spread = Mat::from_fn(n, count, |i, j| vectors[j][i].to_f64());
        let origin: Vec<f64> = match centre {
            Some(centre) => centre[..n].iter().map(|x| x.to_f64()).collect(),
            None => combine(&spread, &vec![1.0 / count as f64; count]),
        };
        if centre.is_none() {
            (0..count).for_each(|j| add_scaled(spread.col_as_slice_mut(j), -1.0, &origin));
        }
        let whitener = whitener(&spread, &origin, self.rank).ok_or(BodyError::Degenerate)?;
        let mut round = Mat::zeros(self.rank, count);
        multiply(round.as_mut(), whitener.as_ref(), spread.as_ref());
        let lengths = columns(&round).map(norm);
        let reach = if centre.is_some() { lengths.sum() } else { lengths.fold(0.0, f64::max) };
        let tiling =
            Tiling::new(&round, centre.is_some(), observer)?.ok_or(BodyError::Degenerate)?;

        let mut linear = DMatrix::zeros(self.rank, self.variables);
        for (i, &j) in self.flat.coordinates.iter().enumerate() {
            linear.column_mut(j).copy_from_slice(whitener.col_as_slice(i));
        }
        let map = Affine { linear, offset: -DVector::from(combine(&whitener, &origin)) };
        let curved = Curved::from_tiling(Arc::new(tiling), map, reach, observer)?;
        Ok(Body { polytope: self.polytope(Vec::new()), curved: vec![curved] })
    }
}

/// The map that takes some columns of this rank to isotropic position, unless they are too thin for it.
fn whitener(spread: &Mat<f64>, origin: &[f64], rank: usize) -> Option<Mat<f64>> {
    let (n, count) = spread.shape();
    // The units of the variables must not decide which directions count as flat.
    let unit = |i: usize| {
        let size = spread.row(i).norm_l2();
        if size > THINNEST_TILING * origin[i].abs() { size.recip() } else { 0.0 }
    };
    let units: Vec<f64> = (0..n).map(unit).collect();
    let svd = Mat::from_fn(n, count, |i, j| spread[(i, j)] * units[i]).thin_svd().ok()?;
    (rank > 0 && svd.S()[rank - 1] >= THINNEST_TILING * svd.S()[0])
        .then(|| Mat::from_fn(rank, n, |k, i| svd.U()[(i, k)] * units[i] / svd.S()[k]))
}
