//! What a count says to people and to programs.

use mc_core::notation::size;
use mc_core::outcome::{Ending, Fact, Facts, Failure, estimate_facts};

use super::answer::Count;
use super::error::CountError;
use crate::Obstacle;

/// A longer count is printed by its leading digits.
const SHOWN_DIGITS: usize = 1000;
const LEADING_DIGITS: usize = 7;

/// What a valid request for a count found, whether or not it was met.
///
/// It serialises to `guarantee`, `count`, `ln_count`, `ln_interval` and `confidence`. The count is a
/// string of digits, and what is unknown is null.
#[derive(Clone, Debug, PartialEq)]
pub struct CountReport {
    /// How the request ended. For a count of zero, its message is the reason.
    pub ending: Ending,
    /// What is known. Unless the request was met, its interval is wider than was asked.
    pub count: Option<Count>,
}

impl CountReport {
    /// The report of an outcome, with any obstacle in the user's words. An error that is a fault of the
    /// request stays an error.
    pub fn new(
        outcome: Result<Count, CountError>,
        explain: impl FnOnce(Obstacle) -> String,
    ) -> Result<Self, CountError> {
        match outcome {
            Ok(zero @ Count::Zero(obstacle)) => {
                Ok(Self { ending: Ending::ok_with(explain(obstacle)), count: Some(zero) })
            }
            Ok(count) => Ok(Self { ending: Ending::ok(), count: Some(count) }),
            Err(error) => {
                let count = error.partial().map(Count::Within);
                error.ending().map(|ending| Self { ending, count }).ok_or(error)
            }
        }
    }

    /// Why there is no colouring, if that is the answer.
    pub fn reason(&self) -> Option<&str> {
        self.ending.message.as_deref().filter(|_| matches!(self.count, Some(Count::Zero(_))))
    }
}

impl Facts for CountReport {
    fn facts(&self) -> Vec<Fact> {
        if let Some(reason) = self.reason() {
            return vec![Fact::new("count", "0 (exact)"), Fact::new("reason", reason)];
        }
        let Some(estimate) = self.count.as_ref().and_then(Count::estimate) else {
            return Vec::new();
        };
        let Some(Count::Exact(count)) = &self.count else {
            return estimate_facts("count", self.ending.status, &estimate);
        };
        let digits = count.to_string();
        let text = match digits.len() {
            ..=SHOWN_DIGITS => format!("{digits} (exact)"),
            length => {
                let leading = size(estimate.ln_value, LEADING_DIGITS);
                format!("{leading} (exact; --json gives all {length} digits)")
            }
        };
        vec![Fact::new("count", text), Fact::new("ln count", format!("{:.6}", estimate.ln_value))]
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for CountReport {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let count = self.count.as_ref();
        let estimate = count.and_then(Count::estimate);
        let digits = count.and_then(Count::exact).map(|count| count.to_string());
        let mut object = serializer.serialize_struct("CountReport", 5)?;
        object.serialize_field("guarantee", &count.map(Count::guarantee))?;
        object.serialize_field("count", &digits)?;
        object.serialize_field("ln_count", &estimate.map(|estimate| estimate.ln_value))?;
        object.serialize_field("ln_interval", &estimate.map(|estimate| estimate.ln_interval))?;
        object.serialize_field("confidence", &estimate.map(|estimate| estimate.confidence))?;
        object.end()
    }
}
