//! An estimate as a result to show.

use crate::estimate::Estimate;
use crate::outcome::{Ending, Fact, Facts, Status, estimate_facts};
use crate::unconverged::Unconverged;

/// What is known of a count or any other size, for people and as JSON.
///
/// For the name `count`, its JSON has `guarantee`, `ln_count`, `ln_interval` and `confidence`.
#[derive(Clone, Debug, PartialEq)]
pub struct Size {
    name: &'static str,
    status: Status,
    /// The size, or the size so far.
    pub estimate: Option<Estimate>,
}

impl Size {
    /// How an estimate ended, and what it found of the size with this name.
    pub fn of(name: &'static str, outcome: Result<Estimate, Unconverged>) -> (Ending, Self) {
        let (ending, estimate) = match outcome {
            Ok(estimate) => (Ending::ok(), Some(estimate)),
            Err(Unconverged { cause, partial }) => (Ending::from(&cause), partial),
        };
        let status = ending.status;
        (ending, Self { name, status, estimate })
    }
}

impl Facts for Size {
    fn facts(&self) -> Vec<Fact> {
        self.estimate
            .iter()
            .flat_map(|estimate| estimate_facts(self.name, self.status, estimate))
            .collect()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Size {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        let Self { name, estimate, .. } = self;
        let mut keys = serializer.serialize_map(Some(4))?;
        keys.serialize_entry("guarantee", &estimate.map(|estimate| estimate.guarantee))?;
        keys.serialize_entry(&format!("ln_{name}"), &estimate.map(|estimate| estimate.ln_value))?;
        keys.serialize_entry("ln_interval", &estimate.map(|estimate| estimate.ln_interval))?;
        keys.serialize_entry("confidence", &estimate.map(|estimate| estimate.confidence))?;
        keys.end()
    }
}
