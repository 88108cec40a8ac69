//! Benchmarks and checks for the workspace, run as `cargo xtask`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "its tables are its output")]

mod bench;
mod checkout;
mod claims;
mod corpus;
mod new_chain;
mod verify;

use std::path::PathBuf;

use anyhow::Result;
use checkout::workspace;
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

fn main() -> Result<()> {
    match Task::parse() {
        Task::Verify(arguments) => verify::run(&arguments, claims::all()),
        Task::NewChain { name } => new_chain::create(&workspace()?, &name),
        Task::Bench(bench) => bench.run(),
        Task::Corpus { folder } => corpus::check(&folder),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tasks_in_the_manual_parse() -> Result<()> {
        let mut pages = vec![workspace()?.join("README.md")];
        pages.extend(workspace()?.join("docs").read_dir()?.flatten().map(|entry| entry.path()));
        let mut tasks = 0;
        for page in pages.iter().filter(|page| page.is_file()) {
            let text = std::fs::read_to_string(page)?;
            let blocks = text.split("```").skip(1).step_by(2);
            let shell =
                blocks.filter(|block| block.starts_with("sh\n") || block.starts_with("console\n"));
            for line in shell.flat_map(str::lines).map(|line| line.trim_start_matches("$ ")) {
                let Some(task) = line.strip_prefix("cargo xtask ") else { continue };
                let words = task.split_whitespace().take_while(|&word| word != "#");
                let error = Task::try_parse_from(["xtask"].into_iter().chain(words)).err();
                assert_eq!(error.map(|error| error.to_string()), None, "{line}");
                tasks += 1;
            }
        }
        assert!(tasks > 0);
        Ok(())
    }
}
