//! Where the sources are.

use std::path::PathBuf;

use anyhow::{Context, Result};

/// The root of the checkout that holds the current folder.
///
/// A path fixed at compile time would not do: cargo does not rebuild a checkout that was copied.
pub(crate) fn workspace() -> Result<PathBuf> {
    let current = std::env::current_dir()?;
    let root = current.ancestors().find(|folder| folder.join("xtask/Cargo.toml").is_file());
    root.map(PathBuf::from)
        .with_context(|| format!("{} is not inside a checkout of rapidmix", current.display()))
}
