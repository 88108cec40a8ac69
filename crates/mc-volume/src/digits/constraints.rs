//! The rows of a polytope, each with what its numbers may have lost.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::loss::{JudgedRow, Loss, SolverError, coarsest};
use super::print::LONG;
use super::spelling::Spelling;
use super::survey::{Survey, has_short_coefficients};
use super::{Digits, Precision, RowId};
use crate::algebra::row::{CONSTANT, Row};
use crate::algebra::{Number, Origin};

/// So many balances, in which nearly all variables have whole coefficients, are a reaction network.
const NETWORK_BALANCES: usize = 20;
const NETWORK_WHOLE_SHARE: f64 = 0.8;
/// In one as large as this, even the longest coefficients are definitions, such as those of biomass.
const GENOME_SCALE: usize = 500;
/// Beside the rest of its row and of its column, a float this small is what arithmetic left of a zero.
const RESIDUE: f64 = 1e-14;
/// Where so few right-hand sides are long, they are optima that were pasted in, and not data.
const PASTED_OPTIMA: usize = 3;
/// Two sides of one sum are near if they differ by less than this many times their rounding.
const NEAR: f64 = 30.0;

#[derive(Clone, Debug)]
pub(crate) struct Constraints {
    pub(crate) equalities: Vec<JudgedRow>,
    pub(crate) inequalities: Vec<JudgedRow>,
}

impl Constraints {
    /// `hull` is the precision of any equalities that were fitted to rounded points.
    pub(crate) fn judge(
        equalities: &[Row],
        inequalities: &[Row],
        digits: Digits,
        hull: Option<Precision>,
    ) -> Self {
        // A network's coefficients are definitions, and its solver takes them literally.
        let has_network = digits == Digits::Auto && has_defined_network(equalities);
        let is_defined = |row: &Row| has_network && row.constant().is_zero();
        let data = equalities.iter().filter(|row| !is_defined(row));
        let survey = Survey::of_constraints(data.chain(inequalities), digits);
        let equality = |row: &Row| match hull {
            Some(precision) if row.is_printed() => fitted(row, precision),
            _ if is_defined(row) => JudgedRow::exact(row.clone()),
            _ => survey.judge(row),
        };
        let mut constraints = Self {
            equalities: equalities.iter().map(equality).collect(),
            inequalities: inequalities.iter().map(|row| survey.judge(row)).collect(),
        };
        if digits == Digits::Auto {
            let is_long =
                |judged: &&JudgedRow| SolverError::USUAL.loss(judged.row.constant()).is_some();
            let are_few = constraints.rows().filter(is_long).nth(PASTED_OPTIMA).is_none();
            constraints.allow_for(SolverError::USUAL, |row| {
                (are_few || row.linear().len() == 1) && has_short_coefficients(row)
            });
        }
        constraints.keep_sides_apart();
        constraints
    }

    /// The equalities, and then the inequalities.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &JudgedRow> {
        self.equalities.iter().chain(&self.inequalities)
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut JudgedRow> {
        self.equalities.iter_mut().chain(&mut self.inequalities)
    }

    /// The name of a place among the [`rows`](Self::rows).
    pub(crate) fn id(&self, place: usize) -> RowId {
        match place.checked_sub(self.equalities.len()) {
            Some(i) => RowId::Inequality(i),
            None => RowId::Equality(place),
        }
    }

    pub(crate) fn coarsest(&self) -> Option<Loss> {
        coarsest(self.rows())
    }

    /// Counts the long right-hand sides of some rows as a solver's. Returns whether there are any.
    pub(crate) fn allow_for(
        &mut self,
        error: SolverError,
        is_chosen: impl Fn(&Row) -> bool,
    ) -> bool {
        let mut is_any = false;
        for judged in self.rows_mut() {
            if let Some(loss) = error.loss(judged.row.constant())
                && is_chosen(&judged.row)
            {
                judged.raise(judged.row.linear().len(), loss);
                is_any = true;
            }
        }
        is_any
    }

    /// Counts a float such as cos(π/2) as no better than zero. Returns whether there are any.
    pub(crate) fn allow_for_residues(&mut self) -> bool {
        let size = |term: &(usize, Number)| term.1.to_f64().abs();
        let bound = |row: &Row| RESIDUE * row.terms().iter().map(size).fold(0.0, f64::max);
        // A column that is tiny throughout is merely in other units.
        let mut has_units = HashSet::new();
        for JudgedRow { row, .. } in self.rows().filter(|judged| judged.row.terms().len() > 1) {
            let bound = bound(row);
            has_units
                .extend(row.terms().iter().filter(|term| size(term) > bound).map(|term| term.0));
        }
        let mut is_any = false;
        for judged in self.rows_mut() {
            let row = judged.row.clone();
            let error = bound(&row);
            for (at, term) in row.terms().iter().enumerate() {
                if size(term) <= error && has_units.contains(&term.0) && is_computed(term.1) {
                    judged.raise(at, Loss { error, ..Loss::of_float(term.1) });
                    is_any = true;
                }
            }
        }
        is_any
    }

