//! The billiard walk as a sampler whose draws are certainly inside.
//!
//! The walk is reversible, so turning down a flight that ends outside keeps the uniform law. That
//! catches the rounding of `f32`. It also lets the walk ignore rows that are seldom or never hit, with
//! no proof that they are redundant.

use faer::{Mat, MatMut, MatRef};
use mc_core::chains::{Chains, Listener, Model, Report};
use mc_core::{Cancelled, Kernel, Work};
use rand::Rng;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::flight::LANES;
use super::kernel::{Billiard, BilliardState};
use super::table::{Table, padded_rows};
use crate::Prepared;
use crate::algebra::dense::{Cholesky, columns, gram, multiply, select_columns};
use crate::walk::adaptive::{Adaptive, Dense, PATIENCE, Walk};
use crate::walk::flight::FIRST_DURATION;

/// A slack in `f32` below this is computed again in `f64`, and must then be above the next.
const DOUBTFUL: f32 = 2e-3;
const CLEARANCE: f64 = 1e-7;

/// Rows are set aside only if that spares more than one in this many.
const WORTHWHILE_SHARE: usize = 20;
/// The rows that a window hit just once are about as many as the hits that another would make on rows
/// that it missed (Good, 1953, doi:10.1093/biomet/40.3-4.237). Each of those would cost a flight.
const MAX_SINGLETONS: usize = 20;
/// The walk finds its position from its slacks, and the walls may magnify their errors by this much.
const MAX_MAGNIFICATION: f64 = 30.0;

/// The work for each row that a reflection sweeps.
const SWEEP_WORK: Work = Work::nanoseconds(0.15);
/// The work for each coordinate of a new velocity, and for its product with each row.
const VELOCITY_WORK: Work = Work::nanoseconds(3.0);
const PRODUCT_WORK: Work = Work::nanoseconds(0.04);

/// The normals of the rows that flights reflect off, and of those that are only checked at the end.
#[derive(Debug, Serialize, Deserialize)]
struct Normals {
    #[serde(with = "crate::algebra::serial::matrix")]
    walls: Mat<f64>,
    #[serde(with = "crate::algebra::serial::matrix")]
    others: Mat<f64>,
}

/// The billiard walk, with a Metropolis filter on the end of each series of flights.
#[derive(Debug)]
pub(crate) struct FilteredBilliard {
    billiard: Billiard,
    normals: Normals,
    /// The other rows, in `f32`.
    others: Mat<f32>,
}

/// The lanes of a chain, with scratch memory for the filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FilteredState {
    lanes: BilliardState,
    /// The position of each lane before its flights.
    #[serde(skip)]
    before: Vec<f32>,
    /// For each lane, −(z, 1), which the other rows map to their slacks.
    #[serde(skip)]
    lifted: Vec<f32>,
    #[serde(skip)]
    other_slacks: Vec<f32>,
}

impl FilteredBilliard {
    /// The walk that reflects off every row of a polytope.
    pub(crate) fn new(body: &Prepared) -> Self {
        let walls = body.region.normals.clone();
        Self::between(Normals { walls, others: Mat::zeros(body.dimension(), 0) }, FIRST_DURATION)
    }

    fn between(normals: Normals, duration: f64) -> Self {
        let billiard = Billiard::flat(Table::new(&normals.walls), duration);
        Self { billiard, others: padded_rows(&normals.others), normals }
    }

    /// Makes some flights in every lane, and takes back those of a lane that ends outside.
    fn tour<R: Rng + ?Sized>(
        &self,
        state: &mut FilteredState,
        flights: u64,
        rng: &mut R,
    ) -> Report {
        let table = &self.billiard.table;
        let d = table.dimension();
        state.before.clear();
        state.before.extend_from_slice(state.lanes.flat_positions());
        let reflections = self.billiard.tour(&mut state.lanes, flights, rng);
        self.find_other_slacks(state);

        let mut rejections = 0;
        for lane in 0..LANES {
            let z = &state.lanes.flat_positions()[lane * d..][..d];
            let others = &state.other_slacks[lane * self.others.nrows()..][..self.others.nrows()];
            if !(is_inside(&self.normals.walls, state.lanes.slacks(lane), z)
                && is_inside(&self.normals.others, others, z))
            {
                state.lanes.put(lane, &state.before[lane * d..][..d]);
                rejections += 1;
            }
        }
        let coordinates = (flights as usize * LANES * d) as f64;
        let work = SWEEP_WORK * reflections as f64 * table.reflection_cost()
            + (VELOCITY_WORK + PRODUCT_WORK * table.count() as f64) * coordinates;
        Report { work, proposals: LANES as u64, rejections }
    }

