//! Claims of `mc-coupling`.

use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::finite::FiniteChain;
use mc_core::verify::Relation::{AtLeast, AtMost, Equal};
use mc_core::verify::{Claim, Conformance, Outcome, Trial};
use mc_core::{Enumerable, Kernel, RandomMap, Stream};
use mc_coupling::{
    CouplingError, Curves, Hypercube, Lagged, Maximal, MeetingTimes, Monotone, Sandwich,
    SharedNoise, check_marginals, perfect_sample,
};
use rand::{Rng, RngExt};

const MAX_STEPS: u64 = 1 << 30;

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "coupling/marginals",
            "In shared-noise and maximal couplings, each copy alone is the chain.",
            marginals,
        ),
        Claim::new(
            "coupling/inequality",
            "Total variation is at most the chance that coupled copies are apart, if one starts stationary.",
            inequality,
        ),
        Claim::new(
            "coupling/lag",
            "The mean of ⌈(τ − L − t)/L⌉₊ bounds the total variation, and on a winning streak equals it.",
            lag,
        ),
        Claim::new(
            "coupling/from-the-past",
            "Coupling from the past draws from exactly the stationary law.",
            |trial| check_perfection(trial, |rng| perfect_sample(&Sandwich(Queue), MAX_STEPS, rng)),
        ),
        Claim::new(
            "hypercube/conformance",
            "The walk is uniform, has its exact curves, and mixes in ⌈n ln(n/ε)⌉ steps.",
            conformance,
        ),
        Claim::new(
            "hypercube/tail",
            "Coupled copies are apart as often as the exact formulas say, and at most n·exp(−t/n).",
            tail,
        ),
        Claim::new(
            "hypercube/cutoff",
            "At t = ½n ln n + cn, the total variation tends to erf(exp(−c)/√8).",
            cutoff,
        ),
    ]
}

/// A queue of at most four, where two arrive for every three that are served.
pub(crate) struct Queue;

impl Kernel for Queue {
    type State = u32;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, length: &mut u32, rng: &mut R) {
        self.apply(length, &self.noise(rng));
    }
}

impl RandomMap for Queue {
    type Noise = bool;

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> bool {
        rng.random_bool(0.4)
    }

    fn apply(&self, length: &mut u32, &arrives: &bool) {
        *length = if arrives { (*length + 1).min(4) } else { length.saturating_sub(1) };
    }
}

impl Enumerable for Queue {
    fn transitions(&self, length: &u32) -> Vec<(u32, f64)> {
        vec![((length + 1).min(4), 0.4), (length.saturating_sub(1), 0.6)]
    }
}

impl Monotone for Queue {
    fn extremes(&self) -> [u32; 2] {
        [0, 4]
    }
}

/// Copies of the queue meet only at its ends, so any shortcut in a sampler shows.
pub(crate) fn check_perfection(
    trial: &mut Trial,
    sampler: impl Fn(&mut Stream) -> Result<u32, CouplingError> + Sync,
) -> Outcome {
    let space = FiniteChain::enumerate(&Queue, [0], 5)?;
    let draws = trial.run().replicas(trial.scaled(400_000), sampler)?;
    let law = space.states.into_iter().zip(space.chain.stationary(&())?);
    trial.law(
        "frequency by stationary probability",
        law,
        draws.into_iter().collect::<Result<_, _>>()?,
    );
    Ok(())
}

fn marginals(trial: &mut Trial) -> Outcome {
    let cube = Hypercube::new(3)?;
    let rng = &mut trial.run().warm_up_stream();
    let corners: Vec<_> = (0..6).map(|_| (cube.uniform(rng), cube.uniform(rng))).collect();
    check_marginals(trial, &SharedNoise(cube), &corners)?;
    check_marginals(trial, &Maximal(Queue), &[(0, 1), (0, 2), (1, 3), (2, 4), (3, 4), (4, 0)])
}

fn inequality(trial: &mut Trial) -> Outcome {
    let (space, pairs) = (FiniteChain::enumerate(&Queue, [4], 5)?, trial.scaled(100_000));
    let exact: Vec<(u64, f64)> =
        (0..25).zip(space.chain.distances_from(0, TotalVariation, &())?).collect();
    let starts =
        |rng: &mut Stream| (4, perfect_sample(&Sandwich(Queue), MAX_STEPS, rng).unwrap_or(4));
    let times = MeetingTimes::sample(&Maximal(Queue), starts, pairs, MAX_STEPS, &trial.run())?;
    let apart = exact.iter().map(|&(t, distance)| (t as f64, distance, times.apart_after(t)));
    trial.frequencies("chance to be apart against distance, by steps", AtLeast, pairs, apart);
    Ok(())
}

/// The wins in a row, counted up to [`Streak::LONGEST`]. Copies with the same luck meet within that
/// many steps, and no coupling could make them meet sooner.
struct Streak;

impl Streak {
    const LONGEST: u64 = 8;
    const WIN: f64 = 0.8;
}

impl Kernel for Streak {
    type State = u64;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, wins: &mut u64, rng: &mut R) {
        self.apply(wins, &self.noise(rng));
    }
}

impl RandomMap for Streak {
    type Noise = bool;

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> bool {
        rng.random_bool(Self::WIN)
    }

    fn apply(&self, wins: &mut u64, &is_won: &bool) {
        *wins = if is_won { (*wins + 1).min(Self::LONGEST) } else { 0 };
    }
}

