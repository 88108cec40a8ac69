//! The billiard walk as a sampler whose draws are certainly inside.
//!
//! The walk is reversible, so turning down a flight that ends outside keeps the uniform law. That
//! catches the rounding of `f32`. It also lets the walk ignore rows that are seldom or never hit, with
//! no proof that they are redundant.

use std::sync::Arc;

use faer::Mat;
use mc_core::Stream;

use super::walker::{Track, Tuning};
use crate::algebra::dense::{columns, multiply, select_columns};
use crate::walk::billiard::{Table, padded_rows};
use crate::walk::{Billiard, BilliardState, LANES};

/// A slack in `f32` below this is computed again in `f64`, and must then be above the next.
const DOUBTFUL: f32 = 2e-3;
const CLEARANCE: f64 = 1e-7;

/// The rows that flights reflect off, and those that are only checked at the end.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Normals {
    #[serde(with = "crate::algebra::serial::matrix")]
    walls: Mat<f64>,
    #[serde(with = "crate::algebra::serial::matrix")]
    others: Mat<f64>,
}

/// Only the normals travel, since the table may be far larger.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(from = "Normals", into = "Normals")]
pub(super) struct Confined {
    table: Arc<Table>,
    normals: Normals,
    checked: Mat<f32>,
}

impl From<Normals> for Confined {
    fn from(normals: Normals) -> Self {
        Self {
            table: Table::new(&normals.walls).into(),
            checked: padded_rows(&normals.others),
            normals,
        }
    }
}

impl From<Confined> for Normals {
    fn from(walk: Confined) -> Self {
        walk.normals
    }
}

impl Confined {
    pub(super) fn new(normals: &Mat<f64>, reflects: impl Fn(usize) -> bool) -> Self {
        let (walls, others): (Vec<_>, Vec<_>) = (0..normals.ncols()).partition(|&i| reflects(i));
        let [walls, others] = [walls, others].map(|rows| select_columns(normals, &rows));
        Normals { walls, others }.into()
    }

    pub(super) fn run(
        &self,
        start: &Mat<f64>,
        steps: usize,
        Tuning { length, flights, .. }: Tuning,
        rng: &mut Stream,
    ) -> Track {
        let (d, walk) = (start.nrows(), Billiard::flat(self.table.clone(), length));
        let (mut state, mut track) =
            (BilliardState::counting(start, &self.table), Track::new(d, steps * LANES));
        let (mut lifted, mut slacks) =
            (Mat::<f32>::full(d + 1, LANES, -1.0), Mat::zeros(self.checked.nrows(), LANES));
        let mut before = state.flat_positions().to_vec();
        for step in 0..steps {
            let reflections = walk.tour(&mut state, flights, rng) as f64;
            track.work += 0.15 * reflections * self.table.reflection_cost()
                + (flights * LANES * d) as f64 * (3.0 + 0.04 * self.table.count() as f64);
            if slacks.nrows() > 0 {
                for (lane, z) in state.flat_positions().chunks(d).enumerate() {
                    lifted.col_as_slice_mut(lane).iter_mut().zip(z).for_each(|(to, z)| *to = -z);
                }
                multiply(slacks.as_mut(), self.checked.as_ref(), lifted.as_ref());
            }
            for (lane, before) in before.chunks_mut(d).enumerate() {
                let z = &state.flat_positions()[lane * d..][..d];
                if is_inside(&self.normals.walls, state.slacks(lane), z)
                    && is_inside(&self.normals.others, slacks.col_as_slice(lane), z)
                {
                    before.copy_from_slice(z);
                } else {
                    state.put(lane, before);
                    track.rejections += 1;
                }
                track
                    .positions
                    .col_as_slice_mut(lane * steps + step)
                    .iter_mut()
                    .zip(&*before)
                    .for_each(|(to, &z)| *to = z.into());
            }
        }
        Track { hits: state.hits()[..self.table.count()].into(), ..track }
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
