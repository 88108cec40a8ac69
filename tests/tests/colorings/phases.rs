//! Counts and draws where phases compete, on both sides of the transition.

use std::sync::atomic::{AtomicUsize, Ordering};

use mc_colorings::CountMethod::Estimate;
use mc_colorings::{Color, CountError, CountOptions, SampleOptions, Sampler, count};
use mc_core::outcome::Cause;
use mc_core::verify::Relation;
use mc_core::{Accuracy, Observer, Run};
use rapidmix_tests::{Graph, count_by, exact_count, on_threads};

use crate::counting::{assert_estimate, ln};
use crate::families::{Case, Hubs, blown_up_cycle, multipartite};
use crate::sampling::assert_claim;

fn assert_counted(cases: impl IntoIterator<Item = Case>) {
    for Case { problem, ln_count, .. } in cases {
        assert_estimate(&problem, 0.15, ln_count);
    }
}

#[test]
fn the_sums_over_classes_agree_with_exact_counts() {
    let [plain, diamonds] = [1, 2].map(|clique| Hubs { hubs: 5, clique, k: 5 });
    let cases = [
        diamonds.alone(),
        plain.with_lists(),
        plain.joined(),
        plain.ring(3),
        Hubs::subdivided(3, 5).entwined(),
        blown_up_cycle(&[2, 3, 1, 4, 2], 4),
    ];
    for Case { name, problem, ln_count } in cases.into_iter().chain([multipartite(&[2, 3, 4], 5)]) {
        assert!((ln(exact_count(&problem)) - ln_count).abs() < 1e-9, "{name}");
    }
}

#[test]
fn complete_multipartite_graphs_are_counted_exactly() {
    let cases = [(&[40, 90][..], 7), (&[20, 20, 20, 20], 10), (&[3, 1, 4], 9)];
    for Case { name, problem, ln_count } in cases.map(|(parts, k)| multipartite(parts, k)) {
        assert!((ln(exact_count(&problem)) - ln_count).abs() < 1e-9, "{name}");
    }
}

#[test]
fn subdivided_cliques_are_counted_on_both_sides_of_the_transition() {
    let sizes = [(34, 10), (40, 10), (42, 10), (45, 10), (60, 12)];
    assert_counted(sizes.map(|(hubs, k)| Hubs::subdivided(hubs, k).alone()));
}

#[test]
fn order_that_belief_propagation_underrates_is_counted() {
    assert_counted(
        [(20, 2), (24, 2), (16, 4)].map(|(hubs, clique)| Hubs { hubs, clique, k: 10 }.alone()),
    );
}

#[test]
fn phases_that_lists_tell_apart_are_all_counted() {
    assert_counted([36, 42, 48].map(|hubs| Hubs::subdivided(hubs, 10).with_lists()));
}

#[test]
fn phases_with_several_classes_are_all_counted() {
    assert_counted([16, 26].map(|hubs| Hubs::subdivided(hubs, 8).joined()));
    assert_counted([multipartite(&[40, 90], 7), multipartite(&[14, 18, 22], 8)]);
}

#[test]
fn each_cluster_picks_its_own_phase() {
    assert_counted(
        [(42, 3), (50, 4)].map(|(hubs, length)| Hubs::subdivided(hubs, 10).ring(length)),
    );
}

#[test]
fn clusters_that_no_sparse_cut_parts_pick_their_own_colours() {
    assert_counted([21, 23, 28, 32].map(|hubs| Hubs::subdivided(hubs, 7).entwined()));
}

#[test]
fn phases_in_which_a_colour_has_moved_to_other_parts_are_counted() {
    assert_counted([
        blown_up_cycle(&[15; 6], 5),
        blown_up_cycle(&[40, 10, 25, 30, 15, 20], 7),
        blown_up_cycle(&[25; 8], 7),
        blown_up_cycle(&[35, 28, 38, 28, 39], 5),
    ]);
}

#[test]
fn gradual_order_is_counted_in_an_expander() {
    // Each side may keep to five of the colours, which alone gives e³⁰ times the count of disorder.
    const SIDE: usize = 401;
    let join =
        |u: usize| (1..=14).map(move |by| (u, SIDE + (u * (by * by + 1) + by.pow(3)) % SIDE));
    let edges = (0..SIDE).flat_map(join).collect();
    let graph = Graph { name: "bipartite expander".into(), vertices: 2 * SIDE, edges };
    let accuracy = Accuracy::new(0.3, 0.95).unwrap();
    let found =
        count_by(Estimate, &graph.with_colors(10), accuracy, 0).unwrap().estimate().unwrap();
    assert!(found.ln_value > 2.0 * SIDE as f64 * 5_f64.ln(), "{found:?}");
}

