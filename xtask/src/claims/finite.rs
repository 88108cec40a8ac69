//! Claims of `mc-core`.

use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::distance::SpectralBounds;
use mc_core::finite::FiniteChain;
use mc_core::verify::Relation::{AtLeast, AtMost, Equal};
use mc_core::verify::{Claim, Conformance, Outcome, Trial};
use mc_core::{Kernel, ListedProposal, Metropolis, Proposal};
use petgraph::graph::UnGraph;
use rand::{Rng, RngExt};

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "finite/spectral-bounds",
            "The distance of a reversible chain from its worst start lies between its spectral bounds.",
            spectral_bounds,
        ),
        Claim::new(
            "finite/cheeger",
            "The gap of a reversible chain lies between Φ²/2 and 2Φ.",
            cheeger,
        ),
        Claim::new(
            "finite/simulation",
            "Simulated chains have the laws that the matrix gives.",
            simulation,
        ),
        Claim::new(
            "finite/metropolis",
            "Metropolis–Hastings with a lopsided proposal keeps its target.",
            metropolis,
        ),
    ]
}

/// The walk on a ring with random weights and chords, which differs with the seed.
fn random_walk(trial: &mut Trial, n: u32) -> Result<FiniteChain, mc_core::finite::MatrixError> {
    let mut rng = trial.run().warm_up_stream();
    let chords: Vec<(u32, u32)> =
        (0..n / 4).map(|_| (rng.random_range(0..n), rng.random_range(0..n))).collect();
    let edges = (0..n).map(|i| (i, (i + 1) % n)).chain(chords).chain([(0, 0)]);
    let graph =
        UnGraph::<(), f64>::from_edges(edges.map(|(i, j)| (i, j, rng.random_range(0.2..2.0))));
    FiniteChain::from_graph(&graph, |edge| *edge.weight())
}

fn spectral_bounds(trial: &mut Trial) -> Outcome {
    let chain = random_walk(trial, 40)?;
    let gap = chain.spectral_gap(1e-12, &())?.value;
    let bounds = SpectralBounds::new(gap, chain.stationary(&())?.into_iter().fold(1.0, f64::min))?;
    let stride = (0.25 / gap).ceil();
    for distance in [TotalVariation, RelativePointwise] {
        let curve = chain.worst_distances(distance, stride as u128, 30, &())?;
        for (end, relation, side) in [(0, AtLeast, "below"), (1, AtMost, "above")] {
            let compare = |(k, &exact): (usize, &f64)| {
                (k as f64 * stride, bounds.at(distance, k as f64 * stride)[end], exact)
            };
            trial.computed(
                &format!("{distance} by steps, from {side}"),
                relation,
                curve.iter().enumerate().map(compare),
            );
        }
    }
    Ok(())
}

fn cheeger(trial: &mut Trial) -> Outcome {
    let mut measured = Vec::new();
    // The conductance is exact up to 24 states, and a sweep cut beyond.
    for n in (4..64).step_by(2) {
        let chain = random_walk(trial, n)?.lazy();
        let found = chain.conductance(&())?.ok_or("no conductance")?;
        measured.push((f64::from(n), found.bounds[1], chain.spectral_gap(1e-12, &())?.value));
    }
    trial.computed(
        "gap by states, from below",
        AtLeast,
        measured.iter().map(|&(n, phi, gap)| (n, phi * phi / 2.0, gap)),
    );
    trial.computed(
        "gap by states, from above",
        AtMost,
        measured.iter().map(|&(n, phi, gap)| (n, 2.0 * phi, gap)),
    );
    Ok(())
}

fn simulation(trial: &mut Trial) -> Outcome {
    let (chain, paths) = (random_walk(trial, 12)?.lazy(), trial.scaled(100_000));
    let at_home = trial.run().replicas(paths, |rng| {
        let mut state = 0;
        [(); 30].map(|()| {
            chain.step(&mut state, rng);
            state == 0
        })
    })?;
    let start: Vec<f64> = (0..chain.states()).map(|i| f64::from(i == 0)).collect();
    let compare = |(t, law): (usize, Vec<f64>)| {
        ((t + 1) as f64, law[0], at_home.iter().filter(|path| path[t]).count())
    };
    trial.frequencies(
        "chance to be at the start, by steps",
        Equal,
        paths,
        chain.evolution(&start)?.skip(1).take(30).enumerate().map(compare),
    );
    Ok(())
}

/// Steps up three times as often as down.
struct Upward;

impl Proposal<i32> for Upward {
    fn propose<R: Rng + ?Sized>(&self, from: &i32, rng: &mut R) -> (i32, f64) {
        self.candidates(from)[usize::from(rng.random_bool(0.25))].0
    }
}

impl ListedProposal<i32> for Upward {
    fn candidates(&self, from: &i32) -> Vec<((i32, f64), f64)> {
        vec![((from + 1, -3_f64.ln()), 0.75), ((from - 1, 3_f64.ln()), 0.25)]
    }
}

fn metropolis(trial: &mut Trial) -> Outcome {
    let weight = |&x: &i32| f64::from(x * (12 - x)).max(0.0);
    let kernel = Metropolis::new(|x: &i32| weight(x).ln(), Upward);
    let kit = Conformance::new(&kernel, 1..12)?;
    kit.steps_follow_transitions(trial)?;
    kit.is_stationary(trial, weight)
}
