//! `rapidmix colorings count`.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use mc_colorings::{Count, CountError, CountMethod, CountOptions, JerrumCount, Problem, count};
use mc_core::notation::size;
use mc_core::{Guarantee, Run};
use serde::Serialize;

use super::{Input, Shape};
use crate::common::AccuracyArguments;
use crate::notation::write_estimate;
use crate::report::{Each, Report, Status};

/// Longer counts are shown in full only by `--json`.
const SHOWN_DIGITS: usize = 1000;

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
pub(crate) struct CountReport {
    status: Status,
    /// Why the request was not met, or why the count is zero.
    message: Option<String>,
    guarantee: Option<Guarantee>,
    count: Option<String>,
    ln_count: Option<f64>,
    ln_interval: Option<[f64; 2]>,
    confidence: Option<f64>,
    #[serde(flatten)]
    shape: Shape,
    #[serde(skip)]
    known: Option<Count>,
}

pub(crate) fn run(arguments: &Arguments, quiet: bool, run: &Run) -> Result<Each<CountReport>> {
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
    Each::of(arguments.input.read()?, run, |(problem, shape), run| {
        if method == CountMethod::Jerrum && !quiet {
            announce_cost(&problem, options);
        }
        let (status, message, known) = match count(&problem, options, run) {
            Ok(found @ Count::Zero(obstacle)) => {
                (Status::Ok, Some(shape.explain(obstacle)), Some(found))
            }
            Ok(found) => (Status::Ok, None, Some(found)),
            Err(CountError::Unconverged { cause, partial }) => {
                (Status::Unconverged, Some(cause.to_string()), partial.map(Count::Within))
            }
            Err(error @ CountError::TooWide(_)) => (
                Status::Unconverged,
                Some(format!("{error}; raise --memory, or use --method auto")),
                None,
            ),
            Err(error) => bail!("--method jerrum does not apply: {error}; use --method auto"),
        };
        let estimate = known.as_ref().and_then(Count::estimate);
        Ok(CountReport {
            status,
            message,
            guarantee: known.as_ref().map(Count::guarantee),
            count: known.as_ref().and_then(Count::exact).map(|count| count.to_string()),
            ln_count: estimate.map(|estimate| estimate.ln_value),
            ln_interval: estimate.map(|estimate| estimate.ln_interval),
            confidence: estimate.map(|estimate| estimate.confidence),
            shape,
            known,
        })
    })
}

fn announce_cost(problem: &Problem, options: CountOptions) {
    const SECONDS_PER_STEP: f64 = 8e-9;
    if let Ok(plan) = JerrumCount::new(problem, options.accuracy) {
        let (sizes, steps) = (plan.sizes(), plan.steps());
        let seconds = steps * SECONDS_PER_STEP / rayon::current_num_threads() as f64;
        let time = indicatif::HumanDuration(std::time::Duration::from_secs_f64(seconds));
        let _ = writeln!(
            io::stderr(),
            "cost       {} × {} samples for each edge: up to {steps:.1e} steps, or roughly {time}",
            sizes.repetitions,
            sizes.samples
        );
    }
}

impl Report for CountReport {
    fn status(&self) -> Status {
        self.status
    }
}

impl fmt::Display for CountReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.known, &self.message) {
            (Some(Count::Zero(_)), Some(reason)) => {
                writeln!(f, "count      0 (exact)\nreason     {reason}")?
            }
            (_, Some(message)) => writeln!(f, "unconverged: {message}")?,
            _ => {}
        }
        match (&self.count, self.known.as_ref().and_then(Count::estimate)) {
            (Some(digits), Some(estimate)) => {
                match digits.len() {
                    ..=SHOWN_DIGITS => writeln!(f, "count      {digits} (exact)")?,
                    length => writeln!(
                        f,
                        "count      {} (exact; --json gives all {length} digits)",
                        size(estimate.ln_value, 7)
                    )?,
                }
                writeln!(f, "ln count   {:.6}", estimate.ln_value)?;
            }
            (None, Some(estimate)) => write_estimate(f, "count", self.status, &estimate)?,
            _ => {}
        }
        self.shape.fmt(f)
    }
}
