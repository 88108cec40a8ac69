//! Better elimination orders, by annealing a contraction tree (Kalachev, Panteleev and Yung).
//!
//! The leaves of the tree are the edges of the graph. A vertex is *open* at a node if it has edges both
//! under the node and elsewhere, and is eliminated where it closes. A rotation changes the open set of
//! one node only, so a move costs a few operations on bits.

use fearless_simd::{Level, dispatch};
use mc_core::Stream;
use rand::RngExt;

use super::trie::MAX_WIDTH;
use crate::Problem;

/// The most vertices. Larger graphs that are narrow enough are served well by greedy orders.
pub(super) const MAX_VERTICES: usize = 512;

/// The temperature at the start, for an energy that is the logarithm of the local cost.
const HOTTEST: f64 = 0.8;

pub(super) struct Tree {
    /// The children of each node. The first nodes are leaves, and the last is the root.
    children: Vec<[usize; 2]>,
    leaves: usize,
    words: usize,
    /// The open set of each node, as `words` words of bits.
    open: Vec<u64>,
    /// The cost of a node whose children have this many vertices open.
    costs: Vec<f64>,
}

impl Tree {
    /// The tree that follows an elimination order of a connected graph.
    pub(super) fn new(problem: &Problem, order: impl Iterator<Item = usize>) -> Self {
        let (n, leaves) = (problem.vertices(), problem.edge_count());
        let words = n.div_ceil(64);
        let mut tree = Self {
            children: vec![[0; 2]; leaves],
            leaves,
            words,
            open: vec![0; 2 * leaves * words],
            costs: costs(problem),
        };
        for (leaf, (u, v)) in problem.edges().enumerate() {
            [u, v]
                .into_iter()
                .for_each(|end| tree.open[leaf * words + end / 64] |= 1 << (end % 64));
        }
        let mut roots: Vec<usize> = (0..leaves).collect();
        for v in order {
            let mut bucket: Vec<usize> = roots
                .extract_if(.., |&mut node| tree.set(node)[v / 64] >> (v % 64) & 1 == 1)
                .collect();
            bucket.sort_by_key(|&node| tree.width(node, node));
            roots.extend(bucket.into_iter().reduce(|a, b| {
                let node = tree.children.len();
                tree.children.push([a, b]);
                (0..words)
                    .for_each(|i| tree.open[node * words + i] = tree.set(a)[i] | tree.set(b)[i]);
                node
            }));
        }
        // So far a set holds every vertex under its node. From the root down, those that close are dropped.
        let root = tree.children.len() - 1;
        tree.open[root * words..].fill(0);
        for node in (leaves..=root).rev() {
            let [a, b] = tree.children[node];
            for i in 0..words {
                let [above, x, y] = [node, a, b].map(|node| tree.set(node)[i]);
                (tree.open[a * words + i], tree.open[b * words + i]) =
                    (x & (y | above), y & (x | above));
            }
        }
        tree
    }

    fn set(&self, node: usize) -> &[u64] {
        &self.open[node * self.words..][..self.words]
    }

    fn width(&self, a: usize, b: usize) -> usize {
        self.set(a).iter().zip(self.set(b)).map(|(a, b)| (a | b).count_ones() as usize).sum()
    }

    /// Cools the tree in this many sweeps, and returns the work that took.
    pub(super) fn anneal(&mut self, sweeps: usize, rng: &mut Stream) -> f64 {
        // Only the wider instruction sets can count bits in one step.
        dispatch!(Level::new(), _ => for left in (0..sweeps).rev() {
            self.sweep(HOTTEST * left as f64 / sweeps as f64, rng);
        });
        (sweeps * self.leaves * (1 + self.words)) as f64 / 2.0
    }

    /// Tries one rotation at every node.
    #[inline(always)]
    fn sweep(&mut self, temperature: f64, rng: &mut Stream) {
        let mut rotated = [0; MAX_VERTICES / 64];
        for parent in self.leaves..self.children.len() {
            // ((a, b), c) becomes ((a, c), b).
            let noise: u64 = rng.random();
            let (side, half) = ((noise & 1) as usize, (noise >> 1 & 1) as usize);
            let side = side ^ usize::from(self.children[parent][side] < self.leaves);
            let (inner, c) = (self.children[parent][side], self.children[parent][1 - side]);
            if inner < self.leaves {
                continue;
            }
            let (a, b) = (self.children[inner][half], self.children[inner][1 - half]);
            let mut widths = [0; 4];
            for (i, rotated) in rotated[..self.words].iter_mut().enumerate() {
                let [a, b, c, inner, parent] =
                    [a, b, c, inner, parent].map(|node| self.open[node * self.words + i]);
                *rotated = (a | c) & (b | parent);
                widths
                    .iter_mut()
                    .zip([a | b, inner | c, a | c, *rotated | b])
                    .for_each(|(width, set)| *width += set.count_ones() as usize);
            }
            let costs = widths.map(|width| self.costs[width.min(self.costs.len() - 1)]);
            // The bits of a float are close enough to a multiple of its logarithm.
            let rise = |from: f64, to: f64| (to.to_bits() as i64 - from.to_bits() as i64) as f64;
            let exponential = rise(f64::from((noise >> 32) as u32), f64::from(u32::MAX));
            if rise(costs[0] + costs[1], costs[2] + costs[3]) <= temperature * exponential {
                self.children[inner][1 - half] = c;
                self.children[parent][1 - side] = b;
                self.open[inner * self.words..][..self.words]
                    .copy_from_slice(&rotated[..self.words]);
            }
        }
    }

    /// The vertices in the order in which they close.
    pub(super) fn order(&self) -> Vec<usize> {
        let (mut order, mut waiting) = (Vec::new(), vec![self.children.len() - 1]);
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

/// The patterns of each number of vertices, if no edge joins them.
fn costs(problem: &Problem) -> Vec<f64> {
    let mut ways = vec![0.0; 1 + MAX_WIDTH.min(problem.colors() as usize)];
    ways[0] = 1.0;
    let next = |_| {
        let total = ways.iter().sum();
        (0..ways.len()).rev().for_each(|b| {
            ways[b] = ways[b] * b as f64 + b.checked_sub(1).map_or(0.0, |fewer| ways[fewer])
        });
        total
    };
    (0..2 * MAX_WIDTH).map(next).collect()
}
