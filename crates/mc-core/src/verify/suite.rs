//! Claims, and running them under one false-alarm rate.

use std::error::Error;
use std::fmt;

use super::{Check, Trial};
use crate::stream;

/// The most often that a [`Suite`] of true claims fails.
pub const FALSE_ALARM_RATE: f64 = 1e-3;
/// A thorough run multiplies sample sizes by this.
const THOROUGH: usize = 10;

/// What the test of a claim returns. An error fails the claim.
pub type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// A statement that can be put to the test.
pub struct Claim {
    name: String,
    statement: String,
    test: Box<dyn Fn(&mut Trial) -> Outcome>,
}

impl Claim {
    /// A claim with a short name such as `hypercube/tail`, and a sentence for people.
    pub fn new(
        name: &str,
        statement: &str,
        test: impl Fn(&mut Trial) -> Outcome + 'static,
    ) -> Self {
        Self { name: name.into(), statement: statement.into(), test: Box::new(test) }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Claims that share [`FALSE_ALARM_RATE`] equally.
pub struct Suite {
    claims: Vec<Claim>,
    effort: usize,
}

impl Suite {
    /// The suite of these claims.
    pub fn new(claims: Vec<Claim>) -> Self {
        Self { claims, effort: 1 }
    }

    /// The same suite with ten times the samples, which sees smaller faults.
    pub fn thorough(self) -> Self {
        Self { effort: THOROUGH, ..self }
    }

    /// Tests the claims whose names are `wanted`, one by one. A claim's verdict does not depend on
    /// which others are wanted.
    pub fn run(&self, seed: u64, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Verdict> {
        self.claims.iter().filter(move |claim| wanted(&claim.name)).map(move |claim| {
            // FNV-1a, which unlike the standard hasher is fixed.
            let index = claim.name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            });
            let share = FALSE_ALARM_RATE / self.claims.len() as f64;
            let mut trial = Trial::new(stream(seed, index), share, self.effort);
            let error = (claim.test)(&mut trial).err().map(|error| error.to_string());
            let error = error
                .or_else(|| trial.checks.is_empty().then(|| "the claim checks nothing".into()));
            let passed = error.is_none() && trial.checks.iter().all(Check::passes);
            Verdict {
                name: claim.name.clone(),
                statement: claim.statement.clone(),
                passed,
                error,
                checks: trial.checks,
            }
        })
    }

    /// Whether every claim passes.
    pub fn passes(&self, seed: u64) -> bool {
        self.run(seed, |_| true).all(|verdict| verdict.passed)
    }
}

/// How a claim fared. It displays each check's bound, measurement and slack.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Verdict {
    /// The name of the claim.
    pub name: String,
    /// Its statement.
    pub statement: String,
    /// Whether it made a check, passed all, and met no error.
    pub passed: bool,
    /// The error, if its test could not finish.
    pub error: Option<String>,
    /// Its checks.
    pub checks: Vec<Check>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |passed| if passed { "ok  " } else { "FAIL" };
        write!(f, "{} {}: {}", word(self.passed), self.name, self.statement)?;
        for check in &self.checks {
            write!(f, "\n     {} {:<58}", word(check.passes()), check.label)?;
            match check.tightest() {
                Some(at) => write!(
                    f,
                    " measured {:9.3e} {} {:9.3e}, slack {:.1e}",
                    at.measured,
                    check.relation,
                    at.bound,
                    at.slack()
                )?,
                None => write!(f, " nothing was measured")?,
            }
            if let Some(worst) = check.tightest().filter(|_| !check.passes()) {
                write!(f, ", at {}", crate::notation::number(worst.at, 4))?;
            }
        }
        self.error.iter().try_for_each(|error| write!(f, "\n     FAIL {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Relation;
    use super::*;

    fn passes(test: impl Fn(&mut Trial) + 'static) -> bool {
        let test = move |trial: &mut Trial| {
            test(trial);
            Ok(())
        };
        Suite::new(vec![Claim::new("test", "", test)]).passes(0)
    }

    #[test]
    fn relations_fail_on_their_own_sides() {
        let outcomes = |relation| {
            [0.9, 1.0, 1.1]
                .map(|x| passes(move |trial| trial.computed("", relation, [(0.0, 1.0, x)])))
        };
        assert_eq!(outcomes(Relation::AtMost), [true, true, false]);
        assert_eq!(outcomes(Relation::Equal), [false, true, false]);
        assert_eq!(outcomes(Relation::AtLeast), [false, true, true]);
    }

    #[test]
    fn silence_and_nan_do_not_pass() {
        assert!(!passes(|_| {}));
        assert!(!passes(|trial| trial.computed("", Relation::AtMost, [])));
        assert!(!passes(|trial| trial.computed(
            "",
            Relation::AtMost,
            [(0.0, 1.0, 0.0), (1.0, 1.0, f64::NAN)]
        )));
        assert!(!passes(|trial| trial.computed("", Relation::AtMost, [(0.0, f64::NAN, 0.0)])));
        assert!(!passes(|trial| trial.frequencies("", Relation::AtMost, 10, [(0.0, f64::NAN, 0)])));
        assert!(!passes(|trial| trial.law("", [(0, 1.0)], vec![])));
    }

    #[test]
    fn the_worst_failure_is_printed() {
        let claim = Claim::new("test", "", |trial| {
            let values = [(1.0, 1.0, 2.0), (2.0, 1.0, 9.0), (3.0, 1.0, 3.0), (4.0, 1.0, 1.0)];
            trial.computed("", Relation::AtMost, values);
            Ok(())
        });
        let printed: String =
            Suite::new(vec![claim]).run(0, |_| true).map(|verdict| verdict.to_string()).collect();
        assert!(printed.contains("measured   9.000e0") && printed.contains(", at 2"), "{printed}");
    }

    #[test]
    fn a_distance_is_allowed_and_no_more() {
        // Three tenths of the draws are true, so they are 0.2 from a fair coin.
        let draws = || (0..100_000).map(|i| i % 10 < 3).collect::<Vec<_>>();
        let fair = [(false, 0.5), (true, 0.5)];
        assert!(passes(move |trial| trial.law_within("", 0.2, fair, draws())));
        assert!(!passes(move |trial| trial.law_within("", 0.18, fair, draws())));
    }

    #[test]
    fn one_impossible_outcome_fails() {
        let draws =
            |last| (0..10_000).map(move |i| if i == 0 { last } else { i % 2 }).collect::<Vec<_>>();
        assert!(passes(move |trial| trial.law("", [(0, 0.5), (1, 0.5)], draws(0))));
        assert!(!passes(move |trial| trial.law("", [(0, 0.5), (1, 0.5)], draws(2))));
    }
}
