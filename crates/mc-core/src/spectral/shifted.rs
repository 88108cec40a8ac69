//! An end of the spectrum of a walk on a thin graph, such as a tree or a strip, by shifting and inverting.
//!
//! There the eigenvalues crowd, and Lanczos needs about a step for each vertex. But σI − A has sparse
//! factors, and for σ just beyond the end, that end stands out in the inverse.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Eigenvalue, End, Lanczos, SpectralError};
use crate::linalg::{add_scaled, dot, norm};
use crate::{Cancelled, Observer};

/// The most updates for each vertex in an elimination. With more, the graph is not thin.
const UPDATES: usize = 64;
/// The most vertices, whose rows then take about 3 GB.
const MAX_VERTICES: usize = 1 << 23;
const MAX_SHIFTS: usize = 16;
const STEPS_PER_SHIFT: usize = 24;

/// Sharpens an approximation until `is_enough` accepts it, and gives its unit vector too. It is `None`
/// if the graph is not thin, or that fails.
///
/// `row(v, visit)` visits the entries of a row of A, the symmetric form of an irreducible walk. `roots`
/// is its eigenvector for the eigenvalue 1, which is left out.
pub fn sharpen(
    row: impl Fn(usize, &mut dyn FnMut(usize, f64)),
    roots: &[f64],
    end: End,
    mut known: Eigenvalue,
    is_enough: impl Fn(Eigenvalue) -> bool,
    observer: &dyn Observer,
) -> Result<Option<(Eigenvalue, Vec<f64>)>, Cancelled> {
    let (n, sign) = (roots.len(), if end == End::Largest { 1.0 } else { -1.0 });
    let mut margin = known.residual;
    for _ in 0..MAX_SHIFTS {
        // Nothing lies beyond ±1, but the matrix is singular there.
        let value = sign * known.value;
        let room = (1.0 - value).max(1e-14);
        let shift = if margin < room / 2.0 { value + margin } else { 1.0 + room / 16.0 };
        let Some(factors) = Factors::new(n, &row, shift, sign, observer)? else { break };
        // By Sylvester's law of inertia, each negative pivot is an eigenvalue beyond the shift.
        if factors.negative_pivots() != usize::from(end == End::Largest && shift < 1.0) {
            margin *= 8.0;
            continue;
        }
        let mut lanczos = Lanczos::new(n, |x, y| factors.solve(x, y), &[roots]);
        let ritz = match lanczos.solve(End::Largest, |_| false, STEPS_PER_SHIFT, observer) {
            Ok(ritz) | Err(SpectralError::Unconverged(ritz)) => ritz,
            Err(SpectralError::Cancelled(cancelled)) => return Err(cancelled),
            Err(SpectralError::Degenerate) => break,
        };
        // One more solve damps the far eigenvectors, which the inverse hardly sees.
        let (mut image, mut vector) = (lanczos.vector(&ritz, observer)?, vec![0.0; n]);
        factors.solve(&image, &mut vector);
        let along = dot(&vector, roots) / dot(roots, roots);
        add_scaled(&mut vector, -along, roots);
        let length = norm(&vector);
        vector.iter_mut().for_each(|entry| *entry /= length);

        // The factors were found without pivoting, so only the matrix itself is trusted.
        for (v, sum) in image.iter_mut().enumerate() {
            *sum = 0.0;
            row(v, &mut |u, entry| *sum += entry * vector[u]);
        }
        let value = dot(&vector, &image);
        add_scaled(&mut image, -value, &vector);
        known = Eigenvalue { value, residual: norm(&image) };
        if is_enough(known) {
            return Ok(Some((known, vector)));
        }
        margin = known.residual;
    }
    Ok(None)
}

/// LDLᵀ = shift · I − sign · A.
struct Factors(Vec<Step>);

/// A vertex, its pivot, and its column of L.
type Step = (usize, f64, Vec<(usize, f64)>);

impl Factors {
    /// Eliminates the vertex of least degree each time, unless the graph proves not to be thin.
    fn new(
        n: usize,
        entries: impl Fn(usize, &mut dyn FnMut(usize, f64)),
        shift: f64,
        sign: f64,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Cancelled> {
        let mut links = 0;
        (0..n).for_each(|v| entries(v, &mut |u, _| links += usize::from(u != v)));
        if links >= UPDATES.isqrt() * n || n > MAX_VERTICES {
            return Ok(None);
        }
        let (mut diagonal, mut rows) = (vec![shift; n], vec![BTreeMap::new(); n]);
        for (v, row) in rows.iter_mut().enumerate() {
            entries(v, &mut |u, value| {
                let entry = if u == v { &mut diagonal[v] } else { row.entry(u).or_insert(0.0) };
                *entry -= sign * value;
            });
        }
        let mut queue: BinaryHeap<_> = (0..n).map(|v| Reverse((rows[v].len(), v))).collect();
        let (mut steps, mut is_gone) = (Vec::with_capacity(n), vec![false; n]);
        let mut budget = UPDATES * n;
        while let Some(Reverse((degree, v))) = queue.pop() {
            if is_gone[v] || degree != rows[v].len() {
                continue;
            }
            // Degrees mostly grow, so it shows early when the budget will not do.
            if (degree * degree).saturating_mul(n - steps.len()) > budget {
                return Ok(None);
            }
            observer.check()?;
            (budget, is_gone[v]) = (budget - degree * degree, true);
            let (pivot, row) = (diagonal[v], std::mem::take(&mut rows[v]));
            let column: Vec<(usize, f64)> = row.iter().map(|(&u, a)| (u, a / pivot)).collect();
            for (&u, entry) in &row {
                rows[u].remove(&v);
                for &(w, factor) in &column {
                    *(if w == u { &mut diagonal[u] } else { rows[u].entry(w).or_insert(0.0) }) -=
                        entry * factor;
                }
                queue.push(Reverse((rows[u].len(), u)));
            }
            steps.push((v, pivot, column));
        }
        Ok(Some(Self(steps)))
    }

    fn negative_pivots(&self) -> usize {
        self.0.iter().filter(|step| step.1 < 0.0).count()
    }

    fn solve(&self, b: &[f64], x: &mut [f64]) {
        x.copy_from_slice(b);
        for &(v, _, ref column) in &self.0 {
            column.iter().for_each(|&(u, factor)| x[u] -= factor * x[v]);
        }
        for &(v, pivot, ref column) in self.0.iter().rev() {
            x[v] = x[v] / pivot - column.iter().map(|&(u, factor)| factor * x[u]).sum::<f64>();
        }
    }
}
