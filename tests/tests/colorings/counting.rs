//! Counts against brute force, formulas and published values.

use mc_colorings::CountMethod::{Auto, Estimate, Exact, Jerrum};
use mc_colorings::{
    BigUint, Count, CountError, CountOptions, JerrumCount, MixingError, Obstacle, Problem,
    ProblemError, count,
};
use mc_core::outcome::{Cause, Failure, Phase, Shortfall};
use mc_core::self_reducible::count_from_samples;
use mc_core::{Accuracy, Deadline, Guarantee, Run, Stream};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rapidmix_tests::{Graph, all_colorings, count_by, exact_count, on_threads};

use crate::small_problem;

/// An interval that is right misses once in 10⁶ calls.
#[track_caller]
pub(crate) fn assert_estimate(problem: &Problem, error: f64, ln_count: f64) {
    let found = count_by(Estimate, problem, Accuracy::new(error, 1.0 - 1e-6).unwrap(), 0)
        .unwrap()
        .estimate()
        .unwrap();
    let [low, high] = found.ln_interval;
    assert!(
        (low - 1e-9..=high + 1e-9).contains(&ln_count) && found.relative_error() <= error,
        "{ln_count} against {found:?}"
    );
}

pub(crate) fn ln(count: BigUint) -> f64 {
    Count::Exact(count).estimate().unwrap().ln_value
}

#[test]
fn small_problems_agree_with_brute_force() {
    for seed in 0..3000 {
        let problem = small_problem(seed);
        let expected = all_colorings(&problem).len();
        assert_eq!(exact_count(&problem), expected.into(), "{problem:?}");
        if seed < 300 && expected > 0 {
            assert_estimate(&problem, 0.05, (expected as f64).ln());
        }
    }
}

#[test]
fn counts_meet_the_published_values() {
    for (graph, k, expected) in [
        (Graph::petersen(), 2, "0"),
        (Graph::petersen(), 3, "120"),
        (Graph::petersen(), 7, "27767880"),
        (Graph::mycielski(4), 4, "0"),
        (Graph::mycielski(4), 5, "2845658400"),
        (Graph::mycielski(4), 23, "902406775324919255907575690400"),
        (Graph::queen(5), 4, "0"),
        (Graph::queen(5), 5, "240"),
        (Graph::queen(5), 6, "578880"),
        (Graph::grid(7), 9, "3101594610276176352440997042418550841885312"),
        (Graph::grid(10), 4, "1063460154547748637344538269641913196204"),
        (Graph::grid(12), 3, "198475392061658571459051861720"),
    ] {
        for threads in [1, 3] {
            let found = on_threads(threads, || {
                count_by(Auto, &graph.with_colors(k), Accuracy::default(), 0)
            });
            assert_eq!(
                found.unwrap().exact().unwrap().to_string(),
                expected,
                "{}, k = {k}",
                graph.name
            );
        }
    }
}

#[test]
fn search_counts_what_is_too_wide_for_tables() {
    assert_eq!(exact_count(&Graph::grid(150).with_colors(2)), 2_u8.into());
    // There are 576 Latin squares of order 4, and 161,280 of order 5.
    let rooks = |n: usize| {
        Graph::by_rule("rooks", n * n, |u, v| u / n == v / n || u % n == v % n)
            .with_colors(n as u32)
    };
    assert_eq!([4, 5].map(|n| exact_count(&rooks(n))), [576_u32, 161_280].map(BigUint::from));
    assert_eq!(exact_count(&rooks(5).with_list(7, [1, 3]).unwrap()), (161_280_u32 / 5 * 2).into());
    assert!(matches!(
        count_by(Auto, &Graph::queen(12).with_colors(11), Accuracy::default(), 0),
        Ok(Count::Zero(Obstacle::Clique(_)))
    ));
}

#[test]
fn branching_agrees_with_tables() {
    // A colour that no list has changes no count, but branching takes only eight.
    for (seed, degree, k) in
        (0..12).map(|seed| [(seed, 4, 3), (seed, 5, 4), (seed, 3, 3)][seed as usize % 3])
    {
        let graph = Graph::random_regular(if k == 3 { 44 } else { 24 }, degree, seed);
        let list = |v: usize| (u32::from(seed > 5 && v.is_multiple_of(7)))..k;
        let restrict = |problem: Problem, v| problem.with_list(v, list(v)).unwrap();
        let [few, many] =
            [k, 9].map(|k| exact_count(&(0..graph.vertices).fold(graph.with_colors(k), restrict)));
        assert_eq!(few, many);
    }
}

