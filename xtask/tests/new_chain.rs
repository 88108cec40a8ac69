//! `cargo xtask new-chain`, followed through in a scratch copy of the workspace.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    from.read_dir()?.try_for_each(|entry| {
        entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
    })
}

#[test]
fn a_new_chain_builds_and_verifies_until_it_is_broken() -> Result<(), Box<dyn std::error::Error>> {
    let (workspace, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), tempfile::tempdir()?);
    for part in ["Cargo.toml", "Cargo.lock", "crates", "tests", "xtask"] {
        copy(&workspace.join(part), &scratch.path().join(part))?;
    }
    // Unoptimised code builds fastest, and the one small claim does not need more.
    let cargo = |arguments: &str| -> io::Result<(bool, String)> {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(&scratch).args(["--offline", "--quiet"]).args(arguments.split(' '));
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-chain"));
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
        ("run -p xtask -- new-chain scratch-shuffle", "Created"),
        ("test -p mc-scratch-shuffle -p xtask --test conformance", "1 passed"),
        ("run -p xtask -- verify scratch-shuffle", "1 passed, 0 failed"),
    ] {
        let (succeeded, printed) = cargo(arguments)?;
        assert!(
            succeeded && printed.contains(expected) && !printed.contains("warning"),
            "{printed}"
        );
    }

    let source = scratch.path().join("crates/mc-scratch-shuffle/src/lib.rs");
    fs::write(&source, fs::read_to_string(&source)?.replace("rotate_right", "rotate_left"))?;
    let (succeeded, printed) = cargo("run -p xtask -- verify scratch-shuffle")?;
    assert!(!succeeded && printed.contains("FAIL steps against declared transitions"), "{printed}");
    Ok(())
}