fn lag(trial: &mut Trial) -> Outcome {
    let pairs = trial.scaled(100_000);
    // After t steps from the longest streak n, that has mass pᵗ in place of pⁿ, and no other has too much.
    let distance = |t: u64| Streak::WIN.powf(t as f64) - Streak::WIN.powf(Streak::LONGEST as f64);
    for lag in [1, 3, 8] {
        let times = Lagged::new(&SharedNoise(Streak), |_| Streak::LONGEST, lag, Streak::LONGEST)?
            .meeting_times(pairs, &trial.run())?;
        let most = Streak::LONGEST.div_ceil(lag) as f64;
        let compare =
            |t: u64| (t as f64, distance(t) / most, times.distance_bound(t).mean() / most);
        let label = format!("bound ÷ {most} at lag {lag}, by steps");
        trial.means(&label, Equal, pairs, (0..=Streak::LONGEST).map(compare));
    }
    Ok(())
}

fn conformance(trial: &mut Trial) -> Outcome {
    let cube = Hypercube::new(7)?;
    let kit = Conformance::new(&cube, [cube.zeros()])?;
    kit.steps_follow_transitions(trial)?;
    kit.is_stationary(trial, |_| 1.0)?;
    let steps = cube.contraction().mixing_time(0.01)?;
    kit.mixes_within(trial, TotalVariation, 0.01, steps)?;
    kit.mixes_within(trial, RelativePointwise, 0.01_f64.exp_m1(), steps)?;
    for distance in [TotalVariation, RelativePointwise] {
        let formula = |at: Curves| {
            if distance == TotalVariation { at.total_variation } else { at.relative_pointwise }
        };
        let both = cube.curves().map(formula).zip(kit.space().chain.worst_distances(
            distance,
            1,
            50,
            &(),
        )?);
        trial.computed(
            &format!("{distance} by steps"),
            Equal,
            (0..).zip(both).map(|(t, (a, b))| (f64::from(t), a, b)),
        );
    }
    Ok(())
}

fn tail(trial: &mut Trial) -> Outcome {
    let (cube, pairs) = (Hypercube::new(64)?, trial.scaled(100_000));
    let curves: Vec<(u64, Curves)> = (0..700).zip(cube.curves()).step_by(20).collect();
    let coupling = SharedNoise(cube);
    let opposite = MeetingTimes::sample(
        &coupling,
        |_| (cube.zeros(), cube.ones()),
        pairs,
        MAX_STEPS,
        &trial.run(),
    )?;
    let uniform = MeetingTimes::sample(
        &coupling,
        |rng| (cube.zeros(), cube.uniform(rng)),
        pairs,
        MAX_STEPS,
        &trial.run(),
    )?;
    let mut compare =
        |label, relation, times: &MeetingTimes, theory: &dyn Fn(u64, &Curves) -> f64| {
            let events =
                curves.iter().map(|(t, at)| (*t as f64, theory(*t, at), times.apart_after(*t)));
            trial.frequencies(label, relation, pairs, events);
        };
    compare("apart from opposite corners, by steps", Equal, &opposite, &|_, at| {
        at.apart_from_opposite
    });
    compare("apart from a uniform corner, by steps", Equal, &uniform, &|_, at| {
        at.apart_from_uniform
    });
    compare("apart against the contraction bound, by steps", AtMost, &opposite, &|t, _| {
        cube.contraction().distance_bound(t)
    });
    Ok(())
}

fn cutoff(trial: &mut Trial) -> Outcome {
    const N: usize = 512;
    let (cube, n, paths) = (Hypercube::new(N)?, N as f64, trial.scaled(20_000));
    let (first, stride, count) = ((n * (n.ln() / 2.0 - 2.0)) as usize, N / 4, 21);
    let window = |k: usize| ((first + k * stride) as f64 / n) - n.ln() / 2.0;
    let curves: Vec<Curves> = cube.curves().skip(first).step_by(stride).take(count).collect();

    // The distance is attained on the weights that are likelier now than in equilibrium.
    let equilibrium = cube.curves().nth(40 * N).ok_or("the curves ended")?.weights;
    let weights = trial.run().replicas(paths, |rng| {
        let mut corner = cube.zeros();
        let weight_after = |k| {
            cube.advance(&mut corner, if k == 0 { first } else { stride } as u64, rng);
            corner.weight()
        };
        (0..count).map(weight_after).collect::<Vec<usize>>()
    })?;
    let witness = |(k, at): (usize, &Curves)| {
        let is_likelier = |&w: &usize| at.weights[w] > equilibrium[w];
        let at_rest: f64 = (0..=N).filter(is_likelier).map(|w| equilibrium[w]).sum();
        (
            window(k),
            at_rest + at.total_variation,
            weights.iter().map(|path| path[k]).filter(is_likelier).count(),
        )
    };
    trial.frequencies(
        "chance of the telling weights, by c",
        Equal,
        paths,
        curves.iter().enumerate().map(witness),
    );

    // The limit is approached at the rate of the central limit theorem.
    let limit = |k: usize| statrs::function::erf::erf((-window(k)).exp() / 8_f64.sqrt());
    for (relation, sign, side) in [(AtLeast, -1.0, "below"), (AtMost, 1.0, "above")] {
        let compare = |(k, at): (usize, &Curves)| {
            (window(k), limit(k) + sign * 0.5 / n.sqrt(), at.total_variation)
        };
        trial.computed(
            &format!("total variation by c, limit ± 1/2√n from {side}"),
            relation,
            curves.iter().enumerate().map(compare),
        );
    }
    Ok(())
}
