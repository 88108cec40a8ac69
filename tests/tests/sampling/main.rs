//! Sampling, diagnostics, and bodies by their generators, through the library and the binary.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

mod cli;
mod diagnostics;
mod explanations;
mod generators;
mod runs;
