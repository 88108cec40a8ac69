//! Finite chains.

use std::path::PathBuf;
use std::sync::Arc;

use mc_core::finite::{Analysis, AnalysisError, FiniteChain, MatrixError};
use mc_core::{Enumerable, Observer};
use mc_formats::{ChainOptions, ReadError};
use numpy::PyArray1;
use petgraph::{Directed, Undirected};
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::array::{Matrix, zeros};
use crate::error::{FormatError, Outcome, choice, failed, invalid, refused, unreadable};
use crate::graph::GraphArrays;
use crate::layout::GivenLayout;
use crate::run::Settings;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(frozen, module = "rapidmix._native")]
pub(crate) struct Chain(Arc<FiniteChain>);

#[derive(IntoPyObject)]
pub(crate) struct Findings {
    spectral_gap: Option<f64>,
    spectral_gap_error: Option<f64>,
    mixing_time: Option<u128>,
    mixing_time_bounds: Option<(f64, f64)>,
    conductance: Option<(f64, f64)>,
    bottleneck: Option<Vec<usize>>,
    period: usize,
    reversible: bool,
    has_laws: bool,
}

#[pymethods]
impl Chain {
    #[new]
    fn new(py: Python, matrix: Matrix, normalize: bool) -> PyResult<Self> {
        let rows = matrix.rows()?;
        let states = rows.side("a transition matrix")?;
        let chain = py.detach(|| match rows.dense() {
            _ if normalize => FiniteChain::from_weights(states, &rows.entries()),
            Some(dense) => FiniteChain::from_rows(dense),
            None => FiniteChain::from_triplets(states, &rows.entries()),
        });
        chain
            .map(Arc::new)
            .map(Self)
            .map_err(|error| invalid(format_args!("{error}{}", advice(error))))
    }

