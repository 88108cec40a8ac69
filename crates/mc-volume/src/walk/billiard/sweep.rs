//! The inner loop: one pass over the rows moves, reflects and finds the next facet.

use fearless_simd::prelude::*;

/// Slacks are kept above this, so that a facet overstepped by rounding is the next one hit.
const LEAST_SLACK: f32 = 1e-20;

/// A move along a great circle, followed by a reflection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    /// The slack lost for each unit of speed.
    pub(super) step: f32,
    /// The speed gained for each unit of slack, as the circle bends.
    pub(super) bend: f32,
    /// The speed lost for each unit of product with the normal of the facet.
    pub(super) impulse: f32,
    /// The speed that every row loses in the reflection.
    pub(super) recoil: f32,
}

/// For each position in a vector, the row that nears fastest relative to its slack, and that rate.
#[derive(Clone, Copy)]
pub(super) struct Candidates<S: Simd> {
    rates: S::i32s,
    rows: S::i32s,
}

impl<S: Simd> Candidates<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        Self { rates: S::i32s::splat(simd, 0), rows: S::i32s::splat(simd, 0) }
    }

    /// The row that is hit first, or row 0 if none nears.
    #[inline(always)]
    pub(super) fn first(&self) -> usize {
        let position = self.rates.simd_eq(self.rates.reduce_max()).to_bitmask().trailing_zeros();
        self.rows.as_slice()[position as usize % S::i32s::LEN] as usize
    }
}

/// Applies the move, and finds the rows that may be hit next.
///
/// The slices must hold `count` rows, rounded up to whole vectors.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    count: usize,
    slack: &mut [f32],
    speed: &mut [f32],
    products: &[f32],
    Move { step, bend, impulse, recoil }: Move,
) -> Candidates<S> {
    let width = S::f32s::LEN;
    let end = count.next_multiple_of(width);
    let rows = slack[..end].chunks_exact_mut(width).zip(speed[..end].chunks_exact_mut(width));

    // Positive floats order as their bits do, and integer instructions have more units to run on.
    let floor = S::i32s::splat(simd, LEAST_SLACK.to_bits() as i32);
    let mut row = S::i32s::from_fn(simd, |lane| lane as i32);
    let mut best = Candidates::none(simd);
    for ((slack, speed), products) in rows.zip(products[..end].chunks_exact(width)) {
        let (s, v) = (S::f32s::from_slice(simd, slack), S::f32s::from_slice(simd, speed));
        let new_s: S::f32s = v.mul_add(-step, s).bitcast::<S::i32s>().max(floor).bitcast();
        let new_v =
            S::f32s::from_slice(simd, products).mul_add(-impulse, s.mul_add(bend, v - recoil));
        new_s.store_slice(slack);
        new_v.store_slice(speed);

        let rate: S::i32s = (new_v / new_s).bitcast();
        best.rows = rate.simd_gt(best.rates).select(row, best.rows);
        best.rates = best.rates.max(rate);
        row += width as i32;
    }
    best
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn vectors_agree_with_scalar_arithmetic(
            rows in vec((0.1..9.0_f32, -3.0..3.0_f32, -1.0..1.0_f32), 48),
            [step, bend, impulse, recoil] in [0.0..0.03_f32, 0.0..1.0, 0.0..2.0, 0.0..1.0],
        ) {
            for level in [Level::baseline(), Level::new()] {
                let (mut slack, mut speed, products): (Vec<_>, Vec<_>, Vec<_>) =
                    rows.iter().copied().collect();
                let change = Move { step, bend, impulse, recoil };
                let next = dispatch!(level, simd => sweep(simd, 48, &mut slack, &mut speed, &products, change).first());
                for (i, (s, v, product)) in rows.iter().enumerate() {
                    prop_assert!((slack[i] - (s - step * v)).abs() < 1e-5);
                    prop_assert!((speed[i] - (v + bend * s - impulse * product - recoil)).abs() < 1e-5);
                    prop_assert!(speed[i] / slack[i] <= (speed[next] / slack[next]).max(0.0));
                }
            }
        }
    }
}
