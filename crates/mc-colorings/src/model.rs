//! The choice between free particles and steered ones.

use mc_core::Run;
use mc_core::outcome::Shortfall;

use crate::Problem;
use crate::phase::{ChartError, chart};
use crate::smc::Smc;

/// Particles for some pieces side by side, which miss no known phase with `tolerance` of the count.
pub(crate) fn particle_model(
    pieces: &[&Problem],
    tolerance: f64,
    bytes: usize,
    run: &Run,
) -> Result<Smc, Shortfall> {
    let whole = Problem::disjoint_union(pieces.iter().copied());
    run.observer.check().map_err(ChartError::from)?;
    let model = match chart(pieces, &whole, tolerance, bytes, run)? {
        None => Smc::free(&whole, run.observer),
        Some(atlas) => Smc::steerable(&whole, run.observer).map(|smc| smc.with_atlas(atlas)),
    };
    Ok(model.map_err(ChartError::from)?)
}
