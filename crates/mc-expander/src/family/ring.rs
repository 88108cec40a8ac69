//! The integers modulo m, in a word or in any number of bits.

use crate::error::{ExpanderError, require};

/// The coordinates of a [`Torus`](crate::Torus).
pub trait Ring {
    /// A residue.
    type Element: Clone;

    /// ln m.
    fn ln_size(&self) -> f64;

    /// The residue 0.
    fn zero(&self) -> Self::Element;

    /// Adds `times · y + shift` to `x`, or subtracts it. Here `shift ≤ times ≤ 2`.
    fn shear(&self, x: &mut Self::Element, y: &Self::Element, times: u8, shift: u8, subtract: bool);
}

/// The integers modulo m, in a machine word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modulus(pub(super) u64);

impl Modulus {
    /// Takes m from 1 to 2³¹, so that the vertices of a torus can be numbered in a word.
    pub fn new(m: u64) -> Result<Self, ExpanderError> {
        require(
            (1..=1 << 31).contains(&m),
            format_args!("the modulus m must be from 1 to 2³¹, not {m}"),
        )?;
        Ok(Self(m))
    }

    /// Takes a number below 2m.
    #[inline(always)]
    fn reduce(self, x: u64) -> u64 {
        x.min(x.wrapping_sub(self.0))
    }
}

impl Ring for Modulus {
    type Element = u64;

    fn ln_size(&self) -> f64 {
        (self.0 as f64).ln()
    }

    fn zero(&self) -> u64 {
        0
    }

    #[inline(always)]
    fn shear(&self, x: &mut u64, y: &u64, times: u8, shift: u8, subtract: bool) {
        // This is at most 2m before it is reduced, and at most m after.
        let offset = self.reduce(u64::from(times) * y + u64::from(shift));
        *x = self.reduce(*x + if subtract { self.0 - offset } else { offset });
    }
}

/// The integers modulo a power of two of any size. A residue is its limbs, least significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(usize);

impl Bits {
    /// The integers modulo 2^bits, for 1 to 2³⁰ bits.
    pub fn new(bits: usize) -> Result<Self, ExpanderError> {
        require(
            (1..=1 << 30).contains(&bits),
            format_args!("a coordinate must have from 1 to 2³⁰ bits, not {bits}"),
        )?;
        Ok(Self(bits))
    }
}

impl Ring for Bits {
    type Element = Box<[u64]>;

    fn ln_size(&self) -> f64 {
        self.0 as f64 * std::f64::consts::LN_2
    }

    fn zero(&self) -> Box<[u64]> {
        vec![0; self.0.div_ceil(64)].into()
    }

    /// One pass with one chain of carries: x − t − c is x + !t + (1 − c).
    #[inline]
    fn shear(&self, x: &mut Box<[u64]>, y: &Box<[u64]>, times: u8, shift: u8, subtract: bool) {
        let flip = u64::from(subtract).wrapping_neg();
        match times {
            0 => {}
            1 => add(x, y, (shift > 0) != subtract, |limb, _| limb ^ flip, 0),
            // The bit that doubling leaves empty takes 1 of the shift, and the carry takes the rest.
            _ => add(
                x,
                y,
                (shift > 1) != subtract,
                |limb, below| (limb << 1 | below >> 63) ^ flip,
                u64::from(shift > 0) << 63,
            ),
        }
        if let Some(top) = x.last_mut() {
            *top &= u64::MAX >> (self.0.wrapping_neg() % 64);
        }
    }
}

/// Adds to each limb of `x` a term made from that limb of `y` and the one below it.
#[inline(always)]
fn add(x: &mut [u64], y: &[u64], mut carry: bool, term: impl Fn(u64, u64) -> u64, mut below: u64) {
    // The terms of a chunk are made first, since making them would disturb the carry flag.
    const CHUNK: usize = 8;
    let ((x_chunks, x_rest), (y_chunks, y_rest)) =
        (x.as_chunks_mut::<CHUNK>(), y.as_chunks::<CHUNK>());
    for (x, y) in x_chunks.iter_mut().zip(y_chunks) {
        let terms: [u64; CHUNK] =
            std::array::from_fn(|i| term(y[i], if i == 0 { below } else { y[i - 1] }));
        below = y[CHUNK - 1];
        for (x, term) in x.iter_mut().zip(terms) {
            (*x, carry) = x.carrying_add(term, carry);
        }
    }
    for (x, &y) in x_rest.iter_mut().zip(y_rest) {
        (*x, carry) = x.carrying_add(term(y, std::mem::replace(&mut below, y)), carry);
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use rand::RngExt;

    use super::*;

    const SHEARS: [(u8, u8); 6] = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];

    #[test]
    fn words_agree_with_plain_arithmetic() {
        for (m, (times, shift)) in (1..8).flat_map(|m| SHEARS.map(|shear| (m, shear))) {
            for (x, y, sign) in (0..2 * m * m).map(|i| (i % m, i / m % m, 1 - 2 * (i / m / m))) {
                let mut moved = x as u64;
                Modulus(m as u64).shear(&mut moved, &(y as u64), times, shift, sign < 0);
                assert_eq!(
                    moved as i32,
                    (x + sign * (i32::from(times) * y + i32::from(shift))).rem_euclid(m)
                );
            }
        }
    }

    #[test]
    fn limbs_agree_with_big_integers() {
        let mut rng = mc_core::stream(0, 0);
        let big = |limbs: &[u64]| {
            limbs.iter().rev().fold(BigUint::ZERO, |high, &limb| (high << 64) + limb)
        };
        for bits in [1, 2, 63, 64, 65, 511, 512, 513, 1100].repeat(50) {
            let (ring, m) = (Bits(bits), BigUint::from(1_u8) << bits);
            let [x, y] = [(); 2].map(|()| {
                // Limbs of all ones and all zeros make carries run far.
                let mut limbs = ring.zero();
                limbs.fill_with(|| [0, u64::MAX, u64::MAX, rng.random()][rng.random_range(0..4)]);
                ring.shear(&mut limbs, &ring.zero(), 0, 0, false);
                limbs
            });
            for (times, shift) in SHEARS {
                let mut moved = x.clone();
                ring.shear(&mut moved, &y, times, shift, false);
                assert_eq!(big(&moved), (big(&x) + big(&y) * times + shift) % &m);
                ring.shear(&mut moved, &y, times, shift, true);
                assert_eq!(moved, x);
            }
        }
    }
}
