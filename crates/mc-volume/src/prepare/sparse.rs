//! A scaled `f64` copy of some rows: the matrix that the interior-point methods work on.

use faer::Mat;
use mc_core::Rows;

use crate::algebra::dense::gram;
use crate::algebra::row::Row;

/// A sparse matrix, stored by rows.
#[derive(Clone, Debug)]
pub(super) struct Sparse {
    entries: Rows<(usize, f64)>,
    /// For each column, the original variable per unit of ours.
    pub(super) units: Vec<f64>,
}

impl Sparse {
    /// Copies the given columns, which must be in increasing order, without scaling.
    pub(super) fn new(rows: &[Row], columns: &[usize]) -> Self {
        let mut entries = Rows::with_capacity(rows.iter().map(|row| row.terms().len()).sum());
        for row in rows {
            let mut k = 0;
            entries.push(row.terms().iter().filter_map(|&(j, value)| {
                if columns.get(k) != Some(&j) {
                    k += columns[k..].partition_point(|&column| column < j);
                }
                (k < columns.len()).then(|| {
                    k += 1;
                    (k - 1, value.to_f64())
                })
            }));
        }
        Self { entries, units: vec![1.0; columns.len()] }
    }

    /// Multiplies the rows by `weights`, then scales each column to a largest entry of 1.
    pub(super) fn scaled(mut self, weights: &[f64]) -> Self {
        let mut largest = vec![0.0_f64; self.units.len()];
        for (i, weight) in weights.iter().enumerate().take(self.entries.len()) {
            for (j, value) in self.entries.row_mut(i) {
                *value *= weight;
                largest[*j] = largest[*j].max(value.abs());
            }
        }
        self.units =
            largest.iter().map(|&size| if size > 0.0 { 1.0 / size } else { 1.0 }).collect();
        for i in 0..self.entries.len() {
            self.entries.row_mut(i).iter_mut().for_each(|(j, value)| *value *= self.units[*j]);
        }
        self
    }

    /// Row weights that undo the units of rows and variables, by geometric-mean scaling.
    pub(super) fn balancing_weights(&self) -> Vec<f64> {
        let exponent = |value: f64| (value.abs().to_bits() >> 52) as f64 - 1023.0;
        let mut counts = vec![f64::MIN_POSITIVE; self.units.len()];
        self.entries.items().iter().for_each(|&(j, _)| counts[j] += 1.0);
        let mut column_sizes = vec![0.0; counts.len()];
        let size = |&(j, value): &(usize, f64), columns: &[f64]| exponent(value) - columns[j];
        for _ in 0..200 {
            let mut excess = vec![0.0; counts.len()];
            for row in self.rows() {
                let total: f64 = row.iter().map(|entry| size(entry, &column_sizes)).sum();
                let mean = total / row.len() as f64;
                row.iter().for_each(|entry| excess[entry.0] += size(entry, &column_sizes) - mean);
            }
            excess.iter_mut().zip(&counts).for_each(|(excess, count)| *excess /= count);
            column_sizes.iter_mut().zip(&excess).for_each(|(size, excess)| *size += excess);
            if excess.iter().all(|excess| excess.abs() < 0.5) {
                break;
            }
        }
        let largest = |row: &[(usize, f64)]| {
            row.iter().map(|entry| size(entry, &column_sizes)).reduce(f64::max).unwrap_or(0.0)
        };
        self.rows().map(|row| (-largest(row).clamp(-1000.0, 1000.0)).exp2()).collect()
    }

    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = &[(usize, f64)]> {
        self.entries.iter()
    }

    /// M · x.
    pub(super) fn apply(&self, x: &[f64]) -> Vec<f64> {
        self.rows().map(|row| row.iter().map(|&(j, value)| value * x[j]).sum()).collect()
    }

    /// Mᵀ · y.
    pub(super) fn apply_transpose(&self, y: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sum = vec![0.0; self.units.len()];
        for (row, y) in self.rows().zip(y) {
            row.iter().for_each(|&(j, value)| sum[j] += value * y);
        }
        sum
    }

    /// The lower triangle of Mᵀ diag(weights) M. Short rows cost only their length squared.
    pub(super) fn gram(&self, weights: &[f64]) -> Mat<f64> {
        let is_long = |row: &[(usize, f64)]| 6 * row.len() > self.units.len();
        let weighted = || self.rows().zip(weights.iter().copied());
        let (long, long_weights): (Vec<_>, Vec<_>) = weighted().filter(|r| is_long(r.0)).unzip();
        let mut sum = gram(&self.as_columns(long.into_iter()), &long_weights);
        for (row, weight) in weighted().filter(|r| !is_long(r.0)) {
            for (at, &(j, value)) in row.iter().enumerate() {
                let column = sum.col_as_slice_mut(j);
                row[at..].iter().for_each(|&(i, other)| column[i] += weight * value * other);
            }
        }
        sum
    }

    /// Mᵀ as a dense matrix.
    pub(super) fn dense_transpose(&self) -> Mat<f64> {
        self.as_columns(self.rows())
    }

    fn as_columns<'a>(&self, rows: impl ExactSizeIterator<Item = &'a [(usize, f64)]>) -> Mat<f64> {
        let mut dense = Mat::zeros(self.units.len(), rows.len());
        for (i, row) in rows.enumerate() {
            let column = dense.col_as_slice_mut(i);
            row.iter().for_each(|&(j, value)| column[j] = value);
        }
        dense
    }
}
