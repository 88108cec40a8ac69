//! Effective draws per CPU second beside hopsy, a genome-scale model from its file, and volumes by vertices.

use std::f64::consts::LN_2;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use mc_core::{Accuracy, Run};
use mc_volume::sample::{Sampler, Target};
use mc_volume::{Body, VolumeMethod};

use rapidmix_tests::{Known, Score, cross_vertices};
use statrs::function::factorial::ln_factorial;

use super::environment::Environment;
use super::measure::{peak_megabytes, timed};
use super::yardstick::{REFERENCE_SECONDS, Yardstick};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    yardstick: Yardstick,
    /// Leave hopsy out, which takes some minutes
    #[arg(long)]
    no_hopsy: bool,
}

/// Prints the least bulk ESS per CPU second of the best of three walks, on a rounded body.
const HOPSY: &str = r#"
import sys, time, arviz, cobra, hopsy, numpy
from PolyRound.api import PolyRoundApi
from PolyRound.static_classes.parse_sbml_stoichiometry import StoichiometryParser
if sys.argv[1].endswith(".gz"):
    polytope = StoichiometryParser.extract_polytope(cobra.io.read_sbml_model(sys.argv[1]))
    polytope = PolyRoundApi.simplify_transform_and_round(polytope)
    problem = hopsy.Problem(polytope.A.values, polytope.b.values)
else:
    rows = numpy.loadtxt(sys.argv[1])
    problem = hopsy.round(hopsy.Problem(rows[:, :-1], rows[:, -1]))
d, best = problem.A.shape[1], 0
walks = [(hopsy.UniformCoordinateHitAndRunProposal, d * d // 6), (hopsy.UniformHitAndRunProposal, d * d // 6), (hopsy.BilliardWalkProposal, 1)]
for walk, thinning in walks[:: 2 if d > 500 else 1]:
    chains = [hopsy.MarkovChain(problem, walk, numpy.zeros(d)) for _ in range(4)]
    for chain in chains:
        if thinning == 1:
            chain.proposal.stepsize = d**0.5
    rngs, start = [hopsy.RandomNumberGenerator(seed) for seed in range(4)], time.process_time()
    _, draws = hopsy.sample(chains, rngs, n_samples=150 if d > 500 else 1000, thinning=thinning)
    seconds = time.process_time() - start
    best = max(best, float(arviz.ess(arviz.convert_to_dataset(draws)).x.min()) / seconds)
print("figures", best)
"#;

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let python = Environment::new(
        "hopsy",
        Path::new("python3"),
        &["hopsy", "cobra", "arviz<1"],
        "hopsy, cobra, arviz",
    )?;
    let models = PathBuf::from(python.text("import cobra; print(cobra.__path__[0])", &[])?.trim())
        .join("data");
    let [core, genome] = ["textbook.xml.gz", "iJO1366.xml.gz"].map(|name| models.join(name));
    let yardstick = arguments.yardstick.seconds()?.unwrap_or(REFERENCE_SECONDS);
    let (slowness, read) = (yardstick / REFERENCE_SECONDS, |path: &Path| {
        anyhow::Ok(mc_formats::read_model(path)?.body()?)
    });

    let (seconds, draws) = timed(|| {
        anyhow::Ok(
            Sampler::new(&read(&genome)?, &Target::uniform(), 4, &Run::new(1))?
                .until(1000.0, &Run::new(1))?
                .length(),
        )
    });
    println!(
        "iJO1366, from the file to 1,000 effective draws of every flux: {seconds:.1} s, {:.2} yardsticks (target: 6), {} draws, peak {} MB (target: 1,000).\n",
        seconds / yardstick,
        4 * draws?,
        peak_megabytes().unwrap_or(0)
    );

    println!(
        "| Body | d | Least bulk ESS/s | Least tail ESS/s | With diagnostics | volesti | Ratio | hopsy | Ratio |\n|---|---|---|---|---|---|---|---|---|"
    );
    let [(cube, cube_file), (simplex, simplex_file)] = [Known::cube(100), Known::simplex(100)]
        .map(|known| (known.rotated(1), tempfile::NamedTempFile::new()));
    let (cube_file, simplex_file) = (save(&cube, cube_file?)?, save(&simplex, simplex_file?)?);
    for (name, body, file, each, peer) in [
        ("rotated cube", cube.body(), cube_file.path(), 10_000, 7800.0),
        ("rotated simplex", simplex.body(), simplex_file.path(), 10_000, 3700.0),
        ("e_coli_core", read(&core)?, &core, 20_000, 35_000.0),
        ("iJO1366", read(&genome)?, &genome, 4000, 84.0),
    ] {
        let mut sampler = Sampler::new(&body, &Target::uniform(), 4, &Run::new(2))?;
        let (walking, samples) = timed(|| sampler.draws(each, &Run::new(2)));
        let (diagnosing, worst) = timed(|| samples.map(|samples| samples.convergence()));
        let worst = worst?.context("no variable varies")?;
        let (ours, peer) = (worst.ess_bulk / walking, peer / slowness);
        let hopsy =
            if arguments.no_hopsy { f64::NAN } else { python.figures::<1>(HOPSY, &[file])?[0] };
        println!(
            "| {name} | {} | {ours:.0} | {:.0} | {:.0} | {peer:.0} | {:.1}× | {hopsy:.0} | {:.0}× |",
            sampler.dimension(),
            worst.ess_tail / walking,
            worst.ess_bulk / (walking + diagnosing),
            ours / peer,
            ours / hopsy
        );
    }
    by_vertices(slowness)
}

fn save(known: &Known, file: tempfile::NamedTempFile) -> Result<tempfile::NamedTempFile> {
    let mut text = String::new();
    for (row, bound) in known.a.row_iter().zip(&known.b) {
        row.iter().try_for_each(|entry| write!(text, "{entry} "))?;
        writeln!(text, "{bound}")?;
    }
    std::fs::write(&file, text)?;
    Ok(file)
}

fn by_vertices(slowness: f64) -> Result<()> {
    const SEEDS: u64 = 50;
    println!(
        "\n| Body | d | CPU ms | RMS error | Interval holds | CPU s × MSE | volesti | Ratio |\n|---|---|---|---|---|---|---|---|"
    );
    for (d, peer) in [(20, 6.8e-3), (40, 6.4e-2)] {
        let vertices = cross_vertices(d);
        let (ln_volume, accuracy) =
            (d as f64 * LN_2 - ln_factorial(d as u64), Accuracy::new(0.05, 0.95)?);
        let hull = || Body::convex_hull(&vertices).expect("the vertices are finite");
        let (seconds, score) =
            timed(|| Score::measure(hull, ln_volume, VolumeMethod::Auto, accuracy, SEEDS));
        let (seconds, score, peer) = (seconds / SEEDS as f64, score?, peer * slowness);
        let figure = seconds * score.mean_squared_error();
        println!(
            "| cross-polytope | {d} | {:.0} | {:.3} | {}% | {figure:.1e} | {peer:.1e} | {:.0}× |",
            1e3 * seconds,
            score.mean_squared_error().sqrt(),
            100 * score.covered / SEEDS,
            peer / figure
        );
    }
    Ok(())
}
