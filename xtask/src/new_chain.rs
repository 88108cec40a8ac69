//! `cargo xtask new-chain`: a new crate, registered with `verify`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mc_formats::output::write_whole;
use toml_edit::{DocumentMut, InlineTable, value};

/// The files of a new crate, in which `mc-template` and `mc_template` stand for its name.
const CRATE: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("../templates/Cargo.toml.in")),
    ("src/lib.rs", include_str!("../templates/lib.rs.in")),
    ("src/derangements.rs", include_str!("../templates/derangements.rs.in")),
    ("src/claims.rs", include_str!("../templates/claims.rs.in")),
    ("tests/conformance.rs", include_str!("../templates/conformance.rs.in")),
];

pub(crate) fn create(workspace: &Path, name: &str) -> Result<()> {
    let short = name.strip_prefix("mc-").unwrap_or(name);
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    ensure!(
        short.starts_with(|c: char| c.is_ascii_lowercase()) && short.split('-').all(is_word),
        "a name is lower-case words and digits joined by hyphens, such as `card-shuffle`, not `{name}`"
    );
    let (package, module) = (format!("mc-{short}"), format!("mc_{}", short.replace('-', "_")));
    let home = workspace.join("crates").join(&package);
    let claims = workspace.join(format!("xtask/src/claims/{module}.rs"));
    ensure!(!home.exists() && !claims.exists(), "{package} exists already");

    // Every edit is prepared before anything is written.
    let (manifest_path, register_path) =
        (workspace.join("xtask/Cargo.toml"), workspace.join("xtask/src/claims/mod.rs"));
    let mut manifest: DocumentMut = fs::read_to_string(&manifest_path)?.parse()?;
    manifest["dependencies"][&package] =
        value(InlineTable::from_iter([("path", format!("../crates/{package}"))]));
    let register = fs::read_to_string(&register_path)?;
    let listed =
        register.trim_end().strip_suffix('}').filter(|listed| listed.contains("\nregister! {"));
    let listed = listed.context("xtask/src/claims/mod.rs must end with its `register!` list")?;

    for (file, template) in CRATE {
        let path = home.join(file);
        path.parent().map(fs::create_dir_all).transpose()?;
        write_whole(
            &path,
            &template.replace("mc-template", &package).replace("mc_template", &module),
        )?;
    }
    write_whole(
        &claims,
        &format!("//! Claims of `{package}`.\n\npub(crate) use {module}::claims;\n"),
    )?;
    write_whole(&manifest_path, &manifest.to_string())?;
    write_whole(&register_path, &format!("{listed}    {module},\n}}\n"))?;
    println!(
        "Created crates/{package}. Try it:\n\n    cargo test -p {package}\n    cargo xtask verify {package}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_and_taken_names_are_refused() {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir_all(scratch.path().join("crates/mc-core")).unwrap();
        for name in ["", "Cards", "../up", "a--b", "a b", "9lives", "mc-"] {
            assert!(
                create(scratch.path(), name).unwrap_err().to_string().starts_with("a name is"),
                "{name}"
            );
        }
        assert_eq!(
            create(scratch.path(), "core").unwrap_err().to_string(),
            "mc-core exists already"
        );
    }
}
