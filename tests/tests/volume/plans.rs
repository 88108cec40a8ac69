//! One seed gives one answer, at any thread count, and a cancelled run keeps what it has.

use std::sync::atomic::{AtomicUsize, Ordering};

use mc_core::outcome::{Phase, Shortfall};
use mc_core::{Accuracy, Observer, Run};
use mc_volume::estimator::{Annealing, Estimator};
use mc_volume::{Prepared, VolumeMethod, volume};
use rapidmix_tests::{Known, on_threads};

#[test]
fn threads_do_not_change_the_digits() {
    for (known, method, error) in [
        (Known::cube(220).rotated(1), VolumeMethod::Annealing, 0.5),
        (Known::simplex(20), VolumeMethod::Annealing, 0.004),
        (Known::simplex(5), VolumeMethod::NestedBalls, 0.05),
        (Known::simplex(4), VolumeMethod::Rejection, 0.02),
    ] {
        let accuracy = Accuracy::new(error, 0.95).unwrap();
        let run = |threads, seed| {
            on_threads(threads, || {
                volume(&known.body(), method, accuracy, &Run::new(seed)).unwrap()
            })
        };
        assert_eq!([run(2, 7), run(5, 7)], [run(1, 7); 2]);
        assert_ne!(run(2, 7), run(2, 8));
    }
}

#[test]
fn a_cancelled_run_keeps_a_wider_interval() {
    struct AfterBlocks(AtomicUsize);

    impl Observer for AfterBlocks {
        fn progress(&self, fraction: f64) {
            assert!((0.0..=1.0).contains(&fraction));
            self.0.fetch_add(1, Ordering::Relaxed);
        }

        fn cancelled(&self) -> bool {
            self.0.load(Ordering::Relaxed) >= 30
        }
    }

    let (known, observer) = (Known::cube(20), AfterBlocks(AtomicUsize::new(0)));
    let run = Run::new(0).observed_by(&observer);
    let prepared = Prepared::new(&known.body(), &()).unwrap();
    let plan = Annealing::new(&prepared, Accuracy::new(0.001, 1.0 - 1e-6).unwrap(), &run).unwrap();
    let unconverged = plan.estimate(&run).unwrap_err();
    let partial = unconverged.partial.unwrap();
    assert_eq!(unconverged.cause, Shortfall::stopped(Phase::Estimation));
    assert!(partial.covers(known.ln_volume) && partial.relative_error() > 0.001);
}
