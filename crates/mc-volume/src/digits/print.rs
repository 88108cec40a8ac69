//! The ways in which programs print numbers, and the marks that each leaves on a set of them.
//!
//! A program that prints p significant digits drops trailing zeros, so nine in ten of its numbers have
//! p digits, none has more, and a few have fewer. We look for such a cliff in the counts of digits. There
//! may be several, as when a bound typed in full is added to a file of six digits.

use super::loss::{DOUBLE_ERROR, Loss, SINGLE_ERROR};
use super::spelling::Spelling;
use super::{FLOAT_DIGITS, Precision};

/// A decimal with fewer digits is short, and no sign of rounding.
pub(super) const LONG: u8 = 4;
/// What C's `%g` and `%f` print. People seldom type so many digits or places.
pub(super) const PRINTF: u8 = 6;
/// It takes this many numbers to show a pattern.
pub(super) const QUORUM: usize = 3;
/// One number in a thousand loses this many digits to trailing zeros.
pub(super) const DROPPED_ZEROS: u8 = 3;
/// Any shorter decimal is the print of some `f32`.
const TELLS_A_SINGLE: u8 = 8;
/// A pattern that arises by chance less often than this is no chance.
const UNLIKELY: f64 = 0.005;
/// The places of a price.
const CENTS: i32 = 2;

/// What makes of a print an answer, a question, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Belief {
    /// The numbers were rounded.
    Rounded,
    /// They may as well have been typed.
    Doubtful,
    /// They have a few fixed places, as prices do, and as coordinates do that were rounded.
    Prices,
}

/// One way in which numbers were printed.
///
/// It need not know whether the digits or the places after the point were fixed. The error of its long
/// numbers is the larger of the two, and whichever was not fixed gives the smaller.
#[derive(Clone, Copy, Debug)]
pub(super) struct Print {
    pub(super) precision: Precision,
    pub(super) belief: Belief,
    /// Whether it explains most of the decimals. Only then are the short ones beside its own rounded too.
    pub(super) is_general: bool,
    /// The most significant digits, and the most places after the point, that its numbers have.
    digits: u8,
    places: Option<i32>,
    has_fixed_places: bool,
    /// The most digits that one of its numbers may have lost to trailing zeros.
    dropped_zeros: u8,
    /// Whether its numbers were `f32`s before they were printed.
    is_of_singles: bool,
    /// The size of its largest number.
    largest: f64,
    /// Whether some are large numbers without their last digits, as 1.23457e+06 is.
    is_abridged: bool,
}

impl Print {
    fn new(precision: Precision, members: &[Spelling]) -> Self {
        Self {
            precision,
            belief: Belief::Rounded,
            is_general: true,
            digits: members.iter().map(|member| member.digits).max().unwrap_or(FLOAT_DIGITS),
            places: members.iter().map(|member| member.decimals()).max(),
            has_fixed_places: false,
            dropped_zeros: DROPPED_ZEROS,
            is_of_singles: precision == Precision::Single,
            largest: members.iter().map(|member| member.size).fold(0.0, f64::max),
            is_abridged: members.iter().any(|member| member.decimals() < 0),
        }
    }

    /// The print that the user names. Small numbers still show if the places were fixed.
    pub(super) fn stated(digits: u8, decimals: &[Spelling]) -> Self {
        let members = with_fixed_places(&long(decimals)).unwrap_or_default();
        let print = Self::new(Precision::Significant(digits), &members);
        Self { digits, has_fixed_places: true, largest: f64::INFINITY, is_abridged: true, ..print }
    }

