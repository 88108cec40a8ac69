//! Why a polytope is empty, or unbounded.

use std::collections::BTreeMap;

use mc_core::{Observer, detached};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::partition::partition;
use super::tableau::Tableau;
use super::{PrepareError, hull};
use crate::algebra::row::{CONSTANT, Row};
use crate::{Body, Polytope};

/// Sets up to this size are thinned one constraint at a time, in exact arithmetic.
const SMALL: usize = 200;

/// Linear constraints that contradict each other. Each kind is numbered in the order it was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// The inequalities.
    pub inequalities: Vec<usize>,
    /// The equalities.
    pub equalities: Vec<usize>,
}

impl Body {
    /// A small set of its linear constraints that is proved to have no solution, if one is found.
    ///
    /// A vertex of the polyhedron of Farkas certificates proposes it (Gleeson and Ryan). In a set of up
    /// to 200, every member is needed.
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
        let mut members = certificate(&rows, inequalities.len(), observer)
            .filter(|members| is_empty(members))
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

    /// A variable that its linear constraints, which must have a solution, leave unbounded.
    pub fn escaping_variable(&self, observer: &dyn Observer) -> Option<usize> {
        let mut tableau = hull::solve_equalities(&self.polytope, observer).ok()?;
        tableau.rows.iter_mut().for_each(|row| row.retain(|j| j != CONSTANT));
        // The rows that vanish on the cone of rays give its span. What varies there escapes.
        let values =
            partition(Tableau::new(tableau.rows.clone(), tableau.columns.clone()), observer)
                .ok()?
                .values;
        let tight = std::mem::take(&mut tableau.rows)
            .into_iter()
            .zip(values)
            .filter(|&(_, value)| value == 0.0);
        tableau.eliminate(tight.map(|(row, _)| row).collect(), observer).ok()?;
        tableau.chart.iter().position(|row| !row.linear().is_empty())
    }
}

/// The rows of a sparse combination whose variables cancel and whose constant is negative.
///
/// The solver works in `f64` with fixed tolerances and has no limit on its steps, so its answer is only a
/// proposal, and any failure is no answer.
fn certificate(rows: &[&Row], inequalities: usize, observer: &dyn Observer) -> Option<Vec<usize>> {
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
            row.terms().iter().for_each(|&(j, value)| {
                columns.entry(j).or_default().push((multiplier, sign * value.to_f64() / size))
            });
            multipliers.push((i, multiplier));
        }
    }
    for (j, terms) in columns {
        program.add_constraint(terms, ComparisonOp::Eq, if j == CONSTANT { -1.0 } else { 0.0 });
    }
    let solution = detached(move || program.solve().ok(), observer).ok()???;
    let mut members: Vec<usize> = multipliers
        .into_iter()
        .filter(|&(_, multiplier)| solution[multiplier] > 1e-13)
        .map(|(i, _)| i)
        .collect();
    members.dedup();
    Some(members)
}
