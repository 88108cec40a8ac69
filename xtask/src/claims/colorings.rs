//! Claims of `mc-colorings`.

mod bounding;
mod counts;
mod instances;
mod samplers;

use std::collections::BTreeMap;

use instances::{listed_square, with_lists};
use mc_colorings::{
    Color, Glauber, HeatBath, JerrumCoupling, Problem, SampleOptions, Sampler, Scan,
};
use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::verify::Relation::{AtLeast, AtMost, Equal};
use mc_core::verify::{Claim, Conformance, Outcome, Trial};
use mc_core::{Enumerable, RandomMap};
use mc_coupling::{Coupling, check_marginals};
use rand::RngExt;
use rapidmix_tests::{Graph, all_colorings, exact_count};

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "colorings/conformance",
            "Each chain steps as it declares, and keeps the uniform law.",
            conformance,
        ),
        Claim::new(
            "colorings/ratio-bound",
            "An edge keeps at least (k − Δ)/(k − Δ + 1) of the colourings.",
            ratio_bound,
        ),
        Claim::new(
            "colorings/drift",
            "From any two states, proper or not, Jerrum's coupling shrinks disagreements by (k − 2Δ)/kn.",
            drift,
        ),
        Claim::new(
            "colorings/contraction",
            "On a large graph, E[disagreements] ≤ n(1 − a)ᵗ.",
            contraction,
        ),
        Claim::new(
            "colorings/mixing",
            "The exact distance from the worst start is under the proved bounds.",
            mixing,
        ),
        Claim::new(
            "colorings/bounding-updates",
            "In the bounding chain, each state alone makes heat-bath updates.",
            bounding::updates,
        ),
        Claim::new(
            "colorings/coalescence",
            "When the bounding chain says that all states have met, they have; so its draws are uniform after any number of sweeps.",
            bounding::coalescence,
        ),
        Claim::new(
            "colorings/lengths",
            "Where one sweep fewer would not do, the scan's draws are within the requested distance of uniform.",
            samplers::lengths,
        ),
        Claim::new(
            "colorings/uniformity",
            "Exact samplers draw each colouring equally often, and the others are within the requested distance of that.",
            samplers::uniformity,
        ),
        Claim::new(
            "colorings/by-counting",
            "Sampling from approximate counts is uniform after its final test.",
            samplers::by_counting,
        ),
        Claim::new(
            "colorings/coverage",
            "Intervals of estimated counts hold at most 5 points less often than they say, with many colours and with few.",
            counts::coverage,
        ),
    ]
}

fn all_graphs(n: usize) -> impl Iterator<Item = Graph> {
    (0..1 << (n * (n - 1) / 2))
        .map(move |bits: u32| Graph::by_rule("", n, |u, v| bits >> (v * (v - 1) / 2 + u) & 1 == 1))
}

fn conformance(trial: &mut Trial) -> Outcome {
    fn check(
        trial: &mut Trial,
        kernel: &(impl Enumerable<State = Vec<Color>> + Sync),
        problem: &Problem,
    ) -> Outcome {
        let kit = Conformance::new(kernel, all_colorings(problem))?;
        kit.steps_follow_transitions(trial)?;
        kit.is_stationary(trial, |_| 1.0)
    }
    let problem = Graph::path(3).with_colors(4).with_list(2, [0, 2])?;
    check(trial, &Glauber::new(&problem)?, &problem)?;
    check(trial, &HeatBath::new(&problem)?, &problem)?;
    check(trial, &Scan::new(&problem)?, &problem)?;
    let problem = listed_square()?;
    let pairs =
        [([0, 1, 0, 1], [0, 2, 0, 3]), ([4, 1, 3, 2], [4, 3, 5, 2]), ([1, 2, 1, 2], [2, 1, 0, 1])];
    check_marginals(
        trial,
        &JerrumCoupling(Glauber::new(&problem)?),
        &pairs.map(|(x, y)| (x.into(), y.into())),
    )
}

fn ratio_bound(trial: &mut Trial) -> Outcome {
    let ratio = |graph: &Graph, spare: u32| {
        let k = graph.with_colors(1).max_degree() as u32 + spare;
        let before = Graph { edges: graph.edges[1..].to_vec(), ..graph.clone() };
        let [with, without] = [graph, &before].map(|graph| {
            u32::try_from(exact_count(&graph.with_colors(k))).map_or(f64::NAN, f64::from)
        });
        (f64::from(spare), f64::from(spare) / f64::from(spare + 1), with / without)
    };
    let graphs: Vec<Graph> = all_graphs(5).skip(1).collect();
    let least =
        |spare| graphs.iter().map(|graph| ratio(graph, spare)).min_by(|a, b| a.2.total_cmp(&b.2));
    trial.computed("least ratio on five vertices, by k − Δ", AtLeast, (1..6).filter_map(least));
    trial.computed(
        "ratio of a complete graph, by k − Δ",
        Equal,
        (1..6).map(|spare| ratio(&Graph::complete(6), spare)),
    );
    Ok(())
}

fn disagreements(x: &[Color], y: &[Color]) -> usize {
    x.iter().zip(y).filter(|(x, y)| x != y).count()
}

