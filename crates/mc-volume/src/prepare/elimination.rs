//! Sparse Gaussian elimination on equalities.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::Observer;

use super::PrepareError;
use crate::algebra::Number;
use crate::algebra::row::{Composer, Row, substitute_among};

/// The general solution of some equalities.
pub(super) struct Solution {
    /// For each variable that they determine, its form in those that they leave free.
    pub(super) forms: Vec<Option<Row>>,
    /// Whether some equality held only to within the rounding of the input.
    pub(super) forgiven: bool,
}

/// Takes short rows first, and little-used variables among the large ones, to limit fill-in.
pub(super) fn solve(
    mut equalities: Vec<Row>,
    variables: usize,
    observer: &dyn Observer,
) -> Result<Solution, PrepareError> {
    // The rows that have, or once had, each variable.
    let mut users = vec![Vec::new(); variables];
    for (i, row) in equalities.iter().enumerate() {
        row.linear().iter().for_each(|&(j, _)| users[j].push(i));
    }
    let by_length = |i: usize, rows: &[Row]| Reverse((rows[i].terms().len(), i));
    let mut queue: BinaryHeap<_> =
        (0..equalities.len()).map(|i| by_length(i, &equalities)).collect();
    let (mut solved, mut forgiven) = (Vec::new(), false);

    while let Some(entry @ Reverse((_, i))) = queue.pop() {
        if entry != by_length(i, &equalities) {
            continue;
        }
        observer.check()?;
        let row = std::mem::take(&mut equalities[i]);
        // Rows of floats that should be dependent leave a few digits of debris.
        let debris = |terms: &[(usize, Number)]| terms.iter().all(|t| t.1.is_rounding_error(3));
        forgiven |= row.forgiven;
        if debris(row.terms()) {
            forgiven |= !row.terms().is_empty();
            continue;
        }
        if debris(row.linear()) && !row.constant().is_blurred() {
            return Err(PrepareError::Empty);
        }
        let largest = row.largest(|_| true).ok_or(PrepareError::Precision)?;
        let threshold = 0.9 * largest.1.to_f64().abs();
        let large = |term: &&(usize, Number)| term.1.to_f64().abs() >= threshold;
        let usable = row.linear().iter().filter(large).filter(|term| !term.1.is_blurred());
        let pivot = *usable.min_by_key(|&&(j, _)| users[j].len()).unwrap_or(&largest);
        let form = row.solved_for(pivot, &Row::default());

        let mut changed = std::mem::take(&mut users[pivot.0]);
        changed.retain(|&other| equalities[other].get(pivot.0).is_some());
        changed.sort_unstable();
        changed.dedup();
        for &other in &changed {
            form.variables_not_in(&equalities[other]).for_each(|j| users[j].push(other));
        }
        substitute_among(&mut equalities, &changed, pivot.0, &form);
        queue.extend(changed.into_iter().map(|other| by_length(other, &equalities)));
        solved.push((pivot.0, form));
    }

    let (mut forms, mut composer) = (vec![None; variables], Composer::new(variables));
    for (j, mut form) in solved.into_iter().rev() {
        observer.check()?;
        composer.compose(&mut form, &forms);
        forms[j] = Some(form);
    }
    Ok(Solution { forms, forgiven })
}
