//! The 95% intervals of the default method hold, and its estimates have no bias.

use mc_core::Accuracy;
use mc_volume::VolumeMethod;
use rapidmix_tests::{Known, Score, coverage_suite};

fn score(known: &Known, error: f64, seeds: u64) -> Score {
    let accuracy = Accuracy::new(error, 0.95).unwrap();
    Score::measure(|| known.body(), known.ln_volume, VolumeMethod::Auto, accuracy, seeds).unwrap()
}

/// With a coverage of exactly 95%, these binomial tails add up to a false-alarm rate under 1%.
#[test]
fn intervals_hold_on_skewed_and_badly_scaled_bodies() {
    let covered = coverage_suite().map(|known| score(&known, 0.1, 200).covered);
    assert!(covered.iter().all(|&covered| covered >= 180), "{covered:?}");
    assert!(covered.iter().sum::<u64>() >= 1116, "{covered:?}");
}

/// Each of the five intervals raises a false alarm once in 10⁴. `cargo xtask bench coverage` adds
/// the largest body, and more seeds.
#[test]
fn no_bias_shows_at_one_percent() {
    for known in &coverage_suite()[..5] {
        let errors = score(known, 0.01, 20).errors;
        assert!(
            errors.mean().abs() < errors.uncertainty().half_width(1.0 - 1e-4),
            "{}: {errors:?}",
            known.name
        );
    }
}
