//! The standard polytopes.

use super::error::BodyError;
use super::polytope::Relation::{AtLeast, AtMost, Equal};
use super::polytope::{Polytope, Relation};

impl Polytope {
    /// The cube [−1, 1]ᵈ, of volume 2ᵈ.
    pub fn cube(d: usize) -> Result<Self, BodyError> {
        let mut cube = Self::bounded_below(d, -1.0)?;
        (0..d).try_for_each(|j| cube.constrain([(j, 1.0)], AtMost, 1.0))?;
        Ok(cube)
    }

    /// The simplex x ≥ 0, Σx ≤ 1, of volume 1/d!.
    pub fn simplex(d: usize) -> Result<Self, BodyError> {
        let mut simplex = Self::bounded_below(d, 0.0)?;
        simplex.constrain((0..d).map(|j| (j, 1.0)), AtMost, 1.0)?;
        Ok(simplex)
    }

    /// The cross-polytope Σ|x| ≤ 1, of volume 2ᵈ/d!. It has 2ᵈ facets, so d is at most 20.
    pub fn cross_polytope(d: usize) -> Result<Self, BodyError> {
        if d > 20 {
            return Err(BodyError::TooManyFacets(d));
        }
        let mut cross = Self::whole_space(d)?;
        for signs in 0..1_u32 << d {
            let sign = |j| if signs >> j & 1 == 1 { -1.0 } else { 1.0 };
            cross.constrain((0..d).map(|j| (j, sign(j))), AtMost, 1.0)?;
        }
        Ok(cross)
    }

    /// The Birkhoff polytope of doubly stochastic n × n matrices, row by row.
    ///
    /// It has n² variables and dimension (n − 1)². Its volume is n^(n−1) times that of
    /// [`birkhoff_free`](Self::birkhoff_free).
    pub fn birkhoff(n: usize) -> Result<Self, BodyError> {
        Self::with_line_sums(n, Equal)
    }

    /// The Birkhoff polytope in its (n − 1)² free coordinates: without the last row and column.
    pub fn birkhoff_free(n: usize) -> Result<Self, BodyError> {
        let side = n.saturating_sub(1);
        let mut block = Self::with_line_sums(side, AtMost)?;
        block.constrain((0..side * side).map(|j| (j, 1.0)), AtLeast, n as f64 - 2.0)?;
        Ok(block)
    }

    /// Non-negative n × n matrices whose rows and columns sum to 1, or to at most 1.
    fn with_line_sums(n: usize, relation: Relation) -> Result<Self, BodyError> {
        let mut matrices = Self::bounded_below(n.saturating_mul(n), 0.0)?;
        for line in 0..n {
            matrices.constrain((0..n).map(|k| (line * n + k, 1.0)), relation, 1.0)?;
            matrices.constrain((0..n).map(|k| (k * n + line, 1.0)), relation, 1.0)?;
        }
        Ok(matrices)
    }

    fn bounded_below(d: usize, bound: f64) -> Result<Self, BodyError> {
        let mut orthant = Self::whole_space(d)?;
        (0..d).try_for_each(|j| orthant.constrain([(j, 1.0)], AtLeast, bound))?;
        Ok(orthant)
    }
}
