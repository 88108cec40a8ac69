//! The arguments that name a body, and the words for one that has no answer.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use mc_core::Observer;
use mc_core::outcome::Ending;
use mc_formats::model::{Model, ModelFormat, bound};
use mc_volume::{Body, Digits, PrepareError};

use crate::layout::LayoutArguments;

#[derive(Args)]
pub(crate) struct ModelFile {
    /// The body: SBML, COBRA JSON, a CSV table of constraints, or a cdd or lrs file, perhaps gzipped
    pub(crate) body: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments<ModelFormat>,
    /// Replace the bounds of a variable; a side that is left empty keeps its own, and inf removes it
    #[arg(long = "bound", value_name = "NAME=LO:HI")]
    bounds: Vec<String>,
    /// The significant digits that decimals were rounded to, or exact [default: judged from the file]
    #[arg(long, value_name = "N|exact", default_value = "auto", hide_default_value = true)]
    digits: Digits,
}

impl ModelFile {
    pub(crate) fn read(&self) -> Result<(Model, Body)> {
        let mut model =
            mc_formats::read_model_with(&self.body, &self.layout.get(), self.digits, &())?;
        for text in &self.bounds {
            let mut set = || {
                let (variable, range) = assignment(&model, text)?;
                let (low, high) = range.split_once(':').unwrap_or((range, range));
                let mut bounds = model.bounds()[variable];
                for (side, text, sign) in [(0, low, -1.0), (1, high, 1.0)]
                    .into_iter()
                    .filter(|(_, text, _)| !text.trim().is_empty())
                {
                    bounds[side] = bound(text, sign)?;
                }
                model.set_bounds(variable, bounds);
                anyhow::Ok(())
            };
            set().with_context(|| format!("--bound {text}"))?;
        }
        let body = model.body()?;
        Ok((model, body))
    }

    /// Explains a body that cannot be prepared. One that is too large or ambiguous is an error of usage.
    pub(crate) fn explain(
        &self,
        model: &Model,
        body: &Body,
        error: PrepareError,
        observer: &dyn Observer,
    ) -> Result<Ending> {
        model.explain(body, error, observer).with_context(|| self.body.display().to_string())
    }
}

/// Splits `NAME=VALUE`, and finds the variable.
pub(crate) fn assignment<'a>(model: &Model, text: &'a str) -> Result<(usize, &'a str)> {
    let (name, value) = text
        .rsplit_once('=')
        .filter(|(_, value)| !value.is_empty())
        .context("expected a name, `=` and a value")?;
    Ok((model.find(name.trim())?, value))
}
