//! `rapidmix colorings sample`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use mc_colorings::{Color, MethodUse, Problem, SampleError, SampleMethod, SampleOptions, Sampler};
use mc_core::distance::Distance;
use mc_core::outcome::{Cause, Ending, Phase, Status};
use mc_core::{Cancelled, Guarantee, Run};
use mc_formats::draws::{DrawWriter, Format};
use serde::Serialize;

use super::{Input, Shape};
use crate::closeness::DistanceName;
use crate::notation::number;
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
    guarantee: Option<Guarantee>,
    draws: u64,
    distance: Distance,
    epsilon: f64,
    methods: Vec<MethodUse>,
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
            Err(error) => explain(error, method, &findings.shape)?,
        };
        Ok((ending, findings))
    };
    Ok(Report::for_each(problems.into_iter().zip(files).collect(), run, answer)?
        .with_seed(run.seed))
}

/// Passes on the errors that are of usage or of the output file.
fn explain(error: anyhow::Error, method: SampleMethod, shape: &Shape) -> Result<Ending> {
    let stopped = error.downcast_ref::<Cancelled>().map(|&stop| stop.into());
    Ok(match error.downcast_ref().copied().or(stopped) {
        Some(SampleError::Empty(obstacle)) => {
            Ending::empty(format_args!("there is no colouring: {}", shape.explain(obstacle)))
        }
        Some(cause) if cause.is_shortfall(method) => {
            Ending::unconverged(Phase::Sampling, Cause::OutOfReach, cause)
        }
        _ => return Err(error),
    })
}

/// `draws.csv` becomes `draws-3.csv`.
fn numbered(path: &Path, index: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{index}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl SampleFindings {
    fn new(SampleOptions { distance, epsilon, .. }: SampleOptions, shape: Shape) -> Self {
        let (guarantee, draws, methods, written, names, colorings) = Default::default();
        Self { guarantee, draws, distance, epsilon, methods, shape, written, names, colorings }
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
        self.methods = sampler.methods();
        let names = (0..self.shape.vertices).map(|v| self.shape.names.get(v));
        if let Some((path, format)) = file {
            stream_whole(path, |output| {
                let mut writer =
                    DrawWriter::new(output, format, names, &[draws, self.shape.vertices as u64])?;
                sampler.for_each_draw(draws, run, |coloring| Ok(writer.push(&coloring)?))
            })?;
            self.written.push(path.display().to_string());
        } else {
            (self.colorings, self.names) =
                (sampler.draws(draws, run)?, names.map(String::from).collect());
        }
        (self.draws, self.guarantee) = (draws, Some(sampler.guarantee()));
        Ok(())
    }
}

impl Findings for SampleFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        let Self { draws, distance, epsilon, .. } = self;
        match self.guarantee {
            Some(Guarantee::Exact) => writeln!(f, "draws      {draws}, perfectly uniform (exact)")?,
            Some(guarantee) => writeln!(
                f,
                "draws      {draws}, each within {} of uniform in {distance} ({guarantee})",
                number(*epsilon)
            )?,
            None => {}
        }
        for used in &self.methods {
            write!(f, "method     {} on {} vertices", used.method, used.vertices)?;
            used.sweeps.iter().try_for_each(|sweeps| write!(f, ", {sweeps} sweeps"))?;
            used.relaxation_time
                .iter()
                .try_for_each(|time| write!(f, "; the start was forgotten within {time}"))?;
            used.particles
                .iter()
                .try_for_each(|particles| write!(f, ", in populations of {particles}"))?;
            used.weight_spread
                .iter()
                .try_for_each(|spread| write!(f, " whose ln weights spread by {spread:.2}"))?;
            writeln!(f)?;
        }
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
