//! A petgraph graph, laid out to be measured.

use mc_core::Rows;
use mc_graph::Numbering;
use petgraph::visit::{IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

use super::measurable::Measurable;
use crate::error::{ExpanderError, require};
use crate::graph::expect_links;

/// Whole weights up to this mean are stored as repeated arcs, since rows without weights are quicker.
const MAX_REPEATS: f64 = 2.0;

/// Any graph, regular or not, connected or not.
///
/// Directions are ignored, parallel edges add, and a loop counts at both of its ends. The walk stays
/// at a vertex that has no edge.
#[derive(Clone, Debug)]
pub struct Adjacency {
    /// The other end of each arc from a vertex.
    ends: Rows<u32>,
    /// The weight of each of those, unless all are 1.
    weights: Option<Rows<f64>>,
    /// The total at each vertex, and its inverse square root.
    totals: Vec<f64>,
    scales: Vec<f64>,
    degree: Option<u64>,
}

impl Adjacency {
    /// Takes a graph with at least one vertex, and the number of times that each edge counts. Vertices
    /// are numbered in the order of its `node_identifiers`.
    pub fn new<G>(graph: G, weight: impl Fn(G::EdgeRef) -> f64) -> Result<Self, ExpanderError>
    where
        G: IntoNodeIdentifiers + IntoEdgeReferences + NodeIndexable,
    {
        let numbering = Numbering::new(graph);
        let n = numbering.vertices();
        require(n > 0, "the graph has no vertex")?;
        expect_links(n, 1)?;
        // A loop is one arc of twice the weight.
        let arcs = || {
            graph.edge_references().flat_map(|edge| {
                let (u, v) = numbering.ends(edge);
                let weight = if u == v { 2.0 * weight(edge) } else { weight(edge) };
                [(u, v, weight), (v, u, weight)].into_iter().take(if u == v { 1 } else { 2 })
            })
        };
        let mut totals = vec![0.0; n];
        let mut is_whole = true;
        let mut count = 0.0;
        for (from, _, weight) in arcs() {
            totals[from] += weight;
            if !(weight > 0.0 && totals[from].is_normal()) {
                return Err(ExpanderError::Weight(weight));
            }
            is_whole &= weight.fract() == 0.0;
            count += 1.0;
        }
        let repeats = is_whole && totals.iter().sum::<f64>() <= MAX_REPEATS * count;
        let copies = |(from, to, weight): (usize, usize, f64)| {
            std::iter::repeat_n((from, to as u32), if repeats { weight as usize } else { 1 })
        };
        let ends = Rows::deal(n, || arcs().flat_map(copies));
        let weights =
            (!repeats).then(|| Rows::deal(n, || arcs().map(|(from, _, weight)| (from, weight))));
        let degree = (is_whole && totals.iter().all(|&total| total == totals[0]))
            .then_some(totals[0] as u64);
        let scales = totals.iter().map(|total: &f64| total.sqrt().recip()).collect();
        Ok(Self { ends, weights, totals, scales, degree })
    }
}

impl Measurable for Adjacency {
    fn size(&self) -> usize {
        self.totals.len()
    }

    fn weight(&self, vertex: usize) -> f64 {
        self.totals[vertex]
    }

    #[inline(always)]
    fn for_each_edge(&self, vertex: usize, mut visit: impl FnMut(usize, f64)) {
        let ends = &self.ends[vertex];
        if let Some(weights) = &self.weights {
            for (&end, &weight) in ends.iter().zip(&weights[vertex]) {
                visit(end as usize, weight);
            }
        } else {
            for &end in ends {
                visit(end as usize, 1.0);
            }
        }
    }

    fn common_degree(&self) -> Option<u64> {
        self.degree
    }

    fn apply(&self, x: &[f64], first: usize, y: &mut [f64]) {
        let share = self.degree.filter(|&degree| degree > 0).map(|degree| 1.0 / degree as f64);
        for (v, y) in (first..).zip(y) {
            let mut sum = 0.0;
            *y = if let Some(share) = share {
                self.for_each_edge(v, |u, weight| sum += weight * x[u]);
                sum * share
            } else if self.totals[v] > 0.0 {
                self.for_each_edge(v, |u, weight| sum += weight * self.scales[u] * x[u]);
                sum * self.scales[v]
            } else {
                x[v]
            };
        }
    }
}
