//! The vertices of a petgraph graph, numbered without gaps.

use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

/// Numbers the vertices of any petgraph graph from 0, in the order of its `node_identifiers`.
#[derive(Clone, Debug)]
pub struct Numbering<G> {
    graph: G,
    /// The number for each of petgraph's indices, among which there may be holes.
    numbers: Vec<usize>,
    vertices: usize,
}

impl<G: IntoNodeIdentifiers + IntoEdgeReferences + NodeIndexable> Numbering<G> {
    /// Goes through the vertices once.
    pub fn new(graph: G) -> Self {
        let mut numbers = vec![0; graph.node_bound()];
        let mut vertices = 0;
        for node in graph.node_identifiers() {
            numbers[graph.to_index(node)] = vertices;
            vertices += 1;
        }
        Self { graph, numbers, vertices }
    }

    /// How many vertices there are.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The numbers of the source and the target of an edge.
    #[inline]
    pub fn ends(&self, edge: G::EdgeRef) -> (usize, usize) {
        let number = |node| self.numbers[self.graph.to_index(node)];
        (number(edge.source()), number(edge.target()))
    }
}
