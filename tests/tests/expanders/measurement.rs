//! Spectra and expansion of graphs that users bring.

use approx::assert_relative_eq;
use mc_expander::{Adjacency, Expansion, Spectrum};
use nalgebra::DMatrix;
use petgraph::graph::UnGraph;
use rand::RngExt;
use rapidmix_tests::Graph;

fn measure(graph: &Graph) -> (Adjacency, Spectrum) {
    let adjacency = graph.adjacency();
    let spectrum = Spectrum::measure(&adjacency, 1e-9, &()).unwrap();
    (adjacency, spectrum)
}

fn prism(n: usize) -> Graph {
    Graph::by_rule("prism", 2 * n, |u, v| {
        u + n == v || (u / n == v / n && [1, n - 1].contains(&(v - u)))
    })
}

#[test]
fn the_ramanujan_test_is_right_for_bipartite_and_disconnected_graphs() {
    let heawood =
        Graph::by_rule("Heawood", 14, |u, v| u < 7 && v >= 7 && [0, 1, 3].contains(&((v - u) % 7)));
    let two_cliques = Graph::by_rule("2 K4", 8, |u, v| u / 4 == v / 4);
    for (graph, second, is_ramanujan) in [
        (Graph::bipartite(3), Some(0.0), Some(true)),
        (heawood, Some(2_f64.sqrt() / 3.0), Some(true)),
        (prism(7), Some((1.0 + 2.0 * (std::f64::consts::TAU / 7.0).cos()) / 3.0), Some(true)),
        // Here it is the least eigenvalue that fails.
        (prism(9), Some((1.0 + 2.0 * (std::f64::consts::TAU / 9.0).cos()) / 3.0), Some(false)),
        (two_cliques, Some(1.0), Some(false)),
        (Graph::path(2), Some(-1.0), Some(true)),
        (Graph::path(1), None, Some(true)),
        (Graph::path(3), Some(0.0), None),
        (Graph::by_rule("no edge", 3, |_, _| false), Some(1.0), Some(false)),
    ] {
        let spectrum = measure(&graph).1;
        assert_eq!(
            (spectrum.second.is_some(), spectrum.is_ramanujan),
            (second.is_some(), is_ramanujan),
            "{}",
            graph.name
        );
        assert_relative_eq!(
            spectrum.second.map_or(0.0, |found| found.value),
            second.unwrap_or(0.0),
            epsilon = 1e-9
        );
    }
}

#[test]
fn thin_graphs_meet_their_closed_forms() {
    let n = 60_001_u32;
    let angle = std::f64::consts::PI / f64::from(n);
    let cycle = || (0..n).map(|v| (v, (v + 1) % n));
    let path: Vec<_> = cycle().take(n as usize - 1).collect();
    let wheel = cycle().chain((0..n).map(|v| (v, n))).collect();
    let prism = cycle().flat_map(|(u, v)| [(u, v), (u + n, v + n), (u, u + n)]).collect();
    let (second, least) = ((2.0 * angle).cos(), -angle.cos());
    for (edges, expected) in [
        (path, [(std::f64::consts::PI / f64::from(n - 1)).cos(), -1.0]),
        (cycle().collect(), [second, least]),
        (wheel, [2.0 * second / 3.0, 2.0 * least / 3.0]),
        (prism, [(2.0 * second + 1.0) / 3.0, (2.0 * least - 1.0) / 3.0]),
    ] {
        let adjacency = Adjacency::new(&UnGraph::<(), ()>::from_edges(edges), |_| 1.0).unwrap();
        let spectrum = Spectrum::measure(&adjacency, 1e-11, &()).unwrap();
        let found = [spectrum.second.unwrap().value, spectrum.least.value];
        assert_relative_eq!(&found[..], &expected[..], epsilon = 1e-11);
        let cut = spectrum.sparse_cut(&adjacency, &()).unwrap().unwrap();
        assert!(cut.conductance <= (2.0 * (1.0 - expected[0])).sqrt());
    }
}

