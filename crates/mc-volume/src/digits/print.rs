//! The ways in which programs print numbers, and the marks that each leaves on a set of them.
//!
//! A program that prints p significant digits drops trailing zeros, so nine in ten of its numbers have
//! p digits, none has more, and a few have fewer. We look for such a cliff in the counts of digits. There
//! may be several, as when a bound typed in full is added to a file of six digits.

use super::loss::{DOUBLE_ERROR, Loss};
use super::spelling::Spelling;
use super::{FLOAT_DIGITS, Precision};

/// A decimal with fewer digits is short, and no sign of rounding.
pub(super) const LONG: u8 = 4;
/// With fewer digits than this, people may well have typed all the numbers.
const TRUSTED: u8 = 6;
/// It then takes this many numbers to raise a doubt at all.
const DOUBT_QUORUM: usize = 6;
/// One number in a thousand loses this many digits to trailing zeros.
pub(super) const DROPPED_ZEROS: u8 = 3;
/// Any shorter decimal is the print of some `f32`.
const TELLS_A_SINGLE: u8 = 8;
/// The relative error that a few steps of arithmetic leave in an `f32`.
const SINGLE_ERROR: f64 = 4.0 * f32::EPSILON as f64;

/// One way in which numbers were printed.
///
/// It need not know whether the digits or the places after the point were fixed. Its error is the
/// larger of the two, and whichever was not fixed gives the smaller.
#[derive(Clone, Copy, Debug)]
pub(super) struct Print {
    pub(super) precision: Precision,
    /// The most significant digits, and the most places after the point, that its numbers have.
    digits: u8,
    places: Option<i32>,
    /// The most digits that one of them may have lost to trailing zeros. It is less if they are few.
    dropped_zeros: u8,
    /// Whether its numbers were `f32`s before they were printed.
    is_of_singles: bool,
    /// The size of its largest number.
    pub(super) largest: f64,
    is_doubtful: bool,
}

impl Print {
    fn new(precision: Precision, members: &[Spelling]) -> Self {
        Self {
            precision,
            digits: members.iter().map(|member| member.digits).max().unwrap_or(FLOAT_DIGITS),
            places: members.iter().map(|member| member.decimals()).max(),
            dropped_zeros: DROPPED_ZEROS,
            is_of_singles: precision == Precision::Single,
            largest: members.iter().map(|member| member.size).fold(0.0, f64::max),
            is_doubtful: false,
        }
    }

    /// The print that the user names. Small numbers still show if the places were fixed.
    pub(super) fn stated(digits: u8, evidence: &[Spelling]) -> Self {
        let members = with_fixed_places(evidence).unwrap_or_default();
        Self { digits, largest: 0.0, ..Self::new(Precision::Significant(digits), &members) }
    }

    /// The prints that some long numbers show. The first that claims a number printed it.
    pub(super) fn evident(mut evidence: Vec<Spelling>) -> Vec<Self> {
        let mut prints = Vec::new();
        if evidence.iter().any(|number| number.is_single() && number.has_mixed_bits()) {
            let members: Vec<Spelling> =
                evidence.extract_if(.., |number| number.is_single()).collect();
            prints.push(Self {
                digits: FLOAT_DIGITS,
                places: None,
                ..Self::new(Precision::Single, &members)
            });
        }
        evidence.retain(|number| !number.is_nudged());
        let telling = evidence.iter().filter(|number| number.digits >= TELLS_A_SINGLE);
        let are_singles = telling.clone().any(|number| number.has_mixed_bits())
            && telling.clone().all(|number| number.prints_a_single());

        let first_decimal = prints.len();
        if let Some(members) = with_fixed_places(&evidence) {
            evidence.retain(|number| number.decimals() > members[0].decimals());
            prints.extend(Self::of_places(&members));
        }
        prints.extend(cliffs(&evidence));
        for print in prints[first_decimal..].iter_mut().filter(|_| are_singles) {
            print.is_of_singles = true;
            if matches!(print.precision, Precision::Significant(TELLS_A_SINGLE..)) {
                print.precision = Precision::Single;
            }
        }
        prints
    }

    /// Prices and measurements have a few places, and are exact as they stand.
    fn of_places(members: &[Spelling]) -> Option<Self> {
        let places = u8::try_from(members[0].decimals()).ok().filter(|&places| places >= LONG)?;
        let print = Self::new(Precision::Decimals(places), members);
        let full = members.iter().filter(|number| number.digits == print.digits).count();
        // Numbers of about one size have about as many digits under either rule.
        let precision = match 4 * full >= 3 * members.len() {
            true => Precision::Significant(print.digits),
            false => print.precision,
        };
        Some(Self { precision, is_doubtful: places == LONG || print.digits < TRUSTED, ..print })
    }