/// The size of the largest colour class, and its colour.
fn largest_class(hubs: &[Color]) -> (usize, Color) {
    let size = |&color: &Color| (hubs.iter().filter(|&&other| other == color).count(), color);
    hubs.iter().map(size).max().unwrap()
}

#[test]
fn draws_come_from_each_phase_as_often_as_counts_say() {
    const DRAWS: usize = 600;
    assert_claim(|trial| {
        for family in [Hubs::subdivided(42, 10), Hubs::subdivided(60, 12)] {
            let Case { name, problem, ln_count } = family.alone();
            let options = SampleOptions { epsilon: 1e-3, ..SampleOptions::default() };
            let sampler = Sampler::new(problem, options, &trial.run())?;
            let draws = sampler.draws(DRAWS as u64, &trial.run())?;
            assert!(draws.iter().all(|coloring| sampler.problem().is_proper(coloring)));
            let largest: Vec<_> =
                draws.iter().map(|draw| largest_class(&draw[..family.hubs])).collect();
            let up_to = |most: usize| {
                let hits = largest.iter().filter(|&&(size, _)| size <= most).count();
                (most as f64, (family.ln_count_up_to(most) - ln_count).exp(), hits)
            };
            let sizes = [10, family.hubs / 2, family.hubs - 8, family.hubs - 4];
            trial.frequencies(&name, Relation::Equal, DRAWS, sizes.map(up_to));

            let ordered: Vec<_> =
                largest.iter().filter(|(size, _)| 2 * size > family.hubs).collect();
            let leads = |color: Color| {
                let hits = ordered.iter().filter(|(_, leader)| *leader == color).count();
                (f64::from(color), 1.0 / f64::from(family.k), hits)
            };
            trial.frequencies(
                "the leading colour",
                Relation::Equal,
                ordered.len(),
                (0..family.k).map(leads),
            );
        }
        Ok(())
    });
}

#[test]
fn one_seed_gives_one_mixture_on_any_threads() {
    let problem = Hubs::subdivided(42, 10).alone().problem;
    let [one, three] = [1, 3].map(|threads| {
        on_threads(threads, || count_by(Estimate, &problem, Accuracy::default(), 7))
    });
    assert!(one.is_ok() && one == three);
}

#[test]
fn phases_that_cannot_be_counted_are_named() {
    let cause = |graph: &Graph, k, memory| {
        let options = CountOptions { method: Estimate, memory, ..CountOptions::default() };
        match count(&graph.with_colors(k), options, &Run::new(0)) {
            Err(CountError::Unconverged { cause, .. }) => cause,
            other => panic!("{other:?}"),
        }
    };
    let mut graph = Hubs::subdivided(60, 12).graph();
    assert!(cause(&graph, 12, 1 << 16).to_string().contains("needs 1 MiB"));
    // Each of twelve K(4, 4) among the hubs takes two colours, and either way round is a phase.
    graph = Hubs::subdivided(96, 7).graph();
    let blocks = Graph::by_rule("blocks", 96, |u, v| u / 8 == v / 8 && (u + v) % 2 == 1);
    graph.edges.extend(blocks.edges);
    assert!(cause(&graph, 7, 1 << 24).to_string().contains("too many to list"));
}

/// Cancels at a given look.
struct Countdown(AtomicUsize);

impl Observer for Countdown {
    fn cancelled(&self) -> bool {
        let step = |left: usize| left.checked_sub(1);
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, step).is_err()
    }
}

#[test]
fn a_cancellation_at_any_point_is_reported() {
    let problem = Hubs::subdivided(42, 10).ring(2).problem;
    for looks in (0..).map(|power| 3_usize.pow(power)) {
        let observer = Countdown(AtomicUsize::new(looks));
        match count(&problem, CountOptions::default(), &Run::new(0).observed_by(&observer)) {
            Err(CountError::Unconverged { cause, .. }) if cause.cause == Cause::Stopped => {}
            found => return assert!(found.is_ok() && looks > 1000, "{found:?} after {looks}"),
        }
    }
}
