//! What preparation found out about a model's body, in the model's own names.

use mc_volume::mc_core::Observer;
use mc_volume::mc_core::notation::number;
use mc_volume::{Body, Coincidence, Conflict, PrepareError, Relation, Relaxation, RowId};

use super::Model;

/// A conflict is a near miss if one right-hand side mends it by giving way by this share of itself.
const NEAR_MISS: f64 = 0.01;

/// Why a body cannot be prepared.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The cause, and what the user can do about it.
    pub message: String,
    /// If it is empty, constraints that contradict each other.
    pub conflict: Option<Vec<String>>,
    /// If it is unbounded, a variable that has no bound.
    pub escapes: Option<String>,
}

/// What was taken as equal to within its rounding.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// A sentence that says so.
    pub text: String,
    /// About how many digits were trusted.
    pub digits: u8,
}

impl Model {
    /// Looks for the cause of an error in preparing the [`body`](Self::body).
    pub fn explain(
        &self,
        body: &Body,
        error: PrepareError,
        observer: &dyn Observer,
    ) -> Explanation {
        let mut explanation =
            Explanation { message: error.to_string(), conflict: None, escapes: None };
        match error {
            PrepareError::Empty => {
                let Some(conflict) = body.conflict(observer) else { return explanation };
                let relaxation = body.relaxation(&conflict, observer);
                if let Some(Relaxation { row, amount, .. }) =
                    relaxation.filter(|relaxation| relaxation.share <= NEAR_MISS)
                {
                    let (name, amount) = (self.name(row), number(amount, 3));
                    explanation.message +=
                        &format!(", but only just: {name} must give way by {amount}");
                }
                explanation.conflict = Some(self.describe(&conflict));
            }
            PrepareError::Unbounded => {
                explanation.escapes =
                    body.escaping_variable(observer).map(|j| self.names[j].clone());
            }
            PrepareError::Ambiguous(coincidence) => {
                explanation.message = coincidence.dilemma(|row| self.name(row));
            }
            _ => {}
        }
        explanation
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
