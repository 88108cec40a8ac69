//! The Rust names that the manual of version 0.1.0 shows still work. `manual.rs` runs its commands.

#![allow(unused_imports, reason = "that these compile is the test")]

use std::error::Error;
use std::path::Path;

use mc_amplify::algorithms::{is_prime, miller_rabin, polynomial_identity};
use mc_amplify::{BitSource, MeanPlan, Range};
use mc_colorings::{JerrumCount, sample_by_counting};
use mc_core::cluster::{Cluster, Worker};
use mc_core::finite::FiniteChain;
use mc_core::verify::{Claim, Conformance, Relation, Suite, Trial};
use mc_core::{
    Accuracy, Enumerable, Kernel, Metropolis, Observer, Plan, RandomMap, Run, diagnostics,
    distance, product, self_reducible, stream,
};
use mc_coupling::{
    BoundingChain, Contraction, Coupling, Hypercube, Lagged, Maximal, MeetingTimes, Monotone,
    Sandwich, SharedNoise, check_marginals, perfect_sample,
};
use mc_volume::sample::{Sampler, Target};
use mc_volume::walk::{BallWalk, Billiard, CoordinateHitAndRun, HitAndRun};
use mc_volume::{Ball, Body, Number, Polytope, Prepared, VolumeMethod};
use nalgebra::{DMatrix, DVector};

#[test]
fn bodies_are_built_as_the_manual_showed() -> Result<(), Box<dyn Error>> {
    let (identity, ones) = (DMatrix::identity(2, 2), DVector::repeat(2, 1.0));
    let mut corner = Polytope::whole_space(2)?;
    corner.constrain(
        [(0, Number::exact(1.0)), (1, 1.0.into())],
        mc_volume::Relation::AtLeast,
        0.0.into(),
    )?;
    let diagonal = DMatrix::from_row_slice(1, 2, &[1.0, -1.0]);
    let points = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|point| point.map(Number::from).to_vec());
    let disc = |x: &[f64]| x[0].hypot(x[1]) <= 1.0;
    let bodies: [(Body, usize); 13] = [
        (Polytope::new(&identity, &ones)?.intersection(&corner)?.into(), 2),
        (Polytope::cube(2)?.with_equalities(&diagonal, &DVector::zeros(1))?.into(), 1),
        (Polytope::simplex(3)?.into(), 3),
        (Polytope::cross_polytope(3)?.into(), 3),
        (Polytope::birkhoff(3)?.into(), 4),
        (Polytope::birkhoff_free(3)?.into(), 4),
        (Body::convex_hull(&identity)?, 1),
        (Body::from_generators(2, &points, &[])?, 2),
        (Body::zonotope(&ones, &identity)?, 2),
        (Ball::new(ones.clone(), 1.0)?.into(), 2),
        (Body::ellipsoid(&ones, &identity)?.affine_image(&identity, &ones)?, 2),
        (Body::from_membership(disc, Ball::centred(2, 0.5)?, Ball::centred(2, 2.0)?)?, 2),
        (Body::from(Polytope::cube(2)?).product(&Polytope::cube(1)?.into())?, 3),
    ];
    for (body, dimension) in bodies {
        assert_eq!(Prepared::new(&body, &())?.dimension(), dimension);
    }
    Ok(())
}

#[test]
fn a_model_is_measured_and_sampled_as_the_manual_showed() -> Result<(), Box<dyn Error>> {
    let body = mc_formats::read_model(Path::new("data/models/fermentation.json"))?.body()?;
    let run = Run::new(1);
    let found = mc_volume::volume(&body, VolumeMethod::Auto, Accuracy::default(), &run)?;
    assert_eq!(found.setting.dimension, 3);

    let targets = [
        Target::uniform(),
        Target::gaussian(vec![1.0; 6], vec![9.0; 6])?,
        Target::correlated_gaussian(&DVector::zeros(6), &(DMatrix::identity(6, 6) * 81.0))?,
        Target::exponential(vec![0.1; 6])?,
        Target::from_log_density(|x| -0.1 * x[0]),
    ];
    for target in targets {
        let mut sampler = Sampler::new(&body, &target, 4, &run)?;
        assert!(sampler.until(400.0, &run)?.summaries()[0].ess_bulk >= 400.0);
        assert_eq!(sampler.draws(10, &run)?.chain(3).count(), 10);
    }
    assert!(!mc_volume::PLANS.is_empty() && !mc_colorings::PLANS.is_empty());
    Ok(())
}

#[test]
fn a_perfect_sample_is_drawn_as_the_manual_showed() -> Result<(), Box<dyn Error>> {
    let corner = perfect_sample(&Sandwich(Hypercube::new(8)?), 1 << 20, &mut stream(1, 0))?;
    assert!(corner.weight() <= 8);
    Ok(())
}
