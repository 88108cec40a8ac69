//! This test replaces the allocator, so it has a binary to itself.

use mc_core::{Kernel, stream};
use mc_expander::{Bits, Family, Torus, Walk};

#[test]
fn a_step_on_wide_vertices_allocates_nothing() {
    for family in [Family::GabberGalil5, Family::GabberGalil7, Family::Margulis] {
        let graph = Torus::new(family, Bits::new(2048).unwrap());
        let mut vertex = graph.origin();
        let walk = allocation_counter::measure(|| {
            Walk(&graph).advance(&mut vertex, 10_000, &mut stream(0, 0))
        });
        let copy = allocation_counter::measure(|| {
            assert_ne!(std::hint::black_box(vertex.clone()), graph.origin())
        });
        assert!(walk.count_total == 0 && copy.count_total > 0);
    }
}
