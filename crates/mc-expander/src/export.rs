//! From a neighbour function to a stored graph.

use petgraph::graph::{NodeIndex, UnGraph};

use crate::Numbered;
use crate::error::ExpanderError;

/// The graph, with each parallel edge on its own and of weight 1.
///
/// A loop counts at both of its ends, so it stands for two edges of the neighbour function. Where one
/// is left over, it becomes a loop of weight ½.
pub fn to_petgraph(graph: &impl Numbered) -> Result<UnGraph<(), f64>, ExpanderError> {
    graph.expect_listable()?;
    let n = graph.vertices();
    let mut stored = UnGraph::with_capacity(n, n * graph.degree() as usize / 2);
    (0..n).for_each(|_| _ = stored.add_node(()));
    for v in 0..n {
        let mut add = |u: usize, weight: f64| {
            _ = stored.add_edge(NodeIndex::new(v), NodeIndex::new(u), weight)
        };
        let mut fixed = 0_u32;
        graph.for_each_neighbour(v, |u| {
            fixed += u32::from(u == v);
            if u > v {
                add(u, 1.0);
            }
        });
        (0..fixed).step_by(2).for_each(|paired| add(v, f64::from((fixed - paired).min(2)) / 2.0));
    }
    Ok(stored)
}
