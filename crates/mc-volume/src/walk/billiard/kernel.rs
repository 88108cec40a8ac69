//! The steps of the billiard walk: a launch, a flight and a landing.

use std::sync::Arc;

use faer::Mat;
use fearless_simd::{Level, dispatch};
use mc_core::Kernel;
use rand::Rng;

use super::flight::{self, Flights, LANES, Launch, Workspace};
use super::table::Table;
use crate::Prepared;
use crate::algebra::dense::multiply;
use crate::algebra::gaussian::fill_gaussian;
use crate::walk::error::WalkError;
use crate::walk::flight::random_duration;

/// The mean distance of a flight along each axis, in standard deviations of the target. Preparation
/// makes these the same for every body.
const FLIGHT_LENGTH: f64 = 8.0;

/// Flies in a random direction for a random time, reflecting off facets (Gryazina and Polyak, 2014,
/// arXiv:1211.3932).
///
/// One step advances [`LANES`] independent chains, in `f32`, with the widest vector instructions
/// that the processor has. Slacks are recomputed at every step, so errors do not pile up, but a
/// point may lie outside a facet by about 10⁻⁶ standard deviations.
///
/// ```
/// use mc_core::{Kernel, stream};
/// use mc_volume::walk::Billiard;
/// use mc_volume::{Polytope, Prepared};
///
/// let cube = Prepared::new(&Polytope::cube(40)?.into(), &())?;
/// let walk = Billiard::new(&cube)?;
/// let mut state = walk.start();
/// walk.advance(&mut state, 20, &mut stream(1, 0));
/// let draws: Vec<_> = state.positions().filter_map(|y| cube.to_ambient(&y)).collect();
/// assert!(draws.len() == 8 && draws[0].amax() < 1.0001);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Billiard {
    pub(super) table: Arc<Table>,
    /// κ².
    curvature: f64,
    pub(super) mean_duration: f64,
    level: Level,
}

/// The positions of [`LANES`] chains. Use it only with the walk that made it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct BilliardState {
    w: [f64; LANES],
    /// The z of each lane in turn.
    z: Vec<f32>,
    #[serde(skip)]
    workspace: Workspace,
}

impl BilliardState {
    /// The position of each chain, in prepared coordinates.
    pub fn positions(&self) -> impl Iterator<Item = Vec<f64>> {
        let lanes = self.z.chunks(self.z.len() / LANES).zip(self.w);
        lanes.map(|(z, w)| z.iter().map(|&z| f64::from(z) / w).collect())
    }

    /// Chains for a flat walk, from the position of each lane in turn.
    pub(super) fn flat(positions: &[f64]) -> Self {
        let z = positions.iter().map(|&y| y as f32).collect();
        Self { w: [1.0; LANES], z, workspace: Workspace::default() }
    }

    /// In a flat walk, the position of each lane in turn.
    pub(super) fn flat_positions(&self) -> &[f32] {
        &self.z
    }

    /// Moves one lane of a flat walk.
    pub(super) fn put(&mut self, lane: usize, position: &[f32]) {
        self.z[lane * position.len()..][..position.len()].copy_from_slice(position);
    }

    /// The slacks at the end of the last flight of a lane.
    pub(super) fn slacks(&self, lane: usize) -> &[f32] {
        self.workspace.rows.col_as_slice(lane)
    }

    /// From now on, counts the reflections off each row.
    pub(super) fn count_hits(&mut self, table: &Table) {
        self.workspace.hits = vec![0; table.facets().nrows()];
    }

    pub(super) fn hits(&self) -> &[u32] {
        &self.workspace.hits
    }

    /// The same state without its scratch memory.
    pub(crate) fn at_rest(self) -> Self {
        Self { workspace: Workspace::default(), ..self }
    }
}

impl Billiard {
    /// The walk that is uniform on a polytope.
    pub fn new(body: &Prepared) -> Result<Self, WalkError> {
        if body.dimension() == 0 || !body.is_polytope() {
            return Err(WalkError::NoFacets);
        }
        Ok(Self::on_sphere(Arc::new(Table::new(&body.region.normals)), 0.0))
    }

    /// The uniform walk, with flights of this mean duration.
    pub(super) fn flat(table: Table, mean_duration: f64) -> Self {
        Self { mean_duration, ..Self::on_sphere(table.into(), 0.0) }
    }

    /// The walk on the sphere with (d + 1)κ² = `beta`.
    pub(crate) fn on_sphere(table: Arc<Table>, beta: f64) -> Self {
        let curvature = beta / (table.dimension() + 1) as f64;
        let mean_duration = FLIGHT_LENGTH / (1.0 + beta).sqrt();
        Self { table, curvature, mean_duration, level: Level::new() }
    }

    /// All chains at the origin.
    pub fn start(&self) -> BilliardState {
        let z = vec![0.0; LANES * self.table.dimension()];
        BilliardState { w: [1.0; LANES], z, workspace: Workspace::default() }
    }

