//! Claims of `mc-amplify`.

mod extremal;
mod seeds;

use std::sync::atomic::{AtomicBool, Ordering};

use mc_amplify::Scheme::{ClassicalWalk, Independent, TwoPoint, Walk};
use mc_amplify::{
    Algorithm, BitSource, Fallibility, MeanPlan, Plan, Probability, Seed, Specification,
};
use mc_core::Stream;
use mc_core::spectral::{End, Lanczos};
use mc_core::verify::Relation::{AtMost, Equal};
use mc_core::verify::{Claim, Outcome, Trial};
use mc_expander::{ExpanderError, Family, Modulus, Numbered, Spectrum, Torus};
use rapidmix_tests::{bad_visits, walked};
use seeds::{BITS, SEEDS, specifications};

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "amplify/norms",
            "Behind the 7k rule, ‖pBW‖ ≤ ‖p‖ for the good set, and ≤ ‖p‖/5 for the bad one.",
            norms,
        ),
        Claim::new(
            "amplify/exact-failure",
            "On bad sets chosen to hurt, the walk's exact failure rate is under its bound.",
            exact_failure,
        ),
        Claim::new(
            "amplify/extremal",
            "The plans hold on the two-state chain, which is the worst that the proved eigenvalue allows.",
            extremal::plans_hold,
        ),
        Claim::new(
            "amplify/simulated-failure",
            "On the same sets, every scheme fails no more often than its plan says.",
            simulated_failure,
        ),
        Claim::new(
            "amplify/bits",
            "A run that does not stop early draws exactly the bits that were planned.",
            bits,
        ),
    ]
}

