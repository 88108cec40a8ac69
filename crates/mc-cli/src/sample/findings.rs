//! What `rapidmix sample` prints.

use std::fmt;
use std::path::Path;

use mc_core::Guarantee;
use mc_core::diagnostics::{Summary, pool};
use mc_core::notation::number;
use mc_core::outcome::{Ending, Status};
use mc_formats::model::{Model, Note};
use mc_report::{Variable, plotted_stride, sampling_page};
use mc_volume::sample::{Convergence, Samples, Walk};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::report::Findings;

/// The most variables that are listed for a person to read.
const SHOWN: usize = 20;

pub(crate) struct SampleFindings {
    pub(super) model: Model,
    pub(super) dimension: Option<usize>,
    pub(super) walk: Option<Walk>,
    pub(super) note: Option<Note>,
    pub(super) chains: u64,
    pub(super) draws: u64,
    pub(super) summaries: Vec<Summary>,
    /// The last instalment, which the page shows.
    pub(super) latest: Option<Samples>,
    pub(super) written: Vec<String>,
    target: String,
    /// One of the facts, since it stands above the table and on the page.
    seed: u64,
}

impl SampleFindings {
    pub(super) fn new(model: Model, chains: u64, target: String, seed: u64) -> Self {
        let (dimension, walk, note, draws, summaries, latest, written) = Default::default();
        Self {
            model,
            dimension,
            walk,
            note,
            chains,
            draws,
            summaries,
            latest,
            written,
            target,
            seed,
        }
    }

    pub(super) fn absorb(&mut self, samples: Samples) {
        pool(&mut self.summaries, samples.summaries());
        self.draws += self.chains * samples.length() as u64;
        self.latest = Some(samples);
    }

    fn facts(&self) -> Vec<[String; 2]> {
        let mut facts = Vec::new();
        if let Some(dimension) = self.dimension {
            let walk = self.walk.map_or(String::new(), |walk| format!(", by the {walk} walk"));
            facts.push((
                "draws",
                format!(
                    "{} in {} chains, from the {} law{walk}",
                    self.draws, self.chains, self.target
                ),
            ));
            let constant = self.summaries.iter().filter(|summary| summary.sd == 0.0).count();
            let constant = if constant > 0 && self.draws > 1 {
                format!(", {constant} of them constant")
            } else {
                String::new()
            };
            facts.push((
                "dimension",
                format!("{dimension}, in {} variables{constant}", self.model.names().len()),
            ));
        }
        facts.extend(self.note.iter().map(|note| ("note", note.text.clone())));
        if let Some(Convergence { ess_bulk, ess_tail, rhat }) = Convergence::of(&self.summaries) {
            facts.push((
                "least ESS",
                format!("{} in the bulk, {} in the tails", ess_bulk.floor(), ess_tail.floor()),
            ));
            facts.push(("most R-hat", format!("{:.3}", (rhat * 1e3).ceil() / 1e3)));
        }
        facts.extend(self.written.iter().map(|path| ("written", path.clone())));
        facts.push(("seed", self.seed.to_string()));
        facts.into_iter().map(|(label, text)| [label.into(), text]).collect()
    }

    /// The HTML page, if there are draws to show.
    pub(super) fn page(&self, file: &Path, ending: &Ending) -> Option<String> {
        let samples = self.latest.as_ref()?;
        let variable = |j: usize| {
            let side = |side: usize, sign: f64| {
                self.model.bounds()[j][side].map_or(sign * f64::INFINITY, |bound| bound.to_f64())
            };
            Variable {
                name: &self.model.names()[j],
                bounds: [side(0, -1.0), side(1, 1.0)],
                summary: self.summaries[j],
            }
        };
        let variables: Vec<Variable> = (0..self.summaries.len()).map(variable).collect();
        let facts: Vec<[String; 2]> = ending
            .complaint()
            .map(|cause| ["unconverged".into(), cause.into()])
            .into_iter()
            .chain(self.facts())
            .collect();
        let title = format!("Draws from {}", file.file_name().unwrap_or_default().display());
        let stride = plotted_stride(samples.chains() * samples.length());
        let draws: Vec<Vec<f64>> =
            (0..samples.chains()).flat_map(|chain| samples.chain(chain).step_by(stride)).collect();
        Some(
            sampling_page(&title, &facts, &variables, samples.chains(), |j| {
                draws.iter().map(|draw| draw[j]).collect()
            })
            .html(),
        )
    }
}

impl Serialize for SampleFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let worst = Convergence::of(&self.summaries);
        json!({
            "guarantee": self.dimension.map(|dimension| if dimension == 0 { Guarantee::Exact } else { Guarantee::Estimated }),
            "dimension": self.dimension,
            "draws": self.draws,
            "chains": self.chains,
            "min_ess": worst.map(|worst| worst.ess_bulk),
            "min_ess_tail": worst.map(|worst| worst.ess_tail),
            "max_rhat": worst.map(|worst| worst.rhat),
            "walk": self.walk,
            "note": self.note.as_ref().map(|note| &note.text),
            "digits": self.note.as_ref().map(|note| note.digits),
            "variables": self.model.names(),
            "summaries": self.summaries,
            "written": self.written,
            "seed": self.seed,
})
.serialize(serializer)
    }
}

impl Findings for SampleFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, status: Status) -> fmt::Result {
        if status.has_no_answer() {
            return Ok(());
        }
        self.facts().iter().try_for_each(|[label, text]| writeln!(f, "{label:<10} {text}"))?;
        if (1..=SHOWN).contains(&self.summaries.len()) {
            let names: Vec<String> =
                self.model.names().iter().map(|name| name.escape_debug().to_string()).collect();
            let width = names.iter().map(|name| name.chars().count()).fold(0, usize::max);
            writeln!(f, "\n{:width$} {:>11} {:>11} {:>11} {:>11}", "", "mean", "sd", "5%", "95%")?;
            for (name, Summary { mean, sd, quantiles, .. }) in names.iter().zip(&self.summaries) {
                let [mean, sd, low, high] =
                    [*mean, *sd, quantiles[0], quantiles[2]].map(|value| number(value, 4));
                writeln!(f, "{name:width$} {mean:>11} {sd:>11} {low:>11} {high:>11}")?;
            }
        }
        Ok(())
    }
}
