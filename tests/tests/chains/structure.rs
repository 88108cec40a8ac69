//! Construction, classes, stationary laws and hitting times.

use approx::assert_relative_eq;
use mc_core::finite::{AnalysisError, FiniteChain, MatrixError};
use mc_core::stream;
use nalgebra::{DMatrix, dmatrix};
use petgraph::graph::{DiGraph, UnGraph};
use proptest::collection::vec;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{chain, path, streak};

#[track_caller]
fn assert_proportional(law: &[f64], weight: impl Fn(usize) -> f64) {
    let total: f64 = (0..law.len()).map(&weight).sum();
    for (i, mass) in law.iter().enumerate() {
        assert_relative_eq!(*mass, weight(i) / total, max_relative = 1e-9, epsilon = 1e-300);
    }
}

#[test]
fn faults_in_a_matrix_are_named() {
    let fault = |matrix| FiniteChain::new(&matrix).unwrap_err();
    assert_eq!(fault(DMatrix::zeros(2, 3)), MatrixError::Shape(2, 3));
    assert_eq!(fault(DMatrix::zeros(0, 0)), MatrixError::Shape(0, 0));
    assert_eq!(
        fault(dmatrix![1.0, 0.0; -0.5, 1.5]),
        MatrixError::Entry { row: 1, column: 0, value: -0.5 }
    );
    assert!(matches!(fault(dmatrix![f64::NAN]), MatrixError::Entry { .. }));
    assert_eq!(fault(dmatrix![1.0, 0.0; 0.25, 0.25]), MatrixError::RowSum { row: 1, sum: 0.5 });
    assert_eq!(fault(dmatrix![0.995, 0.001; 0.005, 0.999]), MatrixError::ByColumns);
    assert_eq!(
        FiniteChain::from_triplets(usize::MAX, &[(0, 0, 1.0)]).unwrap_err(),
        MatrixError::RowSum { row: 1, sum: 0.0 }
    );
    assert_eq!(
        FiniteChain::enumerate(&path(9, 0.5), [0], 5).unwrap_err(),
        MatrixError::TooManyStates(5)
    );
}

#[test]
fn graphs_keep_loops_and_parallel_edges() {
    let multigraph = UnGraph::<(), ()>::from_edges([(0, 1), (0, 1), (1, 2), (2, 2)]);
    let walk = FiniteChain::from_graph(&multigraph, |_| 1.0).unwrap();
    assert_proportional(&walk.stationary(&()).unwrap(), |i| [2.0, 3.0, 3.0][i]);
    let arrow = FiniteChain::from_graph(&DiGraph::<(), ()>::from_edges([(0, 1)]), |_| 1.0).unwrap();
    assert_eq!(arrow.stationary(&()), Ok(vec![0.0, 1.0]));
}

#[test]
fn periods_of_several_classes_combine() {
    let cycles = chain(6, |i| [([1, 0, 3, 4, 2, 0][i], 1.0)]);
    let found: Vec<_> = cycles
        .classes()
        .iter()
        .map(|class| (class.states.len(), class.is_closed, class.period))
        .collect();
    assert_eq!((found, cycles.period()), (vec![(2, true, 2), (3, true, 3), (1, false, 0)], 6));
    assert_eq!((cycles.lazy().period(), cycles.power(6, &()).unwrap().period()), (1, 1));
    assert_eq!(cycles.stationary(&()), Err(AnalysisError::SeveralLaws(2)));
}

#[test]
fn tiny_masses_keep_their_digits_in_every_method() {
    // Past state 320 or so the masses leave the range of f64, on the side where elimination starts too.
    for n in [5, 150, 3000, 200_000] {
        assert_proportional(&path(n, 0.1).stationary(&()).unwrap(), |i| 9_f64.powi(-(i as i32)));
        assert_proportional(&streak(n, 0.1).stationary(&()).unwrap(), |i| 0.1_f64.powi(i as i32));
        let mirrored = chain(n, |i| [((i + n - 1) % n, 0.1), (n - 1, 0.9)]);
        assert_proportional(&mirrored.stationary(&()).unwrap(), |i| {
            0.1_f64.powi((n - 1 - i) as i32)
        });
        assert!(path(n, 0.1).is_reversible() && !mirrored.is_reversible());
    }
}

