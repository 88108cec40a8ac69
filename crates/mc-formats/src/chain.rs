//! From a matrix file to a finite chain.

use std::path::Path;

use mc_core::finite::{FiniteChain, MatrixError};

use crate::matrix::{self, Fault, Matrix, MatrixFormat};
use crate::text::quoted;
use crate::{AtLine, Layout, ReadError, read_text};

/// Where the numbers in a file are, and what they mean.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChainOptions {
    /// The format and the columns.
    pub layout: Layout<MatrixFormat>,
    /// Each column, not each row, lists the ways out of a state.
    pub transpose: bool,
    /// They are weights or counts, to be divided by their sums. A pattern file always is.
    pub normalize: bool,
}

/// A chain, and the names of its states if the file has any.
#[derive(Clone, Debug)]
pub struct LabelledChain {
    /// The chain.
    pub chain: FiniteChain,
    /// The name of each state.
    pub labels: Option<Vec<String>>,
}

/// Reads the chain whose transition [`matrix`] is in a file.
pub fn read_chain(path: &Path, options: ChainOptions) -> Result<LabelledChain, ReadError> {
    let parsed = matrix::parse_with(&read_text(path)?, &options.layout)
        .map_err(|error| ReadError::Matrix { path: path.into(), error })?;
    let Matrix { size, mut entries, labels, lines, is_pattern } = parsed;
    if options.transpose {
        entries.iter_mut().for_each(|(i, j, _)| std::mem::swap(i, j));
    }
    let build = if options.normalize || is_pattern {
        FiniteChain::from_weights
    } else {
        FiniteChain::from_triplets
    };
    let chain = build(size, &entries).map_err(|error| {
        let row = match error {
            MatrixError::Entry { row, column, .. } => {
                Some(if options.transpose { column } else { row })
            }
            MatrixError::RowSum { row, .. } if !options.transpose => Some(row),
            _ => None,
        };
        if let MatrixError::RowSum { row, sum: 0.0 } = error
            && let Some((labels, lines)) = labels.as_ref().zip(lines.as_ref())
            && !options.transpose
        {
            let error = AtLine::new(lines[row], Fault::NoTransitions(quoted(&labels[row])));
            return ReadError::Matrix { path: path.into(), error };
        }
        ReadError::Chain {
            path: path.into(),
            line: row.zip(lines).map(|(row, lines)| lines[row]),
            error,
        }
    })?;
    Ok(LabelledChain { chain, labels })
}
