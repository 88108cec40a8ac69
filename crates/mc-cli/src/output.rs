//! The files that commands write.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use mc_formats::draws::Format;
use mc_formats::output::Destination;

static CARRIES_DATA: AtomicBool = AtomicBool::new(false);

/// Whether an option has claimed standard output, so that the summary must keep out of it.
pub(crate) fn stdout_carries_data() -> bool {
    CARRIES_DATA.load(Ordering::Relaxed)
}

/// The file that `--out` names for draws, and its format.
pub(crate) fn draws_file(out: Option<&Path>) -> Result<Option<(&Path, Format)>> {
    out.map(|path| Ok((path, Format::of(path).context("--out must end in .csv or .npy")?)))
        .transpose()
}

pub(crate) fn write_whole(path: &Path, contents: &str) -> Result<()> {
    stream_whole(path, |output| Ok(output.write_all(contents.as_bytes())?))
}

/// Writes a file whole or not at all, and names it in any error.
pub(crate) fn stream_whole(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    mc_formats::output::stream_whole(path, fill).with_context(|| cannot_write(path))
}

/// The same, for a writer that seeks.
pub(crate) fn assemble_whole(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    mc_formats::output::assemble_whole(path, fill).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Checks that the file of an option has one of these extensions, or none, as `-` and devices have.
pub(crate) fn expect_extension(option: &str, path: &Path, extensions: &[&str]) -> Result<()> {
    let fits = |own: &OsStr| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension));
    ensure!(path.extension().is_none_or(fits), "{option} must end in .{}", extensions[0]);
    Ok(())
}

/// Checks, before any long work, that an output has a folder and would not replace the input. It
/// claims standard output if it leads there.
pub(crate) fn expect_writable(output: &Path, input: Option<&Path>) -> Result<()> {
    let is_same = |input: &Path| {
        output
            .canonicalize()
            .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output))
    };
    ensure!(
        !input.is_some_and(is_same),
        "{} is the input, and would be overwritten",
        output.display()
    );
    if Destination::of(output).with_context(|| cannot_write(output))? == Destination::StandardOutput
    {
        CARRIES_DATA.store(true, Ordering::Relaxed);
    }
    Ok(())
}

/// Checks that one output would not replace another, or run into it.
pub(crate) fn expect_apart(one: &Path, other: &Path) -> Result<()> {
    let destination = Destination::of(one)?;
    ensure!(
        destination == Destination::Stream || destination != Destination::of(other)?,
        "{} and {} lead to the same place",
        one.display(),
        other.display()
    );
    Ok(())
}
