//! Prints the one report of a process: that of its job, or that the job outlasted the time limit.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use mc_core::outcome::{Ending, Status};
use mc_core::{Cancelled, GRACE};
use serde::Serialize;

use crate::output::stdout_carries_data;
use crate::report::{Findings, Report};

#[derive(Clone)]
pub(crate) struct Printer {
    json: bool,
    is_finished: Arc<Mutex<bool>>,
}

impl Printer {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, is_finished: Arc::default() }
    }

    /// Ends the process if the job goes on past the limit and its grace, as it does in a step that cannot
    /// listen: a large factorisation, say, or a read from a silent pipe.
    pub(crate) fn enforce(
        &self,
        limit: Duration,
        erase_progress: impl FnOnce() + Send + 'static,
    ) -> io::Result<()> {
        let printer = self.clone();
        let watch = move || {
            std::thread::sleep(limit.saturating_add(GRACE));
            let is_finished = printer.is_finished.lock().unwrap_or_else(PoisonError::into_inner);
            if !*is_finished {
                erase_progress();
                // If even this cannot be printed, the status tells it.
                let _ = printer.print(&Report::new(Ending::from(Cancelled), Nothing {}));
                std::process::exit(1);
            }
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }

    /// Prints the report of the job, and gives the exit status.
    pub(crate) fn finish<F: Findings>(&self, outcome: Result<Report<F>>) -> Result<ExitCode> {
        *self.is_finished.lock().unwrap_or_else(PoisonError::into_inner) = true;
        let report = match outcome {
            // The reader of the data has had enough, as `head` does.
            Err(error) if stdout_carries_data() && is_closed(&error) => {
                return Ok(ExitCode::SUCCESS);
            }
            outcome => outcome?,
        };
        match self.print(&report) {
            Err(error) if !is_closed(&error) => Err(error),
            _ => Ok(ExitCode::from(u8::from(report.status() != Status::Ok))),
        }
    }

    fn print<F: Findings>(&self, report: &Report<F>) -> Result<()> {
        let text = if self.json { serde_json::to_string(report)? } else { report.to_string() };
        let output: &mut dyn Write =
            if stdout_carries_data() { &mut io::stderr() } else { &mut io::stdout() };
        Ok(writeln!(output, "{}", text.trim_end())?)
    }
}

fn is_closed(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// What is known of a job that never returned.
#[derive(Serialize)]
struct Nothing {}

impl Findings for Nothing {
    fn write(&self, _: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        Ok(())
    }
}
