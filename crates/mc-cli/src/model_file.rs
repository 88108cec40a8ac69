//! The arguments that name a body, and the words for one that has no answer.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use mc_core::Observer;
use mc_formats::model::{Model, bound};
use mc_volume::{Body, PrepareError};
use serde::Serialize;

use crate::report::Status;

/// The constraints of a conflict that are printed. `--json` has all.
const SHOWN: usize = 12;

#[derive(Args)]
pub(crate) struct ModelFile {
    /// The body: SBML, COBRA JSON, a CSV table of constraints, or a cdd or lrs file, perhaps gzipped
    pub(crate) body: PathBuf,
    /// Replace the bounds of a variable; a side that is left empty keeps its own, and inf removes it
    #[arg(long = "bound", value_name = "NAME=LO:HI")]
    bounds: Vec<String>,
}

impl ModelFile {
    pub(crate) fn read(&self) -> Result<(Model, Body)> {
        let mut model = mc_formats::read_model(&self.body)?;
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

    /// Explains a body that cannot be prepared. One that is too large is an error of usage.
    pub(crate) fn explain(
        &self,
        model: &Model,
        body: &Body,
        error: PrepareError,
        observer: &dyn Observer,
    ) -> Result<(Status, Failure)> {
        let mut failure = Failure::from(error.to_string());
        let status = match error {
            PrepareError::Empty => {
                failure.conflict =
                    body.conflict(observer).map(|conflict| model.describe(&conflict));
                Status::Empty
            }
            PrepareError::Unbounded => {
                failure.escapes =
                    body.escaping_variable(observer).map(|j| model.names()[j].clone());
                Status::Unbounded
            }
            PrepareError::TooLarge { .. } => bail!("{}: {error}", self.body.display()),
            _ => Status::Unconverged,
        };
        Ok((status, failure))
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

/// Why a request was not met.
#[derive(Default, Serialize)]
pub(crate) struct Failure {
    message: Option<String>,
    /// Constraints that contradict each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Vec<String>>,
    /// A variable that has no bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    escapes: Option<String>,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message: Some(message), ..Self::default() }
    }
}

impl Failure {
    pub(crate) fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// One JSON object, with the keys of another beside its own.
    pub(crate) fn beside(&self, rest: serde_json::Value) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            failure: &'a Failure,
            #[serde(flatten)]
            rest: serde_json::Value,
        }
        Both { failure: self, rest }
    }

    pub(crate) fn write(
        &self,
        f: &mut std::fmt::Formatter<'_>,
        status: Status,
    ) -> std::fmt::Result {
        let prefix = if status == Status::Unconverged { "unconverged: " } else { "" };
        self.message.iter().try_for_each(|message| writeln!(f, "{prefix}{message}"))?;
        self.escapes
            .iter()
            .try_for_each(|name| writeln!(f, "escapes    {}", name.escape_debug()))?;
        let conflict = self.conflict.as_deref().unwrap_or_default();
        for (index, constraint) in conflict.iter().take(SHOWN).enumerate() {
            writeln!(
                f,
                "{:<10} {}",
                if index == 0 { "conflict" } else { "" },
                constraint.escape_debug()
            )?;
        }
        if conflict.len() > SHOWN {
            writeln!(f, "           and {} more, which --json lists", conflict.len() - SHOWN)?;
        }
        Ok(())
    }
}
