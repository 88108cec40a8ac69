//! Splitting a graph at its cut vertices (Hopcroft and Tarjan 1973, doi:10.1145/362248.362272).

use mc_core::{Cancelled, Observer};

use crate::graph::{Graph, STRETCH};

/// A connected piece of a graph, which shares at most one vertex with all the pieces before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// In increasing order.
    pub vertices: Vec<u32>,
    /// The place among them of the vertex that is shared.
    pub joint: Option<usize>,
}

impl Graph {
    /// Splits the subgraph on the vertices that are present at its cut vertices. Each edge lies in one block.
    ///
    /// A model whose states are symmetric can count a block apart from the rest, since every state of the
    /// joint then has the same weight. An *anchored* vertex, such as one with a list of colours or a field,
    /// breaks that symmetry. So the first block of a component keeps all its anchored vertices, and what
    /// lies between them. With no anchors, the blocks are the biconnected components.
    pub fn blocks(
        &self,
        is_present: impl Fn(usize) -> bool,
        is_anchored: impl Fn(usize) -> bool,
        observer: &dyn Observer,
    ) -> Result<Vec<Block>, Cancelled> {
        let mut search = DepthFirst {
            graph: self,
            is_present: &is_present,
            is_anchored: &is_anchored,
            times: vec![UNSEEN; self.vertices()],
            clock: UNSEEN,
            path: Vec::new(),
            unassigned: Vec::new(),
            blocks: Vec::new(),
        };
        let present = || (0..self.vertices()).filter(|&v| is_present(v));
        // From an anchored root, whatever has no anchor hangs below.
        for root in present().filter(|&v| is_anchored(v)).chain(present()) {
            if search.times[root] == UNSEEN {
                search.split_component(root, observer)?;
            }
        }
        search.blocks.reverse();
        Ok(search.blocks)
    }
}

/// The time of a vertex that the search has not reached.
const UNSEEN: u32 = 0;

/// A vertex on the path of the search.
struct Visit {
    vertex: u32,
    /// How many of its neighbours have been tried.
    tried: u32,
    /// The earliest time of any vertex that its subtree has an edge to.
    lowpoint: u32,
    /// Whether its subtree has an anchor.
    is_anchored: bool,
}

struct DepthFirst<'a, P, A> {
    graph: &'a Graph,
    is_present: P,
    is_anchored: A,
    /// When each vertex was reached.
    times: Vec<u32>,
    clock: u32,
    path: Vec<Visit>,
    /// The vertices that are reached and in no block yet, in the order of their times.
    unassigned: Vec<u32>,
    /// Each comes before the one that it hangs from.
    blocks: Vec<Block>,
}

impl<P: Fn(usize) -> bool, A: Fn(usize) -> bool> DepthFirst<'_, P, A> {
    fn split_component(&mut self, root: usize, observer: &dyn Observer) -> Result<(), Cancelled> {
        let earlier_blocks = self.blocks.len();
        self.enter(root, observer)?;
        while let Some(visit) = self.path.last_mut() {
            let neighbours = self.graph.adjacency(visit.vertex as usize);
            if let Some(u) = neighbours.get(visit.tried as usize).map(|&u| u as usize) {
                visit.tried += 1;
                match self.times[u] {
                    UNSEEN if (self.is_present)(u) => self.enter(u, observer)?,
                    UNSEEN => {}
                    time => visit.lowpoint = visit.lowpoint.min(time),
                }
            } else if let Some(finished) = self.path.pop() {
                self.leave(&finished, earlier_blocks);
            }
        }
        Ok(())
    }

    fn enter(&mut self, v: usize, observer: &dyn Observer) -> Result<(), Cancelled> {
        if (self.clock as usize).is_multiple_of(STRETCH) {
            observer.check()?;
        }
        self.clock += 1;
        self.times[v] = self.clock;
        self.unassigned.push(v as u32);
        self.path.push(Visit {
            vertex: v as u32,
            tried: 0,
            lowpoint: self.clock,
            is_anchored: (self.is_anchored)(v),
        });
        Ok(())
    }

    fn leave(&mut self, child: &Visit, earlier_blocks: usize) {
        if let Some(parent) = self.path.last_mut() {
            parent.lowpoint = parent.lowpoint.min(child.lowpoint);
            parent.is_anchored |= child.is_anchored;
            let joint = parent.vertex;
            if child.lowpoint >= self.times[joint as usize] && !child.is_anchored {
                self.cut_off(child.vertex, Some(joint));
            }
        } else if let Some(last) = self.blocks[earlier_blocks..].last_mut()
            && !child.is_anchored
        {
            // Only the root is left, and it is already in this block.
            last.joint = None;
            self.unassigned.clear();
        } else {
            self.cut_off(child.vertex, None);
        }
    }

    /// Makes a block of the joint and what is unassigned in the subtree of `top`.
    fn cut_off(&mut self, top: u32, joint: Option<u32>) {
        let time = |v: u32| self.times[v as usize];
        let first = self.unassigned.partition_point(|&v| time(v) < time(top));
        let mut vertices: Vec<u32> = self.unassigned.drain(first..).chain(joint).collect();
        vertices.sort_unstable();
        let joint = joint.and_then(|joint| vertices.binary_search(&joint).ok());
        self.blocks.push(Block { vertices, joint });
    }
}
