//! From a path to text.

use std::fs::File;
use std::io::{self, Read};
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
    let file = File::open(path).map_err(failed)?;
    let (length, mut bytes) = (file.metadata().map_err(failed)?.len(), Vec::new());
    let source: Box<dyn Read> = match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => {
            Box::new(MultiGzDecoder::new(file))
        }
        _ => Box::new(file),
    };
    // Pipes and archives have no length until they are read.
    if length > MAX_FILE_BYTES
        || source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)? as u64
            > MAX_FILE_BYTES
    {
        return Err(ReadError::TooLarge(path.into()));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
