//! How one number looks in its shortest decimal form.

use std::io::Write;

/// An `f32` whose mantissa is at least this long is no short binary fraction.
const SINGLE_BITS: u32 = 14;
/// One that is this long is no power of a short one either.
const FULL_SINGLE_BITS: u32 = 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spelling {
    pub(super) size: f64,
    /// The significant digits, without trailing zeros.
    pub(super) digits: u8,
    /// The power of ten of the first digit.
    pub(super) exponent: i32,
    /// The longest run of zeros or of nines.
    run: u8,
    /// The digits after that run.
    tail: u8,
}

impl Spelling {
    pub(super) fn of(value: f64) -> Self {
        let size = value.abs();
        let mut buffer = [0; 32];
        let mut rest = &mut buffer[..];
        // The longest float takes 23 bytes.
        let _ = write!(rest, "{size:e}");
        let unused = rest.len();
        let text = str::from_utf8(&buffer[..buffer.len() - unused]).unwrap_or_default();
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();

        let exponent = exponent.parse().unwrap_or(0);
        let mut spelling = Self { size, digits: 0, exponent, run: 0, tail: 0 };
        let (mut previous, mut run) = (0, 0);
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            run = if digit == previous { run + 1 } else { 1 };
            previous = digit;
            spelling.digits += 1;
            spelling.tail += 1;
            if matches!(digit, b'0' | b'9') && run >= spelling.run {
                (spelling.run, spelling.tail) = (run, 0);
            }
        }
        spelling
    }

    /// The places after the point.
    pub(super) fn decimals(self) -> i32 {
        i32::from(self.digits) - 1 - self.exponent
    }

    /// Half a unit in the last of so many significant digits.
    pub(super) fn half_unit(self, digits: u8) -> f64 {
        0.5 * 10_f64.powi(self.exponent + 1 - i32::from(digits))
    }

    /// Whether it is a short number moved by a small one, as 1.00001 is.
    pub(super) fn is_nudged(self) -> bool {
        self.run >= self.digits.saturating_sub(4).clamp(3, 10)
    }

    /// Whether it was moved by a single digit, which people do and arithmetic seldom does.
    pub(super) fn is_nudged_by_hand(self) -> bool {
        self.is_nudged() && self.tail <= 1
    }

    /// Whether it is an `f32` to the last bit, and too long to be one by chance.
    pub(super) fn is_single(self) -> bool {
        f64::from(self.size as f32) == self.size && self.bits() >= SINGLE_BITS && self.digits >= 9
    }

    /// Whether it shows by itself that `f32`s were used.
    pub(super) fn is_full_single(self) -> bool {
        self.is_single() && self.bits() >= FULL_SINGLE_BITS && self.is_unlikely_by_hand()
    }

    /// The length of its mantissa, without trailing zeros.
    fn bits(self) -> u32 {
        f64::MANTISSA_DIGITS - self.size.to_bits().trailing_zeros().min(52)
    }

    /// Whether, as an `f32`, it is neither a mere run of equal bits, as 1 + 2⁻²⁰ is, nor a whole number
    /// of eighths.
    pub(super) fn is_unlikely_by_hand(self) -> bool {
        let bits = (self.size as f32).to_bits() << 9;
        (bits ^ bits << 1).count_ones() >= 5 && (8.0 * self.size).fract() != 0.0
    }

    /// Whether an `f32` prints as this.
    pub(super) fn prints_a_single(self) -> bool {
        (f64::from(self.size as f32) - self.size).abs() <= self.half_unit(self.digits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_and_decimals_are_counted() {
        let counts = |x: f64| (Spelling::of(x).digits, Spelling::of(x).decimals());
        assert_eq!([-0.00131815, 2500.0, 0.1 + 0.2].map(counts), [(6, 8), (2, -2), (17, 17)]);
    }

    #[test]
    fn a_nudge_by_hand_is_told_from_one_by_arithmetic() {
        assert!(
            [1.00001, 0.999999, 1.0 + 1e-15]
                .map(Spelling::of)
                .iter()
                .all(|x| x.is_nudged_by_hand())
        );
        let solved = Spelling::of(9.999999999999986);
        assert!(solved.is_nudged() && !solved.is_nudged_by_hand());
        assert!(!Spelling::of(0.300417).is_nudged());
    }

    #[test]
    fn singles_are_told_from_short_binary_fractions() {
        let is_evident = |x: f64| Spelling::of(x).is_full_single();
        let values = [f64::from(0.1_f32), 0.1, 1.0 / 1024.0, 1.0 + 0.5_f64.powi(20)];
        assert_eq!(values.map(is_evident), [true, false, false, false]);
    }
}
