//! `rapidmix amplify plan`.

use std::fmt;

use anyhow::Result;
use clap::Args;
use mc_amplify::{
    AmplifyError, Comparison, DEFAULT_MAX_TRIALS, Fallibility, Goal, Plan, Probability, Scheme,
    Specification,
};
use mc_core::outcome::{Ending, Status};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::goal::GoalName;
use super::numbers;
use crate::report::{Findings, Report};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The random bits that one run of the algorithm reads
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed_bits: usize,
    /// The probability that one run errs, such as 0.25 or 1/3
    #[arg(long, value_name = "P", value_parser = numbers::rate, allow_negative_numbers = true)]
    base_error: f64,
    /// The probability of error to reach, such as 1e-9 or 2^-128
    #[arg(long, value_name = "D", value_parser = numbers::target, allow_negative_numbers = true)]
    target_error: Probability,
    /// One of the two verdicts is never wrong
    #[arg(long)]
    one_sided: bool,
    /// What the best plan has fewest of
    #[arg(long, value_enum, default_value_t = GoalName::Bits, ignore_case = true)]
    fewest: GoalName,
    /// The most trials that the best plan may make
    #[arg(long, value_name = "T", default_value_t = DEFAULT_MAX_TRIALS)]
    max_trials: u64,
}

pub(crate) struct PlanFindings {
    comparison: Comparison,
    goal: Goal,
    best: Result<Plan, AmplifyError>,
    max_trials: u64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report<PlanFindings>> {
    let &Arguments { seed_bits, base_error: rate, target_error, one_sided, fewest, max_trials } =
        arguments;
    let fallibility = if one_sided {
        Fallibility::OneSided { rate, certain: false }
    } else {
        Fallibility::TwoSided { rate }
    };
    let comparison =
        Comparison::new(Specification::new(seed_bits, fallibility)?, target_error, max_trials);
    let goal = fewest.get();
    let findings = PlanFindings { best: comparison.best(goal), comparison, goal, max_trials };
    let (mut ending, _) = Ending::of(findings.best.clone())?;
    ending.message = Some(findings.advice());
    Ok(Report::new(ending, findings))
}

impl PlanFindings {
    fn advice(&self) -> String {
        let independent = self
            .comparison
            .plans()
            .iter()
            .find(|(scheme, _)| *scheme == Scheme::Independent)
            .and_then(|(_, plan)| plan.as_ref().ok());
        match (&self.best, independent, self.goal) {
            (Err(error), ..) => format!("no scheme will do: {error}; see --max-trials"),
            (Ok(best), _, Goal::FewestBits) if best.scheme() == Scheme::Independent => {
                format!(
                    "independent trials win: no scheme saves bits here within {} trials",
                    self.max_trials
                )
            }
            (Ok(best), ..) if best.scheme() == Scheme::Independent => {
                "independent trials win: no scheme makes fewer".into()
            }
            (Ok(best), Some(independent), _) => format!(
                "{}: independent trials take {:.1} times its bits, and it takes {:.1} times their trials",
                best.scheme(),
                independent.bits() as f64 / best.bits() as f64,
                best.trials() as f64 / independent.trials() as f64
            ),
            (Ok(best), ..) => best.scheme().to_string(),
        }
    }
}

impl Serialize for PlanFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let plans = || self.comparison.plans().iter();
        let reason = |(scheme, plan): &(Scheme, Result<Plan, AmplifyError>)| {
            Some(json!({ "name": scheme.name(), "reason": plan.as_ref().err()?.to_string() }))
        };
        json!({
            "schemes": plans().filter_map(|(_, plan)| plan.as_ref().ok()).collect::<Vec<_>>(),
            "unavailable": plans().filter_map(reason).collect::<Value>(),
            "best": self.best.as_ref().ok(),
        })
        .serialize(serializer)
    }
}

impl Findings for PlanFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result {
        writeln!(f, "{:<16} {:>10} {:>12}  proved error", "scheme", "trials", "bits")?;
        for (scheme, plan) in self.comparison.plans() {
            match plan {
                Ok(plan) => writeln!(
                    f,
                    "{:<16} {:>10} {:>12}  {}",
                    scheme.to_string(),
                    plan.trials(),
                    plan.bits(),
                    plan.error_bound()
                )?,
                Err(reason) => {
                    writeln!(f, "{:<16} {:>10} {:>12}  {reason}", scheme.name(), "-", "-")?
                }
            }
        }
        if status == Status::Ok { writeln!(f, "\n{}", self.advice()) } else { Ok(()) }
    }
}
