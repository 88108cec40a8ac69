//! The warm-up of a model that brings none of its own.
//!
//! It doubles the steps between draws until a window of draws is nearly independent. By then the
//! chains have run for dozens of autocorrelation times, so they have also forgotten their starts.

use super::ensemble::Chains;
use super::model::Model;
use super::stopping::{MIN_LENGTH, capacity, expect_finite, expect_hope, out_of_memory};
use crate::diagnostics::Convergence;
use crate::driver::Run;
use crate::outcome::{Phase, Shortfall};

/// The share of a window's draws that must be effective. More thinning would only throw steps away.
const EFFECTIVE_SHARE: f64 = 0.2;
/// With that share, R̂ is about 1.04 from noise alone.
const WINDOW_RHAT: f64 = 1.1;
/// A model that still adapts after this many windows is left as it is.
const MAX_ADAPTATIONS: usize = 100;

pub(super) fn warm_up<M: Model>(chains: &mut Chains<M>, run: &Run) -> Result<(), Shortfall> {
    let stopped = |_| Shortfall::stopped(Phase::WarmUp);
    if capacity(chains.shape().width, chains.states().len()) < MIN_LENGTH {
        return Err(out_of_memory(Phase::WarmUp));
    }
    let lane_length = MIN_LENGTH.div_ceil(chains.shape().lanes);
    let mut adaptations = 0;
    loop {
        let (window, report) = chains.window(lane_length, run).map_err(stopped)?;
        if adaptations < MAX_ADAPTATIONS && chains.model_mut().adapt(&report) {
            adaptations += 1;
            continue;
        }
        let summaries = window.try_summaries(run.observer).map_err(stopped)?;
        expect_finite(summaries, Phase::WarmUp)?;
        // Chains that have not moved have no diagnostics, and have certainly not mixed.
        let worst = Convergence::of(summaries);
        let ess = worst.map_or(0.0, |worst| worst.ess_bulk);
        let draws = (window.chains() * window.length()) as f64;
        if ess >= EFFECTIVE_SHARE * draws && worst.is_some_and(|worst| worst.rhat <= WINDOW_RHAT) {
            return Ok(());
        }
        expect_hope(draws * chains.thinning() as f64, ess, M::PATIENCE, Phase::WarmUp)?;
        chains.set_thinning(2 * chains.thinning());
    }
}
