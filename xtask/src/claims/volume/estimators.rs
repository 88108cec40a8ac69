//! The intervals of the four estimators of volume.

use std::f64::consts::TAU;

use mc_core::outcome::Shortfall;
use mc_core::verify::Relation::Equal;
use mc_core::verify::{Outcome, Trial};
use mc_core::{Accuracy, Estimate, Run};
use mc_volume::estimator::{Annealing, Estimator, NestedBalls, RayShooting, Rejection};
use mc_volume::{Body, Prepared};
use nalgebra::DMatrix;
use rapidmix_tests::{Known, coverage_suite, cross_vertices, random_zonotope};

use crate::claims::Fallible;
use crate::claims::intervals::{Runs, TELLING_CONFIDENCE};

fn estimate(plan: Result<impl Estimator, Shortfall>, run: &Run) -> Option<Estimate> {
    plan.ok()?.estimate(run).ok()
}

/// Preparation uses no seed, so all runs share one.
fn measure(
    trial: &mut Trial,
    (body, ln_volume): (Body, f64),
    runs: usize,
    method: impl Fn(&Prepared, &Run) -> Option<Estimate> + Sync,
) -> Fallible<Runs> {
    let prepared = Prepared::new(&body, &())?;
    Runs::new(trial, runs, ln_volume, |run| method(&prepared, run))
}

fn with_volume(known: &Known) -> (Body, f64) {
    (known.body(), known.ln_volume)
}

pub(super) fn coverage(trial: &mut Trial) -> Outcome {
    let accuracy = Accuracy::default();
    let confidence = accuracy.confidence();
    for known in &coverage_suite()[..4] {
        measure(trial, with_volume(known), 400, |body, run| {
            estimate(Annealing::new(body, accuracy, run), run)
        })?
        .check_misses(trial, &format!("annealing, {}", known.name), confidence);
    }
    let skewed = Known::simplex(4).skewed(1e4, 1);
    for (known, runs) in [(&Known::simplex(2), 1000), (&skewed, 200), (&Known::cross(5), 80)] {
        measure(trial, with_volume(known), runs, |body, run| {
            estimate(NestedBalls::new(body, accuracy, run), run)
        })?
        .check_misses(trial, &format!("nested balls, {}", known.name), confidence);
    }
    for known in [Known::simplex(2), skewed, Known::cross(3)] {
        let runs = measure(trial, with_volume(&known), 1000, |body, run| {
            estimate(Rejection::new(body, accuracy, run), run)
        })?;
        let label = format!("misses at 95%, rejection, {}", known.name);
        trial.frequencies(&label, Equal, runs.count(), [(0.0, 1.0 - confidence, runs.misses())]);
    }
    Ok(())
}

/// With the loosest request the chains make the fewest flights, so their start weighs most. In a
/// large cube that start, the centre, is far from typical.
pub(super) fn burn_in(trial: &mut Trial) -> Outcome {
    let accuracy = Accuracy::new(1.0, TELLING_CONFIDENCE)?;
    let cube = Known::cube(60);
    let runs = measure(trial, with_volume(&cube), 700, |body, run| {
        estimate(Annealing::new(body, accuracy, run), run)
    })?;
    runs.check_centre(trial, &cube.name);
    runs.check_misses(trial, &cube.name, TELLING_CONFIDENCE);
    Ok(())
}

/// The hull of two regular polygons in planes at right angles, and ln of its volume. It has too many
/// facets to list, and is round enough for rays alone, which makes a run quick.
fn crossed_polygons() -> Fallible<(Body, f64)> {
    const SIDES: usize = 52;
    let step = TAU / SIDES as f64;
    let vertices = DMatrix::from_fn(2 * SIDES, 4, |vertex, axis| {
        let angle = step * vertex as f64;
        f64::from(vertex / SIDES == axis / 2) * [angle.cos(), angle.sin()][axis % 2]
    });
    let area = SIDES as f64 * step.sin() / 2.0;
    Ok((Body::convex_hull(&vertices)?, (area * area / 6.0).ln()))
}

pub(super) fn ray_shooting(trial: &mut Trial) -> Outcome {
    // The loosest request is met by the first round, so no run can stop on a lucky spread.
    let (zonotope, ln_volume) = random_zonotope(5, 16);
    let loosest = Accuracy::new(1.0, TELLING_CONFIDENCE)?;
    let plan = RayShooting::new(&Prepared::new(&zonotope, &())?, loosest, &Run::new(0))?;
    Runs::new(trial, 1800, ln_volume, |run| plan.estimate(run).ok())?.check_misses_within(
        trial,
        "in one round",
        TELLING_CONFIDENCE,
        0.0,
    );

    // The fine request shows a small bias.
    let cross = (Body::convex_hull(&cross_vertices(12))?, Known::cross(12).ln_volume);
    for (name, body, accuracy, runs) in [
        ("two polygons", crossed_polygons()?, Accuracy::new(0.02, TELLING_CONFIDENCE)?, 150),
        ("cross-polytope", cross, Accuracy::default(), 40),
        ("zonotope", random_zonotope(7, 16), Accuracy::default(), 60),
    ] {
        measure(trial, body, runs, |body, run| {
            estimate(RayShooting::new(body, accuracy, run), run)
        })?
        .check_misses(trial, name, accuracy.confidence());
    }
    Ok(())
}
