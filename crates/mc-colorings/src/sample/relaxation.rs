//! The length of a scan, estimated from how soon it forgets its start.

use std::cmp::Reverse;

use mc_core::{Cancelled, Kernel, Run, Stream};

use crate::problem::NONE;
use crate::{Color, Problem, Scan};

const PAIRS: usize = 8;
const MAX_SWEEPS: u64 = 1000;

/// The most sweeps after which a chain has no more colours in common with its start than a chain from
/// elsewhere has. It is `None` if some chain still remembers after a thousand.
///
/// Half of the starts are ordered, so a phase that holds the chain shows from either side.
pub(super) fn time(scan: Scan, run: &Run) -> Result<Option<u64>, Cancelled> {
    let problem = scan.problem;
    let ordered = greedy_coloring(problem);
    let pair = |is_ordered: bool, rng: &mut Stream| {
        let mut chains = [
            problem.any_assignment(),
            (0..problem.vertices()).map(|v| problem.list(v).random(rng)).collect(),
        ];
        chains.iter_mut().for_each(|chain| scan.step(chain, rng));
        if is_ordered {
            chains[0].clone_from(&ordered);
        }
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
    let mut times = run.replicas(PAIRS / 2, |rng| pair(false, rng))?;
    times.extend(run.fork(0).replicas(PAIRS / 2, |rng| pair(true, rng))?);
    times
        .into_iter()
        .try_fold(Some(0), |longest, time| Ok(longest.zip(time?).map(|(a, b)| a.max(b))))
}

/// Gives each vertex, from the highest degree down, the first colour that is free.
fn greedy_coloring(problem: &Problem) -> Vec<Color> {
    let mut order: Vec<usize> = (0..problem.vertices()).collect();
    order.sort_by_key(|&v| Reverse(problem.degree(v)));
    let mut coloring = vec![NONE; order.len()];
    let mut blocked = Vec::new();
    for v in order {
        problem.blocked(v, &coloring, &mut blocked);
        let list = problem.list(v);
        let rank =
            blocked.iter().zip(list.iter()).take_while(|&(&taken, color)| taken == color).count();
        coloring[v] = list.nth(rank.min(list.len() - 1));
    }
    coloring
}

/// Memory fades geometrically, and in the relaxation time it fell from n vertices to the noise of √n.
/// This is one and a half times as long as it would take to fall to the requested total variation.
pub(super) fn sweeps(relaxation_time: u64, vertices: usize, ln_epsilon: f64) -> u64 {
    (3.0 * relaxation_time as f64 * (1.0 - ln_epsilon / (vertices as f64).ln_1p())).ceil() as u64
}
