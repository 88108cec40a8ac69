//! Readers for the files that rapidmix users bring.
//!
//! Each format is a module behind a feature of the same name. Its parser takes text, and
//! [`read_model`], [`read_chain`] and [`read_graphs`] take a path. The contents of a file tell its format,
//! unless a [`Layout`] settles that.
//!
//! ```
//! let triangle = mc_formats::ine::parse("begin 3 3 integer  0 1 0  0 0 1  1 -1 -1 end")?;
//! assert_eq!(triangle.body.variables(), 2);
//! # Ok::<(), mc_formats::ine::IneError>(())
//! ```

#[cfg(feature = "chain")]
mod chain;
#[cfg(feature = "draws")]
pub mod draws;
#[cfg(feature = "expander")]
pub mod expander;
mod file;
#[cfg(feature = "graph")]
pub mod graph;
#[cfg(feature = "ine")]
pub mod ine;
#[cfg(feature = "matrix")]
mod layout;
#[cfg(feature = "matrix")]
pub mod matrix;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "output")]
pub mod output;
#[cfg(feature = "matrix")]
mod records;
#[cfg(any(feature = "ine", feature = "matrix"))]
mod text;

#[cfg(feature = "chain")]
pub use chain::{ChainOptions, LabelledChain, read_chain};
pub use file::{MAX_FILE_BYTES, ReadError, read_text};
#[cfg(feature = "matrix")]
pub use layout::{Column, Columns, Format, Layout, LayoutFault};
#[cfg(feature = "model")]
use mc_volume::{Digits, mc_core::Observer};
#[cfg(any(feature = "ine", feature = "matrix"))]
pub use text::AtLine;

/// Reads the graphs in a file, as [`graph::parse`] does.
#[cfg(feature = "graph")]
pub fn read_graphs(
    path: &std::path::Path,
    header: Option<bool>,
) -> Result<Vec<graph::NamedGraph>, ReadError> {
    read_graphs_with(path, &Layout::default(), header)
}

/// Reads the graphs in a file, as [`graph::parse_with`] does.
#[cfg(feature = "graph")]
pub fn read_graphs_with(
    path: &std::path::Path,
    layout: &Layout<graph::GraphFormat>,
    header: Option<bool>,
) -> Result<Vec<graph::NamedGraph>, ReadError> {
    graph::parse_with(&read_text(path)?, layout, header)
        .map_err(|error| ReadError::Graph { path: path.into(), error })
}

/// Reads the convex body in a file, as [`model::parse`] does.
#[cfg(feature = "model")]
pub fn read_model(path: &std::path::Path) -> Result<model::Model, ReadError> {
    read_model_with(path, &Layout::default(), Digits::Auto, &())
}

/// Reads the convex body in a file, as [`model::parse_with`] does.
#[cfg(feature = "model")]
pub fn read_model_with(
    path: &std::path::Path,
    layout: &Layout<model::ModelFormat>,
    digits: Digits,
    observer: &dyn Observer,
) -> Result<model::Model, ReadError> {
    model::parse_with(&read_text(path)?, layout, digits, observer)
        .map_err(|error| ReadError::Model { path: path.into(), error })
}
