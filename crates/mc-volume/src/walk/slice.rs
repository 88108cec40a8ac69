//! Slice sampling along each axis in turn (Neal, 2003, doi:10.1214/aos/1056562461). It needs only
//! membership and values of the density.

use faer::Mat;
use mc_core::chains::{Chains, Listener, Model, Report};
use mc_core::outcome::{Cause, Phase, Shortfall};
use mc_core::{Cancelled, Kernel, Run, Work};
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::adaptive::{Adaptive, BURN_IN, Dense, PATIENCE, Walk, window};
use super::density::Density;
use super::point::{Line, Point};
use crate::Prepared;
use crate::algebra::dense::{add_scaled, combine};
use crate::prepare::Region;

/// A point with less slack than this, where the centre has 1, may be outside in the user's coordinates.
const NEAR: f64 = 1e-6;
/// The windows in which a point with some density is looked for. Each is twice the last.
const SEARCH_WINDOWS: u32 = 16;
/// The most draws of such a window, times the square of the dimension, as the cost of a sweep grows.
const SEARCH_SIZE: usize = 1 << 22;

/// The walk for any density on any body. A step is one sweep over the axes.
///
/// Where the density is zero, the walk is uniform until it finds some.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Slice {
    region: Region,
    density: Density,
    /// The density takes `offset + axes · position`.
    #[serde(with = "crate::algebra::serial::matrix")]
    axes: Mat<f64>,
    offset: Vec<f64>,
}

impl Slice {
    pub(crate) fn new(body: &Prepared, density: Density) -> Self {
        let d = body.dimension();
        let (axes, offset) = if let Density::Custom(_) = density {
            let (gradients, offset) = body.chart.embedding();
            (gradients.transpose().to_owned(), offset)
        } else {
            (Mat::identity(d, d), vec![0.0; d])
        };
        Self { region: body.region.clone(), density, axes, offset }
    }

    fn argument(&self, point: &Point) -> Vec<f64> {
        let mut argument = combine(&self.axes, point.position());
        add_scaled(&mut argument, 1.0, &self.offset);
        argument
    }

    /// The logarithm of the density. `image` is that of the point in the region.
    fn height(&self, argument: &mut [f64], image: &[f64]) -> f64 {
        let height = match &self.density {
            Density::Uniform => 0.0,
            Density::Quadratic(energy) => -energy.energy(argument, &energy.gradient(argument)),
            Density::Custom(density) => {
                let is_near_wall = image.iter().fold(false, |any, &x| any | (x > 1.0 - NEAR));
                density.at(argument, is_near_wall)
            }
        };
        if height.is_finite() { height } else { f64::NEG_INFINITY }
    }

    fn has_density_at(&self, point: &Point) -> bool {
        self.height(&mut self.argument(point), point.image()).is_finite()
    }

    fn is_custom(&self) -> bool {
        matches!(self.density, Density::Custom(_))
    }

    /// A user's density may have many modes, and R̂ sees that only if the chains start far apart.
    fn scatter(chains: &mut Chains<Self>, run: &Run) -> Result<(), Shortfall> {
        let density = std::mem::replace(&mut chains.model_mut().density, Density::Uniform);
        let scattered = window(chains, 0, run);
        chains.model_mut().density = density;
        scattered.map(drop)
    }
}

impl Kernel for Slice {
    type State = Point;
    type Info = Report;

    fn step<R: Rng + ?Sized>(&self, point: &mut Point, rng: &mut R) -> Report {
        self.try_advance(point, 1, &mut Listener::new(&()), rng).expect("nothing cancels")
    }
}

impl Model for Slice {
    const PATIENCE: f64 = PATIENCE;

    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> Point {
        Point::origin_of(&self.region)
    }

    fn record(&self, point: &Point, values: &mut Vec<f64>) {
        values.extend(point.position());
    }

    /// The argument of the density is computed afresh for each draw, so that it keeps to the position.
    fn try_advance<R: Rng + ?Sized>(
        &self,
        point: &mut Point,
        sweeps: u64,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        let d = self.region.dimension();
        let trial_work =
            Work::nanoseconds((3 * (self.region.image_size() + self.offset.len()) + 30) as f64);
        let mut argument = self.argument(point);
        let mut height = self.height(&mut argument, point.image());
        let mut trial = argument.clone();
        let mut direction = vec![0.0; d];
        let mut report = Report::default();
        for axis in (0..d).cycle().take(d * sweeps as usize) {
            // Nothing is known of the time that a user's function takes.
            if self.is_custom() {
                listener.now()?
            } else {
                listener.after(trial_work)?
            }
            let level = height - rng.sample::<f64, _>(Exp1);
            let is_in_slice = |step: f64, image: &[f64]| {
                let moves = argument.iter().zip(self.axes.col_as_slice(axis));
                for (trial, (x, slope)) in trial.iter_mut().zip(moves) {
                    *trial = x + step * slope;
                }
                report.work += trial_work;
                let new_height = self.height(&mut trial, image);
                (new_height >= level).then(|| height = new_height).is_some()
            };
            direction[axis] = 1.0;
            let line =
                Line { direction: &direction, slope: self.region.linear().col_as_slice(axis) };
            if point.slice(&self.region, line, is_in_slice, rng) {
                std::mem::swap(&mut argument, &mut trial);
            }
            direction[axis] = 0.0;
        }
        Ok(report)
    }
}

impl Adaptive for Slice {
    const NAME: Walk = Walk::Slice;

    type Tuning = ();

    fn tuning(&self) {}

    fn retune(&mut self, (): ()) {}

    fn duration_mut(&mut self) -> Option<&mut f64> {
        None
    }

    /// Walks until some chain meets a positive density, and brings any others there.
    fn burn_in(chains: &mut Chains<Self>, run: &Run) -> Result<(), Shortfall> {
        let no_start = |message| Shortfall::new(Phase::WarmUp, Cause::NoStart, message);
        if chains.model().is_custom() {
            Self::scatter(chains, run)?;
        }
        let most = 1 + SEARCH_SIZE / chains.model().region.dimension().pow(2);
        for doublings in 0..SEARCH_WINDOWS {
            window(chains, most.min(BURN_IN << doublings), run).map_err(|stopped| match doublings {
                0 => stopped,
                _ => no_start("the run was stopped before it found a point where the log-density is finite"),
            })?;
            let has_density = |point: &&Point| chains.model().has_density_at(point);
            if let Some(found) = chains.states().iter().find(has_density).cloned() {
                chains.update_states(|walk, point| {
                    if !walk.has_density_at(point) {
                        point.clone_from(&found);
                    }
                });
                return Ok(());
            }
        }
        Err(no_start("no point of the body was found where the log-density is finite"))
    }
}

impl Dense for Slice {
    /// Nothing else rounds the body for this law.
    const ROUNDING_DRAWS: usize = 10;

    fn state_at(&self, position: &[f64]) -> Point {
        Point::at(&self.region, position.into())
    }
}
