//! The length of a scan, estimated from how soon coupled copies meet.

use mc_core::{Cancelled, Run, Stream};
use mc_coupling::Coupling;

use crate::Scan;

const PAIRS: usize = 8;
/// The sweeps without a new low in disagreements after which a pair gives up.
const PATIENCE: u64 = 50;

/// The most sweeps that any pair takes to meet, if all do. One copy starts as a draw does, and the
/// other at random.
pub(super) fn longest(scan: Scan, run: &Run) -> Result<Option<u64>, Cancelled> {
    let problem = scan.problem;
    let pair = |rng: &mut Stream| {
        let mut x = problem.any_assignment();
        let mut y = (0..x.len()).map(|v| problem.list(v).random(rng)).collect();
        let (mut sweeps, mut record) = (0, (usize::MAX, 0));
        while record.0 > 0 && sweeps < record.1 + PATIENCE {
            run.observer.check()?;
            scan.step(&mut x, &mut y, rng);
            sweeps += 1;
            record = record.min((x.iter().zip(&y).filter(|(x, y)| x != y).count(), sweeps));
        }
        Ok((record.0 == 0).then_some(sweeps))
    };
    // A first pair on its own spares the others where there is no hope.
    let Some(first) = pair(&mut run.warm_up_stream())? else { return Ok(None) };
    run.replicas(PAIRS - 1, pair)?
        .into_iter()
        .try_fold(Some(first), |longest, time| Ok(longest.zip(time?).map(|(a, b)| a.max(b))))
}

/// Disagreements die out geometrically, and fell from n to none in the meeting time. This is twice the
/// time in which they would fall to the requested total variation at that rate.
pub(super) fn sweeps(meeting_time: u64, vertices: usize, ln_epsilon: f64) -> u64 {
    (2.0 * meeting_time as f64 * (1.0 - ln_epsilon / (vertices as f64).ln_1p())).ceil() as u64
}