/// The graph on the seeds, and three sets of seeds that a walk is slow to leave.
struct Traps {
    graph: Torus<Modulus>,
    orders: [(&'static str, Vec<usize>); 3],
}

impl Traps {
    fn new() -> Result<Self, ExpanderError> {
        let graph = Torus::new(Family::Margulis, Modulus::new(1 << (BITS / 2))?);
        let (mut ball, mut done) = (vec![0], 0);
        while let Some(&v) = ball.get(done) {
            graph.for_each_neighbour(v, |u| ball.extend((!ball.contains(&u)).then_some(u)));
            done += 1;
        }
        let scores = Spectrum::measure(&graph, 1e-9, &())?
            .eigenvector(&graph, End::Largest, &())?
            .unwrap_or_default();
        let mut levels: Vec<usize> = (0..scores.len()).collect();
        levels.sort_by(|&u, &v| scores[u].total_cmp(&scores[v]));
        Ok(Self {
            graph,
            orders: [
                ("slab", (0..SEEDS).collect()),
                ("neighbourhood", ball),
                ("level set", levels),
            ],
        })
    }

    /// The sets of this size.
    fn sets(&self, size: usize) -> impl Iterator<Item = (&'static str, Vec<bool>)> {
        self.orders.iter().map(move |(name, order)| {
            (*name, (0..SEEDS).map(|v| order[..size].contains(&v)).collect())
        })
    }
}

fn norms(trial: &mut Trial) -> Outcome {
    let (traps, stride) = (Traps::new()?, ClassicalWalk.stride().ok_or("no stride")?);
    for (label, side, bound) in [("good", false, 1.0), ("bad", true, 0.2)] {
        let mut norms = Vec::new();
        for (_, is_bad) in traps.sets(SEEDS / 100) {
            // The worst p is the top eigenvector of BWB.
            let apply = |p: &[f64], image: &mut [f64]| {
                let kept = walked(&traps.graph, p.into(), stride)
                    .iter()
                    .zip(&is_bad)
                    .map(|(mass, &bad)| if bad == side { *mass } else { 0.0 })
                    .collect();
                image.copy_from_slice(&walked(&traps.graph, kept, stride));
            };
            let top = Lanczos::new(SEEDS, apply, &[]).solve(
                End::Largest,
                |ritz| ritz.residual < 1e-12,
                500,
                &(),
            )?;
            norms.push((norms.len() as f64, bound, top.value.sqrt()));
        }
        trial.computed(&format!("worst ‖pBW‖/‖p‖ for the {label} set"), AtMost, norms);
    }
    Ok(())
}

fn exact_failure(trial: &mut Trial) -> Outcome {
    let traps = Traps::new()?;
    for (scheme, bad) in [
        (Walk { stride: 1 }, 64),
        (Walk { stride: 1 }, 400),
        (Walk { stride: 6 }, 256),
        (ClassicalWalk, 10),
    ] {
        let [one_sided, two_sided] = specifications(bad)?;
        let (mut all, mut half) = (Vec::new(), Vec::new());
        for trials in [2, 3, 7, 14, 28, 42] {
            let laws: Vec<Vec<f64>> = traps
                .sets(bad)
                .map(|(_, is_bad)| {
                    bad_visits(&traps.graph, &is_bad, scheme.stride().unwrap_or(0), trials)
                })
                .collect();
            let worst = |from: usize| {
                laws.iter().map(|law| law[from..].iter().sum::<f64>()).fold(0.0, f64::max).log2()
            };
            let bound = |specification| {
                Plan::with_trials(specification, scheme, trials as u64)
                    .map(|plan| plan.error_bound().log2())
            };
            all.push((trials as f64, bound(one_sided)?, worst(trials)));
            half.push((trials as f64, bound(two_sided)?, worst(trials.div_ceil(2))));
        }
        trial.computed(&format!("log₂ P(all bad), {scheme}, {bad} bad"), AtMost, all);
        trial.computed(&format!("log₂ P(half bad), {scheme}, {bad} bad"), AtMost, half);
    }
    Ok(())
}

fn simulated_failure(trial: &mut Trial) -> Outcome {
    let (traps, runs) = (Traps::new()?, trial.scaled(20_000));
    let source =
        |rng: &mut Stream| BitSource::from_rng(mc_core::stream(rand::Rng::next_u64(rng), 0));
    for (scheme, bad, trials) in [
        (Independent, 400, 5),
        (TwoPoint, 256, 16),
        (Walk { stride: 1 }, 256, 7),
        (Walk { stride: 6 }, 400, 5),
        (ClassicalWalk, 10, 2),
    ] {
        let (mut bounded, mut exact) = (Vec::new(), Vec::new());
        for (_, is_bad) in traps.sets(bad) {
            for (specification, fatal) in
                specifications(bad)?.into_iter().zip([trials, usize::div_ceil(trials, 2)])
            {
                let algorithm =
                    Algorithm::new(specification, |seed: &Seed| !is_bad[seed.limbs()[0] as usize]);
                let plan = Plan::with_trials(specification, scheme, trials as u64)?;
                let fails = |rng: &mut Stream| {
                    algorithm
                        .decide(plan, &mut source(rng), &())
                        .map(|decision| usize::from(!decision.verdict))
                };
                let failures =
                    trial.run().replicas(runs, fails)?.into_iter().sum::<Result<usize, _>>()?;
                let at = bounded.len() as f64;
                bounded.push((at, plan.error_bound().value(), failures));
                exact.extend(scheme.stride().map(|stride| {
                    (
                        at,
                        bad_visits(&traps.graph, &is_bad, stride, trials)[fatal..].iter().sum(),
                        failures,
                    )
                }));
            }
        }
        trial.frequencies(&format!("{scheme}, against its bound"), AtMost, runs, bounded);
        if !exact.is_empty() {
            trial.frequencies(&format!("{scheme}, against the exact rate"), Equal, runs, exact);
        }
    }

    let (plan, runs, mut misses) =
        (MeanPlan::new(BITS, 0.2, Probability::new(0.1)?, 1)?, trial.scaled(1000), Vec::new());
    for (_, is_bad) in traps.sets(SEEDS / 2) {
        let estimate = |rng: &mut Stream| {
            plan.estimate(|seed| f64::from(is_bad[seed.limbs()[0] as usize]), &mut source(rng), &())
        };
        let means =
            trial.run().replicas(runs, estimate)?.into_iter().collect::<Result<Vec<f64>, _>>()?;
        misses.push((
            misses.len() as f64,
            0.1,
            means.iter().filter(|&mean| (mean - 0.5).abs() >= 0.2).count(),
        ));
    }
    trial.frequencies("means that miss, against the Chernoff bound", AtMost, runs, misses);
    Ok(())
}

fn bits(trial: &mut Trial) -> Outcome {
    let mut source = BitSource::from_rng(trial.run().warm_up_stream());
    for scheme in [Independent, TwoPoint, ClassicalWalk, Walk { stride: 5 }] {
        let mut counts = Vec::new();
        for n in [7, 64, 65, 128, 1001] {
            // Verdicts that are never certain, or that alternate, settle nothing early.
            for error in [
                Fallibility::OneSided { rate: 0.01, certain: true },
                Fallibility::TwoSided { rate: 0.01 },
            ] {
                let (specification, flag) = (Specification::new(n, error)?, AtomicBool::new(false));
                let alternates = matches!(error, Fallibility::TwoSided { .. });
                let algorithm = Algorithm::new(specification, |_: &Seed| {
                    flag.fetch_xor(alternates, Ordering::Relaxed)
                });
                let (plan, before) = (Plan::with_trials(specification, scheme, 49)?, source.used());
                algorithm.decide(plan, &mut source, &())?;
                counts.push((n as f64, plan.bits() as f64, (source.used() - before) as f64));
            }
        }
        trial.computed(&format!("{scheme}, by seed length"), Equal, counts);
    }
    let (plan, before) = (MeanPlan::new(33, 0.1, Probability::new(0.01)?, 2)?, source.used());
    plan.estimate(|_| 0.0, &mut source, &())?;
    trial.computed("a mean", Equal, [(33.0, plan.bits() as f64, (source.used() - before) as f64)]);
    Ok(())
}