fn drift(trial: &mut Trial) -> Outcome {
    let tight = |graph: Graph| graph.with_colors(2 * graph.with_colors(1).max_degree() as u32 + 1);
    // On four vertices, graphs with the same degrees differ only in their numbering.
    let degrees = |graph: &Graph| {
        let mut degrees = [0; 4];
        graph.edges.iter().flat_map(|&(u, v)| [u, v]).for_each(|end| degrees[end] += 1);
        degrees.sort_unstable();
        degrees
    };
    let shapes: BTreeMap<_, _> = all_graphs(4).map(|graph| (degrees(&graph), graph)).collect();
    let mut worst = Vec::new();
    for (problem, has_lists) in
        shapes.into_values().map(|graph| (tight(graph), false)).chain([(listed_square()?, true)])
    {
        let (glauber, n, k) = (Glauber::new(&problem)?, problem.vertices(), problem.colors());
        // Jerrum's count starts its chains from states that are not proper.
        let edgeless = Problem::from_edges(n, [], k)?;
        let all = all_colorings(&if has_lists { with_lists(edgeless)? } else { edgeless });
        let shrinkage = |x: &Vec<Color>, y: &Vec<Color>| {
            let (mut next_x, mut next_y, mut total) = (x.clone(), y.clone(), 0);
            for (v, color) in (0..n).flat_map(|v| (0..k).map(move |color| (v, color))) {
                glauber.apply(&mut next_x, &(v, color));
                glauber.apply(&mut next_y, &(v, JerrumCoupling(glauber).partner(x, y, v, color)));
                total += disagreements(&next_x, &next_y);
                (next_x[v], next_y[v]) = (x[v], y[v]);
            }
            total as f64 / (n * k as usize * disagreements(x, y)) as f64
        };
        // Without lists, renaming the colours of both copies makes X start with 0 0 or 0 1.
        let starts = all.iter().filter(|x| has_lists || (x[0] == 0 && x[1] < 2));
        let most = starts
            .flat_map(|x| all.iter().filter(move |&y| y != x).map(move |y| (x, y)))
            .map(|(x, y)| shrinkage(x, y))
            .fold(0.0, f64::max);
        worst.push((worst.len() as f64, 1.0 - glauber.rate()?, most));
    }
    trial.computed("worst E[D′]/D, for each graph on four vertices", AtMost, worst);
    Ok(())
}

fn contraction(trial: &mut Trial) -> Outcome {
    const VERTICES: usize = 500;
    const STRIDE: usize = 2 * VERTICES;
    let problem = Graph::random_regular(VERTICES, 4, trial.run().seed).with_colors(9);
    let (coupling, pairs) = (JerrumCoupling(Glauber::new(&problem)?), trial.scaled(1000));
    // A random vertex disagrees with probability E[D]/n. The starts disagree everywhere.
    let start = Sampler::new(problem.clone(), SampleOptions::default(), &trial.run())?
        .draws(1, &trial.run())?
        .remove(0);
    let differs = trial.run().replicas(pairs, |rng| {
        let (mut x, mut y) = (start.clone(), start.iter().map(|color| (color + 1) % 9).collect());
        [(); 16].map(|()| {
            (0..STRIDE).for_each(|_| coupling.step(&mut x, &mut y, rng));
            let v = rng.random_range(0..VERTICES);
            x[v] != y[v]
        })
    })?;
    let keep = 1.0 - coupling.0.rate()?;
    let event = |i: usize| {
        let steps = ((i + 1) * STRIDE) as f64;
        (steps, keep.powf(steps), differs.iter().filter(|pair| pair[i]).count())
    };
    trial.frequencies("E[D]/n by steps", AtMost, pairs, (0..16).map(event));
    Ok(())
}

fn mixing(trial: &mut Trial) -> Outcome {
    for problem in [Graph::cycle(4).with_colors(5), listed_square()?] {
        let glauber = Glauber::new(&problem)?;
        let kit = Conformance::new(&glauber, all_colorings(&problem))?;
        let (keep, curve) = (
            1.0 - glauber.rate()?,
            kit.space().chain.worst_distances(TotalVariation, 10, 20, &())?,
        );
        let at =
            |(i, &exact): (usize, &f64)| (10.0 * i as f64, 4.0 * keep.powi(10 * i as i32), exact);
        trial.computed(
            "Glauber's total variation by steps",
            AtMost,
            curve.iter().enumerate().map(at),
        );
        kit.mixes_within(
            trial,
            RelativePointwise,
            0.01,
            glauber.mixing_time(RelativePointwise, 0.01)?,
        )?;
    }
    // The star has fewer than 2Δ + 1 colours.
    for problem in [
        Graph::path(2).with_colors(3),
        Graph::cycle(4).with_colors(5),
        Graph::by_rule("", 4, |u, _| u == 0).with_colors(5),
    ] {
        let scan = Scan::new(&problem)?;
        let kit = Conformance::new(&scan, all_colorings(&problem))?;
        for distance in [TotalVariation, RelativePointwise] {
            kit.mixes_within(trial, distance, 1e-6, scan.mixing_time(distance, 1e-6, &())?)?;
        }
    }
    Ok(())
}
