//! Sparse affine forms, and the substitution step of Gaussian elimination.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Number, Origin};

/// The column of the constant term. It sorts after every variable.
pub(crate) const CONSTANT: usize = usize::MAX;

/// An affine form Σ cⱼ xⱼ + c. As a constraint it is the slack: `≥ 0` or `= 0`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// Non-zero terms, by increasing column. Copies share them until one changes.
    terms: Arc<Vec<(usize, Number)>>,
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
        let mut row = Self { terms: terms.into(), forgiven: false };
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

    /// The terms in the columns before this one.
    pub(crate) fn before(&self, column: usize) -> &[(usize, Number)] {
        &self.terms[..self.terms.partition_point(|term| term.0 < column)]
    }

    /// Whether some term stems from a print.
    pub(crate) fn is_printed(&self) -> bool {
        self.terms.iter().any(|term| term.1.origin() == Origin::Printed)
    }

    /// The same form without the terms that may be no more than the rounding of a print.
    pub(crate) fn legible(&self) -> Self {
        let mut row = self.clone();
        if self.terms.iter().any(|term| term.1.is_lost_in_print()) {
            Arc::make_mut(&mut row.terms).retain(|term| !term.1.is_lost_in_print());
        }
        row
    }

    /// The same form with each number replaced, given its place among the terms.
    pub(crate) fn map(&self, change: impl Fn(usize, Number) -> Number) -> Self {
        let terms = self.terms.iter().enumerate().map(|(at, &(j, value))| (j, change(at, value)));
        Self { terms: Arc::new(terms.collect()), ..*self }
    }

    pub(crate) fn constant(&self) -> Number {
        self.get(CONSTANT).unwrap_or(Number::ZERO)
    }

    pub(crate) fn get(&self, column: usize) -> Option<Number> {
        self.position(column).map(|at| self.terms[at].1)
    }

    /// Its variables that the other row lacks.
    pub(crate) fn variables_not_in(&self, other: &Self) -> impl Iterator<Item = usize> {
        let mut theirs = other.terms.iter().map(|term| term.0).peekable();
        self.linear().iter().map(|term| term.0).filter(move |j| {
            while theirs.next_if(|other| other < j).is_some() {}
            theirs.peek() != Some(j)
        })
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        if !self.terms.iter().all(|&(column, _)| keep(column)) {
            Arc::make_mut(&mut self.terms).retain(|&(column, _)| keep(column));
        }
    }

    /// Takes every coefficient at its word from now on.
    pub(crate) fn settle(&mut self) {
        Arc::make_mut(&mut self.terms).iter_mut().for_each(|(_, value)| *value = value.settled());
    }

    /// The same form with each variable renamed by an increasing function.
    pub(crate) fn renamed(&self, name: impl Fn(usize) -> usize) -> Self {
        let rename = |&(j, value)| (if j == CONSTANT { j } else { name(j) }, value);
        Self { terms: Arc::new(self.terms.iter().map(rename).collect()), ..*self }
    }

    /// Moves the origin to the point with the given coordinates.
    pub(crate) fn translate(&mut self, point: &[Number]) {
        let value = self.linear().iter().fold(self.constant(), |sum, &(j, c)| sum + c * point[j]);
        let (variables, terms) = (self.linear().len(), Arc::make_mut(&mut self.terms));
        terms.truncate(variables);
        terms.extend((!value.is_zero()).then_some((CONSTANT, value)));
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
        let terms = Arc::make_mut(&mut self.terms);
        let factor = match form.position(column) {
            Some(_) => std::mem::replace(&mut terms[pivot].1, Number::ZERO),
            None => terms.remove(pivot).1,
        };
        let (mut at, mut cancelled) = (0, false);
        for &(j, value) in form.terms() {
            at += terms[at..].iter().take_while(|term| term.0 < j).count();
            match terms.get_mut(at).filter(|term| term.0 == j) {
                Some((_, own)) => {
                    *own = *own + factor * value;
                    cancelled |= own.is_zero();
                }
                None => fill.push((j, factor * value)),
            }
        }
        absorb(terms, fill);
        self.forgiven |= form.forgiven;
        if cancelled {
            self.drop_zeros();
        }
    }

    fn drop_zeros(&mut self) {
        Arc::make_mut(&mut self.terms).retain(|(_, value)| {
            let is_zero = value.is_zero();
            self.forgiven |= is_zero && value.differs_from_zero();
            !is_zero
        });
    }

    fn position(&self, column: usize) -> Option<usize> {
        self.terms.binary_search_by_key(&column, |&(j, _)| j).ok()
    }
}

