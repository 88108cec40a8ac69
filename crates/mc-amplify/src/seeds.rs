//! The seeds that each scheme makes.

use mc_expander::{Bits, Family, Point, RegularGraph, Torus};

use crate::field::Field;
use crate::{AmplifyError, BitSource, Scheme, Seed};

/// The most trials, and the most bits of their seeds, that are held at once.
const BATCH: [u64; 2] = [1 << 12, 1 << 26];

/// Makes seeds one after another, and draws no bit before it is needed.
pub(crate) struct Seeds {
    scheme: Scheme,
    length: usize,
    state: Option<State>,
    pub(crate) made: u64,
}

enum State {
    Line(Line),
    Walk { graph: Torus<Bits>, point: Point<Box<[u64]>>, stride: u32 },
}

impl Seeds {
    pub(crate) fn new(scheme: Scheme, length: usize) -> Self {
        Self { scheme, length, state: None, made: 0 }
    }

    /// At least one seed and at most `wanted`.
    pub(crate) fn batch(
        &mut self,
        wanted: u64,
        bits: &mut BitSource,
    ) -> Result<Vec<Seed>, AmplifyError> {
        (0..wanted.min(BATCH[0]).min(BATCH[1] / self.length as u64).max(1))
            .map(|_| self.next(bits))
            .collect()
    }

    fn next(&mut self, bits: &mut BitSource) -> Result<Seed, AmplifyError> {
        let (length, half) = (self.length, self.length.div_ceil(2));
        match &mut self.state {
            Some(State::Line(line)) => line.advance(self.made, bits)?,
            Some(State::Walk { graph, point, stride }) => {
                (0..*stride).try_for_each(|_| bits.take(3).map(|edge| graph.step(point, edge)))?
            }
            None => {
                self.state = match self.scheme.stride() {
                    Some(stride) => {
                        let graph = Torus::new(
                            Family::Margulis,
                            Bits::new(half).map_err(|_| AmplifyError::SeedBits(length))?,
                        );
                        Some(State::Walk {
                            graph,
                            point: Point {
                                coordinates: [bits.limbs(half)?, bits.limbs(half)?],
                                is_right: false,
                            },
                            stride,
                        })
                    }
                    None if self.scheme == Scheme::TwoPoint => Some(State::Line(Line {
                        point: Seed::new(bits.limbs(length)?, length),
                        slopes: Vec::new(),
                        fields: Vec::new(),
                    })),
                    None => None,
                };
            }
        }
        self.made += 1;
        Ok(match &self.state {
            None => Seed::new(bits.limbs(length)?, length),
            Some(State::Line(line)) => line.point.clone(),
            // For an odd length the last bit of y is dropped, which leaves each seed two vertices.
            Some(State::Walk { point: Point { coordinates: [x, y], .. }, .. }) => {
                let (mut seed, y) = (
                    Seed::new(x.iter().copied(), length),
                    Seed::new(y.iter().copied(), length - half),
                );
                (half..).step_by(64).zip(y.limbs).for_each(|(start, limb)| seed.xor(start, limb));
                seed
            }
        })
    }
}

/// The point a·i + b, as i runs through a Gray code, so that each step adds one a·xʲ.
///
/// A seed of more than 64 bits is cut into parts of 32 to 64, each a line of its own over a field of
/// its own. Two points are independent in every part, and so as wholes.
struct Line {
    point: Seed,
    /// a·xʲ for each j so far.
    slopes: Vec<Seed>,
    /// The start and the width of each part, with its field.
    fields: Vec<(usize, u32, Field)>,
}

impl Line {
    fn advance(&mut self, step: u64, bits: &mut BitSource) -> Result<(), AmplifyError> {
        let (length, bit) = (self.point.length(), step.trailing_zeros() as usize);
        if self.slopes.is_empty() {
            let parts = length.div_ceil(64);
            let narrow = (length / parts) as u32;
            let fields = [narrow, 64.min(narrow + 1)].map(Field::new);
            let part = |index: usize| {
                let [start, end] = [index, index + 1].map(|edge| edge * length / parts);
                (start, (end - start) as u32, fields[end - start - narrow as usize])
            };
            self.fields = (0..parts).map(part).collect();
            self.slopes.push(Seed::new(bits.limbs(length)?, length));
        } else if bit == self.slopes.len() {
            let mut slope = Seed::new([], length);
            for &(start, width, field) in &self.fields {
                slope.xor(start, field.times_x(self.slopes[bit - 1].bits(start, width)));
            }
            self.slopes.push(slope);
        }
        self.point
            .limbs
            .iter_mut()
            .zip(self.slopes[bit].limbs())
            .for_each(|(limb, slope)| *limb ^= slope);
        Ok(())
    }
}
