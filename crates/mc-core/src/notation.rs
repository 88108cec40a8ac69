//! Numbers and sizes for people to read.

use std::f64::consts::LN_10;
use std::fmt;

use crate::{Estimate, Guarantee};

/// The size with this logarithm, to `digits` significant digits, even past the range of `f64`.
pub fn size(ln_size: f64, digits: usize) -> String {
    let mut exponent = (ln_size / LN_10).floor();
    let decimals = digits.saturating_sub(1);
    let mut mantissa = format!("{:.decimals$}", (ln_size - exponent * LN_10).exp());
    if mantissa.starts_with("10") {
        (mantissa, exponent) = (format!("{:.decimals$}", 1.0), exponent + 1.0);
    }
    if (-3.0..digits as f64).contains(&exponent) {
        format!("{:.*}", (decimals as f64 - exponent) as usize, ln_size.exp())
    } else {
        format!("{mantissa}e{exponent}")
    }
}

/// A number to `digits` significant digits, without trailing zeros.
pub fn number(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..10_f64.powi(digits as i32 + 3)).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A fraction as a percentage with two significant digits, rounded up.
fn percentage(fraction: f64) -> String {
    let decimals = (-1.0 - fraction.log10().floor()).clamp(0.0, 12.0);
    let unit = 10_f64.powf(-decimals);
    format!("{:.*}%", decimals as usize, (100.0 * fraction / unit).ceil() * unit)
}

impl Estimate {
    /// The decimals of its logarithm that are worth showing.
    pub fn decimals(&self) -> usize {
        match self.guarantee {
            Guarantee::Exact => 6,
            _ => (2.0 - self.relative_error().log10()).clamp(3.0, 12.0) as usize,
        }
    }
}

/// As in `9.130e-46 ± 8.0% (95% confidence, estimated)`.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, guarantee) = (size(self.ln_value, self.decimals() + 1), self.guarantee);
        if guarantee == Guarantee::Exact {
            return write!(f, "{value} (exact)");
        }
        let (error, confidence) =
            (percentage(self.relative_error()), (self.confidence * 1e12).round() / 1e10);
        write!(f, "{value} ± {error} ({confidence}% confidence, {guarantee})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_keep_their_digits_at_any_scale() {
        let plain = |value: f64| size(value.ln(), 4);
        assert_eq!(
            [1024.0, 0.5, 9.99996, 0.001234].map(plain),
            ["1024", "0.5000", "10.00", "0.001234"]
        );
        assert_eq!([12346.0, 1e-9].map(plain), ["1.235e4", "1.000e-9"]);
        assert_eq!(size(400.0 * LN_10, 3), "1.00e400");
    }

    #[test]
    fn numbers_read_alike_with_either_sign() {
        let printed = [-12.345678, 12.345678, -0.0, -2e-7].map(|value| number(value, 4));
        assert_eq!(printed, ["-12.35", "12.35", "0", "-2e-7"]);
    }

    #[test]
    fn percentages_never_flatter() {
        assert_eq!([0.0931, 0.00121, 0.345].map(percentage), ["9.4%", "0.13%", "35%"]);
    }
}
