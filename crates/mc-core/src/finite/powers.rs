//! Powers of the transition matrix.

use faer::Mat;

use super::sparse::Sparse;
use super::{AnalysisError, FiniteChain, MAX_DENSE_STATES};
use crate::distance::{Distance, expect_laws};
use crate::linalg::multiply;
use crate::{Cancelled, Observer};

/// The most entries in a power of a large sparse chain.
const MAX_ENTRIES: usize = 100_000_000;

/// A dense power. Column `i` is the law after that many steps from state `i`.
#[derive(Clone)]
pub(super) struct Power(Mat<f64>);

impl Power {
    pub(super) fn first(matrix: &Sparse) -> Self {
        Self(matrix.dense_transpose())
    }

    pub(super) fn laws(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.0.ncols()).map(|i| self.0.col_as_slice(i))
    }

    pub(super) fn worst(&self, distance: Distance, stationary: &[f64]) -> f64 {
        self.laws().map(|law| distance.unchecked(law, stationary)).fold(0.0, f64::max)
    }

    /// Nothing is subtracted, and each law is made to sum to 1 again, so even 10³⁰ steps are accurate.
    pub(super) fn times(&self, other: &Self, observer: &dyn Observer) -> Result<Self, Cancelled> {
        observer.check()?;
        let mut product = Mat::zeros(self.0.nrows(), self.0.ncols());
        multiply(product.as_mut(), self.0.as_ref(), other.0.as_ref());
        for i in 0..product.ncols() {
            let law = product.col_as_slice_mut(i);
            let scale = law.iter().sum::<f64>().recip();
            law.iter_mut()
                .for_each(|mass| *mass = if mass.is_normal() { *mass * scale } else { 0.0 });
        }
        Ok(Self(product))
    }
}

/// `base` to a positive power, by squaring.
pub(super) fn raise<T: Clone, E>(
    base: &T,
    exponent: u128,
    times: impl Fn(&T, &T) -> Result<T, E>,
) -> Result<T, E> {
    (0..exponent.ilog2()).rev().try_fold(base.clone(), |power, bit| {
        let square = times(&power, &power)?;
        if exponent >> bit & 1 == 1 { times(&square, base) } else { Ok(square) }
    })
}

impl FiniteChain {
    /// The chain that makes `steps` steps at a time.
    pub fn power(&self, steps: u128, observer: &dyn Observer) -> Result<Self, AnalysisError> {
        let n = self.states();
        let matrix = if steps == 0 {
            Sparse::from_rows((0..n).map(|i| [(i, 1.0)]))
        } else if n <= MAX_DENSE_STATES {
            let power = raise(&Power::first(&self.matrix), steps, |a, b| a.times(b, observer))?;
            Sparse::from_rows(power.laws().map(|law| law.iter().copied().enumerate()))
        } else {
            raise(&self.matrix, steps, |a, b| {
                observer.check()?;
                let products: usize = a.triplets().map(|(_, k, _)| b.slices(k).0.len()).sum();
                let row = |i| a.row(i).flat_map(|(k, p)| b.row(k).map(move |(j, q)| (j, p * q)));
                let product = (products <= MAX_ENTRIES).then(|| Sparse::from_rows((0..n).map(row)));
                product.ok_or(AnalysisError::OutOfReach("this power"))
            })?
        };
        Ok(Self::from_stochastic(matrix))
    }

    /// The laws at times 0, 1, 2, … from a starting law.
    pub fn evolution(
        &self,
        start: &[f64],
    ) -> Result<impl Iterator<Item = Vec<f64>> + use<'_>, AnalysisError> {
        expect_laws(start, &vec![1.0 / self.states() as f64; self.states()])?;
        Ok(std::iter::successors(Some(start.to_vec()), |law| Some(self.matrix.push(law))))
    }
}
