//! Particles in batches of vector lanes, their weights, and resampling.

use std::f64::consts::LN_2;
use std::ops::Range;

use mc_core::Stream;
pub(super) use mc_core::smc::LANES;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

/// One word of state for each particle of a batch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Row(pub(super) [u32; LANES]);

/// A number for each particle of a batch, as mantissa × 2^exponent. A zero mantissa marks a dead end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    pub(super) mantissa: [f32; LANES],
    pub(super) exponent: [i32; LANES],
}

impl Wide {
    const ONE: Self = Self { mantissa: [1.0; LANES], exponent: [0; LANES] };

    fn top_exponent(&self) -> Option<i32> {
        (0..LANES).filter(|&lane| self.mantissa[lane] > 0.0).map(|lane| self.exponent[lane]).max()
    }

    /// The numbers, none of whose exponents may be above 0.
    fn values(&self) -> [f64; LANES] {
        let power =
            |exponent: i32| f64::from_bits(((exponent.clamp(-1023, 0) + 1023) as u64) << 52);
        std::array::from_fn(|lane| f64::from(self.mantissa[lane]) * power(self.exponent[lane]))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    /// The inverse of the probability of the choices as they were really made, with any rounding.
    pub(super) weight: Wide,
    /// A forecast of the final weight, relative to the last resampling. Its errors cause no bias.
    pub(super) guide: Wide,
}

/// The work of one batch in one stage.
pub(super) struct Batch<'a> {
    pub(super) steps: Range<usize>,
    pub(super) weights: &'a mut Weights,
    pub(super) rows: &'a mut [Row],
    /// Where to record the colours of each step, if they are wanted.
    pub(super) colors: Option<&'a mut [Row]>,
}

pub(super) struct Population {
    weights: Vec<Weights>,
    /// A power of two that all weights share.
    exponent: i64,
    /// The state of each batch in turn.
    rows: Vec<Row>,
    guides: Vec<f64>,
}

impl Population {
    pub(super) fn new(batches: usize, rows: usize) -> Self {
        let weights = vec![Weights { weight: Wide::ONE, guide: Wide::ONE }; batches];
        Self {
            weights,
            exponent: 0,
            rows: vec![Row::default(); batches * rows],
            guides: Vec::new(),
        }
    }

    pub(super) fn batches(&mut self) -> impl Iterator<Item = (&mut Weights, &mut [Row])> {
        let rows = self.rows.len() / self.weights.len();
        self.weights.iter_mut().zip(self.rows.chunks_mut(rows))
    }

    /// Rescales the weights, and returns the share of the particles that is effective, if any lives.
    pub(super) fn evenness(&mut self) -> Option<f64> {
        let top_weight =
            self.weights.iter().filter_map(|batch| batch.weight.top_exponent()).max()?;
        let top_guide = self.weights.iter().filter_map(|batch| batch.guide.top_exponent()).max()?;
        self.exponent += i64::from(top_weight);
        self.guides.clear();
        let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
        for Weights { weight, guide } in &mut self.weights {
            weight.exponent = weight.exponent.map(|exponent| exponent.wrapping_sub(top_weight));
            guide.exponent = guide.exponent.map(|exponent| exponent.wrapping_sub(top_guide));
            let values = guide.values();
            for lane in 0..LANES {
                sums[lane] += values[lane];
                squares[lane] += values[lane] * values[lane];
            }
            self.guides.extend(values);
        }
        Some(
            sums.iter().sum::<f64>().powi(2)
                / squares.iter().sum::<f64>()
                / self.guides.len() as f64,
        )
    }

    /// The same share, with the greatest quarter of the guides cut down to the next. A few particles that
    /// stray into a larger phase then cause no resampling, which would crowd out the rest.
    pub(super) fn evenness_of_most(&self) -> f64 {
        let mut guides = self.guides.clone();
        let place = guides.len() * 3 / 4 - 1;
        let most = *guides.select_nth_unstable_by(place, f64::total_cmp).1;
        let cut = || guides.iter().map(|guide| (guide / most).min(1.0));
        // Cutting flatters, so it is squared to be about as strict.
        let share = cut().sum::<f64>().powi(2) / cut().map(|guide| guide * guide).sum::<f64>();
        if most > 0.0 { (share / guides.len() as f64).powi(2) } else { 0.0 }
    }

    /// Systematic resampling by the guides that [`evenness`](Self::evenness) saw. Returns each parent.
    ///
    /// A survivor keeps its place, so only the others are overwritten.
    pub(super) fn resample(&mut self, rng: &mut Stream) -> Vec<u32> {
        let (n, rows) = (self.guides.len(), self.rows.len() / self.weights.len());
        let scale = n as f64 / self.guides.iter().sum::<f64>();
        let (mut reach, mut placed) = (rng.random::<f64>(), 0);
        let (mut spare, mut vacant) = (Vec::with_capacity(n), Vec::with_capacity(n));
        for (i, guide) in self.guides.iter().enumerate() {
            reach += guide * scale;
            let copies = (reach as usize).min(n) - placed;
            placed += copies;
            let mantissa = &mut self.weights[i / LANES].weight.mantissa[i % LANES];
            // Should rounding leave a vacancy unfilled, it then counts for nothing.
            *mantissa =
                if copies > 0 { (f64::from(*mantissa) / (guide * scale)) as f32 } else { 0.0 };
            vacant.extend((copies == 0).then_some(i));
            spare.extend(std::iter::repeat_n(i, copies.saturating_sub(1)));
        }
        let mut parents: Vec<u32> = (0..n as u32).collect();
        for (to, from) in vacant.into_iter().zip(spare) {
            parents[to] = from as u32;
            let source = &self.weights[from / LANES].weight;
            let copy = (source.mantissa[from % LANES], source.exponent[from % LANES]);
            let target = &mut self.weights[to / LANES].weight;
            (target.mantissa[to % LANES], target.exponent[to % LANES]) = copy;
            for row in 0..rows {
                self.rows[to / LANES * rows + row].0[to % LANES] =
                    self.rows[from / LANES * rows + row].0[from % LANES];
            }
        }
        self.weights.iter_mut().for_each(|batch| batch.guide = Wide::ONE);
        parents
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.weights.iter().flat_map(|batch| batch.weight.values())
    }

    /// Like [`pick`](Self::pick), this must follow [`evenness`](Self::evenness).
    pub(super) fn ln_mean_weight(&self) -> f64 {
        (self.values().sum::<f64>() / (LANES * self.weights.len()) as f64).ln()
            + self.exponent as f64 * LN_2
    }

    /// Some living particles, each with the logarithm of the share of the weight that it stands for: all of
    /// them if `count` allows, and otherwise independent ones in proportion to their weights.
    pub(super) fn pick(&self, count: usize, rng: &mut Stream) -> Vec<(usize, f64)> {
        let Ok(law) = WeightedIndex::new(self.values()) else { return Vec::new() };
        if count < LANES * self.weights.len() {
            return (0..count).map(|_| (rng.sample(&law), -(count as f64).ln())).collect();
        }
        let living = self.values().enumerate().filter(|&(_, weight)| weight > 0.0);
        living.map(|(particle, weight)| (particle, (weight / law.total_weight()).ln())).collect()
    }
}
