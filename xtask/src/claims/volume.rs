//! Claims of the walks and the volumes in `mc-volume`.

mod estimators;

use std::collections::HashMap;
use std::f64::consts::PI;

use mc_core::finite::FiniteChain;
use mc_core::verify::Relation::{AtLeast, AtMost, Equal};
use mc_core::verify::{Claim, Outcome, Trial};
use mc_core::{Kernel, Stream};
use mc_volume::walk::{BallWalk, Billiard, CoordinateHitAndRun, HitAndRun, Point};
use mc_volume::{Ball, Body, Polytope, Prepared, ln_unit_ball_volume};
use nalgebra::DVector;

use super::Fallible;

/// The distance from its limit that a chain in a body is allowed after the steps that it gets here.
pub(super) const UNMIXED: f64 = 0.001;

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "volume/walks",
            "Each walk in a body comes within 0.001 of the uniform law.",
            walks,
        ),
        Claim::new(
            "volume/nested-ratios",
            "When the radius grows by 2^(1/d), the part of a convex body within it at most doubles.",
            nested_ratios,
        ),
        Claim::new(
            "volume/no-bottleneck",
            "The grid walk in a convex body of diameter D has a gap of at least π²/4D², and that in a dumbbell does not.",
            no_bottleneck,
        ),
        Claim::new(
            "volume/coverage",
            "Intervals by annealing and nested balls hold at most 5 points less often than they say, and those by rejection exactly as often.",
            estimators::coverage,
        ),
        Claim::new(
            "volume/burn-in",
            "Even the shortest annealing forgets its start: it is too high in 45% to 55% of runs.",
            estimators::burn_in,
        ),
        Claim::new(
            "volume/ray-shooting",
            "Intervals by ray shooting hold as often as they say after one round, and at most 5 points less often after more.",
            estimators::ray_shooting,
        ),
    ]
}

/// Where independent chains stand after this many steps, in the user's coordinates.
fn ends(
    trial: &mut Trial,
    body: &Prepared,
    walk: impl Kernel<State = Point> + Sync,
    steps: u64,
) -> Fallible<Vec<DVector<f64>>> {
    let end = |rng: &mut Stream| {
        let mut point = Point::origin(body);
        walk.advance(&mut point, steps, rng);
        body.to_ambient(point.position())
    };
    Ok(trial.run().replicas(trial.scaled(20_000), end)?.into_iter().flatten().collect())
}

fn walks(trial: &mut Trial) -> Outcome {
    let body = Prepared::new(&Polytope::simplex(4)?.into(), &())?;
    let billiard = Billiard::new(&body)?;
    let lanes = trial.run().replicas(trial.scaled(5000), |rng| {
        let mut state = billiard.start();
        billiard.advance(&mut state, 20, rng);
        state.positions().filter_map(|y| body.to_ambient(&y)).collect::<Vec<_>>()
    })?;
    for (name, draws) in [
        ("ball walk", ends(trial, &body, BallWalk::new(&body, 1.5)?, 600)?),
        ("hit-and-run", ends(trial, &body, HitAndRun::new(&body), 200)?),
        ("coordinate hit-and-run", ends(trial, &body, CoordinateHitAndRun::new(&body), 200)?),
        ("billiard", lanes.concat()),
    ] {
        // In the simplex, both of these are uniform on [0, 1].
        let pivot = |f: fn(&DVector<f64>) -> f64| draws.iter().map(f).collect::<Vec<f64>>();
        trial.uniform_within(
            &format!("{name}: law of (1 − x₁)⁴"),
            UNMIXED,
            &pivot(|x| (1.0 - x[0]).powi(4)),
        );
        trial.uniform_within(
            &format!("{name}: law of (Σx)⁴"),
            UNMIXED,
            &pivot(|x| x.sum().powi(4)),
        );
    }
    Ok(())
}

