//! What is kept of draws that have been passed on.

use super::samples::Samples;
use crate::diagnostics::{Convergence, Summary, pool};
use crate::outcome::{Fact, Facts};

/// How many draws there are, and what they say of each variable.
///
/// Its JSON has `draws`, `chains`, `min_ess`, `min_ess_tail`, `max_rhat` and `summaries`.
#[derive(Clone, Debug, PartialEq)]
pub struct Overview {
    /// The number of chains.
    pub chains: usize,
    /// The draws in each.
    pub length: u64,
    /// A summary of each variable, unless there are no draws.
    pub summaries: Vec<Summary>,
}

impl Overview {
    /// No draws yet of this many chains.
    pub fn new(chains: usize) -> Self {
        Self { chains, length: 0, summaries: Vec::new() }
    }

    /// Adds later draws of the same chains.
    pub fn absorb(&mut self, samples: &Samples) {
        pool(&mut self.summaries, samples.summaries());
        self.length += samples.length() as u64;
    }

    /// The draws of all chains.
    pub fn draws(&self) -> u64 {
        self.chains as u64 * self.length
    }

    /// The worst diagnostics, if any variable has some.
    pub fn convergence(&self) -> Option<Convergence> {
        Convergence::of(&self.summaries)
    }
}

impl Facts for Overview {
    fn facts(&self) -> Vec<Fact> {
        let draws = Fact::new("draws", format_args!("{} in {} chains", self.draws(), self.chains));
        std::iter::once(draws).chain(self.convergence().iter().flat_map(Facts::facts)).collect()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Overview {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let worst = self.convergence();
        let mut fields = serializer.serialize_struct("Overview", 6)?;
        fields.serialize_field("draws", &self.draws())?;
        fields.serialize_field("chains", &self.chains)?;
        fields.serialize_field("min_ess", &worst.map(|worst| worst.ess_bulk))?;
        fields.serialize_field("min_ess_tail", &worst.map(|worst| worst.ess_tail))?;
        fields.serialize_field("max_rhat", &worst.map(|worst| worst.rhat))?;
        fields.serialize_field("summaries", &self.summaries)?;
        fields.end()
    }
}
