//! Draws in the user's coordinates, and their diagnostics.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};
use mc_core::diagnostics::{Diagnostics, Summary};
use rayon::prelude::*;

use super::{SampleError, Shortfall};
use crate::Prepared;
use crate::algebra::dense::{add_scaled, columns, multiply, select_columns};

/// The map from prepared coordinates to the user's variables that are not constant.
#[derive(Debug)]
pub(super) struct Embedding {
    /// The user's coordinates of the origin.
    origin: Vec<f64>,
    varying: Vec<usize>,
    /// The gradient of each of those variables, and its value at the origin.
    gradients: Mat<f64>,
    offsets: Vec<f64>,
}

impl Embedding {
    pub(super) fn new(body: &Prepared) -> Self {
        let (axes, origin) = body.embedding();
        let varies = |&j: &usize| axes.col_as_slice(j).iter().any(|&slope| slope != 0.0);
        let varying: Vec<usize> = (0..origin.len()).filter(varies).collect();
        Self {
            gradients: select_columns(&axes, &varying),
            offsets: varying.iter().map(|&j| origin[j]).collect(),
            origin,
            varying,
        }
    }

    pub(super) fn varying(&self) -> usize {
        self.varying.len()
    }

    /// Writes every variable at each column, one draw after another.
    fn fill(&self, positions: MatRef<f64>, draws: &mut [f64]) {
        let values = self.apply(0..self.varying(), positions);
        for (draw, values) in draws.chunks_exact_mut(self.origin.len()).zip(columns(&values)) {
            draw.copy_from_slice(&self.origin);
            self.varying.iter().zip(values).for_each(|(&j, &value)| draw[j] = value);
        }
    }

    /// Some of the variables that vary, at each column.
    pub(super) fn apply(&self, places: Range<usize>, positions: MatRef<f64>) -> Mat<f64> {
        let mut values = Mat::zeros(places.len(), positions.ncols());
        multiply(
            values.as_mut(),
            self.gradients.subcols(places.start, places.len()).transpose(),
            positions,
        );
        (0..values.ncols()).for_each(|j| {
            add_scaled(values.col_as_slice_mut(j), 1.0, &self.offsets[places.start..])
        });
        values
    }
}

/// The worst of each diagnostic, over the variables that are not constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convergence {
    /// The least bulk effective sample size.
    pub ess_bulk: f64,
    /// The least in the tails.
    pub ess_tail: f64,
    /// The greatest R̂.
    pub rhat: f64,
}

impl Convergence {
    /// It is `None` if no variable has diagnostics.
    pub fn of(summaries: &[Summary]) -> Option<Self> {
        let own = |summary: &Summary| Self {
            ess_bulk: summary.ess_bulk,
            ess_tail: summary.ess_tail,
            rhat: summary.rhat,
        };
        let worse = |a: Self, b: Self| Self {
            ess_bulk: a.ess_bulk.min(b.ess_bulk),
            ess_tail: a.ess_tail.min(b.ess_tail),
            rhat: a.rhat.max(b.rhat),
        };
        summaries.iter().filter(|summary| !summary.ess_bulk.is_nan()).map(own).reduce(worse)
    }

    /// Judges chains of a set length. Few draws have a noisy R̂, so only one far beyond that noise fails.
    pub fn expect_agreement(self, length: u64) -> Result<(), Shortfall> {
        if self.rhat > 1.05 + 100.0 / length as f64 {
            Err(Shortfall::Disagreement(self.rhat))
        } else {
            Ok(())
        }
    }
}

/// Chains of equal length.
///
/// Where a walk runs several independent lanes at once, a chain is those lanes one after another.
#[derive(Clone, Debug)]
pub struct Samples {
    embedding: Arc<Embedding>,
    /// The legs of each chain. A leg has a column of prepared coordinates for each draw, by lane and then
    /// by step. Those are fewer than the variables, which are worked out when they are wanted.
    chains: Vec<Vec<Mat<f64>>>,
    lanes: usize,
    length: usize,
    summaries: OnceLock<Vec<Summary>>,
}

impl Samples {
    pub(super) fn new(embedding: Arc<Embedding>, chains: usize) -> Self {
        Self {
            embedding,
            chains: vec![Vec::new(); chains],
            lanes: 0,
            length: 0,
            summaries: OnceLock::new(),
        }
    }

    /// Adds legs, and lengthens the chains as far toward `length` as all of them reach. A point has no lanes.
    pub(super) fn append(&mut self, legs: Vec<Vec<Mat<f64>>>, lanes: usize, length: usize) {
        self.chains.iter_mut().zip(legs).for_each(|(chain, legs)| chain.extend(legs));
        (self.lanes, self.summaries) = (lanes, OnceLock::new());
        self.length = if lanes == 0 { length } else { length.min(self.steps() * lanes) };
    }

