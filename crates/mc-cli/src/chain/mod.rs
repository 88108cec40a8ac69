//! `rapidmix chain`.

mod report;

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::Args;
use mc_core::Run;

use mc_core::finite::{Analysis, MatrixError};
use mc_formats::{ChainOptions, ReadError};
use report::ChainReport;

use crate::common::DistanceName;
use crate::output::write_whole;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The transition matrix, as CSV (with or without state labels) or Matrix Market
    matrix: PathBuf,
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

pub(crate) fn run(arguments: &Arguments, run: &Run) -> anyhow::Result<ChainReport> {
    let Arguments { matrix, epsilon, distance, plot, transpose, normalize } = arguments;
    ensure!(
        *epsilon >= 1e-12 && epsilon.is_finite(),
        "--epsilon must be at least 1e-12, not {epsilon}"
    );
    let is_svg = |path: &PathBuf| {
        path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"))
    };
    ensure!(
        plot.iter().all(|plot| is_svg(plot) && plot != matrix),
        "--plot needs a file of its own, ending in .svg"
    );
    let distance = distance.get();
    let options = ChainOptions { transpose: *transpose, normalize: *normalize };
    let input =
        mc_formats::read_chain(matrix, options).map_err(|error| with_advice(error, options))?;
    let analysis = Analysis::new(&input.chain, distance, *epsilon, run.observer)?;
    let mut report = ChainReport { input, analysis, plot_failure: None };
    if let Some(path) = plot {
        match mc_report::convergence_plot(&report.input.chain, &report.analysis, run.observer) {
            Ok(plot) => write_whole(path, &plot.svg())?,
            Err(error) => report.plot_failure = Some(error),
        }
    }
    Ok(report)
}

fn with_advice(error: ReadError, options: ChainOptions) -> anyhow::Error {
    let advice = match error {
        ReadError::Chain { error: MatrixError::ByColumns, .. } if options.transpose => {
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
