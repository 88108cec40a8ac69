//! `rapidmix amplify prime`.

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use clap::Args;
use mc_amplify::algorithms::{Primality, is_prime};
use mc_amplify::{BigUint, BitSource, Plan, Probability, Scheme};
use mc_core::Run;
use mc_core::outcome::{Ending, Status};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::goal::GoalName;
use super::numbers;
use crate::report::{Findings, Report};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The number, such as 97, 0x61 or 2^521-1
    #[arg(value_parser = numbers::integer, allow_negative_numbers = true)]
    number: BigUint,
    /// The most probability with which a composite may pass
    #[arg(long, value_name = "D", default_value = "2^-128", value_parser = numbers::target, allow_negative_numbers = true)]
    target_error: Probability,
    /// What to use fewest of; saving bits takes up to twice the trials
    #[arg(long, value_enum, default_value_t = GoalName::Bits, ignore_case = true)]
    fewest: GoalName,
    /// Take the random bits from this file, such as /dev/urandom, and not from the seed
    #[arg(long, value_name = "FILE")]
    random_bits: Option<PathBuf>,
}

pub(crate) struct PrimeFindings {
    /// `None` if the run was stopped.
    found: Option<Primality>,
    bits_used: u64,
    /// What independent trials would take for the same target.
    independent: Option<Plan>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Report<PrimeFindings>> {
    let Arguments { number, target_error, fewest, random_bits } = arguments;
    let failure = OnceLock::new();
    let mut bits = match random_bits {
        Some(path) => {
            let file = File::open(path).with_context(|| path.display().to_string())?;
            BitSource::from_bytes(
                BufReader::new(file)
                    .bytes()
                    .map_while(|byte| byte.map_err(|error| failure.set(error)).ok()),
            )
        }
        None => BitSource::from_rng(run.warm_up_stream()),
    };
    let outcome = is_prime(number, *target_error, fewest.get(), &mut bits, run.observer);
    if let Some(error) = failure.get().filter(|_| outcome.is_err()) {
        bail!("cannot read the random bits: {error}");
    }
    let (ending, found) = Ending::of(outcome)?;
    let independent = found.as_ref().and_then(|found| {
        Plan::new(found.plan?.specification(), Scheme::Independent, *target_error).ok()
    });
    // An even number, or one below 5, is settled with no bits.
    let uses_seed = random_bits.is_none() && bits.used() > 0;
    let findings = PrimeFindings { found, bits_used: bits.used(), independent };
    Ok(Report::new(ending, findings).with_seed(uses_seed.then_some(run.seed)))
}

impl Serialize for PrimeFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let found = self.found.as_ref();
        json!({
            "probably_prime": found.map(|found| found.is_probably_prime),
            "error_bound": found.map(|found| found.error_bound.value()),
            "log2_error_bound": found.map(|found| found.error_bound.log2()),
            "witness": found.and_then(|found| Some(found.witness.as_ref()?.to_string())),
            "trials": found.map(|found| found.trials),
            "bits_used": self.bits_used,
            "plan": found.and_then(|found| found.plan),
            "independent_bits": self.independent.map(|plan| plan.bits()),
        })
        .serialize(serializer)
    }
}

impl Findings for PrimeFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        match &self.found {
            None => {}
            Some(Primality { plan: None, is_probably_prime, .. }) => {
                return writeln!(f, "{}", if *is_probably_prime { "prime" } else { "not prime" });
            }
            Some(Primality { witness: Some(base), .. }) => {
                writeln!(f, "composite\nwitness    {base}")?
            }
            Some(Primality { error_bound, trials, plan: Some(plan), .. }) => {
                writeln!(
                    f,
                    "probably prime\nerror      a composite passes with probability at most {error_bound}"
                )?;
                writeln!(f, "trials     {trials} ({})", plan.scheme())?;
            }
        }
        write!(f, "bits       {}", self.bits_used)?;
        if let Some(independent) = self
            .independent
            .filter(|_| self.found.as_ref().is_some_and(|found| found.is_probably_prime))
        {
            write!(f, "; independent trials take {}", independent.bits())?;
        }
        writeln!(f)
    }
}
