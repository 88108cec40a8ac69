//! R̂ and the effective sample size of one series.

use realfft::RealFftPlanner;

use crate::linalg::{dot, sum};

/// Most series are done within this many lags, which cost less one by one than by transform.
const DIRECT_LAGS: usize = 128;

/// Chains of one length, each less its mean.
pub(super) struct Halves {
    centred: Vec<f64>,
    length: usize,
    /// The mean variance within a chain, and the variance of their means.
    within: f64,
    between: f64,
}

impl Halves {
    pub(super) fn new(mut values: Vec<f64>, length: usize) -> Self {
        let centre = |chain: &mut [f64]| {
            let mean = sum(chain) / length as f64;
            chain.iter_mut().for_each(|value| *value -= mean);
            mean
        };
        let means: crate::Moments = values.chunks_mut(length.max(1)).map(centre).collect();
        let within = dot(&values, &values) / (values.len() as f64 - means.count() as f64);
        Self { centred: values, length, within, between: means.variance() }
    }

    /// The estimate of the variance that counts the disagreement of the chains too.
    fn pooled(&self) -> f64 {
        self.within * (self.length as f64 - 1.0) / self.length as f64 + self.between
    }

    pub(super) fn rhat(&self) -> f64 {
        (self.pooled() / self.within).sqrt()
    }

    /// Sums the autocorrelations in pairs while those are positive and falling (Geyer, 1992,
    /// doi:10.1214/ss/1177011137).
    pub(super) fn ess(&self) -> f64 {
        let count = self.centred.len() as f64;
        if self.length < 2 || self.pooled() == 0.0 {
            return if self.length < 2 { f64::NAN } else { count };
        }
        let mut all = None;
        let mut correlation = |lag: usize| {
            let products: f64 = match lag {
                ..DIRECT_LAGS => self
                    .centred
                    .chunks(self.length)
                    .map(|chain| dot(&chain[lag..], &chain[..self.length - lag]))
                    .sum(),
                _ => all.get_or_insert_with(|| self.all_products())[lag],
            };
            1.0 - (self.within - products / count) / self.pooled()
        };
        let mut lag = 1;
        let [mut even, mut odd] = [1.0, correlation(lag)];
        let mut sum = 0.0;
        let mut least = f64::INFINITY;
        while lag + 3 < self.length && even + odd > 0.0 {
            least = least.min(even + odd);
            sum += least;
            [even, odd] = [correlation(lag + 1), correlation(lag + 2)];
            lag += 2;
        }
        // The last even lag counts too, which steadies the estimate for antithetic chains.
        let time = 2.0 * sum - 1.0 + if even + odd >= 0.0 { even } else { even.max(0.0) };
        count / time.max(1.0 / count.log10())
    }

    /// The standard error of the mean in units of the standard deviation, raised by its own error.
    ///
    /// A deviation from n independent values has the relative variance (kurtosis − 1)/4n.
    pub(super) fn relative_error(&self) -> f64 {
        let ess = self.ess();
        let squares: Vec<f64> = self.centred.iter().map(|value| value * value).collect();
        let kurtosis = squares.len() as f64 * dot(&squares, &squares) / sum(&squares).powi(2);
        // A constant has no kurtosis, and `max` drops the NaN.
        (1.0 + ((kurtosis - 1.0).max(0.0) / (4.0 * ess)).sqrt()) / ess.sqrt()
    }

    /// The sums of products at every lag.
    fn all_products(&self) -> Vec<f64> {
        let size = (2 * self.length).next_power_of_two();
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(size);
        let inverse = planner.plan_fft_inverse(size);
        let mut padded = vec![0.0; size];
        let mut spectrum = forward.make_output_vec();
        let mut power = inverse.make_input_vec();
        for chain in self.centred.chunks(self.length) {
            padded.fill(0.0);
            padded[..self.length].copy_from_slice(chain);
            forward.process(&mut padded, &mut spectrum).expect("the lengths are those of the plan");
            power
                .iter_mut()
                .zip(&spectrum)
                .for_each(|(power, term)| power.re += term.norm_sqr() / size as f64);
        }
        inverse.process(&mut power, &mut padded).expect("the power is real");
        padded
    }
}
