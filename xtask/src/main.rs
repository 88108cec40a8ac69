//! Benchmarks and checks for the workspace, run as `cargo xtask`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "its tables are its output")]

mod bench;
mod corpus;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Measure speed and accuracy, beside the targets
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Check the files in a folder and its subfolders against their EXPECTED.tsv
    Corpus { folder: PathBuf },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Corpus { folder } => corpus::check(&folder),
    }
}
