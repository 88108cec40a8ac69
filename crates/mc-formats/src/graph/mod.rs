//! Graphs, from DIMACS, graph6, Matrix Market, edge lists and adjacency tables.
//!
//! Loops and repeated edges are kept, and directions are dropped.
//!
//! ```
//! let graphs = mc_formats::graph::parse("Friends\nfrom;to\nAda;Émile\nÉmile;Kurt\n", None)?;
//! assert_eq!((graphs[0].graph.edge_count(), &*graphs[0].names.get(1)), (2, "Émile"));
//! # Ok::<(), mc_formats::graph::GraphFileError>(())
//! ```

mod adjacency;
mod dimacs;
mod edge_list;
mod format;
mod graph6;
mod heading;
mod names;
mod remarks;

pub use format::{GraphFormat, parse, parse_with};
pub use names::Names;
use petgraph::graph::UnGraph;

use crate::layout::LayoutFault;
use crate::matrix;

/// The most vertices in a file.
pub const MAX_VERTICES: usize = 20_000_000;
/// The most edges in a graph6 file, which packs six in a byte.
pub const MAX_GRAPH6_EDGES: usize = 200_000_000;

/// A graph as a file gave it.
#[derive(Clone, Debug)]
pub struct NamedGraph {
    /// The weight of an edge is the number of times that it counts. It is 1 unless the file is a
    /// matrix. A loop counts at both of its ends, so it weighs half of its entry on the diagonal.
    pub graph: UnGraph<(), f64>,
    /// What the file calls each vertex.
    pub names: Names,
    /// The colour lists of a DIMACS file. Vertices and colours count from 0 here.
    pub lists: Vec<(usize, Vec<u32>)>,
}

impl NamedGraph {
    /// Keeps each edge once if all are listed from both of their ends, as in many files of undirected
    /// graphs. Returns whether they were.
    pub fn merge_directions(&mut self) -> bool {
        let mut forward = Vec::new();
        let mut backward = Vec::new();
        for edge in self.graph.raw_edges().iter().filter(|edge| edge.source() != edge.target()) {
            let (from, to, weight) = (edge.source(), edge.target(), edge.weight.to_bits());
            if from < to {
                forward.push((from, to, weight))
            } else {
                backward.push((to, from, weight))
            }
        }
        let is_mirrored = !forward.is_empty() && forward.len() == backward.len() && {
            forward.sort_unstable();
            backward.sort_unstable();
            forward == backward
        };
        if is_mirrored {
            let edges = self.graph.raw_edges().to_vec();
            self.graph.clear_edges();
            // A loop may be listed once or twice.
            let mut is_open = vec![false; self.graph.node_count()];
            for edge in edges.iter().filter(|edge| edge.source() <= edge.target()) {
                let is_open = &mut is_open[edge.source().index()];
                *is_open ^= edge.source() == edge.target();
                if edge.source() != edge.target() || *is_open {
                    self.graph.add_edge(edge.source(), edge.target(), edge.weight);
                }
            }
        }
        is_mirrored
    }

    fn new(
        vertices: usize,
        edges: impl ExactSizeIterator<Item = (u32, u32, f64)>,
        names: Names,
    ) -> Self {
        let mut graph = UnGraph::with_capacity(vertices, edges.len());
        (0..vertices).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges);
        Self { graph, names, lists: Vec::new() }
    }
}

/// A fault, and the line where it shows.
pub type GraphFileError = crate::AtLine<Fault>;

/// The cause of a [`GraphFileError`]. Text from the file is held quoted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There is no edge and no vertex.
    #[error("no graph was found")]
    Empty,
    /// It is in a format that is not read.
    #[error("this looks like {0}; give DIMACS, graph6, Matrix Market or a list of edges")]
    Unsupported(&'static str),
    /// A line is malformed.
    #[error("expected {0}, but found {1}")]
    Expected(&'static str, String),
    /// A vertex is out of range.
    #[error("there is no vertex {0}: they are numbered from 1 to {1}")]
    Vertex(usize, usize),
    /// It is past [`MAX_VERTICES`].
    #[error("the graph has more than the limit of {MAX_VERTICES} vertices")]
    TooLarge,
    /// It is past [`MAX_GRAPH6_EDGES`].
    #[error("the file has more than the limit of {MAX_GRAPH6_EDGES} edges")]
    TooDense,
    /// A file has fewer edges than it says.
    #[error("the header promises {promised} edges, but the file has {found}; it may be cut short")]
    Count {
        /// The edges promised.
        promised: usize,
        /// The edges found.
        found: usize,
    },
    /// The first row of an edge list is unlike the rest.
    #[error("{0} may be a header or part of the graph")]
    Header(String),
    /// The first column of an edge list counts up, under a heading that is not known.
    #[error(
        "the first column may number the rows; name the columns of the ends `source` and `target`"
    )]
    Columns,
    /// A matrix cannot be read.
    #[error(transparent)]
    Matrix(matrix::Fault),
    /// The format or the columns that were asked for do not fit the file.
    #[error(transparent)]
    Layout(LayoutFault),
}

impl Fault {
    /// Some published files count each edge at both of its ends.
    fn expect_edges(promised: usize, found: usize) -> Result<(), Self> {
        (found >= promised || 2 * found == promised)
            .then_some(())
            .ok_or(Self::Count { promised, found })
    }

    fn at(self, line: usize) -> GraphFileError {
        GraphFileError::new(line, self)
    }
}
