//! CPU seconds × mean squared error of ln V, against the best peer on each body.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use cpu_time::ProcessTime;
use mc_core::Accuracy;
use mc_volume::{Body, VolumeMethod};
use rapidmix_tests::{Known, Score, on_threads};

use super::{scaling, yardstick};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Runs on each body
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(2..))]
    seeds: u64,
    /// Also time volesti's e_coli polytope (`test/metabolic_full_dim/polytope_e_coli.ine`)
    #[arg(long, value_name = "FILE")]
    e_coli: Option<PathBuf>,
    #[command(flatten)]
    yardstick: yardstick::Yardstick,
    /// Time only the bodies whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

/// Bodies with d ≥ 49, and the figure of the best of volesti and `HighVolumes` on each.
fn large_bodies() -> [(Known, f64); 10] {
    let skinny = Known::cube(50).stretched(|j| if j == 0 { 50.0 } else { 0.5 });
    [
        (Known::cube(50), 3.3e-4),
        (Known::cube(100), 8.0e-3),
        (Known::cube(200), 2.5e-1),
        (Known::cube(100).rotated(1).named("rotated cube"), 2.0e-2),
        (skinny.rotated(2).named("rotated box 100 × 1 × … × 1"), 1.2e-3),
        (Known::simplex(50), 9.5e-4),
        (Known::simplex(100), 8.8e-3),
        (Known::simplex(25).times(Known::simplex(25)), 8.3e-4),
        (Known::birkhoff(8), 1.4e-3),
        (Known::birkhoff(10), 8.1e-3),
    ]
}

fn small_bodies() -> [(Known, f64); 3] {
    [(Known::cube(20), 1.4e-5), (Known::cross(10), 3.4e-5), (Known::birkhoff(5), 1.1e-5)]
}

const E_COLI_PEER: f64 = 3.3e-4;

/// Bodies that no peer was measured on, to show that the speed is not particular to the others.
fn other_bodies() -> [Known; 5] {
    let polygons = (4..28).map(Known::polygon).fold(Known::polygon(3), Known::times);
    let crosses = (0..9).map(|_| Known::cross(5)).fold(Known::cross(5), Known::times);
    [
        Known::zigzag(50),
        Known::zigzag(100),
        Known::birkhoff(8).pyramid(),
        polygons.named("product of 25 polygons"),
        crosses.named("product of 10 cross-polytopes"),
    ]
    .map(|known| known.skewed(1e3, 7).shifted(100.0))
}

struct Table<'a> {
    arguments: &'a Arguments,
    /// How much slower this machine is than the peers'.
    slowness: f64,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let yardstick = arguments.yardstick.seconds()?;
    let slowness = yardstick.map_or(1.0, |seconds| seconds / yardstick::REFERENCE_SECONDS);
    let table = Table { arguments, slowness };
    let skewed = large_bodies().map(|(known, peer)| (known.skewed(1e3, 3).shifted(100.0), peer));
    for (title, bodies) in [("Large bodies", large_bodies()), ("Their dense affine images", skewed)]
    {
        heading(title);
        let mut ratios = Vec::new();
        for (known, peer) in bodies {
            ratios.extend(table.known_row(&known, Some(peer))?);
        }
        if let Some(least) = ratios.iter().copied().reduce(f64::min) {
            let mean =
                (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            println!("\nGeometric mean {mean:.0}× (target 30×), least {least:.0}× (target 8×).");
        }
    }
    heading("Small bodies (target 2× on each)");
    for (known, peer) in small_bodies() {
        table.known_row(&known, Some(peer))?;
    }
    match &arguments.e_coli {
        Some(path) => {
            let body = mc_formats::read_model(path)?.body()?;
            table.row("e_coli, by variance", || body.clone(), None, Some(E_COLI_PEER))?;
        }
        None => println!("\ne_coli was left out: see --e-coli."),
    }
    heading("Other bodies");
    for known in other_bodies() {
        table.known_row(&known, None)?;
    }
    if table.wants("rotated cube 500") { scaling::run(yardstick) } else { Ok(()) }
}

fn heading(title: &str) {
    println!(
        "\n{title}\n\n| Body | d | CPU ms | RMS error | CPU s × MSE | Best peer | Ratio |\n|---|---|---|---|---|---|---|"
    );
}

impl Table<'_> {
    fn wants(&self, name: &str) -> bool {
        self.arguments.only.as_ref().is_none_or(|only| name.contains(only))
    }

    fn known_row(&self, known: &Known, peer: Option<f64>) -> Result<Option<f64>> {
        self.row(&known.name, || known.body(), Some(known.ln_volume), peer)
    }

    /// Prints a row, and returns the ratio to the peer.
    fn row(
        &self,
        name: &str,
        body: impl Fn() -> Body + Sync,
        ln_volume: Option<f64>,
        peer: Option<f64>,
    ) -> Result<Option<f64>> {
        if !self.wants(name) {
            return Ok(None);
        }
        let (accuracy, seeds) = (Accuracy::new(0.05, 0.95)?, self.arguments.seeds);
        let start = ProcessTime::now();
        let score = on_threads(1, || {
            Score::measure(&body, ln_volume.unwrap_or(0.0), VolumeMethod::Auto, accuracy, seeds)
        })?;
        let seconds = start.elapsed().as_secs_f64() / seeds as f64;
        let squared_error =
            ln_volume.map_or(score.errors.variance(), |_| score.mean_squared_error());
        let (figure, peer) = (seconds * squared_error, peer.map(|peer| peer * self.slowness));
        let versus = peer.map_or("|".into(), |peer| format!("{peer:.1e} | {:.0}×", peer / figure));
        let (d, milliseconds, error) = (body().variables(), 1e3 * seconds, squared_error.sqrt());
        println!("| {name} | {d} | {milliseconds:.1} | {error:.3} | {figure:.1e} | {versus} |");
        Ok(peer.map(|peer| peer / figure))
    }
}