    /// The print whose numbers have up to so many significant digits, unless they are merely short.
    fn of_digits(digits: u8, members: &[Spelling]) -> Option<Self> {
        const CENTS: i32 = 2;
        let print = Self::new(Precision::Significant(digits), members);
        let places = print.places?;
        let full: Vec<&Spelling> =
            members.iter().filter(|number| number.digits == digits).collect();
        let may_be_prices = (0..=CENTS).contains(&places)
            && full.iter().all(|number| number.exponent == full[0].exponent);
        let is_short = digits < TRUSTED && (full.len() < DOUBT_QUORUM || places < LONG.into());
        let dropped_zeros = full.len().min(DROPPED_ZEROS.into()) as u8;
        (!is_short).then_some(Self {
            dropped_zeros,
            is_doubtful: digits < TRUSTED || may_be_prices,
            ..print
        })
    }

    /// Whether it could have printed this number.
    pub(super) fn admits(&self, number: Spelling) -> bool {
        match self.places {
            None => f64::from(number.size as f32) == number.size,
            Some(places) => number.digits <= self.digits || number.decimals() <= places,
        }
    }

    /// Whether the number is long enough to show by itself that this printed it.
    pub(super) fn claims(&self, number: Spelling) -> bool {
        let Some(places) = self.places else { return number.is_single() };
        let lengths = self.digits.saturating_sub(self.dropped_zeros).max(LONG)..=self.digits;
        let are_fixed = matches!(self.precision, Precision::Decimals(_));
        let spare_places = places - number.decimals();
        lengths.contains(&number.digits)
            || (are_fixed && (0..DROPPED_ZEROS.into()).contains(&spare_places))
    }

    pub(super) fn loss(&self, number: Spelling) -> Loss {
        let last_place = self.places.map_or(0.0, |places| 0.5 * 10_f64.powi(-places));
        let printing = number.half_unit(self.digits).max(last_place);
        let computing = number.size * if self.is_of_singles { SINGLE_ERROR } else { DOUBLE_ERROR };
        Loss {
            error: printing + computing,
            precision: self.precision,
            is_doubtful: self.is_doubtful,
        }
    }
}

/// Whether some of the numbers are `f64`s in full. The shortest form of one has 17 digits for a quarter
/// of all floats or so, and else mostly 16.
pub(super) fn has_floats(evidence: &[Spelling]) -> bool {
    20 * count(evidence, FLOAT_DIGITS) > count(evidence, FLOAT_DIGITS - 1)
}

fn count(evidence: &[Spelling], digits: u8) -> usize {
    evidence.iter().filter(|number| number.digits == digits).count()
}

fn cliffs(evidence: &[Spelling]) -> Vec<Print> {
    let mut prints = Vec::new();
    let mut shortest = LONG;
    for digits in LONG..FLOAT_DIGITS - u8::from(has_floats(evidence)) {
        let longer: usize = (1..=DROPPED_ZEROS).map(|more| count(evidence, digits + more)).sum();
        if count(evidence, digits) > 2 * longer + usize::from(longer > 0) {
            let lengths = shortest.max(digits.saturating_sub(DROPPED_ZEROS))..=digits;
            let members = evidence.iter().filter(|number| lengths.contains(&number.digits));
            prints.extend(Print::of_digits(digits, &members.copied().collect::<Vec<_>>()));
            shortest = digits + 1;
        }
    }
    prints
}

/// The numbers with at most the places after the point that most have, if that holds whatever their
/// size. Those with all the places come first.
fn with_fixed_places(evidence: &[Spelling]) -> Option<Vec<Spelling>> {
    const QUORUM: usize = 3;
    let mut members = evidence.to_vec();
    members.sort_by_key(|number| -number.decimals());
    let places = members.get(members.len().checked_sub(1)? / 2)?.decimals();
    let longer: Vec<Spelling> =
        members.extract_if(.., |number| number.decimals() > places).collect();
    let digits = members.iter().map(|number| number.digits).max()?;
    let full = &members[..members.partition_point(|number| number.decimals() == places)];
    let is_fixed = full.len() >= QUORUM
        && full.iter().any(|number| number.digits != full[0].digits)
        && digits < FLOAT_DIGITS - 1
        // A number with more places must be so long that it came from elsewhere.
        && longer.iter().all(|number| number.digits > digits + DROPPED_ZEROS);
    is_fixed.then_some(members)
}
