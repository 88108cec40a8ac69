//! The gap of a class without detailed balance: by Arnoldi's method, or else from dense eigenvalues.
//!
//! Such eigenvalues can be so sensitive that rounding moves them by 0.1 or more. So the usual causes
//! are removed first, and what is left is measured: by the angle between the left and the right
//! eigenvector, or by perturbing the matrix.

use std::collections::HashMap;

use faer::{Mat, c64};
use rand::RngExt;

use super::arnoldi::{self, BASIS};
use super::gap::{OUT_OF_REACH, SMALL, symmetrised};
use super::gth::Factors;
use super::reversible::balanced_weights;
use super::sparse::Sparse;
use super::stationary::heaviest;
use super::{AnalysisError, Class, FiniteChain, Gap, MAX_DENSE_STATES};
use crate::linalg::{add_scaled, dot};
use crate::{Observer, detached, stream};

/// Well above the backward error of the eigensolver.
const PERTURBATION: f64 = 1e-13;
/// The largest relative error of a gap that is reported.
const ACCURACY: f64 = 1e-4;
/// The most states for Arnoldi's method, whose basis then takes 1.6 GB.
const MAX_ITERATED_STATES: usize = 1 << 22;
/// The multiplications for each of its runs: half a minute or so.
const MAX_WORK: usize = 30_000_000_000;

impl FiniteChain {
    /// For a closed class with this `law`, or for a transient one.
    pub(super) fn irreversible_gap(
        &self,
        class: &Class,
        law: &[f64],
        observer: &dyn Observer,
    ) -> Result<Gap, AnalysisError> {
        let block = self.block(class);
        if let Some(gap) = by_iteration(&block, class.is_closed.then_some(law), observer)? {
            return Ok(gap);
        }
        // A transient class may well be balanced within, as a gambler's fortune is.
        let matrix = if balanced_weights(&block).is_some() {
            symmetrised(&block)
        } else {
            lumped(&block, observer)?
        };
        if matrix.size() > MAX_DENSE_STATES {
            return Err(OUT_OF_REACH);
        }
        let mut is_near_one = true;
        let direct = measure(matrix.dense_transpose(), observer, |mut values| {
            values.sort_by(|a, b| b.norm().total_cmp(&a.norm()));
            is_near_one &=
                values.iter().all(|z| z.norm() < 1.0 - SMALL || (z - 1.0).norm() < 10.0 * SMALL);
            1.0 - values.get(usize::from(class.is_closed)).map_or(0.0, |z| z.norm())
        })?;
        let gap = if direct.value < SMALL && is_near_one && class.states.len() <= MAX_DENSE_STATES {
            // An eigenvalue μ of the inverse stands for λ = 1 − 1/μ, and the large ones keep their digits.
            measure(self.inverse(class, law, observer)?, observer, |values| {
                let largest = values.iter().map(|mu| mu.norm()).fold(0.0, f64::max);
                let slow = values
                    .iter()
                    .filter(|mu| mu.norm() > 1e-6 * largest)
                    .map(|mu| (mu / largest).inv() / largest);
                slow.map(|z| (2.0 * z.re - z.norm_sqr()) / (1.0 + (1.0 - z).norm()))
                    .fold(1.0, f64::min)
            })?
        } else {
            Gap { error: direct.error + 1e-14, ..direct }
        };
        (gap.error < ACCURACY * gap.value).then_some(gap).ok_or(AnalysisError::Sensitive)
    }

    /// (I − P)⁻¹ on a transient class, or on the functions of mean zero on a closed one.
    fn inverse(
        &self,
        class: &Class,
        law: &[f64],
        observer: &dyn Observer,
    ) -> Result<Mat<f64>, AnalysisError> {
        let (states, mut kept) = (&class.states, vec![false; self.states()]);
        states.iter().for_each(|&i| kept[i] = true);
        let law = if class.is_closed { law.to_vec() } else { vec![0.0; states.len()] };
        kept[states[heaviest(&law)]] = !class.is_closed;
        let factors = Factors::new(&self.matrix, &kept, observer)?;
        let mut inverse = Mat::zeros(states.len(), states.len());
        for k in 0..states.len() {
            observer.check()?;
            let mut centred = vec![0.0; self.states()];
            states
                .iter()
                .filter(|&&i| kept[i])
                .for_each(|&i| centred[i] = f64::from(i == states[k]) - law[k]);
            let solved = factors.solve(centred);
            let column = inverse.col_as_slice_mut(k);
            column.iter_mut().zip(states).for_each(|(entry, &i)| *entry = solved[i]);
            let mean = dot(column, &law);
            column.iter_mut().for_each(|entry| *entry -= mean);
        }
        Ok(inverse)
    }
}