    /// The prints that some decimals show. The first that claims a number printed it.
    pub(super) fn evident(decimals: &[Spelling]) -> Vec<Self> {
        let mut evidence = long(decimals);
        let mut prints = Vec::new();
        if evidence.iter().any(|number| number.is_full_single()) {
            let members: Vec<Spelling> =
                evidence.extract_if(.., |number| number.is_single()).collect();
            let print = Self::new(Precision::Single, &members);
            prints.push(Self { digits: FLOAT_DIGITS, places: None, ..print });
        }
        evidence.retain(|number| !number.is_nudged());
        let chance = chance_of_singles(&evidence);

        let first_decimal = prints.len();
        if let Some(members) = with_fixed_places(&evidence) {
            evidence.retain(|number| number.decimals() > members[0].decimals());
            prints.extend(Self::of_places(&members));
        }
        for members in cliffs(&evidence) {
            prints.extend(Self::of_digits(&members, decimals));
        }
        for print in &mut prints[first_decimal..] {
            let is_certain = chance.is_some_and(|chance| chance < UNLIKELY);
            let is_fixed = print.has_fixed_places && print.belief == Belief::Rounded;
            print.is_of_singles = is_certain || (chance.is_some() && !is_fixed);
            if print.is_of_singles && !is_fixed {
                print.precision = Precision::Single;
                print.belief = if is_certain { Belief::Rounded } else { print.belief };
            }
        }
        prints
    }

    fn of_places(members: &[Spelling]) -> Option<Self> {
        let places = u8::try_from(members[0].decimals()).ok()?;
        let print = Self::new(Precision::Decimals(places), members);
        let full = members.iter().filter(|number| number.digits == print.digits).count();
        // Numbers of about one size have about as many digits under either rule.
        let are_alike = 4 * full >= 3 * members.len();
        let belief = match places {
            _ if are_alike && print.digits == PRINTF && i32::from(places) > CENTS => {
                Belief::Rounded
            }
            ..LONG if print.digits < PRINTF => return None,
            ..LONG => Belief::Prices,
            LONG => Belief::Doubtful,
            _ => Belief::Rounded,
        };
        let precision =
            if are_alike { Precision::Significant(print.digits) } else { print.precision };
        Some(Self { precision, belief, has_fixed_places: true, ..print })
    }

    /// The print of the numbers at a cliff, unless they are merely short.
    fn of_digits(members: &[Spelling], decimals: &[Spelling]) -> Option<Self> {
        let print = Self::new(Precision::Double, members);
        let (digits, places) = (print.digits, print.places?);
        let full: Vec<&Spelling> =
            members.iter().filter(|number| number.digits == digits).collect();
        let has_quorum = full.len() >= QUORUM;
        let are_of_one_size = full.iter().all(|number| number.exponent == full[0].exponent);
        // A lone number cannot miss a sum of prices by less than half of its last place.
        let may_be_prices = places <= CENTS && members.len() > 1 && !print.is_abridged;
        let belief = match digits {
            PRINTF if may_be_prices && are_of_one_size => Belief::Doubtful,
            PRINTF => Belief::Rounded,
            _ if digits > PRINTF && digits < 2 * PRINTF && may_be_prices => Belief::Doubtful,
            _ if digits > PRINTF => Belief::Rounded,
            _ if digits > LONG && places >= digits.into() => Belief::Rounded,
            _ if has_quorum && places >= PRINTF.into() => Belief::Rounded,
            _ if has_quorum && places >= LONG.into() => Belief::Doubtful,
            _ if digits > LONG && places > CENTS && members.len() == 1 => Belief::Doubtful,
            _ => return None,
        };
        // Exact powers and products of short numbers have every length, and the longest are few.
        let shorter = decimals.iter().filter(|number| number.digits + 1 < digits).count();
        let is_general = has_quorum && full.len() >= shorter;
        let dropped_zeros = if is_general { DROPPED_ZEROS } else { 1 };
        let precision = Precision::Significant(digits);
        Some(Self { precision, belief, is_general, dropped_zeros, ..print })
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
        let spare_places = places - number.decimals();
        lengths.contains(&number.digits)
            || (self.has_fixed_places && (0..DROPPED_ZEROS.into()).contains(&spare_places))
    }

    pub(super) fn loss(&self, number: Spelling) -> Loss {
        // A tiny, short number has as many digits as the rest, unless the places were seen to be fixed.
        let places = self.places.filter(|&places| {
            number.decimals() <= places && (self.has_fixed_places || number.digits >= LONG)
        });
        let last_place = places.map_or(0.0, |places| 0.5 * 10_f64.powi(-places));
        let printing = match self.belief {
            Belief::Prices => last_place,
            _ => number.half_unit(self.digits).max(last_place),
        };
        let computing = number.size * if self.is_of_singles { SINGLE_ERROR } else { DOUBLE_ERROR };
        let is_doubtful = self.belief != Belief::Rounded;
        Loss { error: printing + computing, precision: self.precision, is_doubtful }
    }

