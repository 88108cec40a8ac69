//! `docs/guarantees.md` keeps step with the register, and with the tests that it names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use mc_core::verify::Claim;

use super::{all, by_module};

fn workspace() -> PathBuf {
    crate::workspace().expect("tests run inside the checkout")
}

fn page() -> String {
    fs::read_to_string(workspace().join("docs/guarantees.md")).expect("the page is there")
}

fn names(claims: Vec<Claim>) -> BTreeSet<String> {
    let names: BTreeSet<String> = claims.iter().map(|claim| claim.name().into()).collect();
    assert_eq!(names.len(), claims.len(), "two claims share a name");
    names
}

/// The code in the last column of the tables: claims have a slash, and tests have none.
fn cited(is_claim: bool) -> BTreeSet<String> {
    let page = page();
    let tables = page.split("\n\n").filter(|table| table.contains("| Checked by |\n"));
    let cells = tables.flat_map(str::lines).filter_map(|row| row.rsplit('|').nth(1));
    let code = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    code.filter(|name| name.contains('/') == is_claim).map(String::from).collect()
}

fn sources(path: &Path) -> String {
    match path.read_dir() {
        Ok(_) if path.ends_with("target") => String::new(),
        Ok(entries) => entries.flatten().map(|entry| sources(&entry.path())).collect(),
        Err(_) if path.extension() == Some("rs".as_ref()) => {
            fs::read_to_string(path).expect("it is text")
        }
        Err(_) => String::new(),
    }
}

#[test]
fn the_page_cites_every_claim_and_no_other() {
    // The modules that `new-chain` writes are their authors' to document.
    let own = by_module().into_iter().filter(|(module, _)| !module.starts_with("mc_"));
    let (own, cited) = (names(own.flat_map(|(_, claims)| claims).collect()), cited(true));
    assert_eq!(&own - &cited, BTreeSet::new(), "these claims are missing from the page");
    assert_eq!(&cited - &names(all()), BTreeSet::new(), "these claims are not registered");
}

#[test]
fn the_tests_that_the_page_cites_exist() {
    let sources = ["crates", "tests"].map(|folder| sources(&workspace().join(folder))).concat();
    let tests = cited(false);
    assert!(!tests.is_empty());
    for test in tests {
        assert!(sources.contains(&format!("fn {test}(")), "there is no test {test}");
    }
}
