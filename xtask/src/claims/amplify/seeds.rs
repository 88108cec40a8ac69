//! A space of seeds that is small enough to list.

use mc_amplify::{AmplifyError, Fallibility, Specification};

/// Seeds have this many bits, so each is the number of a vertex.
pub(super) const BITS: usize = 10;
pub(super) const SEEDS: usize = 1 << BITS;

/// A one-sided and a two-sided algorithm that err on this many seeds, by saying `false`.
pub(super) fn specifications(bad: usize) -> Result<[Specification; 2], AmplifyError> {
    let rate = bad as f64 / SEEDS as f64;
    Ok([
        Specification::new(BITS, Fallibility::OneSided { rate, certain: true })?,
        Specification::new(BITS, Fallibility::TwoSided { rate })?,
    ])
}
