//! Draws from a body, and the page that shows them.

use std::path::PathBuf;
use std::sync::Arc;

use mc_core::chains::{Goal, Instalment, Overview, Request, RequestError, SinkError};
use mc_core::diagnostics::Summary;
use mc_core::outcome::Facts;
use mc_report::{Variable, sampling_page};
use mc_volume::sample::{Description, SampleError, Sampled, Sampler, Target, TargetError};
use numpy::ndarray::Axis;
use numpy::{PyArray1, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pythonize::pythonize;
use rayon::prelude::*;

use crate::array::zeros;
use crate::error::{Outcome, choice, failed, invalid, refused};
use crate::model::Model;
use crate::run::Settings;
use crate::watch::Watch;

/// The numbers of a [`Summary`], but for its count of draws.
const COLUMNS: usize = 10;

/// The plain forms of the laws in `rapidmix._targets`.
#[derive(FromPyObject)]
pub(crate) enum Law {
    Gaussian(Vec<f64>, Vec<f64>),
    Correlated(Vec<f64>, Vec<Vec<f64>>),
    Exponential(Vec<f64>),
    LogDensity(Py<PyAny>),
}

impl Law {
    fn target(self, watch: Arc<Watch>) -> Result<Target, TargetError> {
        match self {
            Self::Gaussian(mean, sd) => Target::gaussian(mean, sd),
            Self::Correlated(mean, rows) => {
                let width = rows.iter().map(Vec::len).min().unwrap_or(0);
                let covariance = nalgebra::DMatrix::from_fn(rows.len(), width, |i, j| rows[i][j]);
                Target::correlated_gaussian(&mean.into(), &covariance)
            }
            Self::Exponential(rates) => Target::exponential(rates),
            Self::LogDensity(function) => Ok(Target::from_log_density(move |x| {
                let height = watch
                    .call(|py| function.bind(py).call1((PyArray1::from_slice(py, x),))?.extract());
                // After an exception nothing is kept, and a flat density ends each block soonest.
                height.unwrap_or(0.0)
            })),
        }
    }
}

/// The draws so far, in an array with room for `room` of each chain.
#[derive(Default)]
struct Gathered {
    values: Vec<f64>,
    room: usize,
}

/// An exception, as the error of a sink.
struct Raised(PyErr);

impl From<RequestError> for Raised {
    fn from(error: RequestError) -> Self {
        Self(invalid(error))
    }
}

impl Gathered {
    fn with_room(chains: usize, room: u64, variables: usize) -> PyResult<Self> {
        Ok(Self { values: zeros(chains as u64 * room, variables)?, room: room as usize })
    }

    fn put(&mut self, instalment: Instalment) -> Result<(), SinkError<Raised>> {
        let Instalment { samples, first, observer, .. } = instalment;
        let n = samples.variables();
        if self.room == 0 {
            *self = Self::with_room(samples.chains(), samples.length() as u64, n)
                .map_err(|error| SinkError::Failed(Raised(error)))?;
        }
        let place = first as usize * n..(first as usize + samples.length()) * n;
        let chains = self.values.par_chunks_mut(self.room * n).enumerate();
        Ok(chains.try_for_each(|(chain, draws)| {
            samples.copy_chain(chain, &mut draws[place.clone()], observer)
        })?)
    }
}

#[derive(IntoPyObject)]
pub(crate) struct Drawn<'py> {
    /// By chain, draw and variable, with room for more draws than `length` after a shortfall.
    values: Bound<'py, PyArray1<f64>>,
    chains: usize,
    length: u64,
    summaries: Bound<'py, PyArray1<f64>>,
    dimension: Option<usize>,
    walk: Bound<'py, PyAny>,
    note: Option<String>,
}

#[pyfunction]
pub(crate) fn sample<'py>(
    py: Python<'py>,
    model: &Model,
    law: Option<Law>,
    ess: f64,
    draws: Option<u64>,
    chains: Option<usize>,
    run: Settings,
) -> Outcome<Drawn<'py>> {
    let watch = run.watch();
    let goal = draws.map_or(Goal::Ess(ess), Goal::Draws);
    let chains = Request::new(goal, chains).map_err(invalid)?.chains();
    // Too many draws are refused before any work.
    let each = draws.map_or(0, |draws| draws / chains as u64);
    let mut gathered = Gathered::with_room(chains, each, model.0.names().len())?;
    let model = Model(model.0.clone());
    let (values, sampled) = run.execute_under(py, watch.clone(), move |run| {
        let target = law.map(|law| law.target(watch.clone())).transpose();
        let target = target.map_err(invalid)?.unwrap_or_default();
        let body = model.0.body().map_err(invalid)?;
        let mut sampler =
            Sampler::new(&body, &target, chains, run).map_err(|error| match error {
                SampleError::Prepare(error) => model.explain(&body, error, run.observer),
                _ => failed(error),
            })?;
        watch.keep_results();
        let mut sampled = sampler
            .deliver(goal, run, |instalment| gathered.put(instalment))
            .map_err(|Raised(error)| error)?;
        sampled.description.note =
            sampler.coincidence().map(|coincidence| model.0.note(&coincidence).text);
        Ok((gathered.values, sampled))
    })?;
    let Sampled { ending, description, .. } = sampled;
    let Description { dimension, walk, note, overview, .. } = description;
    let drawn = Drawn {
        values: PyArray1::from_vec(py, values),
        chains,
        length: overview.length,
        summaries: PyArray1::from_iter(py, overview.summaries.into_iter().flat_map(to_row)),
        dimension,
        walk: pythonize(py, &walk)?,
        note,
    };
    Ok((drawn, ending.complaint().map(String::from)))
}

