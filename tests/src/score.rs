//! Errors and coverage over many seeds.

use mc_core::{Accuracy, Estimate, Moments, Run};
use mc_volume::{Body, Volume, VolumeError, VolumeMethod, volume};

/// How a method did on one input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// The errors of the logarithm.
    pub errors: Moments,
    /// The runs whose interval held the truth.
    pub covered: u64,
    /// The runs that were within the requested error.
    pub within_request: u64,
}

impl Score {
    /// Runs the seeds from 0 up to `seeds`, building the body anew for each.
    pub fn measure(
        body: impl Fn() -> Body,
        ln_volume: f64,
        method: VolumeMethod,
        accuracy: Accuracy,
        seeds: u64,
    ) -> Result<Self, VolumeError> {
        let mut score = Self::default();
        for seed in 0..seeds {
            score.push(
                volume(&body(), method, accuracy, &Run::new(seed))?.estimate,
                ln_volume,
                accuracy,
            );
        }
        Ok(score)
    }

    /// Adds one run.
    pub fn push(&mut self, estimate: Estimate, ln_size: f64, accuracy: Accuracy) {
        let error = estimate.ln_value - ln_size;
        self.errors.push(error);
        self.covered += u64::from(estimate.covers(ln_size));
        self.within_request += u64::from(error.exp_m1().abs() <= accuracy.error());
    }

    /// The mean squared error of the logarithm.
    pub fn mean_squared_error(&self) -> f64 {
        let runs = self.errors.count() as f64;
        self.errors.mean().powi(2) + self.errors.variance() * (runs - 1.0) / runs
    }
}

/// Asserts the dimension, and that an interval of ±5% holds the volume. An interval that is right
/// raises a false alarm once in 10⁶ calls.
#[track_caller]
pub fn assert_volume(body: impl Into<Body>, dimension: usize, ln_volume: f64) -> Volume {
    let accuracy = Accuracy::new(0.05, 1.0 - 1e-6).expect("the request is valid");
    let found = volume(&body.into(), VolumeMethod::Auto, accuracy, &Run::new(0))
        .expect("there is a volume");
    assert_eq!(found.setting.dimension, dimension, "the dimension");
    let [low, high] = found.estimate.ln_interval;
    assert!(
        (low - 1e-7..=high + 1e-7).contains(&ln_volume),
        "{ln_volume} is not in [{low}, {high}]"
    );
    found
}

/// Runs a job on a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(job)
}
