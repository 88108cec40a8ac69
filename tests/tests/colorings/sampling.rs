//! Samples against exact laws. Each suite of claims fails by chance at most once in a thousand seeds.

use mc_colorings::SampleMethod::{
    Auto, BoundingChain, Counts, Glauber, Particles, Relaxation, Scan,
};
use mc_colorings::{Obstacle, Problem, SampleError, SampleMethod, SampleOptions, Sampler};
use mc_core::Guarantee::{Estimated, Exact, Proved};
use mc_core::Run;
use mc_core::distance::Distance;
use mc_core::outcome::Cause;
use mc_core::verify::{Claim, Outcome, Relation, Suite, Trial};
use rapidmix_tests::{Graph, all_colorings, exact_count, on_threads};

use crate::small_problem;

fn sampler(problem: &Problem, method: SampleMethod) -> Result<Sampler, SampleError> {
    Sampler::new(
        problem.clone(),
        SampleOptions { method, epsilon: 1e-3, ..SampleOptions::default() },
        &Run::new(0),
    )
}

#[track_caller]
pub(crate) fn assert_claim(test: impl Fn(&mut Trial) -> Outcome + 'static) {
    Suite::new(vec![Claim::new("test", "", test)])
        .run(0, |_| true)
        .for_each(|verdict| assert!(verdict.passed, "{verdict}"));
}

#[test]
fn small_problems_are_sampled_perfectly() {
    assert_claim(|trial| {
        let mut samples = Vec::new();
        for problem in (0..500).map(small_problem) {
            let all = all_colorings(&problem);
            match sampler(&problem, Auto) {
                Err(SampleError::Empty(_)) => assert!(all.is_empty()),
                Ok(sampler) if all.len() < 300 => {
                    assert_eq!(sampler.guarantee(), Exact);
                    let mass = 1.0 / all.len() as f64;
                    samples.push((
                        all.into_iter().map(move |coloring| (coloring, mass)),
                        sampler.draws(6000, &trial.run())?,
                    ));
                }
                other => assert!(
                    other?
                        .draws(20, &trial.run())?
                        .iter()
                        .all(|coloring| problem.is_proper(coloring))
                ),
            }
        }
        trial.laws("colourings", samples);
        Ok(())
    });
}

/// On graphs too large to list, the chance that two vertices agree is a ratio of exact counts.
#[test]
fn distant_vertices_agree_as_often_as_counts_say() {
    assert_claim(|trial| {
        for (graph, k, method) in [
            (Graph::grid(7), 3, Counts),
            (Graph::grid(7), 3, Particles),
            (Graph::queen(5), 6, Particles),
            (Graph::queen(5), 5, Counts),
            (Graph::bipartite(9), 5, Particles),
            (Graph::grid(5), 200, Particles),
            (Graph::grid(5), 200, Counts),
            (Graph::grid(5), 200, Scan),
            (Graph::grid(6), 6, Relaxation),
            (Graph::mycielski(3), 16, BoundingChain),
        ] {
            let problem = graph.with_colors(k);
            let draws = sampler(&problem, method)?.draws(4000, &trial.run())?;
            assert!(draws.iter().all(|coloring| problem.is_proper(coloring)));
            let size = |problem: &Problem| exact_count(problem).to_string().parse::<f64>().unwrap();
            let event = |v: usize| {
                let joined =
                    Graph { edges: [&graph.edges[..], &[(0, v)]].concat(), ..graph.clone() };
                let hits = draws.iter().filter(|coloring| coloring[0] == coloring[v]).count();
                (v as f64, 1.0 - size(&joined.with_colors(k)) / size(&problem), hits)
            };
            trial.frequencies(
                &format!("{}, {method}", graph.name),
                Relation::Equal,
                4000,
                (2..graph.vertices).step_by(5).map(event),
            );
        }
        Ok(())
    });
}

#[test]
fn auto_takes_the_strongest_guarantee_that_applies() {
    let expander = Graph::random_regular(400, 4, 1);
    for (k, method, guarantee) in [
        (13, BoundingChain, Exact),
        (9, Scan, Proved),
        (6, Relaxation, Estimated),
        (5, Particles, Estimated),
    ] {
        let problem = expander.with_colors(k);
        let sampler = sampler(&problem, Auto).unwrap();
        assert_eq!((sampler.methods()[0].method, sampler.guarantee()), (method, guarantee));
        let [one, three] =
            [1, 3].map(|threads| on_threads(threads, || sampler.draws(20, &Run::new(5)).unwrap()));
        assert!(one == three && one.iter().all(|coloring| problem.is_proper(coloring)));
    }
}

#[test]
fn the_bounding_chain_coalesces_just_above_three_times_the_degree() {
    for graph in
        [Graph::bipartite(30), Graph::queen(8), Graph::random(200, 0.1, 1), Graph::grid(30)]
    {
        let k = 3 * graph.with_colors(1).max_degree() as u32 + 1;
        let pinned = graph.with_colors(k).with_list(3, [0]).unwrap().with_list(20, [5]).unwrap();
        for problem in [graph.with_colors(k), pinned] {
            let draws = sampler(&problem, BoundingChain).unwrap().draws(3, &Run::new(0)).unwrap();
            assert!(draws.iter().all(|coloring| problem.is_proper(coloring)));
        }
    }
}

#[test]
fn a_chain_that_may_be_frozen_is_never_used() {
    // Every colouring of the octahedron with three colours is frozen.
    let octahedron = Graph::by_rule("octahedron", 6, |u, v| u + 3 != v).with_colors(3);
    let square = (0..4)
        .fold(Graph::cycle(4).with_colors(9), |problem, v| problem.with_list(v, [0, 1]).unwrap());
    for problem in [octahedron, square] {
        for method in [BoundingChain, Scan, Glauber, Relaxation] {
            assert!(matches!(
                sampler(&problem, method),
                Err(SampleError::Unsuitable(..) | SampleError::Unproved(_))
            ));
        }
    }
}

#[test]
fn requests_without_an_answer_name_their_cause() {
    let request = |problem, options| Sampler::new(problem, options, &Run::new(0)).err();
    let default = SampleOptions::default();
    assert_eq!(
        request(Graph::cycle(5).with_colors(2), default),
        Some(SampleError::Empty(Obstacle::Exhausted))
    );
    assert_eq!(
        request(Graph::cycle(5).with_colors(3), SampleOptions { epsilon: 0.0, ..default }),
        Some(SampleError::Epsilon(0.0))
    );
    let pointwise = SampleOptions { distance: Distance::RelativePointwise, ..default };
    assert!(matches!(
        request(Graph::random_regular(400, 4, 1).with_colors(5), pointwise),
        Some(SampleError::Unconverged { cause }) if cause.cause == Cause::Unsuitable
    ));
}
