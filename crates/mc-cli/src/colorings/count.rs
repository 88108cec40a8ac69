//! `rapidmix colorings count`.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use mc_colorings::{
    CountError, CountMethod, CountOptions, CountReport, JerrumCount, Problem, count,
};
use mc_core::Run;
use mc_core::outcome::{Facts, Status};
use serde::Serialize;

use super::input::{Input, Shape};
use crate::closeness::AccuracyArguments;
use crate::report::{Findings, Report};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    accuracy: AccuracyArguments,
    /// How to count
    #[arg(long, value_enum, default_value_t = MethodName::Auto, ignore_case = true)]
    method: MethodName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Exactly where that is cheap, and otherwise by estimate
    Auto,
    /// By dynamic programming or search, within --memory
    Exact,
    /// By sequential Monte Carlo
    Estimate,
    /// Edge by edge with Glauber dynamics; proved but slow, and only for k > 2Δ
    Jerrum,
}

#[derive(Serialize)]
pub(crate) struct CountFindings {
    #[serde(flatten)]
    report: CountReport,
    #[serde(flatten)]
    shape: Shape,
}

pub(crate) fn run(arguments: &Arguments, quiet: bool, run: &Run) -> Result<Report<CountFindings>> {
    let method = match arguments.method {
        MethodName::Auto => CountMethod::Auto,
        MethodName::Exact => CountMethod::Exact,
        MethodName::Estimate => CountMethod::Estimate,
        MethodName::Jerrum => CountMethod::Jerrum,
    };
    let options = CountOptions {
        method,
        accuracy: arguments.accuracy.get()?,
        memory: arguments.input.bytes(),
    };
    let answer = |(problem, shape): (Problem, Shape), run: &Run| {
        if method == CountMethod::Jerrum && !quiet {
            announce_cost(&problem, options);
        }
        let outcome = count(&problem, options, run);
        let is_too_wide = matches!(outcome, Err(CountError::TooWide(_)));
        let report =
            CountReport::new(outcome, |obstacle| shape.explain(obstacle)).map_err(|error| {
                anyhow!("--method jerrum does not apply: {error}; use --method auto")
            })?;
        let mut ending = report.ending.clone();
        if is_too_wide && let Some(message) = &mut ending.message {
            message.push_str("; raise --memory, or use --method auto");
        }
        Ok((ending, CountFindings { report, shape }))
    };
    Ok(Report::for_each(arguments.input.read()?, run, answer)?.with_seed(run.seed))
}

fn announce_cost(problem: &Problem, options: CountOptions) {
    if let Ok(plan) = JerrumCount::new(problem, options.accuracy) {
        let sizes = plan.sizes();
        let steps = plan.steps();
        let seconds = plan.work().as_seconds() / rayon::current_num_threads() as f64;
        let time = indicatif::HumanDuration(std::time::Duration::from_secs_f64(seconds));
        let _ = writeln!(
            io::stderr(),
            "cost       {} × {} samples for each edge: up to {steps:.1e} steps, or roughly {time}",
            sizes.repetitions,
            sizes.samples
        );
    }
}

impl Findings for CountFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        self.report.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))?;
        write!(f, "{}", self.shape)
    }
}