#[test]
fn any_weighted_multigraph_agrees_with_a_dense_solver() {
    for seed in 0..500 {
        let mut rng = mc_core::stream(seed, 0);
        let n = rng.random_range(2..25);
        let (mut graph, mut matrix) = (UnGraph::<(), f64>::default(), DMatrix::<f64>::zeros(n, n));
        let nodes: Vec<_> = (0..n).map(|_| graph.add_node(())).collect();
        for _ in 0..rng.random_range(0..3 * n) {
            let (u, v, weight) = (
                rng.random_range(0..n),
                rng.random_range(0..n),
                [1.0, 2.0, 0.3][rng.random_range(0..=seed as usize % 3)],
            );
            graph.add_edge(nodes[u], nodes[v], weight);
            matrix[(u, v)] += weight;
            matrix[(v, u)] += weight;
        }
        let totals = matrix.column_sum();
        let entry = |u: usize, v: usize| {
            if totals[u] * totals[v] == 0.0 {
                f64::from(u == v)
            } else {
                matrix[(u, v)] / f64::sqrt(totals[u] * totals[v])
            }
        };
        let mut expected: Vec<f64> =
            DMatrix::from_fn(n, n, entry).symmetric_eigenvalues().as_slice().into();
        expected.sort_by(f64::total_cmp);

        let adjacency = Adjacency::new(&graph, |edge| *edge.weight()).unwrap();
        let spectrum = Spectrum::measure(&adjacency, 1e-9, &()).unwrap();
        assert_relative_eq!(
            &[spectrum.second.unwrap().value, spectrum.least.value][..],
            &[expected[n - 2], expected[0]][..],
            epsilon = 1e-8
        );
        let (gap, cut) =
            (1.0 - expected[n - 2], spectrum.sparse_cut(&adjacency, &()).unwrap().unwrap());
        assert!(
            (gap / 2.0 - 1e-8..=(2.0 * gap + 1e-12).sqrt()).contains(&cut.conductance),
            "seed {seed}"
        );
    }
}

#[test]
fn the_counterexample_to_the_non_lazy_formula() {
    let rows = [[2, 3, 4], [1, 2, 4], [0, 2, 4], [0, 1, 3], [0, 1, 3]];
    let (adjacency, spectrum) =
        measure(&Graph::by_rule("", 10, |u, v| u < 5 && v >= 5 && rows[u].contains(&(v - 5))));
    assert_relative_eq!(spectrum.second.unwrap().value, 2.0 / 3.0, epsilon = 1e-9);
    assert_eq!(
        Expansion::measure(&adjacency, &spectrum, &()).unwrap().unwrap().bounds,
        [5.0 / 6.0; 2]
    );
}

#[test]
fn a_witness_has_the_expansion_that_is_reported() {
    for graph in [
        Graph::petersen(),
        Graph::random_regular(16, 3, 1),
        Graph::cycle(12),
        Graph::cycle(101),
        prism(40),
        Graph::random_regular(500, 4, 1),
    ] {
        let (adjacency, spectrum) = measure(&graph);
        let Expansion { bounds: [low, high], witness } =
            Expansion::measure(&adjacency, &spectrum, &()).unwrap().unwrap();
        let side = graph.vertices as f64 / if spectrum.is_bipartite() { 2.0 } else { 1.0 };
        let expansion = |set: &[usize]| {
            let is_reached = |w: &usize| {
                graph
                    .edges
                    .iter()
                    .any(|(u, v)| (u == w && set.contains(v)) || (v == w && set.contains(u)))
            };
            ((0..graph.vertices).filter(is_reached).count() as f64 / set.len() as f64 - 1.0)
                / (1.0 - set.len() as f64 / side)
        };
        assert_relative_eq!(expansion(&witness), high, epsilon = 1e-12);
        assert!(low > 0.0 && low <= high);
        if graph.vertices <= 16 && !spectrum.is_bipartite() {
            let subset =
                |bits: u32| (0..graph.vertices).filter(|v| bits >> v & 1 == 1).collect::<Vec<_>>();
            let least = (1..(1 << graph.vertices) - 1)
                .map(|bits| expansion(&subset(bits)))
                .fold(f64::MAX, f64::min);
            assert_relative_eq!(least, low, epsilon = 1e-12);
        }
    }
}

#[test]
fn a_sweep_finds_the_half_of_a_cycle() {
    // Half of one side has one neighbour more than its size: c = 4/N.
    let (adjacency, spectrum) = measure(&Graph::cycle(400));
    assert_relative_eq!(
        Expansion::measure(&adjacency, &spectrum, &()).unwrap().unwrap().bounds[1],
        4.0 / 200.0
    );
    assert!(spectrum.mixing_time(0.1).is_none() && spectrum.lazy_mixing_time(0.1).is_some());
}

#[test]
fn bad_weights_and_empty_graphs_are_refused() {
    let edge = UnGraph::<(), ()>::from_edges([(0, 1)]);
    assert!(
        [0.0, -1.0, f64::NAN, f64::INFINITY]
            .iter()
            .all(|&weight| Adjacency::new(&edge, |_| weight).is_err())
    );
    assert!(Adjacency::new(&UnGraph::<(), ()>::default(), |_| 1.0).is_err());
}