#[test]
fn any_number_of_colours_meets_the_polynomial_of_a_cycle() {
    for (n, k) in [(5, 33), (5, 65), (8, 128), (8, 129), (40, 70_000), (6, u32::MAX), (3000, 3)] {
        let (problem, base) = (Graph::cycle(n).with_colors(k), BigUint::from(k - 1));
        let expected =
            if n % 2 == 0 { base.pow(n as u32) + &base } else { base.pow(n as u32) - &base };
        assert_eq!(exact_count(&problem), expected);
        assert_estimate(&problem, 0.01, ln(expected));
    }
}

#[test]
fn long_lists_are_counted_and_estimated_alike() {
    let mut rng = mc_core::stream(0, 0);
    for (k, share) in [(70, 0.1), (300, 0.02)] {
        let restrict = |problem: Problem, v| {
            problem.with_list(v, (0..k).filter(|&c| c > k - 3 || rng.random_bool(share))).unwrap()
        };
        let problem = (0..10).fold(Graph::petersen().with_colors(k), restrict);
        assert_estimate(&problem, 0.01, ln(exact_count(&problem)));
    }
}

#[test]
fn counts_survive_relabelling_and_obey_deletion_and_contraction() {
    for seed in 0..30 {
        let (graph, k) = (Graph::random(22, 0.16, seed), 3 + seed as u32 % 4);
        let mapped = |map: &dyn Fn(usize) -> usize, skip: usize| {
            exact_count(
                &Problem::from_edges(
                    22,
                    graph.edges[skip..].iter().map(|&(u, v)| (map(u), map(v))),
                    k,
                )
                .unwrap(),
            )
        };
        let mut names: Vec<usize> = (0..22).collect();
        names.shuffle(&mut mc_core::stream(seed, 2));
        let (u, v) = graph.edges[0];
        // Contraction leaves v isolated, with k colours.
        let contracted = mapped(&|w| if w == v { u } else { w }, 1) / k;
        assert_eq!(mapped(&|w| names[w], 0) + contracted, mapped(&|w| w, 1));
    }
}

#[test]
fn an_overconfident_look_ahead_is_softened() {
    // The sides of K(m, m) share out five colours. Nearly always they use all, as two and three.
    let ln_count = 20_f64.ln() + 100.0 * 6_f64.ln();
    assert_estimate(&Graph::bipartite(100).with_colors(5), 0.1, ln_count);
}

#[test]
fn a_hub_with_many_coloured_neighbours_does_not_underflow() {
    let problem = Graph::by_rule("K(3, 3000)", 3003, |u, v| u < 3 && v >= 3).with_colors(4);
    assert_estimate(&problem, 0.05, ln(exact_count(&problem)));
}

#[test]
fn auto_counts_the_narrow_parts_and_estimates_the_rest() {
    // Without one edge it has no formula, and a negligible share of further colourings.
    let mut graph = Graph::bipartite(60);
    graph.edges.remove(0);
    graph.edges.extend(Graph::grid(5).edges.iter().map(|(u, v)| (u + 119, v + 119)));
    graph.vertices = 144;
    let found =
        count_by(Auto, &graph.with_colors(5), Accuracy::new(0.1, 1.0 - 1e-6).unwrap(), 0).unwrap();
    let expected = 20_f64.ln() + 60.0 * 6_f64.ln() + (50_820_390_410_180.0_f64 / 5.0).ln();
    assert!(
        found.guarantee() == Guarantee::Estimated && found.estimate().unwrap().covers(expected)
    );
}

#[test]
fn one_seed_gives_one_estimate_on_any_threads() {
    let problem = Graph::random_regular(300, 4, 1).with_colors(5);
    let [one, three] = [1, 3]
        .map(|threads| on_threads(threads, || count_by(Auto, &problem, Accuracy::default(), 7)));
    assert!(one.is_ok() && one == three);
}

#[test]
fn finding_no_colouring_is_not_zero() {
    let options = CountOptions { method: Estimate, memory: 1 << 20, ..CountOptions::default() };
    let found = count(&Graph::mycielski(4).with_colors(4), options, &Run::new(0));
    let message = "no colouring was found, and it is not proved that there is none";
    assert_eq!(found, Err(Shortfall::new(Phase::WarmUp, Cause::NoStart, message).into()));
}

