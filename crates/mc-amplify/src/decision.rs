//! Trials until a verdict is settled.

use mc_core::Observer;

use crate::seeds::Seeds;
use crate::{AmplifyError, BitSource, Plan, Probability, Seed};

/// The outcome of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The verdict. A tie counts as `false`, and the bound counts it as wrong.
    pub verdict: bool,
    /// The bound on the probability of a wrong verdict. It is 0 where there is a witness.
    pub error_bound: Probability,
    /// The first seed that gave the certain verdict of a one-sided algorithm.
    pub witness: Option<Seed>,
    /// The seeds that were made before the verdict was settled.
    pub trials: u64,
    /// The random bits that they took.
    pub bits: u64,
}

impl Plan {
    /// Decides as [`Algorithm::decide`](crate::Algorithm::decide) does, but one trial at a time on this
    /// thread, with a test that may fail.
    pub fn decide_in_turn<E: From<AmplifyError>>(
        self,
        mut test: impl FnMut(&Seed) -> Result<bool, E>,
        bits: &mut BitSource,
        observer: &dyn Observer,
    ) -> Result<Decision, E> {
        self.settle(bits, observer, |batch, certain| {
            let mut verdicts = Vec::new();
            for seed in batch {
                observer.check().map_err(AmplifyError::from)?;
                verdicts.push(test(seed)?);
                if verdicts.last() == certain.as_ref() {
                    break;
                }
            }
            Ok(verdicts)
        })
    }

    /// `judge` gives the verdicts on a batch, up to the first that is certain if one can be.
    pub(crate) fn settle<E: From<AmplifyError>>(
        self,
        bits: &mut BitSource,
        observer: &dyn Observer,
        mut judge: impl FnMut(&[Seed], Option<bool>) -> Result<Vec<bool>, E>,
    ) -> Result<Decision, E> {
        let (specification, before, total) = (self.specification(), bits.used(), self.trials());
        let mut seeds = Seeds::new(self.scheme(), specification.seed_bits());
        let (mut ayes, mut witness) = (0, None);
        let verdict = loop {
            observer.progress(seeds.made as f64 / total as f64);
            if let Some(certain) = specification.fallibility().certain() {
                if witness.is_some() || seeds.made == total {
                    break certain == witness.is_some();
                }
                // The first trial most often settles it, and batches grow as that gets less likely.
                let batch = seeds.batch(seeds.made.min(total - seeds.made), bits)?;
                let first =
                    judge(&batch, Some(certain))?.iter().position(|&verdict| verdict == certain);
                witness = first.map(|place| batch[place].clone());
            } else {
                let lacking = [total / 2 + 1 - ayes, total.div_ceil(2) - (seeds.made - ayes)];
                if lacking.contains(&0) {
                    break lacking[0] == 0;
                }
                // No fewer trials could settle it, so none is wasted.
                let batch = seeds.batch(lacking[0].min(lacking[1]), bits)?;
                ayes += judge(&batch, None)?.into_iter().map(u64::from).sum::<u64>();
            }
        };
        let error_bound = if witness.is_some() { Probability::ZERO } else { self.error_bound() };
        Ok(Decision {
            verdict,
            error_bound,
            witness,
            trials: seeds.made,
            bits: bits.used() - before,
        })
    }
}