    /// The loss of an integer, if it fills all the digits and is not far larger than the decimals.
    pub(super) fn loss_of_integer(&self, number: Spelling) -> Option<Loss> {
        const REACH: f64 = 100.0;
        let digits = if self.is_of_singles { Precision::Single.digits() } else { self.digits };
        let is_filled = number.exponent + 1 >= digits.into();
        let is_rounded = is_filled && self.admits(number) && number.size <= REACH * self.largest;
        let loss = self.loss(number);
        let is_doubtful = loss.is_doubtful || !(self.is_abridged || self.is_of_singles);
        (is_rounded && self.belief != Belief::Prices).then_some(Loss { is_doubtful, ..loss })
    }
}

/// If all the long numbers are prints of `f32`s, the probability that this is chance.
fn chance_of_singles(evidence: &[Spelling]) -> Option<f64> {
    let telling = evidence.iter().filter(|number| number.digits >= TELLS_A_SINGLE);
    let chance = |number: &Spelling| {
        let spacing = f64::from((number.size as f32).next_up() - number.size as f32);
        if number.is_unlikely_by_hand() {
            2.0 * number.half_unit(number.digits) / spacing
        } else {
            1.0
        }
    };
    let all: f64 = telling.clone().map(|number| chance(number).min(1.0)).product();
    (all < 1.0 && telling.clone().all(|number| number.prints_a_single())).then_some(all)
}

fn long(decimals: &[Spelling]) -> Vec<Spelling> {
    decimals.iter().copied().filter(|number| number.digits >= LONG).collect()
}

/// Whether some of the numbers are `f64`s in full. The shortest form of one has 17 digits for a quarter
/// of all floats or so, and else mostly 16.
pub(super) fn has_floats(evidence: &[Spelling]) -> bool {
    20 * count(evidence, FLOAT_DIGITS) > count(evidence, FLOAT_DIGITS - 1)
}

fn count(evidence: &[Spelling], digits: u8) -> usize {
    evidence.iter().filter(|number| number.digits == digits).count()
}

/// The numbers at each cliff, from the shortest up.
fn cliffs(evidence: &[Spelling]) -> Vec<Vec<Spelling>> {
    let mut cliffs = Vec::new();
    let mut shortest = LONG;
    for digits in LONG..FLOAT_DIGITS - u8::from(has_floats(evidence)) {
        let longer: usize = (1..=DROPPED_ZEROS).map(|more| count(evidence, digits + more)).sum();
        if count(evidence, digits) > 2 * longer + usize::from(longer > 0) {
            let lengths = shortest.max(digits.saturating_sub(DROPPED_ZEROS))..=digits;
            let members = evidence.iter().filter(|number| lengths.contains(&number.digits));
            cliffs.push(members.copied().collect());
            shortest = digits + 1;
        }
    }
    cliffs
}

/// The numbers with at most the places after the point that most have, if that holds whatever their
/// size. Those with all the places come first.
fn with_fixed_places(evidence: &[Spelling]) -> Option<Vec<Spelling>> {
    let mut members = evidence.to_vec();
    members.sort_by_key(|number| -number.decimals());
    let places = members.get(members.len().checked_sub(1)? / 2)?.decimals();
    let longer: Vec<Spelling> =
        members.extract_if(.., |number| number.decimals() > places).collect();
    let digits = members.iter().map(|number| number.digits).max()?;
    let full = &members[..members.partition_point(|number| number.decimals() == places)];
    let is_fixed = full.len() >= QUORUM
        && full.iter().any(|number| number.digits != full[0].digits)
        && members.iter().all(|number| number.decimals() > 0)
        && digits < FLOAT_DIGITS - 1
        // A number with more places must be so long that it came from elsewhere.
        && longer.iter().all(|number| number.digits > digits + DROPPED_ZEROS);
    is_fixed.then_some(members)
}
