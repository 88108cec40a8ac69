//! Seeded outputs of each command, so that a changed random stream is a decision.
//!
//! The digits depend on the vector instructions and the caches of the processor. Valgrind shows every
//! program the same AVX2 processor, so the commands run under it. After a deliberate change, record the
//! new outputs with `RECORD_PINS=1 cargo test --workspace --test pins -- --ignored`.

#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, as tests do")]

use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

const BINARY: &str = env!("CARGO_BIN_EXE_rapidmix-under-test");
const PINS: &str = "data/pins.txt";

/// The command of a pin, and what it prints now.
fn rerun(pin: &str) -> String {
    let command = pin.lines().next().unwrap();
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=none", "--quiet", BINARY]).args(command.split(' '));
    let output = valgrind.args(["--seed", "1", "--threads", "1"]).output().unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
    format!("{command}\n{}", String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs valgrind, on a processor with AVX2"]
fn seeded_outputs_are_those_that_were_recorded() {
    let recorded = fs::read_to_string(PINS).unwrap();
    let pins: Vec<&str> = recorded.split("$ ").skip(1).collect();
    let outputs: Vec<String> = pins.par_iter().map(|pin| rerun(pin)).collect();
    if env::var_os("RECORD_PINS").is_some() {
        fs::write(PINS, format!("$ {}", outputs.join("$ "))).unwrap();
        return;
    }
    assert!(pins.len() > 10);
    let changed = pins.iter().zip(&outputs).filter(|(pin, output)| pin != output);
    let changes: String = changed.map(|(pin, output)| format!("\nwas {pin}now {output}")).collect();
    assert!(changes.is_empty(), "{changes}");
}
