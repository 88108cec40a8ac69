//! Graphs as arrays of edges: from files, matrices and networkx, and on to petgraph.

use std::path::PathBuf;

use mc_core::Run;
use mc_formats::graph::{NamedGraph, Names};
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use petgraph::EdgeType;
use petgraph::graph::{Graph, UnGraph};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyRange};

use crate::array::Matrix;
use crate::error::{invalid, unreadable};
use crate::layout::GivenLayout;
use crate::run::Settings;

/// The ends of each edge in turn, and the weight of each.
#[derive(IntoPyObject)]
pub(crate) struct Arrays<'py>(Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<f64>>);

impl<'py> Arrays<'py> {
    pub(crate) fn of(py: Python<'py>, graph: &UnGraph<(), f64>) -> Self {
        let ends = graph.raw_edges().iter().flat_map(|edge| [edge.source(), edge.target()]);
        let weights = graph.raw_edges().iter().map(|edge| edge.weight);
        Self(
            PyArray1::from_iter(py, ends.map(|end| end.index() as u32)),
            PyArray1::from_iter(py, weights),
        )
    }
}

/// The attributes of `rapidmix.Graph`.
#[derive(FromPyObject)]
pub(crate) struct GraphArrays<'py> {
    pub(crate) vertices: Bound<'py, PyAny>,
    edges: PyReadonlyArray2<'py, u32>,
    weights: PyReadonlyArray1<'py, f64>,
}

/// A graph that can be read without the interpreter.
#[derive(Clone, Copy)]
pub(crate) struct Edges<'a> {
    pub(crate) vertices: usize,
    pub(crate) ends: &'a [[u32; 2]],
    weights: &'a [f64],
}

impl GraphArrays<'_> {
    pub(crate) fn edges(&self) -> PyResult<Edges<'_>> {
        let (vertices, ends, weights) =
            (self.vertices.len()?, self.edges.as_slice()?, self.weights.as_slice()?);
        let is_sound =
            ends.len() == 2 * weights.len() && ends.iter().all(|&end| (end as usize) < vertices);
        (is_sound && vertices <= mc_colorings::MAX_VERTICES)
            .then_some(Edges { vertices, ends: ends.as_chunks().0, weights })
            .ok_or_else(|| invalid("a graph needs at most 2²⁶ vertices, and two of them and a weight for each edge"))
    }
}

impl Edges<'_> {
    pub(crate) fn to_petgraph<D: EdgeType>(self) -> Graph<(), f64, D> {
        let mut graph = Graph::with_capacity(self.vertices, self.ends.len());
        (0..self.vertices).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(
            self.ends.iter().zip(self.weights).map(|(&[u, v], &weight)| (u, v, weight)),
        );
        graph
    }
}

type Lists = Vec<(usize, Vec<u32>)>;

/// Gives the names of the vertices, the edges and the colour lists of each graph.
#[pyfunction]
pub(crate) fn read_graphs<'py>(
    py: Python<'py>,
    path: PathBuf,
    layout: GivenLayout,
    header: Option<bool>,
    run: Settings,
) -> PyResult<Vec<(Bound<'py, PyAny>, Arrays<'py>, Lists)>> {
    let layout = layout.parse()?;
    let read = move |_: &Run| {
        let mut graphs =
            mc_formats::read_graphs_with(&path, &layout, header).map_err(unreadable)?;
        graphs.iter_mut().for_each(|graph| _ = graph.merge_directions());
        Ok(graphs)
    };
    let convert = |NamedGraph { graph, names, lists, .. }: NamedGraph| {
        let names = match names {
            Names::From(first) => {
                PyRange::new(py, first as isize, first as isize + graph.node_count() as isize)?
                    .into_any()
            }
            Names::Numbers(numbers) => numbers.into_pyobject(py)?,
            Names::Words(words) => words.into_pyobject(py)?,
        };
        Ok((names, Arrays::of(py, &graph), lists))
    };
    run.execute_owned(py, read)?.into_iter().map(convert).collect()
}

#[pyfunction]
pub(crate) fn graph_of_matrix<'py>(py: Python<'py>, matrix: Matrix) -> PyResult<Arrays<'py>> {
    let rows = matrix.rows()?;
    let size =
        rows.side("an array stands for an adjacency matrix (edges go in a list of pairs), so it")?;
    let named = py.detach(|| {
        let entries = rows.entries();
        if let Some((i, j, value)) = entries.iter().find(|entry| !entry.2.is_finite()) {
            return Err(invalid(format_args!("the adjacency matrix has {value} at ({i}, {j})")));
        }
        let matrix = mc_formats::matrix::Matrix {
            size,
            entries,
            labels: None,
            lines: None,
            is_pattern: false,
        };
        NamedGraph::from_matrix(matrix).map_err(invalid)
    })?;
    Ok(Arrays::of(py, &named.graph))
}

/// Takes networkx's pairs of a node and its neighbours, and the number of each node unless the nodes
/// are those numbers.
#[pyfunction]
pub(crate) fn graph_of_adjacency<'py>(
    adjacency: &Bound<'py, PyAny>,
    numbers: Option<&Bound<'py, PyDict>>,
    is_directed: bool,
    is_multigraph: bool,
    weight: Option<&Bound<'py, PyAny>>,
) -> PyResult<Arrays<'py>> {
    let (py, mut ends, mut weights) = (adjacency.py(), Vec::new(), Vec::new());
    let number = |node: &Bound<PyAny>| match numbers {
        Some(numbers) => numbers.as_any().get_item(node)?.extract::<u32>(),
        None => node.extract(),
    };
    for pair in adjacency.try_iter()? {
        py.check_signals()?;
        let (node, neighbours): (Bound<PyAny>, Bound<PyAny>) = pair?.extract()?;
        let u = number(&node)?;
        if weight.is_none() && !is_multigraph {
            // The data of an edge lie elsewhere in memory, and even a look at them costs.
            for neighbour in neighbours.try_iter()? {
                let v = number(&neighbour?)?;
                ends.extend((is_directed || u <= v).then_some([u, v]).into_iter().flatten());
            }
            continue;
        }
        for_each_item(&neighbours, |neighbour, data| {
            let v = number(neighbour)?;
            let mut add = |data: &Bound<PyAny>| {
                ends.extend([u, v]);
                weights.push(weight.map_or(Ok(1.0), |key| weight_of(data, key))?);
                Ok(())
            };
            match (is_directed || u <= v, is_multigraph) {
                (false, _) => Ok(()),
                (true, false) => add(data),
                (true, true) => for_each_item(data, |_, data| add(data)),
            }
        })?;
    }
    weights.resize(ends.len() / 2, 1.0);
    Ok(Arrays(PyArray1::from_vec(py, ends), PyArray1::from_vec(py, weights)))
}

/// A view of a graph has mappings that are no dictionaries.
fn for_each_item<'py>(
    mapping: &Bound<'py, PyAny>,
    mut visit: impl FnMut(&Bound<'py, PyAny>, &Bound<'py, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    if let Ok(dictionary) = mapping.cast::<PyDict>() {
        return dictionary.iter().try_for_each(|(key, value)| visit(&key, &value));
    }
    mapping.cast::<PyMapping>()?.items()?.iter().try_for_each(|item| {
        let (key, value) = item.extract()?;
        visit(&key, &value)
    })
}

fn weight_of(data: &Bound<PyAny>, key: &Bound<PyAny>) -> PyResult<f64> {
    if !data.contains(key)? {
        return Ok(1.0);
    }
    let value = data.get_item(key)?;
    value
        .extract()
        .map_err(|_| invalid(format_args!("an edge has the weight {value:?}, which is no number")))
}
