//! `rapidmix colorings count`.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use mc_colorings::{Count, CountError, CountMethod, CountOptions, JerrumCount, Problem, count};
use mc_core::Run;
use mc_core::notation::size;
use mc_core::outcome::{Cause, Ending, Phase, Status};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Input, Shape};
use crate::closeness::AccuracyArguments;
use crate::notation::write_estimate;
use crate::report::{Findings, Report};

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

pub(crate) struct CountFindings {
    count: Option<Count>,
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
        let (ending, count) = match count(&problem, options, run) {
            Ok(zero @ Count::Zero(obstacle)) => {
                (Ending::ok_with(shape.explain(obstacle)), Some(zero))
            }
            Ok(count) => (Ending::ok(), Some(count)),
            Err(CountError::Unconverged { cause, partial }) => (
                Ending::unconverged(Phase::Estimation, Cause::OutOfReach, cause),
                partial.map(Count::Within),
            ),
            Err(error @ CountError::TooWide(_)) => (
                Ending::unconverged(
                    Phase::Estimation,
                    Cause::OutOfReach,
                    format_args!("{error}; raise --memory, or use --method auto"),
                ),
                None,
            ),
            Err(error) => bail!("--method jerrum does not apply: {error}; use --method auto"),
        };
        Ok((ending, CountFindings { count, shape }))
    };
    Ok(Report::for_each(arguments.input.read()?, run, answer)?.with_seed(run.seed))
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

impl Serialize for CountFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (count, mut all) = (self.count.as_ref(), json!(self.shape));
        let estimate = count.and_then(Count::estimate);
        all["guarantee"] = json!(count.map(Count::guarantee));
        all["count"] = json!(count.and_then(Count::exact).map(|count| count.to_string()));
        all["ln_count"] = json!(estimate.map(|estimate| estimate.ln_value));
        all["ln_interval"] = json!(estimate.map(|estimate| estimate.ln_interval));
        all["confidence"] = json!(estimate.map(|estimate| estimate.confidence));
        all.serialize(serializer)
    }
}

impl Findings for CountFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result {
        match (&self.count, self.count.as_ref().and_then(Count::estimate)) {
            (Some(Count::Zero(obstacle)), _) => {
                writeln!(f, "count      0 (exact)\nreason     {}", self.shape.explain(*obstacle))?
            }
            (Some(Count::Exact(count)), Some(estimate)) => {
                let digits = count.to_string();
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
            (_, Some(estimate)) => write_estimate(f, "count", status, &estimate)?,
            (_, None) => {}
        }
        write!(f, "{}", self.shape)
    }
}
