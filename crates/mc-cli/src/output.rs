//! Files that appear whole or not at all.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use atomic_write_file::AtomicWriteFile;

/// Writes a file, leaving any old one as it was if that fails.
pub fn write_whole(path: &Path, contents: &str) -> anyhow::Result<()> {
    let write = || {
        // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, contents);
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents.as_bytes())?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
