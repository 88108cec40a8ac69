//! What the draws of a warm-up say about the shape of the law, and about the walk.

use faer::{Mat, Side};

use crate::algebra::dense::{add_scaled, combine, gram, multiply, scale_columns};

/// A variance must be off by this factor, beyond its noise, for a new rounding to pay.
const WORTHWHILE: f64 = 1.5;

/// Draws by lane and then by step, less their mean.
pub(super) struct Cloud {
    centred: Mat<f64>,
    pub(super) mean: Vec<f64>,
    steps: usize,
}

impl Cloud {
    pub(super) fn new(mut draws: Mat<f64>, steps: usize) -> Self {
        let mean = combine(&draws, &vec![1.0 / draws.ncols() as f64; draws.ncols()]);
        (0..draws.ncols()).for_each(|j| add_scaled(draws.col_as_slice_mut(j), -1.0, &mean));
        Self { centred: draws, mean, steps }
    }

    /// For each row, the larger of its correlation from one step to the next and that of its size.
    /// They stand for the bulk and the tails.
    pub(super) fn correlations(&self) -> Vec<f64> {
        let (rows, draws) = self.centred.shape();
        // The sums of |x|, of x², and of the squared jumps of x and of |x|.
        let mut sums = vec![[0.0; 4]; rows];
        for j in (0..draws).filter(|j| j % self.steps > 0) {
            for ((sums, now), then) in sums
                .iter_mut()
                .zip(self.centred.col_as_slice(j))
                .zip(self.centred.col_as_slice(j - 1))
            {
                let terms = [
                    now.abs() + then.abs(),
                    now * now + then * then,
                    (now - then).powi(2),
                    (now.abs() - then.abs()).powi(2),
                ];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        let count = 2.0 * (draws - draws / self.steps) as f64;
        let correlation = |[sizes, squares, jumps, size_jumps]: [f64; 4]| {
            (1.0 - jumps / squares).max(1.0 - size_jumps / (squares - sizes * sizes / count))
        };
        sums.into_iter()
            .map(correlation)
            .map(|rho| if rho.is_nan() { 0.0 } else { rho.clamp(0.0, 0.999) })
            .collect()
    }

    /// A square root of the covariance and its inverse, with the logarithm of its determinant, if
    /// it differs clearly from the identity.
    ///
    /// With few draws, noise alone spreads the eigenvalues over the range of Marchenko and Pastur.
    /// Only those outside it are believed.
    pub(super) fn reshaping(&self) -> Option<([Mat<f64>; 2], f64)> {
        let (d, draws) = self.centred.shape();
        let rho = self.correlations().iter().sum::<f64>() / d as f64;
        let noise = (d as f64 * (1.0 + rho * rho) / (draws as f64 * (1.0 - rho * rho))).sqrt();
        let eigen = gram(&self.centred, &vec![1.0 / draws as f64; draws])
            .self_adjoint_eigen(Side::Lower)
            .ok()?;
        let variances: Vec<f64> = eigen.S().column_vector().iter().copied().collect();
        let typical = if 4 * d <= draws {
            variances[d / 2]
        } else {
            variances.iter().sum::<f64>() / d as f64
        };
        // Draws that hardly moved are so correlated that nothing would be believed.
        let noise = if 4 * d <= draws { noise.min(0.7) } else { noise };
        let range = [(1.0 - noise).max(0.0), 1.0 + noise].map(|edge| typical * edge * edge);
        let is_clear = |variance: f64| {
            variance > WORTHWHILE * range[1] || (range[0] > 0.0 && WORTHWHILE * variance < range[0])
        };
        if !(typical > 0.0
            && (variances.iter().copied().any(is_clear) || typical.max(typical.recip()) > 2.0))
        {
            return None;
        }
        let believed = |j: usize| {
            if variances[j] > range[1] || (range[0] > 0.0 && variances[j] < range[0]) {
                variances[j].max(1e-12 * variances[d - 1])
            } else {
                typical
            }
        };
        let roots = [0.5, -0.5].map(|power| {
            let (mut scaled, mut root) = (eigen.U().to_owned(), Mat::zeros(d, d));
            scale_columns(&mut scaled, |j| believed(j).powf(power));
            multiply(root.as_mut(), scaled.as_ref(), eigen.U().transpose());
            root
        });
        Some((roots, (0..d).map(|j| believed(j).ln() / 2.0).sum()))
    }
}
