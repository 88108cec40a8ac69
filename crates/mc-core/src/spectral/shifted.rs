//! An end of the spectrum of a walk on a thin graph, such as a tree or a strip, by shifting and inverting
//! (Ericsson and Ruhe 1980, doi:10.1090/S0025-5718-1980-0583502-2).
//!
//! There the eigenvalues crowd, and Lanczos needs about a step for each vertex. But σI − A has sparse
//! factors, and for σ just beyond the end, that end stands out in the inverse.

use super::factors::{Factors, ThinMatrix};
use super::lanczos::{Eigenvalue, End, Lanczos, SpectralError};
use crate::linalg::{add_scaled, dot, norm};
use crate::observer::{Cancelled, Observer};

/// Each good shift gains digits, so a few suffice. The rest allow for shifts that fall short.
const MAX_SHIFTS: usize = 16;
/// New factors cost about as much as this many steps, and then serve better than more steps would.
const STEPS_PER_SHIFT: usize = 24;
/// A shift that falls short of the end moves this many times as far from the approximation.
const RETREAT: f64 = 8.0;
/// Nothing lies beyond 1, but the matrix is singular there. So a shift passes it by this share of the gap.
const OVERSHOOT: f64 = 1.0 / 16.0;
/// A smaller gap is lost in rounding.
const LEAST_GAP: f64 = 1e-14;

/// Sharpens an approximation until `is_enough` accepts it, and gives its unit vector too. It is `None`
/// if the graph is not thin, or that fails.
///
/// `row(v, visit)` visits the entries of a row of A, the symmetric form of an irreducible walk. `roots`
/// is its unit eigenvector for the eigenvalue 1, which is left out.
pub(super) fn sharpen(
    row: impl Fn(usize, &mut dyn FnMut(usize, f64)),
    roots: &[f64],
    end: End,
    mut known: Eigenvalue,
    is_enough: impl Fn(Eigenvalue) -> bool,
    observer: &dyn Observer,
) -> Result<Option<(Eigenvalue, Vec<f64>)>, Cancelled> {
    // The end that is sought is the top of sign · A.
    let sign = end.sign();
    let signed = |v, visit: &mut dyn FnMut(usize, f64)| row(v, &mut |u, a| visit(u, sign * a));
    let Some(matrix) = ThinMatrix::new(roots.len(), signed, observer)? else { return Ok(None) };
    let mut margin = known.residual;
    for _ in 0..MAX_SHIFTS {
        observer.check()?;
        let value = sign * known.value;
        let gap = (1.0 - value).max(LEAST_GAP);
        let shift = if margin < gap / 2.0 { value + margin } else { 1.0 + OVERSHOOT * gap };
        // No eigenvalue may lie above the shift but the 1 that is left out.
        let above = usize::from(end == End::Largest && shift < 1.0);
        let Some(factors) = matrix.factors(shift).filter(|found| found.negative_pivots() == above)
        else {
            margin *= RETREAT;
            continue;
        };
        let Some(vector) = nearest_vector(factors, roots, observer)? else { break };
        // The factors were found without pivoting, so only the matrix itself is trusted.
        known = rayleigh_quotient(&row, &vector);
        if is_enough(known) {
            return Ok(Some((known, vector)));
        }
        margin = known.residual;
    }
    Ok(None)
}

/// About the unit eigenvector just below the shift.
fn nearest_vector(
    mut factors: Factors,
    roots: &[f64],
    observer: &dyn Observer,
) -> Result<Option<Vec<f64>>, Cancelled> {
    let mut lanczos = Lanczos::new(roots.len(), |x, y| factors.solve(x, y), &[roots]);
    let ritz = match lanczos.solve(End::Largest, |_| false, STEPS_PER_SHIFT, observer) {
        Ok(ritz) | Err(SpectralError::Unconverged(ritz)) => ritz,
        Err(SpectralError::Cancelled(cancelled)) => return Err(cancelled),
        Err(SpectralError::Degenerate) => return Ok(None),
    };
    let rough = lanczos.vector(&ritz, observer)?;
    // One more solve damps the far eigenvectors, which the inverse hardly sees.
    let mut vector = vec![0.0; roots.len()];
    factors.solve(&rough, &mut vector);
    let along = dot(&vector, roots);
    add_scaled(&mut vector, -along, roots);
    let length = norm(&vector);
    vector.iter_mut().for_each(|entry| *entry /= length);
    Ok(Some(vector))
}

fn rayleigh_quotient(row: impl Fn(usize, &mut dyn FnMut(usize, f64)), unit: &[f64]) -> Eigenvalue {
    let mut image = vec![0.0; unit.len()];
    for (v, sum) in image.iter_mut().enumerate() {
        row(v, &mut |u, entry| *sum += entry * unit[u]);
    }
    let value = dot(unit, &image);
    add_scaled(&mut image, -value, unit);
    Eigenvalue { value, residual: norm(&image) }
}
