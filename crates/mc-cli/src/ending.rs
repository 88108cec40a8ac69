//! Whether a request was met, and why not.

use std::fmt::{self, Display};

use serde::Serialize;

/// The constraints of a conflict that are printed. `--json` has all.
const SHOWN: usize = 12;

/// Of several, the greatest stands for all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    #[default]
    Ok,
    Empty,
    Unbounded,
    Unconverged,
}

impl Status {
    /// Whether the input itself rules out an answer, under any seed.
    pub(crate) fn has_no_answer(self) -> bool {
        matches!(self, Self::Empty | Self::Unbounded)
    }
}

/// The keys that open every JSON object, and the lines that open a report of failure.
#[derive(Default, Serialize)]
pub(crate) struct Ending {
    status: Status,
    message: Option<String>,
    /// Constraints that contradict each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Vec<String>>,
    /// A variable that has no bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    escapes: Option<String>,
}

impl Ending {
    pub(crate) fn ok() -> Self {
        Self::default()
    }

    /// Only `--json` shows the remark, so people must learn it from the findings.
    pub(crate) fn ok_with(remark: impl Display) -> Self {
        Self::new(Status::Ok, remark)
    }

    pub(crate) fn empty(cause: impl Display, conflict: Option<Vec<String>>) -> Self {
        Self { conflict, ..Self::new(Status::Empty, cause) }
    }

    pub(crate) fn unbounded(cause: impl Display, escapes: Option<String>) -> Self {
        Self { escapes, ..Self::new(Status::Unbounded, cause) }
    }

    pub(crate) fn unconverged(cause: impl Display) -> Self {
        Self::new(Status::Unconverged, cause)
    }

    fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: Some(message.to_string()), ..Self::default() }
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    /// Why the request was not met.
    pub(crate) fn cause(&self) -> Option<&str> {
        self.message.as_deref().filter(|_| self.status != Status::Ok)
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(cause) = self.cause() else { return Ok(()) };
        let prefix = if self.status == Status::Unconverged { "unconverged: " } else { "" };
        writeln!(f, "{prefix}{cause}")?;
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
