//! Draws from a body, and the page that shows them.

use std::path::PathBuf;
use std::sync::Arc;

use mc_core::Run;
use mc_core::diagnostics::{Summary, pool};
use mc_report::{Variable, sampling_page};
use mc_volume::sample::{
    Convergence, SampleError, Sampler, Samples, Shortfall, Target, Walk, chains_for,
};
use numpy::ndarray::Axis;
use numpy::{PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pythonize::pythonize;
use rayon::prelude::*;

use crate::array::zeros;
use crate::error::{Outcome, invalid, refused, unconverged};
use crate::model::Model;
use crate::run::{Settings, Watch};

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
    fn target(self, watch: Arc<Watch>) -> Result<Target, SampleError> {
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
                // After an exception nothing is kept, and a flat density ends each leg soonest.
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
    length: usize,
    summaries: Vec<Summary>,
}

impl Gathered {
    fn with_room(chains: usize, room: u64, variables: usize) -> PyResult<Self> {
        Ok(Self {
            values: zeros(chains as u64 * room, variables)?,
            room: room as usize,
            ..Self::default()
        })
    }

    fn absorb(&mut self, samples: &Samples) {
        let n = samples.variables();
        self.values.par_chunks_mut(self.room * n).enumerate().for_each(|(chain, draws)| {
            samples.copy_chain(chain, &mut draws[self.length * n..][..samples.length() * n]);
        });
        self.length += samples.length();
        pool(&mut self.summaries, samples.summaries());
    }

    /// Takes the draws that a call gave, even if it fell short, and returns why it did.
    fn receive(&mut self, outcome: Result<Samples, SampleError>) -> PyResult<Option<Shortfall>> {
        let (samples, shortfall) = match outcome {
            Ok(samples) => (Some(samples), None),
            Err(SampleError::Unconverged { cause, partial }) => {
                (partial.map(|samples| *samples), Some(cause))
            }
            Err(error) => return Err(invalid(error)),
        };
        if let Some(samples) = samples {
            if self.room == 0 {
                *self = Self::with_room(
                    samples.chains(),
                    samples.length() as u64,
                    samples.variables(),
                )?;
            }
            self.absorb(&samples);
        }
        Ok(shortfall)
    }

    fn fill(&mut self, sampler: &mut Sampler, run: &Run) -> PyResult<Option<Shortfall>> {
        let each = self.room as u64;
        while self.length < self.room {
            if let Some(shortfall) =
                self.receive(sampler.instalment(self.length as u64, each, run))?
            {
                return Ok(Some(shortfall));
            }
        }
        Ok(Convergence::of(&self.summaries).and_then(|worst| worst.expect_agreement(each).err()))
    }
}

#[derive(IntoPyObject)]
pub(crate) struct Drawn<'py> {
    /// By chain, draw and variable, with room for more draws than `length` after a shortfall.
    values: Bound<'py, PyArray1<f64>>,
    chains: usize,
    length: usize,
    summaries: Bound<'py, PyArray1<f64>>,
    dimension: usize,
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
    let (watch, chains) = (run.watch(), chains_for(chains, draws).map_err(invalid)?);
    let each = draws.map_or(0, |draws| draws / chains as u64);
    let mut gathered = Gathered::with_room(chains, each, model.0.names().len())?;
    let model = Model(model.0.clone());
    let (gathered, dimension, walk, note, shortfall): (_, usize, Option<Walk>, _, _) = run
        .execute_under(py, watch.clone(), move |run| {
            let target = law.map(|law| law.target(watch.clone())).transpose();
            let target = target.map_err(invalid)?.unwrap_or_default();
            let body = model.0.body().map_err(invalid)?;
            let mut sampler =
                Sampler::new(&body, &target, chains, run).map_err(|error| match error {
                    SampleError::Prepare(error) => model.explain(&body, error, run.observer),
                    SampleError::Unconverged { .. } => unconverged(error),
                    _ => invalid(error),
                })?;
            watch.keep_results();
            let shortfall = match draws {
                Some(_) => gathered.fill(&mut sampler, run)?,
                None => gathered.receive(sampler.until(ess, run))?,
            };
            let note = sampler.coincidence().map(|coincidence| model.0.note(&coincidence).text);
            Ok((gathered, sampler.dimension(), sampler.walk(), note, shortfall))
        })?;
    let drawn = Drawn {
        values: PyArray1::from_vec(py, gathered.values),
        chains,
        length: gathered.length,
        summaries: PyArray1::from_iter(py, gathered.summaries.into_iter().flat_map(to_row)),
        dimension,
        walk: pythonize(py, &walk)?,
        note,
    };
    Ok((drawn, shortfall.map(|cause| cause.to_string())))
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
