//! The intervals of counts by particles.

use mc_colorings::{CountMethod, Problem};
use mc_core::Accuracy;
use mc_core::verify::Relation::AtMost;
use mc_core::verify::{Outcome, Trial};
use rapidmix_tests::{Graph, coloring_suite, count_by};

use crate::claims::Fallible;
use crate::claims::intervals::{Runs, SHORTFALL, TELLING_CONFIDENCE};

fn measure(
    trial: &mut Trial,
    problem: &Problem,
    accuracy: Accuracy,
    runs: usize,
) -> Fallible<Runs> {
    let truth =
        count_by(CountMethod::Exact, problem, accuracy, 0)?.estimate().ok_or("no colouring")?;
    Runs::new(trial, runs, truth.ln_value, |run| {
        count_by(CountMethod::Estimate, problem, accuracy, run.seed).ok()?.estimate()
    })
}

pub(super) fn coverage(trial: &mut Trial) -> Outcome {
    // With three colours the interval is nearly all noise, and no allowance pads it.
    let petersen = Graph::petersen();
    measure(trial, &petersen.with_colors(3), Accuracy::new(0.1, TELLING_CONFIDENCE)?, 1200)?
        .check_misses(trial, &petersen.name, TELLING_CONFIDENCE);

    let accuracy = Accuracy::default();
    let mut suite = Vec::new();
    for (graph, k) in coloring_suite() {
        suite.push(measure(trial, &graph.with_colors(k), accuracy, 20)?);
    }
    let risk = 1.0 - accuracy.confidence() + SHORTFALL;
    trial.frequencies(
        "misses at 95%, on all graphs",
        AtMost,
        suite.iter().map(Runs::count).sum(),
        [(0.0, risk, suite.iter().map(Runs::misses).sum())],
    );
    trial.frequencies(
        "misses at 95%, by graph",
        AtMost,
        suite[0].count(),
        (0..).zip(&suite).map(|(i, runs)| (f64::from(i), risk, runs.misses())),
    );
    Ok(())
}
