//! Graphs to colour and to measure, and their colourings by brute force.

use mc_colorings::{BigUint, Color, Count, CountError, CountMethod, CountOptions, Problem, count};
use mc_core::self_reducible::SelfReducible;
use mc_core::{Accuracy, Run, stream};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Score;

/// A graph with a name.
#[derive(Clone, Debug)]
pub struct Graph {
    /// What it is called in tables.
    pub name: String,
    /// The number of its vertices.
    pub vertices: usize,
    /// Its edges.
    pub edges: Vec<(usize, usize)>,
}

impl Graph {
    /// The graph that joins u < v where a rule says so.
    pub fn by_rule(
        name: impl Into<String>,
        vertices: usize,
        mut joins: impl FnMut(usize, usize) -> bool,
    ) -> Self {
        let pairs = (0..vertices).flat_map(|v| (0..v).map(move |u| (u, v)));
        Self { name: name.into(), vertices, edges: pairs.filter(|&(u, v)| joins(u, v)).collect() }
    }

    /// A path.
    pub fn path(n: usize) -> Self {
        Self { name: format!("path {n}"), vertices: n, edges: (1..n).map(|v| (v - 1, v)).collect() }
    }

    /// A cycle.
    pub fn cycle(n: usize) -> Self {
        Self {
            name: format!("cycle {n}"),
            vertices: n,
            edges: (0..n).map(|v| (v, (v + 1) % n)).collect(),
        }
    }

    /// A complete graph.
    pub fn complete(n: usize) -> Self {
        Self::by_rule(format!("K{n}"), n, |_, _| true)
    }

    /// A complete bipartite graph with equal sides.
    pub fn bipartite(side: usize) -> Self {
        Self::by_rule(format!("K{side},{side}"), 2 * side, |u, v| (u + v) % 2 == 1)
    }

    /// The Petersen graph.
    pub fn petersen() -> Self {
        let edges = (0..5).flat_map(|i| [(i, (i + 1) % 5), (i, i + 5), (i + 5, (i + 2) % 5 + 5)]);
        Self { name: "petersen".into(), vertices: 10, edges: edges.collect() }
    }

    /// A square grid.
    pub fn grid(side: usize) -> Self {
        let lines = (0..side).flat_map(|i| (1..side).map(move |j| (i, j)));
        let edges = lines.flat_map(|(i, j)| {
            [(i * side + j - 1, i * side + j), ((j - 1) * side + i, j * side + i)]
        });
        Self { name: format!("grid{side}x{side}"), vertices: side * side, edges: edges.collect() }
    }

    /// The squares of a board, joined by the moves of a queen.
    pub fn queen(side: usize) -> Self {
        Self::by_rule(format!("queen{side}_{side}"), side * side, |u, v| {
            let [down, across] = [(u / side).abs_diff(v / side), (u % side).abs_diff(v % side)];
            down == 0 || across == 0 || down == across
        })
    }

    /// Mycielski's graph without triangles that needs one colour more than its order.
    pub fn mycielski(order: usize) -> Self {
        let grow = |Self { vertices: n, edges, .. }, _| {
            let shadows = edges.iter().flat_map(|&(u, v)| [(u, v), (u + n, v), (u, v + n)]);
            let edges = shadows.chain((n..2 * n).map(|v| (v, 2 * n))).collect();
            Self { name: format!("myciel{order}"), vertices: 2 * n + 1, edges }
        };
        (1..order).fold(Self::path(2), grow)
    }

    /// Each edge with this probability.
    pub fn random(n: usize, probability: f64, seed: u64) -> Self {
        let mut rng = stream(seed, 0);
        Self::by_rule(format!("G({n}, {probability})"), n, |_, _| rng.random_bool(probability))
    }

    /// A uniform simple regular graph of small degree, by pairing half-edges until they make one.
    pub fn random_regular(n: usize, degree: usize, seed: u64) -> Self {
        let (mut rng, mut ends): (_, Vec<usize>) =
            (stream(seed, 0), (0..n * degree).map(|end| end / degree).collect());
        loop {
            ends.shuffle(&mut rng);
            let mut edges: Vec<_> =
                ends.chunks(2).map(|pair| (pair[0].min(pair[1]), pair[0].max(pair[1]))).collect();
            if edges.iter().all(|(u, v)| u != v) {
                edges.sort_unstable();
                if edges.is_sorted_by(|a, b| a < b) {
                    return Self {
                        name: format!("random {degree}-regular, n = {n}"),
                        vertices: n,
                        edges,
                    };
                }
            }
        }
    }

    /// The graph, laid out to be measured.
    pub fn adjacency(&self) -> mc_expander::Adjacency {
        let mut graph = petgraph::graph::UnGraph::<(), ()>::default();
        let nodes: Vec<_> = (0..self.vertices).map(|_| graph.add_node(())).collect();
        graph.extend_with_edges(self.edges.iter().map(|&(u, v)| (nodes[u], nodes[v])));
        mc_expander::Adjacency::new(&graph, |_| 1.0).expect("it has a vertex")
    }

    /// The problem of colouring it.
    pub fn with_colors(&self, k: u32) -> Problem {
        Problem::from_edges(self.vertices, self.edges.iter().copied(), k).expect("the edges fit")
    }
}

/// Every colouring, by trying every extension of every prefix.
pub fn all_colorings(problem: &Problem) -> Vec<Vec<Color>> {
    let extensions = |prefix: &Vec<Color>| {
        problem
            .choices(prefix)
            .into_iter()
            .map(|color| [&prefix[..], &[color]].concat())
            .collect::<Vec<_>>()
    };
    (0..problem.vertices())
        .fold(vec![Vec::new()], |prefixes, _| prefixes.iter().flat_map(extensions).collect())
}

/// The count by a method.
pub fn count_by(
    method: CountMethod,
    problem: &Problem,
    accuracy: Accuracy,
    seed: u64,
) -> Result<Count, CountError> {
    count(problem, CountOptions { method, accuracy, ..CountOptions::default() }, &Run::new(seed))
}

/// The exact count, which must fit in memory.
#[track_caller]
pub fn exact_count(problem: &Problem) -> BigUint {
    count_by(CountMethod::Exact, problem, Accuracy::default(), 0)
        .ok()
        .and_then(|found| found.exact())
        .expect("there is an exact count")
}

/// How estimates of a count fare over some seeds. A run that does not converge adds nothing to it.
pub fn score_estimates(
    problem: &Problem,
    ln_count: f64,
    accuracy: Accuracy,
    seeds: impl Iterator<Item = u64>,
) -> Score {
    let mut score = Score::default();
    let estimates = seeds.filter_map(|seed| {
        count_by(CountMethod::Estimate, problem, accuracy, seed).ok()?.estimate()
    });
    estimates.for_each(|estimate| score.push(estimate, ln_count, accuracy));
    score
}

/// Graphs with plenty of colours and with few, whose exact counts are within reach.
pub fn coloring_suite() -> Vec<(Graph, u32)> {
    vec![
        (Graph::petersen(), 7),
        (Graph::grid(8), 9),
        (Graph::mycielski(4), 23),
        (Graph::random_regular(60, 3, 1), 7),
        (Graph::grid(6), 1000),
        (Graph::grid(10), 3),
        (Graph::queen(5), 6),
        (Graph::mycielski(4), 5),
        (Graph::random_regular(50, 4, 1), 3),
        (Graph::bipartite(12), 4),
    ]
}