/// The fields of a `rapidmix.Samples` that describe it.
#[derive(FromPyObject)]
pub(crate) struct Stored<'py> {
    draws: Bound<'py, PyAny>,
    statistics: PyReadonlyArray2<'py, f64>,
    dimension: usize,
    target: String,
    walk: Option<String>,
    note: Option<String>,
}

/// What the library says of a sample.
#[derive(IntoPyObject)]
pub(crate) struct Described<'py> {
    guarantee: Bound<'py, PyAny>,
    facts: Vec<(String, String)>,
    /// These three are NaN if no variable has diagnostics.
    min_ess: f64,
    min_ess_tail: f64,
    max_rhat: f64,
}

/// It works from the fields, so that a sample which was pickled without the answers gets them too.
#[pyfunction]
pub(crate) fn describe_samples<'py>(py: Python<'py>, samples: Stored) -> PyResult<Described<'py>> {
    let Stored { draws, statistics, dimension, target, walk, note } = samples;
    let [chains, length, variables]: [usize; 3] = draws.getattr("shape")?.extract()?;
    let statistics = statistics.as_array();
    if statistics.ncols() != COLUMNS {
        return Err(invalid(format_args!("the statistics must have {COLUMNS} columns")));
    }
    let summaries = statistics
        .outer_iter()
        .map(|row| from_row(std::array::from_fn(|column| row[column]), chains * length))
        .collect();
    let description = Description {
        target,
        variables,
        // The summary in Python does not count them.
        constants: 0,
        dimension: Some(dimension),
        walk: walk.map(|walk| choice("walk", &walk)).transpose()?,
        note,
        overview: Overview { chains, length: length as u64, summaries },
    };
    let worst = description.overview.convergence();
    Ok(Described {
        guarantee: pythonize(py, &description.guarantee())?,
        facts: description.facts().into_iter().map(|fact| (fact.label, fact.text)).collect(),
        min_ess: worst.map_or(f64::NAN, |worst| worst.ess_bulk),
        min_ess_tail: worst.map_or(f64::NAN, |worst| worst.ess_tail),
        max_rhat: worst.map_or(f64::NAN, |worst| worst.rhat),
    })
}

fn to_row(summary: Summary) -> [f64; COLUMNS] {
    let Summary {
        mean,
        sd,
        mcse_mean,
        mcse_sd,
        quantiles: [low, median, high],
        ess_bulk,
        ess_tail,
        rhat,
        ..
    } = summary;
    [mean, sd, low, median, high, mcse_mean, mcse_sd, ess_bulk, ess_tail, rhat]
}

fn from_row(
    [mean, sd, low, median, high, mcse_mean, mcse_sd, ess_bulk, ess_tail, rhat]: [f64; COLUMNS],
    draws: usize,
) -> Summary {
    Summary {
        draws,
        mean,
        sd,
        mcse_mean,
        mcse_sd,
        quantiles: [low, median, high],
        ess_bulk,
        ess_tail,
        rhat,
    }
}

/// Each variable comes with its name, its bounds and its summary.
#[pyfunction]
pub(crate) fn write_sampling_page(
    py: Python,
    path: PathBuf,
    title: &str,
    facts: Vec<[String; 2]>,
    variables: Vec<(String, [f64; 2], [f64; COLUMNS])>,
    draws: PyReadonlyArray3<f64>,
) -> PyResult<()> {
    let (draws, [chains, length]) = (draws.as_array(), [draws.shape()[0], draws.shape()[1]]);
    if draws.len_of(Axis(2)) != variables.len() || draws.is_empty() {
        return Err(invalid("the draws must have a column for each variable"));
    }
    let variables: Vec<Variable> = variables
        .iter()
        .map(|(name, bounds, row)| Variable {
            name,
            bounds: *bounds,
            summary: from_row(*row, chains * length),
        })
        .collect();
    let stride = mc_report::plotted_stride(chains * length);
    py.detach(|| {
        let column = |j: usize| {
            let values = draws.index_axis(Axis(2), j);
            values
                .outer_iter()
                .flat_map(|chain| chain.into_iter().step_by(stride))
                .copied()
                .collect()
        };
        mc_formats::output::write_whole(
            &path,
            &sampling_page(title, &facts, &variables, chains, column).html(),
        )
    })
    .map_err(|error| refused(&path, &error))
}
