//! Counts and samples of colourings.

use mc_colorings::{
    BigUint, Color, Count, CountError, CountOptions, Obstacle, Problem, SampleError, SampleOptions,
    Sampler,
};
use mc_core::Accuracy;
use numpy::PyArray1;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::array::zeros;
use crate::error::{EmptyError, Outcome, choice, invalid, unconverged};
use crate::graph::{Edges, GraphArrays};
use crate::run::Settings;

/// The number of colours, the lists of some vertices, whether to drop loops, and the MiB of memory.
#[derive(FromPyObject)]
pub(crate) struct Terms(u32, Vec<(usize, Vec<Color>)>, bool, usize);

impl Terms {
    fn problem(&self, graph: Edges) -> PyResult<Problem> {
        let Self(k, lists, ignore_loops, _) = self;
        let edges = graph.ends.iter().map(|&[u, v]| (u as usize, v as usize));
        let free = Problem::from_edges(graph.vertices, edges, *k).map_err(invalid)?;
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

/// The count if it is exact, its estimate unless it is zero, and the reason if it is.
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
    let (edges, accuracy) = (graph.edges()?, Accuracy::try_from(accuracy).map_err(invalid)?);
    let options =
        CountOptions { method: choice("method", method)?, accuracy, memory: terms.bytes() };
    let (count, shortfall) =
        run.execute(py, |run| match mc_colorings::count(&terms.problem(edges)?, options, run) {
            Ok(count) => Ok((count, None)),
            Err(CountError::Unconverged { cause, partial: Some(partial) }) => {
                Ok((Count::Within(partial), Some(cause.to_string())))
            }
            Err(error @ (CountError::Unconverged { .. } | CountError::TooWide(_))) => {
                Err(unconverged(error))
            }
            Err(error) => Err(invalid(error)),
        })?;
    let reason =
        if let Count::Zero(obstacle) = count { Some(explain(obstacle, &graph)) } else { None };
    Ok((Counted(count.exact(), pythonize(py, &count.estimate())?, reason), shortfall))
}

/// Gives the colours of one draw after another, and the guarantee with the methods.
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
    let (edges, method, (epsilon, distance)) =
        (graph.edges()?, choice("method", method)?, closeness);
    let options = SampleOptions {
        method,
        distance: choice("distance", &distance)?,
        epsilon,
        memory: terms.bytes(),
    };
    let mut colors = zeros(draws, edges.vertices)?;
    let outcome = run.execute(py, |run| {
        let mut rows = colors.chunks_mut(edges.vertices.max(1));
        Ok(Sampler::new(terms.problem(edges)?, options, run).and_then(|sampler| {
            sampler.for_each_draw::<SampleError>(draws, run, |coloring| {
                rows.next().into_iter().for_each(|row| row.copy_from_slice(&coloring));
                Ok(())
            })?;
            Ok((sampler.guarantee(), sampler.methods()))
        }))
    })?;
    let account = outcome.map_err(|error| match error {
        SampleError::Empty(obstacle) => {
            EmptyError::new_err(format!("there is no colouring: {}", explain(obstacle, &graph)))
        }
        _ if error.is_shortfall(method) => unconverged(error),
        _ => invalid(error),
    })?;
    Ok((PyArray1::from_vec(py, colors), pythonize(py, &account)?))
}
