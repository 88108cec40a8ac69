//! A graph with its colours.

use std::ops::Range;

use mc_graph::{Graph, GraphError, Numbering};
use petgraph::visit::{IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

use crate::list::{Color, List};

/// Stands for a colour that is not chosen yet, or for no vertex. It equals no real one.
pub(crate) const NONE: u32 = u32::MAX;

/// The most vertices that a [`Problem`] may have.
pub const MAX_VERTICES: usize = mc_graph::MAX_VERTICES;

/// The most colours that a [`Problem`] with lists may have. Without lists, k may be any `u32`.
pub const MAX_LISTED_COLORS: u32 = 4096;

/// Why a graph and its colours make no [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProblemError {
    /// It is past [`MAX_VERTICES`].
    #[error("the graph has {0} vertices, and the limit is {MAX_VERTICES}")]
    TooLarge(usize),
    /// It has lists, and is past [`MAX_LISTED_COLORS`].
    #[error("with colour lists the limit on k is {MAX_LISTED_COLORS}, but k is {0}")]
    TooManyColors(u32),
    /// An edge or a list names a vertex that is not there.
    #[error("there is no vertex {0}")]
    NoSuchVertex(usize),
    /// A list names a colour of k or more.
    #[error(
        "the list of vertex {vertex} has the colour {color}, but colours count from 0 and k is {k}"
    )]
    NoSuchColor {
        /// The vertex.
        vertex: usize,
        /// The colour.
        color: Color,
        /// The number of colours.
        k: u32,
    },
}

impl From<GraphError> for ProblemError {
    fn from(error: GraphError) -> Self {
        match error {
            GraphError::TooLarge(vertices) => Self::TooLarge(vertices),
            GraphError::NoSuchVertex(vertex) => Self::NoSuchVertex(vertex),
        }
    }
}

/// A graph to be coloured from k colours so that no edge has equal ends.
///
/// A vertex may be held to a list of colours. A repeated edge counts once, and the direction of an
/// edge is ignored. A loop leaves no colouring, unless it is [dropped](Self::without_loops).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Problem {
    k: u32,
    graph: Graph,
    /// Empty until some vertex has a list. A list is sorted, and lacks some colour.
    lists: Vec<Option<Box<[Color]>>>,
    first_loop: Option<usize>,
}

impl Problem {
    /// Takes any petgraph graph. Vertices are numbered in the order of its `node_identifiers`.
    pub fn new<G>(graph: G, k: u32) -> Result<Self, ProblemError>
    where
        G: IntoNodeIdentifiers + IntoEdgeReferences + NodeIndexable,
    {
        let numbering = Numbering::new(graph);
        let edges = graph.edge_references().map(|edge| numbering.ends(edge));
        Self::from_edges(numbering.vertices(), edges, k)
    }

