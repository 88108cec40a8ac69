//! Hamiltonian Monte Carlo in a polytope: leapfrog steps whose drifts reflect off the facets (Afshar and
//! Domke, 2015; Chalkis, Fisikopoulos, Papachristou and Tsigaridas, 2021, arXiv:2102.13068).
//!
//! Each part keeps volume and is reversible, so a Metropolis test on the energy makes it exact.

use faer::Mat;
use mc_core::chains::{Chains, Listener, Model, Report};
use mc_core::outcome::Shortfall;
use mc_core::{Cancelled, Kernel, Run, Work};
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::adaptive::{Adaptive, Dense, PATIENCE, Walk, window};
use super::flight::{FIRST_DURATION, max_reflections, random_duration, reflect};
use crate::Prepared;
use crate::algebra::dense::{add_scaled, dot, multiply, project};
use crate::algebra::gaussian::gaussian;
use crate::prepare::Potential;

/// The most rows for which the products of the normals are kept, which then take 128 MiB.
const MAX_GRAM: usize = 4096;
/// A drift listens for a cancellation each time that it has made this many reflections.
const LONG_DRIFT: usize = 32;
/// A flight must end with this much slack, so that it is inside in the user's coordinates too.
const CLEARANCE: f64 = 1e-9;

/// The step size to try first. Leapfrog is stable up to 2 on a standard Gaussian, but facets cost accuracy.
const FIRST_STEP_SIZE: f64 = 0.5;
/// Below this step size, rejections have some cause that shorter steps do not mend.
const MIN_STEP_SIZE: f64 = 1e-4;
/// The flights that measure the rate of rejection, to within about 0.05.
const TRIAL_FLIGHTS: usize = 64;
/// The rate that is good enough. The best is near 0.35 (Beskos et al., 2013, arXiv:1001.4460).
const MAX_REJECTION_RATE: f64 = 0.25;
/// The factor that shortens the step, and a stronger one for when most flights are rejected.
const SHORTENING: f64 = 0.7;
const STRONG_SHORTENING: f64 = 0.4;
const HIGH_REJECTION_RATE: f64 = 0.7;

/// The walk for a quadratic energy on a polytope. A step is one flight.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Hamiltonian {
    #[serde(with = "crate::algebra::serial::matrix")]
    normals: Mat<f64>,
    #[serde(with = "crate::algebra::serial::optional_matrix")]
    gram: Option<Mat<f64>>,
    potential: Potential,
    /// The normals times the gradient, if that is the same everywhere.
    steady_pull: Option<Vec<f64>>,
    tuning: Tuning,
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tuning {
    /// The mean duration of a flight.
    duration: f64,
    /// The longest step of the leapfrog integrator.
    step_size: f64,
}

/// A point, with the slack of each row.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Position {
    point: Vec<f64>,
    slack: Vec<f64>,
}

/// A flight under way.
struct Particle {
    position: Position,
    velocity: Vec<f64>,
    /// The speed at which each slack falls.
    speed: Vec<f64>,
    work: Work,
}

impl Hamiltonian {
    pub(crate) fn new(body: &Prepared, potential: Potential) -> Self {
        let normals = body.region.normals.clone();
        let gram = (normals.ncols() <= MAX_GRAM).then(|| {
            let mut gram = Mat::zeros(normals.ncols(), normals.ncols());
            multiply(gram.as_mut(), normals.transpose(), normals.as_ref());
            gram
        });
        let steady_pull =
            potential.curvature.is_none().then(|| project(&normals, &potential.slope));
        let tuning = Tuning { duration: FIRST_DURATION, step_size: FIRST_STEP_SIZE };
        Self { normals, gram, potential, steady_pull, tuning }
    }

    fn fly<R: Rng + ?Sized>(
        &self,
        position: &mut Position,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        let (d, m) = self.normals.shape();
        let velocity = gaussian(d, rng);
        let duration = random_duration(self.tuning.duration, rng);
        let speed = project(&self.normals, &velocity);
        let work = Work::nanoseconds((d * (m + 20)) as f64);
        let mut particle = Particle { position: position.clone(), velocity, speed, work };
        let rise = self.integrate(&mut particle, duration, listener)?;

        let end = self.position_of(particle.position.point);
        let is_accepted = rise.is_some_and(|rise| rise < rng.sample::<f64, _>(Exp1))
            && end.slack.iter().all(|&slack| slack > CLEARANCE);
        if is_accepted {
            *position = end;
        }
        listener.after(particle.work)?;
        Ok(Report::of_proposal(is_accepted, particle.work))
    }

    fn position_of(&self, point: Vec<f64>) -> Position {
        let slack = project(&self.normals, &point).iter().map(|height| 1.0 - height).collect();
        Position { point, slack }
    }

    fn energy(
        &self,
        Particle { position: Position { point, .. }, velocity, .. }: &Particle,
    ) -> f64 {
        self.potential.energy(point, &self.potential.gradient(point))
            + dot(velocity, velocity) / 2.0
    }

