//! Coverage and bias of the default volume estimator.

use anyhow::Result;
use mc_core::Accuracy;
use mc_volume::VolumeMethod;
use rapidmix_tests::{Score, coverage_suite};

pub(super) fn run(seeds: u64) -> Result<()> {
    println!(
        "95% intervals over {seeds} seeds. Targets: 90% on each body, 93% overall, no bias.\n"
    );
    println!("| Body | d | Error | Interval holds | Within the error | Mean error of ln V |");
    println!("|---|---|---|---|---|---|");
    for error in [0.1, 0.01] {
        let (mut covered, mut runs) = (0, 0);
        for known in coverage_suite() {
            let accuracy = Accuracy::new(error, 0.95)?;
            let score = Score::measure(
                || known.body(),
                known.ln_volume,
                VolumeMethod::Auto,
                accuracy,
                seeds,
            )?;
            let [holds, within] =
                [score.covered, score.within_request].map(|n| 100.0 * n as f64 / seeds as f64);
            let (bias, standard_error) =
                (score.errors.mean(), score.errors.uncertainty().variance().sqrt());
            let (name, d) = (&known.name, known.dimension());
            println!(
                "| {name} | {d} | {error} | {holds:.1}% | {within:.1}% | {bias:+.4} ± {standard_error:.4} |"
            );
            (covered, runs) = (covered + score.covered, runs + seeds);
        }
        println!("| **all** | | {error} | **{:.1}%** | | |", 100.0 * covered as f64 / runs as f64);
    }
    Ok(())
}
