//! Both ends of the spectrum of a walk, and what follows from them.

use mc_core::Observer;
use mc_core::spectral::{Cut, Eigenvalue, End, Extreme, sweep_cut};

use super::extreme::{self, ROUNDING, expect_request, krylov};
use super::measurable::Measurable;
use super::structure::Structure;
use crate::error::{ExpanderError, require};
use crate::graph::{ramanujan_bound, steps_to};

/// The extreme eigenvalues of the walk on a graph, and what follows from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// λ₂ of the walk matrix, whose rows sum to 1. It is 1 if the graph is not connected. A single vertex has none.
    pub second: Option<Eigenvalue>,
    /// The least eigenvalue, which is −1 if some component with an edge is bipartite.
    pub least: Eigenvalue,
    /// Whether the graph is connected, and its eigenvalues other than ±1 are at most 2√(d − 1)/d in
    /// size. It is `None` unless the graph is regular.
    pub is_ramanujan: Option<bool>,
    pub(super) structure: Structure,
    /// The approximations to the two ends, where the solver was needed.
    ends: [Option<Extreme>; 2],
    ln_least_mass: f64,
}

impl Spectrum {
    /// Finds both ends to within a tolerance from 10⁻¹² to 10⁻⁵, and closer where the Ramanujan test
    /// needs that. It takes four vectors of memory, and with the feature `sparse`, factors if the graph is
    /// thin.
    pub fn measure(
        graph: &impl Measurable,
        tolerance: f64,
        observer: &dyn Observer,
    ) -> Result<Self, ExpanderError> {
        expect_request(graph, tolerance)?;
        let structure = Structure::of(graph);
        let n = graph.size();
        let weights = || (0..n).map(|v| graph.weight(v));
        let total: f64 = weights().sum();
        let is_connected = structure.components == 1;
        let bound =
            graph.common_degree().map(|degree| ramanujan_bound(degree.max(1) as f64) + ROUNDING);

        let mut lanczos = krylov(graph);
        // A residual must also be small beside the gap, or the mixing time would be in doubt.
        let is_enough = |Eigenvalue { value, residual }| {
            let to_bound = bound.filter(|_| is_connected).map(|bound| (bound - value.abs()).abs());
            let room = to_bound.unwrap_or(1.0).min(1.0 - value.abs());
            residual <= (room / 10.0).clamp(ROUNDING, tolerance)
        };
        let mut find = |end: End, is_needed: bool| {
            (is_needed && n > 1 && total > 0.0)
                .then(|| extreme::find(graph, &mut lanczos, end, is_enough, observer))
                .transpose()
        };
        let ends = [find(End::Largest, is_connected)?, find(End::Smallest, !structure.has_period)?];
        let [second, least] = ends.each_ref().map(|end| end.as_ref().map(Extreme::eigenvalue));
        let second = second.or((n > 1).then_some(Eigenvalue::exact(1.0)));
        let least =
            least.unwrap_or(Eigenvalue::exact(if structure.has_period { -1.0 } else { 1.0 }));
        let is_ramanujan = bound.map(|bound| {
            is_connected
                && second.is_none_or(|second| second.value <= bound)
                && (structure.has_period || -least.value <= bound)
        });
        let ln_least_mass =
            if n == 1 { 0.0 } else { (weights().fold(total, f64::min) / total).ln() };
        Ok(Self { second, least, is_ramanujan, structure, ends, ln_least_mass })
    }

    /// The number of connected components.
    pub fn components(&self) -> usize {
        self.structure.components
    }

    /// Whether the vertices have two sides that every edge joins.
    pub fn is_bipartite(&self) -> bool {
        self.structure.is_bipartite
    }

    /// The largest that any eigenvalue but the first can be in size, given the residuals.
    pub fn absolute(&self) -> f64 {
        let ends = self.second.map(|second| {
            (second.value + second.residual).max(self.least.residual - self.least.value)
        });
        ends.unwrap_or(0.0).clamp(0.0, 1.0)
    }

    /// The steps that bring the walk, from any start, within `epsilon` of its limit in relative
    /// pointwise distance. It is `None` if the walk has no limit.
    pub fn mixing_time(&self, epsilon: f64) -> Option<u64> {
        steps_to(epsilon, self.absolute(), self.ln_least_mass)
    }

    /// The same for the walk that rests with probability ½, which mixes on bipartite graphs too.
    pub fn lazy_mixing_time(&self, epsilon: f64) -> Option<u64> {
        let second = self.second.map_or(0.0, |second| (second.value + second.residual).min(1.0));
        steps_to(epsilon, (1.0 + second) / 2.0, self.ln_least_mass)
    }

    /// The eigenvector of the walk at one end, on the graph that was measured. It is `None` where the
    /// structure of the graph fixed the eigenvalue.
    pub fn eigenvector(
        &self,
        graph: &impl Measurable,
        end: End,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<f64>>, ExpanderError> {
        require(
            graph.size() == self.structure.is_right.len(),
            "the spectrum is that of another graph",
        )?;
        let Some(found) = &self.ends[end as usize] else { return Ok(None) };
        let mut vector = extreme::vector(found, graph, observer)?;
        (0..)
            .zip(&mut vector)
            .for_each(|(v, entry)| *entry /= graph.weight(v).sqrt().max(f64::MIN_POSITIVE));
        Ok(Some(vector))
    }

    /// A set with few edges out of it: its conductance is at most √(2(1 − λ₂)), and no set has less than
    /// (1 − λ₂)/2. A single vertex has none.
    pub fn sparse_cut(
        &self,
        graph: &impl Measurable,
        observer: &dyn Observer,
    ) -> Result<Option<Cut>, ExpanderError> {
        let Some(scores) = self.eigenvector(graph, End::Largest, observer)? else {
            return Ok((self.components() > 1)
                .then(|| Cut { states: self.structure.lightest.clone(), conductance: 0.0 }));
        };
        let flows = |v: usize| {
            let mut flows = Vec::new();
            graph.for_each_edge(v, |u, weight| flows.push((u, weight)));
            flows
        };
        Ok(sweep_cut(
            &scores,
            &(0..graph.size()).map(|v| graph.weight(v)).collect::<Vec<_>>(),
            flows,
        ))
    }
}