    /// Gives the names of the states too, if the file has any.
    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        layout: GivenLayout,
        transpose: bool,
        normalize: bool,
        run: Settings,
    ) -> PyResult<(Self, Option<Vec<String>>)> {
        let options = ChainOptions { layout: layout.parse()?, transpose, normalize };
        match run.execute_owned(py, move |_| Ok(mc_formats::read_chain(&path, options)))? {
            Ok(read) => Ok((Self(read.chain.into()), read.labels)),
            Err(whole @ ReadError::Chain { error, .. }) => {
                Err(FormatError::new_err(format!("{whole}{}", advice(error))))
            }
            Err(error) => Err(unreadable(error)),
        }
    }

    #[staticmethod]
    fn walk(py: Python, graph: GraphArrays, is_directed: bool) -> PyResult<Self> {
        let edges = graph.edges()?;
        let chain = py.detach(|| match is_directed {
            true => {
                FiniteChain::from_graph(&edges.to_petgraph::<Directed>(), |edge| *edge.weight())
            }
            false => {
                FiniteChain::from_graph(&edges.to_petgraph::<Undirected>(), |edge| *edge.weight())
            }
        });
        chain.map(Arc::new).map(Self).map_err(invalid)
    }

    #[getter]
    fn states(&self) -> usize {
        self.0.states()
    }

    /// The row starts, columns and values of the matrix.
    fn compressed<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Vector<'py>) {
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for state in 0..self.0.states() {
            entries.extend(self.0.transitions(&state).into_iter().map(|(to, p)| (to as i64, p)));
            starts.push(entries.0.len() as i64);
        }
        (
            PyArray1::from_vec(py, starts),
            PyArray1::from_vec(py, entries.0),
            PyArray1::from_vec(py, entries.1),
        )
    }

    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, py.detach(|| self.0.classes()))?)
    }

    fn stationary<'py>(&self, py: Python<'py>, run: Settings) -> PyResult<Vector<'py>> {
        Ok(PyArray1::from_vec(
            py,
            self.ask(py, &run, |chain, observer| chain.stationary(observer))?,
        ))
    }

    /// The law of each closed class, one after another.
    fn stationary_laws<'py>(&self, py: Python<'py>, run: Settings) -> PyResult<Vector<'py>> {
        let laws = self.ask(py, &run, |chain, observer| {
            let laws = chain.stationary_laws(observer)?.into_iter();
            Ok(laws.map(|(class, masses)| (class.clone(), masses.to_vec())).collect::<Vec<_>>())
        })?;
        let mut all = zeros(laws.len() as u64, self.0.states())?;
        for (row, (class, masses)) in all.chunks_mut(self.0.states()).zip(laws) {
            class.spread(&masses, row);
        }
        Ok(PyArray1::from_vec(py, all))
    }

    fn spectral_gap(&self, py: Python, tolerance: f64, run: Settings) -> PyResult<f64> {
        Ok(self
            .ask(py, &run, move |chain, observer| chain.spectral_gap(tolerance, observer))?
            .value)
    }

    fn mixing_time(
        &self,
        py: Python,
        epsilon: f64,
        distance: &str,
        run: Settings,
    ) -> PyResult<Option<u128>> {
        let distance = choice("distance", distance)?;
        self.ask(py, &run, move |chain, observer| chain.mixing_time(distance, epsilon, observer))
    }

    fn hitting_times<'py>(
        &self,
        py: Python<'py>,
        targets: Vec<usize>,
        run: Settings,
    ) -> PyResult<Vector<'py>> {
        Ok(PyArray1::from_vec(
            py,
            self.ask(py, &run, move |chain, observer| chain.hitting_times(&targets, observer))?,
        ))
    }

    fn analyze(
        &self,
        py: Python,
        epsilon: f64,
        distance: &str,
        plot: Option<PathBuf>,
        run: Settings,
    ) -> Outcome<Findings> {
        let distance = choice("distance", distance)?;
        let is_plotted = plot.is_some();
        let (analysis, picture) = self.ask(py, &run, move |chain, observer| {
            let analysis = Analysis::new(chain, distance, epsilon, observer)?;
            let picture =
                is_plotted.then(|| mc_report::convergence_plot(chain, &analysis, observer));
            Ok((analysis, picture.transpose()))
        })?;
        if let (Some(path), Ok(Some(picture))) = (&plot, &picture) {
            mc_formats::output::write_whole(path, &picture.svg())
                .map_err(|error| refused(path, &error))?;
        }
        let ending = match picture {
            Ok(_) => analysis.ending(),
            Err(error) => analysis.ending_without("plot", error),
        };
        let findings = Findings {
            spectral_gap: analysis.gap.ok().map(|gap| gap.value),
            spectral_gap_error: analysis.gap.ok().map(|gap| gap.error),
            mixing_time: analysis.mixing_time.ok().flatten(),
            mixing_time_bounds: analysis.mixing_time_bounds().map(Into::into),
            conductance: analysis.conductance.as_ref().map(|found| found.bounds.into()),
            bottleneck: analysis.conductance.map(|found| found.bottleneck),
            period: self.0.period(),
            reversible: analysis.is_reversible,
            has_laws: analysis.stationary.is_ok(),
        };
        Ok((findings, ending.message))
    }
}

impl Chain {
    fn ask<T: Send + 'static>(
        &self,
        py: Python,
        run: &Settings,
        question: impl FnOnce(&FiniteChain, &dyn Observer) -> Result<T, AnalysisError> + Send + 'static,
    ) -> PyResult<T> {
        let chain = self.0.clone();
        run.execute_owned(py, move |run| Ok(question(&chain, run.observer)))?.map_err(|error| {
            match error {
                AnalysisError::SeveralLaws(_) => {
                    invalid(format_args!("{error}; see stationary_laws"))
                }
                _ => failed(error),
            }
        })
    }
}

fn advice(error: MatrixError) -> &'static str {
    match error {
        MatrixError::ByColumns => "; change transpose=",
        MatrixError::RowSum { sum: 0.0, .. } => {
            "; a state that is never left needs a 1 on the diagonal"
        }
        MatrixError::RowSum { .. } => "; for weights, counts or percentages, pass normalize=True",
        _ => "",
    }
}
