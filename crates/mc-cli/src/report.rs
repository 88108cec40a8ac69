//! The shape of what every command prints: how it ended, what it found, and its seed.

use std::fmt::{self, Display};

use mc_core::Run;
use mc_core::outcome::{Ending, Facts, Status};
use serde::{Serialize, Serializer};

/// What a command knows when it ends, whether or not that meets the request.
pub(crate) trait Findings: Serialize {
    /// The lines for people.
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result;
}

/// Findings that their library has worded.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Worded<F>(F);

impl<F: Facts + Serialize> Findings for Worded<F> {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        self.0.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))
    }
}

impl<F> Report<Worded<F>> {
    /// The report of a run that a library has summed up.
    pub(crate) fn of((ending, findings): (Ending, F), run: &Run) -> Self {
        Self::new(ending, Worded(findings)).with_seed(run.seed)
    }
}

/// An answer for each input. Only a file of graphs has several.
pub(crate) struct Report<F> {
    answers: Vec<Answer<F>>,
    seed: Option<u64>,
}

#[derive(Serialize)]
struct Answer<F> {
    #[serde(flatten)]
    ending: Ending,
    #[serde(flatten)]
    findings: F,
}

impl<F> Report<F> {
    pub(crate) fn new(ending: Ending, findings: F) -> Self {
        Self { answers: vec![Answer { ending, findings }], seed: None }
    }

    /// Gives each input streams of its own.
    pub(crate) fn for_each<T>(
        inputs: Vec<T>,
        run: &Run,
        mut job: impl FnMut(T, &Run) -> anyhow::Result<(Ending, F)>,
    ) -> anyhow::Result<Self> {
        // The first takes the seed as it is, so that it agrees with a call of the library.
        let runs = std::iter::once(*run).chain((1 << 32..).map(|part| run.fork(part)));
        let answer =
            |(input, run)| job(input, &run).map(|(ending, findings)| Answer { ending, findings });
        Ok(Self {
            answers: inputs.into_iter().zip(runs).map(answer).collect::<Result<_, _>>()?,
            seed: None,
        })
    }

    pub(crate) fn with_seed(self, seed: impl Into<Option<u64>>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    pub(crate) fn status(&self) -> Status {
        self.answers.iter().map(|answer| answer.ending.status).max().unwrap_or_default()
    }
}

impl<F: Findings> Serialize for Report<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Answers<'a, F> {
            One(&'a Answer<F>),
            Several { status: Status, results: &'a [Answer<F>] },
        }
        #[derive(Serialize)]
        struct Object<'a, F> {
            #[serde(flatten)]
            answers: Answers<'a, F>,
            #[serde(skip_serializing_if = "Option::is_none")]
            seed: Option<u64>,
        }
        let answers = match &self.answers[..] {
            [answer] => Answers::One(answer),
            results => Answers::Several { status: self.status(), results },
        };
        Object { answers, seed: self.seed }.serialize(serializer)
    }
}

impl<F: Findings> Display for Answer<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ending.fmt(f)?;
        self.findings.write(f, self.ending.status)
    }
}

impl<F: Findings> Display for Report<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.answers[..] {
            [answer] if answer.ending.status.has_no_answer() => return answer.fmt(f),
            [answer] => answer.fmt(f)?,
            answers => {
                for (number, answer) in (1..).zip(answers) {
                    writeln!(f, "number     {number} of {}\n{answer}", answers.len())?;
                }
            }
        }
        self.seed.iter().try_for_each(|seed| writeln!(f, "seed       {seed}"))
    }
}
