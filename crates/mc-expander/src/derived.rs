//! Graphs made from other graphs on the same vertices.

use crate::error::{ExpanderError, require};
use crate::graph::{step_to_each, sum_each};
use crate::{Bound, Numbered, RegularGraph};

/// A graph with edges added that lead nowhere, so that its walk sometimes rests and has no period.
#[derive(Clone, Debug)]
pub struct Lazy<G> {
    graph: G,
    rests: u64,
}

impl<G: RegularGraph> Lazy<G> {
    /// Adds this many at each vertex. One more edge on a graph of degree 7 makes a step cost three bits.
    pub fn new(graph: G, rests: u64) -> Result<Self, ExpanderError> {
        require(graph.degree().checked_add(rests).is_some(), "the degree must be below 2⁶⁴")?;
        Ok(Self { graph, rests })
    }

    /// Rests with probability ½, which leaves no negative eigenvalue.
    pub fn half(graph: G) -> Result<Self, ExpanderError> {
        let rests = graph.degree();
        Self::new(graph, rests)
    }
}

impl<G: RegularGraph> RegularGraph for Lazy<G> {
    type Vertex = G::Vertex;

    fn degree(&self) -> u64 {
        self.graph.degree() + self.rests
    }

    fn ln_vertices(&self) -> f64 {
        self.graph.ln_vertices()
    }

    fn step(&self, vertex: &mut G::Vertex, edge: u64) {
        if edge < self.graph.degree() {
            self.graph.step(vertex, edge);
        }
    }

    fn bound(&self) -> Option<Bound> {
        let moves = self.graph.degree() as f64 / self.degree() as f64;
        let shift = |lambda: f64| 1.0 - moves * (1.0 - lambda);
        self.graph
            .bound()
            .map(|bound| Bound { second: shift(bound.second), least: shift(bound.least) })
    }
}

/// The graph whose edges are the walks of a fixed length.
#[derive(Clone, Debug)]
pub struct Power<G> {
    graph: G,
    length: u32,
    degree: u64,
}

impl<G: RegularGraph> Power<G> {
    /// Takes a length of at least 1, for which the degree stays below 2⁶⁴.
    pub fn new(graph: G, length: u32) -> Result<Self, ExpanderError> {
        let degree = graph.degree().checked_pow(length).unwrap_or(0);
        require(
            (1..64).contains(&length) && degree > 0,
            "the power must be at least 1, and leave the degree below 2⁶⁴",
        )?;
        Ok(Self { graph, length, degree })
    }
}

impl<G: RegularGraph> RegularGraph for Power<G> {
    type Vertex = G::Vertex;

    fn degree(&self) -> u64 {
        self.degree
    }

    fn ln_vertices(&self) -> f64 {
        self.graph.ln_vertices()
    }

    fn step(&self, vertex: &mut G::Vertex, mut edge: u64) {
        for _ in 0..self.length {
            self.graph.step(vertex, edge % self.graph.degree());
            edge /= self.graph.degree();
        }
    }

    fn bound(&self) -> Option<Bound> {
        let (bound, length) = (self.graph.bound()?, self.length as i32);
        Some(match length % 2 {
            0 => Bound { second: bound.absolute().powi(length), least: 0.0 },
            _ => Bound { second: bound.second.powi(length), least: bound.least.powi(length) },
        })
    }
}

macro_rules! keep_numbers {
    () => {
        fn vertices(&self) -> usize {
            self.graph.vertices()
        }

        fn vertex(&self, index: usize) -> G::Vertex {
            self.graph.vertex(index)
        }

        fn index(&self, vertex: &G::Vertex) -> usize {
            self.graph.index(vertex)
        }
    };
}

impl<G: Numbered> Numbered for Lazy<G> {
    keep_numbers!();

    #[inline(always)]
    fn for_each_neighbour(&self, index: usize, mut visit: impl FnMut(usize)) {
        self.graph.for_each_neighbour(index, &mut visit);
        (0..self.rests).for_each(|_| visit(index));
    }

    fn sum_neighbours(&self, values: &[f64], first: usize, sums: &mut [f64]) {
        self.graph.sum_neighbours(values, first, sums);
        if self.rests > 0 {
            sums.iter_mut()
                .zip(&values[first..])
                .for_each(|(sum, own)| *sum += self.rests as f64 * own);
        }
    }
}

/// The first power keeps the shortcuts of its graph.
impl<G: Numbered> Numbered for Power<G> {
    keep_numbers!();

    #[inline(always)]
    fn for_each_neighbour(&self, index: usize, visit: impl FnMut(usize)) {
        match self.length {
            1 => self.graph.for_each_neighbour(index, visit),
            _ => step_to_each(self, index, visit),
        }
    }

    fn sum_neighbours(&self, values: &[f64], first: usize, sums: &mut [f64]) {
        match self.length {
            1 => self.graph.sum_neighbours(values, first, sums),
            _ => sum_each(self, values, first, sums),
        }
    }
}
