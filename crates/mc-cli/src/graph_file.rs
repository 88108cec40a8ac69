//! The arguments that name a file of graphs.

use std::path::PathBuf;

use anyhow::anyhow;
use clap::Args;
use mc_formats::ReadError;
use mc_formats::graph::{Fault, NamedGraph};

#[derive(Args)]
pub(crate) struct GraphFile {
    /// The graph: DIMACS, graph6, Matrix Market or a list of edges, perhaps gzipped
    pub(crate) graph: PathBuf,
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
        mc_formats::read_graphs(&self.graph, header).map_err(|error| match &error {
            ReadError::Graph { error: at, .. } if matches!(at.fault, Fault::Header(_)) => {
                anyhow!("{error}; add --header or --no-header")
            }
            _ => error.into(),
        })
    }
}
