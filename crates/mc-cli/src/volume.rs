//! `rapidmix volume`.

use std::fmt;
use std::path::PathBuf;

use anyhow::bail;
use clap::{Args, ValueEnum};
use mc_core::{Estimate, Run};
use mc_volume::{Method, PrepareError, Setting, VolumeError};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::common::AccuracyArguments;
use crate::notation::write_estimate;
use crate::report::{Report, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The polytope, as a cdd or lrs .ine file
    body: PathBuf,
    #[command(flatten)]
    accuracy: AccuracyArguments,
    /// How to find the volume
    #[arg(long, value_enum, default_value_t = MethodName::Auto, ignore_case = true)]
    method: MethodName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Annealing on the billiard walk, or a formula in under two dimensions
    Auto,
    /// The classical sequence of nested bodies; much slower
    NestedBalls,
    /// Uniform points of a box; proved, but only for a few dimensions
    Rejection,
}

/// All that is known when the command ends.
pub(crate) struct VolumeReport {
    status: Status,
    /// Why the request was not met.
    message: Option<String>,
    estimate: Option<Estimate>,
    setting: Option<Setting>,
    variables: usize,
    seed: u64,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> anyhow::Result<VolumeReport> {
    let accuracy = arguments.accuracy.get()?;
    let method = match arguments.method {
        MethodName::Auto => Method::Auto,
        MethodName::NestedBalls => Method::NestedBalls,
        MethodName::Rejection => Method::Rejection,
    };
    let body = mc_formats::read_body(&arguments.body)?;
    let outcome = mc_volume::volume(&body, method, accuracy, run);
    let (status, estimate, setting) = match outcome {
        Ok(volume) => (Status::Ok, Some(volume.estimate), Some(volume.setting)),
        Err(VolumeError::Unconverged(short, setting)) => {
            (Status::Unconverged, short.partial, Some(setting))
        }
        Err(VolumeError::Prepare(error)) => match error {
            PrepareError::Empty => (Status::Empty, None, None),
            PrepareError::Unbounded => (Status::Unbounded, None, None),
            PrepareError::TooLarge { .. } => bail!("{}: {error}", arguments.body.display()),
            _ => (Status::Unconverged, None, None),
        },
    };
    let message = outcome.err().map(|error| error.to_string());
    Ok(VolumeReport {
        status,
        message,
        estimate,
        setting,
        variables: body.variables(),
        seed: run.seed,
    })
}

impl Report for VolumeReport {
    fn status(&self) -> Status {
        self.status
    }
}

impl Serialize for VolumeReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { status, message, estimate, setting, variables, seed } = self;
        json!({
            "status": status,
            "message": message,
            "guarantee": estimate.map(|estimate| estimate.guarantee),
            "volume": estimate.map(|estimate| estimate.value()).filter(|value| value.is_normal()),
            "ln_volume": estimate.map(|estimate| estimate.ln_value),
            "ln_interval": estimate.map(|estimate| estimate.ln_interval),
            "confidence": estimate.map(|estimate| estimate.confidence),
            "dimension": setting.map(|setting| setting.dimension),
            "ambient_dimension": variables,
            "approximate_equalities": setting.map(|setting| setting.approximate_equalities),
            "method": setting.map(|setting| setting.method),
            "seed": seed,
        })
        .serialize(serializer)
    }
}

impl fmt::Display for VolumeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, &self.message) {
            (Status::Unconverged, Some(message)) => writeln!(f, "unconverged: {message}")?,
            (_, Some(message)) => return writeln!(f, "{message}"),
            _ => {}
        }
        if let Some(estimate) = &self.estimate {
            write_estimate(f, "volume", self.status, estimate)?;
        }
        if let Some(Setting { dimension, ambient_dimension, method, approximate_equalities }) =
            self.setting
        {
            write!(f, "dimension  {dimension}")?;
            if dimension < ambient_dimension {
                write!(f, " of {ambient_dimension}, measured within the affine hull")?;
            }
            if approximate_equalities {
                write!(
                    f,
                    "\nnote       rows that agree to within the rounding of their digits were taken as equal"
                )?;
            }
            writeln!(f, "\nmethod     {method}")?;
        }
        writeln!(f, "seed       {}", self.seed)
    }
}
