//! The analysis of a chain, for people and as JSON.

use std::fmt;

use mc_core::finite::{Analysis, Class};
use mc_core::outcome::{Ending, Status};
use mc_formats::LabelledChain;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::notation::number;
use crate::report::Findings;

/// The most states, and the most classes, that are shown to people.
const SHOWN: usize = 24;
/// The most numbers in `stationary`, which has one for each state in each closed class's list.
const MAX_LISTED: usize = 50_000_000;

pub(crate) struct ChainFindings {
    pub(super) input: LabelledChain,
    pub(super) analysis: Analysis,
}

impl ChainFindings {
    fn laws(&self) -> Option<Vec<(&Class, &[f64])>> {
        self.analysis.stationary.and_then(|()| self.input.chain.stationary_laws(&())).ok()
    }

    fn listed_laws(&self) -> Option<Vec<(&Class, &[f64])>> {
        self.laws().filter(|laws| laws.len() * self.input.chain.states() <= MAX_LISTED)
    }

    pub(super) fn ending(&self) -> Ending {
        let mut ending = self.analysis.ending();
        if ending.status == Status::Ok && self.listed_laws().is_none() {
            ending.message = Some("there are too many stationary laws to list".into());
        }
        ending
    }

    fn name(&self, state: usize) -> String {
        let label =
            self.input.labels.as_ref().map(|labels| labels[state].replace(char::is_control, " "));
        label.unwrap_or_else(|| state.to_string())
    }

    fn set(&self, states: &[usize]) -> String {
        let names: Vec<String> = states.iter().take(8).map(|&state| self.name(state)).collect();
        let rest = if states.len() > 8 {
            format!(" and {} more", states.len() - 8)
        } else {
            String::new()
        };
        format!("{{{}{rest}}}", names.join(", "))
    }

    fn write_structure(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chain = &self.input.chain;
        if let Some(miss) = chain.rescaled_by() {
            writeln!(
                f,
                "note          rows were rescaled to sum to 1; the worst was off by {miss:.1e}"
            )?;
        }
        let kind = if self.analysis.is_reversible { "reversible" } else { "not reversible" };
        writeln!(f, "states        {}, {kind}", chain.states())?;
        let transient = chain.classes().iter().filter(|class| !class.is_closed);
        let mut transient: Vec<usize> =
            transient.flat_map(|class| class.states.iter().copied()).collect();
        transient.sort_unstable();
        match (chain.closed_classes().count(), transient.is_empty()) {
            (1, true) => writeln!(f, "classes       irreducible")?,
            (closed, true) => writeln!(f, "classes       {closed} closed")?,
            (closed, false) => writeln!(
                f,
                "classes       {closed} closed; transient states {}",
                self.set(&transient)
            )?,
        }
        writeln!(f, "period        {}", chain.period())
    }

    fn write_convergence(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { gap, mixing_time, conductance, .. } = &self.analysis;
        writeln!(f, "spectral gap  {}", gap.map_or("unknown".into(), |gap| number(gap.value)))?;
        if let Some(conductance) = conductance {
            let [low, high] = conductance.bounds.map(number);
            let value = if low == high { high } else { format!("{low} to {high}") };
            writeln!(f, "conductance   {value}, at {}", self.set(&conductance.bottleneck))?;
        }
        let chain = &self.input.chain;
        match mixing_time {
            Ok(Some(time)) => {
                let time = if *time < 1 << 40 { time.to_string() } else { number(*time as f64) };
                write!(
                    f,
                    "mixing time   {time}, from the worst start to {} in {}",
                    self.analysis.epsilon, self.analysis.distance
                )?;
            }
            Ok(None) if chain.closed_classes().count() > 1 => {
                write!(f, "mixing time   none: the limit depends on the start")?
            }
            Ok(None) if chain.period() > 1 => {
                write!(f, "mixing time   none: the chain is periodic")?
            }
            Ok(None) => write!(f, "mixing time   none: transient states keep some mass for ever")?,
            Err(_) => write!(f, "mixing time   unknown")?,
        }
        match self.analysis.mixing_time_bounds().map(|bounds| bounds.map(number)) {
            Some([low, high]) => writeln!(f, " (spectral bounds: {low} to {high})"),
            None => writeln!(f),
        }
    }
}

impl Findings for ChainFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        self.write_structure(f)?;
        self.write_convergence(f)?;
        let laws = self.laws().unwrap_or_default();
        for (class, masses) in laws.iter().take(SHOWN) {
            let mut order: Vec<usize> = (0..masses.len()).collect();
            write!(f, "stationary law")?;
            if class.states.len() < self.input.chain.states() {
                write!(f, " on {}", self.set(&class.states))?;
            }
            if order.len() > SHOWN {
                order.sort_by(|&i, &j| masses[j].total_cmp(&masses[i]));
                order.truncate(10);
                write!(f, ", likeliest states (--json has all)")?;
            }
            writeln!(f)?;
            order.iter().try_for_each(|&k| {
                writeln!(f, "  {:<11} {}", self.name(class.states[k]), number(masses[k]))
            })?;
        }
        if laws.len() > SHOWN {
            writeln!(f, "and {} more laws", laws.len() - SHOWN)
        } else {
            Ok(())
        }
    }
}

impl Serialize for ChainFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (chain, analysis) = (&self.input.chain, &self.analysis);
        let on_all_states = |(class, masses): (&Class, &[f64])| {
            let mut law = vec![0.0; chain.states()];
            class.spread(masses, &mut law);
            law
        };
        let steps = |time: u128| u64::try_from(time).map_or(json!(time as f64), Value::from);
        json!({
            "states": chain.states(),
            "labels": self.input.labels,
            "rescaled_by": chain.rescaled_by(),
            "classes": chain.classes(),
            "period": chain.period(),
            "reversible": analysis.is_reversible,
            "stationary": self.listed_laws().map(|laws| laws.into_iter().map(on_all_states).collect::<Vec<_>>()),
            "spectral_gap": analysis.gap.ok().map(|gap| gap.value),
            "spectral_gap_error": analysis.gap.ok().map(|gap| gap.error),
            "conductance": analysis.conductance,
            "distance": self.analysis.distance,
            "epsilon": self.analysis.epsilon,
            "mixing_time": analysis.mixing_time.ok().flatten().map(steps),
            "mixing_time_bounds": self.analysis.mixing_time_bounds(),
        })
        .serialize(serializer)
    }
}
