//! The error of a computed number, measured by perturbing what it was computed from.
//!
//! Worst-case error bounds grow exponentially through an elimination, because they cannot see
//! errors cancel. Signed perturbations, carried to first order, grow only as the true error does.
//! This is the stochastic arithmetic of Vignes, with its customary three samples.

/// Three independent perturbations, each the upper half of an `f64`: the full range, and six digits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise([u32; 3]);

const SIGN: u32 = 1 << 31;
const TRUNCATION: f64 = 1.0 / (1 << 20) as f64;

impl Noise {
    pub(super) const NONE: Self = Self([0; 3]);

    /// Perturbations between half of `size` and all of it, with signs, as a function of `key`.
    #[inline]
    pub(super) fn samples_of(size: f64, key: u64) -> [f64; 3] {
        const HALF: u32 = 0x3fe0_0000;
        const FRACTION: u32 = 0x000f_ffff;
        let hash = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = [32, 21, 10].map(|shift| (hash >> shift) as u32 & (SIGN | FRACTION) | HALF);
        Self(bits).samples().map(|sample| sample * size)
    }

    /// The sum of two perturbations. Where they cancel outright, their truncation may have hidden a
    /// smaller error that does not, so that much is left.
    #[inline]
    pub(super) fn sum(a: f64, b: f64) -> f64 {
        if a == -b { a * TRUNCATION } else { a + b }
    }

    #[inline]
    pub(super) fn new(samples: [f64; 3]) -> Self {
        Self(samples.map(|sample| (sample.to_bits() >> 32) as u32))
    }

    #[inline]
    pub(super) fn samples(self) -> [f64; 3] {
        self.0.map(|half| f64::from_bits(u64::from(half) << 32))
    }

    /// The largest of the perturbations.
    #[inline]
    pub(super) fn size(self) -> f64 {
        let [a, b, c] = self.0.map(|half| half & !SIGN);
        f64::from_bits(u64::from(a.max(b).max(c)) << 32)
    }

    #[inline]
    pub(super) fn negated(self) -> Self {
        Self(self.0.map(|half| half ^ SIGN))
    }
}
