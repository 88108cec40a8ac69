//! `rapidmix sample`.

mod draws;
mod findings;
mod law;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use findings::SampleFindings;
use mc_core::Run;
use mc_core::chains::{Goal, MAX_CHAINS, Request};
use mc_core::outcome::Failure;
use mc_volume::sample::{Description, SampleError, Sampled, Sampler};

use crate::model_file::ModelFile;
use crate::output::{draws_file, expect_apart, expect_extension, expect_writable, write_whole};
use crate::report::Report;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    file: ModelFile,
    /// Draw until every variable has this effective sample size, in bulk and tails, and R-hat ≤ 1.01
    #[arg(long, value_name = "N", default_value_t = 1000.0, allow_negative_numbers = true)]
    ess: f64,
    /// Make exactly this many draws, over all chains
    #[arg(long, value_name = "N", conflicts_with = "ess", value_parser = clap::value_parser!(u64).range(1..=1 << 40), allow_negative_numbers = true)]
    draws: Option<u64>,
    /// The number of independent chains [default: 4, or a number that divides --draws]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_CHAINS as u64))]
    chains: Option<u64>,
    /// Write the draws here, or with - to standard output
    #[arg(long, value_name = "FILE.csv|FILE.npy")]
    out: Option<PathBuf>,
    /// Write a page of marginals, traces and diagnostics
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    law: law::Law,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Report<SampleFindings>> {
    let Arguments { file, ess, draws, chains, out, report: page, law } = arguments;
    ensure!((1.0..=1e8).contains(ess), "--ess must be from 1 to 1e8, not {ess}");
    let goal = draws.map_or(Goal::Ess(*ess), Goal::Draws);
    let chains = Request::new(goal, chains.map(|chains| chains as usize))?.chains();
    let out = draws_file(out.as_deref())?;
    page.iter().try_for_each(|path| expect_extension("--report", path, &["html", "htm"]))?;
    out.map(|(path, _)| path)
        .into_iter()
        .chain(page.as_deref())
        .try_for_each(|path| expect_writable(path, Some(&file.body)))?;
    out.zip(page.as_deref()).map_or(Ok(()), |((out, _), page)| expect_apart(out, page))?;
    let (model, body) = file.read()?;
    let target = law.target(&model)?;

    let mut written = Vec::new();
    let mut note = None;
    let unstarted = |ending| {
        let description = Description::new(&target, body.variables(), chains);
        Sampled { ending, description, latest: None }
    };
    let sampled = match Sampler::new(&body, &target, chains, run) {
        Ok(mut sampler) => {
            note = sampler.coincidence().map(|coincidence| model.note(&coincidence));
            draws::deliver(&mut sampler, goal, out, model.names(), &mut written, run)?
        }
        Err(SampleError::Prepare(error)) => {
            unstarted(file.explain(&model, &body, error, run.observer)?)
        }
        Err(error) => unstarted(error.ending().ok_or(error)?),
    };

    let Sampled { ending, description, latest } = sampled;
    let mut findings = SampleFindings {
        digits: note.as_ref().map(|note| note.digits),
        description: Description { note: note.map(|note| note.text), ..description },
        model,
        written,
        seed: run.seed,
    };
    if let (Some(path), Some(samples)) = (page, latest) {
        write_whole(path, &findings.page(&file.body, &ending, &samples))?;
        findings.written.push(path.display().to_string());
    }
    Ok(Report::new(ending, findings))
}
