//! The colours that one vertex may take.

use rand::{Rng, RngExt};

/// A colour, counted from 0.
pub type Color = u32;

/// A set of colours, in increasing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum List<'a> {
    /// All k of them.
    Full(u32),
    Only(&'a [Color]),
}

impl List<'_> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Full(k) => k as usize,
            Self::Only(colors) => colors.len(),
        }
    }

    #[inline]
    pub(crate) fn nth(self, rank: usize) -> Color {
        match self {
            Self::Full(_) => rank as Color,
            Self::Only(colors) => colors[rank],
        }
    }

    #[inline]
    pub(crate) fn rank(self, color: Color) -> Option<usize> {
        match self {
            Self::Full(k) => (color < k).then_some(color as usize),
            Self::Only(colors) => colors.binary_search(&color).ok(),
        }
    }

    #[inline]
    pub(crate) fn contains(self, color: Color) -> bool {
        self.rank(color).is_some()
    }

    pub(crate) fn includes(self, other: List) -> bool {
        matches!(self, Self::Full(_))
            || (other.len() <= self.len() && other.iter().all(|color| self.contains(color)))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Color> {
        (0..self.len()).map(move |rank| self.nth(rank))
    }

    /// A uniform colour. The list must have one.
    #[inline]
    pub(crate) fn random<R: Rng + ?Sized>(self, rng: &mut R) -> Color {
        self.nth(rng.random_range(0..self.len() as u32) as usize)
    }

    /// Sorts some colours, and drops repeats and those that are not in the list.
    pub(crate) fn restrict(self, colors: &mut Vec<Color>) {
        colors.retain(|&color| self.contains(color));
        colors.sort_unstable();
        colors.dedup();
    }

    /// A uniform colour outside a [restricted](Self::restrict) set, in time that k does not affect.
    pub(crate) fn random_outside<R: Rng + ?Sized>(
        self,
        taken: &[Color],
        rng: &mut R,
    ) -> Option<Color> {
        let free = (self.len() - taken.len()) as u32;
        let rank = (free > 0).then(|| rng.random_range(0..free))? as usize;
        Some(self.nth(
            taken.iter().fold(rank, |rank, &color| rank + usize::from(color <= self.nth(rank))),
        ))
    }
}
