//! The absolute spectral gap.

use super::error::expect_tolerance;
use super::gth::Factors;
use super::sparse::Sparse;
use super::stationary::heaviest;
use super::{AnalysisError, FiniteChain};
use crate::Observer;
use crate::spectral::{Eigenvalue, End, Extreme, Lanczos, Patience, Ritz, SpectralError};

pub(super) const OUT_OF_REACH: AnalysisError = AnalysisError::OutOfReach("its spectral gap");
/// Products to try before and after turning to the inverse.
const STEPS: [usize; 2] = [2000, 20_000];
/// Below this, 1 − λ has lost too many digits.
pub(super) const SMALL: f64 = 1e-6;

/// A spectral gap, with its accuracy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gap {
    /// 1 − λ.
    pub value: f64,
    /// How far off that may be: a residual, or else the effect of perturbing the matrix.
    pub error: f64,
}

impl FiniteChain {
    /// 1 − λ, where λ is the largest absolute value of an eigenvalue once one 1 is left out.
    ///
    /// It is exactly 0 unless the chain [`converges`](Self::converges). A reversible chain may be
    /// large, and its gap is found to within `tolerance` and to three digits at least, however small
    /// it is. Other chains need an eigenvalue that rounding leaves four digits of, and those that mix
    /// slowly need classes of at most [`MAX_DENSE_STATES`](super::MAX_DENSE_STATES).
    pub fn spectral_gap(
        &self,
        tolerance: f64,
        observer: &dyn Observer,
    ) -> Result<Gap, AnalysisError> {
        expect_tolerance(tolerance)?;
        if !self.converges() {
            return Ok(Gap { value: 0.0, error: 0.0 });
        }
        let law = &self.laws(observer)?[0];
        // The matrix is block triangular, so its eigenvalues are those of the classes.
        let mut least = Gap { value: 1.0, error: 0.0 };
        for class in self.classes() {
            let gap = match class.states[..] {
                [_] if class.is_closed => continue,
                [i] => Gap {
                    value: self.matrix.row(i).filter(|&(j, _)| j != i).map(|(_, p)| p).sum(),
                    error: 0.0,
                },
                _ if class.is_closed && law.is_reversible => {
                    reversible(&self.block(class), &law.masses, tolerance, observer)?
                }
                _ => self.irreversible_gap(class, &law.masses, observer)?,
            };
            least = if gap.value < least.value { gap } else { least };
        }
        Ok(least)
    }
}

/// √(PᵢⱼPⱼᵢ), which is similar to a reversible P and has the eigenvector √π.
pub(super) fn symmetrised(matrix: &Sparse) -> Sparse {
    matrix.map(|i, j, p| p.sqrt() * matrix.get(j, i).sqrt())
}

fn reversible(
    matrix: &Sparse,
    law: &[f64],
    tolerance: f64,
    observer: &dyn Observer,
) -> Result<Gap, AnalysisError> {
    let symmetric = symmetrised(matrix);
    let mut lanczos = Lanczos::new(law.len(), |x, y| symmetric.apply(x, y), &[&roots(law)]);
    // Gershgorin's bound on −λ_min.
    let negative = 1.0 - 2.0 * (0..law.len()).map(|i| matrix.get(i, i)).fold(1.0, f64::min);
    let is_tiny = |at: Eigenvalue| 1.0 - at.value.abs() < SMALL;
    let is_sharp = |at: Eigenvalue| at.residual <= tolerance.min(1e-3 * (1.0 - at.value.abs()));
    let row =
        |i, visit: &mut dyn FnMut(usize, f64)| symmetric.row(i).for_each(|(j, a)| visit(j, a));
    let mut solve = |end, is_clear: &dyn Fn(Eigenvalue) -> bool, steps| {
        let is_enough = |at| is_sharp(at) || is_tiny(at) || is_clear(at);
        let patience = Patience { before_shifting: steps, in_all: steps };
        let found = Extreme::find(&mut lanczos, row, end, is_enough, patience, observer);
        observer.check()?;
        found.map(|extreme| extreme.eigenvalue())
    };
    let mut directly = |steps| {
        let top = solve(End::Largest, &|_| false, steps)?;
        if negative <= top.value || is_tiny(top) {
            return Ok(top);
        }
        let is_clear =
            |at: Eigenvalue| at.residual < 1e-4 && 100.0 * at.residual - at.value < top.value;
        let bottom = solve(End::Smallest, &is_clear, steps)?;
        Ok(if -bottom.value > top.value { bottom } else { top })
    };
    for steps in STEPS {
        match directly(steps) {
            Ok(found) if !is_tiny(found) => {
                return Ok(Gap { value: 1.0 - found.value.abs(), error: found.residual + 1e-15 });
            }
            Err(SpectralError::Cancelled(cancelled)) => return Err(cancelled.into()),
            _ if steps > STEPS[0] => break,
            _ => match by_inverse(matrix, law, negative > 0.5, observer) {
                Err(AnalysisError::OutOfReach(_)) => {}
                outcome => return outcome,
            },
        }
    }
    Err(OUT_OF_REACH)
}

pub(super) fn roots(law: &[f64]) -> Vec<f64> {
    law.iter().map(|mass| mass.sqrt()).collect()
}

/// 1/gap is the largest eigenvalue of (I − P)⁻¹ on functions of mean zero. It stands out exactly
/// when the chain is slow, and elimination finds it with a small relative error.
fn by_inverse(
    matrix: &Sparse,
    law: &[f64],
    both_ends: bool,
    observer: &dyn Observer,
) -> Result<Gap, AnalysisError> {
    if both_ends {
        // The chain that also tracks the parity of time has the eigenvalues ±λ.
        let n = law.len();
        let row =
            |i: usize| matrix.row(i % n).map(move |(j, p)| (j + if i < n { n } else { 0 }, p));
        return by_inverse(
            &Sparse::from_rows((0..2 * n).map(row)),
            &law.repeat(2),
            false,
            observer,
        );
    }
    let (root, roots) = (heaviest(law), roots(law));
    let kept: Vec<bool> = (0..law.len()).map(|i| i != root).collect();
    let factors = Factors::new(matrix, &kept, observer)?;
    let apply = |x: &[f64], y: &mut [f64]| {
        let mut function: Vec<f64> = x.iter().zip(&roots).map(|(x, root)| x / root).collect();
        function[root] = 0.0;
        y.iter_mut()
            .zip(factors.solve(function))
            .zip(&roots)
            .for_each(|((y, f), root)| *y = f * root);
    };
    let is_sharp = |ritz: &Ritz| ritz.residual <= 1e-9 * ritz.value;
    match Lanczos::new(law.len(), apply, &[&roots]).solve(End::Largest, is_sharp, 300, observer) {
        Ok(ritz) => Ok(Gap { value: ritz.value.recip(), error: 1e-9 / ritz.value }),
        Err(SpectralError::Cancelled(cancelled)) => Err(cancelled.into()),
        Err(_) => Err(OUT_OF_REACH),
    }
}
