//! The arguments that name a file of graphs.

use std::path::PathBuf;

use anyhow::anyhow;
use clap::Args;
use mc_formats::ReadError;
use mc_formats::graph::{Fault, GraphFormat, NamedGraph};

use crate::layout::LayoutArguments;

#[derive(Args)]
pub(crate) struct GraphFile {
    /// The graph: DIMACS, graph6, Matrix Market or a list of edges, perhaps gzipped
    pub(crate) graph: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments<GraphFormat>,
    /// The first row of the edge list is a header, or counts the vertices
    #[arg(long)]
    header: bool,
    /// The first row of the edge list is part of the graph
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
}

impl GraphFile {
    pub(crate) fn read(&self) -> anyhow::Result<Vec<NamedGraph>> {
        let header = (self.header || self.no_header).then_some(self.header);
        mc_formats::read_graphs_with(&self.graph, &self.layout.get(), header).map_err(with_advice)
    }
}

fn with_advice(error: ReadError) -> anyhow::Error {
    let ReadError::Graph { error: at, .. } = &error else { return error.into() };
    match at.fault {
        Fault::Header(_) => anyhow!("{error}; add --header or --no-header"),
        Fault::Columns => anyhow!("{error}, or choose them with --columns"),
        _ => error.into(),
    }
}
