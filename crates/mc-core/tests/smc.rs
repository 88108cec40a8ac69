//! Sequential Monte Carlo, as a crate with a model of its own uses it.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

#[cfg(feature = "serde")]
mod loopback;

use std::collections::HashMap;
use std::f64::consts::LN_2;
use std::time::Duration;

use mc_core::binomial::frequency_range;
use mc_core::outcome::{Cause, Phase};
use mc_core::smc::{Counter, DEFAULT_MEMORY, Model, PhasedModel, Sampler, Stratified};
use mc_core::{Accuracy, Deadline, Run, Stream, Work};
use rand::RngExt;

/// The independent sets of a square grid, site by site.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct HardCore {
    side: usize,
}

impl Model for HardCore {
    /// A bit for each of the last 64 sites, with the latest lowest.
    type Particle = u64;

    fn stages(&self) -> usize {
        self.side * self.side
    }

    fn work(&self) -> Work {
        Work::nanoseconds(5.0) * self.stages() as f64
    }

    fn start(&self) -> u64 {
        0
    }

    fn advance(&self, site: usize, occupied: &mut u64, rng: &mut Stream) -> f64 {
        let above = 1 << (self.side - 1);
        let left = u64::from(!site.is_multiple_of(self.side));
        let is_free = *occupied & (above | left) == 0;
        *occupied = *occupied << 1 | u64::from(is_free && rng.random());
        if is_free { LN_2 } else { 0.0 }
    }
}

/// By the transfer matrix between rows.
fn independent_sets(side: usize) -> f64 {
    let rows: Vec<u32> = (0..1 << side).filter(|row| row & row >> 1 == 0).collect();
    let mut counts = vec![1.0; rows.len()];
    for _ in 1..side {
        let fitting = |row: &u32| {
            rows.iter().zip(&counts).filter(|(last, _)| *last & row == 0).map(|pair| pair.1).sum()
        };
        counts = rows.iter().map(fitting).collect();
    }
    counts.iter().sum()
}

/// Each interval at this confidence misses once in a million.
fn sure(error: f64) -> Accuracy {
    Accuracy::new(error, 1.0 - 1e-6).unwrap()
}

#[test]
fn counts_agree_with_the_transfer_matrix() {
    assert_eq!(independent_sets(4), 1234.0);
    for side in 1..=12 {
        let found = Counter::new(HardCore { side }, sure(0.05)).estimate(&Run::new(1)).unwrap();
        assert!(found.covers(independent_sets(side).ln()), "{side}: {found:?}");
        assert!(found.relative_error() <= 0.05);
    }
}

#[test]
fn intervals_hold_as_often_as_they_say() {
    const RUNS: u64 = 400;
    let ln_count = independent_sets(12).ln();
    let counter = Counter::new(HardCore { side: 12 }, Accuracy::default());
    let covers = |&seed: &u64| counter.estimate(&Run::new(seed)).unwrap().covers(ln_count);
    let coverage = (0..RUNS).filter(covers).count() as f64 / RUNS as f64;
    assert!(coverage >= frequency_range(0.95, RUNS, 1e-4)[0], "{coverage}");
}

#[test]
fn draws_are_uniform() {
    const DRAWS: u64 = 30_000;
    const EPSILON: f64 = 1e-3;
    let run = Run::new(1);
    let sampler = Sampler::new(HardCore { side: 3 }, EPSILON, DEFAULT_MEMORY, &run).unwrap();
    let mut visits = HashMap::<u64, f64>::new();
    for set in sampler.draws(DRAWS as usize, &run.fork(1)).unwrap() {
        *visits.entry(set).or_default() += 1.0 / DRAWS as f64;
    }
    assert_eq!(visits.len(), 63);
    // The 126 tails together have a probability of about 10⁻⁴.
    let [least, most] = frequency_range(1.0 / 63.0, DRAWS, 1e-6);
    assert!(visits.values().all(|share| (least - EPSILON..most + EPSILON).contains(share)));
}

/// The partition function of free spins in a field, which rises by stages that move the particles.
struct Paramagnet;

impl Paramagnet {
    const FIELD: f64 = 3.0;
    const STEPS: usize = 30;
}

impl Model for Paramagnet {
    /// The spins that are up.
    type Particle = u64;

    fn stages(&self) -> usize {
        1 + Self::STEPS
    }

    fn work(&self) -> Work {
        Work::nanoseconds(1e4)
    }

    fn start(&self) -> u64 {
        0
    }

    fn advance(&self, stage: usize, spins: &mut u64, rng: &mut Stream) -> f64 {
        if stage == 0 {
            *spins = rng.random();
            return 64.0 * LN_2;
        }
        let rise = Self::FIELD / Self::STEPS as f64;
        let ln_factor = rise * f64::from(spins.count_ones());
        let chance = 1.0 / (1.0 + (-rise * stage as f64).exp());
        for _ in 0..64 {
            let site = rng.random_range(0..64);
            *spins = *spins & !(1 << site) | u64::from(rng.random_bool(chance)) << site;
        }
        ln_factor
    }
}

#[test]
fn stages_that_move_give_a_partition_function() {
    let found = Counter::new(Paramagnet, sure(0.1)).estimate(&Run::new(1)).unwrap();
    assert!(found.covers(64.0 * Paramagnet::FIELD.exp().ln_1p()), "{found:?}");
}

/// Strings of 60 bits, among which that of all ones has a bonus. Only its last bit gives that away.
struct Needle {
    ln_bonus: f64,
    chance_of_one: f64,
}

