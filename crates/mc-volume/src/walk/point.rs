//! The state shared by the walks that move along straight lines.

use rand::{Rng, RngExt};

use super::error::WalkError;
use crate::Prepared;
use crate::algebra::dense::add_scaled;
use crate::prepare::{Chord, Region};

/// Moves after which the image is recomputed, so that rounding errors cannot pile up.
const REFRESH: u32 = 4096;
/// Each miss shrinks the chord, so this many mean that the body is a mere point along it.
const MAX_MISSES: usize = 200;

/// A point of a prepared body. Use it only with walks in that body.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Point {
    pub(super) position: Vec<f64>,
    pub(super) image: Vec<f64>,
    trial: Vec<f64>,
    moves: u32,
}

impl Point {
    /// The origin of the prepared coordinates, which is well inside the body.
    pub fn origin(body: &Prepared) -> Self {
        Self::origin_of(&body.region)
    }

    /// The point with these prepared coordinates.
    pub fn new(body: &Prepared, position: &[f64]) -> Result<Self, WalkError> {
        let point = || Self::at(&body.region, position.to_vec());
        body.contains(position).then(point).ok_or(WalkError::Outside)
    }

    /// The prepared coordinates.
    pub fn position(&self) -> &[f64] {
        &self.position
    }

    pub(super) fn image(&self) -> &[f64] {
        &self.image
    }

    pub(crate) fn origin_of(region: &Region) -> Self {
        Self::at(region, vec![0.0; region.dimension()])
    }

    pub(crate) fn at(region: &Region, position: Vec<f64>) -> Self {
        let image = region.image(&position);
        Self { position, trial: image.clone(), image, moves: 0 }
    }

    /// Whether `factor` times this point lies in the region.
    pub(crate) fn admits_multiple(&mut self, region: &Region, factor: f64) -> bool {
        region.scale_image(&self.image, factor, &mut self.trial);
        region.admits(&self.trial)
    }

    /// Moves by `step` along a line if that stays inside. `slope` is the direction's image.
    pub(super) fn try_move(&mut self, region: &Region, line: Line, step: f64) -> bool {
        self.try_move_if(region, line, step, &mut |_, _| true)
    }

    #[inline]
    fn try_move_if(
        &mut self,
        region: &Region,
        line: Line,
        step: f64,
        accept: &mut impl FnMut(f64, &[f64]) -> bool,
    ) -> bool {
        let moved = self.image.iter().zip(line.slope).map(|(image, slope)| image + step * slope);
        self.trial.iter_mut().zip(moved).for_each(|(trial, moved)| *trial = moved);
        if !(region.admits(&self.trial) && accept(step, &self.trial)) {
            return false;
        }
        add_scaled(&mut self.position, step, line.direction);
        std::mem::swap(&mut self.image, &mut self.trial);
        self.moves += 1;
        if self.moves == REFRESH {
            self.image = region.image(&self.position);
            self.moves = 0;
        }
        true
    }

    /// Moves to a uniform point of the line within the region, given a chord that covers those.
    ///
    /// A miss becomes the new end of the chord, as in Neal's slice sampler. By convexity no member
    /// is cut off, so the draw is exact without a search for the boundary.
    pub(super) fn resample<R: Rng + ?Sized>(
        &mut self,
        region: &Region,
        line: Line,
        chord: Chord,
        rng: &mut R,
    ) {
        self.shrink(region, line, chord, |_, _| true, rng);
    }

    /// The same among the steps that pass a test, which step 0 must. The test also gets the image of
    /// the end. Returns whether it moved.
    pub(super) fn slice<R: Rng + ?Sized>(
        &mut self,
        region: &Region,
        line: Line,
        accept: impl FnMut(f64, &[f64]) -> bool,
        rng: &mut R,
    ) -> bool {
        self.shrink(region, line, region.chord(&self.image, line.slope), accept, rng)
    }

    fn shrink<R: Rng + ?Sized>(
        &mut self,
        region: &Region,
        line: Line,
        mut chord: Chord,
        mut accept: impl FnMut(f64, &[f64]) -> bool,
        rng: &mut R,
    ) -> bool {
        for _ in 0..MAX_MISSES {
            let step = chord.low + (chord.high - chord.low) * rng.random::<f64>();
            if self.try_move_if(region, line, step, &mut accept) {
                return true;
            }
            *(if step < 0.0 { &mut chord.low } else { &mut chord.high }) = step;
        }
        false
    }
}

/// A direction, and its image under the linear part of a region's map.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) direction: &'a [f64],
    pub(crate) slope: &'a [f64],
}
