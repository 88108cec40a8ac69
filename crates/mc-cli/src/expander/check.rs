//! `rapidmix expander check`.

use std::fmt;

use anyhow::{Context, Result, ensure};
use clap::Args;
use mc_core::{Observer, Run};
use mc_expander::{Adjacency, ExpanderError, Expansion, Measurable, Spectrum};
use mc_formats::graph::{NamedGraph, Names};
use serde::Serialize;

use crate::graph_file::GraphFile;
use crate::notation::number;
use crate::report::{Each, Report, Status};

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

#[derive(Serialize)]
pub(crate) struct CheckReport {
    status: Status,
    message: Option<String>,
    vertices: usize,
    degree: Option<u64>,
    /// Whether the file listed every edge from both of its ends, and they were counted once.
    merged_directions: bool,
    epsilon: f64,
    #[serde(flatten)]
    findings: Findings,
}

#[derive(Default, Serialize)]
struct Findings {
    components: Option<usize>,
    bipartite: Option<bool>,
    lambda2: Option<f64>,
    lambda2_residual: Option<f64>,
    lambda_min: Option<f64>,
    lambda_min_residual: Option<f64>,
    ramanujan: Option<bool>,
    mixing_time: Option<u64>,
    lazy_mixing_time: Option<u64>,
    /// For a regular graph its vertex expansion, and for another its conductance.
    expansion: Option<[f64; 2]>,
    conductance: Option<[f64; 2]>,
    witness: Option<Vec<String>>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Each<CheckReport>> {
    let &Arguments { ref file, tolerance, epsilon } = arguments;
    ensure!(epsilon > 0.0 && epsilon.is_finite(), "--epsilon must be positive, not {epsilon}");
    let check = |mut named: NamedGraph, run: &Run| {
        let merged_directions = named.merge_directions();
        let NamedGraph { graph, names, .. } = named;
        let adjacency = Adjacency::new(&graph, |edge| *edge.weight())
            .with_context(|| file.graph.display().to_string())?;
        drop(graph);
        let mut findings = Findings::default();
        let (status, message) =
            match findings.measure(&adjacency, &names, tolerance, epsilon, run.observer) {
                Err(ExpanderError::Spectral(error)) => {
                    (Status::Unconverged, Some(error.to_string()))
                }
                outcome => outcome.map(|()| (Status::Ok, None))?,
            };
        Ok(CheckReport {
            status,
            message,
            vertices: adjacency.size(),
            degree: adjacency.common_degree(),
            merged_directions,
            epsilon,
            findings,
        })
    };
    Ok(Each::of(file.read()?, run, check)?.without_seed())
}

impl Findings {
    fn measure(
        &mut self,
        graph: &Adjacency,
        names: &Names,
        tolerance: f64,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> Result<(), ExpanderError> {
        let spectrum = Spectrum::measure(graph, tolerance, observer)?;
        *self = Self {
            components: Some(spectrum.components()),
            bipartite: Some(spectrum.is_bipartite()),
            lambda2: spectrum.second.map(|second| second.value),
            lambda2_residual: spectrum.second.map(|second| second.residual),
            lambda_min: Some(spectrum.least.value),
            lambda_min_residual: Some(spectrum.least.residual),
            ramanujan: spectrum.is_ramanujan,
            mixing_time: spectrum.mixing_time(epsilon),
            lazy_mixing_time: spectrum.lazy_mixing_time(epsilon),
            ..Self::default()
        };
        let mut witness = None;
        if let Some(expansion) = Expansion::measure(graph, &spectrum, observer)? {
            (self.expansion, witness) = (Some(expansion.bounds), Some(expansion.witness));
        } else if let Some((cut, second)) =
            spectrum.sparse_cut(graph, observer)?.zip(spectrum.second)
        {
            let cheeger =
                ((1.0 - second.value - second.residual) / 2.0).clamp(0.0, cut.conductance);
            (self.conductance, witness) = (Some([cheeger, cut.conductance]), Some(cut.states));
        }
        self.witness = witness.map(|set| set.into_iter().map(|v| names.get(v).into()).collect());
        Ok(())
    }
}

impl Report for CheckReport {
    fn status(&self) -> Status {
        self.status
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vertices, epsilon, findings: found, .. } = self;
        self.message.iter().try_for_each(|message| writeln!(f, "unconverged: {message}"))?;
        write!(
            f,
            "graph      n = {vertices}, {}",
            self.degree.map_or("irregular".into(), |degree| format!("degree {degree}"))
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
            if let Some(([low, high], witness)) = bounds.zip(found.witness.as_ref()) {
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
