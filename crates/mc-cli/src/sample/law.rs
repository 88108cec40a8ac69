//! The arguments that choose a density.

use anyhow::{Context, Result};
use clap::Args;
use mc_formats::matrix::number;
use mc_formats::model::Model;
use mc_volume::sample::Target;

use crate::model_file::assignment;

#[derive(Args)]
pub(super) struct Law {
    /// Weight a variable by a Gaussian, or with no name all of them [default: uniform]
    #[arg(long, value_name = "[NAME=]MEAN:SD", allow_hyphen_values = true)]
    gaussian: Vec<String>,
    /// Weight a variable by exp(−RATE · x), or with no name all of them
    #[arg(
        long,
        value_name = "[NAME=]RATE",
        allow_hyphen_values = true,
        conflicts_with = "gaussian"
    )]
    exponential: Vec<String>,
}

impl Law {
    pub(super) fn target(&self, model: &Model) -> Result<Target> {
        if !self.gaussian.is_empty() {
            let pair = |text: &str| {
                text.split_once(':').and_then(|(mean, sd)| number(mean).zip(number(sd)))
            };
            let (mean, sd) = for_each_variable(model, &self.gaussian, (0.0, f64::INFINITY), pair)
                .context("--gaussian takes [NAME=]MEAN:SD")?
                .into_iter()
                .unzip();
            Ok(Target::gaussian(mean, sd)?)
        } else if !self.exponential.is_empty() {
            Ok(Target::exponential(
                for_each_variable(model, &self.exponential, 0.0, number)
                    .context("--exponential takes [NAME=]RATE")?,
            )?)
        } else {
            Ok(Target::uniform())
        }
    }
}

/// A setting with a name overrides one without, whichever comes first.
fn for_each_variable<T: Copy>(
    model: &Model,
    settings: &[String],
    default: T,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let value = |text: &str| parse(text).with_context(|| format!("cannot read `{text}`"));
    let (named, general): (Vec<_>, Vec<_>) = settings.iter().partition(|text| text.contains('='));
    let mut values =
        vec![general.last().map_or(Ok(default), |text| value(text))?; model.names().len()];
    for text in named {
        let (variable, text) = assignment(model, text)?;
        values[variable] = value(text)?;
    }
    Ok(values)
}
