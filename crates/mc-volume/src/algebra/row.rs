//! Sparse affine forms, and the substitution step of Gaussian elimination.

use rayon::prelude::*;

use super::Number;

/// The column of the constant term. It sorts after every variable.
pub(crate) const CONSTANT: usize = usize::MAX;

/// An affine form Σ cⱼ xⱼ + c. As a constraint it is the slack: `≥ 0` or `= 0`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// Non-zero terms, by increasing column.
    terms: Vec<(usize, Number)>,
    /// Whether a term was dropped that was zero only to within the rounding of the input.
    pub(crate) forgiven: bool,
}

impl Row {
    /// Sums terms given in any order.
    pub(crate) fn new(terms: impl IntoIterator<Item = (usize, Number)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|&(column, _)| column);
        terms.dedup_by(|next, kept| {
            let repeated = next.0 == kept.0;
            if repeated {
                kept.1 = kept.1 + next.1;
            }
            repeated
        });
        let mut row = Self { terms, forgiven: false };
        row.drop_zeros();
        row
    }

    pub(crate) fn unit(column: usize) -> Self {
        Self::new([(column, Number::ONE)])
    }

    pub(crate) fn terms(&self) -> &[(usize, Number)] {
        &self.terms
    }

    /// The terms without the constant.
    pub(crate) fn linear(&self) -> &[(usize, Number)] {
        match self.terms.split_last() {
            Some((&(CONSTANT, _), linear)) => linear,
            _ => &self.terms,
        }
    }

    pub(crate) fn constant(&self) -> Number {
        self.get(CONSTANT).unwrap_or(Number::ZERO)
    }

    pub(crate) fn get(&self, column: usize) -> Option<Number> {
        self.position(column).map(|at| self.terms[at].1)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        self.terms.retain(|&(column, _)| keep(column));
    }

    /// Takes every coefficient at its word from now on.
    pub(crate) fn settle(&mut self) {
        self.terms.iter_mut().for_each(|(_, value)| *value = value.settled());
    }

    /// The same form with each variable renamed by an increasing function.
    pub(crate) fn renamed(&self, name: impl Fn(usize) -> usize) -> Self {
        let rename = |&(j, value)| (if j == CONSTANT { j } else { name(j) }, value);
        Self { terms: self.terms.iter().map(rename).collect(), ..*self }
    }

    /// Moves the origin to the point with the given coordinates.
    pub(crate) fn translate(&mut self, point: &[Number]) {
        let value = self.linear().iter().fold(self.constant(), |sum, &(j, c)| sum + c * point[j]);
        self.terms.truncate(self.linear().len());
        self.terms.extend((!value.is_zero()).then_some((CONSTANT, value)));
    }

    /// The variable with the largest known coefficient, among those that `eligible` admits.
    pub(crate) fn largest(&self, eligible: impl Fn(usize) -> bool) -> Option<(usize, Number)> {
        let known = self.linear().iter().filter(|&&(j, value)| eligible(j) && !value.is_blurred());
        known.copied().max_by(|a, b| a.1.to_f64().abs().total_cmp(&b.1.to_f64().abs()))
    }

    /// The form that the variable of the `pivot` term equals when this row equals `value`.
    pub(crate) fn solved_for(&self, (column, pivot): (usize, Number), value: &Row) -> Row {
        let inverse = pivot.recip();
        let others = self.terms.iter().filter(|&&(j, _)| j != column).map(|&(j, c)| (j, -c));
        let terms = others.chain(value.terms.iter().copied()).map(|(j, c)| (j, c * inverse));
        Self { forgiven: self.forgiven, ..Self::new(terms) }
    }

    /// Replaces a variable by a form, which may use that column for a new variable.
    fn substitute(&mut self, column: usize, form: &Row, fill: &mut Vec<(usize, Number)>) {
        let Some(pivot) = self.position(column) else { return };
        let factor = std::mem::replace(&mut self.terms[pivot].1, Number::ZERO);
        let mut cancelled = form.position(column).is_none();
        let mut at = 0;
        for &(j, value) in &form.terms {
            at += self.terms[at..].iter().take_while(|term| term.0 < j).count();
            match self.terms.get_mut(at).filter(|term| term.0 == j) {
                Some((_, own)) => {
                    *own = *own + factor * value;
                    cancelled |= own.is_zero();
                }
                None => fill.push((j, factor * value)),
            }
        }
        self.absorb(fill);
        self.forgiven |= form.forgiven;
        if cancelled {
            self.drop_zeros();
        }
    }

    /// Merges in sorted terms with new columns, from the back so that nothing moves twice.
    fn absorb(&mut self, fill: &mut Vec<(usize, Number)>) {
        let mut end = self.terms.len();
        self.terms.extend_from_slice(fill);
        while let Some(term) = fill.pop() {
            let later = self.terms[..end].iter().rev().take_while(|own| own.0 > term.0).count();
            end -= later;
            self.terms.copy_within(end..end + later, end + fill.len() + 1);
            self.terms[end + fill.len()] = term;
        }
    }

    fn drop_zeros(&mut self) {
        self.terms.retain(|(_, value)| {
            let is_zero = value.is_zero();
            self.forgiven |= is_zero && value.differs_from_zero();
            !is_zero
        });
    }

    fn position(&self, column: usize) -> Option<usize> {
        self.terms.binary_search_by_key(&column, |&(j, _)| j).ok()
    }
}

/// Replaces a variable by a form in every row.
pub(crate) fn substitute(rows: &mut [Row], column: usize, form: &Row) {
    const TERMS_PER_TASK: usize = 1 << 13;
    let each = |rows: &mut [Row]| {
        let mut fill = Vec::new();
        rows.iter_mut().for_each(|row| row.substitute(column, form, &mut fill));
    };
    let rows_per_task = TERMS_PER_TASK.div_ceil(form.terms.len() + 1);
    if rows.len() <= rows_per_task {
        each(rows);
    } else {
        rows.par_chunks_mut(rows_per_task).for_each(each);
    }
}
