//! The rows of an `EXPECTED.tsv`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mc_core::{Accuracy, Guarantee, Run};
use mc_volume::sample::{Sampler, Target};
use mc_volume::{PrepareError, VolumeError, VolumeMethod, volume};
use serde::Deserialize;

use super::row::Row;

/// A 95% half-width times this is over 5.8 standard errors. Student's law with 30 degrees of
/// freedom goes that far once in 400,000 runs, so a hundred files raise a false alarm once in 2,000.
const WIDENING: f64 = 3.0;

#[derive(Deserialize)]
pub(super) struct Expected {
    file: PathBuf,
    status: Option<String>,
    dimension: Option<usize>,
    /// As text, since its digits tell its precision.
    ln_volume: Option<String>,
    /// A variable, with its mean and its standard deviation under the uniform law.
    reaction: Option<String>,
    mean: Option<f64>,
    sd: Option<f64>,
}

impl Row for Expected {
    fn name(&self) -> String {
        self.file.display().to_string()
    }

    fn is_readable(&self) -> bool {
        self.status.is_some() && (self.dimension.is_some() || self.status.as_deref() != Some("ok"))
    }

    fn check(&self, folder: &Path) -> Result<()> {
        match self.reaction.as_deref().zip(self.mean.zip(self.sd)) {
            Some((name, moments)) => check_draws(folder, self, name, moments),
            None => check_volume(folder, self),
        }
    }
}

/// Checks the default settings, and then a tighter error, which would show a small bias.
fn check_volume(folder: &Path, expected: &Expected) -> Result<()> {
    let body = mc_formats::read_model(&folder.join(&expected.file))?.body()?;
    for accuracy in [Accuracy::default(), Accuracy::new(0.01, 0.95)?] {
        let outcome = volume(&body, VolumeMethod::Auto, accuracy, &Run::new(0));
        let status = match outcome {
            Ok(_) => "ok",
            Err(VolumeError::Prepare(PrepareError::Empty)) => "empty",
            Err(VolumeError::Prepare(PrepareError::Unbounded)) => "unbounded",
            Err(error) => bail!(error),
        };
        ensure!(expected.status.as_deref() == Some(status), "the status is {status}");
        let Ok(found) = outcome else { continue };
        let dimension = found.setting.dimension;
        ensure!(expected.dimension == Some(dimension), "the dimension is {dimension}");

        let text = expected.ln_volume.as_deref().context("the table gives no ln_volume")?;
        // A value with decimals is good to two units of the last; one without is exact.
        let precision =
            text.split_once('.').map_or(0.0, |(_, digits)| 2.0 * 0.1_f64.powi(digits.len() as i32));
        let allowed = match found.estimate.guarantee {
            Guarantee::Exact => 1e-9,
            _ => WIDENING * found.estimate.relative_error().ln_1p(),
        };
        let error = found.estimate.ln_value - text.parse::<f64>()?;
        ensure!(
            error.abs() <= allowed + precision,
            "ln V is off by {error:.2e}, more than {allowed:.2e}"
        );
    }
    Ok(())
}

fn check_draws(
    folder: &Path,
    expected: &Expected,
    name: &str,
    (mean, sd): (f64, f64),
) -> Result<()> {
    let (model, run) = (mc_formats::read_model(&folder.join(&expected.file))?, Run::new(0));
    let mut sampler = Sampler::new(&model.body()?, &Target::uniform(), 4, &run)?;
    ensure!(
        expected.dimension == Some(sampler.dimension()),
        "the dimension is {}",
        sampler.dimension()
    );
    let found = sampler.until(1e5, &run)?.summaries()
        [model.find(name).context("there is no such variable")?];
    let errors = [(found.mean - mean) / found.mcse_mean, (found.sd - sd) / found.mcse_sd];
    ensure!(
        errors.iter().all(|error| error.abs() <= 1.96 * WIDENING),
        "the mean and the sd are off by {errors:.1?} standard errors"
    );
    Ok(())
}
