//! `rapidmix volume`.

use anyhow::Context;
use clap::{Args, ValueEnum};
use mc_core::Run;
use mc_volume::{VolumeMethod, VolumeSummary};

use crate::closeness::AccuracyArguments;
use crate::model_file::ModelFile;
use crate::report::{Report, Worded};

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

pub(crate) fn run(
    arguments: &Arguments,
    run: &Run,
) -> anyhow::Result<Report<Worded<VolumeSummary>>> {
    let accuracy = arguments.accuracy.get()?;
    let method = match arguments.method {
        MethodName::Auto => VolumeMethod::Auto,
        MethodName::NestedBalls => VolumeMethod::NestedBalls,
        MethodName::Rejection => VolumeMethod::Rejection,
    };
    let (model, _) = arguments.file.read()?;
    let measured = model.volume(method, accuracy, run);
    Ok(Report::of(measured.with_context(|| arguments.file.body.display().to_string())?, run))
}
