//! `rapidmix sample`.

mod findings;
mod law;

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use findings::SampleFindings;
use mc_core::Run;
use mc_core::outcome::{Cause, Ending, Phase};
use mc_formats::draws::{DrawWriter, Format};
use mc_volume::sample::{Convergence, MAX_CHAINS, SampleError, Sampler, Samples, chains_for};

use crate::model_file::ModelFile;
use crate::output::{
    assemble_whole, draws_file, expect_apart, expect_extension, expect_writable, stream_whole,
    write_whole,
};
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
    let chains = chains_for(chains.map(|chains| chains as usize), *draws)? as u64;
    ensure!((1.0..=1e8).contains(ess), "--ess must be from 1 to 1e8, not {ess}");
    let out = draws_file(out.as_deref())?;
    page.iter().try_for_each(|path| expect_extension("--report", path, &["html", "htm"]))?;
    out.map(|(path, _)| path)
        .into_iter()
        .chain(page.as_deref())
        .try_for_each(|path| expect_writable(path, Some(&file.body)))?;
    out.zip(page.as_deref()).map_or(Ok(()), |((out, _), page)| expect_apart(out, page))?;
    let (model, body) = file.read()?;
    let target = law.target(&model)?;

    let mut findings = SampleFindings::new(model, chains, target.to_string(), run.seed);
    let mut draw = || {
        let mut sampler = Sampler::new(&body, &target, chains as usize, run)?;
        (findings.dimension, findings.walk) = (Some(sampler.dimension()), sampler.walk());
        findings.note = sampler.coincidence().map(|coincidence| findings.model.note(&coincidence));
        match draws {
            Some(draws) => findings.draw_exactly(&mut sampler, draws / chains, out, run),
            None => findings.draw_until(&mut sampler, *ess, out, run),
        }
    };
    let ending = match draw().map_err(anyhow::Error::downcast) {
        Ok(ending) => ending,
        Err(Ok(SampleError::Prepare(error))) => {
            file.explain(&findings.model, &body, error, run.observer)?
        }
        Err(Ok(SampleError::Unconverged { cause, partial })) => {
            partial.into_iter().for_each(|samples| findings.absorb(*samples));
            Ending::unconverged(Phase::Sampling, Cause::Stopped, cause)
        }
        Err(Ok(error)) => return Err(error.into()),
        Err(Err(error)) => return Err(error),
    };
    if let Some(path) = page
        && let Some(html) = findings.page(&file.body, &ending)
    {
        write_whole(path, &html)?;
        findings.written.push(path.display().to_string());
    }
    Ok(Report::new(ending, findings))
}

impl SampleFindings {
    fn draw_until(
        &mut self,
        sampler: &mut Sampler,
        ess: f64,
        out: Option<(&Path, Format)>,
        run: &Run,
    ) -> Result<Ending> {
        let samples = sampler.until(ess, run)?;
        let (each, mut all) = (samples.length() as u64, Some(samples));
        self.deliver(each, out, |_| all.take().ok_or(mc_core::Cancelled.into()))?;
        Ok(Ending::ok())
    }

    /// Memory does not grow with the number of draws.
    fn draw_exactly(
        &mut self,
        sampler: &mut Sampler,
        each: u64,
        out: Option<(&Path, Format)>,
        run: &Run,
    ) -> Result<Ending> {
        self.deliver(each, out, |done| sampler.instalment(done, each, run))?;
        let disagreement =
            Convergence::of(&self.summaries).and_then(|worst| worst.expect_agreement(each).err());
        Ok(disagreement.map_or_else(Ending::ok, |cause| {
            Ending::unconverged(Phase::Sampling, Cause::Disagreement, cause)
        }))
    }

    /// Takes instalments, given the draws of each chain that are done, until there are enough.
    fn deliver(
        &mut self,
        each: u64,
        out: Option<(&Path, Format)>,
        mut next: impl FnMut(u64) -> Result<Samples, SampleError>,
    ) -> Result<()> {
        let (names, shape) =
            (self.model.names().to_vec(), [self.chains, each, self.model.names().len() as u64]);
        let mut take = |put: &mut dyn FnMut(u64, &Samples, usize) -> std::io::Result<()>| {
            while self.draws < self.chains * each {
                let done = self.draws / self.chains;
                self.latest = None;
                let samples = next(done)?;
                (0..samples.chains())
                    .try_for_each(|chain| put(chain as u64 * each + done, &samples, chain))?;
                self.absorb(samples);
            }
            anyhow::Ok(())
        };
        let Some((path, format)) = out else { return take(&mut |_, _, _| Ok(())) };
        let fill = |output: &mut BufWriter<&File>| {
            let mut writer = DrawWriter::new(output, format, names.iter(), &shape)?;
            take(&mut |first, samples, chain| {
                (first..)
                    .zip(samples.chain(chain))
                    .try_for_each(|(row, draw)| writer.put(row, &draw))
            })
        };
        match format {
            Format::Csv => stream_whole(path, fill)?,
            // An array keeps each chain together, though they come by instalments.
            Format::Npy => assemble_whole(path, fill)?,
        }
        self.written.push(path.display().to_string());
        Ok(())
    }
}
