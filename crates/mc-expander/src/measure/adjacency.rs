//! A petgraph graph, laid out to be measured.

use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

use super::Measurable;
use crate::graph::expect_links;
use crate::{ExpanderError, require};

/// Any graph, regular or not, connected or not.
///
/// Directions are ignored, parallel edges add, and a loop counts at both of its ends. The walk stays
/// at a vertex that has no edge.
#[derive(Clone, Debug)]
pub struct Adjacency {
    starts: Vec<usize>,
    ends: Vec<u32>,
    /// Empty if all are 1.
    weights: Vec<f64>,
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
        let (mut numbers, mut n) = (vec![0; graph.node_bound()], 0);
        for node in graph.node_identifiers() {
            numbers[graph.to_index(node)] = n;
            n += 1;
        }
        require(n > 0, "the graph has no vertex")?;
        expect_links(n, 1)?;
        // A loop is one entry of twice the weight.
        let links = || {
            graph.edge_references().flat_map(|edge| {
                let [u, v] = [edge.source(), edge.target()].map(|end| numbers[graph.to_index(end)]);
                let links = if u == v {
                    [Some((u, u, 2.0 * weight(edge))), None]
                } else {
                    [(u, v), (v, u)].map(|(a, b)| Some((a, b, weight(edge))))
                };
                links.into_iter().flatten()
            })
        };
        let (mut starts, mut totals, mut is_whole) = (vec![0; n + 1], vec![0.0; n], true);
        // Whole weights stand as repeats if that takes little room, since rows without weights are quicker.
        let (mut entries, mut sum) = (0.0, 0.0);
        for (from, _, weight) in links() {
            totals[from] += weight;
            if !(weight > 0.0 && totals[from].is_normal()) {
                return Err(ExpanderError::Weight(weight));
            }
            (is_whole, entries, sum) =
                (is_whole && weight.fract() == 0.0, entries + 1.0, sum + weight);
        }
        let repeats = is_whole && sum <= 2.0 * entries;
        let copies = |weight: f64| if repeats { weight as usize } else { 1 };
        links().for_each(|(from, _, weight)| starts[from] += copies(weight));
        (0..n).for_each(|v| starts[v + 1] += starts[v]);
        let (mut ends, mut weights) =
            (vec![0; starts[n]], vec![0.0; if repeats { 0 } else { starts[n] }]);
        for (from, to, weight) in links() {
            starts[from] -= copies(weight);
            ends[starts[from]..][..copies(weight)].fill(to as u32);
            weights.get_mut(starts[from]).into_iter().for_each(|entry| *entry = weight);
        }
        let degree = (is_whole && totals.iter().all(|&total| total == totals[0]))
            .then_some(totals[0] as u64);
        let scales = totals.iter().map(|total: &f64| total.sqrt().recip()).collect();
        Ok(Self { starts, ends, weights, totals, scales, degree })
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
        let row = self.starts[vertex]..self.starts[vertex + 1];
        match self.weights.get(row.clone()) {
            Some(weights) => self.ends[row]
                .iter()
                .zip(weights)
                .for_each(|(&end, &weight)| visit(end as usize, weight)),
            None => self.ends[row].iter().for_each(|&end| visit(end as usize, 1.0)),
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
