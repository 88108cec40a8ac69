//! Neal's slice sampler along each axis in turn. It needs only membership and values of the density.

use std::fmt;

use faer::Mat;
use mc_core::{Cancelled, Stream};
use rand::RngExt;
use rand_distr::Exp1;

use super::Target;
use super::target::{Law, LogDensity};
use super::walker::{Listener, Track};
use crate::Prepared;
use crate::algebra::dense::{add_scaled, combine};
use crate::prepare::{Potential, Region};
use crate::walk::{Line, Point};

/// A point with less slack than this, where the centre has 1, may be outside in the user's coordinates.
const NEAR: f64 = 1e-6;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
enum Density {
    Uniform,
    Quadratic(Potential),
    #[serde(skip)]
    Custom(LogDensity),
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Slice {
    density: Density,
    /// The density takes `offset + axes · position`.
    #[serde(with = "crate::algebra::serial::matrix")]
    axes: Mat<f64>,
    offset: Vec<f64>,
}

impl Slice {
    pub(super) fn new(body: &Prepared, target: &Target, potential: Option<Potential>) -> Self {
        if let Law::Custom(density) = &target.0 {
            let (gradients, offset) = body.embedding();
            return Self {
                density: Density::Custom(density.clone()),
                axes: gradients.transpose().to_owned(),
                offset,
            };
        }
        let d = body.dimension();
        Self {
            density: potential.map_or(Density::Uniform, Density::Quadratic),
            axes: Mat::identity(d, d),
            offset: vec![0.0; d],
        }
    }

    fn argument(&self, position: &[f64]) -> Vec<f64> {
        let mut argument = combine(&self.axes, position);
        add_scaled(&mut argument, 1.0, &self.offset);
        argument
    }

    /// `image` is that of the point in the region.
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

    pub(super) fn has_density_at(&self, region: &Region, position: &[f64]) -> bool {
        self.height(&mut self.argument(position), &region.image(position)).is_finite()
    }

    /// Where the density is zero, the walk is uniform until it finds some.
    pub(super) fn run(
        &self,
        region: &Region,
        start: &[f64],
        steps: usize,
        sweeps: usize,
        listener: &mut Listener,
        rng: &mut Stream,
    ) -> Result<Track, Cancelled> {
        let (d, mut point) = (start.len(), Point::at(region, start.to_vec()));
        let (mut track, mut direction, mut trial) =
            (Track::new(d, steps), vec![0.0; d], self.offset.clone());
        for step in 0..steps {
            let mut argument = self.argument(point.position());
            let mut height = self.height(&mut argument, point.image());
            for axis in (0..d).cycle().take(d * sweeps) {
                // Nothing is known of the time that a user's function takes.
                let is_custom = matches!(self.density, Density::Custom(_));
                if is_custom {
                    listener.check_now()?
                } else {
                    listener.check(track.work)?
                }
                let level = height - rng.sample::<f64, _>(Exp1);
                direction[axis] = 1.0;
                let is_in_slice = |step: f64, image: &[f64]| {
                    trial
                        .iter_mut()
                        .zip(&argument)
                        .zip(self.axes.col_as_slice(axis))
                        .for_each(|((trial, x), slope)| *trial = x + step * slope);
                    track.work += (3 * (region.linear.nrows() + trial.len()) + 30) as f64;
                    let new_height = self.height(&mut trial, image);
                    (new_height >= level).then(|| height = new_height).is_some()
                };
                if point.slice(
                    region,
                    Line { direction: &direction, slope: region.linear.col_as_slice(axis) },
                    is_in_slice,
                    rng,
                ) {
                    std::mem::swap(&mut argument, &mut trial);
                }
                direction[axis] = 0.0;
            }
            track.positions.col_as_slice_mut(step).copy_from_slice(point.position());
        }
        Ok(track)
    }
}

impl fmt::Debug for Slice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slice").finish_non_exhaustive()
    }
}
