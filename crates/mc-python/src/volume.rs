//! Volumes, and the words for any estimate.

use mc_core::{Accuracy, Estimate};
use mc_volume::VolumeError;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::error::{Outcome, choice, invalid};
use crate::model::Model;
use crate::run::Settings;

/// Gives the estimate, if there is one, the setting, and any note on rounded numbers.
#[pyfunction]
pub(crate) fn volume<'py>(
    py: Python<'py>,
    model: &Model,
    method: &str,
    accuracy: (f64, f64),
    run: Settings,
) -> Outcome<Bound<'py, PyAny>> {
    let (method, accuracy) =
        (choice("method", method)?, Accuracy::try_from(accuracy).map_err(invalid)?);
    let model = Model(model.0.clone());
    let (known, shortfall) = run.execute_owned(py, move |run| {
        let body = model.0.body().map_err(invalid)?;
        let (estimate, setting, shortfall) = match mc_volume::volume(&body, method, accuracy, run) {
            Ok(volume) => (Some(volume.estimate), volume.setting, None),
            Err(VolumeError::Unconverged { cause, partial, setting }) => {
                (partial, setting, Some(cause.to_string()))
            }
            Err(VolumeError::Prepare(error)) => {
                return Err(model.explain(&body, error, run.observer));
            }
        };
        let note = setting.coincidence.map(|coincidence| model.0.note(&coincidence).text);
        Ok(((estimate, setting, note), shortfall))
    })?;
    Ok((pythonize(py, &known)?, shortfall))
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
