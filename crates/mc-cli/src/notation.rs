//! Numbers and estimates, as the commands print them.

use std::fmt;

use mc_core::notation::{self, size};
use mc_core::{Estimate, Guarantee};

use crate::ending::Status;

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
    let (label, decimals) =
        (if status == Status::Ok { name } else { "so far" }, estimate.decimals());
    writeln!(f, "{label:<10} {estimate}")?;
    if estimate.guarantee != Guarantee::Exact {
        let [from, to] = estimate.ln_interval.map(|end| size(end, decimals + 1));
        writeln!(f, "interval   {from} to {to}")?;
    }
    writeln!(f, "ln {name:<7} {:.decimals$}", estimate.ln_value)
}
