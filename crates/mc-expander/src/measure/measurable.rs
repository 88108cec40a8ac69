//! What a graph must offer to be measured.

use crate::error::ExpanderError;
use crate::graph::Numbered;

/// An undirected graph with weights, whose vertices can be gone through.
///
/// Every [`Numbered`] graph is one, with no matrix formed. So is the `Adjacency` of a petgraph graph.
pub trait Measurable: Sync {
    /// The number of vertices.
    fn size(&self) -> usize;

    /// The weight of the edges out of a vertex.
    fn weight(&self, vertex: usize) -> f64;

    /// Visits the end and the weight of each of those.
    fn for_each_edge(&self, vertex: usize, visit: impl FnMut(usize, f64));

    /// The degree, if all vertices share one and every weight is a whole number.
    fn common_degree(&self) -> Option<u64>;

    /// Sets `y` to the entries from `first` of D^(−½) A D^(−½) x, which has the spectrum of the walk.
    fn apply(&self, x: &[f64], first: usize, y: &mut [f64]);

    /// Checks that it is small enough to be gone through.
    fn expect_measurable(&self) -> Result<(), ExpanderError> {
        Ok(())
    }
}

impl<G: Numbered + Sync> Measurable for G {
    fn size(&self) -> usize {
        self.vertices()
    }

    fn weight(&self, _: usize) -> f64 {
        self.degree() as f64
    }

    #[inline(always)]
    fn for_each_edge(&self, vertex: usize, mut visit: impl FnMut(usize, f64)) {
        self.for_each_neighbour(vertex, |next| visit(next, 1.0));
    }

    fn common_degree(&self) -> Option<u64> {
        Some(self.degree())
    }

    fn apply(&self, x: &[f64], first: usize, y: &mut [f64]) {
        self.sum_neighbours(x, first, y);
        let share = 1.0 / self.degree() as f64;
        y.iter_mut().for_each(|y| *y *= share);
    }

    fn expect_measurable(&self) -> Result<(), ExpanderError> {
        self.expect_listable()
    }
}
