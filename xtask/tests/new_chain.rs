//! `cargo xtask new-chain`, followed through in a scratch copy of the workspace.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use tempfile::TempDir;

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    from.read_dir()?.try_for_each(|entry| {
        entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
    })
}

/// A copy of the workspace. Cargo runs this test in the folder `xtask`.
fn checkout() -> io::Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    for part in ["Cargo.toml", "Cargo.lock", "crates", "tests", "xtask"] {
        copy(&Path::new("..").join(part), &scratch.path().join(part))?;
    }
    Ok(scratch)
}

/// Adds the lines of the manual's `diff` blocks, each after the line that the block names with `@`.
fn follow_the_manual(checkout: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let manual = fs::read_to_string("../docs/extending.md")?;
    let blocks = manual.split("```").filter_map(|block| block.strip_prefix("diff\n"));
    for change in blocks.flat_map(|block| block.split("--- ").skip(1)) {
        let (file, additions) = change.split_once("\n@ ").ok_or("a change has no place")?;
        let mut text = fs::read_to_string(checkout.join(file))?;
        for addition in additions.split("\n@ ") {
            let (place, lines) = addition.split_once('\n').ok_or("a change has no lines")?;
            let end = text.find(place).ok_or(format!("{file} lacks `{place}`"))? + place.len();
            let lines: String = lines.lines().map(|line| format!("\n{}", &line[1..])).collect();
            text.insert_str(end, &lines);
        }
        fs::write(checkout.join(file), text)?;
    }
    Ok(())
}

/// The folder of the build that this test is part of, such as `target/debug`.
fn built() -> io::Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).ok_or(io::ErrorKind::NotFound)?.into())
}

#[test]
fn a_copied_checkout_gets_the_chain_and_the_original_does_not() -> io::Result<()> {
    let xtask = built()?.join("xtask");
    let run_in = |folder: &Path| {
        Command::new(&xtask).args(["new-chain", "copied-shuffle"]).current_dir(folder).output()
    };
    let scratch = checkout()?;
    assert!(run_in(&scratch.path().join("crates"))?.status.success());
    assert!(scratch.path().join("crates/mc-copied-shuffle/src/lib.rs").exists());

    let elsewhere = run_in(tempfile::tempdir()?.path())?;
    assert!(String::from_utf8_lossy(&elsewhere.stderr).contains("is not inside a checkout"));
    assert!(!Path::new("../crates/mc-copied-shuffle").exists());
    Ok(())
}

#[test]
fn a_new_chain_builds_and_verifies_until_it_is_broken() -> Result<(), Box<dyn std::error::Error>> {
    let scratch = checkout()?;
    let target = built()?.with_file_name("tmp").join("new-chain");
    let program = env::var("CARGO")?;
    // Unoptimised code builds fastest, and the one small claim does not need more.
    let cargo = |arguments: &str| -> io::Result<(bool, String)> {
        let mut command = Command::new(&program);
        command.current_dir(&scratch).args(["--offline", "--quiet"]).args(arguments.split(' '));
        command.env("CARGO_TARGET_DIR", &target);
        let output = command
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
            .env("CARGO_INCREMENTAL", "0")
            .output()?;
        Ok((
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        ))
    };
    for (arguments, expected) in [
        ("run -p xtask -- new-chain card-shuffle", "Created"),
        ("test -p mc-card-shuffle -p xtask --test conformance", "1 passed"),
        ("test -p mc-card-shuffle --doc", "1 passed"),
        ("run -p xtask -- verify card-shuffle", "1 passed, 0 failed"),
    ] {
        let (succeeded, printed) = cargo(arguments)?;
        assert!(
            succeeded && printed.contains(expected) && !printed.contains("warning"),
            "{printed}"
        );
    }

    follow_the_manual(scratch.path())?;
    let (succeeded, printed) = cargo("build -p mc-cli -p mc-python -p xtask")?;
    assert!(succeeded && !printed.contains("warning"), "{printed}");
    let mut decks = Command::new(target.join("debug/rapidmix"));
    let decks =
        decks.args("decks 10 --error 0.02 --confidence 0.999999 --seed 1 --json".split(' '));
    let found: serde_json::Value = serde_json::from_slice(&decks.output()?.stdout)?;
    let ln_count = found["ln_count"].as_f64().ok_or("no count")?;
    assert!((ln_count - 1_334_961_f64.ln()).abs() < 0.02, "{found}");

    let source = scratch.path().join("crates/mc-card-shuffle/src/lib.rs");
    fs::write(&source, fs::read_to_string(&source)?.replace("rotate_right", "rotate_left"))?;
    let (succeeded, printed) = cargo("run -p xtask -- verify card-shuffle")?;
    assert!(!succeeded && printed.contains("FAIL steps against declared transitions"), "{printed}");
    Ok(())
}
