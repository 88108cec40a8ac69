//! Ray shooting as a parametric linear program.
//!
//! A point of the body is Aλ with λ within bounds. Minimising a generic cost over those λ tiles the
//! body with cells, one for each optimal basis: simplices for a hull, parallelepipeds for a zonotope.
//! A ray crosses into the next cell by one pivot of the dual simplex method. Where no column can enter,
//! the wall is a facet of the body. So each ray starts warm, from the cell where the last one ended.

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use mc_core::{Cancelled, Observer};
use rand::RngExt;

use crate::algebra::dense::{add_scaled, columns, combine, dot, norm, project};

/// An entry of a pivot row counts as zero below this, relative to the length of the row.
const TOLERANCE: f64 = 1e-9;
/// The pivots after which the inverse is computed anew.
const REFRESH: usize = 256;
/// The pivots between two questions to the observer.
const PIVOTS_PER_CHECK: usize = 16;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tiling {
    /// The generators as columns. For a hull they end in a 1, so that weights sum to 1.
    #[serde(with = "crate::algebra::serial::matrix")]
    generators: Mat<f64>,
    dimension: usize,
    costs: Vec<f64>,
    bounds: [f64; 2],
    home: Cell,
}

/// A point of the body, as an optimal basic solution.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cell {
    point: Vec<f64>,
    basis: Vec<usize>,
    /// The rows of the inverse of the basis, as columns.
    #[serde(with = "crate::algebra::serial::matrix")]
    inverse: Mat<f64>,
    weights: Vec<f64>,
    /// For each generator, 1 at its lower bound, −1 at its upper, and 0 in the basis.
    sides: Vec<f64>,
    reduced_costs: Vec<f64>,
    pub(crate) pivots: usize,
}

