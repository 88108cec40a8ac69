//! What the draws of a warm-up say about the shape of the law, and about the walk.

use faer::{Mat, MatRef, Side};

use crate::algebra::dense::{add_scaled, combine, gram, multiply, scale_columns};

/// A variance must be off by this factor, beyond its noise, for a new rounding to pay.
const WORTHWHILE: f64 = 1.5;
/// So must all variances together by this one, since only the duration of flights feels that.
const WORTHWHILE_SCALE: f64 = 2.0;
/// With this many draws for each dimension, the median eigenvalue is near the typical variance.
const AMPLE_DRAWS: usize = 4;
/// The most noise that is then allowed for. Draws that hardly moved are so correlated that otherwise
/// nothing would be believed.
const MAX_NOISE: f64 = 0.7;
/// No variance is taken to be less than this share of the largest, which is all that `f64` resolves.
const LEAST_SHARE: f64 = 1e-12;
/// A window is too short to tell a correlation above this from 1.
const MAX_CORRELATION: f64 = 0.999;

/// Draws by lane and then by step, less their mean.
pub(super) struct Cloud {
    centred: Mat<f64>,
    pub(super) mean: Vec<f64>,
    /// The draws of each lane.
    lane_length: usize,
}

/// A square root of a covariance.
pub(super) struct Root {
    pub(super) matrix: Mat<f64>,
    pub(super) inverse: Mat<f64>,
    pub(super) ln_det: f64,
}

impl Cloud {
    /// Takes `size` numbers for one draw after another, from this many lanes of all chains.
    pub(super) fn new(values: &[f64], size: usize, lanes: usize) -> Self {
        let count = values.len() / size;
        let mut draws = MatRef::from_column_major_slice(values, size, count).to_owned();
        let mean = combine(&draws, &vec![1.0 / count as f64; count]);
        (0..count).for_each(|j| add_scaled(draws.col_as_slice_mut(j), -1.0, &mean));
        Self { centred: draws, mean, lane_length: count / lanes }
    }

    /// For each row, the larger of its correlation from one step to the next and that of its size.
    /// They stand for the bulk and the tails.
    pub(super) fn correlations(&self) -> Vec<f64> {
        let (rows, draws) = self.centred.shape();
        // The sums of |x|, of x², and of the squared jumps of x and of |x|.
        let mut sums = vec![[0.0; 4]; rows];
        for j in (0..draws).filter(|j| j % self.lane_length > 0) {
            let pairs = self.centred.col_as_slice(j).iter().zip(self.centred.col_as_slice(j - 1));
            for (sums, (now, then)) in sums.iter_mut().zip(pairs) {
                let terms = [
                    now.abs() + then.abs(),
                    now * now + then * then,
                    (now - then).powi(2),
                    (now.abs() - then.abs()).powi(2),
                ];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        let count = 2.0 * (draws - draws / self.lane_length) as f64;
        let correlation = |[sizes, squares, jumps, size_jumps]: [f64; 4]| {
            (1.0 - jumps / squares).max(1.0 - size_jumps / (squares - sizes * sizes / count))
        };
        sums.into_iter()
            .map(correlation)
            .map(|rho| if rho.is_nan() { 0.0 } else { rho.clamp(0.0, MAX_CORRELATION) })
            .collect()
    }

    /// The root of the covariance, if that differs clearly from the identity.
    ///
    /// With few draws, noise alone spreads the eigenvalues over the range of Marchenko and Pastur (1967,
    /// doi:10.1070/SM1967v001n04ABEH001994). Only those outside it are believed.
    pub(super) fn covariance_root(&self) -> Option<Root> {
        let (d, draws) = self.centred.shape();
        let rho = self.correlations().iter().sum::<f64>() / d as f64;
        let mut noise = (d as f64 * (1.0 + rho * rho) / (draws as f64 * (1.0 - rho * rho))).sqrt();
        let covariance = gram(&self.centred, &vec![1.0 / draws as f64; draws]);
        let eigen = covariance.self_adjoint_eigen(Side::Lower).ok()?;
        let variances: Vec<f64> = eigen.S().column_vector().iter().copied().collect();
        let typical = if AMPLE_DRAWS * d <= draws {
            noise = noise.min(MAX_NOISE);
            variances[d / 2]
        } else {
            variances.iter().sum::<f64>() / d as f64
        };
        let [low, high] = [(1.0 - noise).max(0.0), 1.0 + noise].map(|edge| typical * edge * edge);
        let is_outside = |variance: f64, margin: f64| {
            variance > margin * high || (low > 0.0 && margin * variance < low)
        };
        let is_worthwhile = variances.iter().any(|&variance| is_outside(variance, WORTHWHILE))
            || typical.max(typical.recip()) > WORTHWHILE_SCALE;
        if !(typical > 0.0 && is_worthwhile) {
            return None;
        }
        let believed = |j: usize| match is_outside(variances[j], 1.0) {
            true => variances[j].max(LEAST_SHARE * variances[d - 1]),
            false => typical,
        };
        let [matrix, inverse] = [0.5, -0.5].map(|power| {
            let mut scaled = eigen.U().to_owned();
            scale_columns(&mut scaled, |j| believed(j).powf(power));
            let mut root = Mat::zeros(d, d);
            multiply(root.as_mut(), scaled.as_ref(), eigen.U().transpose());
            root
        });
        Some(Root { matrix, inverse, ln_det: (0..d).map(|j| believed(j).ln() / 2.0).sum() })
    }
}
