//! Random regular graphs, checked for expansion.

use mc_core::{Cancelled, Observer, Run, Stream};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::error::{ExpanderError, require};
use crate::graph::{expect_links, ramanujan_bound};
use crate::measure::is_within;
use crate::{Numbered, RegularGraph};

const ATTEMPTS: usize = 200;

/// A simple regular graph whose eigenvalues were measured. They are not proved, so it has no
/// [`bound`](RegularGraph::bound).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RandomRegular {
    degree: usize,
    /// For each vertex in turn.
    neighbours: Vec<u32>,
}

impl RandomRegular {
    /// Draws connected graphs until one has no eigenvalue but ±1 above 2√(d − 1)/d + `slack` in size.
    ///
    /// With no slack the graph is Ramanujan, which most large ones are. The law is close to uniform
    /// among those, but not exactly so.
    pub fn new(
        vertices: usize,
        degree: usize,
        slack: f64,
        run: &Run,
    ) -> Result<Self, ExpanderError> {
        require(
            (1..vertices).contains(&degree),
            format_args!(
                "the degree must be at least 1 and below the {vertices} vertices, not {degree}"
            ),
        )?;
        require(
            vertices.is_multiple_of(2) || degree.is_multiple_of(2),
            "vertices × degree must be even, since an edge has two ends",
        )?;
        require(
            degree > 1 || vertices == 2,
            "a graph of degree 1 on more than two vertices is not connected",
        )?;
        require(slack >= 0.0, format_args!("the slack must not be negative, and is {slack}"))?;
        expect_links(vertices, degree as u64)?;
        let mut rng = run.warm_up_stream();
        for _ in 0..ATTEMPTS {
            let Some(graph) = Self::draw(vertices, degree, run.observer, &mut rng)? else {
                continue;
            };
            // The only connected graphs of degree 2 are cycles, which are Ramanujan.
            if degree < 3
                || is_within(&graph, ramanujan_bound(degree as f64) + slack, run.observer)?
            {
                return Ok(graph);
            }
        }
        Err(ExpanderError::NoExpander(ATTEMPTS))
    }

    fn draw(
        n: usize,
        degree: usize,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<Self>, Cancelled> {
        // Pairing needs room to repair its clashes, so a dense graph is the complement of a sparse one.
        let is_dense = degree > 2 && 2 * degree >= n;
        let mut pairing = Pairing::new(n, if is_dense { n - 1 - degree } else { degree });
        if degree == 2 {
            let mut order: Vec<u32> = (0..n as u32).collect();
            order.shuffle(rng);
            (0..n).for_each(|i| pairing.join(order[i], order[(i + 1) % n]));
        } else if !pairing.fill(observer, rng)? {
            return Ok(None);
        }
        if !is_dense {
            return Ok(Some(Self { degree, neighbours: pairing.neighbours }));
        }
        let complement = |v: u32| {
            let mut is_joined = vec![true; n];
            pairing.row(v).iter().chain([&v]).for_each(|&u| is_joined[u as usize] = false);
            (0..n as u32).filter(move |&u| is_joined[u as usize])
        };
        Ok(Some(Self { degree, neighbours: (0..n as u32).flat_map(complement).collect() }))
    }
}

/// A simple graph whose vertices have room for a fixed number of neighbours.
struct Pairing {
    room: usize,
    neighbours: Vec<u32>,
    degrees: Vec<usize>,
}

impl Pairing {
    fn new(n: usize, room: usize) -> Self {
        Self { room, neighbours: vec![0; n * room], degrees: vec![0; n] }
    }

    fn row(&self, v: u32) -> &[u32] {
        &self.neighbours[v as usize * self.room..][..self.degrees[v as usize]]
    }

    fn may_join(&self, u: u32, v: u32) -> bool {
        u != v && !self.row(u).contains(&v)
    }

    fn join(&mut self, u: u32, v: u32) {
        for (from, to) in [(u as usize, v), (v as usize, u)] {
            self.neighbours[from * self.room + self.degrees[from]] = to;
            self.degrees[from] += 1;
        }
    }

    fn part(&mut self, u: u32, v: u32) {
        for (from, to) in [(u, v), (v, u)] {
            let (start, place) =
                (from as usize * self.room, self.row(from).iter().position(|&other| other == to));
            self.degrees[from as usize] -= 1;
            self.neighbours.swap(start + place.unwrap_or(0), start + self.degrees[from as usize]);
        }
    }

    /// Pairs all half-edges at random. A pair that would be a loop or a repeat trades ends with a random
    /// edge. Returns whether that always worked.
    fn fill(&mut self, observer: &dyn Observer, rng: &mut Stream) -> Result<bool, Cancelled> {
        let mut ends: Vec<u32> = (0..self.degrees.len() as u32)
            .flat_map(|v| std::iter::repeat_n(v, self.room))
            .collect();
        ends.shuffle(rng);
        let mut clashes = Vec::new();
        for (done, &[u, v]) in ends.as_chunks().0.iter().enumerate() {
            if done % (1 << 16) == 0 {
                observer.check()?;
            }
            if self.may_join(u, v) { self.join(u, v) } else { clashes.push((u, v)) }
        }
        for (u, v) in clashes {
            observer.check()?;
            let candidate = |_| {
                let a = rng.random_range(0..self.degrees.len() as u32);
                Some((a, *self.row(a).get(rng.random_range(0..self.room))?))
            };
            let Some((a, b)) = (0..1000)
                .filter_map(candidate)
                .find(|&(a, b)| self.may_join(u, a) && self.may_join(v, b))
            else {
                return Ok(false);
            };
            self.part(a, b);
            self.join(u, a);
            self.join(v, b);
        }
        Ok(true)
    }
}

impl RegularGraph for RandomRegular {
    type Vertex = usize;

    fn degree(&self) -> u64 {
        self.degree as u64
    }

    fn ln_vertices(&self) -> f64 {
        (self.vertices() as f64).ln()
    }

    fn step(&self, vertex: &mut usize, edge: u64) {
        *vertex = self.neighbours[*vertex * self.degree + edge as usize] as usize;
    }
}

impl Numbered for RandomRegular {
    fn vertices(&self) -> usize {
        self.neighbours.len() / self.degree
    }

    fn vertex(&self, index: usize) -> usize {
        index
    }

    fn index(&self, &vertex: &usize) -> usize {
        vertex
    }

    #[inline(always)]
    fn for_each_neighbour(&self, index: usize, mut visit: impl FnMut(usize)) {
        self.neighbours[index * self.degree..][..self.degree]
            .iter()
            .for_each(|&next| visit(next as usize));
    }
}
