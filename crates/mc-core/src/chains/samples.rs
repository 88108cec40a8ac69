//! The draws of some chains, and their diagnostics.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::readout::{Stretch, Variables};
use crate::diagnostics::{Convergence, Diagnostics, Summary};
use crate::observer::{Cancelled, Observer};

/// The most variables that one pass over the records reads out. More make a matrix product no faster.
const MAX_BAND: usize = 48;
/// The variables of one pass take at most the memory of the records, divided by this.
const BANDS: usize = 4;

/// The records that one block made of one chain, by lane and then by draw.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Segment {
    pub(super) records: Vec<f64>,
    /// The draws of each lane.
    pub(super) draws: usize,
}

/// The size of what a model records.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub(super) lanes: usize,
    /// The numbers in the record of one lane.
    pub(super) width: usize,
}

/// Chains of equal length. A clone shares their memory.
///
/// Where a model runs several independent lanes at once, a chain is those lanes one after another.
#[derive(Clone, Debug)]
pub struct Samples {
    variables: Arc<Variables>,
    shape: Shape,
    chains: Vec<Vec<Arc<Segment>>>,
    length: usize,
    summaries: OnceLock<Vec<Summary>>,
}

impl Samples {
    pub(super) fn new(variables: Arc<Variables>, shape: Shape, chains: usize) -> Self {
        let chains = vec![Vec::new(); chains];
        Self { variables, shape, chains, length: 0, summaries: OnceLock::new() }
    }

    /// Adds segments to each chain, and lengthens the chains as far toward `length` as all of them reach.
    pub(super) fn append(&mut self, segments: Vec<Vec<Segment>>, length: usize) {
        for (chain, segments) in self.chains.iter_mut().zip(segments) {
            chain.extend(segments.into_iter().map(Arc::new));
        }
        self.length = length.min(self.lane_length() * self.shape.lanes);
        self.summaries = OnceLock::new();
    }

    /// The draws that every lane has made.
    pub(super) fn lane_length(&self) -> usize {
        let draws = |chain: &Vec<Arc<Segment>>| chain.iter().map(|segment| segment.draws).sum();
        self.chains.iter().map(draws).min().unwrap_or(0)
    }

    /// The first draws of each chain.
    pub(super) fn prefix(&self, length: usize) -> Self {
        Self { length: length.min(self.length), summaries: OnceLock::new(), ..self.clone() }
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains.len()
    }

    /// The draws in each chain.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.variables.constants.len()
    }

    fn stretches(&self, chain: usize) -> impl Iterator<Item = Stretch<'_>> {
        let Shape { lanes, width } = self.shape;
        let segments = self.chains.get(chain).map_or(&[][..], Vec::as_slice);
        let in_turn = (0..lanes).flat_map(move |lane| segments.iter().map(move |own| (lane, own)));
        in_turn.scan(self.length, move |left, (lane, segment)| {
            let draws = segment.draws.min(*left);
            *left -= draws;
            let records = &segment.records[lane * segment.draws * width..][..draws * width];
            (draws > 0).then_some(Stretch { records, draws })
        })
    }

    fn all_stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        (0..self.chains()).flat_map(|chain| self.stretches(chain))
    }

    /// What the model recorded, by chain and then by draw.
    pub fn records(&self) -> Vec<f64> {
        self.all_stretches().map(|stretch| stretch.records).collect::<Vec<_>>().concat()
    }

    /// The draws of one chain, each with every variable.
    pub fn chain(&self, chain: usize) -> impl Iterator<Item = Vec<f64>> {
        let n = self.variables();
        self.stretches(chain).flat_map(move |stretch| {
            let mut part = vec![0.0; stretch.draws * n];
            self.variables.fill(stretch, &mut part);
            (0..stretch.draws).map(move |draw| part[draw * n..][..n].to_vec())
        })
    }

    /// Copies the draws of one chain into a slice that has room for just those, one after another.
    pub fn copy_chain(
        &self,
        chain: usize,
        mut draws: &mut [f64],
        observer: &dyn Observer,
    ) -> Result<(), Cancelled> {
        let mut parts = Vec::new();
        for stretch in self.stretches(chain) {
            let length = draws.len().min(stretch.draws * self.variables());
            parts.extend(draws.split_off_mut(..length).map(|part| (stretch, part)));
        }
        parts.into_par_iter().try_for_each(|(stretch, part)| {
            observer.check().map(|()| self.variables.fill(stretch, part))
        })
    }

    /// The values of some variables that are not constant, each in one chain after another.
    fn series(
        &self,
        places: Range<usize>,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<f64>>, Cancelled> {
        let mut series: Vec<Vec<f64>> =
            places.clone().map(|_| Vec::with_capacity(self.chains() * self.length)).collect();
        for stretch in self.all_stretches() {
            observer.check()?;
            let values = self.variables.read(places.clone(), stretch);
            for (place, series) in series.iter_mut().enumerate() {
                series.extend(values.chunks_exact(places.len()).map(|draw| draw[place]));
            }
        }
        Ok(series)
    }

    /// The values of one variable, in one chain after another. There are none if there is no such variable.
    pub fn variable(&self, variable: usize) -> Vec<f64> {
        let Ok(place) = self.variables.varying.binary_search(&variable) else {
            let constant = self.variables.constants.get(variable);
            return constant.map_or(Vec::new(), |&value| vec![value; self.chains() * self.length]);
        };
        let read = |stretch| self.variables.read(place..place + 1, stretch);
        self.all_stretches().flat_map(read).collect()
    }

    /// A summary of each variable. They are computed at the first call, on the current thread pool.
    pub fn summaries(&self) -> &[Summary] {
        self.try_summaries(&()).expect("nothing cancels")
    }

    /// The same, unless the observer cancels first.
    pub fn try_summaries(&self, observer: &dyn Observer) -> Result<&[Summary], Cancelled> {
        if let Some(summaries) = self.summaries.get() {
            return Ok(summaries);
        }
        let Variables { constants, varying, .. } = &*self.variables;
        let draws = self.chains() * self.length;
        let mut all: Vec<Summary> =
            constants.iter().map(|&value| Summary::constant(value, draws)).collect();
        if !varying.is_empty() {
            for (&j, summary) in varying.iter().zip(self.diagnose(observer)?) {
                all[j] = summary;
            }
        }
        Ok(self.summaries.get_or_init(|| all))
    }

    /// The summaries of the variables that are not constant.
    fn diagnose(&self, observer: &dyn Observer) -> Result<Vec<Summary>, Cancelled> {
        let count = self.variables.varying.len();
        let diagnostics = Diagnostics::new(self.chains(), self.length);
        let width = self.shape.width.div_ceil(BANDS).clamp(1, MAX_BAND);
        let band = |start: usize| -> Result<Vec<Summary>, Cancelled> {
            let series = self.series(start..count.min(start + width), observer)?;
            series.into_iter().map(|series| diagnostics.try_summarise(&series, observer)).collect()
        };
        let bands: Result<Vec<_>, _> =
            (0..count).into_par_iter().step_by(width).map(band).collect();
        Ok(bands?.concat())
    }

    /// The worst diagnostics, unless every variable is constant or the chains are too short to have any.
    pub fn convergence(&self) -> Option<Convergence> {
        Convergence::of(self.summaries())
    }
}
