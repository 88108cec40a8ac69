//! Integers, decimals and fractions of any length, read without passing through `f64`.

use std::str::FromStr;

use qd::Quad;

use super::Number;
use super::number::{DISTINCT, Origin};
use super::residue::{self, Residue};

/// Digits past these cannot change a double-double.
const DIGITS_KEPT: usize = 36;

/// Why a word is not a [`Number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseNumberError {
    /// It is no integer, decimal or fraction. That includes `NaN` and `inf`.
    #[error("is not a finite number such as 3, -2/7 or 1.5e-3")]
    Syntax,
    /// It divides by zero.
    #[error("divides by zero")]
    ZeroDenominator,
    /// It is too large or too small for an `f64`.
    #[error("is outside the range from 1e-307 to 1e308; scale its row")]
    Range,
}

/// A decimal, as `leading` × 10^`exponent`.
struct Decimal {
    leading: Quad,
    exponent: i64,
    residue: Residue,
    origin: Origin,
}

impl Decimal {
    fn parse(word: &str) -> Result<Self, ParseNumberError> {
        let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
        let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()),
            None => (unsigned, Some(0)),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = || whole.bytes().chain(fraction.bytes());
        let valid = whole.len() + fraction.len() > 0 && all_digits().all(|c| c.is_ascii_digit());
        let exponent = exponent.filter(|_| valid).ok_or(ParseNumberError::Syntax)?;
        let exponent = i64::from(exponent) - fraction.len() as i64;

        let mut digits = Vec::with_capacity(mantissa.len());
        digits.extend(all_digits().map(|c| c - b'0').skip_while(|&digit| digit == 0));
        let (kept, dropped) = digits.split_at(digits.len().min(DIGITS_KEPT));
        let leading = groups(kept).fold(Quad::ZERO, |sum, (scale, group)| {
            sum * Quad::from(scale as f64) + Quad::from(group as f64)
        });
        let residue = groups(&digits).fold(Residue::ZERO, |sum, (scale, group)| {
            sum * Residue::new(scale) + Residue::new(group)
        }) * residue::power_of_ten(exponent);
        let negative = word.starts_with('-');
        Ok(Self {
            leading: if negative { -leading } else { leading },
            exponent: exponent + dropped.len() as i64,
            residue: if negative { -residue } else { residue },
            origin: origin(unsigned, &digits, exponent, !fraction.is_empty()),
        })
    }
}

/// Runs of digits short enough for an `f64`, each with the power of ten that it spans.
fn groups(digits: &[u8]) -> impl Iterator<Item = (u64, u64)> {
    let extend = |(scale, group): (u64, u64), &digit| (10 * scale, 10 * group + u64::from(digit));
    digits.chunks(15).map(move |run| run.iter().fold((1, 0), extend))
}

/// What can be told from the number `digits` × 10^`exponent` alone.
///
/// Programs print floats with 15 to 20 digits. People who type that many mean an integer, or a
/// short number nudged by a tiny one, which shows as a long run of zeros or nines.
fn origin(word: &str, digits: &[u8], exponent: i64, has_point: bool) -> Origin {
    let padding = digits.iter().rev().take_while(|&&digit| digit == 0).count();
    let digits = &digits[..digits.len() - padding];
    let is_whole = digits.is_empty() || exponent + padding as i64 >= 0;
    // As in 1.23457e+06, whose last digit was not printed.
    let is_abridged = has_point && exponent > 0;
    let is_nudged = || digits.windows(10).any(|run| run == [0; 10] || run == [9; 10]);
    match digits.len() {
        ..=15 if is_whole && is_abridged => Origin::Decimal,
        ..=15 if is_whole => Origin::Whole,
        ..15 => Origin::Decimal,
        21.. => Origin::Exact,
        _ if is_whole => Origin::Exact,
        _ if !is_nudged() => Origin::Rounded,
        _ => match float_printed_as(word, digits) {
            Some(float) if is_a_near_miss(float) => Origin::Rounded,
            Some(_) => Origin::Decimal,
            None => Origin::Exact,
        },
    }
}

fn float_printed_as(word: &str, digits: &[u8]) -> Option<f64> {
    let float: f64 = word.parse().ok()?;
    let printed = format!("{float:.*e}", digits.len() - 1);
    let printed = printed.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0');
    printed.take(digits.len()).eq(digits.iter().copied()).then_some(float)
}

/// Whether a float is next to a short decimal, as 0.30000000000000004 is.
fn is_a_near_miss(float: f64) -> bool {
    let short = format!("{float:.12e}").parse::<f64>();
    short.is_ok_and(|short| (float - short).abs() <= DISTINCT * float)
}

fn times_power_of_ten(mut value: Quad, exponent: i64) -> Quad {
    let mut left = exponent.unsigned_abs().min(700);
    while left > 0 {
        // Powers up to 10²² are exact.
        let step = left.min(22);
        let power = Quad::from(10_f64.powi(step as i32));
        value = if exponent < 0 { value / power } else { value * power };
        left -= step;
    }
    value
}

impl FromStr for Number {
    type Err = ParseNumberError;

    fn from_str(word: &str) -> Result<Self, ParseNumberError> {
        if word == "0" {
            return Ok(Self::ZERO);
        }
        let (numerator, denominator) = match word.split_once('/') {
            Some((above, below)) => (above, Some(Decimal::parse(below)?)),
            None => (word, None),
        };
        let mut number = Decimal::parse(numerator)?;
        if let Some(below) = denominator {
            if below.leading == Quad::ZERO {
                return Err(ParseNumberError::ZeroDenominator);
            }
            number.leading /= below.leading;
            number.exponent -= below.exponent;
            number.origin = Origin::Exact;
            number.residue = number.residue * below.residue.recip();
        }
        let value = times_power_of_ten(number.leading, number.exponent);
        if number.leading != Quad::ZERO && !value.0.is_normal() {
            return Err(ParseNumberError::Range);
        }
        Ok(Self::new(value, number.residue, number.origin))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(word: &str) -> Result<f64, ParseNumberError> {
        word.parse().map(Number::to_f64)
    }

    #[test]
    fn every_spelling_is_read() {
        for word in ["1.5", "+1.50", "15e-1", ".15E+1", "3/2", "-3/-2", "0001.5", "1.5/1."] {
            assert_eq!(parse(word), Ok(1.5), "{word}");
        }
        assert_eq!(parse(&format!("3{0}/2{0}", "0".repeat(5000))), Ok(1.5));
        assert_eq!(parse("-0e2000000000"), Ok(0.0));
    }

    #[test]
    fn faults_are_named() {
        for word in ["", "-", ".", "NaN", "inf", "1e", "1,5", "--1", "1/2/3", "0x10", "1.2.3", "é"]
        {
            assert_eq!(parse(word), Err(ParseNumberError::Syntax), "{word}");
        }
        assert_eq!(parse("1/0"), Err(ParseNumberError::ZeroDenominator));
        for word in ["1e400", "1e-400", "1e2000000000"] {
            assert_eq!(parse(word), Err(ParseNumberError::Range), "{word}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn printed_floats_read_back(fraction in -1.0..1.0_f64, exponent in -250..300) {
            let value = fraction * 10_f64.powi(exponent);
            prop_assert_eq!(parse(&format!("{value:.17e}")), Ok(value));
        }
    }
}
