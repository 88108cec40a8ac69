//! The smallest box around a rounded polytope, by a linear program for each side.

use faer::Mat;
use mc_core::{Cancelled, Observer};
use rayon::prelude::*;

use crate::algebra::dense::{
    Cholesky, add_scaled, combine, dot, gram, norm, project, step_to_boundary,
};

/// The range of each coordinate on {y : nᵢ · y ≤ 1}, or `None` if a program fails.
pub(super) fn bounding_box(
    normals: &Mat<f64>,
    observer: &dyn Observer,
) -> Result<Option<Vec<[f64; 2]>>, Cancelled> {
    let d = normals.nrows();
    let side = |axis: usize, sign: f64| {
        let direction: Vec<f64> = (0..d).map(|k| if k == axis { sign } else { 0.0 }).collect();
        support(normals, &direction).map(|height| sign * height)
    };
    let range = |axis| observer.check().map(|()| Some([side(axis, -1.0)?, side(axis, 1.0)?]));
    (0..d).into_par_iter().map(range).collect()
}

/// An upper bound on c · y over the polytope, tight to about 10⁻⁴.
///
/// Any λ ≥ 0 with Σ λᵢnᵢ = c gives the bound Σ λᵢ. A primal–dual path leads to the least.
fn support(normals: &Mat<f64>, c: &[f64]) -> Option<f64> {
    let rows = 0..normals.ncols();
    let mut s = vec![1.0; rows.len()];
    let mut lambda = vec![1.0; rows.len()];
    for _ in 0..200 {
        let gap = dot(&s, &lambda);
        let bound = lambda.iter().sum::<f64>();
        let mut residual = combine(normals, &lambda);
        add_scaled(&mut residual, -1.0, c);
        if gap < 1e-4 * bound && norm(&residual) < 1e-9 {
            // The margin covers the residual times the diameter.
            return Some(bound * (1.0 + 1e-5));
        }
        let target: Vec<f64> = s.iter().map(|s| 0.2 * gap / rows.len() as f64 / s).collect();
        let ratio: Vec<f64> = rows.clone().map(|i| lambda[i] / s[i]).collect();
        let mut load = combine(normals, &target);
        add_scaled(&mut load, -1.0, c);
        let ds = project(normals, &Cholesky::new(gram(normals, &ratio))?.solve(load));
        let dlambda: Vec<f64> =
            rows.clone().map(|i| target[i] - lambda[i] - ratio[i] * ds[i]).collect();
        for (values, changes) in [(&mut s, &ds), (&mut lambda, &dlambda)] {
            let step = (0.95 * step_to_boundary(values, changes, 2.0)).min(1.0);
            add_scaled(values, step, changes);
        }
    }
    None
}
