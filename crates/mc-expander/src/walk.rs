//! The random walk on a regular graph, as a kernel.

use mc_core::{Enumerable, Kernel, RandomMap};
use rand::{Rng, RngExt};

use crate::RegularGraph;

/// The walk that takes a uniform edge.
#[derive(Debug)]
pub struct Walk<'a, G>(pub &'a G);

impl<G: RegularGraph> Kernel for Walk<'_, G> {
    type State = G::Vertex;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, vertex: &mut G::Vertex, rng: &mut R) {
        self.apply(vertex, &self.noise(rng));
    }
}

impl<G: RegularGraph> RandomMap for Walk<'_, G> {
    /// The edge.
    type Noise = u64;

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> u64 {
        rng.random_range(0..self.0.degree())
    }

    fn apply(&self, vertex: &mut G::Vertex, &edge: &u64) {
        self.0.step(vertex, edge);
    }
}

impl<G: RegularGraph> Enumerable for Walk<'_, G> {
    fn transitions(&self, vertex: &G::Vertex) -> Vec<(G::Vertex, f64)> {
        let along = |edge| {
            let mut next = vertex.clone();
            self.0.step(&mut next, edge);
            (next, 1.0 / self.0.degree() as f64)
        };
        (0..self.0.degree()).map(along).collect()
    }
}