impl Tiling {
    /// Takes generators that span their space, around an origin inside the body.
    pub(crate) fn new(
        vectors: &Mat<f64>,
        is_zonotope: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Cancelled> {
        let ((d, count), mut rng) = (vectors.shape(), mc_core::stream(0, 0));
        let rows = d + usize::from(!is_zonotope);
        let generators =
            Mat::from_fn(rows, count, |k, j| if k < d { vectors[(k, j)] } else { 1.0 });
        // Costs that favour the outermost points make large cells.
        let cost = |vector: &[f64]| {
            if is_zonotope {
                norm(vector) * rng.random_range(1.0..2.0)
            } else {
                1.0 + 0.01 * rng.random::<f64>() - norm(vector)
            }
        };
        let costs: Vec<f64> = columns(vectors).map(cost).collect();
        let bounds = if is_zonotope { [-1.0, 1.0] } else { [0.0, f64::INFINITY] };
        let (point, weights, sides) = (vec![0.0; rows], vec![0.0; rows], vec![1.0; count]);
        let mut cell = Cell {
            point,
            basis: vec![usize::MAX; rows],
            inverse: Mat::identity(rows, rows),
            weights,
            sides,
            reduced_costs: costs.clone(),
            pivots: 0,
        };
        let mut tiling = Self { generators, dimension: d, costs, bounds, home: cell.clone() };

        // Pivoting out an artificial basis finds some cell. From its middle, a ray leads to the origin.
        for row in (0..rows).rev() {
            observer.check()?;
            if [1.0, -1.0].into_iter().all(|sense| tiling.pivot(&mut cell, row, sense).is_none()) {
                return Ok(None);
            }
        }
        let weight =
            |side: f64| if is_zonotope { -side } else { f64::from(side == 0.0) / rows as f64 };
        cell.point = combine(
            &tiling.generators,
            &cell.sides.iter().copied().map(weight).collect::<Vec<_>>(),
        );
        tiling.refresh(&mut cell);
        let inward: Vec<f64> = cell.point[..d].iter().map(|x| -x).collect();
        let (_, wall) = tiling.travel_until(&mut cell, &inward, 1.0, observer);
        observer.check()?;
        tiling.refresh(&mut cell);
        tiling.home = Cell { pivots: 0, ..cell };
        Ok(wall.is_none().then_some(tiling))
    }

    pub(crate) fn dimension(&self) -> usize {
        self.dimension
    }

    /// The points of a hull. A zonotope has none.
    pub(crate) fn points(&self) -> impl Iterator<Item = &[f64]> {
        let is_hull = self.generators.nrows() > self.dimension;
        columns(&self.generators).filter(move |_| is_hull).map(|lifted| &lifted[..self.dimension])
    }

    /// In about nanoseconds.
    pub(crate) fn pivot_cost(&self) -> f64 {
        let (rows, count) = self.generators.shape();
        0.4 * (rows * (count + 2 * rows)) as f64 + 3.0 * count as f64 + 200.0
    }

    /// Walks from the origin toward a point, and says what share of the way lies in the body.
    pub(crate) fn locate(&self, point: &[f64]) -> (Cell, f64) {
        self.locate_until(point, &())
    }

    /// The same, but it stops early if the observer cancels.
    pub(crate) fn locate_until(&self, point: &[f64], observer: &dyn Observer) -> (Cell, f64) {
        let mut cell = self.home.clone();
        let (share, _) = self.travel_until(&mut cell, point, 1.0, observer);
        (cell, share)
    }

    /// Moves along a direction for up to a time. Returns the time, and a normal if a facet stopped it.
    pub(crate) fn travel(
        &self,
        cell: &mut Cell,
        direction: &[f64],
        limit: f64,
    ) -> (f64, Option<Vec<f64>>) {
        self.travel_until(cell, direction, limit, &())
    }

    fn travel_until(
        &self,
        cell: &mut Cell,
        direction: &[f64],
        limit: f64,
        observer: &dyn Observer,
    ) -> (f64, Option<Vec<f64>>) {
        let mut lifted = direction.to_vec();
        lifted.resize(cell.basis.len(), 0.0);
        let mut elapsed = 0.0;
        // A line meets a cell once, so this is reached only if rounding makes it cycle.
        for _ in 0..1000 * self.costs.len() {
            let (rates, mut time, mut wall) =
                (project(&cell.inverse, &lifted), limit - elapsed, None);
            for (row, (&rate, weight)) in rates.iter().zip(&cell.weights).enumerate() {
                let room =
                    if rate < 0.0 { weight - self.bounds[0] } else { self.bounds[1] - weight }
                        .max(0.0);
                if room < time * rate.abs() {
                    (time, wall) = (room / rate.abs(), Some(row));
                }
            }
            add_scaled(&mut cell.weights, time, &rates);
            add_scaled(&mut cell.point, time, &lifted);
            elapsed += time;
            let Some(row) = wall else { return (limit, None) };
            if self.pivot(cell, row, rates[row].signum()).is_none() {
                return (elapsed, Some(cell.inverse.col_as_slice(row)[..self.dimension].into()));
            }
            if cell.pivots.is_multiple_of(REFRESH) {
                self.refresh(cell);
            }
            if cell.pivots.is_multiple_of(PIVOTS_PER_CHECK) && observer.cancelled() {
                break;
            }
        }
        (elapsed, Some(direction.into()))
    }

    /// Replaces the basic generator of a row, whose weight would pass its upper bound if `sense` is 1
    /// and its lower if it is −1. It is `None` if no other generator can take over.
    fn pivot(&self, cell: &mut Cell, row: usize, sense: f64) -> Option<()> {
        let mut pivot_row = cell.inverse.col_as_slice(row).to_vec();
        let (entries, least) =
            (project(&self.generators, &pivot_row), TOLERANCE * norm(&pivot_row));
        let (mut ratio, mut entering) = (f64::INFINITY, None);
        for (j, (entry, (side, cost))) in
            entries.iter().zip(cell.sides.iter().zip(&cell.reduced_costs)).enumerate()
        {
            let help = sense * side * entry;
            if help > least && cost.abs() < ratio * help {
                (ratio, entering) = (cost.abs() / help, Some(j));
            }
        }
        let entering = entering?;
        let shift = -cell.reduced_costs[entering] / entries[entering];
        add_scaled(&mut cell.reduced_costs, shift, &entries);
        pivot_row.iter_mut().for_each(|entry| *entry /= entries[entering]);
        for other in (0..pivot_row.len()).filter(|&other| other != row) {
            let factor =
                dot(cell.inverse.col_as_slice(other), self.generators.col_as_slice(entering));
            add_scaled(cell.inverse.col_as_slice_mut(other), -factor, &pivot_row);
        }
        cell.inverse.col_as_slice_mut(row).copy_from_slice(&pivot_row);
        if let Some(side) = cell.sides.get_mut(std::mem::replace(&mut cell.basis[row], entering)) {
            *side = -sense;
        }
        cell.weights[row] =
            self.bounds[usize::from(std::mem::take(&mut cell.sides[entering]) < 0.0)];
        cell.pivots += 1;
        Some(())
    }

    fn refresh(&self, cell: &mut Cell) {
        let rows = cell.basis.len();
        cell.inverse = Mat::from_fn(rows, rows, |i, k| self.generators[(k, cell.basis[i])])
            .partial_piv_lu()
            .inverse();
        let resting: Vec<f64> = cell
            .sides
            .iter()
            .map(|&side| if side == 0.0 { 0.0 } else { self.bounds[usize::from(side < 0.0)] })
            .collect();
        let mut rest = cell.point.clone();
        add_scaled(&mut rest, -1.0, &combine(&self.generators, &resting));
        cell.weights = project(&cell.inverse, &rest);
        let prices =
            combine(&cell.inverse, &cell.basis.iter().map(|&j| self.costs[j]).collect::<Vec<_>>());
        cell.reduced_costs = project(&self.generators, &prices)
            .iter()
            .zip(&self.costs)
            .map(|(price, cost)| cost - price)
            .collect();
    }
}
