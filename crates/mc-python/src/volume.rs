//! Volumes, and the words for any estimate.

use mc_core::outcome::{Facts, Status};
use mc_core::{Accuracy, Estimate};
use mc_volume::{Setting, VolumeSummary};
use pyo3::prelude::*;

use crate::error::{choice, invalid};
use crate::model::Model;
use crate::run::{Found, Settings};

/// Gives the keys of the library's JSON.
#[pyfunction]
pub(crate) fn volume<'py>(
    py: Python<'py>,
    model: &Model,
    method: &str,
    accuracy: (f64, f64),
    run: Settings,
) -> Found<'py> {
    let (method, accuracy) =
        (choice("method", method)?, Accuracy::try_from(accuracy).map_err(invalid)?);
    let model = model.0.clone();
    run.sum_up(py, move |run| model.volume(method, accuracy, run).map_err(invalid))
}

/// The attributes of `rapidmix.Volume`.
#[derive(FromPyObject)]
pub(crate) struct Measured {
    ln_volume: f64,
    ln_interval: [f64; 2],
    confidence: f64,
    guarantee: String,
    dimension: usize,
    ambient_dimension: usize,
    method: String,
    approximate_equalities: bool,
    note: Option<String>,
}

/// The lines that sum up a volume.
#[pyfunction]
pub(crate) fn describe_volume(volume: Measured) -> PyResult<Vec<(String, String)>> {
    let Measured { ln_interval, confidence, dimension, ambient_dimension, .. } = volume;
    let guarantee = choice("guarantee", &volume.guarantee)?;
    let setting = Setting {
        dimension,
        ambient_dimension,
        method: choice("method", &volume.method)?,
        approximate_equalities: volume.approximate_equalities,
        coincidence: None,
    };
    let summary = VolumeSummary {
        status: Status::Ok,
        estimate: Some(Estimate { ln_value: volume.ln_volume, ln_interval, confidence, guarantee }),
        setting: Some(setting),
        variables: ambient_dimension,
        note: volume.note,
    };
    Ok(summary.facts().into_iter().map(|fact| (fact.label, fact.text)).collect())
}

#[pyfunction]
pub(crate) fn describe_estimate(
    ln_value: f64,
    ln_interval: [f64; 2],
    confidence: f64,
    guarantee: &str,
) -> PyResult<String> {
    Ok(Estimate { ln_value, ln_interval, confidence, guarantee: choice("guarantee", guarantee)? }
        .to_string())
}
