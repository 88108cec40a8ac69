//! A simple undirected graph, stored as compressed rows of neighbours.

use std::collections::HashMap;
use std::ops::Range;

use mc_core::Rows;

/// The most vertices that a [`Graph`] may have.
pub const MAX_VERTICES: usize = 1 << 26;

/// The vertices between looks at the observer, in a pass over a graph.
pub(crate) const STRETCH: usize = 256;

/// A subgraph with more than one in this many vertices finds them in a table. That is quicker than a
/// hash map, but filling a table for each of many small subgraphs is not.
const TABLE_SHARE: usize = 16;

/// Why some edges make no [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    /// It is past [`MAX_VERTICES`].
    #[error("the graph has {0} vertices, and the limit is {MAX_VERTICES}")]
    TooLarge(usize),
    /// An edge names a vertex that is not there.
    #[error("there is no vertex {0}")]
    NoSuchVertex(usize),
}

/// An undirected graph with no loops and no repeated edges, whose vertices count from 0.
///
/// Each edge is two *arcs*, one from each end. Arcs are numbered too, so a model can keep a weight or a
/// message for each in an array of its own. Methods panic on a vertex that is not there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Graph {
    /// In increasing order for each vertex.
    neighbours: Rows<u32>,
}

impl Graph {
    /// Takes edges in either direction. A repeated edge counts once, and loops are dropped.
    pub fn from_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, GraphError> {
        if vertices > MAX_VERTICES {
            return Err(GraphError::TooLarge(vertices));
        }
        let mut pairs = Vec::new();
        for (u, v) in edges {
            if u.max(v) >= vertices {
                return Err(GraphError::NoSuchVertex(u.max(v)));
            } else if u != v {
                pairs.push([u as u32, v as u32]);
            }
        }
        let arcs = || pairs.iter().flat_map(|&[u, v]| [(u as usize, v), (v as usize, u)]);
        let mut neighbours = Rows::deal(vertices, arcs);
        neighbours.sort_and_dedup();
        Ok(Self { neighbours })
    }

    /// The number of vertices.
    #[inline]
    pub fn vertices(&self) -> usize {
        self.neighbours.len()
    }

    /// The number of edges.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.neighbours.items().len() / 2
    }

    /// The edges, each with its smaller end first, in the order of their larger ends.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.vertices())
            .flat_map(|v| self.neighbours(v).take_while(move |&u| u < v).map(move |u| (u, v)))
    }

    /// The numbers of the arcs from a vertex, in the order of its neighbours.
    #[inline]
    pub fn arcs(&self, v: usize) -> Range<usize> {
        self.neighbours.places(v)
    }

    /// The neighbours of a vertex as they are stored, in increasing order.
    #[inline]
    pub fn adjacency(&self, v: usize) -> &[u32] {
        &self.neighbours[v]
    }

    /// The neighbours of a vertex as indices, in increasing order.
    #[inline]
    pub fn neighbours(&self, v: usize) -> impl Iterator<Item = usize> + Clone + use<'_> {
        self.adjacency(v).iter().map(|&u| u as usize)
    }

    /// The number of neighbours of a vertex.
    #[inline]
    pub fn degree(&self, v: usize) -> usize {
        self.adjacency(v).len()
    }

    /// The most neighbours that any vertex has, Δ.
    pub fn max_degree(&self) -> usize {
        self.neighbours.iter().map(<[u32]>::len).max().unwrap_or(0)
    }

    /// Whether an edge joins two vertices.
    #[inline]
    pub fn are_adjacent(&self, u: usize, v: usize) -> bool {
        self.adjacency(u).binary_search(&(v as u32)).is_ok()
    }

    /// The subgraph on some vertices, each numbered by its place among them.
    ///
    /// # Panics
    ///
    /// Unless they are in increasing order.
    pub fn induced(&self, vertices: &[u32]) -> Self {
        assert!(vertices.is_sorted_by(|u, v| u < v), "the vertices must increase");
        let numbered = || vertices.iter().copied().zip(0_u32..);
        if TABLE_SHARE * vertices.len() > self.vertices() {
            let mut places = vec![u32::MAX; self.vertices()];
            numbered().for_each(|(v, place)| places[v as usize] = place);
            self.induced_by(vertices, |v| Some(places[v as usize]).filter(|&at| at != u32::MAX))
        } else {
            let places: HashMap<u32, u32> = numbered().collect();
            self.induced_by(vertices, |v| places.get(&v).copied())
        }
    }

    fn induced_by(&self, vertices: &[u32], place_of: impl Fn(u32) -> Option<u32>) -> Self {
        let mut neighbours = Rows::default();
        for &v in vertices {
            let around = self.adjacency(v as usize);
            // A hub may lie in many small subgraphs, so it must not be scanned for each.
            if around.len() <= vertices.len() {
                neighbours.push(around.iter().filter_map(|&u| place_of(u)));
            } else {
                let joined = (0..).zip(vertices).filter(|(_, u)| around.binary_search(u).is_ok());
                neighbours.push(joined.map(|(place, _)| place));
            }
        }
        Self { neighbours }
    }
}
