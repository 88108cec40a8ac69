//! The length of a scan, estimated from how soon it forgets its start.

use mc_core::{Cancelled, Kernel, Run, Stream};

use crate::{Color, Scan};

const PAIRS: usize = 8;
const MAX_SWEEPS: u64 = 1000;

/// The most sweeps after which a chain has no more colours in common with its start than a chain from
/// elsewhere has. It is `None` if some chain still remembers after a thousand.
pub(super) fn time(scan: Scan, run: &Run) -> Result<Option<u64>, Cancelled> {
    let problem = scan.problem;
    let pair = |rng: &mut Stream| {
        let mut chains = [
            problem.any_assignment(),
            (0..problem.vertices()).map(|v| problem.list(v).random(rng)).collect(),
        ];
        chains.iter_mut().for_each(|chain| scan.step(chain, rng));
        let start = chains[0].clone();
        let overlap =
            |chain: &[Color]| chain.iter().zip(&start).filter(|(now, then)| now == then).count();
        for sweeps in 1..=MAX_SWEEPS {
            run.observer.check()?;
            chains.iter_mut().for_each(|chain| scan.step(chain, rng));
            if overlap(&chains[0]) <= overlap(&chains[1]) {
                return Ok(Some(sweeps));
            }
        }
        Ok(None)
    };
    run.replicas(PAIRS, pair)?
        .into_iter()
        .try_fold(Some(0), |longest, time| Ok(longest.zip(time?).map(|(a, b)| a.max(b))))
}

/// Memory fades geometrically, and in the relaxation time it fell from n vertices to the noise of √n.
/// This is one and a half times as long as it would take to fall to the requested total variation.
pub(super) fn sweeps(relaxation_time: u64, vertices: usize, ln_epsilon: f64) -> u64 {
    (3.0 * relaxation_time as f64 * (1.0 - ln_epsilon / (vertices as f64).ln_1p())).ceil() as u64
}
