//! The options that every command takes, and running one under them.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use mc_core::{Deadline, Run};

use crate::printer::Printer;
use crate::progress::Progress;
use crate::report::{Findings, Report};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Common {
    /// Seed for commands that sample [default: drawn and printed]
    #[arg(long, global = true)]
    seed: Option<u64>,
    /// Number of threads, which does not change the answer [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Stop after this many seconds, and report what is known
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress bar
    #[arg(long, short, global = true)]
    pub(crate) quiet: bool,
}

impl Common {
    /// Runs a job with the chosen seed, threads, time limit and progress bar, and prints its report.
    pub(crate) fn report<F: Findings>(
        &self,
        job: impl FnOnce(&Run) -> anyhow::Result<Report<F>>,
    ) -> anyhow::Result<ExitCode> {
        let threads = self.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        pool.build_global().context("cannot start the threads")?;
        let progress = Progress::new(self.quiet, self.time_limit.map(Deadline::after));
        // A short seed is easy to retype, and survives any JSON reader.
        let seed = self.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let printer = Printer::new(self.json);
        if let Some(limit) = self.time_limit {
            printer.enforce(limit, progress.eraser()).context("cannot start the threads")?;
        }
        let outcome = job(&Run::new(seed).observed_by(&progress));
        drop(progress);
        printer.finish(outcome)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or("expected a positive number of seconds, such as 30 or 0.5")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

pub(crate) const EXIT_STATUS: &str = "Exit status: 0, the request was met; 1, it has no answer or was not met; \
                           2, bad usage or unreadable input.";
