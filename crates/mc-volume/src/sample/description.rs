//! What a sample says of itself, to people and in JSON.

use mc_core::Guarantee;
use mc_core::chains::Overview;
use mc_core::outcome::{Fact, Facts};
use serde::{Serialize, Serializer};

use super::target::Target;
use crate::walk::Walk;

/// Everything about a sample but its draws.
///
/// Its JSON has `guarantee`, `dimension`, `walk` and `note`, and the keys of its [`Overview`].
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// The name of the law.
    pub target: String,
    /// The number of the user's variables.
    pub variables: usize,
    /// Those of them that have one value in several draws.
    pub constants: usize,
    /// The dimension of the body, unless the run ended before its warm-up did.
    pub dimension: Option<usize>,
    /// The walk, unless there was none or the body is a point.
    pub walk: Option<Walk>,
    /// The [`Coincidence::note`](crate::Coincidence::note), from a caller who has names for the rows.
    pub note: Option<String>,
    /// The number of draws, and their summaries.
    pub overview: Overview,
}

impl Description {
    /// That of a run which has no draws yet.
    pub fn new(target: &Target, variables: usize, chains: usize) -> Self {
        Self {
            target: target.to_string(),
            variables,
            constants: 0,
            dimension: None,
            walk: None,
            note: None,
            overview: Overview::new(chains),
        }
    }

    /// Walks in a body have no usable proved length, so only a single point is exact.
    pub fn guarantee(&self) -> Option<Guarantee> {
        Some(if self.dimension? == 0 { Guarantee::Exact } else { Guarantee::Estimated })
    }
}

impl Facts for Description {
    fn facts(&self) -> Vec<Fact> {
        let Self { target, variables, overview, .. } = self;
        let Some(dimension) = self.dimension else { return Vec::new() };
        let walk = self.walk.map_or(String::new(), |walk| format!(", by the {walk} walk"));
        let constants = match self.constants {
            0 => String::new(),
            count => format!(", {count} of them constant"),
        };
        let draws = format!("{} in {} chains", overview.draws(), overview.chains);
        let mut facts = vec![
            Fact::new("draws", format_args!("{draws}, from the {target} law{walk}")),
            Fact::new(
                "dimension",
                format_args!("{dimension}, in {variables} variables{constants}"),
            ),
        ];
        facts.extend(self.note.iter().map(|note| Fact::new("note", note)));
        facts.extend(overview.convergence().iter().flat_map(Facts::facts));
        facts
    }
}

impl Serialize for Description {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Keys<'a> {
            guarantee: Option<Guarantee>,
            dimension: Option<usize>,
            walk: Option<Walk>,
            note: &'a Option<String>,
            #[serde(flatten)]
            overview: &'a Overview,
        }
        let Self { dimension, walk, ref note, ref overview, .. } = *self;
        Keys { guarantee: self.guarantee(), dimension, walk, note, overview }.serialize(serializer)
    }
}
