//! The families, against the reference values of the theory.

use std::collections::HashMap;

use approx::assert_relative_eq;
use mc_amplify::bounds::classical_stride;
use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::finite::FiniteChain;
use mc_core::{Run, stream};
use mc_expander::Family::{GabberGalil5, GabberGalil7, Margulis};
use mc_expander::{
    Adjacency, Bits, Family, Lazy, Lps, Modulus, Numbered, Power, RandomRegular, RegularGraph,
    Spectrum, Torus, Walk, alon_gap, second_eigenvalue, to_petgraph,
};
use rand::RngExt;
use rapidmix_tests::on_threads;

fn torus(family: Family, m: u64) -> Torus<Modulus> {
    Torus::new(family, Modulus::new(m).unwrap())
}

fn ends(graph: &impl mc_expander::Measurable) -> [f64; 2] {
    let spectrum = Spectrum::measure(graph, 1e-9, &()).unwrap();
    [spectrum.second.unwrap().value, spectrum.least.value]
}

/// Checks that numbers round-trip, that edges pair up, and that the quick sums are the plain ones.
#[track_caller]
fn assert_sound(graph: &impl Numbered) {
    let (n, mut balance) = (graph.vertices(), HashMap::new());
    let values: Vec<f64> = (0..n).map(|v| (v * v % 1009) as f64).collect();
    let mut sums = vec![0.0; n];
    sums.chunks_mut(7).enumerate().for_each(|(i, sums)| graph.sum_neighbours(&values, 7 * i, sums));
    for (v, sum) in sums.iter_mut().enumerate() {
        assert_eq!(graph.index(&graph.vertex(v)), v);
        graph.for_each_neighbour(v, |u| {
            *balance.entry((u.min(v), u.max(v))).or_insert(0) += u.cmp(&v) as i32;
            *sum -= values[u];
        });
    }
    assert!(balance.values().all(|&excess| excess == 0) && sums.iter().all(|&sum| sum == 0.0));
    assert_relative_eq!(graph.ln_vertices(), (n as f64).ln(), epsilon = 1e-12);
}

#[test]
fn eigenvalues_match_the_reference_table() {
    for (m, expected) in [
        (4, [0.8128355545, 0.7142857143, 0.6035533906, -0.5]),
        (5, [0.8639686228, 0.6626841187, 0.6656731116, -0.5771739716]),
        (8, [0.9259467914, 0.7450523376, 0.7028819489, -0.6690607997]),
        (16, [0.9627046274, 0.8620421224, 0.7567894801, -0.7339548453]),
        (32, [0.9761689535, 0.9017349154, 0.7872503883, -0.7741511866]),
        (64, [0.9820411074, 0.9188959428, 0.8067252080, -0.7981129514]),
        (128, [0.9850473610, 0.9287627340, 0.8195962479, -0.8137513365]),
        (256, [0.9867865985, 0.9350544065, 0.8286804218, -0.8245211659]),
        (400, [0.9875459289, 0.9379382203, 0.8331684708, -0.8297626200]),
    ] {
        let [five, seven, eight] =
            [GabberGalil5, GabberGalil7, Margulis].map(|family| ends(&torus(family, m)));
        assert_relative_eq!(
            &[five[0], seven[0], eight[0], eight[1]][..],
            &expected[..],
            max_relative = 1e-8
        );
        assert_eq!([five[1], seven[1]], [-1.0; 2]);
    }
}

#[test]
fn distances_of_the_walk_match_the_reference_table() {
    let graph = torus(Margulis, 16);
    let chain = FiniteChain::enumerate(&Walk(&graph), [graph.origin()], 256).unwrap().chain;
    let start: Vec<f64> = (0..256).map(|i| f64::from(i == 0)).collect();
    for (steps, expected) in
        [(10, [0.1193671823, 4.397211075]), (20, [0.007332434498, 0.2113352166])]
    {
        let law = chain.evolution(&start).unwrap().nth(steps).unwrap();
        let distances = [TotalVariation, RelativePointwise]
            .map(|distance| distance.between(&law, &[1.0 / 256.0; 256]).unwrap());
        assert_relative_eq!(&distances[..], &expected[..], max_relative = 1e-8);
    }
}

#[test]
fn proved_gaps_and_strides_match_the_reference_table() {
    let gap = |graph: &dyn RegularGraph<Vertex = _>| 1.0 - graph.bound().unwrap().absolute();
    for (gap, expected, stride) in [
        (gap(&Lazy::half(torus(GabberGalil5, 4)).unwrap()), 4.382088653e-7, 5_254_537),
        (alon_gap(GabberGalil7.expansion().unwrap(), 7.0), 1.251992411e-6, 1_839_136),
        (gap(&Lazy::half(torus(GabberGalil7, 4)).unwrap()), 0.006698039135, 343),
        (gap(&Lazy::new(torus(GabberGalil7, 4), 1).unwrap()), 0.01172156849, 196),
        (gap(&torus(Margulis, 4)), 0.1161165235, 19),
        (1.0 - Lps::new(7, 19).unwrap().bound().unwrap().absolute(), 0.3385621722, 6),
    ] {
        assert_relative_eq!(gap, expected, max_relative = 1e-8);
        assert_eq!(classical_stride(1.0 - gap), stride);
    }
    assert_eq!(torus(GabberGalil7, 4).mixing_time(0.1), None);
}

#[test]
fn every_family_is_a_sound_undirected_graph() {
    for family in [GabberGalil5, GabberGalil7, Margulis] {
        (1..12).for_each(|m| assert_sound(&torus(family, m)));
        assert_sound(&Lazy::new(Power::new(torus(family, 5), 2).unwrap(), 3).unwrap());
    }
    [(3, 5), (5, 13), (13, 17), (7, 19), (11, 7)]
        .into_iter()
        .for_each(|(p, q)| assert_sound(&Lps::new(p, q).unwrap()));
}