impl Model for Needle {
    /// The ones so far.
    type Particle = usize;

    fn stages(&self) -> usize {
        60
    }

    fn work(&self) -> Work {
        Work::nanoseconds(600.0)
    }

    fn start(&self) -> usize {
        0
    }

    fn advance(&self, _: usize, ones: &mut usize, rng: &mut Stream) -> f64 {
        let is_one = rng.random_bool(self.chance_of_one);
        *ones += usize::from(is_one);
        let chance = if is_one { self.chance_of_one } else { 1.0 - self.chance_of_one };
        self.phase_of(ones) as f64 * self.ln_bonus - chance.ln()
    }
}

impl PhasedModel for Needle {
    fn phases(&self) -> usize {
        2
    }

    fn phase_of(&self, &ones: &usize) -> usize {
        usize::from(ones == 60)
    }

    fn steered(&self, _: usize) -> Self {
        Self { chance_of_one: 1.0, ..*self }
    }
}

#[test]
fn a_phase_that_free_particles_miss_is_counted_and_drawn() {
    let run = Run::new(1);
    let needle = |ln_bonus| Needle { ln_bonus, chance_of_one: 0.5 };
    let checked = |ln_bonus| Stratified::new(needle(ln_bonus), 0.01, DEFAULT_MEMORY, &run).unwrap();
    // The needle then weighs three times as much as all the rest.
    let heavy = 60.0 * LN_2 + 3_f64.ln();
    let free = Counter::new(needle(heavy), sure(0.01)).estimate(&run).unwrap();
    assert!(free.covers(60.0 * LN_2));
    let found = Counter::new(checked(heavy), sure(0.01)).estimate(&run).unwrap();
    assert!(found.covers(62.0 * LN_2), "{found:?}");

    let sampler = Sampler::new(checked(heavy), 0.01, DEFAULT_MEMORY, &run).unwrap();
    let draws = sampler.draws(2000, &run.fork(0)).unwrap();
    let share = draws.iter().filter(|&&ones| ones == 60).count() as f64 / 2000.0;
    let [least, most] = frequency_range(0.75, 2000, 1e-6);
    assert!((least..most).contains(&share), "{share}");

    assert_eq!(checked(heavy).steered_phases().collect::<Vec<_>>(), [1]);
    assert_eq!(checked(1.0).steered_phases().count(), 0);
}

/// Ten stages, each of which has this logarithm for its factor with probability ½.
struct Hazard(f64);

impl Model for Hazard {
    /// Whether it has met that factor.
    type Particle = bool;

    fn stages(&self) -> usize {
        10
    }

    fn work(&self) -> Work {
        Work::nanoseconds(50.0)
    }

    fn start(&self) -> bool {
        false
    }

    fn advance(&self, _: usize, has_met: &mut bool, rng: &mut Stream) -> f64 {
        assert!(!(*has_met && self.0 == f64::NEG_INFINITY), "a dead particle went on");
        *has_met = rng.random();
        if *has_met { self.0 } else { 0.0 }
    }
}

#[test]
fn weights_may_be_zero_or_far_past_the_range_of_floats() {
    for (ln_factor, ln_sum) in [(f64::NEG_INFINITY, 0.0), (-1e300, 0.0), (1e5, 1e6)] {
        let found = Counter::new(Hazard(ln_factor), sure(0.1)).estimate(&Run::new(1)).unwrap();
        assert!(found.covers(ln_sum - 10.0 * LN_2), "{ln_factor}: {found:?}");
    }
}

#[test]
fn a_run_that_stops_short_says_where_and_why() {
    for ln_factor in [f64::NAN, f64::INFINITY, 1e300] {
        let short = Counter::new(Hazard(ln_factor), sure(0.1)).estimate(&Run::new(1)).unwrap_err();
        assert_eq!((short.cause.cause, short.partial), (Cause::Precision, None));
    }

    let cramped = Counter::new(HardCore { side: 30 }, sure(0.1)).with_memory(0);
    let short = cramped.estimate(&Run::new(1)).unwrap_err();
    assert_eq!((short.cause.cause, short.partial), (Cause::Disagreement, None));

    let endless = Counter::new(HardCore { side: 4 }, sure(1e-9));
    let short = endless.estimate(&Run::new(1)).unwrap_err();
    assert_eq!((short.cause.phase, short.cause.cause), (Phase::Estimation, Cause::OutOfReach));
    assert!(short.partial.unwrap().covers(1234_f64.ln()));

    let deadline = Deadline::after(Duration::ZERO);
    let short = endless.estimate(&Run::new(1).observed_by(&deadline)).unwrap_err();
    assert_eq!((short.cause.phase, short.cause.cause), (Phase::WarmUp, Cause::Stopped));
}

#[cfg(feature = "serde")]
#[allow(unreachable_pub, reason = "the list of plans is public in a library")]
mod cluster {
    use super::*;

    mc_core::plans![Counter<HardCore>];

    #[test]
    fn one_registration_takes_a_model_to_a_cluster() {
        let counter = Counter::new(HardCore { side: 12 }, Accuracy::default());
        let cluster = loopback::Loopback::default();
        let remote = counter.estimate(&Run::new(1).on(&cluster)).unwrap();
        assert_eq!(Ok(remote), counter.estimate(&Run::new(1)));
        assert!(cluster.0.into_inner() >= 40);
    }
}
