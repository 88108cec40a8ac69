//! `rapidmix volume`.

use std::fmt;
use std::path::PathBuf;

use anyhow::bail;
use clap::{Args, ValueEnum};
use mc_core::{Accuracy, Estimate, Guarantee, Run};
use mc_volume::{Method, PrepareError, Setting, VolumeError};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::common::Report;
use crate::notation::{percentage, size};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The polytope, as a cdd or lrs .ine file
    body: PathBuf,
    /// Answer within a factor 1 ± E of the truth
    #[arg(long, value_name = "E", default_value_t = Accuracy::default().error(), allow_negative_numbers = true)]
    error: f64,
    /// The probability that the interval holds
    #[arg(long, value_name = "P", default_value_t = Accuracy::default().confidence(), allow_negative_numbers = true)]
    confidence: f64,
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

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Empty,
    Unbounded,
    Unconverged,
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
    let accuracy = Accuracy::new(arguments.error, arguments.confidence)?;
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
    fn is_met(&self) -> bool {
        self.status == Status::Ok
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
            write_estimate(f, if self.is_met() { "volume" } else { "so far" }, estimate)?;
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

fn write_estimate(f: &mut fmt::Formatter<'_>, label: &str, estimate: &Estimate) -> fmt::Result {
    let Estimate { ln_value, ln_interval: [low, high], confidence, guarantee } = *estimate;
    if guarantee == Guarantee::Exact {
        writeln!(f, "{label:<10} {} (exact)", size(ln_value, 7))?;
        return writeln!(f, "ln volume  {ln_value:.6}");
    }
    let error = estimate.relative_error();
    let decimals = (2.0 - error.log10()).clamp(3.0, 12.0) as usize;
    let [value, from, to] = [ln_value, low, high].map(|ln_size| size(ln_size, decimals + 1));
    let confidence = (confidence * 1e12).round() / 1e10;
    writeln!(
        f,
        "{label:<10} {value} ± {} ({confidence}% confidence, {guarantee})",
        percentage(error)
    )?;
    writeln!(f, "interval   {from} to {to}")?;
    writeln!(f, "ln volume  {ln_value:.decimals$}")
}
