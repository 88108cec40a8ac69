//! The shape of what a command prints.

use std::fmt::{self, Display};

use mc_core::Run;
use serde::{Serialize, Serializer};

/// Whether the request was met, or why not.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Empty,
    Unbounded,
    Unconverged,
}

/// A result that prints for people, and serialises for `--json`.
pub(crate) trait Report: Display + Serialize {
    fn status(&self) -> Status;
}

/// A report for each graph of a file. A single one stands on its own.
pub(crate) struct Each<R> {
    results: Vec<R>,
    seed: Option<u64>,
}

impl<R> Each<R> {
    pub(crate) fn of<T>(
        inputs: Vec<T>,
        run: &Run,
        mut job: impl FnMut(T, &Run) -> anyhow::Result<R>,
    ) -> anyhow::Result<Self> {
        // The first takes the seed as it is, so that it agrees with a call of the library.
        let runs = std::iter::once(*run).chain((1 << 32..).map(|part| run.fork(part)));
        let results = inputs.into_iter().zip(runs).map(|(input, run)| job(input, &run));
        Ok(Self { results: results.collect::<Result<_, _>>()?, seed: Some(run.seed) })
    }

    /// For a command that samples nothing.
    pub(crate) fn without_seed(self) -> Self {
        Self { seed: None, ..self }
    }
}

impl<R: Report> Report for Each<R> {
    fn status(&self) -> Status {
        self.results.iter().map(R::status).max().unwrap_or(Status::Ok)
    }
}

impl<R: Report> Serialize for Each<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Layout<'a, R> {
            One {
                #[serde(flatten)]
                result: &'a R,
                #[serde(skip_serializing_if = "Option::is_none")]
                seed: Option<u64>,
            },
            Several {
                status: Status,
                results: &'a [R],
                #[serde(skip_serializing_if = "Option::is_none")]
                seed: Option<u64>,
            },
        }
        match &self.results[..] {
            [result] => Layout::One { result, seed: self.seed },
            results => Layout::Several { status: self.status(), results, seed: self.seed },
        }
        .serialize(serializer)
    }
}

impl<R: Report> Display for Each<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.results[..] {
            [result] => result.fmt(f)?,
            results => {
                for (number, result) in (1..).zip(results) {
                    writeln!(f, "number     {number} of {}\n{result}", results.len())?;
                }
            }
        }
        self.seed.iter().try_for_each(|seed| writeln!(f, "seed       {seed}"))
    }
}
