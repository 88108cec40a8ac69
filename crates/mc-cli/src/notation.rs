//! Numbers and estimates, as the commands print them.

use std::fmt;

use mc_core::outcome::{Status, estimate_facts};
use mc_core::{Estimate, notation};

pub(crate) fn number(value: f64) -> String {
    notation::number(value, 6)
}

/// The lines for a size, which is only a size "so far" if the request was not met.
pub(crate) fn write_estimate(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    status: Status,
    estimate: &Estimate,
) -> fmt::Result {
    estimate_facts(name, status, estimate).iter().try_for_each(|fact| writeln!(f, "{fact}"))
}
