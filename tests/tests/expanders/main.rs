//! Expanders and their measurement, through the library and the binary.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod cli;
mod families;
mod measurement;