    /// Draws a velocity for each lane, tangent to the sphere and of speed √d, and computes how far
    /// each facet is and how fast it nears.
    fn launch<R: Rng + ?Sized>(&self, state: &mut BilliardState, rng: &mut R) -> Launch {
        let BilliardState { w, z, workspace } = state;
        let d = self.table.dimension();
        let kappa = self.curvature.sqrt();
        workspace.fit(&self.table);
        fill_gaussian(self.level, &mut workspace.noise, rng);
        let mut launch = Launch { w: *w, p: [0.0; LANES], q: [0.0; LANES] };
        for (lane, (z, noise)) in z.chunks(d).zip(workspace.noise.chunks(d + 1)).enumerate() {
            let (upward, across) = (f64::from(noise[d]), &noise[..d]);
            let q = dot(z, z);
            let along = dot(z, across);
            let radial = upward * w[lane] + kappa * along;
            let tangential = (dot(noise, noise) - radial * radial).max(1e-30);
            let scale = (d as f64 / tangential).sqrt();
            launch.p[lane] = scale * (upward * kappa * q - w[lane] * along);
            launch.q[lane] = q;

            let inward = (scale * radial * kappa) as f32;
            let scale = scale as f32;
            let slack = &mut workspace.lifted.col_as_slice_mut(lane);
            slack.iter_mut().zip(z).for_each(|(to, z)| *to = -z);
            slack[d] = -w[lane] as f32;
            let speed = &mut workspace.lifted.col_as_slice_mut(LANES + lane);
            for ((to, across), z) in speed.iter_mut().zip(across).zip(z) {
                *to = scale * across - inward * z;
            }
            speed[d] = (self.curvature * launch.p[lane]) as f32;
        }
        multiply(workspace.rows.as_mut(), self.table.facets(), workspace.lifted.as_ref());
        launch
    }

    /// Several flights of a flat walk as one step. Between them only the speeds are computed anew, which
    /// spares two of the three matrix products. Returns the reflections.
    pub(super) fn tour<R: Rng + ?Sized>(
        &self,
        state: &mut BilliardState,
        count: u64,
        rng: &mut R,
    ) -> u64 {
        let d = self.table.dimension();
        let launch = self.launch(state, rng);
        let mut all = self.fly(state, &launch, rng);
        for _ in 1..count {
            let Workspace { rows, lifted, noise, .. } = &mut state.workspace;
            fill_gaussian(self.level, &mut noise[..d * LANES], rng);
            for (lane, noise) in noise.chunks(d).take(LANES).enumerate() {
                let scale = (d as f64 / dot(noise, noise).max(1e-30)).sqrt() as f32;
                lifted
                    .col_as_slice_mut(LANES + lane)
                    .iter_mut()
                    .zip(noise)
                    .for_each(|(to, noise)| *to = scale * noise);
            }
            multiply(
                rows.subcols_mut(LANES, LANES),
                self.table.facets(),
                lifted.subcols(LANES, LANES),
            );
            let next = self.fly(state, &launch, rng);
            all.reflections += next.reflections;
            all.trapped.iter_mut().zip(next.trapped).for_each(|(ever, now)| *ever |= now);
        }
        self.land(state, &all);
        all.reflections
    }

    fn fly<R: Rng + ?Sized>(
        &self,
        state: &mut BilliardState,
        launch: &Launch,
        rng: &mut R,
    ) -> Flights {
        let duration = random_duration(self.mean_duration, rng);
        let workspace = &mut state.workspace;
        dispatch!(self.level, simd => flight::fly(simd, &self.table, self.curvature, duration, launch, workspace))
    }

    /// Recovers the positions from the slacks, and puts them back on the sphere.
    fn land(&self, state: &mut BilliardState, flights: &Flights) {
        let BilliardState { w, z, workspace } = state;
        let landed: &mut Mat<f32> = &mut workspace.lifted;
        let slacks = workspace.rows.subcols(0, LANES);
        multiply(landed.subcols_mut(0, LANES), self.table.inverse(), slacks);
        let d = self.table.dimension();
        for (lane, z) in z.chunks_mut(d).enumerate().filter(|&(lane, _)| !flights.trapped[lane]) {
            let landed = landed.col_as_slice(lane);
            let (new_w, new_z) = (f64::from(landed[d]), &landed[..d]);
            let shrink = (new_w * new_w + self.curvature * dot(new_z, new_z)).sqrt().recip();
            w[lane] = -new_w * shrink;
            z.iter_mut().zip(new_z).for_each(|(z, new)| *z = -new * shrink as f32);
        }
    }
}

impl Kernel for Billiard {
    type State = BilliardState;
    type Info = Flights;

    fn step<R: Rng + ?Sized>(&self, state: &mut BilliardState, rng: &mut R) -> Flights {
        let launch = self.launch(state, rng);
        let flights = self.fly(state, &launch, rng);
        self.land(state, &flights);
        flights
    }
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    crate::algebra::dense::dot(a, b).into()
}
