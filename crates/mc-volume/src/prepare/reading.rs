//! From a polytope as it was printed to the one that was meant.
//!
//! The polytope is first prepared literally. Nearly always, rounding is then seen to move no row by
//! much, and that is all. Otherwise the search for hidden equalities is repeated with the rounding as
//! noise on the numbers. If that finds a coincidence, the rows in it give way to as many equalities as
//! are independent, and this polytope, which no longer hangs on any last digit, is prepared instead.

use mc_core::{Cancelled, Observer};

use super::centre::Centred;
use super::chart::Chart;
use super::error::PrepareError;
use super::tableau::Tableau;
use super::{centre, hull};
use crate::algebra::Origin;
use crate::algebra::dense::{columns, norm};
use crate::algebra::row::Row;
use crate::body::Polytope;
use crate::digits::constraints::Constraints;
use crate::digits::dependence::{Dependence, Proposal, Verdict, decide};
use crate::digits::loss::{JudgedRow, SolverError};
use crate::digits::{Coincidence, Digits};

/// A polytope stays bounded if, over the ellipsoid at its centre, rounding changes its slacks by shares
/// that sum to well under 1.
const SAFE_TILT: f64 = 0.25;
/// Prints with this many digits are nearly floats, whose rounding the literal reading allows for.
const NEARLY_FLOAT: u8 = 15;

/// [`centre::frame`] of the polytope that was meant.
pub(super) fn frame(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<(Centred, Vec<usize>), PrepareError> {
    let mut reading = Reading::new(polytope, observer);
    let mut outcome = centre::frame(&reading.literal(), observer);
    let mut coincidence = polytope.coincidence;
    let mut margins = match &outcome {
        Ok((frame, _)) => reading.margins(&frame.chart)?,
        Err(PrepareError::Empty | PrepareError::Precision) => Margins::NONE,
        Err(error) => return Err(*error),
    };

    if !margins.has_room {
        let mut flat = reading.flattened(outcome.is_ok())?;
        // Where the alternative is no answer at all, a solver's full tolerance is allowed, and residues.
        if flat.is_none() && outcome.is_err() && polytope.digits == Digits::Auto {
            let mut lenient = Reading::new(polytope, observer);
            let has_optima = lenient.constraints.allow_for(SolverError::WORST, |_| true);
            let has_residues = lenient.constraints.allow_for_residues();
            if has_optima || has_residues {
                flat = lenient.flattened(false)?;
            }
        }
        if let Some((meant, found)) = flat {
            reading.constraints = meant;
            coincidence = Some(found);
            outcome = centre::frame(&reading.literal(), observer);
            if let Ok((frame, _)) = &outcome {
                margins = reading.margins(&frame.chart)?;
            }
        }
    }
    if !margins.is_closed && matches!(outcome, Ok(_) | Err(PrepareError::Precision)) {
        reading.expect_bounded()?;
    }
    let (mut frame, sources) = outcome?;
    frame.chart.coincidence = coincidence.or(frame.chart.coincidence);
    Ok((frame, sources))
}

/// What rounding cannot change about a prepared polytope.
struct Margins {
    /// Its centre stays inside, and its equalities keep their rank.
    has_room: bool,
    /// It stays bounded.
    is_closed: bool,
}

impl Margins {
    const NONE: Self = Self { has_room: false, is_closed: false };
    const AMPLE: Self = Self { has_room: true, is_closed: true };
}

struct Reading<'a> {
    constraints: Constraints,
    given: &'a Polytope,
    observer: &'a dyn Observer,
}

impl<'a> Reading<'a> {
    fn new(given: &'a Polytope, observer: &'a dyn Observer) -> Self {
        let hull = given.coincidence.map(|coincidence| coincidence.precision);
        let constraints =
            Constraints::judge(&given.equalities, &given.inequalities, given.digits, hull);
        Self { constraints, given, observer }
    }

    fn literal(&self) -> Polytope {
        self.polytope(&self.constraints, |_, judged| judged.row.clone())
    }

    fn blurred(&self, constraints: &Constraints, scale: f64) -> Polytope {
        self.polytope(constraints, |place, judged| judged.blurred(scale, place))
    }

    fn polytope(
        &self,
        constraints: &Constraints,
        row: impl Fn(usize, &JudgedRow) -> Row,
    ) -> Polytope {
        let mut rows = constraints.rows().enumerate().map(|(place, judged)| row(place, judged));
        let mut polytope = Polytope::free(self.given.variables());
        polytope.equalities = rows.by_ref().take(constraints.equalities.len()).collect();
        polytope.inequalities = rows.collect();
        polytope
    }

