//! Hamiltonian Monte Carlo in a polytope: leapfrog steps whose drifts reflect off the facets.
//!
//! Each part keeps volume and is reversible, so a Metropolis test on the energy makes it exact.

use faer::Mat;
use mc_core::{Cancelled, Stream};
use rand::RngExt;
use rand_distr::Exp1;

use super::walker::{Listener, Track, Tuning};
use crate::algebra::dense::{add_scaled, dot, multiply, project};
use crate::prepare::Potential;
use crate::walk::gaussian;

/// The most rows for which the products of the normals are kept.
const MAX_GRAM: usize = 4096;
/// A drift listens for a cancellation each time that it has made this many reflections.
const LONG_DRIFT: usize = 32;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Hamiltonian {
    #[serde(with = "crate::algebra::serial::matrix")]
    normals: Mat<f64>,
    #[serde(with = "crate::algebra::serial::optional_matrix")]
    gram: Option<Mat<f64>>,
    potential: Potential,
    /// The normals times the force, if that is the same everywhere.
    steady_pull: Option<Vec<f64>>,
}

/// A position and a velocity, with the slack of each row and the speed at which it falls.
struct Phase {
    point: Vec<f64>,
    velocity: Vec<f64>,
    slack: Vec<f64>,
    speed: Vec<f64>,
}

impl Hamiltonian {
    pub(super) fn new(normals: &Mat<f64>, potential: Potential) -> Self {
        let gram = (normals.ncols() <= MAX_GRAM).then(|| {
            let mut gram = Mat::zeros(normals.ncols(), normals.ncols());
            multiply(gram.as_mut(), normals.transpose(), normals.as_ref());
            gram
        });
        let steady_pull = potential.curvature.is_none().then(|| project(normals, &potential.slope));
        Self { normals: normals.clone(), gram, potential, steady_pull }
    }

    pub(super) fn run(
        &self,
        start: &[f64],
        steps: usize,
        Tuning { length, flights, leap }: Tuning,
        listener: &mut Listener,
        rng: &mut Stream,
    ) -> Result<Track, Cancelled> {
        let (mut point, mut track) = (start.to_vec(), Track::new(start.len(), steps));
        let mut slack = self.slacks(&point);
        for step in (0..steps * flights).map(|flight| flight / flights) {
            let (velocity, duration) =
                (gaussian(point.len(), rng), length * rng.random_range(0.5..1.5));
            let leaps = (duration / leap).ceil();
            let mut phase = Phase {
                point: point.clone(),
                speed: project(&self.normals, &velocity),
                velocity,
                slack: slack.clone(),
            };
            let rise = self.integrate(
                &mut phase,
                duration / leaps,
                leaps as usize,
                &mut track.work,
                listener,
            )?;
            let new_slack = self.slacks(&phase.point);
            if rise.is_some_and(|rise| rise < rng.sample::<f64, _>(Exp1))
                && new_slack.iter().all(|&slack| slack > 1e-9)
            {
                (point, slack) = (phase.point, new_slack);
            } else {
                track.rejections += 1;
            }
            track.positions.col_as_slice_mut(step).copy_from_slice(&point);
        }
        Ok(track)
    }

    fn slacks(&self, point: &[f64]) -> Vec<f64> {
        project(&self.normals, point).iter().map(|height| 1.0 - height).collect()
    }

    /// The rise in energy, unless a corner was too sharp to leave.
    fn integrate(
        &self,
        phase: &mut Phase,
        leap: f64,
        leaps: usize,
        work: &mut f64,
        listener: &mut Listener,
    ) -> Result<Option<f64>, Cancelled> {
        let energy = |phase: &Phase| {
            self.potential.energy(&phase.point, &self.potential.gradient(&phase.point))
                + dot(&phase.velocity, &phase.velocity) / 2.0
        };
        let (before, (d, m)) = (energy(phase), self.normals.shape());
        *work += (d * (m + 20)) as f64;
        for done in 0..=leaps {
            let (kick, gradient) = (
                if done % leaps == 0 { -leap / 2.0 } else { -leap },
                self.potential.gradient(&phase.point),
            );
            add_scaled(&mut phase.velocity, kick, &gradient);
            match &self.steady_pull {
                Some(pull) => add_scaled(&mut phase.speed, kick, pull),
                None => {
                    (phase.speed, *work) = (
                        project(&self.normals, &phase.velocity),
                        *work + 0.4 * (d * (d + m)) as f64,
                    )
                }
            }
            if done < leaps {
                let Some(segments) = self.drift(phase, leap, listener)? else { return Ok(None) };
                *work += (segments * (2 * m + d + 40)) as f64;
                listener.check(*work)?;
            }
        }
        Ok(Some(energy(phase) - before))
    }

    /// Flies straight for a time, and returns the number of segments.
    fn drift(
        &self,
        Phase { point, velocity, slack, speed }: &mut Phase,
        mut left: f64,
        listener: &Listener,
    ) -> Result<Option<usize>, Cancelled> {
        for segments in 1..1000 * (point.len() + 100) {
            if segments.is_multiple_of(LONG_DRIFT) {
                listener.check_now()?;
            }
            let (mut time, mut facet) = (left, None);
            for (i, (slack, speed)) in slack.iter().zip(&*speed).enumerate() {
                if slack.max(0.0) < time * speed {
                    (time, facet) = (slack.max(0.0) / speed, Some(i));
                }
            }
            add_scaled(point, time, velocity);
            add_scaled(slack, -time, speed);
            let Some(facet) = facet else { return Ok(Some(segments)) };
            let normal = self.normals.col_as_slice(facet);
            let impulse = -2.0 * speed[facet] / dot(normal, normal);
            add_scaled(velocity, impulse, normal);
            match &self.gram {
                Some(gram) => add_scaled(speed, impulse, gram.col_as_slice(facet)),
                None => add_scaled(speed, impulse, &project(&self.normals, normal)),
            }
            left -= time;
        }
        Ok(None)
    }
}