/// Flows around random cycles balance at every state, so the law is in proportion to the flow out.
#[test]
fn chains_that_are_nearly_split_and_not_reversible() {
    for (n, cycles, bridge) in
        [(30, 40, 1e-30), (600, 300, 1e-18), (600, 300, 1.0), (2000, 2, 1e-18), (40_000, 4, 1e3)]
    {
        let mut rng = stream(1, 0);
        let mut flows = vec![(0, n - 1, bridge), (n - 1, 1, bridge), (1, 0, bridge)];
        for cycle in 0..2 * cycles {
            let half = if bridge < 1.0 { cycle % 2 * n / 2..(cycle % 2 + 1) * n / 2 } else { 0..n };
            let (mut order, size) = (half.collect::<Vec<usize>>(), rng.random_range(1.0..9.0));
            order.shuffle(&mut rng);
            flows.extend((0..order.len()).map(|k| (order[k], order[(k + 1) % order.len()], size)));
        }
        flows.extend((0..n).map(|i| (i, i, rng.random_range(0.0..20.0))));
        let mut outflow = vec![0.0; n];
        flows.iter().for_each(|&(i, _, flow)| outflow[i] += flow);
        assert_proportional(
            &FiniteChain::from_weights(n, &flows).unwrap().stationary(&()).unwrap(),
            |i| outflow[i],
        );
    }
}

#[test]
fn hitting_times_on_a_path() {
    for n in [2, 40, 100_000] {
        let times = path(n, 0.5).hitting_times(&[n - 1], &()).unwrap();
        (0..n).for_each(|i| {
            assert_relative_eq!(times[i], (n * (n - 1) - i * (i + 1)) as f64, max_relative = 1e-10)
        });
    }
    assert_eq!(path(2000, 0.1).hitting_times(&[1999], &()), Err(AnalysisError::Range));
}

#[test]
fn a_target_that_may_be_missed_takes_for_ever() {
    let fork = FiniteChain::new(&dmatrix![0.0, 1.0, 0.0; 0.0, 1.0, 0.0; 0.5, 0.5, 0.0]).unwrap();
    assert_eq!(fork.hitting_times(&[0], &()), Ok(vec![0.0, f64::INFINITY, f64::INFINITY]));
    assert_eq!(fork.hitting_times(&[1], &()), Ok(vec![1.0, 0.0, 1.5]));
    assert_eq!(fork.hitting_times(&[3], &()), Err(AnalysisError::NoSuchState(3)));
}

proptest! {
    #[test]
    fn classes_and_laws_agree_with_their_definitions(targets in vec([0..9_usize, 0..9], 9), lean in 0.0..1.0_f64) {
        let chain = chain(9, |i| [(targets[i][0], 1.0), (targets[i][1], if lean < 0.3 { 0.0 } else { lean })]);
        let matrix = DMatrix::from_fn(9, 9, |i, j| chain.probability(i, j));
        let reach = (&matrix + DMatrix::identity(9, 9)).pow(9);
        for class in chain.classes() {
            let i = class.states[0];
            prop_assert_eq!(&class.states, &(0..9).filter(|&j| reach[(i, j)] * reach[(j, i)] > 0.0).collect::<Vec<_>>());
            prop_assert_eq!(class.is_closed, (0..9).all(|j| reach[(i, j)] == 0.0 || reach[(j, i)] > 0.0));
            let returns: Vec<usize> = (1..30).filter(|&t| matrix.pow(t as u32)[(i, i)] > 0.0).collect();
            let period = (1..=*returns.first().unwrap_or(&0)).rfind(|d| returns.iter().all(|t| t % d == 0));
            prop_assert_eq!(class.period, period.unwrap_or(0));
        }
        // Kac: the mean time to return is one over the stationary probability.
        for (class, masses) in chain.stationary_laws(&())? {
            for (&i, mass) in class.states.iter().zip(masses) {
                let times = chain.hitting_times(&[i], &())?;
                let back: f64 = class.states.iter().map(|&j| matrix[(i, j)] * (1.0 + times[j])).sum();
                prop_assert!((back * mass - 1.0).abs() < 1e-12);
            }
        }
    }
}
