//! `rapidmix volume`.

use std::fmt;

use clap::{Args, ValueEnum};
use mc_core::{Estimate, Run};
use mc_volume::{Method, Setting, VolumeError};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::common::AccuracyArguments;
use crate::model_file::{Failure, ModelFile};
use crate::notation::write_estimate;
use crate::report::{Report, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    file: ModelFile,
    #[command(flatten)]
    accuracy: AccuracyArguments,
    /// How to find the volume
    #[arg(long, value_enum, default_value_t = MethodName::Auto, ignore_case = true)]
    method: MethodName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Annealing on the billiard walk, ray shooting for a hull with many facets, or a formula
    Auto,
    /// The classical sequence of nested bodies; much slower
    NestedBalls,
    /// Uniform points of a box; proved, but only for a few dimensions
    Rejection,
}

/// All that is known when the command ends.
pub(crate) struct VolumeReport {
    status: Status,
    failure: Failure,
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
    let (model, body) = arguments.file.read()?;
    let ((status, failure), estimate, setting) =
        match mc_volume::volume(&body, method, accuracy, run) {
            Ok(volume) => {
                ((Status::Ok, Failure::default()), Some(volume.estimate), Some(volume.setting))
            }
            Err(VolumeError::Unconverged(short, setting)) => {
                ((Status::Unconverged, short.to_string().into()), short.partial, Some(setting))
            }
            Err(VolumeError::Prepare(error)) => {
                (arguments.file.explain(&model, &body, error, run.observer)?, None, None)
            }
        };
    Ok(VolumeReport {
        status,
        failure,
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
        let Self { status, failure, estimate, setting, variables, seed } = self;
        let known = json!({
            "status": status,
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
        });
        failure.beside(known).serialize(serializer)
    }
}

impl fmt::Display for VolumeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failure.write(f, self.status)?;
        if matches!(self.status, Status::Empty | Status::Unbounded) {
            return Ok(());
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
