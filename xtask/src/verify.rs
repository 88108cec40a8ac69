//! `cargo xtask verify`: runs the registered claims, and reports.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mc_core::verify::{Claim, FALSE_ALARM_RATE, Suite};
use serde_json::json;

#[derive(Args, Default)]
pub(crate) struct Arguments {
    /// Run only the claims whose names contain one of these
    filters: Vec<String>,
    /// Any seed should pass
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take ten times the samples, to see smaller faults
    #[arg(long)]
    thorough: bool,
    /// Print every measurement as one JSON object
    #[arg(long)]
    json: bool,
    /// Write a page that plots measurements against bounds
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments, claims: Vec<Claim>) -> Result<()> {
    let Arguments { filters, seed, thorough, json, report } = arguments;
    let suite = if *thorough { Suite::new(claims).thorough() } else { Suite::new(claims) };
    let wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let verdicts = suite.run(*seed, wanted).inspect(|verdict| {
        if !json {
            println!("{verdict}\n");
        }
    });
    let verdicts: Vec<_> = verdicts.collect();
    // A misspelt filter must not pass for a success.
    for filter in filters {
        ensure!(
            verdicts.iter().any(|verdict| verdict.name.contains(filter)),
            "no claim's name contains `{filter}`"
        );
    }

    let failed = verdicts.iter().filter(|verdict| !verdict.passed).count();
    if *json {
        let status = if failed == 0 { "ok" } else { "failed" };
        println!(
            "{}",
            json!({ "status": status, "seed": seed, "false_alarm_rate": FALSE_ALARM_RATE, "claims": verdicts })
        );
    } else {
        println!("Seed {seed}. True claims fail by chance in at most {FALSE_ALARM_RATE} of runs.");
        println!("{} passed, {failed} failed", verdicts.len() - failed);
    }
    if let Some(path) = report {
        mc_formats::output::write_whole(
            path,
            &mc_report::verification_page(&verdicts, *seed).html(),
        )?;
    }
    ensure!(failed == 0, "{failed} of the claims failed");
    Ok(())
}

#[cfg(test)]
mod tests;
