//! Where a run stopped short of its request, and why.

use std::borrow::Cow;

/// A part of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Phase {
    /// What comes before any random number, such as rounding a body or reducing a graph.
    Preparation,
    /// Tuning and pilots, whose draws are discarded.
    WarmUp,
    /// Making the draws that were asked for.
    Sampling,
    /// Narrowing an interval.
    Estimation,
    /// Judging the draws.
    Diagnostics,
    /// Finding an answer without sampling.
    Computation,
}

/// The kind of reason for which a run stops short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Cause {
    /// The observer stopped it, as at a time limit.
    Stopped,
    /// The request would take far too long.
    OutOfReach,
    /// It would take more memory than is allowed.
    Memory,
    /// The arithmetic has too few digits.
    Precision,
    /// The method does not apply.
    Unsuitable,
    /// No state was found to start from.
    NoStart,
    /// Chains or replicas disagree, and more work does not help.
    Disagreement,
}

/// Why a run ended short of the request. Programs read the phase and the cause, and people the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Shortfall {
    /// Where it ended.
    pub phase: Phase,
    /// The kind of reason.
    pub cause: Cause,
    message: Cow<'static, str>,
}

impl Shortfall {
    /// The message should name what went wrong, and any remedy that the user has.
    pub fn new(phase: Phase, cause: Cause, message: impl Into<Cow<'static, str>>) -> Self {
        Self { phase, cause, message: message.into() }
    }

    /// The observer stopped the run in this phase.
    pub fn stopped(phase: Phase) -> Self {
        let message = match phase {
            Phase::Preparation => "the run was stopped during the preparation",
            Phase::WarmUp => "the run was stopped during the warm-up",
            Phase::Sampling => "the run was stopped before it had enough draws",
            Phase::Estimation => "the run was stopped before it reached the requested error",
            Phase::Diagnostics => "the run was stopped while it diagnosed its draws",
            Phase::Computation => "the run was stopped before it finished",
        };
        Self::new(phase, Cause::Stopped, message)
    }
}
