//! One end of the spectrum of a walk.

use mc_core::spectral::{Eigenvalue, End, Extreme, Lanczos, Patience, Ritz, SpectralError};
use mc_core::{Cancelled, Observer};
use rayon::prelude::*;

use super::measurable::Measurable;
use super::structure::Structure;
use crate::error::{ExpanderError, require};

/// The vertices in one task.
const STRIP: usize = 1 << 15;
/// The least residual that rounding allows. An eigenvalue this close to the Ramanujan bound meets it.
pub(super) const ROUNDING: f64 = 1e-12;

/// The walk matrix in symmetric form, without the eigenvector of its stationary law.
pub(super) fn krylov(graph: &impl Measurable) -> Lanczos<impl FnMut(&[f64], &mut [f64])> {
    let apply = |x: &[f64], y: &mut [f64]| {
        y.par_chunks_mut(STRIP).enumerate().for_each(|(i, y)| graph.apply(x, i * STRIP, y))
    };
    let roots: Vec<f64> = (0..graph.size()).map(|v| graph.weight(v).sqrt()).collect();
    Lanczos::new(graph.size(), apply, &[&roots])
}

/// One end of the spectrum, from the [`krylov`] space of the graph.
pub(super) fn find(
    graph: &impl Measurable,
    lanczos: &mut Lanczos<impl FnMut(&[f64], &mut [f64])>,
    end: End,
    is_enough: impl Fn(Eigenvalue) -> bool,
    observer: &dyn Observer,
) -> Result<Extreme, SpectralError> {
    let root = |v| graph.weight(v).sqrt();
    let row = |v: usize, visit: &mut dyn FnMut(usize, f64)| {
        graph.for_each_edge(v, |u, weight| visit(u, weight / (root(u) * root(v))))
    };
    // An expander is done by then, so the graph may be thin.
    let before_shifting = 500 + 2 * graph.size().isqrt();
    let patience = Patience { before_shifting, in_all: max_steps(graph) };
    Extreme::find(lanczos, row, end, is_enough, patience, observer)
}

/// Its eigenvector, in the symmetric form.
pub(super) fn vector(
    extreme: &Extreme,
    graph: &impl Measurable,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Cancelled> {
    match extreme {
        Extreme::Krylov(ritz) => krylov(graph).vector(ritz, observer),
        Extreme::Shifted(_, vector) => Ok(vector.clone()),
    }
}

/// Even a path needs no more steps than it has vertices, but for rounding.
fn max_steps(graph: &impl Measurable) -> usize {
    (1000 + 4 * graph.size()).min(200_000)
}

pub(super) fn expect_request(graph: &impl Measurable, tolerance: f64) -> Result<(), ExpanderError> {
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
    let is_enough = |found: Eigenvalue| found.residual <= tolerance;
    Ok(find(graph, &mut krylov(graph), End::Largest, is_enough, observer)?.eigenvalue())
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
    let mut lanczos = krylov(graph);
    let bound = bound + ROUNDING;
    // The spectrum of a bipartite graph is symmetric.
    let ends = if structure.is_bipartite { 1 } else { 2 };
    for end in [End::Largest, End::Smallest].into_iter().take(ends) {
        let sign = end.sign();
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
