//! The chains and the coupling, against the reference values of the theory.

use approx::assert_relative_eq;
use mc_colorings::{Glauber, JerrumCoupling, MixingError, Scan};
use mc_core::RandomMap;
use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::finite::FiniteChain;
use rapidmix_tests::{Graph, all_colorings};

#[test]
fn glauber_dynamics_matches_the_reference_table() {
    for (graph, k, states, lambda, tv, rpd, steps) in [
        (Graph::path(2), 3, 6, 0.8333333333, 0.01738936882, 0.05217001424, 32),
        (Graph::path(3), 5, 80, 0.8485776510, 0.03144484701, 0.1645214318, 86),
        (Graph::cycle(3), 5, 60, 0.8666666667, 0.06823061924, 0.4736190561, 86),
        (Graph::cycle(4), 5, 260, 0.9156439303, 0.1479365268, 1.277970568, 120),
        (Graph::cycle(5), 5, 1020, 0.9237609617, 0.2431603948, 3.732911613, 156),
        (Graph::complete(4), 7, 840, 0.8928571429, 0.1737771239, 2.556006205, 168),
    ] {
        let problem = graph.with_colors(k);
        let glauber = Glauber::new(&problem).unwrap();
        let start = all_colorings(&problem).swap_remove(0);
        let chain = FiniteChain::enumerate(&glauber, [start], 2000).unwrap().chain;
        assert_eq!(chain.states(), states);
        assert_relative_eq!(
            1.0 - chain.spectral_gap(1e-12, &()).unwrap().value,
            lambda,
            max_relative = 1e-8
        );
        for (distance, expected) in [(TotalVariation, tv), (RelativePointwise, rpd)] {
            assert_relative_eq!(
                chain.worst_distances(distance, 20, 2, &()).unwrap()[1],
                expected,
                max_relative = 1e-8
            );
        }
        assert_eq!(glauber.mixing_time(TotalVariation, 0.01), Ok(steps));
    }
}

#[test]
fn the_pointwise_mixing_time_follows_its_formula() {
    let triangle = Graph::cycle(3).with_colors(5);
    let glauber = Glauber::new(&triangle).unwrap();
    assert_relative_eq!(glauber.rate().unwrap(), 1.0 / 15.0);
    // 15 (3 ln 5 + ln 100) = 141.5.
    assert_eq!(glauber.mixing_time(RelativePointwise, 0.01), Ok(142));
    assert_eq!(glauber.mixing_time(TotalVariation, 0.0), Err(MixingError::Epsilon(0.0)));
}

#[test]
fn the_drift_needs_the_bijection() {
    let path = Graph::path(3).with_colors(5);
    let glauber = Glauber::new(&path).unwrap();
    let (x, y) = (vec![1, 0, 2], vec![1, 3, 2]);
    let change = |partner: &dyn Fn(usize, u32) -> u32| -> i32 {
        let after = |(v, color)| {
            let (mut x, mut y) = (x.clone(), y.clone());
            glauber.apply(&mut x, &(v, color));
            glauber.apply(&mut y, &(v, partner(v, color)));
            x.iter().zip(&y).filter(|(x, y)| x != y).count() as i32 - 1
        };
        (0..3).flat_map(|v| (0..5).map(move |color| (v, color))).map(after).sum()
    };
    assert_eq!(change(&|v, color| JerrumCoupling(glauber).partner(&x, &y, v, color)), -1);
    assert_eq!(change(&|_, color| color), 1);
}

#[test]
fn frozen_chains_have_no_mixing_time() {
    let edge =
        Graph::path(2).with_colors(3).with_list(0, [0, 1]).unwrap().with_list(1, [0, 1]).unwrap();
    for (problem, colors, neighbours) in [(Graph::cycle(3).with_colors(3), 3, 2), (edge, 2, 1)] {
        let refusal = Err(MixingError::TooFewColors { colors, neighbours });
        let glauber = Glauber::new(&problem).unwrap();
        assert_eq!(glauber.mixing_time(TotalVariation, 0.1), refusal);
        assert_eq!(Scan::new(&problem).unwrap().mixing_time(TotalVariation, 0.1, &()), refusal);
        let start = all_colorings(&problem).swap_remove(0);
        assert_eq!(FiniteChain::enumerate(&glauber, [start], 10).unwrap().states.len(), 1);
    }
    assert!(Glauber::new(&Graph::path(0).with_colors(3)).is_err());
    assert!(Glauber::new(&Graph::path(2).with_colors(0)).is_err());
}

#[test]
fn removing_pins_restores_the_bound() {
    let pinned = Graph::cycle(4).with_colors(5).with_list(0, [2]).unwrap();
    assert!(Glauber::new(&pinned).unwrap().rate().is_err());
    let rest = pinned.without_pins().unwrap();
    assert_eq!((&rest.vertices[..], &rest.pins[..]), (&[1, 2, 3][..], &[(0, 2)][..]));
    assert_relative_eq!(Glauber::new(&rest.problem).unwrap().rate().unwrap(), 1.0 / 15.0);
}

#[test]
fn the_scan_is_proved_below_twice_the_degree_around_a_hub() {
    let star = Graph::by_rule("star", 21, |u, _| u == 0).with_colors(23);
    assert!(Glauber::new(&star).unwrap().rate().is_err());
    assert!(
        Scan::new(&star)
            .unwrap()
            .mixing_time(TotalVariation, 0.01, &())
            .is_ok_and(|sweeps| sweeps < 10)
    );
}

#[test]
fn the_bound_for_a_scan_hears_a_cancellation() {
    let problem = Graph::grid(5).with_colors(9);
    let deadline = mc_core::Deadline::after(std::time::Duration::ZERO);
    let stopped = Scan::new(&problem).unwrap().mixing_time(TotalVariation, 0.01, &deadline);
    assert_eq!(stopped, Err(mc_core::Cancelled.into()));
}
