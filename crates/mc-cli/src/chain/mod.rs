//! `rapidmix chain`.

mod findings;

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::Args;
use findings::ChainFindings;
use mc_core::Run;
use mc_core::finite::{Analysis, MatrixError};
use mc_formats::matrix::MatrixFormat;
use mc_formats::{ChainOptions, ReadError};

use crate::closeness::DistanceName;
use crate::layout::LayoutArguments;
use crate::output::{expect_extension, expect_writable, write_whole};
use crate::report::Report;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The transition matrix, as CSV (with or without state labels) or Matrix Market
    matrix: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments<MatrixFormat>,
    /// The distance at which the chain counts as mixed
    #[arg(long, default_value_t = 0.25, allow_negative_numbers = true)]
    epsilon: f64,
    /// How distance is measured
    #[arg(long, value_enum, default_value_t = DistanceName::Tv, ignore_case = true)]
    distance: DistanceName,
    /// Plot the distance from the worst start against time, beside the spectral bounds
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Take each column, not each row, as the ways out of a state
    #[arg(long)]
    transpose: bool,
    /// Take the entries as weights or counts, and divide them by their sums
    #[arg(long, alias = "normalise")]
    normalize: bool,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> anyhow::Result<Report<ChainFindings>> {
    let Arguments { matrix, layout, epsilon, distance, plot, transpose, normalize } = arguments;
    ensure!(
        *epsilon >= 1e-12 && epsilon.is_finite(),
        "--epsilon must be at least 1e-12, not {epsilon}"
    );
    if let Some(path) = plot {
        expect_extension("--plot", path, &["svg"])?;
        expect_writable(path, Some(matrix))?;
    }
    let distance = distance.get();
    let options =
        ChainOptions { layout: layout.get(), transpose: *transpose, normalize: *normalize };
    let input =
        mc_formats::read_chain(matrix, options).map_err(|error| with_advice(error, *transpose))?;
    let analysis = Analysis::new(&input.chain, distance, *epsilon, run.observer)?;
    let findings = ChainFindings { input, analysis };
    let mut ending = findings.ending();
    if let Some(path) = plot {
        match mc_report::convergence_plot(&findings.input.chain, &findings.analysis, run.observer) {
            Ok(plot) => write_whole(path, &plot.svg())?,
            Err(error) => ending = findings.analysis.ending_without("plot", error),
        }
    }
    Ok(Report::new(ending, findings))
}

fn with_advice(error: ReadError, is_transposed: bool) -> anyhow::Error {
    let advice = match error {
        ReadError::Chain { error: MatrixError::ByColumns, .. } if is_transposed => {
            "; leave out --transpose"
        }
        ReadError::Chain { error: MatrixError::ByColumns, .. } => "; add --transpose",
        ReadError::Chain { error: MatrixError::RowSum { sum: 0.0, .. }, .. } => {
            "; a state that is never left needs a 1 on the diagonal"
        }
        ReadError::Chain { error: MatrixError::RowSum { .. }, .. } => {
            "; for weights, counts or percentages, add --normalize"
        }
        _ => "",
    };
    anyhow!("{error}{advice}")
}
