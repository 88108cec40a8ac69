//! Connected components, by breadth-first search.

use crate::graph::Graph;

impl Graph {
    /// The sorted vertices of each connected component, in the order of their least vertices.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut is_reached = vec![false; self.vertices()];
        let mut reach = |v: usize| !std::mem::replace(&mut is_reached[v], true);
        let mut components = Vec::new();
        for root in 0..self.vertices() {
            if !reach(root) {
                continue;
            }
            let mut members = vec![root as u32];
            let mut explored = 0;
            while let Some(&v) = members.get(explored) {
                members.extend(self.adjacency(v as usize).iter().filter(|&&u| reach(u as usize)));
                explored += 1;
            }
            members.sort_unstable();
            components.push(members);
        }
        components
    }
}