    /// The error of a run that ended with these draws.
    pub(super) fn short_by(self, cause: Shortfall) -> SampleError {
        SampleError::Unconverged { cause, partial: (self.length > 0).then(|| self.into()) }
    }

    /// The steps that every lane has made.
    pub(super) fn steps(&self) -> usize {
        let draws = self.chains.iter().map(|legs| legs.iter().map(Mat::ncols).sum::<usize>());
        draws.min().unwrap_or(0) / self.lanes.max(1)
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains.len()
    }

    /// The draws in each chain.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of the user's variables.
    pub fn variables(&self) -> usize {
        self.embedding.origin.len()
    }

    /// The positions of a chain, a stretch at a time.
    fn stretches(&self, chain: usize) -> impl Iterator<Item = MatRef<'_, f64>> {
        let legs = self.chains.get(chain).map_or(&[][..], Vec::as_slice);
        let lane = move |lane: usize| {
            legs.iter().map(move |leg| {
                leg.subcols(lane * leg.ncols() / self.lanes, leg.ncols() / self.lanes)
            })
        };
        (0..self.lanes).flat_map(lane).scan(self.length, |left, stretch| {
            let taken = stretch.ncols().min(*left);
            *left -= taken;
            Some(stretch.subcols(0, taken))
        })
    }

    /// The draws of one chain, each with every variable.
    pub fn chain(&self, chain: usize) -> impl Iterator<Item = Vec<f64>> {
        let n = self.variables();
        let draws = self.stretches(chain).flat_map(move |stretch| {
            let mut part = vec![0.0; stretch.ncols() * n];
            self.embedding.fill(stretch, &mut part);
            (0..stretch.ncols()).map(move |draw| part[draw * n..][..n].to_vec())
        });
        let length = if chain < self.chains() { self.length } else { 0 };
        draws.chain(std::iter::repeat(self.embedding.origin.clone())).take(length)
    }

    /// Copies the draws of one chain into a slice that has room for just those, one after another.
    pub fn copy_chain(&self, chain: usize, mut draws: &mut [f64]) {
        let (origin, mut parts) = (&self.embedding.origin, Vec::new());
        for stretch in self.stretches(chain) {
            let length = draws.len().min(stretch.ncols() * origin.len());
            parts.extend(draws.split_off_mut(..length).map(|part| (stretch, part)));
        }
        parts.into_par_iter().for_each(|(stretch, part)| self.embedding.fill(stretch, part));
        // A point has no stretches.
        draws.chunks_exact_mut(origin.len()).for_each(|draw| draw.copy_from_slice(origin));
    }

    /// The values of some variables that are not constant, each in one chain after another.
    fn series(&self, places: Range<usize>) -> Vec<Vec<f64>> {
        let mut series: Vec<Vec<f64>> =
            places.clone().map(|_| Vec::with_capacity(self.chains() * self.length)).collect();
        for stretch in (0..self.chains()).flat_map(|chain| self.stretches(chain)) {
            let values = self.embedding.apply(places.clone(), stretch);
            series
                .iter_mut()
                .zip(values.row_iter())
                .for_each(|(series, values)| series.extend(values.iter()));
        }
        series
    }

    /// The values of one variable, in one chain after another. There are none if there is no such variable.
    pub fn variable(&self, variable: usize) -> Vec<f64> {
        match self.embedding.varying.binary_search(&variable) {
            Ok(place) => self.series(place..place + 1).remove(0),
            Err(_) => self
                .embedding
                .origin
                .get(variable)
                .map_or(Vec::new(), |&value| vec![value; self.chains() * self.length]),
        }
    }

    /// A summary of each variable. They are computed at the first call, on the current thread pool.
    pub fn summaries(&self) -> &[Summary] {
        let Embedding { origin, varying, .. } = &*self.embedding;
        if let Some(summaries) = self.summaries.get() {
            return summaries;
        }
        let (diagnostics, draws) =
            (Diagnostics::new(self.chains(), self.length), self.chains() * self.length);
        // A band of variables is one pass over the positions, and takes a quarter of their memory.
        let width = self.embedding.gradients.nrows().div_ceil(4).clamp(1, 48);
        let band = |start: usize| {
            self.series(start..varying.len().min(start + width))
                .into_iter()
                .map(|series| diagnostics.summarise(&series))
        };
        let found: Vec<Summary> =
            (0..varying.len()).into_par_iter().step_by(width).flat_map_iter(band).collect();
        let mut all: Vec<Summary> =
            origin.iter().map(|&value| Summary::constant(value, draws)).collect();
        varying.iter().zip(found).for_each(|(&j, summary)| all[j] = summary);
        self.summaries.get_or_init(|| all)
    }

    /// The worst diagnostics, unless every variable is constant or the chains are too short to have any.
    pub fn convergence(&self) -> Option<Convergence> {
        Convergence::of(self.summaries())
    }
}
