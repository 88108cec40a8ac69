//! An elimination order, with the table that each step leaves.

use super::cost::Forecast;

/// The elimination of one vertex.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// The vertex.
    pub vertex: usize,
    /// The vertices of its table, in the reverse of the order. So the last of them is the next to go, and
    /// takes the table in. It is empty for the last vertex of a component.
    pub scope: Vec<u32>,
    /// What the step is predicted to take.
    pub forecast: Forecast,
}

/// A step for each vertex of a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    /// From first to last.
    pub steps: Vec<Step>,
    /// The predicted work of them all.
    pub work: f64,
}
