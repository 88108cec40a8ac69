//! Sparse Gaussian elimination on equalities.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::{Cancelled, Observer};

use super::Number;
use super::row::{Composer, Row, substitute_among};

/// Rows of computed floats that should be dependent leave this many digits of debris.
const DEBRIS_DIGITS: i32 = 3;
/// A pivot is at least this share of the largest coefficient of its row.
const PIVOT_THRESHOLD: f64 = 0.9;
/// A coefficient that is this many times its uncertainty is as good a pivot as an exact one.
const AMPLE_CLARITY: f64 = 1e3;

/// Why some equalities have no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EliminationError {
    #[error("the equalities contradict each other")]
    Inconsistent,
    #[error("cancellation has left a row without a digit")]
    Blurred,
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The general solution of some equalities.
pub(crate) struct Solution {
    /// For each variable that they determine, its form in those that they leave free.
    pub(crate) forms: Vec<Option<Row>>,
    /// The rows that were solved for a variable. The others follow from them.
    pub(crate) independent: Vec<usize>,
    /// What is left of those others, if anything: their tags, and what rounding has left.
    pub(crate) remainders: Vec<Row>,
    /// The rows in which some term cancelled only to within the rounding of the input.
    pub(crate) forgiven: Vec<usize>,
}

/// Takes short rows first, and little-used variables among the large ones, to limit fill-in.
///
/// The columns from `variables` up to `columns` are tags: they are carried along, and never solved for.
pub(crate) fn solve(
    mut equalities: Vec<Row>,
    variables: usize,
    columns: usize,
    observer: &dyn Observer,
) -> Result<Solution, EliminationError> {
    // The rows that have, or once had, each variable.
    let mut users = vec![Vec::new(); variables];
    for (i, row) in equalities.iter().enumerate() {
        row.before(variables).iter().for_each(|&(j, _)| users[j].push(i));
    }
    // Rows that rounding has touched wait for the others, and the least certain wait longest.
    let is_printed = equalities.iter().any(Row::is_printed);
    let priority = |i: usize, row: &Row| {
        let doubt = if is_printed { doubt(row, variables) } else { 0 };
        Reverse((doubt, row.terms().len(), i))
    };
    let mut queue: BinaryHeap<_> =
        equalities.iter().enumerate().map(|(i, row)| priority(i, row)).collect();
    let mut solved = Vec::new();
    let mut solution = Solution {
        forms: vec![None; columns],
        independent: Vec::new(),
        remainders: Vec::new(),
        forgiven: Vec::new(),
    };

    while let Some(entry @ Reverse((_, _, i))) = queue.pop() {
        if entry != priority(i, &equalities[i]) {
            continue;
        }
        observer.check()?;
        let row = std::mem::take(&mut equalities[i]);
        let is_debris = |value: Number| value.is_rounding_error(DEBRIS_DIGITS);
        if row.before(variables).iter().all(|term| is_debris(term.1)) {
            let constant = row.constant();
            if !constant.is_zero() && !is_debris(constant) {
                return Err(match constant.is_blurred() {
                    true => EliminationError::Blurred,
                    false => EliminationError::Inconsistent,
                });
            }
            let is_exact = constant.is_zero() && row.before(variables).is_empty();
            solution.forgiven.extend((row.forgiven || !is_exact).then_some(i));
            solution.remainders.extend((!row.terms().is_empty()).then_some(row));
            continue;
        }
        let pivot = large_terms(row.before(variables))
            .min_by_key(|&(j, _)| users[j].len())
            .ok_or(EliminationError::Blurred)?;
        let form = row.solved_for(pivot, &Row::default());

        let mut changed = std::mem::take(&mut users[pivot.0]);
        changed.retain(|&other| equalities[other].get(pivot.0).is_some());
        changed.sort_unstable();
        changed.dedup();
        for &other in &changed {
            let fill = form.variables_not_in(&equalities[other]).take_while(|&j| j < variables);
            fill.for_each(|j| users[j].push(other));
        }
        substitute_among(&mut equalities, &changed, pivot.0, &form);
        queue.extend(changed.into_iter().map(|other| priority(other, &equalities[other])));
        solved.push((pivot.0, form));
        solution.independent.push(i);
        solution.forgiven.extend(row.forgiven.then_some(i));
    }

    let mut composer = Composer::new(columns);
    for (j, mut form) in solved.into_iter().rev() {
        observer.check()?;
        composer.compose(&mut form, &solution.forms);
        solution.forms[j] = Some(form);
    }
    Ok(solution)
}

/// The terms that may serve as a pivot: the largest of those that rounding has left clear.
fn large_terms(terms: &[(usize, Number)]) -> impl Iterator<Item = (usize, Number)> {
    let known = terms.iter().copied().filter(|term| !term.1.is_blurred());
    let clearest = known.clone().map(|term| term.1.clarity()).fold(0.0, f64::max);
    let clear = known.filter(move |term| term.1.clarity() >= AMPLE_CLARITY.min(clearest / 2.0));
    let size = |term: &(usize, Number)| term.1.to_f64().abs();
    let largest = clear.clone().map(|term| size(&term)).fold(0.0, f64::max);
    clear.filter(move |term| size(term) >= PIVOT_THRESHOLD * largest)
}

/// Zero for a row with no printed number. Otherwise it grows by one for each bit that its pivot lacks.
fn doubt(row: &Row, variables: usize) -> u32 {
    if !row.is_printed() {
        return 0;
    }
    let clarity =
        large_terms(row.before(variables)).map(|term| term.1.clarity()).fold(0.0, f64::max);
    1 + (clarity as u64).leading_zeros()
}