#[test]
fn limits_end_a_run_with_their_cause() {
    let grid = Graph::grid(10).with_colors(9);
    let exact = CountOptions { method: Exact, ..CountOptions::default() };
    for memory in [0, 100_000] {
        assert_eq!(
            count(&grid, CountOptions { memory, ..exact }, &Run::new(0)),
            Err(CountError::TooWide(100))
        );
    }
    let deadline = Deadline::after(std::time::Duration::ZERO);
    for method in [Auto, Exact, Estimate, Jerrum] {
        let stopped =
            count(&grid, CountOptions { method, ..exact }, &Run::new(0).observed_by(&deadline));
        assert_eq!(stopped.unwrap_err().ending().unwrap().cause, Some(Cause::Stopped));
    }
    let endless = count_by(Estimate, &grid, Accuracy::new(1e-9, 0.95).unwrap(), 0);
    assert!(matches!(
        endless,
        Err(CountError::Unconverged {
            cause: Shortfall { cause: Cause::OutOfReach, .. },
            partial: Some(_)
        })
    ));
}

#[test]
fn any_petgraph_graph_is_taken_with_its_loops_and_repeats() {
    let mut stable = petgraph::stable_graph::StableDiGraph::<(), ()>::from_edges([
        (0, 1),
        (1, 2),
        (2, 1),
        (2, 3),
        (3, 3),
    ]);
    stable.remove_node(0.into());
    let problem = Problem::new(&stable, 3).unwrap();
    assert_eq!(
        count_by(Auto, &problem, Accuracy::default(), 0),
        Ok(Count::Zero(Obstacle::Loop(2)))
    );
    assert_eq!(exact_count(&problem.without_loops()), 12_u8.into());

    assert_eq!(exact_count(&Graph::path(0).with_colors(0)), 1_u8.into());
    assert_eq!(exact_count(&Graph::path(1).with_colors(0)), 0_u8.into());
    assert_eq!(Problem::from_edges(2, [(0, 2)], 3), Err(ProblemError::NoSuchVertex(2)));
    assert_eq!(
        Graph::path(2).with_colors(3).with_list(1, [3]),
        Err(ProblemError::NoSuchColor { vertex: 1, color: 3, k: 3 })
    );
}

#[test]
fn jerrums_method_meets_the_petersen_graph() {
    let plan = JerrumCount::new(&Graph::petersen().with_colors(7), Accuracy::default()).unwrap();
    assert_eq!((plan.ratio_bound(), plan.sizes().samples), (0.8, 6052));
    // Each of the 21 products has a standard error under 2%, so their median never misses by 10%.
    let found = plan.estimate(&Run::new(0)).unwrap();
    assert!(found.guarantee == Guarantee::Proved && found.covers(27_767_880_f64.ln()));
}

#[test]
fn jerrums_method_takes_lists_and_refuses_what_it_cannot_prove() {
    let accuracy = Accuracy::new(0.2, 1.0 - 1e-6).unwrap();
    let listed =
        Graph::cycle(5).with_colors(7).with_list(0, [3]).unwrap().with_list(2, 1..6).unwrap();
    assert!(
        count_by(Jerrum, &listed, accuracy, 0)
            .unwrap()
            .estimate()
            .unwrap()
            .covers(ln(exact_count(&listed)))
    );
    let refusal = MixingError::TooFewColors { colors: 6, neighbours: 3 };
    assert_eq!(
        count_by(Jerrum, &Graph::petersen().with_colors(6), accuracy, 0),
        Err(refusal.into())
    );
    assert!(matches!(
        count_by(Jerrum, &Graph::grid(50).with_colors(9), accuracy, 0),
        Err(CountError::TooManySteps(_))
    ));
}

#[test]
fn pinned_prefixes_match_the_reference_table() {
    let square = Graph::cycle(4).with_colors(5);
    let prefixes: [&[u32]; 6] = [&[], &[0], &[0, 1], &[0, 1, 0], &[0, 1, 2], &[0, 0]];
    assert_eq!(
        prefixes.map(|prefix| exact_count(&square.pinned(prefix).unwrap())),
        [260_u32, 52, 13, 4, 3, 0].map(BigUint::from)
    );
}

#[test]
fn the_general_reduction_counts_from_samples() {
    let square = Graph::cycle(4).with_colors(3);
    let all = all_colorings(&square);
    let next_choice = |prefix: &Vec<u32>, _, rng: &mut Stream| {
        std::iter::repeat_with(|| all.choose(rng).unwrap())
            .find(|coloring| coloring.starts_with(prefix))
            .unwrap()[prefix.len()]
    };
    let found = count_from_samples(
        &square,
        3,
        next_choice,
        Accuracy::new(0.3, 1.0 - 1e-6).unwrap(),
        &Run::new(0),
    )
    .unwrap();
    assert!(found.covers(18_f64.ln()) && found.relative_error() < 0.3 + 1e-9, "{found:?}");
}
