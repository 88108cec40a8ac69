//! Arithmetic on integers that lie in a table's own array, which spares an allocation for each.

use num_bigint::BigUint;

/// `sum += a × b`, on limbs that run from the least significant. The result must fit.
#[inline(always)]
pub(super) fn add_product(sum: &mut [u64], a: &[u64], b: &[u64]) {
    for (shift, &factor) in b.iter().enumerate().take(sum.len()) {
        let mut carry = 0;
        for (place, limb) in sum[shift..].iter_mut().enumerate() {
            (*limb, carry) = a.get(place).unwrap_or(&0).carrying_mul_add(factor, carry, *limb);
        }
    }
}

pub(super) fn bits(limbs: &[u64]) -> usize {
    limbs
        .iter()
        .rposition(|&limb| limb != 0)
        .map_or(0, |top| 64 * top + limbs[top].ilog2() as usize + 1)
}

pub(super) fn to_big(limbs: &[u64]) -> BigUint {
    BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn limbs_agree_with_big_integers() {
        let mut rng = mc_core::stream(0, 0);
        for _ in 0..10_000 {
            // Limbs of all ones make carries run far.
            let [mut sum, a, b] = [(); 3].map(|()| {
                let limbs = 0..rng.random_range(0..5);
                limbs
                    .map(|_| [u64::MAX, 0, rng.random()][rng.random_range(0..3)])
                    .collect::<Vec<_>>()
            });
            let expected = to_big(&sum) + to_big(&a) * to_big(&b);
            sum.resize(expected.bits().div_ceil(64) as usize, 0);
            add_product(&mut sum, &a, &b);
            assert_eq!((to_big(&sum), bits(&sum) as u64), (expected.clone(), expected.bits()));
        }
    }
}
