//! The partial colourings of one population, and the record that traces them back.

use std::ops::Range;

use mc_core::smc::{LANES, Particles, Weights};
use mc_core::{Cancelled, Observer, Stream, Work};

use super::batch::{Batch, Row};
use super::lookahead::Lookahead;
use super::order::most_constrained_first;
use super::plain::Plain;
use super::tilt::Tilt;
use crate::{Color, Problem};

/// Looking ahead takes time in proportion to k, and gains little where colours abound. So it is used up
/// to this many colours, or this many for each unit of mean degree.
const LOOKAHEAD_COLORS: f64 = 128.0;
const LOOKAHEAD_COLORS_PER_DEGREE: f64 = 8.0;
/// A steered population of at most this size is small enough for strays to crowd it out.
pub(super) const FEW: usize = 64;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Proposal {
    Lookahead(Lookahead),
    Plain(Plain),
}

/// How a particle colours the vertices of a problem.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Recipe {
    pub(super) order: Vec<u32>,
    pub(super) proposal: Proposal,
    /// The rows of state that a batch needs.
    pub(super) rows: usize,
    /// What a particle takes.
    pub(super) work: Work,
}

impl Recipe {
    pub(super) fn new(
        problem: &Problem,
        must_look_ahead: bool,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let order = most_constrained_first(problem, observer)?;
        let n = problem.vertices() as f64;
        let m = problem.edge_count() as f64;
        let k = f64::from(problem.colors());
        let has_few_colors =
            k <= LOOKAHEAD_COLORS || k * n <= LOOKAHEAD_COLORS_PER_DEGREE * 2.0 * m;
        // The forecasts of work are fitted to timings.
        Ok(if must_look_ahead || has_few_colors {
            let lookahead = Lookahead::new(problem, &order, observer)?;
            let work = Work::nanoseconds(2.0 * n + 0.06 * k * (3.0 * n + m));
            Self { rows: lookahead.rows(), proposal: Proposal::Lookahead(lookahead), work, order }
        } else {
            let proposal = Proposal::Plain(Plain::new(problem, &order));
            Self { rows: order.len(), proposal, work: Work::nanoseconds(20.0 * (n + m)), order }
        })
    }
}

/// All that is needed to trace a particle back.
struct History {
    /// For each batch, the colours at each step.
    colors: Vec<Vec<Row>>,
    /// The step before which each resampling took place, and the parent of each particle.
    parents: Vec<(usize, Vec<u32>)>,
}

/// Particles that follow a recipe. Each stage colours one vertex.
pub(super) struct PartialColorings<'a> {
    recipe: &'a Recipe,
    batches: usize,
    softening: u8,
    tilt: Option<&'a Tilt>,
    /// The state of each batch in turn.
    rows: Vec<Row>,
    history: Option<History>,
    scratch: Vec<Row>,
}

impl<'a> PartialColorings<'a> {
    /// Particles that forget the colours which they no longer need.
    pub(super) fn new(recipe: &'a Recipe, particles: usize, softening: u8) -> Self {
        let batches = particles / LANES;
        let rows = vec![Row::default(); batches * recipe.rows];
        Self { recipe, batches, softening, tilt: None, rows, history: None, scratch: Vec::new() }
    }

    /// The same, but they can be [traced](Self::trace), and any tilt steers them.
    pub(super) fn recorded(self, tilt: Option<&'a Tilt>) -> Self {
        let colors = vec![vec![Row::default(); self.recipe.order.len()]; self.batches];
        Self { tilt, history: Some(History { colors, parents: Vec::new() }), ..self }
    }

    /// The colouring that a particle and its ancestors chose, if it was recorded.
    pub(super) fn trace(&self, mut particle: usize) -> Option<Vec<Color>> {
        let History { colors, parents } = self.history.as_ref()?;
        let mut coloring = vec![0; self.recipe.order.len()];
        let mut resamplings = parents.iter().rev().peekable();
        for (step, &v) in self.recipe.order.iter().enumerate().rev() {
            coloring[v as usize] = colors[particle / LANES][step].0[particle % LANES];
            if let Some((_, parents)) = resamplings.next_if(|(at, _)| *at == step) {
                particle = parents[particle] as usize;
            }
        }
        Some(coloring)
    }
}

impl Particles for PartialColorings<'_> {
    fn batches(&self) -> usize {
        self.batches
    }

    fn stages(&self) -> usize {
        self.recipe.order.len()
    }

    fn work(&self) -> Work {
        self.recipe.work
    }

    fn advance(
        &mut self,
        batch: usize,
        steps: Range<usize>,
        weights: &mut Weights,
        rng: &mut Stream,
    ) {
        let rows = &mut self.rows[batch * self.recipe.rows..][..self.recipe.rows];
        let colors = self.history.as_mut().map(|history| &mut history.colors[batch][..]);
        let batch = Batch { steps, weights, rows, colors };
        match &self.recipe.proposal {
            Proposal::Lookahead(lookahead) => {
                let tilt = self.tilt;
                let tables = move |step| tilt?.tables(step);
                lookahead.advance(batch, self.softening, tables, &mut self.scratch, rng);
            }
            Proposal::Plain(plain) => plain.advance(batch, rng),
        }
    }

    fn resample(&mut self, step: usize, parents: Vec<u32>) {
        let height = self.recipe.rows;
        let pairs = parents.iter().map(|&parent| parent as usize).enumerate();
        for (child, parent) in pairs.filter(|(child, parent)| child != parent) {
            for row in 0..height {
                self.rows[child / LANES * height + row].0[child % LANES] =
                    self.rows[parent / LANES * height + row].0[parent % LANES];
            }
        }
        if let Some(history) = &mut self.history {
            history.parents.push((step, parents));
        }
    }

    fn tolerates_strays(&self) -> bool {
        self.tilt.is_some() && self.batches * LANES <= FEW
    }
}
