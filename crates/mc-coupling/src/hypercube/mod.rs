//! The walk on the hypercube, where everything is known exactly.

mod curves;

pub use curves::Curves;
use mc_core::{Enumerable, Kernel, RandomMap};
use rand::{Rng, RngExt};

use crate::{Contraction, CouplingError, Monotone, require};

/// The walk on {0, 1}ⁿ that overwrites a uniform coordinate with a fair bit.
///
/// Its eigenvalues are 1 − j/n. Under [`SharedNoise`](crate::SharedNoise), copies meet once every
/// coordinate in which they differ has been chosen, which takes about n ln n steps. The walk itself
/// mixes abruptly at half that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hypercube {
    dimension: u32,
}

/// A corner of a hypercube, 64 coordinates to a word. Use it only with the walk that made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Corner(Vec<u64>);

impl Corner {
    /// The number of ones.
    pub fn weight(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The number of coordinates in which two corners differ.
    pub fn distance(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
    }

    /// One coordinate. Those past the dimension are 0.
    #[inline]
    pub fn get(&self, coordinate: usize) -> bool {
        self.0.get(coordinate / 64).is_some_and(|word| word >> (coordinate % 64) & 1 == 1)
    }
}

impl Hypercube {
    /// The walk in 1 to 2²⁴ dimensions.
    pub fn new(dimension: usize) -> Result<Self, CouplingError> {
        require(
            (1..=1 << 24).contains(&dimension),
            "a hypercube needs from 1 to 16,777,216 dimensions",
        )?;
        Ok(Self { dimension: dimension as u32 })
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.dimension as usize
    }

    /// The corner of all zeros.
    pub fn zeros(&self) -> Corner {
        self.corner(|| 0)
    }

    /// The corner of all ones.
    pub fn ones(&self) -> Corner {
        self.corner(|| u64::MAX)
    }

    /// A draw from the stationary law.
    pub fn uniform<R: Rng + ?Sized>(&self, rng: &mut R) -> Corner {
        self.corner(|| rng.next_u64())
    }

    /// The proof that ⌈n ln(n/ε)⌉ steps suffice: neighbours meet when their coordinate is chosen.
    pub fn contraction(&self) -> Contraction {
        let n = f64::from(self.dimension);
        Contraction::new(n.recip(), n).expect("the dimension is at least 1")
    }

    fn corner(&self, word: impl FnMut() -> u64) -> Corner {
        let mut words: Vec<u64> =
            std::iter::repeat_with(word).take(self.dimension().div_ceil(64)).collect();
        words[(self.dimension() - 1) / 64] >>= self.dimension.wrapping_neg() % 64;
        Corner(words)
    }
}

impl Kernel for Hypercube {
    type State = Corner;
    type Info = ();

    #[inline]
    fn step<R: Rng + ?Sized>(&self, corner: &mut Corner, rng: &mut R) {
        self.apply(corner, &self.noise(rng));
    }
}

impl RandomMap for Hypercube {
    /// The coordinate and its new value.
    type Noise = (usize, bool);

    #[inline]
    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> (usize, bool) {
        let both = rng.random_range(0..2 * u64::from(self.dimension));
        (both as usize / 2, both % 2 == 1)
    }

    #[inline]
    fn apply(&self, corner: &mut Corner, &(coordinate, bit): &(usize, bool)) {
        if let Some(word) = corner.0.get_mut(coordinate / 64) {
            *word = *word & !(1 << (coordinate % 64)) | u64::from(bit) << (coordinate % 64);
        }
    }
}

impl Enumerable for Hypercube {
    fn transitions(&self, corner: &Corner) -> Vec<(Corner, f64)> {
        let flipped = |coordinate| {
            let mut next = corner.clone();
            self.apply(&mut next, &(coordinate, !corner.get(coordinate)));
            (next, 0.5 / f64::from(self.dimension))
        };
        (0..self.dimension()).map(flipped).chain([(corner.clone(), 0.5)]).collect()
    }
}

impl Monotone for Hypercube {
    fn extremes(&self) -> [Corner; 2] {
        [self.zeros(), self.ones()]
    }
}
