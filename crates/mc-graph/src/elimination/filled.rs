//! The graph that is left as vertices are eliminated.

use crate::graph::Graph;

/// A graph in which the neighbours of each eliminated vertex are joined. Those new edges are the *fill*.
pub(super) struct Filled {
    /// Sorted. Eliminated vertices linger in the rows of hubs, where each removal would be slow.
    rows: Vec<Vec<u32>>,
    degrees: Vec<usize>,
    /// The step at which each vertex was eliminated.
    steps: Vec<Option<usize>>,
}

impl Filled {
    pub(super) fn new(graph: &Graph) -> Self {
        let vertices = 0..graph.vertices();
        Self {
            rows: vertices.clone().map(|v| graph.adjacency(v).to_vec()).collect(),
            degrees: vertices.map(|v| graph.degree(v)).collect(),
            steps: vec![None; graph.vertices()],
        }
    }

    #[inline]
    pub(super) fn step_of(&self, v: usize) -> Option<usize> {
        self.steps[v]
    }

    #[inline]
    pub(super) fn degree(&self, v: usize) -> usize {
        self.degrees[v]
    }

    /// In increasing order.
    pub(super) fn neighbours(&self, v: usize) -> Vec<u32> {
        self.rows[v].iter().copied().filter(|&u| self.steps[u as usize].is_none()).collect()
    }

    /// The edges that eliminating a vertex would add.
    pub(super) fn fill(&self, v: usize) -> usize {
        let around = self.neighbours(v);
        let missing = |(place, &u): (usize, &u32)| {
            let row = &self.rows[u as usize];
            around[..place].iter().filter(|w| row.binary_search(w).is_err()).count()
        };
        around.iter().enumerate().map(missing).sum()
    }

    /// Removes a vertex and joins its scope, which must be its [`neighbours`](Self::neighbours).
    pub(super) fn eliminate(&mut self, v: usize, scope: &[u32], step: usize) {
        self.steps[v] = Some(step);
        for u in scope.iter().map(|&u| u as usize) {
            self.degrees[u] -= 1;
            if self.rows[u].len() > 2 * self.degrees[u] {
                self.rows[u] = self.neighbours(u);
            }
            for &w in scope.iter().filter(|&&w| w as usize != u) {
                if let Err(place) = self.rows[u].binary_search(&w) {
                    self.rows[u].insert(place, w);
                    self.degrees[u] += 1;
                }
            }
        }
    }
}