    fn margins(&self, chart: &Chart) -> Result<Margins, Cancelled> {
        if self.constraints.coarsest().is_none() {
            return Ok(Margins::AMPLE);
        }
        let Polytope { equalities, inequalities, .. } = self.blurred(&self.constraints, 1.0);
        let mut tableau = Tableau::over(self.given.variables(), inequalities);
        // Exact equalities hold the centre where it is. Rounded ones pass their errors on to the rows.
        if equalities.iter().any(Row::is_printed) {
            match tableau.eliminate(equalities, self.observer) {
                Ok(forgiven) if forgiven.is_empty() => {}
                Err(PrepareError::Cancelled(cancelled)) => return Err(cancelled),
                _ => return Ok(Margins::NONE),
            }
        }
        let centre = chart.point(&vec![0.0; chart.dimension()]);
        let mut extents = None;
        let mut has_room = true;
        let mut tilt = 0.0;
        for row in tableau.rows.iter().filter(|row| row.is_printed()) {
            let mut slack = row.constant().to_f64();
            let mut doubt = row.constant().clearance();
            let mut square_tilt = 0.0;
            for &(j, value) in row.linear() {
                slack += value.to_f64() * centre[j];
                doubt += value.clearance() * centre[j].abs();
                if value.origin() == Origin::Printed {
                    let extents: &Vec<f64> = extents
                        .get_or_insert_with(|| columns(&chart.embedding().0).map(norm).collect());
                    square_tilt += (value.typical_error() * extents[j]).powi(2);
                }
            }
            has_room &= slack > doubt;
            if square_tilt > 0.0 {
                tilt += square_tilt.sqrt() / slack.abs();
            }
        }
        Ok(Margins { has_room, is_closed: tilt <= SAFE_TILT })
    }

    /// The constraints that were meant, if rounding has hidden an equality or a dependence.
    fn flattened(
        &self,
        has_answer: bool,
    ) -> Result<Option<(Constraints, Coincidence)>, PrepareError> {
        let Some(loss) = self.constraints.coarsest() else { return Ok(None) };
        // Numbers that may be exact raise no question where the others explain the body.
        if let Some(constraints) = self.constraints.without_doubts()
            && let Some(meant) = (Self { constraints, ..*self }).flattened(has_answer)?
        {
            return Ok(Some(meant));
        }
        let mut was_empty = false;
        let verdict = decide(self.given.digits, |scale| {
            match hull::tight_rows(&self.blurred(&self.constraints, scale), self.observer) {
                Ok(tight) => self.propose(&self.constraints, &tight, scale),
                // Too much noise can force a face that the exact rows rule out, so it takes two.
                Err(PrepareError::Empty) if std::mem::replace(&mut was_empty, true) => {
                    Ok(Some(Proposal::literal(self.constraints.clone())))
                }
                Err(PrepareError::Cancelled(cancelled)) => Err(cancelled),
                Err(_) => Ok(None),
            }
        })?;
        let is_settled = self.given.digits != Digits::Auto || self.given.coincidence.is_some();
        let is_coarse = loss.precision.digits() < NEARLY_FLOAT && !loss.is_doubtful;
        match verdict {
            Verdict::Meant(meant, coincidence) => Ok(Some((meant, coincidence))),
            Verdict::Ambiguous(coincidence) => Err(PrepareError::Ambiguous(coincidence)),
            Verdict::Unknown if has_answer && is_coarse && !is_settled => {
                let rows = self.constraints.rows().enumerate();
                let rounded = rows.filter(|(_, judged)| !judged.losses.is_empty());
                let ids = rounded.map(|(place, _)| self.constraints.id(place));
                Err(Coincidence::new(loss.precision, ids)
                    .map_or(PrepareError::Precision, PrepareError::Ambiguous))
            }
            Verdict::Unknown | Verdict::Literal { .. } => Ok(None),
        }
    }

    /// Checks that the polytope is not closed by sides that were meant to be parallel.
    fn expect_bounded(&self) -> Result<(), PrepareError> {
        let cone = self.constraints.homogeneous();
        if cone.coarsest().is_none() {
            return Ok(());
        }
        let verdict = decide(self.given.digits, |scale| {
            match hull::rows_along_rays(&self.blurred(&cone, scale), self.observer) {
                Ok(Some(tight)) => self.propose(&cone, &tight, scale),
                Ok(None) => Ok(Some(Proposal::literal(cone.clone()))),
                Err(PrepareError::Cancelled(cancelled)) => Err(cancelled),
                Err(_) => Ok(None),
            }
        })?;
        match verdict {
            Verdict::Meant(..) => Err(PrepareError::Unbounded),
            Verdict::Ambiguous(coincidence) => Err(PrepareError::Ambiguous(coincidence)),
            Verdict::Unknown | Verdict::Literal { .. } => Ok(()),
        }
    }

    /// Makes the tight inequalities equalities, and keeps the independent ones.
    fn propose(
        &self,
        constraints: &Constraints,
        tight: &[usize],
        scale: f64,
    ) -> Result<Option<Proposal<Constraints>>, Cancelled> {
        let declared = constraints.equalities.len();
        let hidden = tight.iter().map(|&i| &constraints.inequalities[i]);
        let rows: Vec<&JudgedRow> = constraints.equalities.iter().chain(hidden).collect();
        let name = |at: usize| {
            constraints.id(at.checked_sub(declared).map_or(at, |k| declared + tight[k]))
        };
        let meant = |dependence: Dependence| {
            let equalities = dependence.independent.iter().map(|&at| rows[at].clone()).collect();
            // The other rows keep their numbers.
            let mut inequalities = constraints.inequalities.clone();
            tight.iter().for_each(|&i| inequalities[i] = JudgedRow::exact(Row::default()));
            Constraints { equalities, inequalities }
        };
        let dependence = Dependence::new(&rows, self.given.variables(), scale, self.observer)?;
        Ok(dependence.map(|dependence| Proposal::new(dependence, &rows, name, meant)))
    }
}
