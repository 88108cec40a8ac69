//! The planner: every scheme side by side, and the best of them.

use crate::{AmplifyError, Plan, Probability, Scheme, Specification};

/// Trials that a planner may ask for to save bits, unless it is told otherwise.
pub const DEFAULT_MAX_TRIALS: u64 = 1_000_000;
/// Past this, a longer stride gains nothing: λ^β is below 10⁻¹⁶.
const LONGEST_STRIDE: u32 = 300;

/// What to save.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Goal {
    /// Random bits, and then trials.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "bits"))]
    FewestBits,
    /// Trials, and then random bits.
    #[cfg_attr(feature = "serde", serde(rename = "trials"))]
    FewestTrials,
}

impl Goal {
    fn cost(self, plan: &Plan) -> [u64; 2] {
        if self == Self::FewestBits {
            [plan.bits(), plan.trials()]
        } else {
            [plan.trials(), plan.bits()]
        }
    }
}

/// A plan for each scheme, or the reason why it has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    plans: Vec<(Scheme, Result<Plan, AmplifyError>)>,
    max_trials: u64,
}

impl Comparison {
    /// Plans for a target. The sharp walk comes with the stride that takes the fewest bits within
    /// `max_trials`, and again with the one that takes the fewest trials.
    pub fn new(specification: Specification, target: Probability, max_trials: u64) -> Self {
        let plan = |scheme| (scheme, Plan::new(specification, scheme, target));
        let walks: Vec<Plan> = (1..=LONGEST_STRIDE)
            .filter_map(|stride| plan(Scheme::Walk { stride }).1.ok())
            .collect();
        let best_walk = |goal: Goal| {
            let best =
                walks.iter().min_by_key(|plan| (plan.trials().max(max_trials), goal.cost(plan)));
            best.map_or(Scheme::Walk { stride: LONGEST_STRIDE }, Plan::scheme)
        };
        let mut schemes = vec![Scheme::Independent, Scheme::TwoPoint, Scheme::ClassicalWalk];
        schemes.extend([Goal::FewestBits, Goal::FewestTrials].map(best_walk));
        schemes.dedup();
        Self { plans: schemes.into_iter().map(plan).collect(), max_trials }
    }

    /// Each scheme with its plan, whether or not that is within the limit on trials.
    pub fn plans(&self) -> &[(Scheme, Result<Plan, AmplifyError>)] {
        &self.plans
    }

    /// The best plan within the limit on trials. A tie goes to independent trials.
    pub fn best(&self, goal: Goal) -> Result<Plan, AmplifyError> {
        let plans = self
            .plans
            .iter()
            .filter_map(|(_, plan)| plan.as_ref().ok())
            .filter(|plan| plan.trials() <= self.max_trials);
        plans
            .min_by_key(|plan| goal.cost(plan))
            .copied()
            .ok_or(AmplifyError::TooManyTrials(self.max_trials.min(crate::MAX_TRIALS)))
    }
}
