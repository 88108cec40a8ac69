//! The choice of a walk for a body and a law, and its warm-up.

use mc_core::Run;
use mc_core::chains::{Chains, Sampler};

use super::embedding::Embedding;
use super::error::SampleError;
use super::rounding::round;
use super::still::Still;
use super::target::{Law, Target};
use super::tuning::tune;
use crate::walk::tiles::Tiles;
use crate::walk::{Dense, Density, FilteredBilliard, Hamiltonian, Slice, TiledBilliard, Walk};
use crate::{Body, Prepared};

/// Chains that are ready to draw, and the name of their walk.
pub(super) type Warm = (Sampler, Option<Walk>);

/// Warms up the fastest of the walks that need a rounded body.
pub(super) fn dense_walk(
    described: &Body,
    body: Prepared,
    target: &Target,
    count: usize,
    run: &Run,
) -> Result<Warm, SampleError> {
    if body.dimension() == 0 {
        let sampler = Sampler::from_chains(Chains::new(Still, count, run)?);
        return Ok((sampler.with_readout(Embedding::new(&body)), None));
    }
    let potential = |body: &Prepared| target.potential(&body.chart).expect("the law has an energy");
    match &target.0 {
        Law::Uniform if body.is_polytope() => warm_up(body, FilteredBilliard::new, count, run),
        Law::Uniform if body.region.tiling().is_some() => warm_up(body, tiled_billiard, count, run),
        Law::Uniform => warm_up(body, |body| Slice::new(body, Density::Uniform), count, run),
        Law::Custom(density) => {
            let density = Density::Custom(density.within(described, &body.chart.centre()));
            warm_up(body, |body| Slice::new(body, density.clone()), count, run)
        }
        _ if body.is_polytope() => {
            warm_up(body, |body| Hamiltonian::new(body, potential(body)), count, run)
        }
        _ => {
            warm_up(body, |body| Slice::new(body, Density::Quadratic(potential(body))), count, run)
        }
    }
}

fn tiled_billiard(body: &Prepared) -> TiledBilliard {
    TiledBilliard::new(Tiles::new(&body.region).expect("a tiling stays one in any coordinates"))
}

fn warm_up<W: Dense>(
    body: Prepared,
    walk: impl Fn(&Prepared) -> W,
    count: usize,
    run: &Run,
) -> Result<Warm, SampleError> {
    let mut chains = Chains::new(walk(&body), count, run)?;
    let body = round(&mut chains, body, walk, run)?;
    W::specialise(&mut chains, &body);
    let embedding = Embedding::new(&body);
    drop(body);
    tune(&mut chains, &embedding, run)?;
    Ok((Sampler::from_chains(chains).with_readout(embedding), Some(W::NAME)))
}

/// Rounds a body that is a tiling by its own draws. Only a cancellation stops it.
pub(crate) fn round_tiling(body: Prepared, run: &Run) -> Result<Prepared, SampleError> {
    /// Only their draws are wanted, and not their R̂, so few chains will do.
    const CHAINS: usize = 2;
    let mut chains = Chains::new(tiled_billiard(&body), CHAINS, run)?;
    Ok(round(&mut chains, body, tiled_billiard, run)?)
}
