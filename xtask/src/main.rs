//! Benchmarks and checks for the workspace, run as `cargo xtask`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "its tables are its output")]

mod bench;
mod claims;
mod corpus;
mod new_chain;
mod verify;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Check that measured convergence matches the theory
    Verify(verify::Arguments),
    /// Write a new crate with a working chain, its test and its claim for `verify`
    NewChain { name: String },
    /// Measure speed and accuracy, beside the targets
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Check the files in a folder and its subfolders against their tables of right answers
    Corpus { folder: PathBuf },
}

/// The root of the workspace.
fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Verify(arguments) => verify::run(&arguments, claims::all()),
        Task::NewChain { name } => new_chain::create(&workspace(), &name),
        Task::Bench(bench) => bench.run(),
        Task::Corpus { folder } => corpus::check(&folder),
    }
}
