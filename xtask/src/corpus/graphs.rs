//! The rows of a `COUNTS.tsv` and of a `SHAPES.tsv`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mc_colorings::{BigUint, Count, CountMethod, Problem};
use mc_core::Accuracy;
use rapidmix_tests::{Graph, count_by};
use serde::Deserialize;

use super::row::Row;

#[derive(Deserialize)]
pub(super) struct CountRow {
    /// A file, or `petersen`, or a name such as `grid5x5`.
    graph: String,
    k: u32,
    colorings: String,
}

impl Row for CountRow {
    fn name(&self) -> String {
        format!("{}, k = {}", self.graph, self.k)
    }

    /// Checks the default method, and an estimate whose interval misses once in 10⁶ runs.
    fn check(&self, folder: &Path) -> Result<()> {
        let side =
            self.graph.strip_prefix("grid").and_then(|size| size.split_once('x')?.1.parse().ok());
        let problem = match (self.graph.as_str(), side) {
            ("petersen", _) => Graph::petersen().with_colors(self.k),
            (_, Some(side)) => Graph::grid(side).with_colors(self.k),
            (file, _) => {
                Problem::new(&mc_formats::read_graphs(&folder.join(file), None)?[0].graph, self.k)?
            }
        };
        let expected: BigUint = self.colorings.parse()?;
        let methods = if expected == BigUint::ZERO { 1 } else { 2 };
        for &method in &[CountMethod::Auto, CountMethod::Estimate][..methods] {
            match count_by(method, &problem, Accuracy::new(0.05, 1.0 - 1e-6)?, 0)? {
                Count::Within(found) => {
                    let truth =
                        Count::Exact(expected.clone()).estimate().context("no logarithm")?;
                    ensure!(
                        found.covers(truth.ln_value),
                        "ln count lies in {:?}",
                        found.ln_interval
                    );
                }
                found => {
                    ensure!(found.exact().as_ref() == Some(&expected), "the count is {found:?}")
                }
            }
        }
        Ok(())
    }
}

/// For a file of several graphs, a figure may be a range such as `0-10`.
#[derive(Deserialize)]
pub(super) struct ShapeRow {
    file: String,
    vertices: String,
    edges_without_loops: String,
    max_degree: String,
}

impl Row for ShapeRow {
    fn name(&self) -> String {
        self.file.clone()
    }

    fn check(&self, folder: &Path) -> Result<()> {
        let graphs = mc_formats::read_graphs(&folder.join(&self.file), None)?;
        let problems: Vec<Problem> =
            graphs.iter().map(|file| Problem::new(&file.graph, 1)).collect::<Result<_, _>>()?;
        let range = |figure: fn(&Problem) -> usize| {
            let mut ends: Vec<usize> = problems
                .iter()
                .map(figure)
                .min()
                .into_iter()
                .chain(problems.iter().map(figure).max())
                .collect();
            ends.dedup();
            ends.iter().map(usize::to_string).collect::<Vec<_>>().join("-")
        };
        let found = [Problem::vertices, Problem::edge_count, Problem::max_degree].map(range);
        ensure!(
            found.each_ref() == [&self.vertices, &self.edges_without_loops, &self.max_degree],
            "the shape is {found:?}"
        );
        Ok(())
    }
}
