//! Which rows are dependent to within the rounding of their numbers.
//!
//! Elimination proposes: it drops a row when what is left of it is within a generous multiple of its
//! noise. A sharp test then decides. To first order, what is left in a free column is yᵀΔn, where y
//! combines the rows, n is that column's solution, and Δ holds the rounding errors. So rounding can
//! explain no more than |y|ᵀ|Δ||n| (Oettli and Prager, 1964, doi:10.1007/BF01386090).

use std::collections::{BTreeSet, HashMap};

use mc_core::{Cancelled, Observer};

use super::loss::{JudgedRow, coarsest};
use super::{Coincidence, Digits, RowId};
use crate::algebra::Number;
use crate::algebra::elimination::{self, EliminationError, Solution};
use crate::algebra::row::{CONSTANT, Row};

/// A sum of many rounding errors is within this many standard deviations, but for 2 times in 10⁹.
const DEVIATIONS: f64 = 6.0;
/// Rounding explains a remainder of up to this many times its bound, which leaves out the second order.
const EXPLAINED: f64 = 1.05;
/// Past this, it certainly does not. One whole unit in the last place of one number is just past it.
const REFUTED: f64 = 1.9;
/// The factors on the noise that are tried in turn. At the last, only what rounding explains is dropped.
const SCALES: [f64; 4] = [1.0, 1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0];

/// The rank of some rows, as elimination proposes it.
pub(crate) struct Dependence {
    /// The rows that the others follow from.
    pub(crate) independent: Vec<usize>,
    /// For each variable that they determine, its form in the others.
    pub(crate) forms: Vec<Option<Row>>,
    /// The rows with rounded numbers that take part in a dependence which is not exact.
    pub(crate) involved: BTreeSet<usize>,
    /// The largest ratio of what is left of a dependent row to what rounding can explain.
    misfit: f64,
}

impl Dependence {
    /// It is `None` if the rows contradict each other, or leave no digit to tell.
    pub(crate) fn new(
        rows: &[&JudgedRow],
        variables: usize,
        scale: f64,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Cancelled> {
        // A tag column for each rounded row records how much of it goes into every other row.
        let tagged = |(i, judged): (usize, &&JudgedRow)| {
            let tag = (!judged.losses.is_empty()).then_some((variables + i, Number::ONE));
            Row::new(judged.blurred(scale, i).terms().iter().copied().chain(tag))
        };
        let system = rows.iter().enumerate().map(tagged).collect();
        let Solution { mut forms, independent, remainders, .. } =
            match elimination::solve(system, variables, variables + rows.len(), observer) {
                Err(EliminationError::Cancelled(cancelled)) => return Err(cancelled),
                Err(_) => return Ok(None),
                Ok(solution) => solution,
            };
        forms.truncate(variables);
        let is_tag = |j: usize| (variables..CONSTANT).contains(&j);
        forms.iter_mut().flatten().for_each(|form| form.retain(|j| !is_tag(j)));

        let mut dependence = Self { independent, forms, involved: BTreeSet::new(), misfit: 0.0 };
        let mut spreads = HashMap::new();
        let is_inexact =
            |row: &&Row| row.terms().iter().any(|&(j, left)| !is_tag(j) && left.is_lost_in_print());
        for remainder in remainders.iter().filter(is_inexact) {
            observer.check()?;
            let mut total = Spread::default();
            for &(tag, weight) in remainder.linear().iter().filter(|term| is_tag(term.0)) {
                let i = tag - variables;
                let spread = spreads.entry(i).or_insert_with(|| dependence.spread(rows[i]));
                total.add(weight.to_f64(), spread);
                dependence.involved.extend((!weight.is_blurred()).then_some(i));
            }
            for &(j, left) in remainder.terms().iter().filter(|term| !is_tag(term.0)) {
                // What is left of floats alone has passed their own test.
                if left.is_lost_in_print() {
                    dependence.misfit = dependence.misfit.max(left.to_f64().abs() / total.bound(j));
                }
            }
        }
        Ok(Some(dependence))
    }

    /// What the rounding of one row can leave in each free column.
    fn spread(&self, row: &JudgedRow) -> Spread {
        let mut spread = Spread::default();
        for (column, error) in row.errors() {
            match self.forms.get(column) {
                Some(Some(form)) => {
                    form.terms().iter().for_each(|&(j, n)| spread.push(j, error * n.to_f64()));
                }
                _ => spread.push(column, error),
            }
        }
        spread
    }
}

/// For each column, the sum of some bounds on errors and the root of the sum of their squares.
#[derive(Default)]
struct Spread(HashMap<usize, (f64, f64)>);

impl Spread {
    fn push(&mut self, column: usize, error: f64) {
        let (sum, norm) = self.0.entry(column).or_default();
        *sum += error.abs();
        *norm = norm.hypot(error);
    }

