//! What is known of a volume, for people and as JSON.

use mc_core::Estimate;
use mc_core::outcome::{Fact, Facts, Status, estimate_facts};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::volume::Setting;

/// What is known of a volume, whether or not that meets the request.
#[derive(Clone, Debug, PartialEq)]
pub struct VolumeSummary {
    /// Whether it does.
    pub status: Status,
    /// The volume so far.
    pub estimate: Option<Estimate>,
    /// What was measured and how, if the body could be prepared.
    pub setting: Option<Setting>,
    /// The number of variables.
    pub variables: usize,
    /// What was taken as equal to within its rounding.
    pub note: Option<String>,
}

impl Facts for VolumeSummary {
    fn facts(&self) -> Vec<Fact> {
        let estimate = self.estimate.iter();
        let mut facts: Vec<Fact> =
            estimate.flat_map(|estimate| estimate_facts("volume", self.status, estimate)).collect();
        if let Some(Setting { dimension, method, .. }) = self.setting {
            let hull = match dimension < self.variables {
                true => format!(" of {}, measured within the affine hull", self.variables),
                false => String::new(),
            };
            facts.push(Fact::new("dimension", format_args!("{dimension}{hull}")));
            facts.extend(self.note.iter().map(|note| Fact::new("note", note)));
            facts.push(Fact::new("method", method));
        }
        facts
    }
}

impl Serialize for VolumeSummary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { estimate, setting, variables, note, .. } = self;
        let volume = estimate.map(|estimate| estimate.value()).filter(|value| value.is_normal());
        let coincidence = setting.and_then(|setting| setting.coincidence);
        let mut fields = serializer.serialize_struct("VolumeSummary", 11)?;
        fields.serialize_field("guarantee", &estimate.map(|estimate| estimate.guarantee))?;
        fields.serialize_field("volume", &volume)?;
        fields.serialize_field("ln_volume", &estimate.map(|estimate| estimate.ln_value))?;
        fields.serialize_field("ln_interval", &estimate.map(|estimate| estimate.ln_interval))?;
        fields.serialize_field("confidence", &estimate.map(|estimate| estimate.confidence))?;
        fields.serialize_field("dimension", &setting.map(|setting| setting.dimension))?;
        fields.serialize_field("ambient_dimension", variables)?;
        fields.serialize_field(
            "approximate_equalities",
            &setting.map(|setting| setting.approximate_equalities),
        )?;
        fields.serialize_field("note", note)?;
        fields.serialize_field("digits", &coincidence.map(|found| found.precision.digits()))?;
        fields.serialize_field("method", &setting.map(|setting| setting.method))?;
        fields.end()
    }
}