    /// The same rows with only the losses that are beyond doubt, if there are both kinds.
    pub(crate) fn without_doubts(&self) -> Option<Self> {
        let losses = || self.rows().flat_map(|judged| judged.losses.iter().flatten());
        if losses().all(|loss| loss.is_doubtful) || !losses().any(|loss| loss.is_doubtful) {
            return None;
        }
        let mut certain = self.clone();
        for judged in certain.rows_mut() {
            judged.losses.iter_mut().for_each(|loss| *loss = loss.filter(|loss| !loss.is_doubtful));
        }
        Some(certain)
    }

    /// The same rows without their right-hand sides.
    pub(crate) fn homogeneous(&self) -> Self {
        let mut cone = self.clone();
        for judged in cone.rows_mut() {
            judged.row.retain(|j| j != CONSTANT);
            judged.losses.truncate(judged.row.terms().len());
        }
        cone
    }

    /// Equal numbers print alike. So where one sum, such as a plain variable, is held between two
    /// numbers that differ, they were never equal, however close they are.
    fn keep_sides_apart(&mut self) {
        if self.coarsest().is_none() {
            return;
        }
        // For each sum, the tightest row on each of its sides, and that row's constant.
        let mut sums: HashMap<u64, [Option<(usize, Number)>; 2]> = HashMap::new();
        for (place, judged) in self.rows().enumerate() {
            let Some((key, side)) = sum_and_side(&judged.row) else { continue };
            let constant = judged.row.constant();
            let other_side = (place < self.equalities.len()).then_some((1 - side, -constant));
            for (side, constant) in [(side, constant)].into_iter().chain(other_side) {
                let tightest = &mut sums.entry(key).or_default()[side];
                if tightest.is_none_or(|(_, own)| (constant + -own).to_f64() < 0.0) {
                    *tightest = Some((place, constant));
                }
            }
        }
        let mut rows: Vec<&mut JudgedRow> = self.rows_mut().collect();
        for sides in sums.into_values() {
            let [Some((lower, low)), Some((upper, high))] = sides else { continue };
            let width = low + high;
            let rounding = relative_error(rows[lower]).max(relative_error(rows[upper]));
            if !width.is_zero() && width.to_f64().abs() <= NEAR * rounding * low.to_f64().abs() {
                rows[lower].losses.clear();
                rows[upper].losses.clear();
            }
        }
    }
}

fn is_computed(value: Number) -> bool {
    matches!(value.origin(), Origin::Decimal | Origin::Rounded)
        && Spelling::of(value.to_f64()).digits >= LONG
}

/// Whether the equalities with no right-hand side are a network whose coefficients are exact as given.
fn has_defined_network(equalities: &[Row]) -> bool {
    let balances = equalities.iter().filter(|row| row.constant().is_zero());
    let count = balances.clone().count();
    if count < NETWORK_BALANCES {
        return false;
    }
    let mut is_whole: HashMap<usize, bool> = HashMap::new();
    for &(j, value) in balances.clone().flat_map(Row::linear) {
        *is_whole.entry(j).or_insert(true) &= value.origin() == Origin::Whole;
    }
    let whole = is_whole.values().filter(|&&is_whole| is_whole).count();
    whole as f64 >= NETWORK_WHOLE_SHARE * is_whole.len() as f64
        && (count >= GENOME_SCALE || !Survey::of_constraints(balances, Digits::Auto).is_plain())
}

/// An equality that was fitted to rounded points carries the errors that they gave it.
fn fitted(row: &Row, precision: Precision) -> JudgedRow {
    let loss = |&(_, value): &(usize, Number)| {
        let loss = Loss { error: value.clearance(), precision, is_doubtful: false };
        (value.origin() == Origin::Printed).then_some(loss)
    };
    JudgedRow {
        row: row.map(|_, value| value.settled()),
        losses: row.terms().iter().map(loss).collect(),
    }
}

/// A hash of a row's coefficients up to their common sign, and that sign as 0 or 1.
fn sum_and_side(row: &Row) -> Option<(u64, usize)> {
    let sign = row.linear().first()?.1.to_f64().signum();
    let mut hasher = DefaultHasher::new();
    row.linear()
        .iter()
        .for_each(|&(j, value)| (j, (sign * value.to_f64()).to_bits()).hash(&mut hasher));
    Some((hasher.finish(), usize::from(sign < 0.0)))
}

fn relative_error(judged: &JudgedRow) -> f64 {
    let size: f64 = judged.row.terms().iter().map(|term| term.1.to_f64().abs()).sum();
    let of_all = judged.errors().map(|(_, error)| error).sum::<f64>() / size;
    let of_constant = judged.errors().find(|&(j, _)| j == CONSTANT).map_or(0.0, |(_, error)| error);
    of_all.max(of_constant / judged.row.constant().to_f64().abs())
}
