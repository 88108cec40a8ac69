//! Chains until converged. A mean may miss by 5.5 standard errors, which happens once in 10⁷ comparisons.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod loopback;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use mc_core::chains::{
    Chains, Goal, Instalment, Listener, Model, Readout, Report, Request, RequestError, Sampler,
    SamplingError, SinkError,
};
use mc_core::diagnostics::MAX_RHAT;
use mc_core::outcome::{Cause, Phase};
use mc_core::{Cancelled, Kernel, Observer, Run, Work};
use rand::{Rng, RngExt};

/// The uniform law on the independent sets of a path with this many vertices.
#[derive(serde::Serialize, serde::Deserialize)]
struct HardCore(usize);

impl Kernel for HardCore {
    /// The path, with an empty vertex at each end.
    type State = Vec<bool>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, set: &mut Vec<bool>, rng: &mut R) {
        let v = rng.random_range(1..=self.0);
        set[v] = rng.random() && !(set[v - 1] || set[v + 1]);
    }
}

impl Model for HardCore {
    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> Vec<bool> {
        vec![false; self.0 + 2]
    }

    fn record(&self, set: &Vec<bool>, values: &mut Vec<f64>) {
        values.extend(set[1..=self.0].iter().map(|&is_in| f64::from(is_in)));
    }
}

mc_core::plans![Chains<HardCore>];

/// A chain of numbers, from its start and its step.
struct Scalar(fn(&mut dyn Rng) -> f64, fn(f64, &mut dyn Rng) -> f64);

impl Kernel for Scalar {
    type State = f64;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, x: &mut f64, mut rng: &mut R) {
        *x = self.1(*x, &mut rng);
    }
}

impl Model for Scalar {
    const PATIENCE: f64 = 1e3;

    fn start<R: Rng + ?Sized>(&self, mut rng: &mut R) -> f64 {
        self.0(&mut rng)
    }

    fn record(&self, x: &f64, values: &mut Vec<f64>) {
        values.push(*x);
    }
}

/// Two lanes that record their number and their steps, and then some zeros.
struct Clocks {
    padding: usize,
}

impl Kernel for Clocks {
    type State = u32;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, steps: &mut u32, _: &mut R) {
        *steps += 1;
    }
}

impl Model for Clocks {
    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> u32 {
        0
    }

    fn record(&self, &steps: &u32, values: &mut Vec<f64>) {
        for lane in [0.0, 1.0] {
            values.extend([lane, steps.into()]);
            values.resize(values.len() + self.padding, 0.0);
        }
    }

    fn lanes(&self) -> usize {
        2
    }
}

fn shortfall<T: std::fmt::Debug>(outcome: Result<T, SamplingError>) -> (Phase, Cause) {
    match outcome {
        Err(SamplingError::Unconverged { cause, .. }) => (cause.phase, cause.cause),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_marginal_of_a_hard_core_model_is_found() {
    let n = 60;
    // A path with k vertices has sets[k + 1] independent sets.
    let mut sets = vec![1.0, 1.0];
    (2..=n + 1).for_each(|k| sets.push(sets[k - 1] + sets[k - 2]));
    let run = Run::new(0);
    let samples = Sampler::new(HardCore(n), 4, &run).unwrap().until(4000.0, &run).unwrap();
    let worst = samples.convergence().unwrap();
    assert!(worst.least_ess() >= 4000.0 && worst.rhat <= MAX_RHAT);
    // The warm-up has thinned the chains, so few draws are wasted.
    assert!(4 * samples.length() < 10 * 4000);
    for (v, found) in samples.summaries().iter().enumerate() {
        let exact = sets[v] * sets[n - 1 - v] / sets[n + 1];
        assert!((found.mean - exact).abs() <= 5.5 * found.mcse_mean, "{v}: {exact}, {found:?}");
    }
}

#[test]
fn threads_and_a_cluster_give_the_same_draws() {
    let draw = |run: Run| {
        Sampler::new(HardCore(9), 3, &run).unwrap().until(500.0, &run).unwrap().records()
    };
    let cluster = loopback::Loopback::default();
    let remote = draw(Run::new(5).on(&cluster));
    assert!(cluster.0.into_inner() >= 3);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| draw(Run::new(5))), remote);
    }
}

