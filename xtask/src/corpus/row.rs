//! What the tables of right answers have in common.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;

/// A row of a table.
pub(super) trait Row: DeserializeOwned {
    fn name(&self) -> String;

    fn is_readable(&self) -> bool {
        true
    }

    fn check(&self, folder: &Path) -> Result<()>;
}
