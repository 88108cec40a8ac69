//! Colourings as a self-reducible problem, and the classical way from a counter to a sampler.

use mc_core::self_reducible::{Attempt, SelfReducible, sample_from_approximate_counts};
use mc_core::{Run, Stream};
use rand::Rng;

use crate::{Color, CountError, CountOptions, Problem, ProblemError, count};

/// A partial solution gives colours to the first vertices.
impl SelfReducible for Problem {
    type Partial = Vec<Color>;
    type Choice = Color;

    fn depth(&self) -> usize {
        self.vertices()
    }

    fn start(&self) -> Vec<Color> {
        Vec::new()
    }

    fn choices(&self, prefix: &Vec<Color>) -> Vec<Color> {
        let v = prefix.len();
        self.list(v)
            .iter()
            .filter(|color| self.neighbours(v).all(|u| prefix.get(u) != Some(color)))
            .collect()
    }

    fn choose(&self, prefix: &mut Vec<Color>, &color: &Color) {
        prefix.push(color);
    }
}

impl Problem {
    /// The problem whose colourings are those of this one that start with these colours.
    pub fn pinned(&self, prefix: &[Color]) -> Result<Self, ProblemError> {
        prefix.iter().enumerate().try_fold(self.clone(), |problem, (v, &color)| {
            let is_allowed = v < self.vertices() && self.list(v).contains(color);
            problem.with_list(v, is_allowed.then_some(color))
        })
    }
}

/// One attempt at a uniform colouring by the method of Jerrum, Valiant and Vazirani (1986,
/// doi:10.1016/0304-3975(86)90174-X), or `None` if there is no colouring.
///
/// It makes about nk counts, each with the given options. If all meet their error ε, an accepted
/// attempt is exactly uniform, and with ε ≤ 1/n a constant share is accepted. [`Sampler`](crate::Sampler)
/// is far quicker.
pub fn sample_by_counting(
    problem: &Problem,
    options: CountOptions,
    run: &Run,
) -> Result<Option<Attempt<Vec<Color>>>, CountError> {
    let ln_count = |prefix: &Vec<Color>, rng: &mut Stream| {
        let found = count(
            &problem.pinned(prefix)?,
            options,
            &Run::new(rng.next_u64()).observed_by(run.observer),
        )?;
        Ok(found.ln_scale().ln_value)
    };
    let eta = -(-options.accuracy.error()).ln_1p();
    sample_from_approximate_counts(problem, eta, ln_count, &mut run.warm_up_stream())
}