#[test]
fn lanes_are_laid_end_to_end_and_chains_continue() {
    let run = Run::new(0);
    let mut chains = Chains::new(Clocks { padding: 0 }, 2, &run).unwrap();
    chains.set_thinning(10);
    let mut sampler = Sampler::from_chains(chains);
    let mut last_chain = |each| sampler.draws(each, &run).unwrap().chain(1).collect::<Vec<_>>();
    assert_eq!(last_chain(4), [[0.0, 10.0], [0.0, 20.0], [1.0, 10.0], [1.0, 20.0]]);
    assert_eq!(last_chain(3), [[0.0, 30.0], [0.0, 40.0], [1.0, 30.0]]);
}

#[test]
fn instalments_add_up_to_the_goal() {
    let run = Run::new(0);
    let chains = Chains::new(Clocks { padding: 4094 }, 1, &run).unwrap();
    let mut parts = Vec::new();
    let sink = |Instalment { samples, first, total, .. }: Instalment| {
        parts.push((first, samples.length(), total));
        Ok::<_, SinkError<RequestError>>(())
    };
    let delivery = Sampler::from_chains(chains).deliver(Goal::Draws(4200), &run, sink).unwrap();
    assert_eq!(parts, [(0, 2100, Some(4200)), (2100, 2100, Some(4200))]);
    assert_eq!((delivery.overview.draws(), delivery.overview.summaries[1].mean), (4200, 1050.5));
    // The halves of the chain are its two lanes, whose numbers differ.
    assert_eq!(delivery.ending().cause, Some(Cause::Disagreement));
}

#[test]
fn a_model_adapts_only_in_the_warm_up() {
    /// Metropolis on the unit interval, with proposals this far away.
    struct Jumps(f64);
    static IS_WARM: AtomicBool = AtomicBool::new(false);

    impl Kernel for Jumps {
        type State = f64;
        type Info = bool;

        fn step<R: Rng + ?Sized>(&self, x: &mut f64, rng: &mut R) -> bool {
            let proposal = *x + rng.random_range(-self.0..self.0);
            (0.0..1.0).contains(&proposal).then(|| *x = proposal).is_some()
        }
    }

    impl Model for Jumps {
        fn start<R: Rng + ?Sized>(&self, _: &mut R) -> f64 {
            0.5
        }

        fn record(&self, x: &f64, values: &mut Vec<f64>) {
            values.push(*x);
        }

        fn adapt(&mut self, window: &Report) -> bool {
            assert!(!IS_WARM.load(Ordering::Relaxed));
            (window.rejection_rate() > 0.7).then(|| self.0 /= 2.0).is_some()
        }

        fn try_advance<R: Rng + ?Sized>(
            &self,
            x: &mut f64,
            steps: u64,
            _: &mut Listener,
            rng: &mut R,
        ) -> Result<Report, Cancelled> {
            let work = Work::nanoseconds(10.0);
            Ok((0..steps).map(|_| Report::of_proposal(self.step(x, rng), work)).sum())
        }
    }

    let run = Run::new(0);
    let mut sampler = Sampler::new(Jumps(1e9), 4, &run).unwrap();
    IS_WARM.store(true, Ordering::Relaxed);
    let found = sampler.until(1000.0, &run).unwrap().summaries()[0];
    assert!(sampler.thinning() <= 16 && (found.mean - 0.5).abs() <= 5.5 * found.mcse_mean);
}

