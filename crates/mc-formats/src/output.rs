//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// Writes a file, leaving any old one as it was if that fails.
pub fn write_whole(path: &Path, contents: &str) -> io::Result<()> {
    stream_whole(path, |output| output.write_all(contents.as_bytes()))
}

/// The same, for contents that come a little at a time.
pub fn stream_whole<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let buffered = |file: &File| {
        let mut output = BufWriter::with_capacity(1 << 16, file);
        fill(&mut output)?;
        Ok(output.flush()?)
    };
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return buffered(&File::create(path)?);
    }
    // A link is written through, and stays a link.
    let file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    buffered(file.as_file())?;
    Ok(file.commit()?)
}
