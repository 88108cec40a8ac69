//! Better elimination orders, by annealing a contraction tree (Kalachev, Panteleev and Yung 2021,
//! arXiv:2108.05665).
//!
//! The leaves of the tree are the edges of the graph. A vertex is *open* at a node if it has edges both
//! under the node and elsewhere, and is eliminated where it closes. A rotation changes the open set of
//! one node only, so a move costs a few operations on bits.

use fearless_simd::{Level, dispatch};
use mc_core::Stream;
use rand::RngExt;

use crate::graph::Graph;

/// The most vertices. Larger graphs that are narrow enough are served well by greedy orders.
pub(super) const MAX_VERTICES: usize = 512;

/// The temperature at the start, for an energy that is the logarithm of the local cost.
const HOTTEST: f64 = 0.8;

pub(super) struct ContractionTree {
    /// The children of each node. The first nodes are leaves, and the last is the root.
    children: Vec<[usize; 2]>,
    leaves: usize,
    words: usize,
    /// The open set of each node, as `words` words of bits.
    open: Vec<u64>,
}

impl ContractionTree {
    /// The tree that follows an elimination order of a graph with an edge.
    pub(super) fn new(graph: &Graph, order: impl Iterator<Item = usize>) -> Self {
        let leaves = graph.edge_count();
        let words = graph.vertices().div_ceil(64);
        let open = vec![0; 2 * leaves * words];
        let mut tree = Self { children: vec![[0; 2]; leaves], leaves, words, open };
        for (leaf, (u, v)) in graph.edges().enumerate() {
            for end in [u, v] {
                tree.open[leaf * words + end / 64] |= 1 << (end % 64);
            }
        }
        let mut roots: Vec<usize> = (0..leaves).collect();
        for v in order {
            let has_vertex = |node: &mut usize| tree.set(*node)[v / 64] >> (v % 64) & 1 == 1;
            let bucket = roots.extract_if(.., has_vertex).collect();
            roots.extend(tree.join(bucket));
        }
        // Each component has left a root of its own.
        tree.join(roots);
        tree.drop_closed_vertices();
        tree
    }

    /// Joins some subtrees, the narrowest first. The set of a new node holds every vertex under it.
    fn join(&mut self, mut roots: Vec<usize>) -> Option<usize> {
        roots.sort_by_key(|&node| self.set(node).iter().map(|word| word.count_ones()).sum::<u32>());
        roots.into_iter().reduce(|a, b| {
            let node = self.children.len();
            self.children.push([a, b]);
            for i in 0..self.words {
                self.open[node * self.words + i] = self.set(a)[i] | self.set(b)[i];
            }
            node
        })
    }

    /// From the root down, keeps in each set only the vertices that also occur elsewhere.
    fn drop_closed_vertices(&mut self) {
        let root = self.children.len() - 1;
        self.open[root * self.words..].fill(0);
        for node in (self.leaves..=root).rev() {
            let [a, b] = self.children[node];
            for i in 0..self.words {
                let [above, under_a, under_b] = [node, a, b].map(|node| self.set(node)[i]);
                self.open[a * self.words + i] = under_a & (under_b | above);
                self.open[b * self.words + i] = under_b & (under_a | above);
            }
        }
    }

    fn set(&self, node: usize) -> &[u64] {
        &self.open[node * self.words..][..self.words]
    }

    /// Cools the tree in this many sweeps, and returns the work that took. `costs` has the cost of a node
    /// whose children have 0, 1, 2, … vertices open.
    pub(super) fn anneal(&mut self, costs: &[f64], sweeps: usize, rng: &mut Stream) -> f64 {
        // Only the wider instruction sets can count bits in one step.
        dispatch!(Level::new(), _ => for left in (0..sweeps).rev() {
            self.sweep(costs, HOTTEST * left as f64 / sweeps as f64, rng);
        });
        (sweeps * self.leaves * (1 + self.words)) as f64 / 2.0
    }

    /// Proposes at every node that ((a, b), c) become ((a, c), b), and accepts by Metropolis's rule.
    #[inline(always)]
    fn sweep(&mut self, costs: &[f64], temperature: f64, rng: &mut Stream) {
        let mut rotated = [0; MAX_VERTICES / 64];
        for parent in self.leaves..self.children.len() {
            // Two bits choose the rotation, and the high half decides on it.
            let noise: u64 = rng.random();
            let side = (noise & 1) as usize;
            let side = side ^ usize::from(self.children[parent][side] < self.leaves);
            let inner = self.children[parent][side];
            if inner < self.leaves {
                continue;
            }
            let half = (noise >> 1 & 1) as usize;
            let a = self.children[inner][half];
            let b = self.children[inner][1 - half];
            let c = self.children[parent][1 - side];
            let mut widths = [0; 4];
            for (i, rotated) in rotated[..self.words].iter_mut().enumerate() {
                let [a, b, c, inner, parent] =
                    [a, b, c, inner, parent].map(|node| self.open[node * self.words + i]);
                *rotated = (a | c) & (b | parent);
                for (width, set) in widths.iter_mut().zip([a | b, inner | c, a | c, *rotated | b]) {
                    *width += set.count_ones() as usize;
                }
            }
            let [old_inner, old_parent, new_inner, new_parent] =
                widths.map(|width| costs[width.min(costs.len() - 1)]);
            let exponential = log_ratio(f64::from(u32::MAX), f64::from((noise >> 32) as u32));
            let rise = log_ratio(new_inner + new_parent, old_inner + old_parent);
            if rise <= temperature * exponential {
                self.children[inner][1 - half] = c;
                self.children[parent][1 - side] = b;
                self.open[inner * self.words..][..self.words]
                    .copy_from_slice(&rotated[..self.words]);
            }
        }
    }

    /// The vertices in the order in which they close.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut waiting = vec![self.children.len() - 1];
        while let Some(node) = waiting.pop() {
            let [a, b] = self.children[node];
            for i in 0..self.words {
                let closed = (self.set(a)[i] | self.set(b)[i]) & !self.set(node)[i];
                order.extend((0..64).filter(|bit| closed >> bit & 1 == 1).map(|bit| 64 * i + bit));
            }
            waiting.extend([a, b].into_iter().filter(|&child| child >= self.leaves));
        }
        order.reverse();
        order
    }
}

/// About 2⁵² log₂(a / b). The bits of a float are close enough to a multiple of its logarithm.
#[inline(always)]
fn log_ratio(a: f64, b: f64) -> f64 {
    (a.to_bits() as i64 - b.to_bits() as i64) as f64
}