    /// Takes edges between vertices that count from 0.
    pub fn from_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
        k: u32,
    ) -> Result<Self, ProblemError> {
        let mut first_loop = None;
        let edges = edges.into_iter().inspect(|&(u, v)| {
            if u == v {
                first_loop.get_or_insert(v);
            }
        });
        let graph = Graph::from_edges(vertices, edges)?;
        Ok(Self { k, graph, lists: Vec::new(), first_loop })
    }

    /// Takes edges that come from other problems, and so are valid.
    pub(crate) fn assemble(vertices: usize, edges: &[[u32; 2]], k: u32) -> Self {
        let edges = edges.iter().map(|&[u, v]| (u as usize, v as usize));
        Self::from_edges(vertices, edges, k).expect("the edges are valid")
    }

    /// Holds a vertex to these colours, in place of any earlier list. A list of one pins it.
    pub fn with_list(
        mut self,
        vertex: usize,
        colors: impl IntoIterator<Item = Color>,
    ) -> Result<Self, ProblemError> {
        let colors: Vec<Color> = colors.into_iter().collect();
        if vertex >= self.vertices() {
            return Err(ProblemError::NoSuchVertex(vertex));
        } else if self.k > MAX_LISTED_COLORS {
            return Err(ProblemError::TooManyColors(self.k));
        } else if let Some(&color) = colors.iter().find(|&&color| color >= self.k) {
            return Err(ProblemError::NoSuchColor { vertex, color, k: self.k });
        }
        self.set_list(vertex, colors);
        Ok(self)
    }

    pub(crate) fn set_list(&mut self, vertex: usize, mut colors: Vec<Color>) {
        List::Full(self.k).restrict(&mut colors);
        let list = (colors.len() < self.k as usize).then(|| colors.into());
        if list.is_some() || self.has_lists() {
            self.lists.resize(self.vertices(), None);
            self.lists[vertex] = list;
        }
    }

    pub(crate) fn copy_list(&mut self, vertex: usize, list: List) {
        if let List::Only(colors) = list {
            self.set_list(vertex, colors.to_vec());
        }
    }

    /// Problems with the same k side by side, each with a new number for every vertex.
    pub(crate) fn gather<'a>(parts: impl IntoIterator<Item = (&'a Self, Vec<u32>)>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let edges: Vec<_> = parts
            .iter()
            .flat_map(|(part, places)| part.edges().map(|(u, v)| [places[u], places[v]]))
            .collect();
        let vertices = parts.iter().map(|(part, _)| part.vertices()).sum();
        let mut whole =
            Self::assemble(vertices, &edges, parts.first().map_or(0, |(part, _)| part.k));
        for (part, places) in parts {
            places
                .iter()
                .enumerate()
                .for_each(|(v, &place)| whole.copy_list(place as usize, part.list(v)));
        }
        whole
    }

    pub(crate) fn disjoint_union<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut places = 0..;
        Self::gather(
            parts.into_iter().map(|part| (part, places.by_ref().take(part.vertices()).collect())),
        )
    }

    /// The same problem with every loop dropped.
    pub fn without_loops(self) -> Self {
        Self { first_loop: None, ..self }
    }

    /// The graph, without its loops.
    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The number of vertices, n.
    pub fn vertices(&self) -> usize {
        self.graph.vertices()
    }

    /// The number of colours, k.
    pub fn colors(&self) -> u32 {
        self.k
    }

    /// The number of distinct edges that are not loops.
    pub fn edge_count(&self) -> usize {
        self.graph.edge_count()
    }

    /// Those edges, each with its smaller end first, in the order of their larger ends.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.graph.edges()
    }

    /// The most neighbours that any vertex has, Δ.
    pub fn max_degree(&self) -> usize {
        self.graph.max_degree()
    }

    /// A vertex with a loop, if there is one.
    pub(crate) fn first_loop(&self) -> Option<usize> {
        self.first_loop
    }

    /// Whether this gives each vertex a colour of its list, and no edge equal ends.
    pub fn is_proper(&self, coloring: &[Color]) -> bool {
        self.first_loop.is_none()
            && coloring.len() == self.vertices()
            && coloring.iter().enumerate().all(|(v, &color)| self.allows(v, color, coloring))
    }

    /// The numbers of the arcs from a vertex to its neighbours. Each edge is two arcs.
    #[inline]
    pub(crate) fn arcs(&self, v: usize) -> Range<usize> {
        self.graph.arcs(v)
    }

    #[inline]
    pub(crate) fn adjacency(&self, v: usize) -> &[u32] {
        self.graph.adjacency(v)
    }

    #[inline]
    pub(crate) fn neighbours(&self, v: usize) -> impl Iterator<Item = usize> + Clone + use<'_> {
        self.graph.neighbours(v)
    }

    #[inline]
    pub(crate) fn degree(&self, v: usize) -> usize {
        self.adjacency(v).len()
    }

    pub(crate) fn are_adjacent(&self, u: usize, v: usize) -> bool {
        self.graph.are_adjacent(u, v)
    }

    pub(crate) fn full_list(&self) -> List<'static> {
        List::Full(self.k)
    }

    #[inline]
    pub(crate) fn list(&self, v: usize) -> List<'_> {
        self.lists.get(v).and_then(Option::as_deref).map_or(List::Full(self.k), List::Only)
    }

    pub(crate) fn has_list(&self, v: usize) -> bool {
        matches!(self.list(v), List::Only(_))
    }

    pub(crate) fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    /// Whether a neighbour has this colour.
    #[inline]
    pub(crate) fn is_blocked(&self, v: usize, color: Color, coloring: &[Color]) -> bool {
        // With no early exit there is no branch to mispredict, and the loads overlap.
        self.neighbours(v).fold(false, |blocked, u| blocked | (coloring[u] == color))
    }

    #[inline]
    pub(crate) fn allows(&self, v: usize, color: Color, coloring: &[Color]) -> bool {
        self.list(v).contains(color) & !self.is_blocked(v, color, coloring)
    }

    /// The colours of the list that neighbours have, [restricted](List::restrict).
    pub(crate) fn blocked(&self, v: usize, coloring: &[Color], colors: &mut Vec<Color>) {
        colors.clear();
        colors.extend(self.neighbours(v).map(|u| coloring[u]));
        self.list(v).restrict(colors);
    }

    /// The least of |L(v)| − `times` · deg v, which is k − `times` · Δ without lists.
    pub(crate) fn slack(&self, times: usize) -> i64 {
        let slack = |v| self.list(v).len() as i64 - (times * self.degree(v)) as i64;
        (0..self.vertices()).map(slack).min().unwrap_or(i64::from(self.k))
    }

    /// ln Π |L(v)|.
    pub(crate) fn ln_assignments(&self) -> f64 {
        (0..self.vertices()).map(|v| (self.list(v).len() as f64).ln()).sum()
    }

    /// The problem on some vertices, which must be in increasing order.
    pub(crate) fn induced(&self, vertices: &[u32], with_lists: bool) -> Self {
        let graph = self.graph.induced(vertices);
        let mut part = Self { k: self.k, graph, lists: Vec::new(), first_loop: None };
        for (place, &v) in vertices.iter().enumerate().filter(|_| with_lists) {
            part.copy_list(place, self.list(v as usize));
        }
        part
    }
}
