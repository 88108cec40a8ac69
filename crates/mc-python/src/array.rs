//! Matrices as `rapidmix._arrays` hands them over, and room for the arrays that go back.

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::error::invalid;

/// The largest array of draws: 16 GiB.
const MAX_BYTES: f64 = (1_u64 << 34) as f64;

/// Contiguous rows, or the width, row starts, columns and values of compressed ones.
#[derive(FromPyObject)]
pub(crate) enum Matrix<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(
        usize,
        PyReadonlyArray1<'py, i64>,
        PyReadonlyArray1<'py, i64>,
        PyReadonlyArray1<'py, f64>,
    ),
}

/// A matrix that can be read without the interpreter.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) shape: [usize; 2],
    /// The row starts and the columns, unless it is dense.
    places: Option<[&'a [i64]; 2]>,
    values: &'a [f64],
}

impl Matrix<'_> {
    pub(crate) fn rows(&self) -> PyResult<Rows<'_>> {
        match self {
            Self::Dense(array) => Ok(Rows {
                shape: [array.shape()[0], array.shape()[1]],
                places: None,
                values: array.as_slice()?,
            }),
            Self::Sparse(width, starts, columns, values) => {
                let (starts, columns, values) =
                    (starts.as_slice()?, columns.as_slice()?, values.as_slice()?);
                // scipy lets its users set these arrays to anything.
                let is_sound = starts.is_sorted()
                    && starts.first() == Some(&0)
                    && starts[starts.len() - 1] as usize <= columns.len().min(values.len())
                    && columns.iter().all(|column| (0..*width as i64).contains(column));
                is_sound
                    .then(|| Rows {
                        shape: [starts.len() - 1, *width],
                        places: Some([starts, columns]),
                        values,
                    })
                    .ok_or_else(|| {
                        invalid("the index arrays of the sparse matrix are inconsistent")
                    })
            }
        }
    }
}

impl<'a> Rows<'a> {
    /// The columns and values of the entries that are not zero.
    pub(crate) fn row(self, i: usize) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        let width = self.shape[1];
        let range = self.places.map_or(i * width..(i + 1) * width, |[starts, _]| {
            starts[i] as usize..starts[i + 1] as usize
        });
        let column = move |at: usize| {
            self.places.map_or_else(|| at - i * width, |[_, columns]| columns[at] as usize)
        };
        range.filter(move |&at| self.values[at] != 0.0).map(move |at| (column(at), self.values[at]))
    }

    pub(crate) fn entries(self) -> Vec<(usize, usize, f64)> {
        (0..self.shape[0]).flat_map(|i| self.row(i).map(move |(j, value)| (i, j, value))).collect()
    }

    /// The rows as slices, if it is dense and has columns.
    pub(crate) fn dense(self) -> Option<impl Iterator<Item = &'a [f64]>> {
        (self.places.is_none() && self.shape[1] > 0).then(|| self.values.chunks(self.shape[1]))
    }

    /// The number of rows, which must be that of the columns.
    pub(crate) fn side(self, name: &str) -> PyResult<usize> {
        let [rows, columns] = self.shape;
        (rows == columns).then_some(rows).ok_or_else(|| {
            invalid(format_args!("{name} must be square, but is {rows} × {columns}"))
        })
    }
}

/// Zeros for so many rows, whose pages are touched only when they are filled.
pub(crate) fn zeros<T: Clone + Default>(rows: u64, width: usize) -> PyResult<Vec<T>> {
    let bytes = rows as f64 * (width * size_of::<T>()) as f64;
    let length = (rows as usize).saturating_mul(width);
    if bytes > MAX_BYTES || Vec::<T>::new().try_reserve_exact(length).is_err() {
        return Err(PyMemoryError::new_err(format!(
            "the array would take {:.1} GiB, past the memory or the limit of 16 GiB; the binary's --out streams to a file",
            bytes / f64::from(1 << 30)
        )));
    }
    Ok(vec![T::default(); length])
}
