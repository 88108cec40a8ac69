//! The flat that some rounded generators were meant to span.

use mc_core::Observer;

use crate::algebra::row::{CONSTANT, Row};
use crate::algebra::{Number, Origin};
use crate::body::BodyError;
use crate::digits::dependence::{Dependence, Proposal, Verdict, decide};
use crate::digits::loss::{JudgedRow, Loss};
use crate::digits::survey::Survey;
use crate::digits::{Coincidence, Digits, RowId};

/// With this many digits, points on one facet are safely told from the others by their rounding. With
/// fewer they are taken literally, which splits such a facet but keeps all the signs consistent.
const NEARLY_FLOAT: u8 = 15;
/// The last coordinate is made this much larger than the others, so that it is the first pivot.
const WEIGHT_SIZE: f64 = 1024.0;

/// Lifted generators, in as few of their coordinates as tell them apart.
pub(super) struct Flat {
    /// Those variables, in increasing order.
    pub(super) coordinates: Vec<usize>,
    /// The generators in them, each with its last coordinate.
    pub(super) generators: Vec<Vec<Number>>,
    /// The equalities that give the other variables.
    pub(super) equalities: Vec<Row>,
    pub(super) coincidence: Option<Coincidence>,
}

impl Flat {
    pub(super) fn spanned_by(
        mut generators: Vec<Vec<Number>>,
        digits: Digits,
        observer: &dyn Observer,
    ) -> Result<Self, BodyError> {
        let size = generators.first().map_or(1, Vec::len);
        let mut flat = Self {
            coordinates: (0..size - 1).collect(),
            generators: Vec::new(),
            equalities: Vec::new(),
            coincidence: None,
        };
        let rows: Vec<Row> = generators
            .iter()
            .map(|generator| Row::new(generator.iter().copied().enumerate()))
            .collect();
        let survey = Survey::of_points(&rows, digits);
        let judged: Vec<JudgedRow> =
            rows.into_iter().map(|row| with_floats(survey.judge(&row))).collect();

        let mut is_close = false;
        if judged.iter().any(|row| !row.losses.is_empty()) {
            let units = units(&generators);
            let spreads = spreads(&generators);
            let scaled = |row: &JudgedRow| after_cancellation(row, &spreads).scaled(&units);
            match verdict(&judged, scaled, size, digits, observer)? {
                Verdict::Meant(forms, coincidence) => {
                    flat.restrict(&forms, &units).ok_or(BodyError::Ambiguous(coincidence))?;
                    flat.coincidence = Some(coincidence);
                }
                Verdict::Ambiguous(coincidence) => return Err(BodyError::Ambiguous(coincidence)),
                Verdict::Literal { is_close: found } => is_close = found,
                Verdict::Unknown => is_close = true,
            }
        }
        for (generator, judged) in generators.iter_mut().zip(&judged) {
            for (at, &(j, value)) in judged.row.terms().iter().enumerate() {
                generator[j] = match judged.losses.get(at).copied().flatten() {
                    Some(loss) if is_close || loss.precision.digits() < NEARLY_FLOAT => {
                        value.settled()
                    }
                    Some(loss) => value.with_error(loss.printing(value), 0, Origin::Derived),
                    None => value,
                };
            }
            if flat.coincidence.is_some() {
                *generator =
                    flat.coordinates.iter().chain([&(size - 1)]).map(|&j| generator[j]).collect();
            }
        }
        Ok(Self { generators, ..flat })
    }

    /// A form that vanishes on all generators has any coefficients in the free columns, and `forms` gives
    /// the others. So each free column is a variable that the others determine.
    fn restrict(&mut self, forms: &[Option<Row>], units: &[Number]) -> Option<()> {
        let last = forms.len() - 1;
        forms[last].as_ref()?;
        self.coordinates.retain(|&j| forms[j].is_some());
        for free in (0..last).filter(|&j| forms[j].is_none()) {
            let coefficient = |j: usize| match &forms[j] {
                Some(form) => Some(form.get(free)? * units[j] / units[free]),
                None => (j == free).then_some(Number::ONE),
            };
            let column = |j: usize| if j == last { CONSTANT } else { j };
            self.equalities
                .push(Row::new((0..=last).filter_map(|j| Some((column(j), coefficient(j)?)))));
        }
        Some(())
    }
}

/// Floats get a loss too, so that they are judged by the same sharp test as prints.
fn with_floats(mut judged: JudgedRow) -> JudgedRow {
    for at in 0..judged.row.terms().len() {
        let value = judged.row.terms()[at].1;
        if value.origin() == Origin::Rounded {
            judged.raise(at, Loss::of_float(value));
        }
    }
    judged
}

/// Half the range of each coordinate.
fn spreads(generators: &[Vec<Number>]) -> Vec<f64> {
    let spread = |j: usize| {
        let values = generators.iter().map(|generator| generator[j].to_f64());
        values.clone().fold(f64::MIN, f64::max) / 2.0 - values.fold(f64::MAX, f64::min) / 2.0
    };
    (0..generators.first().map_or(0, Vec::len)).map(spread).collect()
}

fn after_cancellation(judged: &JudgedRow, spreads: &[f64]) -> JudgedRow {
    let mut widened = judged.clone();
    for (loss, &(j, _)) in widened.losses.iter_mut().zip(judged.row.terms()) {
        *loss = loss.map(|loss| loss.after_cancellation(spreads[j]));
    }
    widened
}

/// For each coordinate, a power of two that undoes its unit.
fn units(generators: &[Vec<Number>]) -> Vec<Number> {
    let size = generators.first().map_or(0, Vec::len);
    let unit = |j: usize| {
        let largest =
            generators.iter().map(|generator| generator[j].to_f64().abs()).fold(0.0, f64::max);
        let wanted = if j + 1 == size { WEIGHT_SIZE } else { 1.0 };
        Number::exact((wanted / largest).log2().clamp(-1000.0, 1000.0).round().exp2())
    };
    (0..size).map(unit).collect()
}

/// The forms of the dependence among the generators that rounding has hidden, if there is one.
fn verdict(
    judged: &[JudgedRow],
    scaled: impl Fn(&JudgedRow) -> JudgedRow,
    size: usize,
    digits: Digits,
    observer: &dyn Observer,
) -> Result<Verdict<Vec<Option<Row>>>, BodyError> {
    let propose = |generators: &[JudgedRow], scale: f64| {
        let rows: Vec<&JudgedRow> = generators.iter().collect();
        let dependence = Dependence::new(&rows, size, scale, observer)?;
        Ok(dependence.map(|dependence| match dependence.independent.len() == size {
            true => Proposal::literal(Vec::new()),
            false => Proposal::new(dependence, &rows, RowId::Generator, |found| found.forms),
        }))
    };
    // Most bodies are full-dimensional, and a few generators show it.
    let few = judged.iter().step_by((judged.len() / (size + 4)).max(1)).take(size + 4);
    let few: Vec<JudgedRow> = few.map(&scaled).collect();
    let spanned = Dependence::new(&few.iter().collect::<Vec<_>>(), size, 1.0, observer)?;
    if spanned.is_some_and(|dependence| dependence.independent.len() == size) {
        return Ok(Verdict::Literal { is_close: false });
    }
    let all: Vec<JudgedRow> = judged.iter().map(scaled).collect();
    Ok(decide(digits, |scale| propose(&all, scale))?)
}
