//! Probabilities and large integers, as people type them.

use anyhow::{Context, Result, ensure};
use mc_amplify::algorithms::MAX_PRIME_BITS;
use mc_amplify::{BigUint, Probability};

const FORMS: &str = "expected a number such as 0.25, 1/3, 1e-30 or 2^-128";

/// A number such as `0.25`, `1/3`, `25%` or `2^-10`, as a factor and a power of two.
fn scaled(text: &str) -> Result<(f64, f64)> {
    let text = text.replace("**", "^").replace('−', "-").to_lowercase();
    // As decimals, the comma of 1/1,000 would make it 1.
    ensure!(
        !text.split_once('/').is_some_and(|(_, below)| below.contains(',')),
        "write the denominator without commas"
    );
    let plain =
        |text: &str| mc_formats::matrix::number(text.trim_matches(['(', ')', ' '])).context(FORMS);
    let power = |factor: f64, base: f64, exponent: f64| {
        ensure!(base > 0.0, FORMS);
        Ok(match factor / base.powf(-exponent) {
            value if value.is_normal() => (value, 0.0),
            _ => (factor, exponent * base.log2()),
        })
    };
    let (factor, exponent) = match (text.split_once('^'), text.split_once('e')) {
        (Some((base, exponent)), _) => {
            let is_bracketed =
                |text: &str| text.trim().starts_with('(') && text.trim().ends_with(')');
            ensure!(
                is_bracketed(exponent) || !exponent.contains(['/', '%']),
                "put a fractional exponent in brackets, as in 2^(-1/2)"
            );
            match base.split_once('/').filter(|_| !is_bracketed(base)) {
                Some((above, base)) => power(plain(above)?, plain(base)?, -plain(exponent)?)?,
                None => power(1.0, plain(base)?, plain(exponent)?)?,
            }
        }
        // This keeps 1e-400 from vanishing.
        (_, Some((mantissa, exponent))) if !plain(&text)?.is_normal() => {
            ensure!(!text.contains(['/', '%']), FORMS);
            (plain(mantissa)?, plain(exponent)? * 10_f64.log2())
        }
        _ => (plain(&text)?, 0.0),
    };
    Ok((factor, if factor == 0.0 { 0.0 } else { exponent }))
}

/// Rounded up where it would vanish, since an algorithm that never errs needs only one trial.
pub(super) fn rate(text: &str) -> Result<f64> {
    scaled(text).map(|(factor, exponent)| {
        factor * if exponent < -1000.0 { -1000.0_f64 } else { exponent }.exp2()
    })
}

pub(super) fn target(text: &str) -> Result<Probability> {
    let (factor, exponent) = scaled(text)?;
    Ok(if factor > 0.0 && exponent != 0.0 {
        Probability::power_of_two(factor.log2() + exponent)?
    } else {
        Probability::new(factor)?
    })
}

/// A whole number in decimal or after `0x`, or a sum such as `2^521-1` or `3*2^200+1`.
pub(super) fn integer(text: &str) -> Result<BigUint> {
    let is_apart = |(before, after): (&str, &str)| {
        let digits = after.chars().take_while(char::is_ascii_digit).count();
        before.ends_with(|c: char| c.is_ascii_digit()) && digits > 0 && digits != 3
    };
    let parts: Vec<&str> = text.split([',', ' ']).filter(|part| !part.is_empty()).collect();
    ensure!(
        !parts.windows(2).any(|pair| is_apart((pair[0], pair[1]))),
        "give one number, with any digits grouped in threes"
    );
    let text = text
        .replace("**", "^")
        .replace(|c: char| c.is_whitespace() || c == '_' || c == ',', "")
        .to_lowercase();
    let literal = |text: &str| {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        BigUint::parse_bytes(digits.as_bytes(), radix)
            .context("expected a whole number from 0 up, such as 97, 0x61 or 2^521-1")
    };
    let expect_small = |least_bits: u64| {
        ensure!(
            least_bits <= MAX_PRIME_BITS,
            "the number has more than the limit of {MAX_PRIME_BITS} bits"
        );
        Ok(())
    };
    let power = |text: &str| {
        let Some((base, exponent)) = text.split_once('^') else { return literal(text) };
        let (base, exponent) =
            (literal(base)?, u32::try_from(literal(exponent)?).unwrap_or(u32::MAX));
        expect_small(base.bits().saturating_sub(1) * u64::from(exponent))?;
        Ok(base.pow(exponent))
    };
    let times = |product: BigUint, factor: &str| {
        let product = product * power(factor)?;
        expect_small(product.bits().saturating_sub(1)).map(|()| product)
    };
    let (mut added, mut subtracted) = (BigUint::ZERO, BigUint::ZERO);
    for terms in text.split('+') {
        for (index, term) in terms.split('-').enumerate() {
            *(if index == 0 { &mut added } else { &mut subtracted }) +=
                term.split('*').try_fold(1_u8.into(), times)?;
        }
    }
    ensure!(added >= subtracted, "the number is negative");
    Ok(added - subtracted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_in_their_usual_forms() {
        for text in
            ["0.125", "0,125", "1/8", "12.5%", "2^-3", "2**(-3)", "1/2^3", "1.25E-1", "8^-1"]
        {
            assert_eq!(
                (rate(text).unwrap(), target(text).unwrap().log2()),
                (0.125, -3.0),
                "{text}"
            );
        }
        assert_eq!(["10^-2", "1/10^2"].map(|text| rate(text).unwrap()), [0.01; 2]);
        assert!(
            (target("1e-400").unwrap().log2() + 1328.771).abs() < 1e-3
                && rate("1e-400").unwrap() > 0.0
        );
        assert!(
            ["0", "0e5", "2", "2^3", "-1", "nan", "-2^-3", ""]
                .iter()
                .all(|text| target(text).is_err())
        );
    }

    #[test]
    fn a_power_means_what_it_does_on_paper_or_is_refused() {
        assert_eq!(
            ["(3/4)^2", "3/4^2", "16^(-1/2)"].map(|text| rate(text).unwrap()),
            [0.5625, 0.1875, 0.25]
        );
        assert_eq!(rate("0e2000").unwrap(), 0.0);
        for text in ["2^-128/3", "-2^-2", "-2^0.5", "1/1,000", "1e-400/3", "1/1e400"] {
            assert!(rate(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_product_is_held_to_the_limit_as_it_grows() {
        assert_eq!(integer("2*2^32767-1").unwrap().bits(), MAX_PRIME_BITS);
        assert!(integer(&["2^32768"; 10_000].join("*")).is_err());
    }

    #[test]
    fn integers_in_their_usual_forms() {
        for text in ["1023", "1,023", "0x3FF", "2^10-1", "2**10 - 1", "2*2^9+4-5"] {
            assert_eq!(integer(text).unwrap(), 1023_u32.into(), "{text}");
        }
        assert!(
            ["7,11", "-7", "1-2", "7.5", "1e5", "", "2^99999999999"]
                .iter()
                .all(|text| integer(text).is_err())
        );
    }
}
