//! A randomized algorithm, and running it by a plan.

use mc_core::Observer;
use rayon::prelude::*;

use crate::{AmplifyError, BitSource, Decision, Plan, Seed, Specification};

/// A function from seeds to verdicts, with its specification.
#[derive(Clone, Debug)]
pub struct Algorithm<F> {
    specification: Specification,
    test: F,
}

impl<F: Fn(&Seed) -> bool + Sync> Algorithm<F> {
    /// The function must depend on its seed alone, and err no more than it says.
    pub fn new(specification: Specification, test: F) -> Self {
        Self { specification, test }
    }

    /// Its seed length and base error.
    pub fn specification(&self) -> Specification {
        self.specification
    }

    /// The verdict on one seed.
    pub fn verdict(&self, seed: &Seed) -> bool {
        (self.test)(seed)
    }

    /// Runs trials on the current thread pool until the verdict is settled. Neither that nor the bits
    /// drawn depend on the number of threads.
    pub fn decide(
        &self,
        plan: Plan,
        bits: &mut BitSource,
        observer: &dyn Observer,
    ) -> Result<Decision, AmplifyError> {
        if plan.specification() != self.specification {
            return Err(AmplifyError::Mismatch);
        }
        plan.settle(bits, observer, |batch, certain| {
            let verdict = |seed: &Seed| observer.check().map(|()| self.verdict(seed));
            let Some(certain) = certain else {
                return Ok(batch.par_iter().map(verdict).collect::<Result<_, _>>()?);
            };
            let first = batch.par_iter().position_first(|seed| verdict(seed) != Ok(!certain));
            observer.check()?;
            let doubtful = std::iter::repeat_n(!certain, first.unwrap_or(batch.len()));
            Ok(doubtful.chain(first.map(|_| certain)).collect())
        })
    }
}
