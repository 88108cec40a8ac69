//! The weights of a batch of particles, in a form that fits vector lanes and cannot overflow.

/// The particles in a batch. It is the same on every processor, so that a seed makes the same choices.
pub const LANES: usize = 16;

/// The largest power of two that one factor may hold, since exponents are `i32`s.
const WIDEST: f64 = (1 << 30) as f64;

/// A number for each particle of a batch, as mantissa × 2^exponent. A zero mantissa marks a dead end.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    /// Each should be 0 or near 1.
    pub mantissa: [f32; LANES],
    /// The powers of two.
    pub exponent: [i32; LANES],
}

impl Wide {
    pub(super) const ONE: Self = Self { mantissa: [1.0; LANES], exponent: [0; LANES] };

    /// The greatest exponent of a living particle.
    pub(super) fn top_exponent(&self) -> Option<i32> {
        (0..LANES).filter(|&lane| self.mantissa[lane] > 0.0).map(|lane| self.exponent[lane]).max()
    }

    /// Divides the numbers by a power of two.
    pub(super) fn lower(&mut self, by: i32) {
        self.exponent = self.exponent.map(|exponent| exponent.saturating_sub(by));
    }

    /// The numbers, none of whose exponents may be above 0.
    pub(super) fn values(&self) -> [f64; LANES] {
        let power = |exponent: i32| power_of_two(exponent.clamp(-1023, 0));
        std::array::from_fn(|lane| f64::from(self.mantissa[lane]) * power(self.exponent[lane]))
    }

    /// Multiplies one number by `fraction` × 2^`whole`, and leaves its mantissa in [1, 2].
    fn multiply(&mut self, lane: usize, whole: i32, fraction: f64) {
        let mut mantissa = f64::from(self.mantissa[lane]) * fraction;
        if mantissa.is_normal() {
            let power = (mantissa.to_bits() >> 52) as i32 - 1023;
            mantissa *= power_of_two(-power);
            self.exponent[lane] = self.exponent[lane].saturating_add(whole + power);
        }
        self.mantissa[lane] = mantissa as f32;
    }
}

/// For an exponent from −1022 to 1023. It is 0 for −1023.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The two weights of each particle of a batch. A dead end must make both zero.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    /// The inverse of the probability of the choices as they were really made, with any rounding. The
    /// estimate is its mean.
    pub weight: Wide,
    /// A forecast of the final weight, relative to the last resampling. Particles are copied in proportion
    /// to it, and each copy's weight is divided by the expected number of copies. So a poor forecast adds
    /// noise and no bias.
    pub guide: Wide,
}

impl Weights {
    /// Whether a particle has met no dead end.
    #[inline]
    pub fn is_alive(&self, lane: usize) -> bool {
        self.weight.mantissa[lane] > 0.0
    }

    /// Multiplies both weights of each particle by 2 to a power. A power that is not a number, or is too
    /// large to hold, spoils the estimate so that it is refused.
    pub fn multiply(&mut self, log2_factors: [f64; LANES]) {
        for (lane, log2) in log2_factors.into_iter().enumerate() {
            let (whole, fraction) = match log2 {
                _ if log2.abs() < WIDEST => (log2.floor() as i32, (log2 - log2.floor()).exp2()),
                ..0.0 => (0, 0.0),
                _ => (0, f64::NAN),
            };
            self.weight.multiply(lane, whole, fraction);
            self.guide.multiply(lane, whole, fraction);
        }
    }
}
