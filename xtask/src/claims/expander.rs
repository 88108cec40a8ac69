//! Claims of `mc-expander`.

use mc_core::distance::Distance::RelativePointwise;
use mc_core::finite::FiniteChain;
use mc_core::verify::Relation::{AtLeast, AtMost, Equal};
use mc_core::verify::{Claim, Conformance, Outcome, Trial};
use mc_expander::Family::{GabberGalil5, GabberGalil7, Margulis};
use mc_expander::{
    Adjacency, ExpanderError, Expansion, Family, Lazy, Lps, Measurable, Modulus, Numbered, Power,
    RandomRegular, RegularGraph, Spectrum, Torus, Walk, alon_gap, tanner_expansion,
};
use petgraph::graph::UnGraph;
use rand::seq::SliceRandom;
use rapidmix_tests::walked;

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "expander/edges",
            "The graphs on a torus have exactly the edges for which their bounds are proved.",
            edges,
        ),
        Claim::new(
            "expander/eigenvalues",
            "Measured eigenvalues lie under their proved bounds.",
            eigenvalues,
        ),
        Claim::new(
            "expander/expansion",
            "Expansion is at least 1 − λ₂² (Tanner), and forces a gap in return (Alon).",
            expansion,
        ),
        Claim::new("expander/mixing", "The walk mixes in O(log n) steps.", mixing),
    ]
}

/// The neighbours of (x, y) before reduction modulo m, as Gabber and Galil define them (1981,
/// doi:10.1016/0022-0000(81)90040-4). In a bipartite family, (x, y) is on the left.
fn defined_neighbours(family: Family, x: i64, y: i64) -> Vec<(i64, i64)> {
    let shears = |times: i64, shifts: i64| {
        (0..shifts).flat_map(move |i| [(x + times * y + i, y), (x, y + times * x + i)])
    };
    match family {
        GabberGalil5 => shears(1, 2).chain([(x, y)]).collect(),
        GabberGalil7 => shears(2, 3).chain([(x, y)]).collect(),
        Margulis => shears(2, 2).flat_map(|(u, v)| [(u, v), (2 * x - u, 2 * y - v)]).collect(),
    }
}

/// A wrong graph may well expand, so no eigenvalue of a small one would give it away.
fn edges(trial: &mut Trial) -> Outcome {
    for family in [GabberGalil5, GabberGalil7, Margulis] {
        let mut wrong = Vec::new();
        for m in [2, 3, 8, 13, 70] {
            let graph = Torus::new(family, Modulus::new(m as u64)?);
            let number = |(x, y): (i64, i64)| (x.rem_euclid(m) + m * y.rem_euclid(m)) as usize;
            let first_right = graph.vertices() - (m * m) as usize;
            let mut defined = vec![Vec::new(); graph.vertices()];
            for (x, y) in (0..m).flat_map(|x| (0..m).map(move |y| (x, y))) {
                let from = number((x, y));
                for end in defined_neighbours(family, x, y) {
                    let to = first_right + number(end);
                    defined[from].push(to);
                    if first_right > 0 {
                        defined[to].push(from);
                    }
                }
            }
            let differs = |&v: &usize| {
                let mut built = Vec::new();
                graph.for_each_neighbour(v, |u| built.push(u));
                built.sort_unstable();
                defined[v].sort_unstable();
                built != defined[v]
            };
            wrong.push((m as f64, 0.0, (0..graph.vertices()).filter(differs).count() as f64));
        }
        trial.computed(
            &format!("vertices of {family:?} with wrong neighbours, by m"),
            Equal,
            wrong,
        );
    }
    Ok(())
}

/// The size of a graph, its bound, and the larger in size of its ends. A bipartite graph's −1 is left out.
fn beside_bound(
    graph: &(impl Numbered + Sync),
    bound: f64,
) -> Result<(f64, f64, f64), ExpanderError> {
    let spectrum = Spectrum::measure(graph, 1e-6, &())?;
    let second = spectrum.second.map_or(f64::NAN, |second| second.value + second.residual);
    Ok((
        graph.vertices() as f64,
        bound,
        if spectrum.is_bipartite() { second } else { spectrum.absolute() },
    ))
}