/// It is `None` unless two runs, for the right and the left eigenvector, agree on a gap that is accurate.
fn by_iteration(
    matrix: &Sparse,
    law: Option<&[f64]>,
    observer: &dyn Observer,
) -> Result<Option<Gap>, AnalysisError> {
    let n = matrix.size();
    if !(4 * BASIS..=MAX_ITERATED_STATES).contains(&n) {
        return Ok(None);
    }
    // A power spreads the largest eigenvalues apart, and may cost as much as the orthogonalisation.
    let power = (2 * BASIS * n / matrix.entries()).min(15) | 1;
    // Where dense eigenvalues are within reach, a failure must cost less than they do.
    let work = if n > MAX_DENSE_STATES { MAX_WORK } else { n.pow(3) / 2 };
    let most = work / (power * matrix.entries() + 2 * BASIS * n);

    // These leave out the eigenvalue 1, whose eigenvectors are the constant and the law.
    let right = |x: &[f64]| {
        let mut y = vec![0.0; n];
        matrix.apply(x, &mut y);
        let mean = law.map_or(0.0, |law| dot(law, &y));
        y.iter_mut().for_each(|y| *y -= mean);
        y
    };
    let left = |x: &[f64]| {
        let mut y = matrix.push(x);
        let total: f64 = y.iter().sum();
        law.iter().for_each(|law| add_scaled(&mut y, -total, law));
        y
    };
    let mut rng = stream(0, 0);
    let mut dominant = |step: &dyn Fn(&[f64]) -> Vec<f64>| {
        let apply = |x: &[f64]| (1..power).fold(step(x), |x, _| step(&x));
        arnoldi::dominant(n, apply, most, &mut rng, observer)
    };
    let Some(right) = dominant(&right)? else { return Ok(None) };
    let Some(left) = dominant(&left)? else { return Ok(None) };

    // To first order, a perturbation moves an eigenvalue by its size over this cosine.
    let cosine = (left.vector.transpose() * &right.vector).norm();
    let [size, again] = [&right, &left].map(|pair| pair.value.norm().powf(1.0 / power as f64));
    let perturbation = size * right.residual.max(left.residual) / power as f64 + 1e-15;
    let gap = Gap { value: 1.0 - size, error: perturbation / cosine + (size - again).abs() };
    Ok((gap.value > SMALL && gap.error < (ACCURACY * gap.value).min(1e-8)).then_some(gap))
}

/// Merges states with equal rows, again and again. That removes only eigenvalues 0, which in shift
/// registers and winning streaks form the long Jordan blocks that rounding bursts.
fn lumped(matrix: &Sparse, observer: &dyn Observer) -> Result<Sparse, AnalysisError> {
    let mut matrix = matrix.clone();
    for _ in 0..MAX_DENSE_STATES {
        observer.check()?;
        let (mut places, mut kept) = (HashMap::new(), Vec::new());
        let place = |i| {
            let (columns, values) = matrix.slices(i);
            *places
                .entry((columns, values.iter().map(|p| p.to_bits()).collect::<Vec<_>>()))
                .or_insert_with(|| {
                    kept.push(i);
                    kept.len() - 1
                })
        };
        let place: Vec<usize> = (0..matrix.size()).map(place).collect();
        // Merging one state at a time cannot bring a large chain within reach.
        if kept.len() == matrix.size() || kept.len() > MAX_DENSE_STATES.max(matrix.size() * 9 / 10)
        {
            break;
        }
        matrix = Sparse::from_rows(kept.iter().map(|&i| matrix.row(i).map(|(j, p)| (place[j], p))));
    }
    Ok(matrix)
}

/// A function of the eigenvalues, and how far it moves when the matrix is perturbed.
fn measure(
    matrix: Mat<f64>,
    observer: &dyn Observer,
    mut gap: impl FnMut(Vec<c64>) -> f64,
) -> Result<Gap, AnalysisError> {
    let (size, mut rng) = (PERTURBATION * matrix.norm_max(), stream(0, 0));
    if !matrix.is_all_finite() {
        return Err(AnalysisError::Range);
    }
    let perturbed = Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
        matrix[(i, j)] + size * rng.random_range(-1.0..1.0)
    });
    let value = gap(eigenvalues(matrix, observer)?);
    Ok(Gap {
        value,
        error: (gap(eigenvalues(perturbed, observer)?) - value).abs() + 1e-13 * value.abs(),
    })
}

fn eigenvalues(matrix: Mat<f64>, observer: &dyn Observer) -> Result<Vec<c64>, AnalysisError> {
    observer.check()?;
    let values = match matrix.nrows() {
        ..300 => Some(matrix.eigenvalues()),
        _ => detached(move || matrix.eigenvalues(), observer)?,
    };
    values.and_then(Result::ok).ok_or(OUT_OF_REACH)
}
