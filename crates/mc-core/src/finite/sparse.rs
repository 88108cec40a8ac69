//! A square matrix stored by rows, without its zeros.

use faer::Mat;
use rayon::prelude::*;

use crate::linalg::{add_scaled, dot};
use crate::rows::Rows;

#[derive(Clone, Debug, Default)]
pub(super) struct Sparse {
    values: Rows<f64>,
    /// The column of each value, in increasing order within a row. Full rows may share theirs.
    columns: Vec<u32>,
    column_starts: Vec<usize>,
}

impl Sparse {
    /// Sums the entries of each row, which may come in any order.
    pub(super) fn from_rows<R: IntoIterator<Item = (usize, f64)>>(
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let mut matrix = Self::default();
        let mut entries = Vec::new();
        for row in rows {
            entries.clear();
            entries.extend(row);
            if !entries.is_sorted_by(|a, b| a.0 < b.0 && a.1 != 0.0 && b.1 != 0.0)
                || entries.len() == 1
            {
                entries.retain(|entry| entry.1 != 0.0);
                entries.sort_by_key(|entry| entry.0);
                entries
                    .dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
            }
            matrix.column_starts.push(matrix.columns.len());
            matrix.columns.extend(entries.iter().map(|entry| entry.0 as u32));
            matrix.values.push(entries.iter().map(|entry| entry.1));
        }
        matrix
    }

    pub(super) fn from_dense_rows(rows: impl Iterator<Item: AsRef<[f64]>>) -> Self {
        let mut matrix = Self::default();
        let mut shared = 0..0;
        for row in rows {
            let row = row.as_ref();
            let next = matrix.columns.len();
            if row.iter().fold(true, |is_full, &value| is_full & (value != 0.0)) {
                if shared.len() < row.len() {
                    matrix.columns.extend(0..row.len() as u32);
                    shared = next..matrix.columns.len();
                }
                matrix.column_starts.push(shared.start);
                matrix.values.push(row.iter().copied());
            } else {
                matrix.column_starts.push(next);
                let entries = (0..).zip(row).filter(|&(_, &value)| value != 0.0);
                matrix.values.push(entries.map(|(j, &value)| {
                    matrix.columns.push(j);
                    value
                }));
            }
        }
        matrix
    }

    /// Sums entries that may come in any order.
    pub(super) fn from_triplets(
        size: usize,
        triplets: impl Iterator<Item = (usize, usize, f64)> + Clone,
    ) -> Self {
        let rows = Rows::deal(size, || triplets.clone().map(|(i, j, value)| (i, (j, value))));
        // In their own order, entries are often sorted already.
        Self::from_rows(rows.iter().map(|row| row.iter().rev().copied()))
    }

    pub(super) fn size(&self) -> usize {
        self.values.len()
    }

    pub(super) fn entries(&self) -> usize {
        self.values.items().len()
    }

    #[inline]
    pub(super) fn slices(&self, i: usize) -> (&[u32], &[f64]) {
        let values = &self.values[i];
        (&self.columns[self.column_starts[i]..][..values.len()], values)
    }

    #[inline]
    pub(super) fn row(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (columns, values) = self.slices(i);
        columns.iter().zip(values).map(|(&j, &value)| (j as usize, value))
    }

    pub(super) fn triplets(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        (0..self.size()).flat_map(|i| self.row(i).map(move |(j, value)| (i, j, value)))
    }

    pub(super) fn get(&self, i: usize, j: usize) -> f64 {
        let (columns, values) = self.slices(i);
        columns.binary_search_by_key(&j, |&column| column as usize).map_or(0.0, |at| values[at])
    }

    pub(super) fn row_sums(&self) -> Vec<f64> {
        let ones = vec![1.0; self.size()];
        (0..self.size())
            .map(|i| self.slices(i).1)
            .map(|values| dot(values, &ones[..values.len()]))
            .collect()
    }

    pub(super) fn divide_rows(&mut self, divisors: &[f64]) {
        for (i, divisor) in divisors.iter().enumerate() {
            self.values.row_mut(i).iter_mut().for_each(|value| *value /= divisor);
        }
    }

    /// The same pattern with other values.
    pub(super) fn map(&self, mut value: impl FnMut(usize, usize, f64) -> f64) -> Self {
        let mut values = Rows::with_capacity(self.entries());
        (0..self.size()).for_each(|i| values.push(self.row(i).map(|(j, old)| value(i, j, old))));
        Self { values, columns: self.columns.clone(), column_starts: self.column_starts.clone() }
    }

    /// Each entry plus those before it in its row.
    pub(super) fn running_sums(&self) -> Self {
        let mut last = (0, 0.0);
        self.map(|i, _, value| {
            last = (i, if last.0 == i { last.1 + value } else { value });
            last.1
        })
    }

    /// The rows and columns of these states, which must be in increasing order.
    pub(super) fn restricted(&self, states: &[usize]) -> Self {
        let row = |&i: &usize| {
            self.row(i).filter_map(|(j, value)| Some((states.binary_search(&j).ok()?, value)))
        };
        Self::from_rows(states.iter().map(row))
    }

    /// The transpose as a dense matrix, whose column `i` is row `i`.
    pub(super) fn dense_transpose(&self) -> Mat<f64> {
        let mut dense = Mat::zeros(self.size(), self.size());
        self.triplets().for_each(|(i, j, value)| dense[(j, i)] = value);
        dense
    }

    /// `out = M · x`.
    pub(super) fn apply(&self, x: &[f64], out: &mut [f64]) {
        let rows_per_task = (self.size() << 16).div_ceil(self.entries().max(1));
        out.par_chunks_mut(rows_per_task).enumerate().for_each(|(task, out)| {
            for (out, i) in out.iter_mut().zip(task * rows_per_task..) {
                *out = match self.slices(i) {
                    (_, full) if full.len() == x.len() => dot(full, x),
                    _ => self.row(i).map(|(j, value)| value * x[j]).sum(),
                };
            }
        });
    }

    /// `law · M`.
    pub(super) fn push(&self, law: &[f64]) -> Vec<f64> {
        let mut next = vec![0.0; law.len()];
        for (i, &mass) in law.iter().enumerate().filter(|&(_, &mass)| mass != 0.0) {
            match self.slices(i) {
                (_, full) if full.len() == law.len() => add_scaled(&mut next, mass, full),
                _ => self.row(i).for_each(|(j, value)| next[j] += mass * value),
            }
        }
        next
    }
}
