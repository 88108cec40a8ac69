//! One seed gives one answer, wherever and in whatever order the blocks run.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use mc_colorings::{CountMethod, CountOptions, Problem, count};
use mc_core::cluster::{Cluster, ClusterFault, WireError, Worker, registered};
use mc_core::{Accuracy, Cancelled, Run};
use mc_volume::sample::{Sampler, Target};
use mc_volume::{Ball, Body, Polytope, VolumeError, VolumeMethod, volume};
use nalgebra::DMatrix;
use rand::RngExt;
use rapidmix_tests::Known;

/// What befalls the replies on their way back.
type Damage = fn(&mut Vec<Vec<u8>>);

/// Opens the plan afresh for each round, and runs the orders backwards.
#[derive(Default)]
struct Backwards {
    orders: AtomicUsize,
    damage: Option<Damage>,
    fault: OnceLock<ClusterFault>,
}

impl Cluster for Backwards {
    fn run(
        &self,
        plan: &[u8],
        orders: Vec<Vec<u8>>,
        _: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<u8>>, Cancelled> {
        self.orders.fetch_add(orders.len(), Ordering::Relaxed);
        let worker = Worker::open(plan, registered()).unwrap();
        let mut outputs: Vec<_> =
            orders.iter().rev().map(|order| worker.run(order).unwrap()).collect();
        outputs.reverse();
        self.damage.iter().for_each(|damage| damage(&mut outputs));
        Ok(outputs)
    }

    fn fail(&self, fault: ClusterFault) {
        self.fault.set(fault).unwrap();
    }
}

/// Checks that a job has one answer here and on a cluster, and says whether it used the cluster.
fn travels<T: PartialEq + std::fmt::Debug>(job: impl Fn(&Run) -> T) -> bool {
    let cluster = Backwards::default();
    assert_eq!(job(&Run::new(3).on(&cluster)), job(&Run::new(3)));
    cluster.orders.into_inner() > 0
}

fn many_facets() -> Body {
    let mut rng = mc_core::stream(1, 0);
    Body::convex_hull(&DMatrix::from_fn(60, 12, |_, _| rng.random::<f64>())).unwrap()
}

fn die() -> Body {
    Body::from(Polytope::cube(3).unwrap())
        .intersection(&Ball::centred(3, 1.2).unwrap().into())
        .unwrap()
}

#[test]
fn volumes_travel() {
    for (body, method) in [
        (Known::birkhoff(5).body(), VolumeMethod::Annealing),
        (many_facets(), VolumeMethod::RayShooting),
        (die(), VolumeMethod::NestedBalls),
        (die(), VolumeMethod::Rejection),
    ] {
        assert!(
            travels(|run| volume(&body, method, Accuracy::default(), run).unwrap()),
            "{method}"
        );
    }
}

#[test]
fn samples_travel() {
    let (simplex, gaussian) =
        (Known::simplex(3).body(), Target::gaussian(vec![0.0; 3], vec![0.3; 3]).unwrap());
    for (body, target) in [
        (&simplex, &Target::uniform()),
        (&simplex, &gaussian),
        (&die(), &gaussian),
        (&many_facets(), &Target::uniform()),
    ] {
        let draws = |run: &Run| {
            let samples = Sampler::new(body, target, 2, run).unwrap().draws(200, run).unwrap();
            samples.chain(1).collect::<Vec<_>>()
        };
        assert!(travels(draws), "{target:?}");
    }
}

#[test]
fn counts_travel() {
    let square = Problem::from_edges(4, [(0, 1), (1, 2), (2, 3), (3, 0)], 5).unwrap();
    for method in [CountMethod::Estimate, CountMethod::Jerrum] {
        let options = CountOptions {
            method,
            accuracy: Accuracy::new(0.3, 0.7).unwrap(),
            ..Default::default()
        };
        assert!(travels(|run| count(&square, options, run).unwrap()), "{method:?}");
    }
}

#[test]
fn a_failing_cluster_leaves_the_run_unconverged() {
    struct Stranger;

    impl Cluster for Stranger {
        fn run(
            &self,
            plan: &[u8],
            _: Vec<Vec<u8>>,
            _: &(dyn Fn(usize) + Sync),
        ) -> Result<Vec<Vec<u8>>, Cancelled> {
            let failure = |plan, kinds| Worker::open(plan, kinds).err().unwrap();
            let unknown = failure(plan, mc_colorings::PLANS);
            assert!(matches!(unknown, WireError::Unknown(name) if name.ends_with("Annealing")));
            assert!(matches!(
                failure(&plan[..plan.len() / 2], mc_volume::PLANS),
                WireError::Damaged(_)
            ));
            let newer = [&[plan[0], b'9'], &plan[2..]].concat();
            assert!(matches!(failure(&newer, mc_volume::PLANS), WireError::Version(_)));
            Err(Cancelled)
        }

        fn fail(&self, fault: ClusterFault) {
            panic!("{fault}");
        }
    }

    let outcome = volume(
        &Known::cube(5).body(),
        VolumeMethod::Auto,
        Accuracy::default(),
        &Run::new(1).on(&Stranger),
    );
    assert!(matches!(outcome, Err(VolumeError::Unconverged { .. })));
}

#[test]
fn a_plan_that_cannot_travel_is_named() {
    let (cluster, target) = (Backwards::default(), Target::from_log_density(|x| -x[0]));
    let run = Run::new(1).on(&cluster);
    let mut sampler = Sampler::new(&Known::simplex(3).body(), &target, 2, &run).unwrap();
    assert!(sampler.draws(200, &run).is_err());
    assert!(matches!(cluster.fault.get(), Some(ClusterFault::Unsendable { .. })));
}

#[test]
fn damaged_replies_are_named() {
    let damages: [(Damage, &str); 4] = [
        (|replies| replies[1].truncate(3), "reply for block 1 cannot be decoded"),
        (|replies| replies[0].extend([0, 0]), "2 bytes are left over"),
        (|replies| replies.truncate(1), "1 replies to 2 orders"),
        (|replies| replies.push(replies[0].clone()), "3 replies to 2 orders"),
    ];
    for (damage, expected) in damages {
        let cluster = Backwards { damage: Some(damage), ..Backwards::default() };
        let (run, body) = (Run::new(1).on(&cluster), Known::simplex(3).body());
        assert!(Sampler::new(&body, &Target::uniform(), 2, &run).unwrap().draws(9, &run).is_err());
        let message = cluster.fault.get().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
