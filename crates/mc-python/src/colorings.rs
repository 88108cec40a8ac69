//! Counts and samples of colourings.

use mc_colorings::{
    BigUint, Color, CountOptions, CountReport, Obstacle, Problem, SampleError, SampleOptions,
    Sampler,
};
use mc_core::Accuracy;
use numpy::PyArray1;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::array::zeros;
use crate::error::{Outcome, choice, invalid, unmet};
use crate::graph::{Edges, GraphArrays};
use crate::run::Settings;

/// The number of colours, the lists of some vertices, whether to drop loops, and the MiB of memory.
#[derive(FromPyObject)]
pub(crate) struct Terms(u32, Vec<(usize, Vec<Color>)>, bool, usize);

impl Terms {
    fn problem(&self, vertices: usize, ends: Vec<[u32; 2]>) -> PyResult<Problem> {
        let Self(k, lists, ignore_loops, _) = self;
        let edges = ends.into_iter().map(|[u, v]| (u as usize, v as usize));
        let free = Problem::from_edges(vertices, edges, *k).map_err(invalid)?;
        let problem = lists
            .iter()
            .try_fold(free, |problem, (vertex, colors)| {
                problem.with_list(*vertex, colors.iter().copied())
            })
            .map_err(invalid)?;
        Ok(if *ignore_loops { problem.without_loops() } else { problem })
    }

    fn bytes(&self) -> usize {
        self.3.saturating_mul(1 << 20)
    }
}

fn explain(obstacle: Obstacle, graph: &GraphArrays) -> String {
    let advice =
        if matches!(obstacle, Obstacle::Loop(_)) { "; ignore_loops=True drops loops" } else { "" };
    obstacle
        .describe(|v| graph.vertices.get_item(v).map_or(v.to_string(), |name| format!("{name:?}")))
        + advice
}

/// The count if it is exact, its logarithm with the interval, and the reason if it is zero.
#[derive(IntoPyObject)]
pub(crate) struct Counted<'py>(Option<BigUint>, Bound<'py, PyAny>, Option<String>);

#[pyfunction]
pub(crate) fn count_colorings<'py>(
    py: Python<'py>,
    graph: GraphArrays,
    terms: Terms,
    method: &str,
    accuracy: (f64, f64),
    run: Settings,
) -> Outcome<Counted<'py>> {
    let Edges { vertices, ends, .. } = graph.edges()?;
    let ends = ends.to_vec();
    let accuracy = Accuracy::try_from(accuracy).map_err(invalid)?;
    let options =
        CountOptions { method: choice("method", method)?, accuracy, memory: terms.bytes() };
    let outcome = run.execute_owned(py, move |run| {
        Ok(mc_colorings::count(&terms.problem(vertices, ends)?, options, run))
    })?;
    let report =
        CountReport::new(outcome, |obstacle| explain(obstacle, &graph)).map_err(invalid)?;
    let Some(count) = &report.count else { return Err(unmet(report.ending)) };
    let reason = report.reason().map(String::from);
    let counted = Counted(count.exact(), pythonize(py, &count.ln_scale())?, reason);
    Ok((counted, report.ending.complaint().map(String::from)))
}

/// Gives the colours of one draw after another, and the report.
#[pyfunction]
pub(crate) fn sample_colorings<'py>(
    py: Python<'py>,
    graph: GraphArrays,
    terms: Terms,
    method: &str,
    draws: u64,
    closeness: (f64, String),
    run: Settings,
) -> PyResult<(Bound<'py, PyArray1<Color>>, Bound<'py, PyAny>)> {
    let Edges { vertices, ends, .. } = graph.edges()?;
    let ends = ends.to_vec();
    let (epsilon, distance) = closeness;
    let options = SampleOptions {
        method: choice("method", method)?,
        distance: choice("distance", &distance)?,
        epsilon,
        memory: terms.bytes(),
    };
    let mut colors = zeros(draws, vertices)?;
    let outcome = run.execute_owned(py, move |run| {
        let mut rows = colors.chunks_mut(vertices.max(1));
        let keep = |coloring: Vec<Color>| {
            rows.next().into_iter().for_each(|row| row.copy_from_slice(&coloring));
            Ok::<(), SampleError>(())
        };
        let sampler = Sampler::new(terms.problem(vertices, ends)?, options, run);
        let report = sampler.and_then(|sampler| sampler.for_each_draw(draws, run, keep));
        Ok(report.map(|report| (colors, report)))
    })?;
    let (colors, report) = outcome.map_err(|error| {
        let ending = error.ending_with(|obstacle| explain(obstacle, &graph));
        ending.map_or_else(|| invalid(error), unmet)
    })?;
    Ok((PyArray1::from_vec(py, colors), pythonize(py, &report)?))
}
