//! The warm-up, which rounds the body for the chains and tunes their steps.

use faer::Mat;
use mc_core::{Cancelled, Run};

use super::billiard::Confined;
use super::chains::Chains;
use super::legs::Tally;
use super::samples::Embedding;
use super::shape::Cloud;
use super::slice::Slice;
use super::target::Law;
use super::walker::{Tuning, Walk, Walker};
use super::{SampleError, Target};
use crate::Prepared;
use crate::algebra::dense::{Cholesky, add_scaled, columns, combine, gram};

const MAX_ROUNDINGS: usize = 20;
const MAX_LENGTH: f64 = 300.0;
const MAX_FLIGHTS: usize = 100;
/// About the nanoseconds that it takes to map and diagnose one value.
const DIAGNOSIS: f64 = 50.0;

/// The draws of all chains in a stage of the warm-up.
struct Stage {
    draws: Mat<f64>,
    steps: usize,
    rejected: f64,
    hits: Vec<u32>,
}

impl Chains {
    pub(crate) fn warm_up(
        body: Prepared,
        target: &Target,
        count: usize,
        run: &Run,
    ) -> Result<Self, SampleError> {
        let (mut chains, hits) = Self::rounded(body, target, count, run)?;
        chains.set_aside_rows(&hits);
        chains.tune_length(run)?;
        Ok(chains)
    }

    /// The first half of the warm-up. It also gives the latest hits on each row.
    pub(crate) fn rounded(
        body: Prepared,
        target: &Target,
        count: usize,
        run: &Run,
    ) -> Result<(Self, Vec<u32>), SampleError> {
        let walker = Walker::new(&body, target);
        let flights = if walker.walk() == Walk::Billiard { 2 } else { 1 };
        let (tuning, positions) = (
            Tuning { length: 2.0, flights, leap: 0.5 },
            vec![Mat::zeros(body.dimension(), walker.lanes()); count],
        );
        let mut chains =
            Self { body, walker, tuning, positions, step_work: f64::INFINITY, calls: 0 };
        chains.scatter(target, run)?;
        chains.find_density(run)?;
        let hits = chains.round(target, run)?;
        Ok((chains, hits))
    }

    /// At least this many draws, and at least six steps.
    fn stage(&mut self, draws: usize, run: &Run) -> Result<Stage, Cancelled> {
        let (lanes, d) = (self.lanes(), self.body.dimension());
        let steps = draws.div_ceil(lanes * self.positions.len()).max(6);
        let (Tally { legs: chains, rejections, hits, .. }, ending) =
            self.advance(steps, [0.0; 2], &run.local());
        ending?;
        let mut draws = Mat::zeros(d, steps * lanes * chains.len());
        let lanes_in_turn = chains.iter().flat_map(|legs| {
            (0..lanes).flat_map(move |lane| legs.iter().map(move |leg| (leg, lane)))
        });
        let in_turn = lanes_in_turn.flat_map(|(leg, lane)| {
            columns(leg).skip(lane * leg.ncols() / lanes).take(leg.ncols() / lanes)
        });
        in_turn.enumerate().for_each(|(j, draw)| draws.col_as_slice_mut(j).copy_from_slice(draw));
        Ok(Stage { rejected: rejections as f64 / draws.ncols() as f64, draws, steps, hits })
    }

    /// A user's density may have many modes, and R̂ sees that only if the chains start far apart.
    fn scatter(&mut self, target: &Target, run: &Run) -> Result<(), Cancelled> {
        if matches!(target.0, Law::Custom(_)) {
            let uniform = Walker::Slice(Slice::new(&self.body, &Target::uniform(), None));
            let walker = std::mem::replace(&mut self.walker, uniform);
            self.stage(0, run)?;
            self.walker = walker;
        }
        Ok(())
    }

    /// Walks until some chain meets a positive density, and brings any others there.
    fn find_density(&mut self, run: &Run) -> Result<(), SampleError> {
        for draws in (0..16).map(|doublings| 8 << doublings) {
            self.stage(draws.min(1 + (1 << 22) / self.body.dimension().pow(2)), run)?;
            let Walker::Slice(slice) = &self.walker else { return Ok(()) };
            let has_density = |position: &Mat<f64>| {
                slice.has_density_at(&self.body.region, position.col_as_slice(0))
            };
            if let Some(found) =
                self.positions.iter().find(|position| has_density(position)).cloned()
            {
                self.positions
                    .iter_mut()
                    .filter(|position| !has_density(position))
                    .for_each(|position| position.clone_from(&found));
                return Ok(());
            }
        }
        Err(SampleError::NoDensity)
    }

