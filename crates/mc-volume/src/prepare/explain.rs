//! Why a polytope is empty, or unbounded.

use std::collections::BTreeMap;

use mc_core::{Observer, detached};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::error::PrepareError;
use super::hull;
use crate::algebra::row::{CONSTANT, Row};
use crate::algebra::{Number, elimination};
use crate::digits::RowId;
use crate::{Body, Polytope};

/// Sets up to this size are thinned one constraint at a time, in exact arithmetic.
const SMALL: usize = 200;
/// Shares of themselves by which right-hand sides are tightened in turn, so that a solver in `f64` sees
/// even a slight conflict.
const TIGHTENINGS: [f64; 3] = [0.0, 1e-6, 1e-3];

/// Linear constraints that contradict each other. Each kind is numbered in the order it was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// The inequalities.
    pub inequalities: Vec<usize>,
    /// The equalities.
    pub equalities: Vec<usize>,
}

/// A change of one right-hand side that just mends a [`Conflict`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relaxation {
    /// The constraint.
    pub row: RowId,
    /// How far its right-hand side must give way.
    pub amount: f64,
    /// That amount as a share of the right-hand side.
    pub share: f64,
}

impl Body {
    /// A small set of its linear constraints that is proved to have no solution, if one is found.
    ///
    /// A vertex of the polyhedron of Farkas certificates proposes it (Gleeson and Ryan, 1990,
    /// doi:10.1287/ijoc.2.1.61). In a set of up to 200, every member is needed.
    pub fn conflict(&self, observer: &dyn Observer) -> Option<Conflict> {
        let Polytope { inequalities, equalities, .. } = &self.polytope;
        let rows: Vec<&Row> = inequalities.iter().chain(equalities).collect();
        let is_empty = |members: &[usize]| {
            let (unequal, equal) =
                members.split_at(members.partition_point(|&i| i < inequalities.len()));
            // Only the variables that are used are kept, since the others would each cost a dimension.
            let mut used: Vec<usize> =
                members.iter().flat_map(|&i| rows[i].linear()).map(|term| term.0).collect();
            used.sort_unstable();
            used.dedup();
            let copy = |members: &[usize]| {
                members
                    .iter()
                    .map(|&i| rows[i].renamed(|j| used.partition_point(|&other| other < j)))
                    .collect()
            };
            let mut part = Polytope::free(used.len().max(1));
            (part.inequalities, part.equalities) = (copy(unequal), copy(equal));
            matches!(hull::reduce(&part, observer), Err(PrepareError::Empty))
        };
        let everything = || {
            Some((0..rows.len()).collect::<Vec<_>>())
                .filter(|all| all.len() <= 2 * SMALL && is_empty(all))
        };
        let mut members = (TIGHTENINGS.iter())
            .filter_map(|&share| certificate(&rows, inequalities.len(), share, observer))
            .find(|members| is_empty(members))
            .or_else(everything)?;
        if members.len() <= SMALL || members.len() == rows.len() {
            for at in (0..members.len()).rev() {
                let candidate = members.remove(at);
                if !is_empty(&members) {
                    members.insert(at, candidate);
                }
            }
        }
        let equalities = members.split_off(members.partition_point(|&i| i < inequalities.len()));
        Some(Conflict {
            inequalities: members,
            equalities: equalities.iter().map(|i| i - inequalities.len()).collect(),
        })
    }

    /// The ways to mend a conflict by one right-hand side that is not zero, from the least share up.
    pub fn relaxations(&self, conflict: &Conflict, observer: &dyn Observer) -> Vec<Relaxation> {
        let mut relaxations = self.unsorted_relaxations(conflict, observer).unwrap_or_default();
        relaxations.sort_by(|a, b| a.share.total_cmp(&b.share));
        relaxations
    }