#[test]
fn a_run_that_stops_short_names_its_phase_and_cause() {
    struct Stop;

    impl Observer for Stop {
        fn cancelled(&self) -> bool {
            true
        }
    }

    let run = Run::new(0);
    let stopped = run.observed_by(&Stop);
    let frozen = Scalar(|_| 0.0, |x, _| x);
    let apart = || Scalar(|rng| rng.random(), |x, _| x);
    let broken = Scalar(|_| 0.0, |_, rng| (rng.random::<f64>() - 0.1).ln());
    assert_eq!(shortfall(Sampler::new(frozen, 4, &run)), (Phase::WarmUp, Cause::Disagreement));
    assert_eq!(shortfall(Sampler::new(apart(), 4, &run)), (Phase::WarmUp, Cause::Disagreement));
    assert_eq!(shortfall(Sampler::new(broken, 4, &run)), (Phase::WarmUp, Cause::Precision));
    assert_eq!(shortfall(Sampler::new(HardCore(3), 4, &stopped)), (Phase::WarmUp, Cause::Stopped));

    let mut sampler = Sampler::from_chains(Chains::new(apart(), 4, &run).unwrap());
    assert_eq!(shortfall(sampler.until(100.0, &run)), (Phase::Sampling, Cause::Disagreement));
    assert_eq!(shortfall(sampler.until(1e8, &run)), (Phase::Sampling, Cause::Memory));
    assert_eq!(shortfall(sampler.until(100.0, &stopped)), (Phase::Sampling, Cause::Stopped));
    assert_eq!(sampler.draws(9, &run).unwrap().try_summaries(&Stop), Err(Cancelled));
}

#[test]
fn slow_diagnostics_are_given_up_after_a_cancellation() {
    /// Cancels the run when it is first read, and reads all but a few draws slowly.
    #[derive(Debug)]
    struct Slow;
    static READS: AtomicUsize = AtomicUsize::new(0);
    const VARIABLES: usize = 1000;

    impl Readout for Slow {
        fn constants(&self) -> Vec<Option<f64>> {
            vec![None; VARIABLES]
        }

        fn read(&self, _: Range<usize>, records: &[f64], values: &mut [f64]) {
            if records.len() > 16 {
                READS.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(Duration::from_millis(100));
            }
            values.copy_from_slice(records);
        }
    }

    impl Observer for Slow {
        fn cancelled(&self) -> bool {
            READS.load(Ordering::Relaxed) > 0
        }
    }

    let run = Run::new(0).observed_by(&Slow);
    let chains = Chains::new(Scalar(|_| 0.0, |_, rng| rng.random()), 1, &run).unwrap();
    let mut sampler = Sampler::from_chains(chains).with_readout(Slow);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let outcome = pool.install(|| sampler.until(100.0, &run));
    assert_eq!(shortfall(outcome), (Phase::Diagnostics, Cause::Stopped));
    assert!(READS.load(Ordering::Relaxed) < VARIABLES / 50);
}

#[test]
fn a_sink_that_runs_out_of_time_is_offered_fewer_draws() {
    let run = Run::new(0);
    let mut taken = 0;
    let sink = |instalment: Instalment| match instalment.total {
        Some(_) => Err(SinkError::<RequestError>::Stopped),
        None => {
            taken = instalment.samples.length() as u64;
            Ok(())
        }
    };
    let mut sampler = Sampler::new(HardCore(3), 2, &run).unwrap();
    let delivery = sampler.deliver(Goal::Draws(200), &run, sink).unwrap();
    assert!(taken < 100 && delivery.overview.length == taken);
    assert_eq!(delivery.ending().cause, Some(Cause::Stopped));
}

#[test]
fn each_bad_request_has_an_error_of_its_own() {
    let chains = |goal, chosen| Request::new(goal, chosen).map(|request| request.chains());
    assert_eq!([10, 12, 7].map(|draws| chains(Goal::Draws(draws), None)), [Ok(5), Ok(4), Ok(1)]);
    assert_eq!(chains(Goal::Ess(0.5), None), Err(RequestError::Ess(0.5)));
    assert_eq!(chains(Goal::Draws(0), None), Err(RequestError::NoDraws));
    assert_eq!(chains(Goal::Draws(8), Some(0)), Err(RequestError::Chains(0)));
    assert_eq!(
        chains(Goal::Draws(8), Some(3)),
        Err(RequestError::Indivisible { draws: 8, chains: 3 })
    );
}
