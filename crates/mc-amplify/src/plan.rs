//! How many trials a scheme needs, and the error that is proved for them.

use crate::scheme::decay;
use crate::{AmplifyError, Fallibility, Probability, Scheme, Specification, bounds, require};

/// The most trials in any plan.
pub const MAX_TRIALS: u64 = 1 << 32;

/// A scheme with a number of trials, and the error that is proved for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    specification: Specification,
    scheme: Scheme,
    trials: u64,
}

impl Plan {
    /// The fewest trials with which a scheme is proved to meet a target.
    pub fn new(
        specification: Specification,
        scheme: Scheme,
        target: Probability,
    ) -> Result<Self, AmplifyError> {
        let with = |trials| Self::with_trials(specification, scheme, trials);
        if scheme == Scheme::ClassicalWalk {
            return with((7.0 * (-target.log2()).ceil().max(1.0)) as u64);
        }
        // A single trial may do where a bound for two or three does not.
        if with(1)?.error_bound() <= target {
            return with(1);
        }
        // With independent trials, an even number does worse than one fewer.
        let is_odd =
            scheme == Scheme::Independent && specification.fallibility().certain().is_none();
        let trials = |index: u64| if is_odd { 2 * index + 1 } else { index + 1 };
        let most = most_trials(specification, scheme);
        let (mut low, mut high) = (1, if is_odd { most / 2 } else { most });
        while low < high {
            let middle = (low + high) / 2;
            if with(trials(middle))?.error_bound() <= target {
                high = middle
            } else {
                low = middle + 1
            }
        }
        with(trials(low))
    }

    /// A scheme with a given number of trials.
    pub fn with_trials(
        specification: Specification,
        scheme: Scheme,
        trials: u64,
    ) -> Result<Self, AmplifyError> {
        let (mu, most) = (specification.fallibility().rate(), most_trials(specification, scheme));
        require(trials > 0, "there must be a trial")?;
        if scheme == Scheme::ClassicalWalk && mu > 0.01 {
            return Err(AmplifyError::BaseErrorTooLarge(mu));
        } else if trials > most {
            return Err(AmplifyError::TooManyTrials(most));
        }
        Ok(Self { specification, scheme: scheme.expect_valid()?, trials })
    }

    /// What the plan was made for.
    pub fn specification(&self) -> Specification {
        self.specification
    }

    /// The scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The trials of a run that does not stop early.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The random bits of such a run.
    pub fn bits(&self) -> u64 {
        self.scheme.bits(self.specification.seed_bits(), self.trials)
    }

    /// The proved bound on the probability of a wrong verdict.
    pub fn error_bound(&self) -> Probability {
        use Fallibility::{OneSided, TwoSided};
        let (fallibility, t) = (self.specification.fallibility(), self.trials as f64);
        let mu = fallibility.rate();
        Probability(match (self.scheme, fallibility) {
            (Scheme::ClassicalWalk, _) => t * (2.0 / 5_f64.sqrt()).log2(),
            // Every seed is uniform on its own.
            _ if self.trials == 1 || mu == 0.0 => mu.log2(),
            (Scheme::Independent, OneSided { .. }) => t * mu.log2(),
            (Scheme::Independent, TwoSided { .. }) => {
                bounds::log2_independent_half_bad(mu, self.trials)
            }
            (Scheme::TwoPoint, OneSided { .. }) => bounds::pairwise_all_bad(mu, self.trials).log2(),
            (Scheme::TwoPoint, TwoSided { .. }) => {
                bounds::pairwise_half_bad(mu, self.trials).log2()
            }
            (Scheme::Walk { stride }, OneSided { .. }) => {
                mu.log2() + (t - 1.0) * bounds::one_sided_rate(mu, decay(stride)).log2()
            }
            (Scheme::Walk { stride }, TwoSided { .. }) => {
                t * bounds::two_sided_rate(mu, decay(stride)).log2()
            }
        })
    }
}

/// A line has only as many points as its field.
fn most_trials(specification: Specification, scheme: Scheme) -> u64 {
    if scheme == Scheme::TwoPoint { 1 << specification.seed_bits().min(32) } else { MAX_TRIALS }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Plan {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("Plan", 6)?;
        fields.serialize_field("name", self.scheme().name())?;
        fields.serialize_field("stride", &self.scheme().stride())?;
        fields.serialize_field("trials", &self.trials())?;
        fields.serialize_field("bits", &self.bits())?;
        fields.serialize_field("error_bound", &self.error_bound().value())?;
        fields.serialize_field("log2_error_bound", &self.error_bound().log2())?;
        fields.end()
    }
}
