//! What a model says about the price of an elimination.

/// The price of eliminating vertices, in one model on one graph.
///
/// Work is counted in visits to an entry of a table, about 10 ns each. The search counts its own work in
/// that unit too, so that it stops when a better order would not repay it, alike on every machine.
pub trait Cost {
    /// The most vertices in a scope.
    const MAX_WIDTH: usize;

    /// What it takes to eliminate a vertex with this scope, after `eliminated` others. The scope is in
    /// increasing order.
    fn forecast(&self, vertex: usize, scope: &[u32], eliminated: usize) -> Forecast;

    /// The entries of a typical table on 0, 1, 2, … vertices. Annealing is guided by this alone, and takes
    /// all widths past the end to be as bad as the last.
    fn entries_by_width(&self) -> impl Iterator<Item = f64>;

    /// Work that no order avoids. If that is past the limit, no search is made.
    fn least_work(&self) -> f64 {
        0.0
    }
}

/// A prediction for the elimination of one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Forecast {
    /// The entries in its table.
    pub entries: f64,
    /// The memory of that table.
    pub bytes: f64,
    /// The work to fill it.
    pub work: f64,
}

/// The most that an order may be predicted to take. Either may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The work of all steps together.
    pub work: f64,
    /// The memory of any one table.
    pub bytes: f64,
}
