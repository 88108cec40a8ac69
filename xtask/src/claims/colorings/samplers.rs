//! The laws of the colourings that the samplers hand out.

use mc_colorings::SampleMethod::{BoundingChain, Counts, Glauber, Particles, Relaxation, Scan};
use mc_colorings::{
    Color, CountMethod, CountOptions, Problem, SampleOptions, Sampler, sample_by_counting,
};
use mc_core::self_reducible::sample_from_approximate_counts;
use mc_core::verify::Relation::AtLeast;
use mc_core::verify::{Outcome, Trial};
use mc_core::{Accuracy, Guarantee, Run, Stream};
use rand::Rng;
use rapidmix_tests::{Graph, all_colorings};

use super::instances::{expect_uniform, listed_square};

/// A scan starts with the same colour everywhere, so after one sweep the first vertex never has it.
/// That puts it 1/k from uniform, and at these distances the proof asks for only one sweep more.
pub(super) fn lengths(trial: &mut Trial) -> Outcome {
    let count = trial.scaled(100_000);
    for (k, epsilon) in [(20, 0.01), (50, 0.002)] {
        let options = SampleOptions { method: Scan, epsilon, ..SampleOptions::default() };
        let draws = Sampler::new(Graph::cycle(4).with_colors(k), options, &trial.run())?
            .draws(count as u64, &trial.run())?;
        let mut hits = vec![0; 4 * k as usize];
        for (v, &color) in draws.iter().flat_map(|coloring| coloring.iter().enumerate()) {
            hits[v * k as usize + color as usize] += 1;
        }
        trial.frequencies_within(
            &format!("each of {k} colours at each vertex, to {epsilon}"),
            epsilon,
            count,
            hits.into_iter().enumerate().map(|(i, hits)| (i as f64, 1.0 / f64::from(k), hits)),
        );
    }

    // Glauber's bound has too much room for draws to show a run that is cut short.
    let problem = Graph::petersen().with_colors(7);
    let (mut scan_sweeps, mut glauber_steps) = (Vec::new(), Vec::new());
    for epsilon in [0.1, 1e-3, 1e-9] {
        let options = SampleOptions { epsilon, ..SampleOptions::default() };
        let mut planned = |method| {
            Sampler::new(problem.clone(), SampleOptions { method, ..options }, &trial.run())
                .map(|sampler| sampler.methods()[0].sweeps.unwrap_or(0) as f64)
        };
        let proved =
            mc_colorings::Scan::new(&problem)?.mixing_time(options.distance, epsilon, &())?;
        scan_sweeps.push((epsilon, proved as f64, planned(Scan)?));
        let proved =
            mc_colorings::Glauber::new(&problem)?.mixing_time(options.distance, epsilon)?;
        glauber_steps.push((epsilon, proved as f64, planned(Glauber)? * problem.vertices() as f64));
    }
    trial.computed("the scan's sweeps against the proof, by distance", AtLeast, scan_sweeps);
    trial.computed("Glauber's steps against the proof, by distance", AtLeast, glauber_steps);
    Ok(())
}

pub(super) fn uniformity(trial: &mut Trial) -> Outcome {
    // Two squares that share a vertex, with a triangle on one edge and a list on one vertex.
    let edges = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 4), (4, 5), (5, 6), (6, 3), (0, 7), (1, 7)];
    let blocks = Problem::from_edges(8, edges, 3)?.with_list(5, [0, 2])?;
    let (square, prism) =
        (Graph::cycle(4), Graph::by_rule("", 6, |u, v| u / 3 == v / 3 || u + 3 == v));
    for (method, problem) in [
        (Counts, blocks.clone()),
        (Counts, prism.with_colors(4)),
        (BoundingChain, square.with_colors(7)),
        (BoundingChain, square.with_colors(8).with_list(1, 1..8)?.with_list(2, 0..7)?),
        (Scan, listed_square()?),
        (Glauber, square.with_colors(5)),
        (Relaxation, square.with_colors(4)),
        (Particles, blocks),
        (Particles, Graph::petersen().with_colors(3)),
    ] {
        let options = SampleOptions { method, epsilon: 1e-4, ..SampleOptions::default() };
        let sampler = Sampler::new(problem.clone(), options, &trial.run())?;
        let distance = if sampler.guarantee() == Guarantee::Exact { 0.0 } else { options.epsilon };
        let draws = sampler.draws(trial.scaled(100_000) as u64, &trial.run())?;
        expect_uniform(trial, &method.to_string(), distance, &problem, draws);
    }
    Ok(())
}

pub(super) fn by_counting(trial: &mut Trial) -> Outcome {
    const ETA: f64 = 0.15;
    let problem = Graph::cycle(4).with_colors(3);
    let all = all_colorings(&problem);
    // The counts err as far as they may, and always in favour of colour 0.
    let ln_count = |prefix: &Vec<Color>, _: &mut Stream| {
        let completions = all.iter().filter(|coloring| coloring.starts_with(prefix)).count();
        Ok::<_, std::convert::Infallible>(
            (completions as f64).ln() + if prefix.last() == Some(&0) { ETA } else { -ETA },
        )
    };
    let attempts = trial.scaled(200_000);
    let outcomes = trial
        .run()
        .replicas(attempts, |rng| sample_from_approximate_counts(&problem, ETA, ln_count, rng))?;
    let accepted: Vec<_> = outcomes
        .into_iter()
        .flatten()
        .flatten()
        .filter(|attempt| attempt.accepted)
        .map(|attempt| attempt.solution)
        .collect();
    trial.frequencies(
        "attempts accepted",
        AtLeast,
        attempts,
        [(ETA, (-10.0 * ETA).exp(), accepted.len())],
    );
    expect_uniform(trial, "from the worst counts allowed", 0.0, &problem, accepted);

    let options = CountOptions {
        method: CountMethod::Estimate,
        accuracy: Accuracy::new(0.1, 1.0 - 1e-9)?,
        memory: 1 << 14,
    };
    let outcomes = trial.run().replicas(trial.scaled(1500), |rng| {
        sample_by_counting(&problem, options, &Run::new(rng.next_u64()))
    })?;
    let attempts = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    expect_uniform(
        trial,
        "from estimated counts",
        // An attempt takes a dozen counts, each of which may miss once in 10⁹.
        1e-7,
        &problem,
        attempts.filter(|attempt| attempt.accepted).map(|attempt| attempt.solution).collect(),
    );
    Ok(())
}
