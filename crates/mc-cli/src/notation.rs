//! Sizes for people to read.

use std::f64::consts::LN_10;
use std::fmt;

use mc_core::{Estimate, Guarantee};

use crate::report::Status;

/// The size with this logarithm, to `digits` significant digits, even past the range of `f64`.
pub(crate) fn size(ln_size: f64, digits: usize) -> String {
    let mut exponent = (ln_size / LN_10).floor();
    let decimals = digits - 1;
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

/// A number to six significant digits, without trailing zeros.
pub(crate) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded) {
        rounded.to_string()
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

/// The lines for a size, which is only a size "so far" if the request was not met.
pub(crate) fn write_estimate(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    status: Status,
    estimate: &Estimate,
) -> fmt::Result {
    let label = if status == Status::Ok { name } else { "so far" };
    let Estimate { ln_value, ln_interval: [low, high], confidence, guarantee } = *estimate;
    if guarantee == Guarantee::Exact {
        writeln!(f, "{label:<10} {} (exact)", size(ln_value, 7))?;
        return writeln!(f, "ln {name:<7} {ln_value:.6}");
    }
    let error = estimate.relative_error();
    let decimals = (2.0 - error.log10()).clamp(3.0, 12.0) as usize;
    let [value, from, to] = [ln_value, low, high].map(|ln_size| size(ln_size, decimals + 1));
    let confidence = (confidence * 1e12).round() / 1e10;
    writeln!(
        f,
        "{label:<10} {value} ± {} ({confidence}% confidence, {guarantee})",
        percentage(error)
    )?;
    writeln!(f, "interval   {from} to {to}")?;
    writeln!(f, "ln {name:<7} {ln_value:.decimals$}")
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
    fn percentages_never_flatter() {
        assert_eq!([0.0931, 0.00121, 0.345].map(percentage), ["9.4%", "0.13%", "35%"]);
    }
}
