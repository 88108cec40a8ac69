//! What the generic driver costs on the cheapest chain that we have.

use std::hint::black_box;

use anyhow::{Result, ensure};
use mc_core::{Run, Schedule, stream};
use mc_coupling::{Corner, Hypercube};
use rand::RngExt;

use super::chain::time;

const STEPS: u64 = 50_000_000;
const DIMENSION: usize = 1000;

/// Counts the steps after which the first coordinate is 1, both ways.
pub(super) fn run() -> Result<()> {
    let by_hand = || {
        let (n, mut rng) = (black_box(DIMENSION), stream(0, 0));
        let (mut words, mut ones) = (vec![0_u64; n.div_ceil(64)], 0);
        for _ in 0..STEPS {
            let both = rng.random_range(0..2 * n as u64);
            let (word, place) = (&mut words[both as usize / 128], both / 2 % 64);
            *word = *word & !(1 << place) | (both % 2) << place;
            ones += words[0] & 1;
        }
        Ok(ones as f64)
    };
    let by_driver = || {
        let cube = Hypercube::new(black_box(DIMENSION))?;
        let schedule = black_box(Schedule { burn_in: 0, draws: STEPS, thinning: 1 });
        let count = |ones: &mut u64, corner: &Corner| *ones += u64::from(corner.get(0));
        Ok(Run::new(0).chains(&cube, 1, |_| cube.zeros(), schedule, count)?[0] as f64)
    };
    let (mut hand, mut driver) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..10 {
        let (first, second) = (time(1, by_hand)?, time(1, by_driver)?);
        ensure!(first.1 == second.1, "the two loops disagree");
        (hand, driver) = (hand.min(first.0), driver.min(second.0));
    }
    let [hand, driver] = [hand, driver].map(|seconds| 1e9 * seconds / STEPS as f64);
    let overhead = 100.0 * (driver / hand - 1.0);
    println!(
        "A hypercube step: {hand:.2} ns by hand, {driver:.2} ns by the driver, {overhead:+.1}% (target: at most +5%)."
    );
    Ok(())
}
