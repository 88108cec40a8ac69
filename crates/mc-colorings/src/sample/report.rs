//! What a sample says to people and to programs.

use std::fmt;

use mc_core::Guarantee;
use mc_core::distance::Distance;
use mc_core::notation::number;
use mc_core::outcome::{Fact, Facts};

use super::options::{SampleMethod, SampleOptions};

/// The significant digits of a distance.
const SHOWN_DIGITS: usize = 6;

/// What one method does for a [`Sampler`](crate::Sampler). Over several pieces, each figure is the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MethodUse {
    /// The method.
    pub method: SampleMethod,
    /// The vertices of its pieces.
    pub vertices: usize,
    /// The updates of each vertex in a draw, if it runs a chain.
    pub sweeps: Option<u64>,
    /// The most sweeps that a chain took to forget its start, if that set the length.
    pub relaxation_time: Option<u64>,
    /// The size of a population, if it has particles.
    pub particles: Option<usize>,
    /// The standard deviation of ln Ẑ between populations, if it has particles.
    pub weight_spread: Option<f64>,
}

impl fmt::Display for MethodUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} vertices", self.method, self.vertices)?;
        if let Some(sweeps) = self.sweeps {
            write!(f, ", {sweeps} sweeps")?;
        }
        if let Some(time) = self.relaxation_time {
            write!(f, "; the start was forgotten within {time}")?;
        }
        if let Some(particles) = self.particles {
            write!(f, ", in populations of {particles}")?;
        }
        if let Some(spread) = self.weight_spread {
            write!(f, " whose ln weights spread by {spread:.2}")?;
        }
        Ok(())
    }
}

/// How far a request for samples got. [`Sampler::for_each_draw`](crate::Sampler::for_each_draw) gives
/// that of one which was met.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SampleReport {
    /// What stands behind the draws, once they are all made.
    pub guarantee: Option<Guarantee>,
    /// The draws that may be used.
    pub draws: u64,
    /// How the distance from uniform is measured.
    pub distance: Distance,
    /// The distance that each draw may have.
    pub epsilon: f64,
    /// The methods, once they are chosen.
    pub methods: Vec<MethodUse>,
}

impl SampleReport {
    /// The report of a request for which nothing is done yet.
    pub fn new(SampleOptions { distance, epsilon, .. }: SampleOptions) -> Self {
        Self { guarantee: None, draws: 0, distance, epsilon, methods: Vec::new() }
    }
}

impl Facts for SampleReport {
    fn facts(&self) -> Vec<Fact> {
        let Self { draws, distance, .. } = self;
        let epsilon = number(self.epsilon, SHOWN_DIGITS);
        let law = self.guarantee.map(|guarantee| match guarantee {
            Guarantee::Exact => format!("{draws}, perfectly uniform (exact)"),
            _ => format!("{draws}, each within {epsilon} of uniform in {distance} ({guarantee})"),
        });
        let methods = self.methods.iter().map(|used| Fact::new("method", used));
        law.map(|law| Fact::new("draws", law)).into_iter().chain(methods).collect()
    }
}
