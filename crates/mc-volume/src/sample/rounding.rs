//! The first half of the warm-up, which changes coordinates until the draws look round.

use mc_core::Run;
use mc_core::chains::Chains;
use mc_core::outcome::Shortfall;

use super::cloud::{Cloud, Root};
use crate::Prepared;
use crate::algebra::dense::{add_scaled, combine};
use crate::walk::{Dense, window};

/// A law that is not round after this many changes of coordinates is left to the diagnostics.
const MAX_ROUNDINGS: usize = 20;
/// The draws that give a variance to about 10%, however low the dimension.
const MIN_DRAWS: usize = 400;

/// Takes chains at their starts, and a way to make their walk for any coordinates. Returns the body in
/// those that the chains end in.
pub(super) fn round<W: Dense>(
    chains: &mut Chains<W>,
    mut body: Prepared,
    walk: impl Fn(&Prepared) -> W,
    run: &Run,
) -> Result<Prepared, Shortfall> {
    let d = body.dimension();
    let lanes = chains.model().lanes() * chains.states().len();
    let draws = (W::ROUNDING_DRAWS * d).max(MIN_DRAWS);
    chains.set_thinning(W::ROUNDING_THINNING);
    W::burn_in(chains, run)?;
    // Windows grow, so that noise cannot keep the coordinates changing.
    for rounding in 1..=MAX_ROUNDINGS {
        W::tune_step_size(chains, run)?;
        chains.update_states(W::start_window);
        let (samples, _) = window(chains, rounding * draws, run)?;
        let cloud = Cloud::new(&samples.records(), d, lanes);
        let Some(root) = cloud.covariance_root() else { break };
        body = body.transformed(&cloud.mean, &root.matrix, root.ln_det);
        carry_over(chains, walk(&body), &cloud.mean, &root);
    }
    Ok(body)
}

/// Gives the chains a walk in the coordinates z with y = mean + root · z, where they stay at their points.
fn carry_over<W: Dense>(chains: &mut Chains<W>, mut walk: W, mean: &[f64], root: &Root) {
    walk.retune(chains.model().tuning());
    let earlier = std::mem::replace(chains.model_mut(), walk);
    chains.update_states(|walk, state| {
        let mut positions = Vec::new();
        earlier.record(state, &mut positions);
        for position in positions.chunks_mut(mean.len()) {
            add_scaled(position, -1.0, mean);
            position.copy_from_slice(&combine(&root.inverse, position));
        }
        *state = walk.state_at(&positions);
    });
}
