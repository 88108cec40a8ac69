//! Compact graphs, and the ways to take one apart before counting on it.
//!
//! - A [`Graph`] holds the sorted neighbours of all vertices in one array.
//! - [`Graph::components`] and [`Graph::blocks`] find the pieces that can be counted one by one.
//! - [`elimination`] searches for an order in which to sum over the vertices of a piece.
//!
//! ```
//! use mc_graph::Graph;
//!
//! // Two triangles that share the vertex 2, and a vertex on its own.
//! let graph = Graph::from_edges(6, [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2)])?;
//! assert_eq!(graph.components(), [vec![0, 1, 2, 3, 4], vec![5]]);
//! assert_eq!(graph.blocks(|_| true, |_| false, &())?.len(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod components;
pub mod elimination;
mod graph;
mod numbering;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;

pub use blocks::Block;
pub use graph::{Graph, GraphError, MAX_VERTICES};
pub use numbering::Numbering;
