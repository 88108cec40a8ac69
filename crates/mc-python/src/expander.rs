//! Expanders as neighbour functions, and measurements of any graph.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::Arc;

use mc_core::Observer;
use mc_core::outcome::Ending;
use mc_expander::{
    Adjacency, ExpanderError, Family, Lazy, Lps, Modulus, Numbered, Power, RandomRegular, Survey,
    Torus,
};
use numpy::PyArray1;
use petgraph::Undirected;
use petgraph::graph::UnGraph;
use pyo3::prelude::*;
use pythonize::pythonize;
use rayon::prelude::*;

use crate::array::zeros;
use crate::error::{Outcome, failed, invalid, refused};
use crate::graph::{Arrays, GraphArrays};
use crate::run::Settings;

type Surveyed = (Survey, Result<(), ExpanderError>);

/// What Python asks of a graph, whatever its family.
trait AnyFamily: Send + Sync {
    fn describe(&self) -> (usize, u64, Option<mc_expander::Bound>);
    fn neighbours(&self) -> PyResult<Vec<u32>>;
    fn stored(&self) -> Result<UnGraph<(), f64>, ExpanderError>;
    fn survey(&self, tolerance: f64, epsilon: f64, observer: &dyn Observer) -> Surveyed;

    fn write(&self, comment: &str, output: &mut BufWriter<&File>) -> io::Result<()>;
}

impl<G: Numbered + Send + Sync> AnyFamily for G {
    fn describe(&self) -> (usize, u64, Option<mc_expander::Bound>) {
        (self.vertices(), self.degree(), self.bound())
    }

    fn neighbours(&self) -> PyResult<Vec<u32>> {
        self.expect_listable().map_err(invalid)?;
        let mut ends = zeros(self.vertices() as u64, self.degree() as usize)?;
        ends.par_chunks_mut(self.degree() as usize).with_min_len(1024).enumerate().for_each(
            |(v, row)| {
                let mut places = row.iter_mut();
                self.for_each_neighbour(v, |u| {
                    places.next().into_iter().for_each(|place| *place = u as u32)
                });
            },
        );
        Ok(ends)
    }

    fn stored(&self) -> Result<UnGraph<(), f64>, ExpanderError> {
        mc_expander::to_petgraph(self)
    }

    fn survey(&self, tolerance: f64, epsilon: f64, observer: &dyn Observer) -> Surveyed {
        Survey::measure(self, tolerance, epsilon, observer)
    }

    fn write(&self, comment: &str, output: &mut BufWriter<&File>) -> io::Result<()> {
        mc_formats::expander::write_market(self, comment, output)
    }
}

#[pyclass(frozen, module = "rapidmix._native")]
pub(crate) struct Expander(Arc<dyn AnyFamily>);

/// A power, and whether the walk then rests half of the time.
#[derive(FromPyObject)]
struct Derivation(u32, bool);

impl Derivation {
    fn of(
        self,
        graph: Result<impl Numbered + Send + Sync + 'static, ExpanderError>,
    ) -> PyResult<Expander> {
        let derived = graph
            .and_then(|graph| Power::new(graph, self.0))
            .and_then(|power| if self.1 { Lazy::half(power) } else { Lazy::new(power, 0) });
        Ok(Expander(Arc::new(derived.map_err(failed)?)))
    }
}

#[pymethods]
impl Expander {
    #[staticmethod]
    fn torus(degree: u8, m: u64, derivation: Derivation) -> PyResult<Self> {
        let family = match degree {
            5 => Family::GabberGalil5,
            7 => Family::GabberGalil7,
            _ => Family::Margulis,
        };
        derivation.of(Modulus::new(m).map(|ring| Torus::new(family, ring)))
    }

    #[staticmethod]
    fn lps(py: Python, p: u64, q: u64, derivation: Derivation) -> PyResult<Self> {
        py.detach(|| derivation.of(Lps::new(p, q)))
    }

    #[staticmethod]
    fn random(
        py: Python,
        vertices: usize,
        degree: usize,
        slack: f64,
        derivation: Derivation,
        run: Settings,
    ) -> PyResult<Self> {
        run.execute_owned(py, move |run| {
            derivation.of(RandomRegular::new(vertices, degree, slack, run))
        })
    }

    /// The vertices, the degree, and the proved range of the eigenvalues other than one 1.
    fn describe(&self) -> (usize, u64, Option<(f64, f64)>) {
        let (vertices, degree, bound) = self.0.describe();
        (vertices, degree, bound.map(|bound| (bound.least, bound.second)))
    }

    fn neighbors<'py>(
        &self,
        py: Python<'py>,
        run: Settings,
    ) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let graph = self.0.clone();
        Ok(PyArray1::from_vec(py, run.execute_owned(py, move |_| graph.neighbours())?))
    }

    fn edges<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        Ok(Arrays::of(py, &py.detach(|| self.0.stored()).map_err(invalid)?))
    }

    fn save(&self, py: Python, path: PathBuf, comment: String, run: Settings) -> PyResult<()> {
        let (vertices, degree, _) = self.0.describe();
        mc_formats::expander::expect_readable(vertices, degree).map_err(invalid)?;
        let graph = self.0.clone();
        run.execute_owned(py, move |run| {
            let fill = |output: &mut BufWriter<&File>| {
                graph.write(&comment, output)?;
                // A file that nobody waits for any more must not replace the old one.
                run.observer.check().map_err(io::Error::other)
            };
            mc_formats::output::stream_whole(&path, fill).map_err(|error| refused(&path, &error))
        })
    }

    fn check<'py>(
        &self,
        py: Python<'py>,
        tolerance: f64,
        epsilon: f64,
        run: Settings,
    ) -> Outcome<Bound<'py, PyAny>> {
        let graph = self.0.clone();
        outcome(
            py,
            run.execute_owned(py, move |run| Ok(graph.survey(tolerance, epsilon, run.observer)))?,
        )
    }
}

#[pyfunction]
pub(crate) fn check_graph<'py>(
    py: Python<'py>,
    graph: GraphArrays,
    tolerance: f64,
    epsilon: f64,
    run: Settings,
) -> Outcome<Bound<'py, PyAny>> {
    let edges = graph.edges()?;
    let graph = py.detach(|| edges.to_petgraph::<Undirected>());
    let surveyed = run.execute_owned(py, move |run| {
        let adjacency = Adjacency::new(&graph, |edge| *edge.weight()).map_err(invalid)?;
        drop(graph);
        Ok(Survey::measure(&adjacency, tolerance, epsilon, run.observer))
    })?;
    outcome(py, surveyed)
}

fn outcome(py: Python, (survey, ending): Surveyed) -> Outcome<Bound<PyAny>> {
    let (ending, _) = Ending::of(ending).map_err(invalid)?;
    Ok((pythonize(py, &survey)?, ending.message))
}
