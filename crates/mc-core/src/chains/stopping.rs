//! When chains have drawn enough, and when they never will.

use super::request::MAX_NUMBERS;
use crate::diagnostics::{Convergence, MAX_RHAT, Summary};
use crate::outcome::{Cause, Phase, Shortfall};

/// R̂ needs about a hundred effective draws in each chain to get as near to 1 as [`MAX_RHAT`].
pub(super) const MIN_LENGTH: usize = 128;
/// Diagnosing a variable takes about this many numbers for each draw, however little is recorded.
const DIAGNOSIS_NUMBERS: usize = 16;
/// An effective sample size below this is mostly noise.
const LEAST_CREDIBLE_ESS: f64 = 10.0;
/// The draws for each effective one that are tried first. A warm-up makes them nearly independent.
const FIRST_EXCESS: f64 = 1.2;
/// Later tries add this margin to what seems needed, since each try diagnoses every draw again.
const MARGIN: f64 = 1.1;
/// The least and the most by which a try lengthens the chains. Short chains forecast badly.
const GROWTH: [f64; 2] = [1.2, 4.0];
/// Chains of a set length plainly disagree if R̂ passes this, plus [`RHAT_NOISE`] over their length.
const PLAIN_RHAT: f64 = 1.05;
const RHAT_NOISE: f64 = 100.0;

/// The most draws of each chain that one call can hold.
pub(super) fn capacity(width: usize, chains: usize) -> usize {
    MAX_NUMBERS / width.max(DIAGNOSIS_NUMBERS) / chains
}

/// The draws of each chain with which to try for an effective sample size.
pub(super) fn first_length(ess: f64, chains: usize) -> f64 {
    (FIRST_EXCESS * ess / chains as f64).max(MIN_LENGTH as f64)
}

/// How much longer chains must be.
pub(super) struct Forecast {
    /// The factor by which to lengthen them next.
    pub(super) growth: f64,
    /// The share of the run that is done before and after that.
    pub(super) progress: [f64; 2],
}

/// It is `None` if the chains have converged to this effective sample size.
pub(super) fn forecast(worst: Convergence, ess: f64) -> Option<Forecast> {
    if worst.least_ess() >= ess && worst.rhat <= MAX_RHAT {
        return None;
    }
    let needed = (ess / worst.least_ess()).max((worst.rhat - 1.0) / (MAX_RHAT - 1.0));
    let growth = (MARGIN * needed).clamp(GROWTH[0], GROWTH[1]);
    Some(Forecast { growth, progress: [1.0, growth].map(|done| done / growth.max(needed)) })
}

/// Fails if these steps, over all chains, gave too few effective draws for a model's patience.
pub(super) fn expect_hope(
    steps: f64,
    ess: f64,
    patience: f64,
    phase: Phase,
) -> Result<(), Shortfall> {
    if steps <= patience * ess.max(LEAST_CREDIBLE_ESS) {
        return Ok(());
    }
    let message = "the chains do not mix: more draws bring no more effective ones";
    Err(Shortfall::new(phase, Cause::Disagreement, message))
}

/// Judges chains of a set length. Few draws have a noisy R̂, so only one far beyond that noise fails.
pub(super) fn expect_agreement(summaries: &[Summary], length: u64) -> Result<(), Shortfall> {
    expect_finite(summaries, Phase::Diagnostics)?;
    match Convergence::of(summaries) {
        Some(Convergence { rhat, .. }) if rhat > PLAIN_RHAT + RHAT_NOISE / length as f64 => {
            let message = format!("the chains disagree: R-hat is {rhat:.2}");
            Err(Shortfall::new(Phase::Diagnostics, Cause::Disagreement, message))
        }
        _ => Ok(()),
    }
}

/// A variable that is not finite has no diagnostics, and must not pass for a constant.
pub(super) fn expect_finite(summaries: &[Summary], phase: Phase) -> Result<(), Shortfall> {
    summaries.iter().position(|summary| !summary.mean.is_finite()).map_or(Ok(()), |variable| {
        let message =
            format!("the draws of the variable with index {variable} have no finite mean");
        Err(Shortfall::new(phase, Cause::Precision, message))
    })
}

pub(super) fn out_of_memory(phase: Phase) -> Shortfall {
    let gibibytes = (MAX_NUMBERS * size_of::<f64>()) >> 30;
    let message = format!("the draws that this needs would pass the limit of {gibibytes} GiB");
    Shortfall::new(phase, Cause::Memory, message)
}
