//! The bounding chain, with so few sweeps that later updates cannot cover up a wrong one.

use mc_colorings::{Bounding, Problem, ProblemError};
use mc_core::verify::Relation::Equal;
use mc_core::verify::{Conformance, Outcome, Trial};
use mc_core::{Enumerable, Kernel, RandomMap, Stream};
use mc_coupling::{BoundingChain, perfect_sample};
use rapidmix_tests::{Graph, all_colorings};

use super::instances::expect_uniform;

/// Graphs whose last updates are often made in doubt, each with its number of plain sweeps.
fn instances() -> Result<[(Problem, u64); 4], ProblemError> {
    // The centre is updated last, and its neighbours may share a colour or not.
    let star = Problem::from_edges(3, [(0, 2), (1, 2)], 5)?;
    Ok([
        (Graph::path(2).with_colors(4), 0),
        (star.clone(), 0),
        (star.with_list(0, [0, 1, 2])?.with_list(1, [1, 2, 4])?, 1),
        (Graph::complete(3).with_colors(7), 1),
    ])
}

pub(super) fn updates(trial: &mut Trial) -> Outcome {
    for (problem, sweeps) in instances()? {
        let chain = Bounding::new(&problem, sweeps)?;
        let all = all_colorings(&problem);
        Conformance::new(&chain, all.clone())?.is_stationary(trial, |_| 1.0)?;
        let mut samples = Vec::new();
        for start in [&all[0], &all[all.len() / 2], &all[all.len() - 1]] {
            let ends = trial.run().replicas(trial.scaled(40_000), |rng| {
                let mut coloring = start.clone();
                chain.step(&mut coloring, rng);
                coloring
            })?;
            samples.push((chain.transitions(start), ends));
        }
        trial.laws("one step against the heat bath", samples);
    }
    Ok(())
}

pub(super) fn coalescence(trial: &mut Trial) -> Outcome {
    let mut strays = Vec::new();
    for (index, (problem, sweeps)) in (0..).map(f64::from).zip(instances()?) {
        let chain = Bounding::new(&problem, sweeps)?;
        let all = all_colorings(&problem);
        // The states that end elsewhere, if the bound says that none does.
        let strays_in_one_step = |rng: &mut Stream| {
            let noise = chain.noise(rng);
            let mut set = chain.everything();
            chain.propagate(&mut set, &noise);
            let only = chain.only_state(set)?;
            let mut images = all.clone();
            images.iter_mut().for_each(|coloring| RandomMap::apply(&chain, coloring, &noise));
            Some(images.iter().filter(|&image| *image != only).count())
        };
        let steps = trial.run().replicas(trial.scaled(2000), strays_in_one_step)?;
        if steps.iter().all(Option::is_none) {
            return Err("the bound never closes, so there is no draw to check".into());
        }
        strays.push((index, 0.0, steps.iter().flatten().sum::<usize>() as f64));

        let draws = trial
            .run()
            .replicas(trial.scaled(30_000), |rng| perfect_sample(&chain, 1 << 16, rng))?;
        let draws = draws.into_iter().collect::<Result<_, _>>()?;
        expect_uniform(trial, "draws from the past", 0.0, &problem, draws);
    }
    trial.computed("states apart when all are said to have met, by graph", Equal, strays);
    Ok(())
}
