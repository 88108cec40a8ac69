//! Sparse LDLᵀ factors of σI − A, by faer, for a symmetric A whose graph is thin.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::ldlt::factor::LdltRegularization;
use faer::sparse::linalg::amd;
use faer::sparse::linalg::cholesky::simplicial::{
    self, SimplicialLdltRef, SymbolicSimplicialCholesky,
};
use faer::sparse::{SparseColMat, SparseColMatRef, Triplet};
use faer::{Conj, MatMut, Par};

use crate::observer::{Cancelled, Observer, detached};

/// The most updates for each vertex in an elimination. With more, the graph is not thin.
const MAX_UPDATES: usize = 64;
/// The most vertices, for which ordering and factors take up to about 3 GB.
const MAX_VERTICES: usize = 1 << 23;

type Entry = Triplet<u32, u32, f64>;

/// A symmetric matrix A in an order of elimination that adds few entries. It serves every shift.
pub(super) struct ThinMatrix {
    /// The place of each vertex in that order.
    places: Vec<u32>,
    /// The upper triangle of −A in that order. Each column ends with its entry on the diagonal.
    upper: SparseColMat<u32, f64>,
    /// Where the factors have entries.
    pattern: SymbolicSimplicialCholesky<u32>,
}

impl ThinMatrix {
    /// `row(v, visit)` visits the entries of a row, which add if they repeat. It is `None` if the graph is
    /// not thin, which shows before any room is made for the factors.
    pub(super) fn new(
        n: usize,
        row: impl Fn(usize, &mut dyn FnMut(usize, f64)),
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Cancelled> {
        let mut arcs = 0;
        (0..n).for_each(|v| row(v, &mut |u, _| arcs += usize::from(u != v)));
        if arcs >= MAX_UPDATES.isqrt() * n || n > MAX_VERTICES {
            return Ok(None);
        }
        let mut entries = Vec::with_capacity(n + arcs / 2);
        for v in 0..n {
            let mut diagonal = 0.0;
            row(v, &mut |u, value| {
                if u == v {
                    diagonal -= value;
                } else if u < v {
                    entries.push(Entry::new(u as u32, v as u32, -value));
                }
            });
            entries.push(Entry::new(v as u32, v as u32, diagonal));
        }
        Ok(detached(move || Self::analyse(n, entries), observer)?.flatten())
    }

    fn analyse(n: usize, mut entries: Vec<Entry>) -> Option<Self> {
        let places = minimum_degree(&SparseColMat::try_new_from_triplets(n, n, &entries).ok()?)?;
        for entry in &mut entries {
            let [i, j] = [entry.row, entry.col].map(|v| places[v as usize]);
            *entry = Entry::new(i.min(j), i.max(j), entry.val);
        }
        let upper = SparseColMat::try_new_from_triplets(n, n, &entries).ok()?;
        drop(entries);

        let scratch = simplicial::factorize_simplicial_symbolic_cholesky_scratch::<u32>(n);
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        let mut parents = vec![0; n];
        let mut counts = vec![0; n];
        let shape = upper.symbolic();
        let tree =
            simplicial::prefactorize_symbolic_cholesky(&mut parents, &mut counts, shape, stack);
        // A column with c entries below the diagonal makes c² updates.
        let updates: f64 = counts.iter().map(|&count| f64::from(count - 1).powi(2)).sum();
        if updates > (MAX_UPDATES * n) as f64 {
            return None;
        }
        let pattern =
            simplicial::factorize_simplicial_symbolic_cholesky(shape, tree, &counts, stack).ok()?;
        Some(Self { places, upper, pattern })
    }

    /// The factors of shift · I − A, found without pivoting. It is `None` if a pivot is zero.
    pub(super) fn factors(&self, shift: f64) -> Option<Factors<'_>> {
        let mut shifted = self.upper.val().to_vec();
        self.upper.col_ptr()[1..].iter().for_each(|&end| shifted[end as usize - 1] += shift);
        let n = self.places.len();
        let scratch = simplicial::factorize_simplicial_numeric_ldlt_scratch::<u32, f64>(n);
        let mut values = vec![0.0; self.pattern.len_val()];
        simplicial::factorize_simplicial_numeric_ldlt(
            &mut values,
            SparseColMatRef::new(self.upper.symbolic(), &shifted),
            LdltRegularization::default(),
            &self.pattern,
            MemStack::new(&mut MemBuffer::new(scratch)),
        )
        .ok()?;
        Some(Factors { matrix: self, values, permuted: vec![0.0; n] })
    }
}

