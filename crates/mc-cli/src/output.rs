//! The files that commands write.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mc_formats::draws::Format;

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
    mc_formats::output::stream_whole(path, fill)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Checks that the file of an option has one of these extensions, or none, as a device has.
pub(crate) fn expect_extension(option: &str, path: &Path, extensions: &[&str]) -> Result<()> {
    let fits = |own: &OsStr| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension));
    ensure!(path.extension().is_none_or(fits), "{option} must end in .{}", extensions[0]);
    Ok(())
}

/// Checks, before any long work, that an output has a folder and would not replace the input.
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
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: there is no such folder",
        output.display()
    );
    Ok(())
}
