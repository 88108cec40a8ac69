//! Rows that are proved useless without a linear program.

use faer::Mat;
use rand::RngExt;

use crate::algebra::dense::{Cholesky, columns, combine, dot, gram, norm, project};

/// Unit normals closer than this are parallel.
const PARALLEL: f64 = 1e-12;

/// The rows that are the nearest of those parallel to them.
pub(super) fn without_parallels(normals: &Mat<f64>) -> Vec<usize> {
    // Sorting along a generic direction makes parallel rows neighbours.
    let mut rng = mc_core::stream(0, 0);
    let generic: Vec<f64> = (0..normals.nrows()).map(|_| rng.random_range(-1.0..1.0)).collect();
    let lengths: Vec<f64> = columns(normals).map(norm).collect();
    let keys = project(normals, &generic);
    let mut order: Vec<usize> = (0..lengths.len()).filter(|&i| lengths[i] > 0.0).collect();
    order.sort_by(|&i, &j| (keys[i] / lengths[i]).total_cmp(&(keys[j] / lengths[j])));
    order.dedup_by(|&mut next, kept| {
        let mut pairs = normals.col_as_slice(next).iter().zip(normals.col_as_slice(*kept));
        let parallel =
            pairs.all(|(a, b)| (a / lengths[next] - b / lengths[*kept]).abs() < PARALLEL);
        if parallel && lengths[next] > lengths[*kept] {
            *kept = next;
        }
        parallel
    });
    order.sort_unstable();
    order
}

/// The rows that reach an ellipsoid around the polytope, or `None` to keep all.
///
/// Take any weights w ≥ 0, and let g = Σ wᵢnᵢ and H = Σ wᵢ²nᵢnᵢᵀ. The weighted slacks are not
/// negative, so their length is at most their sum, Σw − g · y. Hence the polytope lies in
/// |y|_H ≤ (Σw + |w|) / (1 − |g|_H⁻¹). Pressures make g small and Σw about the dimension.
pub(super) fn within_reach(normals: &Mat<f64>, pressure: &[f64]) -> Option<Vec<usize>> {
    // A rounded body can reach as far as its dimension.
    if columns(normals).all(|normal| norm(normal) * normals.nrows() as f64 > 1.0) {
        return None;
    }
    let weights: Vec<f64> = pressure.iter().map(|pressure| pressure.max(0.0)).collect();
    let squares: Vec<f64> = weights.iter().map(|w| w * w).collect();
    let metric = Cholesky::new(gram(normals, &squares)).filter(|metric| metric.is_regular)?;
    let mut whitened = normals.clone();
    metric.whiten(whitened.as_mut());
    let imbalance = Some(norm(&combine(&whitened, &weights))).filter(|&g| g < 0.5)?;
    let radius = (weights.iter().sum::<f64>() + norm(&weights)) / (1.0 - imbalance);
    // The margin covers rounding. A row that is strictly slack on the whole polytope can go, even
    // if the proof used it.
    let reaches = |normal: &[f64]| dot(normal, normal) * radius * radius > 0.9;
    Some((0..weights.len()).filter(|&i| reaches(whitened.col_as_slice(i))).collect())
}
