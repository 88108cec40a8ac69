//! The second half of the warm-up, which chooses the duration of flights and their number for each draw.
//!
//! The aim is the most effective draws of the slowest variables for the work. Longer flights are not always
//! better: between facets at right angles, a flight of any duration keeps much of what it started with,
//! and only a new velocity helps.

use mc_core::chains::{Chains, Readout};
use mc_core::outcome::Shortfall;
use mc_core::{Run, Work};

use super::cloud::Cloud;
use crate::walk::{Adaptive, window};

/// The first duration to try, in standard deviations. A shorter flight seldom reaches a facet.
const SHORTEST: f64 = 1.4;
/// The ratio of one duration to the last. Efficiency is flat near its best, so a coarse grid will do.
const GROWTH: f64 = 1.45;
/// A rounded body has been crossed many times by then.
const LONGEST: f64 = 300.0;
/// The search ends when this many durations in a row bring no gain, since one may fail by noise.
const MAX_SETBACKS: usize = 2;
/// It also ends at this correlation, below which longer flights gain less than they cost.
const LOW_CORRELATION: f64 = 0.2;
/// The most steps for each draw. A window cannot measure a correlation that would need more.
const MAX_THINNING: u64 = 100;
/// One variable in this many counts as slow.
const SLOW_SHARE: usize = 8;
/// What each chain spends on a window.
const WINDOW_WORK: Work = Work::milliseconds(100.0);
/// The least and the most draws of a window, which give a correlation to within 0.05 and 0.03.
const WINDOW_DRAWS: [usize; 2] = [384, 1024];
/// What it takes to read out and diagnose one value.
const DIAGNOSIS_WORK: Work = Work::nanoseconds(50.0);

/// A way to make draws.
struct Choice<T> {
    tuning: T,
    thinning: u64,
    /// The effective draws for each second.
    efficiency: f64,
}

pub(super) fn tune<W: Adaptive>(
    chains: &mut Chains<W>,
    readout: &impl Readout,
    run: &Run,
) -> Result<(), Shortfall> {
    chains.set_thinning(1);
    // They are picked on draws of their own, so that noise does not pick them.
    let pilot = correlations(chains, readout, run)?;
    let mut slowest: Vec<usize> = (0..pilot.len()).collect();
    slowest.sort_by(|&i, &j| pilot[j].total_cmp(&pilot[i]));
    slowest.truncate(pilot.len().div_ceil(SLOW_SHARE));

    let mut best = Choice { tuning: chains.model().tuning(), thinning: 1, efficiency: 0.0 };
    let mut setbacks = 0;
    let durations = std::iter::successors(Some(SHORTEST), |duration| Some(duration * GROWTH));
    for duration in durations.take_while(|&duration| duration < LONGEST) {
        let has_flights = chains.model_mut().duration_mut().map(|own| *own = duration).is_some();
        let found = correlations(chains, readout, run)?;
        let rho = slowest.iter().map(|&i| found[i]).sum::<f64>() / slowest.len() as f64;
        let step_work = chains.draw_work() / chains.model().lanes() as f64;
        setbacks += 1;
        for thinning in 1..=MAX_THINNING {
            let work = step_work * thinning as f64 + DIAGNOSIS_WORK * found.len() as f64;
            let efficiency = effective_share(rho.powi(thinning as i32)) / work.as_seconds();
            if efficiency > best.efficiency {
                best = Choice { tuning: chains.model().tuning(), thinning, efficiency };
                setbacks = 0;
            }
        }
        if setbacks == MAX_SETBACKS || rho < LOW_CORRELATION || !has_flights {
            break;
        }
    }
    chains.model_mut().retune(best.tuning);
    chains.set_thinning(best.thinning);
    Ok(())
}

/// The share of the draws that are effective, in an autoregressive chain with this correlation.
fn effective_share(rho: f64) -> f64 {
    (1.0 - rho) / (1.0 + rho)
}

/// For each variable that is not constant, its correlation from one step to the next in a new window.
fn correlations<W: Adaptive>(
    chains: &mut Chains<W>,
    readout: &impl Readout,
    run: &Run,
) -> Result<Vec<f64>, Shortfall> {
    W::tune_step_size(chains, run)?;
    let lanes = chains.model().lanes();
    let affordable = ((WINDOW_WORK / chains.draw_work()) as usize).saturating_mul(lanes);
    let (samples, _) = window(chains, affordable.clamp(WINDOW_DRAWS[0], WINDOW_DRAWS[1]), run)?;
    let varying = readout.constants().iter().filter(|value| value.is_none()).count();
    let mut values = vec![0.0; varying * samples.chains() * samples.length()];
    readout.read(0..varying, &samples.records(), &mut values);
    Ok(Cloud::new(&values, varying, lanes * samples.chains()).correlations())
}
