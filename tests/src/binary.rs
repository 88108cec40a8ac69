//! Running the binary as a user does.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What a run of the binary left behind.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status.
    pub status: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Outcome {
    /// Runs a command on a file, from the folder of this crate.
    pub fn of(program: &str, command: &str, file: &Path, options: &str) -> Self {
        let mut process = Command::new(program);
        process.current_dir(env!("CARGO_MANIFEST_DIR")).args(command.split(' ')).arg(file);
        let output = process.args(options.split_whitespace()).output().expect("the binary starts");
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { status: output.status.code().expect("no signal ends it"), stdout, stderr }
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }
}
