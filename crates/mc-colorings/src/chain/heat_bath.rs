//! Glauber dynamics in heat-bath form.

use mc_core::{Enumerable, Kernel};
use rand::{Rng, RngExt};

use super::mixing::MixingError;
use crate::list::List;
use crate::{Color, Problem};

/// Picks a vertex, and gives it a uniform colour among those of its list that no neighbour has.
///
/// It has the moves and the stationary law of [`Glauber`](crate::Glauber), and wastes no step.
#[derive(Clone, Copy, Debug)]
pub struct HeatBath<'a> {
    problem: &'a Problem,
}

impl<'a> HeatBath<'a> {
    /// The chain on the colourings of a problem.
    pub fn new(problem: &'a Problem) -> Result<Self, MixingError> {
        Ok(Self { problem: problem.expect_chain()? })
    }
}

/// A uniform colour that `v` may take. Its list must not be empty.
#[inline(always)]
pub(crate) fn free_color<R: Rng + ?Sized>(
    problem: &Problem,
    v: usize,
    coloring: &[Color],
    rng: &mut R,
) -> Option<Color> {
    // Guessing is quick where most colours are free. Listing the rest bounds the cost where few are.
    const GUESSES: usize = 8;
    let list = problem.list(v);
    if let List::Full(k @ ..64) = list {
        // Nothing here branches on a colour, so the cache misses of successive updates overlap.
        let mut blocked =
            problem.neighbours(v).fold(0, |bits, u| bits | 1_u64 << coloring[u].min(k));
        let free = k - (blocked & !(1 << k)).count_ones();
        let mut color = (free > 0).then(|| rng.random_range(0..free))?;
        for _ in 0..problem.degree(v).min(k as usize) {
            color += u32::from(blocked.trailing_zeros() <= color);
            blocked &= blocked.wrapping_sub(1);
        }
        return Some(color);
    }
    (0..GUESSES)
        .map(|_| list.random(rng))
        .find(|&color| !problem.is_blocked(v, color, coloring))
        .or_else(|| {
            let mut blocked = Vec::new();
            problem.blocked(v, coloring, &mut blocked);
            list.random_outside(&blocked, rng)
        })
}

/// Only an improper state can leave a vertex no colour. It then keeps its own.
#[inline]
pub(super) fn update<R: Rng + ?Sized>(
    problem: &Problem,
    v: usize,
    coloring: &mut [Color],
    rng: &mut R,
) {
    coloring[v] = free_color(problem, v, coloring, rng).unwrap_or(coloring[v]);
}

/// The outcomes of [`update`].
pub(super) fn outcomes(
    problem: &Problem,
    v: usize,
    coloring: &[Color],
    mass: f64,
) -> Vec<(Vec<Color>, f64)> {
    let mut free: Vec<Color> =
        problem.list(v).iter().filter(|&color| problem.allows(v, color, coloring)).collect();
    if free.is_empty() {
        free.push(coloring[v]);
    }
    free.iter().map(|&color| (recolored(coloring, v, color), mass / free.len() as f64)).collect()
}

impl Kernel for HeatBath<'_> {
    type State = Vec<Color>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, coloring: &mut Vec<Color>, rng: &mut R) {
        update(self.problem, rng.random_range(0..self.problem.vertices()), coloring, rng);
    }
}

impl Enumerable for HeatBath<'_> {
    fn transitions(&self, coloring: &Vec<Color>) -> Vec<(Vec<Color>, f64)> {
        let n = self.problem.vertices();
        (0..n).flat_map(|v| outcomes(self.problem, v, coloring, 1.0 / n as f64)).collect()
    }
}

pub(super) fn recolored(coloring: &[Color], v: usize, color: Color) -> Vec<Color> {
    let mut next = coloring.to_vec();
    next[v] = color;
    next
}
