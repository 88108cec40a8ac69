//! `rapidmix volume`.

use std::fmt;

use clap::{Args, ValueEnum};
use mc_core::outcome::{Cause, Ending, Phase, Status};
use mc_core::{Estimate, Run};
use mc_formats::model::Note;
use mc_volume::{Setting, VolumeError, VolumeMethod};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::closeness::AccuracyArguments;
use crate::model_file::ModelFile;
use crate::notation::write_estimate;
use crate::report::{Findings, Report};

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

pub(crate) struct VolumeFindings {
    estimate: Option<Estimate>,
    setting: Option<Setting>,
    variables: usize,
    note: Option<Note>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> anyhow::Result<Report<VolumeFindings>> {
    let accuracy = arguments.accuracy.get()?;
    let method = match arguments.method {
        MethodName::Auto => VolumeMethod::Auto,
        MethodName::NestedBalls => VolumeMethod::NestedBalls,
        MethodName::Rejection => VolumeMethod::Rejection,
    };
    let (model, body) = arguments.file.read()?;
    let (ending, estimate, setting) = match mc_volume::volume(&body, method, accuracy, run) {
        Ok(volume) => (Ending::ok(), Some(volume.estimate), Some(volume.setting)),
        Err(VolumeError::Unconverged { cause, partial, setting }) => (
            Ending::unconverged(Phase::Estimation, Cause::OutOfReach, cause),
            partial,
            Some(setting),
        ),
        Err(VolumeError::Prepare(error)) => {
            (arguments.file.explain(&model, &body, error, run.observer)?, None, None)
        }
    };
    let note = setting.and_then(|setting| Some(model.note(&setting.coincidence?)));
    let findings = VolumeFindings { estimate, setting, variables: body.variables(), note };
    Ok(Report::new(ending, findings).with_seed(run.seed))
}

impl Serialize for VolumeFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { estimate, setting, variables, note } = self;
        json!({
            "guarantee": estimate.map(|estimate| estimate.guarantee),
            "volume": estimate.map(|estimate| estimate.value()).filter(|value| value.is_normal()),
            "ln_volume": estimate.map(|estimate| estimate.ln_value),
            "ln_interval": estimate.map(|estimate| estimate.ln_interval),
            "confidence": estimate.map(|estimate| estimate.confidence),
            "dimension": setting.map(|setting| setting.dimension),
            "ambient_dimension": variables,
            "approximate_equalities": setting.map(|setting| setting.approximate_equalities),
            "note": note.as_ref().map(|note| &note.text),
            "digits": note.as_ref().map(|note| note.digits),
            "method": setting.map(|setting| setting.method),
})
.serialize(serializer)
    }
}

impl Findings for VolumeFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result {
        if let Some(estimate) = &self.estimate {
            write_estimate(f, "volume", status, estimate)?;
        }
        if let Some(Setting { dimension, ambient_dimension, method, .. }) = self.setting {
            write!(f, "dimension  {dimension}")?;
            if dimension < ambient_dimension {
                write!(f, " of {ambient_dimension}, measured within the affine hull")?;
            }
            if let Some(note) = &self.note {
                write!(f, "\nnote       {}", note.text)?;
            }
            writeln!(f, "\nmethod     {method}")?;
        }
        Ok(())
    }
}