/// Merges in sorted terms with new columns, from the back so that nothing moves twice.
fn absorb(terms: &mut Vec<(usize, Number)>, fill: &mut Vec<(usize, Number)>) {
    let mut end = terms.len();
    terms.extend_from_slice(fill);
    while let Some(term) = fill.pop() {
        let later = terms[..end].iter().rev().take_while(|own| own.0 > term.0).count();
        end -= later;
        terms.copy_within(end..end + later, end + fill.len() + 1);
        terms[end + fill.len()] = term;
    }
}

/// Scratch memory for replacing many variables at once.
pub(crate) struct Composer {
    /// The place of each variable in the sum, and last that of the constant.
    places: Vec<Option<u32>>,
    sum: Vec<(usize, Number)>,
}

impl Composer {
    pub(crate) fn new(variables: usize) -> Self {
        Self { places: vec![None; variables + 1], sum: Vec::new() }
    }

    /// Replaces each variable that has a form by that form.
    pub(crate) fn compose(&mut self, row: &mut Row, forms: &[Option<Row>]) {
        if row.linear().iter().all(|&(j, _)| forms[j].is_none()) {
            return;
        }
        let (Self { places, sum }, mut forgiven) = (self, row.forgiven);
        let mut add = |j: usize, value: Number| match &mut places[j.min(forms.len())] {
            Some(at) => sum[*at as usize].1 = sum[*at as usize].1 + value,
            place => {
                *place = Some(sum.len() as u32);
                sum.push((j, value));
            }
        };
        for &(j, factor) in row.terms() {
            let Some(Some(form)) = forms.get(j) else {
                add(j, factor);
                continue;
            };
            form.terms.iter().for_each(|&(k, value)| add(k, factor * value));
            forgiven |= form.forgiven;
        }
        sum.iter().for_each(|&(j, _)| places[j.min(forms.len())] = None);
        *row = Row::new(sum.drain(..));
        row.forgiven |= forgiven;
    }
}

/// Replaces a variable by a form in every row.
pub(crate) fn substitute(rows: &mut [Row], column: usize, form: &Row) {
    let users: Vec<usize> = (0..rows.len()).filter(|&i| rows[i].get(column).is_some()).collect();
    substitute_among(rows, &users, column, form);
}

/// The same in the rows at some places, which must increase.
pub(crate) fn substitute_among(rows: &mut [Row], places: &[usize], column: usize, form: &Row) {
    const TERMS_PER_TASK: usize = 1 << 13;
    let each = |rows: &mut [&mut Row]| {
        let mut fill = Vec::new();
        rows.iter_mut().for_each(|row| row.substitute(column, form, &mut fill));
    };
    let (mut rest, mut passed) = (rows.iter_mut(), 0);
    let next = |&place: &usize| rest.nth(place - std::mem::replace(&mut passed, place + 1));
    let mut rows: Vec<&mut Row> = places.iter().filter_map(next).collect();
    let rows_per_task = TERMS_PER_TASK.div_ceil(form.terms.len() + 1);
    if rows.len() <= rows_per_task {
        each(&mut rows);
    } else {
        rows.par_chunks_mut(rows_per_task).for_each(each);
    }
}
