//! Replicas to an error, as a crate with a model of its own uses them.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

use std::ops::Range;

use mc_core::binomial::frequency_range;
use mc_core::outcome::Cause;
use mc_core::replication::{REPLICAS, Replica, Replicated, Term, Terms};
use mc_core::{Accuracy, Run, Stream, Work};
use rand::RngExt;

/// The probability that some coins all fall heads. Each has its chance, and the nanoseconds of a toss.
struct Coins(Vec<(f64, f64)>);

impl Terms for Coins {
    type State = u64;

    fn terms(&self) -> usize {
        self.0.len()
    }

    fn ln_base(&self) -> f64 {
        0.0
    }

    fn first_units(&self) -> u64 {
        20
    }

    fn unit_work(&self, term: usize) -> Work {
        Work::nanoseconds(self.0[term].1)
    }

    fn start(&self, _: usize) -> u64 {
        0
    }

    fn extend(&self, term: usize, heads: &mut u64, tosses: Range<u64>, rng: &mut Stream) {
        *heads += tosses.filter(|_| rng.random_bool(self.0[term].0)).count() as u64;
    }

    fn assess(&self, _: usize, replicas: &[Replica<u64>], tosses: f64) -> Term {
        let shares = replicas.iter().map(|replica| replica.state as f64 / replica.done as f64);
        Term::ln_share(shares.collect(), tosses)
    }
}

#[test]
fn intervals_hold_though_the_first_round_may_see_no_hit() {
    const RUNS: u64 = 300;
    let plan =
        Replicated::new(Coins(vec![(0.5, 5.0), (0.002, 5.0), (0.9, 5.0)]), Accuracy::default());
    let ln_truth = (0.5 * 0.002 * 0.9_f64).ln();
    let covers = |&seed: &u64| plan.estimate(&Run::new(seed)).unwrap().covers(ln_truth);
    let coverage = (0..RUNS).filter(covers).count() as f64 / RUNS as f64;
    assert!(coverage >= frequency_range(0.95, RUNS, 1e-4)[0], "{coverage}");
}

#[test]
fn effort_goes_where_it_is_cheap_and_is_forecast() {
    let accuracy = Accuracy::new(0.005, 0.95).unwrap();
    let plan = Replicated::new(Coins(vec![(0.5, 1.0), (0.5, 1e4)]), accuracy);
    let (tally, _) = Run::new(1).execute(&plan);
    // Neyman's ratio is 100. Each variance has 15 degrees of freedom, and F(15, 15) passes 25 once in 10⁷.
    assert!(tally[0].done > 20 * tally[REPLICAS].done);

    let assessment = plan.assess(&tally).unwrap();
    let forecast = |error| assessment.forecast(Accuracy::new(error, 0.95).unwrap());
    assert_eq!(forecast(0.005), None);
    let ratio = forecast(1e-5).unwrap() / forecast(1e-4).unwrap();
    assert!((95.0..105.0).contains(&ratio), "{ratio}");
}

#[test]
fn a_hopeless_request_ends_at_once() {
    let plan = Replicated::new(Coins(vec![(0.5, 0.0)]), Accuracy::new(1e-12, 1.0 - 1e-6).unwrap());
    let short = plan.estimate(&Run::new(1)).unwrap_err();
    assert_eq!(short.cause.cause, Cause::OutOfReach);
    assert!(short.partial.unwrap().covers(0.5_f64.ln()));
}
