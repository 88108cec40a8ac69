//! Glauber dynamics, and Jerrum's bound on its mixing time.

use mc_core::distance::Distance;
use mc_core::{Enumerable, Kernel, RandomMap};
use rand::{Rng, RngExt};

use super::heat_bath::recolored;
use super::mixing::{MixingError, expect_epsilon, ln_total_variation};
use crate::{Color, Problem};

/// Picks a vertex and one of the k colours, and recolours if no neighbour has it and the list does.
///
/// The uniform law on proper colourings is stationary, and for k ≥ Δ + 2 it is the limit. With fewer
/// colours the chain may be frozen, as on a triangle with three. A state has a colour for each vertex.
///
/// ```
/// use mc_colorings::{Glauber, Problem};
/// use mc_core::{Kernel, distance::Distance, stream};
///
/// let triangle = Problem::from_edges(3, [(0, 1), (1, 2), (2, 0)], 5)?;
/// let chain = Glauber::new(&triangle)?;
/// let mut coloring = vec![0, 1, 2];
/// chain.advance(&mut coloring, chain.mixing_time(Distance::TotalVariation, 0.01)?, &mut stream(1, 0));
/// assert!(triangle.is_proper(&coloring));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Glauber<'a> {
    pub(crate) problem: &'a Problem,
}

impl<'a> Glauber<'a> {
    /// The chain on the colourings of a problem.
    pub fn new(problem: &'a Problem) -> Result<Self, MixingError> {
        Ok(Self { problem: problem.expect_chain()? })
    }

    /// The share a = (k − 2Δ)/kn by which [Jerrum's coupling](crate::JerrumCoupling) shrinks the
    /// expected number of disagreements in each step. With lists, k − 2Δ is min (|L(v)| − 2 deg v).
    ///
    /// A pinned vertex with a neighbour fails that condition, so [remove](Problem::without_pins) those first.
    pub fn rate(&self) -> Result<f64, MixingError> {
        Ok(self.problem.jerrum_slack()?
            / (f64::from(self.problem.colors()) * self.problem.vertices() as f64))
    }

    /// The steps that are proved to bring the law within `epsilon` of uniform: ⌈ln(n/ε)/a⌉ in total
    /// variation, and ⌈(n ln k + ln(1/ε))/a⌉ in relative pointwise distance.
    ///
    /// The first holds from any start within the lists, and the second from any proper one.
    pub fn mixing_time(&self, distance: Distance, epsilon: f64) -> Result<u64, MixingError> {
        let ln_start = match distance {
            Distance::TotalVariation => (self.problem.vertices() as f64).ln(),
            // The contraction bounds every eigenvalue, which spares the factor n.
            Distance::RelativePointwise => 0.0,
        };
        let ln_end = ln_total_variation(self.problem, distance, expect_epsilon(epsilon)?);
        Ok(((ln_start - ln_end) / self.rate()?).ceil() as u64)
    }
}

impl Kernel for Glauber<'_> {
    type State = Vec<Color>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, coloring: &mut Vec<Color>, rng: &mut R) {
        self.apply(coloring, &self.noise(rng));
    }
}

impl RandomMap for Glauber<'_> {
    /// The vertex and the colour.
    type Noise = (usize, Color);

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> (usize, Color) {
        let vertex = rng.random_range(0..self.problem.vertices() as u32);
        (vertex as usize, rng.random_range(0..self.problem.colors()))
    }

    fn apply(&self, coloring: &mut Vec<Color>, &(v, color): &(usize, Color)) {
        coloring[v] = std::hint::select_unpredictable(
            self.problem.allows(v, color, coloring),
            color,
            coloring[v],
        );
    }
}

impl Enumerable for Glauber<'_> {
    fn transitions(&self, coloring: &Vec<Color>) -> Vec<(Vec<Color>, f64)> {
        let n = self.problem.vertices();
        let k = self.problem.colors();
        let outcome = |(v, color)| {
            let color = if self.problem.allows(v, color, coloring) { color } else { coloring[v] };
            (recolored(coloring, v, color), 1.0 / (f64::from(k) * n as f64))
        };
        (0..n).flat_map(|v| (0..k).map(move |color| (v, color))).map(outcome).collect()
    }
}