fn nested_ratios(trial: &mut Trial) -> Outcome {
    // The cube cuts six caps off a ball of radius up to √2, and holds all from √3 on.
    let exact = |r: f64| match r {
        ..=1.0 => ln_unit_ball_volume(3).exp() * r.powi(3),
        ..=1.42 => PI * (4.0 * r.powi(3) / 3.0 - 2.0 * (r - 1.0).powi(2) * (2.0 * r + 1.0)),
        _ => 8.0,
    };
    let mut measure = |polytope: Polytope, radii: Vec<f64>| -> Fallible<Vec<(f64, f64, usize)>> {
        let d = polytope.variables();
        let ratio = |outer: f64| {
            let inner = outer / (1.0 / d as f64).exp2();
            let body = Prepared::new(
                &Body::from(polytope.clone()).intersection(&Ball::centred(d, outer)?.into())?,
                &(),
            )?;
            let draws = ends(trial, &body, CoordinateHitAndRun::new(&body), 150)?;
            Ok((outer, inner, draws.iter().filter(|x| x.norm() <= inner).count()))
        };
        radii.into_iter().map(ratio).collect()
    };
    let cube = measure(Polytope::cube(3)?, vec![1.0, 1.1, 1.2, 1.3, 1.4, 1.75])?;
    let simplex = measure(Polytope::simplex(4)?, (1..=6).map(|k| f64::from(k) / 6.0).collect())?;
    let draws = trial.scaled(20_000);
    trial.frequencies_within(
        "ratio in a cube, by radius",
        UNMIXED,
        draws,
        cube.into_iter().map(|(r, inner, hits)| (r, exact(inner) / exact(r), hits)),
    );
    trial.frequencies(
        "ratio in a simplex, by radius",
        AtLeast,
        draws,
        simplex.into_iter().map(|(r, _, hits)| (r, 0.5 - UNMIXED, hits)),
    );
    Ok(())
}

/// The walk that tries one of the four neighbouring cells, among those of a square whose centres are
/// inside. Returns its gap and the diameter of the cells.
fn grid_walk(side: i32, is_inside: impl Fn(f64, f64) -> bool) -> Fallible<(f64, f64)> {
    let centre = |k: i32| f64::from(2 * k + 1) / f64::from(side) - 1.0;
    let cells = (0..side * side)
        .map(|k| (k / side, k % side))
        .filter(|&(x, y)| is_inside(centre(x), centre(y)));
    let cells: Vec<(i32, i32)> = cells.collect();
    let index: HashMap<(i32, i32), usize> = cells.iter().copied().zip(0..).collect();
    let steps = |(i, &(x, y)): (usize, &(i32, i32))| {
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
            .map(|cell| (i, *index.get(&cell).unwrap_or(&i), 0.25))
    };
    let chain = FiniteChain::from_triplets(
        cells.len(),
        &cells.iter().enumerate().flat_map(steps).collect::<Vec<_>>(),
    )?;
    let spans = cells.iter().flat_map(|a| {
        cells.iter().map(move |b| ((a.0 - b.0).abs() + 1).pow(2) + ((a.1 - b.1).abs() + 1).pow(2))
    });
    // Resting half the time keeps the least eigenvalue out of it.
    Ok((
        2.0 * chain.lazy().spectral_gap(1e-12, &())?.value,
        f64::from(spans.max().unwrap_or(0)).sqrt(),
    ))
}

/// The bound is that of Payne and Weinberger for diffusion, which the walk tends to.
fn no_bottleneck(trial: &mut Trial) -> Outcome {
    let gaps = |is_inside: fn(f64, f64) -> bool| {
        let compare = |side: i32| {
            grid_walk(side, is_inside)
                .map(|(gap, diameter)| (f64::from(side), (PI / diameter).powi(2) / 4.0, gap))
        };
        [20, 30, 40, 50, 60].into_iter().map(compare).collect::<Fallible<Vec<_>>>()
    };
    let strip = gaps(|_, y| y.abs() < 0.2)?
        .into_iter()
        .map(|(side, _, gap)| (side, (1.0 - (PI / side).cos()) / 2.0, gap));
    trial.computed("gap in a rectangle, by cells across", Equal, strip);
    trial.computed(
        "gap in an ellipse, by cells across",
        AtLeast,
        gaps(|x, y| x.hypot(2.0 * y) < 1.0)?,
    );
    trial.computed(
        "gap in a triangle, by cells across",
        AtLeast,
        gaps(|x, y| 4.0 * y.abs() < x + 1.0)?,
    );
    let dumbbell = gaps(|x, y| (x.abs() - 0.6).hypot(y) < 0.4 || y.abs() < 0.06)?;
    trial.computed("gap in a dumbbell, by cells across", AtMost, dumbbell);
    Ok(())
}
