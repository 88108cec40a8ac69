//! `cargo xtask corpus`: files against their tables of right answers.

mod graphs;
mod row;
mod volumes;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use row::Row;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

pub(crate) fn check(folder: &Path) -> Result<()> {
    let mut folders = vec![folder.to_path_buf()];
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        folders.push(entry?.path());
    }
    folders.sort();
    let mut tally = Tally::default();
    for folder in &folders {
        tally.check::<volumes::Expected>(folder, "EXPECTED.tsv")?;
        tally.check::<graphs::ShapeRow>(folder, "SHAPES.tsv")?;
        tally.check::<graphs::CountRow>(folder, "COUNTS.tsv")?;
    }
    let Tally { passed, failed, skipped } = tally;
    println!("{passed} passed, {failed} failed, {skipped} skipped");
    ensure!(passed + failed > 0, "no table in {} lists a file that can be read", folder.display());
    ensure!(failed == 0, "some files gave wrong answers");
    Ok(())
}

impl Tally {
    fn check<R: Row>(&mut self, folder: &Path, table: &str) -> Result<()> {
        let path = folder.join(table);
        if !path.is_file() {
            return Ok(());
        }
        let mut table = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .quoting(false)
            .flexible(true)
            .from_path(&path)?;
        for row in table.deserialize() {
            let row: R = row.with_context(|| path.display().to_string())?;
            let (verdict, count) = match row.is_readable().then(|| row.check(folder)) {
                Some(Ok(())) => ("ok".into(), &mut self.passed),
                Some(Err(error)) => (format!("FAILED: {error:#}"), &mut self.failed),
                None => ("skipped: the row is not about a body".into(), &mut self.skipped),
            };
            println!("{:<36} {verdict}", row.name());
            *count += 1;
        }
        Ok(())
    }
}
