//! Adjacency, components and blocks, against brute force on small random graphs.

use std::collections::BTreeSet;

use mc_core::stream;
use mc_graph::{Graph, GraphError, MAX_VERTICES};
use rand::RngExt;

/// Sparse multigraphs with loops, which have many cut vertices, and the edges that they were made from.
fn graphs() -> impl Iterator<Item = (Graph, Vec<(usize, usize)>)> {
    let mut rng = stream(0, 0);
    (0..2000).map(move |_| {
        let n = rng.random_range(1..40);
        let edges: Vec<_> = (0..rng.random_range(0..2 * n))
            .map(|_| (rng.random_range(0..n), rng.random_range(0..n)))
            .collect();
        (Graph::from_edges(n, edges.clone()).expect("the ends are vertices"), edges)
    })
}

fn all_but(graph: &Graph, left_out: u32) -> Vec<u32> {
    (0..graph.vertices() as u32).filter(|&v| v != left_out).collect()
}

#[test]
fn each_edge_is_kept_once_and_loops_are_dropped() {
    for (graph, edges) in graphs() {
        let proper = edges.iter().filter(|(u, v)| u != v);
        let expected: BTreeSet<_> = proper.map(|&(u, v)| (u.max(v), u.min(v))).collect();
        assert!(graph.edges().eq(expected.iter().map(|&(v, u)| (u, v))));
        assert!(graph.edges().all(|(u, v)| graph.are_adjacent(u, v) && graph.are_adjacent(v, u)));
        assert!((0..graph.vertices()).flat_map(|v| graph.arcs(v)).eq(0..2 * expected.len()));
    }
    assert_eq!(Graph::from_edges(3, [(0, 3)]), Err(GraphError::NoSuchVertex(3)));
    assert_eq!(Graph::from_edges(usize::MAX, []), Err(GraphError::TooLarge(usize::MAX)));
    assert!(GraphError::TooLarge(0).to_string().contains(&MAX_VERTICES.to_string()));
}

#[test]
fn a_subgraph_has_the_edges_among_its_vertices() {
    for (graph, _) in graphs() {
        for stride in [1, 2, 20] {
            let kept: Vec<u32> = (0..graph.vertices() as u32).step_by(stride).collect();
            let among = graph.edges().filter(|(u, v)| u % stride == 0 && v % stride == 0);
            assert!(graph.induced(&kept).edges().eq(among.map(|(u, v)| (u / stride, v / stride))));
        }
    }
}

#[test]
fn components_are_those_that_petgraph_finds() {
    for (graph, edges) in graphs() {
        let mut sets = petgraph::unionfind::UnionFind::new(graph.vertices());
        for (u, v) in edges {
            sets.union(u, v);
        }
        let labels = sets.into_labeling();
        let with =
            |v: usize| (0..).zip(&labels).filter(|(_, label)| **label == labels[v]).collect();
        let expected: BTreeSet<Vec<(u32, _)>> = (0..labels.len()).map(with).collect();
        let vertices = |members: Vec<(u32, _)>| members.iter().map(|member| member.0).collect();
        assert_eq!(graph.components(), expected.into_iter().map(vertices).collect::<Vec<Vec<_>>>());
    }
}

#[test]
fn blocks_share_only_their_joints_and_split_all_that_has_no_anchor() {
    let is_present = |v: usize| v % 7 != 6;
    for ((graph, _), anchors) in graphs().zip([0, 1, 5].into_iter().cycle()) {
        let is_anchored = |v: usize| v < anchors;
        let mut seen = BTreeSet::new();
        let mut edges = 0;
        for block in graph.blocks(is_present, is_anchored, &()).expect("nothing cancels") {
            let places = 0..block.vertices.len();
            let shared = places.clone().filter(|&place| !seen.insert(block.vertices[place]));
            assert!(shared.eq(block.joint));
            let part = graph.induced(&block.vertices);
            edges += part.edge_count();
            assert_eq!(part.components().len(), 1);
            let mut own = places.filter(|&place| Some(place) != block.joint);
            if own.any(|place| is_anchored(block.vertices[place] as usize)) {
                assert_eq!(block.joint, None);
            } else {
                let cuts = |v| part.induced(&all_but(&part, v)).components().len() > 1;
                assert!(!(0..part.vertices() as u32).any(cuts));
            }
        }
        assert_eq!(seen.len(), (0..graph.vertices()).filter(|&v| is_present(v)).count());
        assert_eq!(edges, graph.edges().filter(|&(u, v)| is_present(u) && is_present(v)).count());
    }
}
