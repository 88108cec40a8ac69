//! `rapidmix expander check`.

use std::fmt;

use anyhow::{Context, Result};
use clap::Args;
use mc_core::Run;
use mc_core::outcome::{Ending, Status};
use mc_expander::{Adjacency, Survey};
use mc_formats::graph::NamedGraph;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::graph_file::GraphFile;
use crate::notation::number;
use crate::report::{Findings, Report};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    file: GraphFile,
    /// The most residual that an eigenvalue may have
    #[arg(long, default_value_t = 1e-8, allow_negative_numbers = true)]
    tolerance: f64,
    /// The relative pointwise distance from its limit at which the walk counts as mixed
    #[arg(long, default_value_t = 0.01, allow_negative_numbers = true)]
    epsilon: f64,
}

pub(crate) struct CheckFindings {
    /// Whether the file listed every edge from both of its ends, and they were counted once.
    merged_directions: bool,
    /// Without its witness, which stands beside it by name.
    survey: Survey,
    witness: Option<Vec<String>>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Report<CheckFindings>> {
    let &Arguments { ref file, tolerance, epsilon } = arguments;
    let check = |mut named: NamedGraph, run: &Run| {
        let merged_directions = named.merge_directions();
        let NamedGraph { graph, names, .. } = named;
        let adjacency = Adjacency::new(&graph, |edge| *edge.weight())
            .with_context(|| file.graph.display().to_string())?;
        drop(graph);
        let (mut survey, outcome) = Survey::measure(&adjacency, tolerance, epsilon, run.observer);
        let (ending, _) = Ending::of(outcome)?;
        let witness =
            survey.witness.take().map(|set| set.into_iter().map(|v| names.get(v).into()).collect());
        Ok((ending, CheckFindings { merged_directions, survey, witness }))
    };
    Report::for_each(file.read()?, run, check)
}

impl Serialize for CheckFindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = json!(self.survey);
        (all["merged_directions"], all["witness"]) =
            (json!(self.merged_directions), json!(self.witness));
        all.serialize(serializer)
    }
}

impl Findings for CheckFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        let found @ Survey { vertices, epsilon, .. } = &self.survey;
        write!(
            f,
            "graph      n = {vertices}, {}",
            found.degree.map_or("irregular".into(), |degree| format!("degree {degree}"))
        )?;
        found
            .components
            .iter()
            .filter(|&&count| count > 1)
            .try_for_each(|count| write!(f, ", {count} components"))?;
        writeln!(f, "{}", if found.bipartite == Some(true) { ", bipartite" } else { "" })?;
        if self.merged_directions {
            writeln!(f, "note       every edge is listed from both ends, and counts once")?;
        }
        for (name, value, residual) in [
            ("λ₂   ", found.lambda2, found.lambda2_residual),
            ("λ min", found.lambda_min, found.lambda_min_residual),
        ] {
            if let Some((value, residual)) = value.zip(residual) {
                let value = (value * 1e10).round() / 1e10 + 0.0;
                writeln!(
                    f,
                    "{name}      {value} ({})",
                    if residual > 0.0 {
                        format!("residual {residual:.0e}")
                    } else {
                        "exact".into()
                    }
                )?;
            }
        }
        found
            .ramanujan
            .iter()
            .try_for_each(|&is| writeln!(f, "Ramanujan  {}", if is { "yes" } else { "no" }))?;
        for (name, bounds) in
            [("expansion  c", found.expansion), ("conductance", found.conductance)]
        {
            if let Some(([low, high], witness)) = bounds.zip(self.witness.as_ref()) {
                let range = if low == high {
                    format!("= {}", number(high))
                } else {
                    format!("from {} to {}", number(low), number(high))
                };
                writeln!(f, "{name} {range}, with a witness of size {}", witness.len())?;
            }
        }
        match (found.mixing_time, found.lazy_mixing_time) {
            (Some(steps), _) => writeln!(
                f,
                "mixing     at most {steps} steps to a relative pointwise distance of {epsilon}"
            ),
            (_, Some(steps)) => writeln!(
                f,
                "mixing     no bound; the lazy walk takes at most {steps} steps to a relative pointwise distance of {epsilon}"
            ),
            _ if found.components > Some(1) => writeln!(f, "mixing     never"),
            _ if found.components.is_some() => writeln!(f, "mixing     too slow to bound"),
            _ => Ok(()),
        }
    }
}
