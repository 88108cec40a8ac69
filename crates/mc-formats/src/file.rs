//! From a path to text.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

/// The largest file that is read: 1 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Why a file cannot be read. The message starts with its path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system refused.
    #[error("{}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// It is past [`MAX_FILE_BYTES`].
    #[error("{}: the file is larger than the limit of 1 GiB", .0.display())]
    TooLarge(PathBuf),
    /// It holds nothing but spaces.
    #[error("{}: the file is empty", .0.display())]
    Empty(PathBuf),
    /// It holds a zero byte, as workbooks, arrays and archives do.
    #[error("{}: this is a binary file; save it as text in UTF-8, or end its name in .gz if it is gzipped", .0.display())]
    Binary(PathBuf),
    /// It holds no valid body.
    #[cfg(feature = "model")]
    #[error("{}: {error}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// The line and the cause.
        error: crate::model::ModelError,
    },
    /// It holds no valid graph.
    #[cfg(feature = "graph")]
    #[error("{}: {error}", path.display())]
    Graph {
        /// The file.
        path: PathBuf,
        /// The line and the cause.
        error: crate::graph::GraphFileError,
    },
    /// It holds no valid matrix.
    #[cfg(feature = "chain")]
    #[error("{}: {error}", path.display())]
    Matrix {
        /// The file.
        path: PathBuf,
        /// The line and the cause.
        error: crate::matrix::MatrixFileError,
    },
    /// Its matrix is not that of a chain.
    #[cfg(feature = "chain")]
    #[error("{}: {}{error}", path.display(), line.map_or(String::new(), |line| format!("line {line}: ")))]
    Chain {
        /// The file.
        path: PathBuf,
        /// The line, if the fault lies in one.
        line: Option<usize>,
        /// The cause.
        error: mc_core::finite::MatrixError,
    },
}

/// Reads a file as UTF-8, or as UTF-16 if it starts with that byte-order mark. A name that ends in
/// `.gz` is unpacked, and the limit then holds for the result.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let failed = |error| ReadError::Io { path: path.into(), error };
    let mut file = File::open(path).map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let within_limit = |length: u64| {
        (length <= MAX_FILE_BYTES).then_some(length).ok_or(ReadError::TooLarge(path.into()))
    };
    let mut length = within_limit(metadata.len())?;
    // An archive is measured before it is kept, so that refusing one takes no memory.
    if is_packed && metadata.is_file() {
        length = within_limit(copy(&file, true, &mut io::sink()).map_err(failed)?)?;
        file.rewind().map_err(failed)?;
    }
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe has no length until it is read.
    within_limit(copy(&file, is_packed, &mut bytes).map_err(failed)?)?;
    match encoding_rs::UTF_8.decode(&bytes).0 {
        text if text.trim_start().is_empty() => Err(ReadError::Empty(path.into())),
        text if text.contains('\0') => Err(ReadError::Binary(path.into())),
        text => Ok(text.into_owned()),
    }
}

/// Stops one byte past the limit.
fn copy(file: &File, is_packed: bool, output: &mut impl Write) -> io::Result<u64> {
    let source: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    io::copy(&mut source.take(MAX_FILE_BYTES + 1), output)
}
