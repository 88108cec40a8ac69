//! What preparation found out about a model's body, in the model's own names.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mc_volume::mc_core::Observer;
use mc_volume::mc_core::notation::number;
use mc_volume::mc_core::outcome::{Ending, Failure};
use mc_volume::{Body, Coincidence, Conflict, PrepareError, Relation, Relaxation, RowId};

use super::Model;

/// A conflict is a near miss if one right-hand side mends it by giving way by this share of itself.
const NEAR_MISS: f64 = 0.01;

/// A body is past a limit, or ambiguous. It holds the cause, and what the user can do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// What was taken as equal to within its rounding.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// A sentence that says so.
    pub text: String,
    /// About how many digits were trusted.
    pub digits: u8,
}

impl Model {
    /// How a request ends whose [`body`](Self::body) cannot be prepared, with the cause in our names.
    pub fn explain(
        &self,
        body: &Body,
        error: PrepareError,
        observer: &dyn Observer,
    ) -> Result<Ending, Refusal> {
        if let PrepareError::Ambiguous(coincidence) = error {
            return Err(Refusal(coincidence.dilemma(|row| self.name(row))));
        }
        let mut ending = error.ending().ok_or_else(|| Refusal(error.to_string()))?;
        if error == PrepareError::Unbounded {
            ending.escapes = body.escaping_variable(observer).map(|j| self.names[j].clone());
            if ending.escapes.is_none() && !observer.cancelled() {
                ending.message = Some(format!(
                    "{error} along which its sides are parallel to within their rounding; \
                     set the digits option to `exact` if they do meet"
                ));
            }
        }
        if error == PrepareError::Empty
            && let Some(conflict) = body.conflict(observer)
        {
            if let Some(remedy) = self.remedy(body.relaxations(&conflict, observer)) {
                ending.message = Some(format!("{error}, but only just: {remedy}"));
            }
            ending.conflict = Some(self.describe(&conflict));
        }
        Ok(ending)
    }

    /// The likeliest ways to mend a near miss. A bound that was set last is the first suspect.
    fn remedy(&self, mut relaxations: Vec<Relaxation>) -> Option<String> {
        relaxations.retain(|relaxation| relaxation.share <= NEAR_MISS);
        let variables = self.variables_of_bounds();
        let turn = |relaxation: &Relaxation| {
            let variable = variables.get(&relaxation.row)?;
            self.changed.iter().rposition(|changed| changed == variable)
        };
        relaxations.sort_by_cached_key(|relaxation| Reverse(turn(relaxation)));
        let mut remedies =
            relaxations.iter().map(|found| (self.name(found.row), number(found.amount, 3)));
        let (name, amount) = remedies.next()?;
        let other = remedies.next().map(|(name, amount)| format!(", or {name} by {amount}"));
        Some(format!("{name} must give way by {amount}{}", other.unwrap_or_default()))
    }

    /// The variable of each row of the body that is a bound.
    fn variables_of_bounds(&self) -> BTreeMap<RowId, usize> {
        let mut counts = self.labels.each_ref().map(Vec::len);
        let row = |(j, relation, _)| {
            let is_equality = relation == Relation::Equal;
            let count = &mut counts[usize::from(is_equality)];
            let index = std::mem::replace(count, *count + 1);
            (if is_equality { RowId::Equality(index) } else { RowId::Inequality(index) }, j)
        };
        self.constraints().map(row).collect()
    }

    /// A coincidence in the [`body`](Self::body), in words.
    pub fn note(&self, coincidence: &Coincidence) -> Note {
        Note {
            text: coincidence.note(|row| self.name(row)),
            digits: coincidence.precision.digits(),
        }
    }

    /// The constraints of a conflict in the [`body`](Self::body), in words. Bounds come first, and among them
    /// a mere sign, which says least, comes last.
    pub fn describe(&self, conflict: &Conflict) -> Vec<String> {
        let labels = self.ranked_labels();
        let mut members: Vec<_> = [&conflict.inequalities, &conflict.equalities]
            .into_iter()
            .zip(&labels)
            .flat_map(|(members, labels)| members.iter().filter_map(|&i| labels.get(i)))
            .collect();
        members.sort_by_key(|(rank, _)| rank);
        members.into_iter().map(|(_, label)| label.clone()).collect()
    }

    /// What to call a row within a sentence, where the user's text must not start a new line.
    fn name(&self, row: RowId) -> String {
        let [inequalities, equalities] = self.ranked_labels();
        let label = match row {
            RowId::Inequality(i) => inequalities.into_iter().nth(i),
            RowId::Equality(i) => equalities.into_iter().nth(i),
            RowId::Generator(_) => None,
        };
        label.map_or_else(|| row.to_string(), |(_, label)| label.escape_debug().to_string())
    }

    /// The label of each inequality and of each equality, with its place in a list for people.
    fn ranked_labels(&self) -> [Vec<(u8, String)>; 2] {
        let mut labels = self
            .labels
            .clone()
            .map(|own| own.into_iter().map(|label| (2, label)).collect::<Vec<_>>());
        for (j, relation, bound) in self.constraints() {
            let sign = ["≤", "=", "≥"][relation as usize];
            let is_equality = relation == Relation::Equal;
            let label = format!("{} {sign} {}", self.names[j], bound.to_f64() + 0.0);
            labels[usize::from(is_equality)]
                .push((u8::from(bound.is_zero() && !is_equality), label));
        }
        labels
    }
}
