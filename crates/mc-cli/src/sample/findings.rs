//! What `rapidmix sample` prints.

use std::fmt;
use std::path::Path;

use mc_core::diagnostics::Summary;
use mc_core::notation::number;
use mc_core::outcome::{Ending, Fact, Facts, Status};
use mc_formats::model::Model;
use mc_report::{Variable, plotted_stride, sampling_page};
use mc_volume::sample::{Description, Samples};
use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::report::Findings;

/// The most variables that are listed for a person to read.
const SHOWN: usize = 20;

/// The library's description of a sample, with what only the command knows.
pub(crate) struct SampleFindings {
    pub(super) description: Description,
    pub(super) model: Model,
    /// About how many digits were trusted, if some numbers were taken as rounded.
    pub(super) digits: Option<u8>,
    pub(super) written: Vec<String>,
    /// One of the facts, since it stands above the table and on the page.
    pub(super) seed: u64,
}

impl SampleFindings {
    fn facts(&self) -> Vec<Fact> {
        let mut facts = self.description.facts();
        facts.extend(self.written.iter().map(|path| Fact::new("written", path)));
        facts.push(Fact::new("seed", self.seed));
        facts
    }

    fn summaries(&self) -> &[Summary] {
        &self.description.overview.summaries
    }

    /// The HTML page, which plots these draws.
    pub(super) fn page(&self, file: &Path, ending: &Ending, samples: &Samples) -> String {
        let variable = |j: usize| {
            let side = |side: usize, sign: f64| {
                self.model.bounds()[j][side].map_or(sign * f64::INFINITY, |bound| bound.to_f64())
            };
            Variable {
                name: &self.model.names()[j],
                bounds: [side(0, -1.0), side(1, 1.0)],
                summary: self.summaries()[j],
            }
        };
        let variables: Vec<Variable> = (0..self.summaries().len()).map(variable).collect();
        let complaint = ending.complaint().map(|complaint| Fact::new("unconverged", complaint));
        let facts: Vec<[String; 2]> =
            complaint.into_iter().chain(self.facts()).map(|fact| [fact.label, fact.text]).collect();
        let title = format!("Draws from {}", file.file_name().unwrap_or_default().display());
        let stride = plotted_stride(samples.chains() * samples.length());
        let draws: Vec<Vec<f64>> =
            (0..samples.chains()).flat_map(|chain| samples.chain(chain).step_by(stride)).collect();
        let column = |j: usize| draws.iter().map(|draw| draw[j]).collect();
        sampling_page(&title, &facts, &variables, samples.chains(), column).html()
    }
}

impl Serialize for SampleFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = serde_json::to_value(&self.description).map_err(Error::custom)?;
        keys["digits"] = json!(self.digits);
        keys["variables"] = json!(self.model.names());
        keys["written"] = json!(self.written);
        keys["seed"] = json!(self.seed);
        keys.serialize(serializer)
    }
}

impl Findings for SampleFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result {
        if status.has_no_answer() {
            return Ok(());
        }
        self.facts().iter().try_for_each(|fact| writeln!(f, "{fact}"))?;
        if (1..=SHOWN).contains(&self.summaries().len()) {
            let names: Vec<String> =
                self.model.names().iter().map(|name| name.escape_debug().to_string()).collect();
            let width = names.iter().map(|name| name.chars().count()).fold(0, usize::max);
            writeln!(f, "\n{:width$} {:>11} {:>11} {:>11} {:>11}", "", "mean", "sd", "5%", "95%")?;
            for (name, Summary { mean, sd, quantiles, .. }) in names.iter().zip(self.summaries()) {
                let [mean, sd, low, high] =
                    [*mean, *sd, quantiles[0], quantiles[2]].map(|value| number(value, 4));
                writeln!(f, "{name:width$} {mean:>11} {sd:>11} {low:>11} {high:>11}")?;
            }
        }
        Ok(())
    }
}
