//! Regular graphs as neighbour functions.

use mc_core::distance::{Distance, SpectralBounds};

use crate::error::ExpanderError;

/// The most vertices × degree of a graph that is stored, exported or measured.
pub const MAX_LINKS: u64 = 1 << 30;

/// Proved bounds on the eigenvalues of a walk matrix, other than one eigenvalue 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bound {
    /// None is larger.
    pub second: f64,
    /// None is smaller. It is −1 for a bipartite graph.
    pub least: f64,
}

impl Bound {
    pub(crate) fn symmetric(lambda: f64, is_bipartite: bool) -> Self {
        Self { second: lambda, least: if is_bipartite { -1.0 } else { -lambda } }
    }

    /// The bound λ on their absolute values, which governs mixing.
    pub fn absolute(&self) -> f64 {
        self.second.max(-self.least)
    }
}

/// An undirected regular multigraph, given by its neighbour function.
///
/// As many edges must lead from u to v as from v to u. An edge may lead back to its own vertex.
pub trait RegularGraph {
    /// A vertex, which is all that a walk stores.
    type Vertex: Clone;

    /// The number of edges out of each vertex.
    fn degree(&self) -> u64;

    /// The logarithm of the number of vertices.
    fn ln_vertices(&self) -> f64;

    /// Moves a vertex of this graph along one of its edges, which count from 0 up to the degree.
    fn step(&self, vertex: &mut Self::Vertex, edge: u64);

    /// The proved bound on the eigenvalues, if there is one.
    fn bound(&self) -> Option<Bound> {
        None
    }

    /// The steps that the bound proves to bring the walk, from any start, within `epsilon` of uniform in
    /// relative pointwise distance. That is O(log n). It is `None` without a bound below 1.
    fn mixing_time(&self, epsilon: f64) -> Option<u64> {
        steps_to(epsilon, self.bound()?.absolute(), -self.ln_vertices())
    }
}

pub(crate) fn steps_to(epsilon: f64, lambda: f64, ln_least_mass: f64) -> Option<u64> {
    let bounds = SpectralBounds::from_logarithm(1.0 - lambda, ln_least_mass)
        .ok()
        .filter(|_| epsilon > 0.0)?;
    Some(bounds.mixing_time(Distance::RelativePointwise, epsilon)[1])
        .filter(|&steps| steps < u64::MAX as f64)
        .map(|steps| steps as u64)
}

/// A regular graph whose vertices are numbered from 0.
pub trait Numbered: RegularGraph {
    /// The number of vertices.
    fn vertices(&self) -> usize;

    /// The vertex with a number below that.
    fn vertex(&self, index: usize) -> Self::Vertex;

    /// The number of a vertex.
    fn index(&self, vertex: &Self::Vertex) -> usize;

    /// Visits the number at the end of each edge of a vertex, in order.
    #[inline(always)]
    fn for_each_neighbour(&self, index: usize, visit: impl FnMut(usize)) {
        step_to_each(self, index, visit);
    }

    /// Sets `sums[i]` to the sum of `values` over the neighbours of vertex `first + i`.
    #[inline]
    fn sum_neighbours(&self, values: &[f64], first: usize, sums: &mut [f64]) {
        sum_each(self, values, first, sums);
    }

    /// Checks that the graph is within [`MAX_LINKS`].
    fn expect_listable(&self) -> Result<(), ExpanderError> {
        expect_links(self.vertices(), self.degree())
    }
}

#[inline(always)]
pub(crate) fn step_to_each(
    graph: &(impl Numbered + ?Sized),
    index: usize,
    mut visit: impl FnMut(usize),
) {
    let vertex = graph.vertex(index);
    for edge in 0..graph.degree() {
        let mut next = vertex.clone();
        graph.step(&mut next, edge);
        visit(graph.index(&next));
    }
}

#[inline]
pub(crate) fn sum_each(
    graph: &(impl Numbered + ?Sized),
    values: &[f64],
    first: usize,
    sums: &mut [f64],
) {
    for (index, sum) in (first..).zip(sums) {
        let mut total = 0.0;
        graph.for_each_neighbour(index, |next| total += values[next]);
        *sum = total;
    }
}

pub(crate) fn expect_links(vertices: usize, degree: u64) -> Result<(), ExpanderError> {
    let links = vertices as f64 * degree as f64;
    (links <= MAX_LINKS as f64).then_some(()).ok_or(ExpanderError::TooLarge(links))
}

/// 2√(d − 1)/d. No infinite family of degree d has smaller eigenvalues (Alon 1986, doi:10.1007/BF02579166).
pub(crate) fn ramanujan_bound(degree: f64) -> f64 {
    2.0 * (degree - 1.0).sqrt() / degree
}