/// The place of each vertex in the approximate minimum degree order (Amestoy, Davis and Duff 1996,
/// doi:10.1137/S0895479894278952), unless the factors would be too large even to be counted.
fn minimum_degree(upper: &SparseColMat<u32, f64>) -> Option<Vec<u32>> {
    let n = upper.ncols();
    let control = amd::Control::default();
    let mut order = vec![0; n];
    let mut places = vec![0; n];
    let mut scratch = MemBuffer::new(amd::order_scratch::<u32>(n, upper.compute_nnz()));
    let stack = MemStack::new(&mut scratch);
    let bound = amd::order(&mut order, &mut places, upper.symbolic(), control, stack).ok()?;

    // That bound takes each hub to fill a whole row of the factor, which in a tree it does not.
    let mut degrees = vec![0_u32; n];
    for entry in upper.triplet_iter() {
        degrees[entry.row] += 1;
        degrees[entry.col] += 1;
    }
    let hub_degree = control.dense * (n as f64).sqrt();
    let hubs = degrees.iter().filter(|&&degree| f64::from(degree) > hub_degree).count();
    (bound.n_div <= ((MAX_UPDATES + hubs) * n) as f64).then_some(places)
}

/// LDLᵀ = shift · I − A.
pub(super) struct Factors<'a> {
    matrix: &'a ThinMatrix,
    /// The columns of L, each with its pivot first.
    values: Vec<f64>,
    /// Room for a vector in the order of elimination.
    permuted: Vec<f64>,
}

impl Factors<'_> {
    /// By Sylvester's law of inertia, this is the number of eigenvalues of A above the shift.
    pub(super) fn negative_pivots(&self) -> usize {
        let starts = &self.matrix.pattern.col_ptr()[..self.permuted.len()];
        starts.iter().filter(|&&start| self.values[start as usize] < 0.0).count()
    }

    /// Sets x = (shift · I − A)⁻¹ b.
    pub(super) fn solve(&mut self, b: &[f64], x: &mut [f64]) {
        let ThinMatrix { places, pattern, .. } = self.matrix;
        places.iter().zip(b).for_each(|(&place, &b)| self.permuted[place as usize] = b);
        SimplicialLdltRef::new(pattern, &self.values).solve_in_place_with_conj(
            Conj::No,
            MatMut::from_column_major_slice_mut(&mut self.permuted, places.len(), 1),
            Par::Seq,
            MemStack::new(&mut []),
        );
        places.iter().zip(x).for_each(|(&place, x)| *x = self.permuted[place as usize]);
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// The adjacency matrix of some edges.
    fn thin(n: usize, edges: impl Iterator<Item = (usize, usize)>) -> Option<ThinMatrix> {
        let mut rows = vec![Vec::new(); n];
        for (u, v) in edges {
            rows[u].push(v);
            rows[v].push(u);
        }
        ThinMatrix::new(n, |v, visit| rows[v].iter().for_each(|&u| visit(u, 1.0)), &()).unwrap()
    }

    #[test]
    fn the_factors_of_a_cycle_solve_and_count_its_eigenvalues() {
        let n = 101;
        let cycle = thin(n, (0..n).map(|v| (v, (v + 1) % n))).unwrap();
        let eigenvalue = |k: usize| 2.0 * (std::f64::consts::TAU * k as f64 / n as f64).cos();
        let b: Vec<f64> = (0..n).map(|v| (v as f64).sin()).collect();
        for shift in [2.5, 1.999, 0.37, -2.5] {
            let mut factors = cycle.factors(shift).unwrap();
            let above = (0..n).filter(|&k| eigenvalue(k) > shift).count();
            assert_eq!(factors.negative_pivots(), above);
            let mut x = vec![0.0; n];
            factors.solve(&b, &mut x);
            let image = |v: usize| shift * x[v] - x[(v + 1) % n] - x[(v + n - 1) % n];
            assert!((0..n).all(|v| (image(v) - b[v]).abs() < 1e-9));
        }
        assert!(cycle.factors(0.0).is_none());
    }

    #[test]
    fn a_tree_with_many_hubs_is_thin_and_grids_and_expanders_are_not() {
        let n = 200 * 200;
        assert!(thin(n, (1..n).map(|v| (if v < 16 { v - 1 } else { v % 16 }, v))).is_some());
        let across = (0..n).filter(|v| v % 200 > 0).map(|v| (v - 1, v));
        assert!(thin(n, across.chain((200..n).map(|v| (v - 200, v)))).is_none());
        let mut rng = crate::stream(0, 0);
        assert!(thin(n, (1..n).flat_map(|v| [(v - 1, v), (v, rng.random_range(0..n))])).is_none());
    }
}
