//! `rapidmix colorings sample`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use mc_colorings::{
    Color, Problem, SampleError, SampleMethod, SampleOptions, SampleReport, Sampler,
};
use mc_core::Run;
use mc_core::outcome::{Ending, Facts, Status};
use mc_formats::draws::{DrawWriter, Format};
use mc_formats::output::Destination;
use serde::Serialize;

use super::input::{Input, Shape};
use crate::closeness::DistanceName;
use crate::output::{draws_file, expect_writable, stream_whole};
use crate::report::{Findings, Report};

/// The most colours that are printed, where there is no `--out`.
const MAX_PRINTED: u64 = 100_000_000;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The number of independent colourings
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1 << 40), allow_negative_numbers = true)]
    draws: u64,
    /// How far from uniform a draw may be, where it cannot be perfect
    #[arg(long, default_value_t = SampleOptions::default().epsilon, allow_negative_numbers = true)]
    epsilon: f64,
    /// How that distance is measured
    #[arg(long, value_enum, default_value_t = DistanceName::Tv, ignore_case = true)]
    distance: DistanceName,
    /// Write the draws here, a row for each, with colours that count from 0 [default: print them]
    #[arg(long, value_name = "FILE.csv|FILE.npy")]
    out: Option<PathBuf>,
    /// How to sample
    #[arg(long, value_enum, default_value_t = MethodName::Auto, ignore_case = true)]
    method: MethodName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// The one with the strongest guarantee, for each part of the graph
    Auto,
    /// Perfect, from exact counts
    Counts,
    /// Perfect, by coupling from the past
    BoundingChain,
    /// Proved, by heat-bath sweeps
    Scan,
    /// Proved, by Glauber dynamics; only for k > 2Δ
    Glauber,
    /// Estimated, by sweeps until well after the chain forgets its start
    Relaxation,
    /// Estimated, by rejection from sequential Monte Carlo
    Particles,
}

#[derive(Serialize)]
pub(crate) struct SampleFindings {
    #[serde(flatten)]
    report: SampleReport,
    #[serde(flatten)]
    shape: Shape,
    written: Vec<String>,
    /// The names of the vertices and the draws, if they go to no file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    colorings: Vec<Vec<Color>>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Report<SampleFindings>> {
    let Arguments { input, draws, epsilon, distance, out, method } = arguments;
    let method = match method {
        MethodName::Auto => SampleMethod::Auto,
        MethodName::Counts => SampleMethod::Counts,
        MethodName::BoundingChain => SampleMethod::BoundingChain,
        MethodName::Scan => SampleMethod::Scan,
        MethodName::Glauber => SampleMethod::Glauber,
        MethodName::Relaxation => SampleMethod::Relaxation,
        MethodName::Particles => SampleMethod::Particles,
    };
    let options = SampleOptions {
        method,
        distance: distance.get(),
        epsilon: *epsilon,
        memory: input.bytes(),
    };
    let file = draws_file(out.as_deref())?;
    let problems = input.read()?;
    let printed = problems
        .iter()
        .map(|(problem, _)| problem.vertices() as u64 + 8)
        .sum::<u64>()
        .saturating_mul(*draws);
    ensure!(out.is_some() || printed <= MAX_PRINTED, "so many draws need --out");
    let several = problems.len() > 1;
    let files = (1..).map(|index| {
        file.map(|(path, format)| {
            (if several { numbered(path, index) } else { path.into() }, format)
        })
    });

    let answer = |((problem, shape), file): ((Problem, Shape), Option<(PathBuf, Format)>),
                  run: &Run| {
        let file = file.as_ref().map(|(path, format)| (path.as_path(), *format));
        file.iter().try_for_each(|(path, _)| expect_writable(path, Some(&input.file.graph)))?;
        let mut findings = SampleFindings::new(options, shape);
        let ending = match findings.draw(problem, options, *draws, file, run) {
            Ok(()) => Ending::ok(),
            Err(error) => explain(error, &findings.shape)?,
        };
        Ok((ending, findings))
    };
    Ok(Report::for_each(problems.into_iter().zip(files).collect(), run, answer)?
        .with_seed(run.seed))
}

/// Passes on the errors that are of usage or of the output file.
fn explain(error: anyhow::Error, shape: &Shape) -> Result<Ending> {
    let failure = error.downcast_ref::<SampleError>();
    failure.and_then(|failure| failure.ending_with(|obstacle| shape.explain(obstacle))).ok_or(error)
}

/// `draws.csv` becomes `draws-3.csv`. A stream keeps its name, and takes one table after another.
fn numbered(path: &Path, index: usize) -> PathBuf {
    if Destination::of(path).is_ok_and(|end| !matches!(end, Destination::File(_))) {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{index}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl SampleFindings {
    fn new(options: SampleOptions, shape: Shape) -> Self {
        Self {
            report: SampleReport::new(options),
            shape,
            written: Vec::new(),
            names: Vec::new(),
            colorings: Vec::new(),
        }
    }

    fn draw(
        &mut self,
        problem: Problem,
        options: SampleOptions,
        draws: u64,
        file: Option<(&Path, Format)>,
        run: &Run,
    ) -> Result<()> {
        let sampler = Sampler::new(problem, options, run)?;
        self.report = sampler.report();
        let names = (0..self.shape.vertices).map(|v| self.shape.names.get(v));
        let mut report = sampler.report();
        if let Some((path, format)) = file {
            stream_whole(path, |output| {
                let mut writer =
                    DrawWriter::new(output, format, names, &[draws, self.shape.vertices as u64])?;
                let write = |coloring: Vec<Color>| anyhow::Ok(writer.push(&coloring)?);
                report = sampler.for_each_draw(draws, run, write)?;
                Ok(())
            })?;
            self.written.push(path.display().to_string());
        } else {
            let mut colorings = Vec::new();
            report = sampler.for_each_draw(draws, run, |coloring| {
                colorings.push(coloring);
                anyhow::Ok(())
            })?;
            self.colorings = colorings;
            self.names = names.map(String::from).collect();
        }
        self.report = report;
        Ok(())
    }
}

impl Findings for SampleFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        self.report.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))?;
        write!(f, "{}", self.shape)?;
        self.written.iter().try_for_each(|path| writeln!(f, "written    {path}"))?;
        if !self.names.is_empty() {
            let names: Vec<String> = self
                .names
                .iter()
                .map(|name| {
                    if name.contains(' ') {
                        format!("{name:?}")
                    } else {
                        name.escape_debug().to_string()
                    }
                })
                .collect();
            writeln!(f, "vertices   {}", names.join(" "))?;
        }
        for coloring in &self.colorings {
            write!(f, "colouring ")?;
            coloring.iter().try_for_each(|color| write!(f, " {color}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
