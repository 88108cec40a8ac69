//! Whether a request was met, and why not.

use std::error::Error;
use std::fmt::{self, Display};

use super::shortfall::{Cause, Phase, Shortfall};
use crate::Cancelled;

/// The constraints of a conflict that are printed.
const SHOWN: usize = 12;

/// Whether a request was met. Of several, the greatest stands for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Status {
    /// It was.
    #[default]
    Ok,
    /// There is nothing to measure or draw.
    Empty,
    /// What was to be measured or drawn from is infinite.
    Unbounded,
    /// The run ended short of the request.
    Unconverged,
}

impl Status {
    /// Whether the input itself rules out an answer, under any seed.
    pub fn has_no_answer(self) -> bool {
        matches!(self, Self::Empty | Self::Unbounded)
    }
}

/// How a valid request ended: the keys that open its JSON, and the lines that open a report of failure.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Ending {
    /// Whether it was met.
    pub status: Status,
    /// Why not, or else a remark.
    pub message: Option<String>,
    /// If it is unconverged, where it stopped.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub phase: Option<Phase>,
    /// If it is unconverged, the kind of reason.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub cause: Option<Cause>,
    /// If it is empty, constraints that contradict each other.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub conflict: Option<Vec<String>>,
    /// If it is unbounded, a variable that has no bound.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub escapes: Option<String>,
}

impl Ending {
    /// The request was met.
    pub fn ok() -> Self {
        Self::default()
    }

    /// The same with a remark. It is not printed, so people must learn it from the facts.
    pub fn ok_with(remark: impl Display) -> Self {
        Self::new(Status::Ok, remark)
    }

    /// There is nothing to measure or draw.
    pub fn empty(message: impl Display) -> Self {
        Self::new(Status::Empty, message)
    }

    /// What was to be measured or drawn from is infinite.
    pub fn unbounded(message: impl Display) -> Self {
        Self::new(Status::Unbounded, message)
    }

    /// The run stopped short, as a [`Shortfall`] with these parts says.
    pub fn unconverged(phase: Phase, cause: Cause, message: impl Display) -> Self {
        Self { phase: Some(phase), cause: Some(cause), ..Self::new(Status::Unconverged, message) }
    }

    /// The ending of a run. An error that is a fault of the request stays an error.
    pub fn of<T, E: Failure>(outcome: Result<T, E>) -> Result<(Self, Option<T>), E> {
        match outcome {
            Ok(found) => Ok((Self::ok(), Some(found))),
            Err(error) => error.ending().map(|ending| (ending, None)).ok_or(error),
        }
    }

    fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: Some(message.to_string()), ..Self::default() }
    }

    /// Why the request was not met.
    pub fn complaint(&self) -> Option<&str> {
        self.message.as_deref().filter(|_| self.status != Status::Ok)
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(complaint) = self.complaint() else { return Ok(()) };
        let prefix = if self.status == Status::Unconverged { "unconverged: " } else { "" };
        writeln!(f, "{prefix}{complaint}")?;
        if let Some(name) = &self.escapes {
            writeln!(f, "escapes    {}", name.escape_debug())?;
        }
        let conflict = self.conflict.as_deref().unwrap_or_default();
        for (index, constraint) in conflict.iter().take(SHOWN).enumerate() {
            let label = if index == 0 { "conflict" } else { "" };
            writeln!(f, "{label:<10} {}", constraint.escape_debug())?;
        }
        if conflict.len() > SHOWN {
            writeln!(f, "           and {} more, which --json lists", conflict.len() - SHOWN)?;
        }
        Ok(())
    }
}

/// An error that knows what it means for the request.
pub trait Failure: Error {
    /// How the request ended. It is `None` if the request itself is at fault, as a bad argument is.
    fn ending(&self) -> Option<Ending>;
}

impl From<&Shortfall> for Ending {
    fn from(shortfall: &Shortfall) -> Self {
        Self::unconverged(shortfall.phase, shortfall.cause, shortfall)
    }
}

impl Failure for Shortfall {
    fn ending(&self) -> Option<Ending> {
        Some(self.into())
    }
}

/// A cancellation whose phase nobody knows.
impl From<Cancelled> for Ending {
    fn from(cancelled: Cancelled) -> Self {
        Self { cause: Some(Cause::Stopped), ..Self::new(Status::Unconverged, cancelled) }
    }
}

impl Failure for Cancelled {
    fn ending(&self) -> Option<Ending> {
        Some((*self).into())
    }
}
