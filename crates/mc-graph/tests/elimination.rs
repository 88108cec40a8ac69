//! Elimination orders: that their scopes are right on any graph, and that they are cheap.

use std::collections::BTreeSet;
use std::time::Duration;

use mc_core::{Cancelled, Deadline, stream};
use mc_graph::Graph;
use mc_graph::elimination::{Cost, Forecast, Limits, Order, Search};
use rand::RngExt;

const UNLIMITED: Limits = Limits { work: f64::INFINITY, bytes: f64::INFINITY };

/// Full tables over this many states at each vertex, with a fixed work for each step besides.
struct Full {
    states: f64,
    overhead: f64,
}

const SPINS: Full = Full { states: 2.0, overhead: 0.0 };

impl Cost for Full {
    const MAX_WIDTH: usize = 40;

    fn forecast(&self, _: usize, scope: &[u32], _: usize) -> Forecast {
        let entries = self.states.powi(scope.len() as i32);
        Forecast { entries, bytes: 8.0 * entries, work: self.overhead + self.states * entries }
    }

    fn entries_by_width(&self) -> impl Iterator<Item = f64> {
        (0..).map(|width| self.states.powi(width))
    }
}

fn search(graph: &Graph, cost: &Full, limits: Limits) -> Option<Order> {
    Search::new(graph, cost, limits, &()).finish().expect("nothing cancels")
}

fn random_graph(vertices: usize, edges: usize, seed: u64) -> Graph {
    let mut rng = stream(seed, 0);
    let edge = |_| (rng.random_range(0..vertices), rng.random_range(0..vertices));
    Graph::from_edges(vertices, (0..edges).map(edge)).expect("the ends are vertices")
}

fn grid(side: usize) -> Graph {
    let across = (0..side * side).filter(|v| v % side > 0).map(|v| (v - 1, v));
    let down = (side..side * side).map(|v| (v - side, v));
    Graph::from_edges(side * side, across.chain(down)).expect("the ends are vertices")
}

/// Eliminates on sets, and compares each scope.
fn assert_valid(graph: &Graph, order: &Order) {
    let mut left: Vec<BTreeSet<usize>> =
        (0..graph.vertices()).map(|v| graph.neighbours(v).collect()).collect();
    let vertices: Vec<usize> = order.steps.iter().map(|step| step.vertex).collect();
    assert_eq!(vertices.len(), graph.vertices());
    assert_eq!(BTreeSet::from_iter(&vertices).len(), graph.vertices());
    for step in &order.steps {
        let scope = std::mem::take(&mut left[step.vertex]);
        let latest_first = vertices.iter().rev().filter(|v| scope.contains(v));
        assert!(latest_first.map(|&v| v as u32).eq(step.scope.iter().copied()));
        for &u in &scope {
            left[u].extend(&scope);
            left[u].retain(|&w| w != u && w != step.vertex);
        }
    }
    assert_eq!(order.work, order.steps.iter().map(|step| step.forecast.work).sum::<f64>());
}

#[test]
fn scopes_are_right_on_graphs_with_any_components() {
    // The overhead makes annealing seem worthwhile, even with no edge.
    let cost = Full { states: 3.0, overhead: 2e4 };
    for vertices in [0, 1, 2, 5, 30, 70] {
        for edges in [0, 1, 2, 20, 100].into_iter().filter(|&edges| edges == 0 || vertices > 0) {
            let graph = random_graph(vertices, edges, 0);
            assert_valid(&graph, &search(&graph, &cost, UNLIMITED).expect("there is no limit"));
        }
    }
}

#[test]
fn a_grid_costs_less_than_it_would_row_by_row() {
    for side in [5, 12, 16] {
        let graph = grid(side);
        let order = search(&graph, &SPINS, UNLIMITED).expect("there is no limit");
        assert_valid(&graph, &order);
        // Row by row, the scope is the next `side` vertices, but for the first row and the last.
        let row_by_row = (side * (side - 2)) as f64 * 2_f64.powi(side as i32 + 1);
        assert!(order.work < row_by_row, "{side}: {} against {row_by_row}", order.work);
    }
}

#[test]
fn annealing_improves_on_the_greedy_rules() {
    let graph = random_graph(120, 260, 0);
    let search = Search::new(&graph, &SPINS, UNLIMITED, &());
    let greedy_work = search.predicted();
    let order = search.finish().expect("nothing cancels").expect("there is no limit");
    assert_valid(&graph, &order);
    assert!(order.work < greedy_work / 2.0, "{} against {greedy_work}", order.work);
}

#[test]
fn limits_and_cancellation_leave_no_order() {
    // Some table of this grid has at least 2¹² entries.
    let graph = grid(12);
    assert_eq!(search(&graph, &SPINS, Limits { bytes: 8.0 * 4095.0, ..UNLIMITED }), None);
    assert_eq!(search(&graph, &SPINS, Limits { work: 4096.0, ..UNLIMITED }), None);
    let passed = Deadline::after(Duration::ZERO);
    assert_eq!(Search::new(&graph, &SPINS, UNLIMITED, &passed).finish(), Err(Cancelled));
}
