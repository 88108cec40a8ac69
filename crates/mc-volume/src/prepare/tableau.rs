//! Constraints in extended precision, and the changes of variables that keep them well scaled.

use mc_core::Observer;
use rayon::prelude::*;

use super::error::PrepareError;
use crate::algebra::Number;
use crate::algebra::elimination::{self, Solution};
use crate::algebra::row::{Composer, Row, substitute, substitute_among};

/// Inequalities in the current variables, and the way back to the user's.
#[derive(Clone, Debug)]
pub(super) struct Tableau {
    /// Forms that must not be negative.
    pub(super) rows: Vec<Row>,
    /// The current variables, in increasing order. In a cone, the constant is one of them.
    pub(super) columns: Vec<usize>,
    /// The user's variables, as forms in the current ones.
    pub(super) chart: Vec<Row>,
    /// ln of the user's volume per unit of current volume.
    pub(super) ln_jacobian: f64,
}

impl Tableau {
    pub(super) fn new(rows: Vec<Row>, columns: Vec<usize>) -> Self {
        Self { rows, columns, chart: Vec::new(), ln_jacobian: 0.0 }
    }

    /// Inequalities in all of the user's variables.
    pub(super) fn over(variables: usize, rows: Vec<Row>) -> Self {
        let chart = (0..variables).map(Row::unit).collect();
        Self { chart, ..Self::new(rows, (0..variables).collect()) }
    }

    /// The rows as a decision sees them: see [`Row::legible`].
    pub(super) fn legible(&self) -> Self {
        Self::new(self.rows.iter().map(Row::legible).collect(), self.columns.clone())
    }

    /// Solves each equality for one variable and removes that variable. Returns the equalities
    /// in which something cancelled only to within the rounding of the input.
    pub(super) fn eliminate(
        &mut self,
        equalities: Vec<Row>,
        observer: &dyn Observer,
    ) -> Result<Vec<usize>, PrepareError> {
        let variables = self.chart.len();
        let Solution { forms, forgiven, .. } =
            elimination::solve(equalities, variables, variables, observer)?;
        self.columns.retain(|&j| forms[j].is_none());
        for rows in [&mut self.rows, &mut self.chart] {
            rows.par_chunks_mut(256).try_for_each(|rows| {
                let mut composer = Composer::new(variables);
                rows.iter_mut().for_each(|row| composer.compose(row, &forms));
                observer.check()
            })?;
        }
        Ok(forgiven)
    }

    /// Changes variables so that, for each one, the row that it moves most is a multiple of it.
    ///
    /// This is Gaussian elimination with partial pivoting on the rows times `weights`. A direction
    /// in which the body is thin becomes an axis, where floating point is indifferent to scale.
    /// Returns each variable's row, or `None` for a variable that no row depends on.
    pub(super) fn rebase(
        &mut self,
        weights: &[f64],
        observer: &dyn Observer,
    ) -> Result<Vec<Option<usize>>, PrepareError> {
        let mut basis = Vec::with_capacity(self.columns.len());
        for k in 0..self.columns.len() {
            observer.check()?;
            let column = self.columns[k];
            let entries =
                self.rows.iter().enumerate().filter_map(|(i, row)| Some((i, row.get(column)?)));
            let entries: Vec<(usize, Number)> = entries.collect();
            let pivot = self.pivot_among(&entries, weights)?;
            basis.push(pivot.map(|(i, _)| i));
            let Some((i, value)) = pivot else { continue };
            if self.rows[i].terms().len() > 1 {
                let form = self.rows[i].solved_for((column, value), &Row::unit(column));
                let users: Vec<usize> = entries.iter().map(|&(i, _)| i).collect();
                substitute_among(&mut self.rows, &users, column, &form);
                substitute(&mut self.chart, column, &form);
                self.ln_jacobian -= value.to_f64().abs().ln();
                // The rest has cancelled, and must not linger as noise.
                self.rows[i] = Row::unit(column);
            }
        }
        Ok(basis)
    }

    /// Moves the origin to the point with these slacks, in variables that are well scaled there.
    /// The rows must describe a bounded polytope.
    pub(super) fn recentre(
        &mut self,
        slacks: &[f64],
        observer: &dyn Observer,
    ) -> Result<(), PrepareError> {
        let weights: Vec<f64> = slacks.iter().map(|slack| slack.recip()).collect();
        let basis = self.rebase(&weights, observer)?;
        let coordinate =
            |i: Option<usize>| Some(slacks[i?] / self.rows[i?].linear().first()?.1.to_f64());
        let point: Option<Vec<f64>> = basis.into_iter().map(coordinate).collect();
        self.translate(&point.ok_or(PrepareError::Precision)?);
        Ok(())
    }

    /// Moves the origin to the point with these coordinates, one for each current variable.
    pub(super) fn translate(&mut self, point: &[f64]) {
        let mut by_column = vec![Number::ZERO; self.chart.len()];
        self.columns.iter().zip(point).for_each(|(&j, &x)| by_column[j] = Number::exact(x));
        self.rows.iter_mut().chain(&mut self.chart).for_each(|row| row.translate(&by_column));
    }

    /// The shortest row among those with a large weighted entry, and that entry.
    fn pivot_among(
        &self,
        entries: &[(usize, Number)],
        weights: &[f64],
    ) -> Result<Option<(usize, Number)>, PrepareError> {
        let entries = entries.iter().filter(|entry| !entry.1.is_lost_in_print());
        if entries.clone().next().is_none() {
            return Ok(None);
        }
        let size = |&(i, value): &(usize, Number)| weights[i] * value.to_f64().abs();
        let threshold = 0.5 * entries.clone().map(size).fold(0.0, f64::max);
        let usable = entries.copied().filter(|e| size(e) >= threshold && !e.1.is_blurred());
        let shortest = usable.min_by_key(|&(i, _)| self.rows[i].linear().len());
        shortest.map(Some).ok_or(PrepareError::Precision)
    }
}