    /// The rise in energy, unless a corner was too sharp to leave.
    fn integrate(
        &self,
        particle: &mut Particle,
        duration: f64,
        listener: &mut Listener,
    ) -> Result<Option<f64>, Cancelled> {
        let (d, m) = self.normals.shape();
        let steps = (duration / self.tuning.step_size).ceil() as usize;
        let step_size = duration / steps as f64;
        let before = self.energy(particle);
        self.kick(particle, step_size / 2.0);
        for step in 1..=steps {
            let Some(segments) = self.drift(particle, step_size, listener)? else {
                return Ok(None);
            };
            let drift_work = Work::nanoseconds((segments * (2 * m + d + 40)) as f64);
            particle.work += drift_work;
            self.kick(particle, if step < steps { step_size } else { step_size / 2.0 });
            listener.after(drift_work + self.kick_work())?;
        }
        Ok(Some(self.energy(particle) - before))
    }

    /// Lets the force act for a time.
    fn kick(&self, particle: &mut Particle, time: f64) {
        let gradient = self.potential.gradient(&particle.position.point);
        add_scaled(&mut particle.velocity, -time, &gradient);
        if let Some(pull) = &self.steady_pull {
            add_scaled(&mut particle.speed, -time, pull);
        } else {
            particle.speed = project(&self.normals, &particle.velocity);
            particle.work += self.kick_work();
        }
    }

    /// The cost of a kick by a force that varies, which takes two matrix products.
    fn kick_work(&self) -> Work {
        let (d, m) = self.normals.shape();
        Work::nanoseconds(0.4 * (d * (d + m)) as f64)
    }

    /// Flies straight for a time, and returns the number of segments.
    fn drift(
        &self,
        Particle { position: Position { point, slack }, velocity, speed, .. }: &mut Particle,
        mut left: f64,
        listener: &mut Listener,
    ) -> Result<Option<usize>, Cancelled> {
        for segments in 1..max_reflections(point.len()) {
            if segments.is_multiple_of(LONG_DRIFT) {
                listener.now()?;
            }
            let (time, facet) = first_facet(slack, speed, left);
            add_scaled(point, time, velocity);
            add_scaled(slack, -time, speed);
            let Some(facet) = facet else { return Ok(Some(segments)) };
            let normal = self.normals.col_as_slice(facet);
            let impulse = reflect(velocity, normal, speed[facet]);
            match &self.gram {
                Some(gram) => add_scaled(speed, impulse, gram.col_as_slice(facet)),
                None => add_scaled(speed, impulse, &project(&self.normals, normal)),
            }
            left -= time;
        }
        Ok(None)
    }
}

/// The time to the first facet, and that facet, or else the limit.
fn first_facet(slack: &[f64], speed: &[f64], limit: f64) -> (f64, Option<usize>) {
    /// Few rows are nearer than all before them, so this many are ruled out at once, without a branch.
    const GROUP: usize = 8;
    let mut time = limit;
    let mut facet = None;
    for (group, (slack, speed)) in slack.chunks(GROUP).zip(speed.chunks(GROUP)).enumerate() {
        if let (Ok(slack), Ok(speed)) =
            (<&[f64; GROUP]>::try_from(slack), <&[f64; GROUP]>::try_from(speed))
            && !(0..GROUP).fold(false, |any, i| any | (slack[i] < time * speed[i]))
        {
            continue;
        }
        for (i, (slack, speed)) in slack.iter().zip(speed).enumerate() {
            if slack.max(0.0) < time * speed {
                time = slack.max(0.0) / speed;
                facet = Some(GROUP * group + i);
            }
        }
    }
    (time, facet)
}

impl Kernel for Hamiltonian {
    type State = Position;
    type Info = Report;

    fn step<R: Rng + ?Sized>(&self, position: &mut Position, rng: &mut R) -> Report {
        self.fly(position, &mut Listener::new(&()), rng).expect("nothing cancels")
    }
}

impl Model for Hamiltonian {
    const PATIENCE: f64 = PATIENCE;

    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> Position {
        self.position_of(vec![0.0; self.normals.nrows()])
    }

    fn record(&self, position: &Position, values: &mut Vec<f64>) {
        values.extend(&position.point);
    }

    fn try_advance<R: Rng + ?Sized>(
        &self,
        position: &mut Position,
        flights: u64,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        (0..flights).map(|_| self.fly(position, listener, rng)).sum()
    }
}

impl Adaptive for Hamiltonian {
    const NAME: Walk = Walk::Hamiltonian;

    type Tuning = Tuning;

    fn tuning(&self) -> Tuning {
        self.tuning
    }

    fn retune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
    }

    fn duration_mut(&mut self) -> Option<&mut f64> {
        Some(&mut self.tuning.duration)
    }

    /// Shortens the step until few flights are rejected.
    fn tune_step_size(chains: &mut Chains<Self>, run: &Run) -> Result<(), Shortfall> {
        while chains.model().tuning.step_size > MIN_STEP_SIZE {
            let (_, report) = window(chains, TRIAL_FLIGHTS, run)?;
            chains.model_mut().tuning.step_size *= match report.rejection_rate() {
                ..MAX_REJECTION_RATE => break,
                ..=HIGH_REJECTION_RATE => SHORTENING,
                _ => STRONG_SHORTENING,
            };
        }
        Ok(())
    }
}

impl Dense for Hamiltonian {
    /// Propagation has rounded the polytope for this law, so only a gross misfit is looked for.
    const ROUNDING_DRAWS: usize = 1;

    fn state_at(&self, point: &[f64]) -> Position {
        self.position_of(point.into())
    }
}