    /// Changes coordinates until the draws look round. Returns the hits of the last stage.
    fn round(&mut self, target: &Target, run: &Run) -> Result<Vec<u32>, Cancelled> {
        let d = self.body.dimension();
        // Propagation has rounded a polytope already, so only a gross misfit is looked for there.
        let least = if matches!(self.walk(), Walk::Billiard | Walk::Hamiltonian) {
            d.max(400)
        } else {
            (10 * d).max(400)
        };
        let mut hits = Vec::new();
        for rounding in 0..MAX_ROUNDINGS {
            self.tune_leap(run)?;
            let stage = self.stage(least * (1 + rounding), run)?;
            let cloud = Cloud::new(stage.draws, stage.steps);
            hits = stage.hits;
            let Some(([root, inverse], ln_det)) = cloud.reshaping() else { break };
            self.body = self.body.transformed(&cloud.mean, &root, ln_det);
            for positions in &mut self.positions {
                for lane in 0..positions.ncols() {
                    add_scaled(positions.col_as_slice_mut(lane), -1.0, &cloud.mean);
                    let moved = combine(&inverse, positions.col_as_slice(lane));
                    positions.col_as_slice_mut(lane).copy_from_slice(&moved);
                }
            }
            self.walker = Walker::new(&self.body, target);
        }
        Ok(hits)
    }

    /// Shortens the leapfrog step until at most a quarter of the flights are turned down.
    fn tune_leap(&mut self, run: &Run) -> Result<(), Cancelled> {
        while self.walk() == Walk::Hamiltonian && self.tuning.leap > 1e-4 {
            match self.stage(64, run)?.rejected {
                ..0.25 => break,
                rejected => self.tuning.leap *= if rejected > 0.7 { 0.4 } else { 0.7 },
            }
        }
        Ok(())
    }

    /// Leaves the rows that no flight hit to be checked at the ends of flights.
    fn set_aside_rows(&mut self, hits: &[u32]) {
        let count = |times: u32| hits.iter().filter(|&&hits| hits == times).count();
        let walls = &self.body.region.normals;
        // As many flights will hit those rows as have hit a row that was hit once (Good and Turing).
        if 20 * count(0) > hits.len() && count(1) <= 20 {
            let weights: Vec<f64> = hits.iter().map(|&hits| f64::from(hits > 0)).collect();
            let lifted = Mat::from_fn(walls.nrows() + 1, walls.ncols(), |k, i| {
                if k < walls.nrows() { walls[(k, i)] } else { 1.0 }
            });
            // The walk finds its position from its slacks, so the other rows must determine that well.
            if Cholesky::new(gram(&lifted, &weights))
                .and_then(|factor| factor.inverse())
                .is_some_and(|inverse| inverse.norm_max() < 30.0)
            {
                self.walker = Walker::Billiard(Confined::new(walls, |i| hits[i] > 0));
            }
        }
    }

    /// Finds the flights that give the slowest variables most effective draws for the work.
    ///
    /// Longer is not always better: between facets at right angles, a flight of any length keeps much of
    /// what it started with, and only a new velocity helps.
    fn tune_length(&mut self, run: &Run) -> Result<(), Cancelled> {
        let (embedding, mut slowest) = (Embedding::new(&self.body), Vec::new());
        let (mut best, mut setbacks) = ((0.0, self.tuning), 0);
        self.tuning.flights = 1;
        while self.tuning.length < MAX_LENGTH && setbacks < 2 {
            self.tune_leap(run)?;
            let stage =
                self.stage(((1e8 / self.step_work) as usize * self.lanes()).clamp(384, 1024), run)?;
            let correlations = Cloud::new(
                embedding.apply(0..embedding.varying(), stage.draws.as_ref()),
                stage.steps,
            )
            .correlations();
            // They are picked on draws of their own, so that noise does not pick them.
            if slowest.is_empty() && !correlations.is_empty() {
                slowest = (0..correlations.len()).collect();
                slowest.sort_by(|&i, &j| correlations[j].total_cmp(&correlations[i]));
                slowest.truncate(correlations.len().div_ceil(8));
                self.tuning.length = 1.4;
                continue;
            }
            let rho =
                slowest.iter().map(|&i| correlations[i]).sum::<f64>() / slowest.len().max(1) as f64;
            let (flight, draw) =
                (self.step_work / self.lanes() as f64, DIAGNOSIS * embedding.varying() as f64);
            let before = best.0;
            for flights in 1..=MAX_FLIGHTS {
                let rho = rho.powi(flights as i32);
                let score = (1.0 - rho) / (1.0 + rho) / (flights as f64 * flight + draw);
                if score > best.0 {
                    best = (score, Tuning { flights, ..self.tuning });
                }
            }

            setbacks = if best.0 > before { 0 } else { setbacks + 1 };
            if rho < 0.2 || self.walk() == Walk::Slice {
                break;
            }
            self.tuning.length *= 1.45;
        }
        self.step_work *= best.1.flights as f64;
        self.tuning = best.1;
        Ok(())
    }
}
