//! Numbers, as the commands print them.

use mc_core::notation;

pub(crate) fn number(value: f64) -> String {
    notation::number(value, 6)
}
