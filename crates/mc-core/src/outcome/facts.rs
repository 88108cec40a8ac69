//! What a result says to people.

use std::fmt::{self, Display};

use super::ending::Status;
use crate::notation::size;
use crate::{Estimate, Guarantee};

/// One line of a summary. It prints with its label padded to the width that is asked for, or to 10.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// A word or two.
    pub label: String,
    /// The rest of the line.
    pub text: String,
}

impl Fact {
    /// A line with this label.
    pub fn new(label: impl Into<String>, text: impl Display) -> Self {
        Self { label: label.into(), text: text.to_string() }
    }
}

impl Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = f.width().unwrap_or(10);
        write!(f, "{:width$} {}", self.label, self.text)
    }
}

/// A result that can sum itself up.
pub trait Facts {
    /// Its lines, the most important first.
    fn facts(&self) -> Vec<Fact>;
}

/// The lines for a size with this name, which is only a size "so far" if the request was not met.
pub fn estimate_facts(name: &str, status: Status, estimate: &Estimate) -> Vec<Fact> {
    let decimals = estimate.decimals();
    let mut facts = vec![Fact::new(if status == Status::Ok { name } else { "so far" }, estimate)];
    if estimate.guarantee != Guarantee::Exact {
        let [from, to] = estimate.ln_interval.map(|end| size(end, decimals + 1));
        facts.push(Fact::new("interval", format_args!("{from} to {to}")));
    }
    facts.push(Fact::new(format!("ln {name}"), format_args!("{:.decimals$}", estimate.ln_value)));
    facts
}
