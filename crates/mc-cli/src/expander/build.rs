//! `rapidmix expander build`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use mc_core::Run;
use mc_core::outcome::{Ending, Status};
use mc_expander::{
    Bound, Family, Lazy, Lps, Modulus, Numbered, Power, RandomRegular, RegularGraph, Torus,
};
use mc_formats::expander::{expect_readable, write_market};
use serde::Serialize;

use crate::output::{expect_extension, expect_writable, stream_whole};
use crate::report::{Findings, Report};

#[derive(Args)]
#[command(subcommand_value_name = "FAMILY", subcommand_help_heading = "Families")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    family: FamilyName,
    /// The file to write, or - for standard output
    #[arg(long, global = true, value_name = "GRAPH.mtx")]
    out: Option<PathBuf>,
    /// Join the ends of each walk of this length
    #[arg(long, global = true, value_name = "T", default_value_t = 1)]
    power: u32,
    /// Then double the degree with loops, so that the walk rests half of the time
    #[arg(long, global = true)]
    lazy: bool,
}

#[derive(Subcommand)]
enum FamilyName {
    /// Margulis–Gabber–Galil: degree 8, on m² vertices
    #[command(visible_alias = "mgg8")]
    Margulis(Side),
    /// Gabber–Galil: bipartite of degree 5, on 2m² vertices
    Gg5(Side),
    /// Gabber–Galil: bipartite of degree 7, on 2m² vertices
    Gg7(Side),
    /// Lubotzky–Phillips–Sarnak: Ramanujan of degree p + 1, on about q³/2 or q³ vertices
    Lps {
        /// An odd prime
        #[arg(short, long)]
        p: u64,
        /// Another, above 2√p
        #[arg(short, long)]
        q: u64,
    },
    /// A random simple regular graph, drawn until it is Ramanujan
    Random {
        /// The number of vertices
        #[arg(short = 'n', long)]
        vertices: usize,
        /// The degree
        #[arg(short, long)]
        degree: usize,
        /// How far the eigenvalues of the walk may pass 2√(d − 1)/d
        #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
        slack: f64,
    },
}

#[derive(Args)]
struct Side {
    /// The side of the torus
    #[arg(short, long)]
    m: u64,
}

#[derive(Default, Serialize)]
pub(crate) struct BuildFindings {
    vertices: Option<usize>,
    degree: Option<u64>,
    proved_bound: Option<Bound>,
    written: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, run: &Run) -> Result<Report<BuildFindings>> {
    let out = arguments.out.as_deref().context("give the file to write, as --out GRAPH.mtx")?;
    expect_extension("--out", out, &["mtx"])?;
    expect_writable(out, None)?;
    let torus = |family, name: &str, &Side { m }: &Side| {
        arguments.write(Torus::new(family, Modulus::new(m)?), &format!("{name}, m = {m}"), out)
    };
    match arguments.family {
        FamilyName::Margulis(ref side) => torus(Family::Margulis, "Margulis-Gabber-Galil", side),
        FamilyName::Gg5(ref side) => torus(Family::GabberGalil5, "Gabber-Galil of degree 5", side),
        FamilyName::Gg7(ref side) => torus(Family::GabberGalil7, "Gabber-Galil of degree 7", side),
        FamilyName::Lps { p, q } => arguments.write(
            Lps::new(p, q)?,
            &format!("Lubotzky-Phillips-Sarnak, p = {p}, q = {q}"),
            out,
        ),
        FamilyName::Random { vertices, degree, slack } => {
            expect_readable(vertices, degree as u64)?;
            let report = match Ending::of(RandomRegular::new(vertices, degree, slack, run))? {
                (_, Some(graph)) => {
                    arguments.write(graph, &format!("Random regular, seed {}", run.seed), out)?
                }
                (ending, None) => Report::new(ending, BuildFindings::default()),
            };
            Ok(report.with_seed(run.seed))
        }
    }
}

impl Arguments {
    fn write(&self, graph: impl Numbered, name: &str, out: &Path) -> Result<Report<BuildFindings>> {
        let power = Power::new(graph, self.power)?;
        let graph = if self.lazy { Lazy::half(power)? } else { Lazy::new(power, 0)? };
        expect_readable(graph.vertices(), graph.degree())?;
        let comment =
            format!("{name}; power {}{}", self.power, if self.lazy { "; lazy" } else { "" });
        stream_whole(out, |output| Ok(write_market(&graph, &comment, output)?))?;
        let findings = BuildFindings {
            vertices: Some(graph.vertices()),
            degree: Some(graph.degree()),
            proved_bound: graph.bound(),
            written: vec![out.display().to_string()],
        };
        Ok(Report::new(Ending::ok(), findings))
    }
}

impl Findings for BuildFindings {
    fn write(&self, f: &mut fmt::Formatter<'_>, _: Status) -> fmt::Result {
        if let Some((vertices, degree)) = self.vertices.zip(self.degree) {
            writeln!(f, "graph      {vertices} vertices of degree {degree}")?;
            if let Some(Bound { second, least }) = self.proved_bound {
                let [second, least] =
                    [(second * 1e7).ceil(), (least * 1e7).floor()].map(|end| end / 1e7);
                writeln!(f, "spectrum   1, and the rest from {least} to {second} (proved)")?;
                if second >= 1.0 {
                    writeln!(f, "note       an even power of a bipartite graph is not connected")?;
                }
            }
        }
        self.written.iter().try_for_each(|path| writeln!(f, "written    {path}"))
    }
}
