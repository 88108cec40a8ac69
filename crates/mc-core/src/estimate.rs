//! What a user asks for, and what a run answers.

use std::fmt;

/// A request for an answer within a factor 1 ± `error` of the truth, at a confidence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "(f64, f64)", into = "(f64, f64)"))]
pub struct Accuracy {
    error: f64,
    confidence: f64,
}

/// Why an [`Accuracy`] is meaningless.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum AccuracyError {
    /// The error is outside (0, 1].
    #[error("the error must be above 0 and at most 1 (0.1 means ±10%), not {0}")]
    Error(f64),
    /// The confidence is outside (0, 1).
    #[error("the confidence must be strictly between 0 and 1 (0.95 means 95%), not {0}")]
    Confidence(f64),
}

impl Accuracy {
    /// Takes an error in (0, 1] and a confidence in (0, 1).
    pub fn new(error: f64, confidence: f64) -> Result<Self, AccuracyError> {
        if !(error > 0.0 && error <= 1.0) {
            Err(AccuracyError::Error(error))
        } else if !(confidence > 0.0 && confidence < 1.0) {
            Err(AccuracyError::Confidence(confidence))
        } else {
            Ok(Self { error, confidence })
        }
    }

    /// The relative error.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The probability with which the error must be met.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The widest symmetric error of a logarithm that meets the request: ln(1 + error), which is
    /// less than −ln(1 − error).
    pub fn ln_half_width(&self) -> f64 {
        self.error.ln_1p()
    }
}

impl Default for Accuracy {
    /// ±10% at 95% confidence.
    fn default() -> Self {
        Self { error: 0.1, confidence: 0.95 }
    }
}

impl TryFrom<(f64, f64)> for Accuracy {
    type Error = AccuracyError;

    fn try_from((error, confidence): (f64, f64)) -> Result<Self, AccuracyError> {
        Self::new(error, confidence)
    }
}

impl From<Accuracy> for (f64, f64) {
    fn from(accuracy: Accuracy) -> Self {
        (accuracy.error, accuracy.confidence)
    }
}

/// How far an answer can be trusted. Of two guarantees, the greater is the weaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Guarantee {
    /// There is no sampling error.
    Exact,
    /// A theorem whose hypotheses were checked gives the interval.
    Proved,
    /// The interval comes from the spread of independent replicas.
    Estimated,
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exact => "exact",
            Self::Proved => "proved",
            Self::Estimated => "estimated",
        })
    }
}

/// A positive size, held as its natural logarithm so that it cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Estimate {
    /// The logarithm of the size.
    pub ln_value: f64,
    /// Lower and upper bounds on `ln_value`.
    pub ln_interval: [f64; 2],
    /// The probability that the interval contains the truth.
    pub confidence: f64,
    /// What stands behind the interval.
    pub guarantee: Guarantee,
}

impl Estimate {
    /// A size known without sampling.
    pub fn exact(ln_value: f64) -> Self {
        Self { ln_value, ln_interval: [ln_value; 2], confidence: 1.0, guarantee: Guarantee::Exact }
    }

    /// A size with a symmetric interval from the spread of replicas.
    pub fn estimated(ln_value: f64, ln_half_width: f64, confidence: f64) -> Self {
        let ln_interval = [ln_value - ln_half_width, ln_value + ln_half_width];
        Self { ln_value, ln_interval, confidence, guarantee: Guarantee::Estimated }
    }

    /// The estimate of this size times a known factor.
    pub fn scaled(self, ln_factor: f64) -> Self {
        let ln_interval = self.ln_interval.map(|end| end + ln_factor);
        Self { ln_value: self.ln_value + ln_factor, ln_interval, ..self }
    }

    /// The size itself: infinite or zero where it is beyond the range of `f64`.
    pub fn value(&self) -> f64 {
        self.ln_value.exp()
    }

    /// Whether the interval contains the size with this logarithm.
    pub fn covers(&self, ln_size: f64) -> bool {
        (self.ln_interval[0]..=self.ln_interval[1]).contains(&ln_size)
    }

    /// The least `e` for which the value is within a factor 1 ± `e` of every size in the interval.
    pub fn relative_error(&self) -> f64 {
        let [above, below] = self.ln_interval.map(|end| (self.ln_value - end).exp_m1());
        above.max(-below)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn meaningless_requests_name_their_fault() {
        for error in [0.0, -0.1, 10.0, f64::NAN] {
            assert!(matches!(Accuracy::new(error, 0.95), Err(AccuracyError::Error(_))));
        }
        for confidence in [0.0, 1.0, 95.0, f64::NAN] {
            assert!(matches!(Accuracy::new(0.1, confidence), Err(AccuracyError::Confidence(_))));
        }
    }

    #[test]
    fn the_half_width_of_a_request_just_meets_it() {
        let half_width = Accuracy::new(0.25, 0.9).unwrap().ln_half_width();
        let estimate = Estimate::estimated(1.0, half_width, 0.9).scaled(1000.0);
        assert_relative_eq!(estimate.relative_error(), 0.25, max_relative = 1e-10);
        assert!(estimate.covers(1001.2) && !estimate.covers(1001.3));
    }
}
