//! The facets of a polytope, laid out for the billiard walk.

use faer::{Mat, MatRef};

use crate::algebra::dense::{Cholesky, gram, multiply};

/// Rows are padded to whole vectors of the widest kind.
const PADDING: usize = 16;

/// Everything about a polytope that does not depend on the sphere.
#[derive(Debug)]
pub(crate) struct Table {
    count: usize,
    /// The rows (nᵢ, −1). A row of padding has nᵢ = 0 and says w ≥ 0, which the others imply.
    facets: Mat<f32>,
    /// A left inverse of `facets`.
    inverse: Mat<f32>,
    /// The products nᵢ · nⱼ, unless they would take too much memory.
    gram: Option<Mat<f32>>,
}

/// The columns of `normals` as rows in `f32`, padded with zero rows, and then a column of −1.
pub(crate) fn padded_rows(normals: &Mat<f64>) -> Mat<f32> {
    let (d, count) = normals.shape();
    let mut rows = Mat::zeros(count.next_multiple_of(PADDING), d + 1);
    for i in 0..count {
        normals.col_as_slice(i).iter().enumerate().for_each(|(k, &n)| rows[(i, k)] = n as f32);
    }
    rows.col_as_slice_mut(d).fill(-1.0);
    rows
}

impl Table {
    pub(crate) fn new(normals: &Mat<f64>) -> Self {
        let (d, count) = normals.shape();
        let facets = padded_rows(normals);
        let padded = facets.nrows();

        let entry = |k, i| if k < d { normals[(k, i)] } else { -1.0 };
        let mut solved = Mat::from_fn(d + 1, count, entry);
        if let Some(factor) = Cholesky::new(gram(&solved, &vec![1.0; count])) {
            factor.solve_in_place(solved.as_mut());
        }
        let inverse =
            Mat::from_fn(d + 1, padded, |k, i| if i < count { solved[(k, i)] as f32 } else { 0.0 });

        // Without the products a reflection costs d times as much, so spend more memory at high d.
        let gram = (count <= (32 * d).clamp(2048, 16384)).then(|| {
            let (normals, mut products) = (facets.subcols(0, d), Mat::zeros(padded, padded));
            multiply(products.as_mut(), normals, normals.transpose());
            products
        });
        Self { count, facets, inverse, gram }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.facets.ncols() - 1
    }

    /// The number of facets, without padding.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// The cost of a reflection, in rows swept.
    pub(crate) fn reflection_cost(&self) -> f64 {
        let products = if self.gram.is_some() { 0.0 } else { self.dimension() as f64 / 5.0 };
        self.count as f64 * (1.0 + products) + 60.0
    }

    pub(super) fn facets(&self) -> MatRef<'_, f32> {
        self.facets.as_ref()
    }

    pub(super) fn inverse(&self) -> MatRef<'_, f32> {
        self.inverse.as_ref()
    }

    pub(super) fn has_gram(&self) -> bool {
        self.gram.is_some()
    }

    /// The products of every normal with those of the given facets.
    #[inline(always)]
    pub(super) fn products<'a, const N: usize>(
        &'a self,
        facets: [usize; N],
        scratch: &'a mut Mat<f32>,
    ) -> [&'a [f32]; N] {
        if let Some(gram) = &self.gram {
            return std::array::from_fn(|lane| gram.col_as_slice(facets[lane]));
        }
        let normals = self.facets.subcols(0, self.dimension());
        let chosen = Mat::from_fn(self.dimension(), N, |k, lane| normals[(facets[lane], k)]);
        multiply(scratch.as_mut(), normals, chosen.as_ref());
        std::array::from_fn(|lane| scratch.col_as_slice(lane))
    }
}
