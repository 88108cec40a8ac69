//! The expanders of Margulis, Gabber and Galil, whose edges are shears of the torus Z_m × Z_m.

use std::f64::consts::{LN_2, SQRT_2};

use super::{Modulus, Ring};
use crate::{Bound, Numbered, RegularGraph, alon_gap};

/// Which shears are edges. Loops and parallel edges are kept: the bounds need them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Bipartite, on 2m² vertices. Left (x, y) joins right (x, y), (x + y + i, y) and (x, y + x + i),
    /// for i = 0, 1.
    GabberGalil5,
    /// Likewise (x, y), (x + 2y + i, y) and (x, y + 2x + i), for i = 0, 1, 2.
    GabberGalil7,
    /// On m² vertices, of degree 8: (x ± (2y + i), y) and (x, y ± (2x + i)), for i = 0, 1.
    Margulis,
}

impl Family {
    /// The vertex expansion c that Gabber and Galil proved for their graphs.
    pub fn expansion(self) -> Option<f64> {
        let c = 2.0 - 3_f64.sqrt();
        [Some(c / 4.0), Some(c / 2.0), None][self as usize]
    }

    /// The bound on the eigenvalues, which holds for every m.
    pub fn bound(self) -> Bound {
        let second = match (self, self.expansion()) {
            (Self::GabberGalil5, Some(c)) => 1.0 - 2.0 * alon_gap(c, 5.0),
            // With C the sum of the four shears for i ≤ 1, Margulis's bound gives ‖f + Cf‖² ≤ 17 + 5√2.
            (Self::GabberGalil7, _) => (2.0 + (17.0 + 5.0 * SQRT_2).sqrt()) / 7.0,
            // Jimbo and Maruoka.
            _ => 5.0 * SQRT_2 / 8.0,
        };
        Bound::symmetric(second, self.sides() == 2)
    }

    fn sides(self) -> usize {
        if self == Self::Margulis { 1 } else { 2 }
    }

    /// For an edge: the coordinate that moves, the multiple of the other, the shift, and whether to subtract.
    #[inline(always)]
    fn shear(self, edge: u64, is_right: bool) -> (usize, u8, u8, bool) {
        let (axis, rest) = (edge as usize % 2, edge as u8 / 2);
        match (self, rest) {
            (Self::Margulis, _) => (axis, 2, rest % 2, rest > 1),
            (Self::GabberGalil5, 0..2) => (axis, 1, rest, is_right),
            (Self::GabberGalil7, 0..3) => (axis, 2, rest, is_right),
            _ => (axis, 0, 0, false),
        }
    }
}

/// A vertex of a [`Torus`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point<E> {
    /// x and y, which must be residues of the ring.
    pub coordinates: [E; 2],
    /// The side, in a bipartite family.
    pub is_right: bool,
}

/// A graph of a [`Family`], over a [`Modulus`] or over any number of [`Bits`](crate::Bits).
///
/// A step allocates nothing. Over a modulus, (x, y) has the number x + my, plus m² on the right.
#[derive(Clone, Copy, Debug)]
pub struct Torus<R> {
    family: Family,
    ring: R,
}

impl<R: Ring> Torus<R> {
    /// The graph of a family over a ring.
    pub fn new(family: Family, ring: R) -> Self {
        Self { family, ring }
    }

    /// The vertex (0, 0), on the left.
    pub fn origin(&self) -> Point<R::Element> {
        Point { coordinates: [self.ring.zero(), self.ring.zero()], is_right: false }
    }
}

impl<R: Ring> RegularGraph for Torus<R> {
    type Vertex = Point<R::Element>;

    #[inline(always)]
    fn degree(&self) -> u64 {
        [5, 7, 8][self.family as usize]
    }

    fn ln_vertices(&self) -> f64 {
        2.0 * self.ring.ln_size() + (self.family.sides() - 1) as f64 * LN_2
    }

    #[inline(always)]
    fn step(&self, point: &mut Self::Vertex, edge: u64) {
        let (axis, times, shift, subtract) = self.family.shear(edge, point.is_right);

        // By index, so that a random edge mispredicts no branch.
        let Ok([moving, other]) = point.coordinates.get_disjoint_mut([axis, 1 - axis]) else {
            return;
        };
        self.ring.shear(moving, other, times, shift, subtract);
        point.is_right ^= self.family.sides() == 2;
    }

    fn bound(&self) -> Option<Bound> {
        Some(self.family.bound())
    }
}

impl Numbered for Torus<Modulus> {
    fn vertices(&self) -> usize {
        self.family.sides() * self.ring.0.pow(2) as usize
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Point<u64> {
        let (m, index) = (self.ring.0, index as u64);
        let is_right = index >= m * m;
        Point { coordinates: [index % m, index / m - u64::from(is_right) * m], is_right }
    }

    #[inline(always)]
    fn index(&self, &Point { coordinates: [x, y], is_right }: &Point<u64>) -> usize {
        (x + self.ring.0 * (y + u64::from(is_right) * self.ring.0)) as usize
    }

    /// A shear along y reaches a new page of memory with each x. Taking all rows through a few columns
    /// at a time uses those pages again while they are at hand.
    fn sum_neighbours(&self, values: &[f64], first: usize, sums: &mut [f64]) {
        const COLUMNS: usize = 64;
        let (m, end) = (self.ring.0 as usize, first + sums.len());
        sums.fill(0.0);
        for left in (0..m).step_by(COLUMNS) {
            for row in (first - first % m..end).step_by(m) {
                let (from, to) = (first.max(row + left), end.min(row + m.min(left + COLUMNS)));
                if from < to {
                    self.add_neighbours(values, from, &mut sums[from - first..to - first]);
                }
            }
        }
    }
}

impl Torus<Modulus> {
    /// For part of one row. As x counts up, the end of an edge moves by a fixed stride.
    #[inline(always)]
    fn add_neighbours(&self, values: &[f64], first: usize, sums: &mut [f64]) {
        let (m, start) = (self.ring.0 as usize, self.vertex(first));
        for edge in 0..self.degree() {
            let ((axis, times, _, subtract), mut end) =
                (self.family.shear(edge, start.is_right), start.clone());
            self.step(&mut end, edge);
            let [x, y] = end.coordinates.map(|coordinate| coordinate as usize);
            let side = &values[usize::from(end.is_right) * m * m..][..m * m];
            if axis == 0 {
                let (wrapped, ahead) = side[y * m..][..m].split_at(x);
                let (near, far) = sums.split_at_mut(sums.len().min(ahead.len()));
                near.iter_mut().zip(ahead).for_each(|(sum, value)| *sum += value);
                far.iter_mut().zip(wrapped).for_each(|(sum, value)| *sum += value);
            } else {
                let stride = 1 + m as isize * isize::from(times) * if subtract { -1 } else { 1 };
                let mut place = (x + m * y) as isize;
                for sum in &mut *sums {
                    // The place seldom wraps, so this check of bounds is all that the loop needs.
                    *sum += side.get(place as usize).unwrap_or_else(|| {
                        std::hint::cold_path();
                        place = place.rem_euclid(side.len() as isize);
                        &side[place as usize]
                    });
                    place += stride;
                }
            }
        }
    }
}
