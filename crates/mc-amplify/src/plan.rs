//! The schemes, and how many trials and bits each needs.

use std::fmt;

use mc_expander::Family;

use crate::{AmplifyError, Fallibility, Probability, Specification, bounds, require};

/// The most trials in any plan.
pub const MAX_TRIALS: u64 = 1 << 32;

/// A way to make the seeds of the trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Fresh bits for each.
    Independent,
    /// The points a·i + b of a random line over a field (Chor and Goldreich). They take 2n bits in all,
    /// but the error falls only as 1/t.
    TwoPoint,
    /// The walk on the Margulis graph by the classical rule: a sample every β steps, where λ^β ≤ 1/10,
    /// and a majority of 7k samples for the error 2⁻ᵏ. It needs a base error of at most 1/100.
    ClassicalWalk,
    /// The same walk, with as few samples as the sharp [`bounds`] allow.
    Walk {
        /// The steps between samples, β.
        stride: u32,
    },
}

impl Scheme {
    /// A name for programs to read.
    pub fn name(self) -> &'static str {
        match self {
            Self::Independent => "independent",
            Self::TwoPoint => "two-point",
            Self::ClassicalWalk => "walk-7k",
            Self::Walk { .. } => "walk",
        }
    }

    /// The steps between samples, if it is a walk.
    pub fn stride(self) -> Option<u32> {
        match self {
            Self::ClassicalWalk => Some(bounds::classical_stride(decay(1)) as u32),
            Self::Walk { stride } => Some(stride),
            _ => None,
        }
    }

    /// The bits that this many trials take.
    pub(crate) fn bits(self, seed_bits: usize, trials: u64) -> u64 {
        let n = seed_bits as u64;
        match (self, self.stride()) {
            (_, Some(stride)) => n.next_multiple_of(2) + 3 * u64::from(stride) * (trials - 1),
            (Self::TwoPoint, _) => n * trials.min(2),
            _ => n * trials,
        }
    }

    pub(crate) fn expect_valid(self) -> Result<Self, AmplifyError> {
        require(
            self.stride().is_none_or(|stride| (1..=1000).contains(&stride)),
            "the stride must be from 1 to 1000",
        )
        .map(|()| self)
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.stride().iter().try_for_each(|stride| write!(f, ", β = {stride}"))
    }
}

/// The proved bound L = λ^β on this many steps of the walk.
pub(crate) fn decay(stride: u32) -> f64 {
    Family::Margulis.bound().absolute().powi(stride as i32)
}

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
        let is_odd = scheme == Scheme::Independent && specification.error().certain().is_none();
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
        let (mu, most) = (specification.error().rate(), most_trials(specification, scheme));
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
        let (error, t) = (self.specification.error(), self.trials as f64);
        let mu = error.rate();
        Probability(match (self.scheme, error) {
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