    fn add(&mut self, weight: f64, other: &Self) {
        for (&column, &(other_sum, other_norm)) in &other.0 {
            let (sum, norm) = self.0.entry(column).or_default();
            *sum += weight.abs() * other_sum;
            *norm = norm.hypot(weight * other_norm);
        }
    }

    /// Each error is uniform within its bound, and so has a third of its square for a variance.
    fn bound(&self, column: usize) -> f64 {
        let (sum, norm) = self.0.get(&column).copied().unwrap_or_default();
        sum.min(DEVIATIONS * norm / 3_f64.sqrt())
    }
}

/// A reading of a body that rests on a dependence among some of its rows.
pub(crate) struct Proposal<T> {
    pub(crate) reading: T,
    /// `None` if the dependence is exact, so that the reading is the literal one.
    coincidence: Option<Coincidence>,
    is_doubtful: bool,
    misfit: f64,
}

impl<T> Proposal<T> {
    /// A reading that owes nothing to rounding.
    pub(crate) fn literal(reading: T) -> Self {
        Self { reading, coincidence: None, is_doubtful: false, misfit: 0.0 }
    }

    /// Takes the rows that the dependence was found among, and the name of each.
    pub(crate) fn new(
        dependence: Dependence,
        rows: &[&JudgedRow],
        name: impl Fn(usize) -> RowId,
        reading: impl FnOnce(Dependence) -> T,
    ) -> Self {
        let involved = dependence.involved.iter().copied();
        let loss = coarsest(involved.clone().map(|i| rows[i]));
        Self {
            coincidence: loss.and_then(|loss| Coincidence::new(loss.precision, involved.map(name))),
            is_doubtful: loss.is_some_and(|loss| loss.is_doubtful),
            misfit: dependence.misfit,
            reading: reading(dependence),
        }
    }
}

/// How a body is to be read.
pub(crate) enum Verdict<T> {
    /// Rounding decides nothing. It holds whether some feature is thin enough to have raised a doubt.
    Literal { is_close: bool },
    /// Rounding has hidden this reading.
    Meant(T, Coincidence),
    /// That reading and the literal one are both plausible.
    Ambiguous(Coincidence),
    /// No proposal could be certified.
    Unknown,
}

/// Asks for proposals under less and less noise, until rounding can explain one.
///
/// A coincidence is believed only if it stands alone. Where some other feature is just a little too
/// thick to be rounding, the body is merely ill-conditioned, and this one may be real too.
pub(crate) fn decide<T>(
    digits: Digits,
    mut propose: impl FnMut(f64) -> Result<Option<Proposal<T>>, Cancelled>,
) -> Result<Verdict<T>, Cancelled> {
    let mut is_close = false;
    for scale in SCALES {
        let Some(proposal) = propose(scale)? else { continue };
        let Some(coincidence) = proposal.coincidence else {
            return Ok(Verdict::Literal { is_close });
        };
        if proposal.misfit > REFUTED {
            is_close = true;
            continue;
        }
        let is_plain = proposal.misfit <= EXPLAINED && !proposal.is_doubtful && !is_close;
        return Ok(match is_plain || digits != Digits::Auto {
            true => Verdict::Meant(proposal.reading, coincidence),
            false => Verdict::Ambiguous(coincidence),
        });
    }
    Ok(Verdict::Unknown)
}
