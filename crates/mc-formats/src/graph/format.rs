//! Telling the format of a file of graphs, and handing it to its parser.

use super::{Fault, GraphFileError, NamedGraph, adjacency, dimacs, edge_list, graph6};
use crate::layout::{Format, Layout};
use crate::matrix::{self, MatrixFormat};

/// The formats of graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    /// DIMACS `.col` and `.clq`.
    Dimacs,
    /// graph6, with a graph on each line.
    Graph6,
    /// An adjacency matrix in Matrix Market.
    Market,
    /// A list of edges, one to a row.
    Edges,
    /// An adjacency matrix as a square table.
    Table,
}

impl Format for GraphFormat {
    const ALL: &[Self] = &[Self::Dimacs, Self::Graph6, Self::Market, Self::Edges, Self::Table];

    fn name(self) -> &'static str {
        match self {
            Self::Dimacs => "dimacs",
            Self::Graph6 => "graph6",
            Self::Market => "mtx",
            Self::Edges => "edges",
            Self::Table => "table",
        }
    }

    fn has_columns(self) -> bool {
        matches!(self, Self::Edges | Self::Table)
    }
}

/// Parses a file, whose contents tell its format. Only graph6 holds more than one graph.
///
/// `header` says whether an edge list starts with a header. It is needed only after [`Fault::Header`].
pub fn parse(text: &str, header: Option<bool>) -> Result<Vec<NamedGraph>, GraphFileError> {
    parse_with(text, &Layout::default(), header)
}

/// The same, with the format or the columns settled. Columns alone are the ends in a list of edges.
pub fn parse_with(
    text: &str,
    layout: &Layout<GraphFormat>,
    header: Option<bool>,
) -> Result<Vec<NamedGraph>, GraphFileError> {
    let text = text.trim_start_matches('\u{feff}');
    let format = layout.format_or(|| judge(text)).map_err(|fault| Fault::Layout(fault).at(1))?;
    let from_matrix = |format| {
        let layout = Layout { format: Some(format), columns: layout.columns.clone() };
        let matrix = matrix::parse_with(text, &layout).map_err(|error| error.map(Fault::Matrix));
        adjacency::from_matrix(matrix?)
    };
    let edges = || edge_list::parse(text, layout.columns.as_ref(), header);
    let graph = match format {
        GraphFormat::Graph6 => return graph6::parse(text),
        GraphFormat::Dimacs => dimacs::parse(text),
        GraphFormat::Market => from_matrix(MatrixFormat::Market),
        GraphFormat::Table => from_matrix(MatrixFormat::Table),
        GraphFormat::Edges if layout.format.is_some() => edges(),
        GraphFormat::Edges => match foreign_format(text) {
            Some(foreign) => Err(Fault::Unsupported(foreign).at(1)),
            None if layout.columns.is_some() => edges(),
            None => match adjacency::from_table(text) {
                Ok(Some(matrix)) => adjacency::from_matrix(matrix),
                Ok(None) => edges(),
                Err(bad_cell) => edges().or(Err(bad_cell)),
            },
        },
    };
    Ok(vec![graph?])
}

/// Any table passes for edges here, since only parsing it tells an adjacency matrix from a list.
fn judge(text: &str) -> GraphFormat {
    if matrix::is_market(text) {
        GraphFormat::Market
    } else if graph6::recognises(text) {
        GraphFormat::Graph6
    } else if dimacs::recognises(text) {
        GraphFormat::Dimacs
    } else {
        GraphFormat::Edges
    }
}

/// Formats that might otherwise pass for a list of edges.
fn foreign_format(text: &str) -> Option<&'static str> {
    let start: String = text.trim_start().chars().take(200).collect::<String>().to_lowercase();
    let begins = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
    [
        (begins(&["<?xml", "<graphml", "<gexf"]), "XML"),
        (begins(&["{", "["]), "JSON"),
        (
            begins(&["#"]) && text.lines().nth(1).is_some_and(|line| line.starts_with("# GMT ")),
            "a networkx adjacency list",
        ),
        (begins(&["*vertices", "*network"]), "a Pajek file"),
        (
            begins(&["graph", "digraph", "strict ", "creator "])
                && start.contains(['{', '['])
                && !start.contains("{}"),
            "DOT or GML",
        ),
        (begins(&[">>sparse6<<", ">>digraph6<<", ":", "&"]), "sparse6 or digraph6"),
    ]
    .into_iter()
    .find_map(|(applies, format)| applies.then_some(format))
}
