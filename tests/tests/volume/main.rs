//! Volume, from files and from the library, against known values.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod bodies;
mod cli;
mod cluster;
mod coverage;
mod methods;
mod plans;
mod preparation;
mod printed;
mod traps;
mod walks;

use mc_volume::{Body, PrepareError, Prepared};

/// The polytope with these rows in cdd's notation, `b a₁ a₂ …` for b + a · x ≥ 0, of which the first
/// `equalities` hold with equality.
fn rows(equalities: usize, rows: &[&str]) -> Body {
    let linearity: String = (1..=equalities).map(|row| format!(" {row}")).collect();
    let (count, columns) = (rows.len(), rows[0].split_whitespace().count());
    let text = format!(
        "linearity {equalities}{linearity}\nbegin\n{count} {columns} real\n{}\nend",
        rows.join("\n")
    );
    mc_formats::ine::parse(&text).unwrap().body
}

fn refusal(body: impl Into<Body>) -> Option<PrepareError> {
    Prepared::new(&body.into(), &()).err()
}
