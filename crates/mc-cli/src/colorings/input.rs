//! The graph and the colours that both commands take.

use std::fmt;

use anyhow::Context;
use clap::Args;
use mc_colorings::{Obstacle, Problem};
use mc_formats::graph::{NamedGraph, Names};
use serde::Serialize;

use crate::graph_file::GraphFile;

#[derive(Args)]
pub(super) struct Input {
    #[command(flatten)]
    pub(super) file: GraphFile,
    /// The number of colours
    #[arg(
        short,
        long = "colors",
        alias = "colours",
        value_name = "K",
        allow_negative_numbers = true
    )]
    k: u32,
    /// Drop edges that join a vertex to itself, which otherwise leave no colouring
    #[arg(long)]
    ignore_loops: bool,
    /// The memory for exact counts; an estimate takes up to a quarter of it on each thread
    #[arg(long, value_name = "MiB", default_value_t = mc_colorings::DEFAULT_MEMORY >> 20)]
    memory: usize,
}

impl Input {
    pub(super) fn read(&self) -> anyhow::Result<Vec<(Problem, Shape)>> {
        let convert = |NamedGraph { graph, names, lists }: NamedGraph| {
            let mut problem = Problem::new(&graph, self.k)?;
            let lists_cut =
                lists.iter().flat_map(|(_, colors)| colors).any(|&color| color >= self.k);
            for (vertex, colors) in lists {
                problem = problem
                    .with_list(vertex, colors.into_iter().filter(|&color| color < self.k))?;
            }
            let shape = Shape {
                vertices: problem.vertices(),
                edges: problem.edge_count(),
                max_degree: problem.max_degree(),
                colors: self.k,
                lists_cut,
                names,
            };
            anyhow::Ok((if self.ignore_loops { problem.without_loops() } else { problem }, shape))
        };
        self.file
            .read()?
            .into_iter()
            .map(convert)
            .collect::<Result<_, _>>()
            .with_context(|| self.file.graph.display().to_string())
    }

    pub(super) fn bytes(&self) -> usize {
        self.memory.saturating_mul(1 << 20)
    }
}

/// What was read, so that a reader can see that it is the graph they meant.
#[derive(Serialize)]
pub(super) struct Shape {
    pub(super) vertices: usize,
    edges: usize,
    max_degree: usize,
    colors: u32,
    /// Whether some list had colours past k.
    #[serde(skip)]
    lists_cut: bool,
    #[serde(skip)]
    pub(super) names: Names,
}

impl Shape {
    /// The obstacle, in the names of the file.
    pub(super) fn explain(&self, obstacle: Obstacle) -> String {
        let advice =
            if matches!(obstacle, Obstacle::Loop(_)) { "; --ignore-loops drops loops" } else { "" };
        obstacle.describe(|vertex| self.names.get(vertex).escape_debug().to_string()) + advice
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vertices, edges, max_degree, colors, .. } = self;
        writeln!(f, "graph      n = {vertices}, m = {edges}, Δ = {max_degree}, k = {colors}")?;
        if self.lists_cut {
            writeln!(
                f,
                "note       the lists have colours past the first {colors}, which were left out"
            )?;
        }
        Ok(())
    }
}
