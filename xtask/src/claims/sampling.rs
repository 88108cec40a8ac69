//! Claims of the sampler in `mc-volume`.

use mc_core::verify::{Claim, Outcome, Trial};
use mc_core::{Run, Stream};
use mc_volume::sample::{SampleError, Sampler, Target};
use mc_volume::{Ball, Body};
use rand::Rng;
use rapidmix_tests::{Known, cross_vertices, orthant};
use statrs::distribution::{Beta, ContinuousCDF, Exp, Normal};

use super::Fallible;
use super::diagnostics::check_standard_errors;
use super::volume::UNMIXED;

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "sampling/marginals",
            "For each target and each walk, a variable is within 0.001 of its exact law.",
            marginals,
        ),
        Claim::new(
            "sampling/moments",
            "In a default run, standard errors hold at most 5 points less often than for a normal variable, and are under 30% too large.",
            moments,
        ),
    ]
}

/// A body and a target, with the distribution function of the first variable and the range of that.
struct Case {
    name: &'static str,
    body: Body,
    target: Target,
    cdf: Box<dyn Fn(f64) -> f64>,
    range: [f64; 2],
}

fn cases() -> Fallible<Vec<Case>> {
    let case = |name, body, target, cdf, range| Case { name, body, target, cdf, range };
    let beta = |a, b, [low, high]: [f64; 2]| {
        Beta::new(a, b)
            .map(|law| Box::new(move |x: f64| law.cdf(((x - low) / (high - low)).clamp(0.0, 1.0))))
    };
    let (normal, exponential) = (Normal::new(-1.0, 2.0)?, Exp::new(3.0)?);
    let tail = move |x: f64| 1.0 - normal.sf(x) / normal.sf(0.0);
    let (simplex, unit, wide) = (Known::simplex(5).body(), [0.0, 1.0], [-1.0, 1.0]);
    let dirichlet = Target::from_log_density(|x| x.iter().map(|x| 2.0 * x.ln()).sum());
    let tilted = |x: f64| ((-2.0 * x).exp() - 2_f64.exp()) / (-2.0 * 2_f64.sinh());
    Ok(vec![
        case(
            "uniform on a simplex",
            simplex.clone(),
            Target::uniform(),
            beta(1.0, 5.0, unit)? as Box<dyn Fn(f64) -> f64>,
            unit,
        ),
        case(
            "uniform on a ball",
            Ball::centred(4, 1.0)?.into(),
            Target::uniform(),
            beta(2.5, 2.5, wide)?,
            wide,
        ),
        case(
            "uniform on a hull",
            Body::convex_hull(&cross_vertices(12))?,
            Target::uniform(),
            Box::new(|x| 0.5 + x.signum() * (1.0 - (1.0 - x.abs()).powi(12)) / 2.0),
            wide,
        ),
        case(
            "Gaussian on an orthant",
            orthant(4),
            Target::gaussian(vec![-1.0; 4], vec![2.0; 4])?,
            Box::new(tail),
            [0.0, 20.0],
        ),
        case(
            "exponential on an orthant",
            orthant(4),
            Target::exponential(vec![3.0; 4])?,
            Box::new(move |x| exponential.cdf(x)),
            [0.0, 15.0],
        ),
        case(
            "exponential on a segment",
            Ball::centred(1, 1.0)?.into(),
            Target::exponential(vec![2.0])?,
            Box::new(tilted),
            wide,
        ),
        case("Dirichlet, as a closure", simplex, dirichlet, beta(3.0, 13.0, unit)?, unit),
    ])
}

fn marginals(trial: &mut Trial) -> Outcome {
    /// Draws this far apart are independent for all that a test can see.
    const THINNING: usize = 12;
    for Case { name, body, target, cdf, .. } in cases()? {
        let samples = Sampler::new(&body, &target, 4, &trial.run())?
            .draws(THINNING * trial.scaled(2500), &trial.run())?;
        trial.uniform_within(
            name,
            UNMIXED,
            &samples.variable(0).into_iter().step_by(THINNING).map(cdf).collect::<Vec<_>>(),
        );
    }
    Ok(())
}

fn moments(trial: &mut Trial) -> Outcome {
    const CELLS: u32 = 20_000;
    let mut all = Vec::new();
    for Case { name, body, target, cdf, range: [low, high] } in cases()? {
        let edge = |cell: f64| low + (high - low) * cell / f64::from(CELLS);
        let moment = |power: i32| {
            (0..CELLS)
                .map(f64::from)
                .map(|cell| {
                    edge(cell + 0.5).powi(power) * (cdf(edge(cell + 1.0)) - cdf(edge(cell)))
                })
                .sum::<f64>()
        };
        let (mean, sd) = (moment(1), (moment(2) - moment(1).powi(2)).sqrt());
        let errors = |rng: &mut Stream| {
            let run = Run::new(rng.next_u64());
            let found = Sampler::new(&body, &target, 4, &run)?.until(1000.0, &run)?.summaries()[0];
            Ok::<_, SampleError>([
                (found.mean - mean) / found.mcse_mean,
                (found.sd - sd) / found.mcse_sd,
            ])
        };
        let errors = trial.run().replicas(trial.scaled(25), errors)?;
        let errors = errors.into_iter().collect::<Result<Vec<_>, _>>()?;
        check_standard_errors(trial, name, &errors);
        all.extend(errors);
    }
    check_standard_errors(trial, "all targets", &all);
    Ok(())
}
