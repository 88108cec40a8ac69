//! Independent random streams, named by a seed and an index.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The generator behind every stream: xoshiro256++, which is fast and not cryptographic.
pub type Stream = Xoshiro256PlusPlus;

/// The stream with the given index under `seed`, in constant time.
///
/// Distinct pairs give distinct states. The state is a hash of the pair, since xoshiro's own jumps
/// cost time in proportion to the index.
pub fn stream(seed: u64, index: u64) -> Stream {
    // The first word determines the seed, and the second then determines the index.
    let first = SplitMix64::seed_from_u64(seed).next_u64();
    let mut rest = SplitMix64::seed_from_u64(first ^ SplitMix64::seed_from_u64(index).next_u64());
    let words = [first, rest.next_u64(), rest.next_u64(), rest.next_u64()].map(u64::to_le_bytes);
    Stream::from_seed(std::array::from_fn(|byte| words[byte / 8][byte % 8]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_streams_look_independent() {
        // Each of the 2 × 64 counts is Binomial(n, ½). Hoeffding puts the chance that any strays
        // by 3√n under 256·e⁻¹⁸ < 10⁻⁵.
        let n = 1u64 << 14;
        for (seed_step, index_step) in [(1, 0), (0, 1)] {
            let first = |i| stream(i * seed_step, i * index_step).next_u64();
            for bit in 0..64 {
                let flips: u64 = (0..n).map(|i| (first(2 * i) ^ first(2 * i + 1)) >> bit & 1).sum();
                assert!(flips.abs_diff(n / 2) < 3 * n.isqrt(), "bit {bit}: {flips}");
            }
        }
    }

    #[test]
    fn streams_are_pinned() {
        // A change here changes every seeded answer, so it should be a decision.
        assert_eq!(stream(1, 2).next_u64(), 5_101_058_171_365_785_981);
    }

    #[test]
    fn seed_and_index_do_not_commute() {
        assert_ne!(stream(1, 2), stream(2, 1));
    }
}