fn eigenvalues(trial: &mut Trial) -> Outcome {
    fn check<G: Numbered + Sync>(
        trial: &mut Trial,
        label: &str,
        graphs: impl Iterator<Item = Result<G, ExpanderError>>,
    ) -> Outcome {
        let measure =
            |graph: G| beside_bound(&graph, graph.bound().map_or(f64::NAN, |bound| bound.second));
        let values = graphs.map(|graph| measure(graph?)).collect::<Result<Vec<_>, _>>()?;
        trial.computed(&format!("{label}, by vertices"), AtMost, values);
        Ok(())
    }
    let tori = |family| {
        [2, 3, 5, 8, 13, 32, 60, 101]
            .into_iter()
            .map(move |m| Ok(Torus::new(family, Modulus::new(m)?)))
    };
    check(trial, "Gabber–Galil 5", tori(GabberGalil5))?;
    check(trial, "Gabber–Galil 7", tori(GabberGalil7))?;
    check(trial, "Margulis", tori(Margulis))?;
    check(
        trial,
        "lazy Gabber–Galil 7",
        tori(GabberGalil7).take(6).map(|graph| Lazy::new(graph?, 1)),
    )?;
    check(trial, "Margulis cubed", tori(Margulis).take(6).map(|graph| Power::new(graph?, 3)))?;
    check(trial, "LPS of degree 6", [7, 11, 13, 17, 19].into_iter().map(|q| Lps::new(5, q)))?;
    check(trial, "LPS of degree 4", [5, 7, 11, 13, 23].into_iter().map(|q| Lps::new(3, q)))?;
    let mut random =
        |n| beside_bound(&RandomRegular::new(n, 4, 0.0, &trial.run())?, 3_f64.sqrt() / 2.0 + 1e-6);
    let values =
        [20, 100, 500, 2000, 10_000].map(&mut random).into_iter().collect::<Result<Vec<_>, _>>()?;
    trial.computed("random of degree 4, by vertices", AtMost, values);
    Ok(())
}

/// The degree, λ₂, and the expansion of the witness.
fn measured(graph: &impl Measurable) -> Result<[f64; 3], ExpanderError> {
    let spectrum = Spectrum::measure(graph, 1e-10, &())?;
    let c = Expansion::measure(graph, &spectrum, &())?
        .map_or(f64::NAN, |expansion| expansion.bounds[1]);
    Ok([graph.weight(0), spectrum.second.map_or(f64::NAN, |second| second.value), c])
}

fn expansion(trial: &mut Trial) -> Outcome {
    // Unions of random matchings, small enough for c to be exact.
    let (mut rng, mut small) = (trial.run().warm_up_stream(), Vec::new());
    for (side, degree) in (3..17).flat_map(|side| (2..6).map(move |degree| (side, degree))) {
        let mut right: Vec<u32> = (side..2 * side).collect();
        let matching = |_| {
            right.shuffle(&mut rng);
            (0..).zip(right.clone())
        };
        small.push(measured(&Adjacency::new(
            &UnGraph::<(), ()>::from_edges((0..degree).flat_map(matching)),
            |_| 1.0,
        )?)?);
    }
    small.sort_by(|a, b| a[1].total_cmp(&b[1]));
    trial.computed(
        "exact c, by λ₂",
        AtLeast,
        small.iter().map(|&[_, sigma, c]| (sigma, tanner_expansion(sigma), c)),
    );
    trial.computed(
        "lazy gap, by exact c",
        AtLeast,
        small.iter().map(|&[degree, sigma, c]| (c, alon_gap(c, degree), (1.0 - sigma) / 2.0)),
    );
    for family in [GabberGalil5, GabberGalil7] {
        let (proved, mut values) = (family.expansion().ok_or("no constant")?, Vec::new());
        for m in [2, 3, 4, 5, 10, 30, 64] {
            let [_, sigma, c] = measured(&Torus::new(family, Modulus::new(m)?))?;
            values.push((m as f64, proved.max(tanner_expansion(sigma)), c));
        }
        trial.computed(&format!("worst set found in {family:?}, by m"), AtLeast, values);
    }
    Ok(())
}

fn mixing(trial: &mut Trial) -> Outcome {
    const EPSILON: f64 = 0.01;
    let small = Lazy::new(Torus::new(GabberGalil7, Modulus::new(4)?), 1)?;
    let walk = Walk(&small);
    let kit = Conformance::new(&walk, (0..small.vertices()).map(|v| small.vertex(v)))?;
    kit.steps_follow_transitions(trial)?;
    kit.mixes_within(
        trial,
        RelativePointwise,
        EPSILON,
        small.mixing_time(EPSILON).ok_or("no bound")?,
    )?;

    let (mut proved, mut worst) = (Vec::new(), Vec::new());
    for m in [4, 8, 16, 32, 64, 128, 256] {
        let graph = Torus::new(Margulis, Modulus::new(m)?);
        let n = graph.vertices();
        let laws = std::iter::successors(
            Some((0..n).map(|v| f64::from(v == 0)).collect::<Vec<f64>>()),
            |law| Some(walked(&graph, law.clone(), 1)),
        );
        let steps = laws
            .take(1000)
            .take_while(|law| law.iter().any(|mass| (mass * n as f64 - 1.0).abs() > EPSILON))
            .count();
        proved.push((
            (n as f64).ln(),
            graph.mixing_time(EPSILON).ok_or("no bound")? as f64,
            steps as f64,
        ));
        if m <= 16 {
            let chain = FiniteChain::enumerate(&Walk(&graph), [graph.origin()], n)?.chain;
            let exact = chain
                .mixing_time(RelativePointwise, EPSILON, &())?
                .ok_or("the walk never mixes")?;
            worst.push((
                (n as f64).ln(),
                Spectrum::measure(&graph, 1e-9, &())?.mixing_time(EPSILON).ok_or("no gap")? as f64,
                exact as f64,
            ));
        }
    }
    trial.computed("steps from the origin under the proved bound, by ln n", AtMost, proved);
    trial.computed("steps from the worst start under the measured bound", AtMost, worst);
    Ok(())
}
