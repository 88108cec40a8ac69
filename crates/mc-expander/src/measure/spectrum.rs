//! The ends of the spectrum of a walk.

use std::cell::Cell;

use mc_core::Observer;
use mc_core::spectral::{Cut, End, Lanczos, Ritz, SpectralError, sweep_cut};
use rayon::prelude::*;

use super::Measurable;
use super::structure::Structure;
use crate::family::ramanujan_bound;
use crate::graph::steps_to;
use crate::{ExpanderError, require};

/// The vertices in one task.
const STRIP: usize = 1 << 15;
/// The least residual that rounding allows. An eigenvalue this close to the Ramanujan bound meets it.
const ROUNDING: f64 = 1e-12;

/// An eigenvalue of the walk matrix, whose rows sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Eigenvalue {
    /// The approximation. The truth is no nearer to the middle of the spectrum.
    pub value: f64,
    /// |Av − value·v| for its unit vector, so some eigenvalue is this near. It is 0 where the structure
    /// of the graph fixes the value.
    pub residual: f64,
}

impl Eigenvalue {
    fn exact(value: f64) -> Self {
        Self { value, residual: 0.0 }
    }
}

impl From<&Ritz> for Eigenvalue {
    fn from(ritz: &Ritz) -> Self {
        Self { value: ritz.value, residual: ritz.residual }
    }
}

/// The walk matrix in symmetric form, without the eigenvector of its stationary law.
fn krylov(graph: &impl Measurable) -> Lanczos<impl FnMut(&[f64], &mut [f64])> {
    let apply = |x: &[f64], y: &mut [f64]| {
        y.par_chunks_mut(STRIP).enumerate().for_each(|(i, y)| graph.apply(x, i * STRIP, y))
    };
    let roots: Vec<f64> = (0..graph.size()).map(|v| graph.weight(v).sqrt()).collect();
    Lanczos::new(graph.size(), apply, &[&roots])
}

/// Even a path needs no more steps than it has vertices, but for rounding.
fn max_steps(graph: &impl Measurable) -> usize {
    (1000 + 4 * graph.size()).min(200_000)
}

fn expect_request(graph: &impl Measurable, tolerance: f64) -> Result<(), ExpanderError> {
    require(
        (ROUNDING..=1e-5).contains(&tolerance),
        format_args!("the tolerance must be from 1e-12 to 1e-5, not {tolerance}"),
    )?;
    graph.expect_measurable()
}

/// λ₂ alone, to within a tolerance. The graph needs an edge and two vertices.
pub fn second_eigenvalue(
    graph: &impl Measurable,
    tolerance: f64,
    observer: &dyn Observer,
) -> Result<Eigenvalue, ExpanderError> {
    expect_request(graph, tolerance)?;
    Ok((&krylov(graph).solve(
        End::Largest,
        |ritz| ritz.residual <= tolerance,
        max_steps(graph),
        observer,
    )?)
        .into())
}

/// Whether a graph is connected, and has no eigenvalue but ±1 that is larger in size than a bound.
pub(crate) fn is_within(
    graph: &impl Measurable,
    bound: f64,
    observer: &dyn Observer,
) -> Result<bool, ExpanderError> {
    let structure = Structure::of(graph);
    if structure.components > 1 {
        return Ok(false);
    }
    let (mut lanczos, bound) = (krylov(graph), bound + ROUNDING);
    for (end, sign) in [(End::Largest, 1.0), (End::Smallest, -1.0)]
        .into_iter()
        .take(if structure.is_bipartite { 1 } else { 2 })
    {
        let is_settled = |ritz: &Ritz| {
            sign * ritz.value > bound
                || ritz.residual <= ((bound - sign * ritz.value) / 10.0).clamp(ROUNDING, 1e-5)
        };
        if sign * lanczos.solve(end, is_settled, max_steps(graph), observer)?.value > bound {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The extreme eigenvalues of the walk on a graph, and what follows from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// λ₂, which is 1 if the graph is not connected. A single vertex has none.
    pub second: Option<Eigenvalue>,
    /// The least eigenvalue, which is −1 if some component with an edge is bipartite.
    pub least: Eigenvalue,
    /// Whether the graph is connected, and its eigenvalues other than ±1 are at most 2√(d − 1)/d in
    /// size. It is `None` unless the graph is regular.
    pub is_ramanujan: Option<bool>,
    pub(super) structure: Structure,
    /// The approximations to the two ends, where the solver was needed.
    ritz: [Option<Ritz>; 2],
    ln_least_mass: f64,
}

impl Spectrum {
    /// Finds both ends to within a tolerance from 10⁻¹² to 10⁻⁵, and closer where the Ramanujan test
    /// needs that. It takes four vectors of memory.
    pub fn measure(
        graph: &impl Measurable,
        tolerance: f64,
        observer: &dyn Observer,
    ) -> Result<Self, ExpanderError> {
        expect_request(graph, tolerance)?;
        let (structure, n) = (Structure::of(graph), graph.size());
        let weights = || (0..n).map(|v| graph.weight(v));
        let (total, is_connected) = (weights().sum::<f64>(), structure.components == 1);
        let bound =
            graph.common_degree().map(|degree| ramanujan_bound(degree.max(1) as f64) + ROUNDING);

        let mut lanczos = krylov(graph);
        let mut solve = |end: End, is_needed: bool| -> Result<Option<Ritz>, SpectralError> {
            // A residual must also be small beside the gap, or the mixing time would be in doubt.
            let room = |ritz: &Ritz| {
                bound
                    .filter(|_| is_connected)
                    .map_or(1.0, |bound| (bound - ritz.value.abs()).abs())
                    .min(1.0 - ritz.value.abs())
            };
            let latest = Cell::new(None);
            let is_enough = |ritz: &Ritz| {
                latest.set(Some(ritz.clone()));
                ritz.residual <= (room(ritz) / 10.0).clamp(ROUNDING, tolerance)
            };
            (is_needed && n > 1 && total > 0.0)
                .then(|| lanczos.solve(end, is_enough, max_steps(graph), observer))
                .transpose()
                // A run that is stopped still tells how far it got.
                .map_err(|error| latest.take().map_or(error, SpectralError::Unconverged))
        };
        let ritz =
            [solve(End::Largest, is_connected)?, solve(End::Smallest, !structure.has_period)?];
        let [second, least] = ritz.each_ref().map(|ritz| ritz.as_ref().map(Eigenvalue::from));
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
        Ok(Self { second, least, is_ramanujan, structure, ritz, ln_least_mass })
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
        let Some(ritz) = &self.ritz[end as usize] else { return Ok(None) };
        let mut vector = krylov(graph).vector(ritz, observer)?;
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