#[test]
fn words_and_limbs_make_the_same_walk() {
    for (family, bits) in [GabberGalil5, GabberGalil7, Margulis]
        .into_iter()
        .flat_map(|family| [(family, 1), (family, 7), (family, 31)])
    {
        let (small, wide, mut rng) =
            (torus(family, 1 << bits), Torus::new(family, Bits::new(bits).unwrap()), stream(0, 0));
        let (mut a, mut b) = (small.origin(), wide.origin());
        for edge in (0..1000).map(|_| rng.random_range(0..small.degree())) {
            small.step(&mut a, edge);
            wide.step(&mut b, edge);
            assert_eq!(
                (a.coordinates, a.is_right),
                (b.coordinates.each_ref().map(|limbs| limbs[0]), b.is_right)
            );
        }
    }
}

#[test]
fn lps_graphs_have_their_sizes_and_are_ramanujan() {
    for (p, q, vertices, is_bipartite) in [
        (3, 5, 120, true),
        (3, 11, 660, false),
        (5, 13, 2184, true),
        (13, 17, 2448, false),
        (7, 19, 3420, false),
        (11, 7, 168, false),
        (5, 29, 12_180, false),
    ] {
        let graph = Lps::new(p, q).unwrap();
        let spectrum = Spectrum::measure(&graph, 1e-8, &()).unwrap();
        assert_eq!(
            (graph.vertices(), graph.degree(), graph.is_bipartite()),
            (vertices, p + 1, is_bipartite)
        );
        assert_eq!((spectrum.is_bipartite(), spectrum.is_ramanujan), (is_bipartite, Some(true)));
    }
}

#[test]
fn random_graphs_of_every_feasible_degree_are_simple_and_ramanujan() {
    let small = (2..14).flat_map(|n| (1..n).map(move |degree| (n, degree)));
    for (n, degree) in small.chain([(1000, 3), (301, 150), (300, 149), (200, 197), (5000, 2)]) {
        let drawn = RandomRegular::new(n, degree, 0.0, &Run::new(0));
        assert_eq!(drawn.is_ok(), n * degree % 2 == 0 && (degree > 1 || n == 2), "{n}, {degree}");
        let Ok(graph) = drawn else { continue };
        assert_sound(&graph);
        let stored = to_petgraph(&graph).unwrap();
        assert_eq!(mc_colorings::Problem::new(&stored, 1).unwrap().edge_count(), n * degree / 2);
        assert_eq!(Spectrum::measure(&graph, 1e-8, &()).unwrap().is_ramanujan, Some(true));
    }
}

#[test]
fn lazy_walks_and_powers_transform_the_spectrum() {
    let [second, least] = ends(&torus(Margulis, 16));
    assert_relative_eq!(
        &ends(&Lazy::half(torus(Margulis, 16)).unwrap())[..],
        &[(1.0 + second) / 2.0, (1.0 + least) / 2.0][..],
        epsilon = 1e-9
    );
    assert_relative_eq!(
        &ends(&Power::new(torus(Margulis, 16), 3).unwrap())[..],
        &[second.powi(3), least.powi(3)][..],
        epsilon = 1e-9
    );
    assert_relative_eq!(
        &ends(&Power::new(torus(Margulis, 16), 2).unwrap())[..],
        &[second.powi(2), 0.0][..],
        epsilon = 1e-9
    );
    // An even power of a bipartite graph falls apart, and its bound knows.
    let square = Power::new(torus(GabberGalil7, 4), 2).unwrap();
    assert_eq!((ends(&square)[0], square.bound().unwrap().second), (1.0, 1.0));
}

#[test]
fn export_keeps_loops_and_parallel_edges() {
    assert_eq!(to_petgraph(&torus(Margulis, 16)).unwrap().edge_count(), 4 * 256);
    let odd = Lazy::new(torus(Margulis, 6), 3).unwrap();
    let stored = Adjacency::new(&to_petgraph(&odd).unwrap(), |edge| *edge.weight()).unwrap();
    assert_eq!(mc_expander::Measurable::common_degree(&stored), Some(11));
    assert_relative_eq!(&ends(&stored)[..], &ends(&odd)[..], epsilon = 1e-9);
}

#[test]
fn threads_do_not_change_an_eigenvalue() {
    let [one, three] = [1, 3]
        .map(|threads| on_threads(threads, || second_eigenvalue(&torus(Margulis, 200), 1e-6, &())));
    assert!(one.is_ok() && one == three);
}

#[test]
fn parameters_that_name_no_graph_name_their_fault() {
    let random = |n, degree| RandomRegular::new(n, degree, 0.0, &Run::new(0)).err();
    for (error, expected) in [
        (Modulus::new(0).err(), "from 1 to"),
        (Bits::new(0).err(), "from 1 to"),
        (Lps::new(9, 13).err(), "p must be an odd prime"),
        (Lps::new(5, 2).err(), "q must be an odd prime"),
        (Lps::new(13, 13).err(), "must differ"),
        (Lps::new(13, 5).err(), "above 2√p"),
        (random(5, 3), "must be even"),
        (random(4, 4), "below the 4 vertices"),
        (random(4, 1), "not connected"),
        (random(1 << 40, 4), "the limit"),
        (Power::new(torus(Margulis, 2), 22).err(), "below 2⁶⁴"),
        (to_petgraph(&torus(Margulis, 1 << 31)).err(), "the limit"),
        (Spectrum::measure(&torus(GabberGalil5, 1 << 31), 1e-6, &()).err(), "the limit"),
    ] {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().contains(expected)),
            "{error:?}"
        );
    }
}