    fn unsorted_relaxations(
        &self,
        conflict: &Conflict,
        observer: &dyn Observer,
    ) -> Option<Vec<Relaxation>> {
        let Polytope { inequalities, equalities, .. } = &self.polytope;
        let unequal = conflict
            .inequalities
            .iter()
            .map(|&i| Some((RowId::Inequality(i), inequalities.get(i)?)));
        let equal =
            conflict.equalities.iter().map(|&i| Some((RowId::Equality(i), equalities.get(i)?)));
        let members: Vec<(RowId, &Row)> = equal.chain(unequal).collect::<Option<_>>()?;

        // The constant becomes a tag, and each side gets one, so that the combination of rows in which
        // the variables cancel is left with its deficit and its multipliers.
        let variables = self.variables();
        let tagged = |(at, (_, row)): (usize, &(RowId, &Row))| {
            let tags = [(variables, row.constant()), (variables + 1 + at, Number::ONE)];
            let tags = tags.into_iter().filter(|_| !row.constant().is_zero());
            Row::new(row.linear().iter().copied().chain(tags))
        };
        let rows = members.iter().enumerate().map(tagged).collect();
        let columns = variables + 1 + members.len();
        let left = elimination::solve(rows, variables, columns, observer).ok()?.remainders;
        let combination = left.iter().find(|row| row.get(variables).is_some())?;
        let deficit = combination.get(variables)?.to_f64();
        let relaxation = |&(tag, multiplier): &(usize, Number)| {
            let &(row, side) = members.get(tag.checked_sub(variables + 1)?)?;
            let amount = (deficit / multiplier.to_f64()).abs();
            Some(Relaxation { row, amount, share: amount / side.constant().to_f64().abs() })
        };
        Some(combination.terms().iter().filter_map(relaxation).collect())
    }

    /// A variable that its linear constraints, which must have a solution, leave unbounded.
    pub fn escaping_variable(&self, observer: &dyn Observer) -> Option<usize> {
        // The rows that vanish on the cone of rays give its span. What varies there escapes.
        let tight = hull::rows_along_rays(&self.polytope, observer).ok()??;
        let mut span = Polytope::free(self.variables());
        span.equalities.clone_from(&self.polytope.equalities);
        span.equalities.extend(tight.into_iter().map(|i| self.polytope.inequalities[i].clone()));
        span.equalities.iter_mut().for_each(|row| row.retain(|j| j != CONSTANT));
        let (tableau, _) = hull::solve_equalities(&span, observer).ok()?;
        tableau.chart.iter().position(|row| !row.linear().is_empty())
    }
}

/// The rows of a sparse combination whose variables cancel and whose constant is negative.
///
/// The solver works in `f64` with fixed tolerances and has no limit on its steps, so its answer is only a
/// proposal, and any failure is no answer.
fn certificate(
    rows: &[&Row],
    inequalities: usize,
    tightening: f64,
    observer: &dyn Observer,
) -> Option<Vec<usize>> {
    let mut program = Problem::new(OptimizationDirection::Minimize);
    let (mut multipliers, mut columns) = (Vec::new(), BTreeMap::<usize, Vec<_>>::new());
    for (i, row) in rows.iter().enumerate() {
        let size =
            row.linear().iter().map(|term| term.1.to_f64().abs()).reduce(f64::max).unwrap_or(1.0);
        // A row this far away would overflow the solver's squares.
        if (row.constant().to_f64() / size).abs() > 1e100 {
            continue;
        }
        for &sign in &[1.0, -1.0][..if i < inequalities { 1 } else { 2 }] {
            let multiplier = program.add_var(1.0, (0.0, f64::INFINITY));
            for &(j, value) in row.terms() {
                let entry = sign * value.to_f64() / size;
                let shift = if j == CONSTANT { tightening * entry.abs() } else { 0.0 };
                columns.entry(j).or_default().push((multiplier, entry - shift));
            }
            multipliers.push((i, multiplier));
        }
    }
    for (j, terms) in columns {
        program.add_constraint(terms, ComparisonOp::Eq, if j == CONSTANT { -1.0 } else { 0.0 });
    }
    let solution = detached(move || program.solve(), observer).ok().flatten()?.ok()?;
    let mut members: Vec<usize> = multipliers
        .into_iter()
        .filter(|&(_, multiplier)| solution[multiplier] > 1e-13)
        .map(|(i, _)| i)
        .collect();
    members.dedup();
    Some(members)
}
