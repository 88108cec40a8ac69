//! Files that appear whole or not at all, and streams that are written to and never replaced.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The path is `-`, or another name for what standard output is open on.
    StandardOutput,
    /// It is a name for what standard error is open on.
    StandardError,
    /// A device, a pipe or an open descriptor, which takes bytes after those it has.
    Stream,
    /// A file to make or replace, at the end of any links.
    File(PathBuf),
}

impl Destination {
    /// Follows links, whether or not the last leads to anything.
    pub fn of(path: &Path) -> io::Result<Self> {
        if path.as_os_str() == "-" || is_open_on(io::stdout(), path) {
            return Ok(Self::StandardOutput);
        } else if is_open_on(io::stderr(), path) {
            return Ok(Self::StandardError);
        } else if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Ok(Self::Stream);
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let folder = path.parent().unwrap_or(&path).canonicalize().map_err(|error| {
                let is_missing = error.kind() == io::ErrorKind::NotFound;
                if is_missing {
                    io::Error::new(error.kind(), "there is no such folder")
                } else {
                    error
                }
            })?;
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
            {
                return Ok(Self::Stream);
            }
            match path.read_link() {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

/// Writes a file, leaving any old one as it was if that fails. A link stays a link. `-` is standard
/// output, and other streams are written to as well: see [`Destination`].
pub fn write_whole(path: &Path, contents: &str) -> io::Result<()> {
    stream_whole(path, |output| output.write_all(contents.as_bytes()))
}

/// The same, for contents that come a little at a time and in order.
pub fn stream_whole<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let stream = match Destination::of(path)? {
        Destination::StandardOutput => duplicate(io::stdout())?,
        Destination::StandardError => duplicate(io::stderr())?,
        Destination::Stream => File::options().append(true).open(path)?,
        Destination::File(path) => {
            let file = AtomicWriteFile::open(path)?;
            buffered(file.as_file(), fill)?;
            return Ok(file.commit()?);
        }
    };
    buffered(&stream, fill)
}

/// The same, for a writer that seeks. A stream cannot, so it gets the contents from a temporary file.
pub fn assemble_whole<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    if matches!(Destination::of(path)?, Destination::File(_)) {
        return stream_whole(path, fill);
    }
    let mut spool = tempfile::tempfile()?;
    buffered(&spool, fill)?;
    spool.rewind()?;
    Ok(stream_whole(path, |output| io::copy(&mut spool, output).map(drop))?)
}

fn buffered<E: From<io::Error>>(
    file: &File,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<(), E>,
) -> Result<(), E> {
    let mut output = BufWriter::with_capacity(1 << 16, file);
    fill(&mut output)?;
    Ok(output.flush()?)
}

/// A handle that shares the position of a standard stream, as one that is opened anew would not.
#[cfg(unix)]
fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// A terminal or the null device does not count, since nothing is kept there.
#[cfg(unix)]
fn is_open_on(stream: impl std::os::fd::AsFd, path: &Path) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    let open = duplicate(stream).and_then(|file| file.metadata());
    open.ok().zip(path.metadata().ok()).is_some_and(|(open, named)| {
        (open.dev(), open.ino()) == (named.dev(), named.ino()) && !open.file_type().is_char_device()
    })
}

#[cfg(windows)]
fn is_open_on<S>(_: S, _: &Path) -> bool {
    false
}