    fn find_other_slacks(
        &self,
        FilteredState { lanes, lifted, other_slacks, .. }: &mut FilteredState,
    ) {
        let (rows, size) = self.others.shape();
        if rows == 0 {
            return;
        }
        lifted.resize(size * LANES, -1.0);
        for (lifted, z) in lifted.chunks_mut(size).zip(lanes.flat_positions().chunks(size - 1)) {
            lifted.iter_mut().zip(z).for_each(|(to, z)| *to = -z);
        }
        other_slacks.resize(rows * LANES, 0.0);
        multiply(
            MatMut::from_column_major_slice_mut(other_slacks, rows, LANES),
            self.others.as_ref(),
            MatRef::from_column_major_slice(lifted, size, LANES),
        );
    }
}

fn is_inside(normals: &Mat<f64>, rough_slacks: &[f32], z: &[f32]) -> bool {
    let is_clear = |normal: &[f64]| {
        1.0 - normal.iter().zip(z).map(|(n, &z)| n * f64::from(z)).sum::<f64>() > CLEARANCE
    };
    rough_slacks.iter().fold(true, |all, &slack| all & (slack > DOUBTFUL))
        || columns(normals)
            .zip(rough_slacks)
            .all(|(normal, &slack)| slack > DOUBTFUL || is_clear(normal))
}

impl Kernel for FilteredBilliard {
    type State = FilteredState;
    type Info = Report;

    fn step<R: Rng + ?Sized>(&self, state: &mut FilteredState, rng: &mut R) -> Report {
        self.tour(state, 1, rng)
    }
}

impl Model for FilteredBilliard {
    const PATIENCE: f64 = PATIENCE;

    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> FilteredState {
        self.state_at(&vec![0.0; LANES * self.billiard.table.dimension()])
    }

    fn record(&self, state: &FilteredState, values: &mut Vec<f64>) {
        values.extend(state.lanes.flat_positions().iter().map(|&z| f64::from(z)));
    }

    fn lanes(&self) -> usize {
        LANES
    }

    /// A series of flights is reversible too, so one filter serves them all.
    fn try_advance<R: Rng + ?Sized>(
        &self,
        state: &mut FilteredState,
        flights: u64,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        let report = self.tour(state, flights, rng);
        listener.after(report.work).map(|()| report)
    }
}

impl Adaptive for FilteredBilliard {
    const NAME: Walk = Walk::Billiard;

    type Tuning = f64;

    fn tuning(&self) -> f64 {
        self.billiard.mean_duration
    }

    fn retune(&mut self, duration: f64) {
        self.billiard.mean_duration = duration;
    }

    fn duration_mut(&mut self) -> Option<&mut f64> {
        Some(&mut self.billiard.mean_duration)
    }
}

impl Dense for FilteredBilliard {
    /// Propagation has rounded the polytope already, so only a gross misfit is looked for.
    const ROUNDING_DRAWS: usize = 1;
    /// The second flight of a series costs less than the first.
    const ROUNDING_THINNING: u64 = 2;

    fn state_at(&self, positions: &[f64]) -> FilteredState {
        let lanes = BilliardState::flat(positions);
        FilteredState { lanes, before: Vec::new(), lifted: Vec::new(), other_slacks: Vec::new() }
    }

    fn start_window(&self, state: &mut FilteredState) {
        state.lanes.count_hits(&self.billiard.table);
    }

    /// Leaves the rows that no flight hit to the filter.
    fn specialise(chains: &mut Chains<Self>, body: &Prepared) {
        let normals = &body.region.normals;
        let mut hits = vec![0_u32; normals.ncols()];
        for state in chains.states() {
            for (all, &own) in hits.iter_mut().zip(state.lanes.hits()) {
                *all = all.saturating_add(own);
            }
        }
        if may_set_aside(normals, &hits) {
            let (walls, others): (Vec<_>, Vec<_>) = (0..hits.len()).partition(|&i| hits[i] > 0);
            let [walls, others] = [walls, others].map(|rows| select_columns(normals, &rows));
            *chains.model_mut() = Self::between(Normals { walls, others }, chains.model().tuning());
        }
        chains.update_states(|_, state| state.lanes = state.lanes.clone().at_rest());
    }
}

/// Whether the rows without hits are worth setting aside, and the others can do without them.
fn may_set_aside(normals: &Mat<f64>, hits: &[u32]) -> bool {
    let rows_with = |times: u32| hits.iter().filter(|&&hits| hits == times).count();
    if WORTHWHILE_SHARE * rows_with(0) <= hits.len() || rows_with(1) > MAX_SINGLETONS {
        return false;
    }
    let d = normals.nrows();
    let lifted = Mat::from_fn(d + 1, hits.len(), |k, i| if k < d { normals[(k, i)] } else { 1.0 });
    let weights: Vec<f64> = hits.iter().map(|&hits| f64::from(hits > 0)).collect();
    Cholesky::new(gram(&lifted, &weights))
        .and_then(|factor| factor.inverse())
        .is_some_and(|inverse| inverse.norm_max() < MAX_MAGNIFICATION)
}

/// Only the normals and the duration travel, since the table may be far larger.
impl Serialize for FilteredBilliard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.normals, self.tuning()).serialize(serializer)
    }
}

impl<'a> Deserialize<'a> for FilteredBilliard {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer)
            .map(|(normals, duration)| Self::between(normals, duration))
    }
}
