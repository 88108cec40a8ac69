//! Colourings: exact counts beside ganak, estimates against importance sampling, and large graphs.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use mc_colorings::{CountMethod, Problem, SampleOptions, Sampler};
use mc_core::{Accuracy, Run};
use rapidmix_tests::{Graph, coloring_suite, count_by, exact_count, score_estimates};

use super::environment::Environment;
use super::measure::{peak_megabytes, timed};
use super::yardstick::{REFERENCE_SECONDS, Yardstick};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    yardstick: Yardstick,
    /// Also measure coverage on this file, such as DIMACS's jean.col:10
    #[arg(long, value_name = "FILE:K")]
    graph: Vec<String>,
    /// Leave ganak out
    #[arg(long)]
    no_ganak: bool,
    /// Runs on each graph
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(2..))]
    seeds: u64,
}

/// Counts in the direct encoding, and prints the CPU time and the count modulo a prime.
const GANAK: &str = r#"
import itertools, sys, time, pyganak
n, k, *ends = map(int, open(sys.argv[1]).read().split())
start, counter = time.process_time(), pyganak.Counter()
for v in range(n):
    colors = range(v * k + 1, v * k + k + 1)
    counter.add_clauses([list(colors)] + [[-a, -b] for a, b in itertools.combinations(colors, 2)])
for u, v in zip(ends[::2], ends[1::2]):
    counter.add_clauses([[-(u * k + c), -(v * k + c)] for c in range(1, k + 1)])
count = counter.count()
print("figures", time.process_time() - start, count % 1000003)
"#;

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let yardstick = arguments.yardstick.seconds()?.unwrap_or(REFERENCE_SECONDS);
    large_graphs(yardstick)?;
    estimates(yardstick / REFERENCE_SECONDS, arguments.seeds)?;
    coverage(arguments)?;
    if arguments.no_ganak { Ok(()) } else { beside_ganak() }
}

fn large_graphs(yardstick: f64) -> Result<()> {
    println!("| Job, k = 9 | CPU s | Yardsticks | Target |\n|---|---|---|---|");
    let row = |job: &str, seconds: f64, target: &str| {
        println!("| {job} | {seconds:.2} | {:.3} | {target} |", seconds / yardstick)
    };
    let million = Graph::random_regular(1_000_000, 4, 1);
    let (seconds, draw) = timed(|| {
        let sampler = Sampler::new(million.with_colors(9), SampleOptions::default(), &Run::new(1))?;
        sampler.draws(1, &Run::new(1)).map(|_| sampler.guarantee())
    });
    row(
        &format!(
            "One {} sample, 4-regular, n = 10⁶; peak {} MB",
            draw?,
            peak_megabytes().unwrap_or(0)
        ),
        seconds,
        "4; 300 MB",
    );
    row("grid10x10, exactly", timed(|| exact_count(&Graph::grid(10).with_colors(9))).0, "0.33");
    for (graph, error) in [(Graph::grid(100), 0.01), (Graph::random_regular(10_000, 4, 1), 0.05)] {
        let (seconds, found) = timed(|| {
            count_by(
                CountMethod::Auto,
                &graph.with_colors(9),
                Accuracy::new(error, 0.95).unwrap_or_default(),
                1,
            )
        });
        found?;
        row(&format!("{}, to ±{}%", graph.name, 100.0 * error), seconds, "4");
    }
    Ok(())
}

fn estimates(slowness: f64, seeds: u64) -> Result<()> {
    println!(
        "\n| Graph | k | CPU ms | RMS error | CPU s × MSE | Importance sampling | Ratio | Target |\n|---|---|---|---|---|---|---|---|"
    );
    let accuracy = Accuracy::new(0.01, 0.95)?;
    for (graph, k, peer, target) in [
        (Graph::random_regular(1000, 4, 1), 9, 1.9e-4, 30),
        (Graph::random_regular(200, 4, 1), 9, 2.2e-6, 5),
        (Graph::grid(10), 3, 4.3e-4, 5),
    ] {
        // Where there is no exact count, the error of this reference adds 1% to the MSE.
        let reference = count_by(
            CountMethod::Auto,
            &graph.with_colors(k),
            Accuracy::new(0.001, 0.95)?,
            u64::MAX,
        )?;
        let ln_count = reference.estimate().context("no colouring")?.ln_value;
        let (seconds, score) =
            timed(|| score_estimates(&graph.with_colors(k), ln_count, accuracy, 0..seeds));
        ensure!(score.errors.count() == seeds, "some run did not converge");
        let (seconds, mse, peer) =
            (seconds / seeds as f64, score.mean_squared_error(), peer * slowness);
        println!(
            "| {} | {k} | {:.1} | {:.4} | {:.1e} | {peer:.1e} | {:.0}× | {target}× |",
            graph.name,
            1e3 * seconds,
            mse.sqrt(),
            seconds * mse,
            peer / (seconds * mse)
        );
    }
    Ok(())
}

fn coverage(Arguments { graph: files, seeds, .. }: &Arguments) -> Result<()> {
    let mut suite: Vec<(String, Problem)> = coloring_suite()
        .into_iter()
        .map(|(graph, k)| (graph.name.clone(), graph.with_colors(k)))
        .collect();
    for file in files {
        let (path, k) = file.rsplit_once(':').context("expected FILE:K")?;
        let name = Path::new(path).file_stem().unwrap_or_default().display().to_string();
        suite.push((
            name,
            Problem::new(&mc_formats::read_graphs(path.as_ref(), None)?[0].graph, k.parse()?)?,
        ));
    }
    println!(
        "\n| Graph | k | Δ | Interval holds at 0.1 | At 0.02 | Unconverged |\n|---|---|---|---|---|---|"
    );
    let (accuracies, mut covered) = ([Accuracy::default(), Accuracy::new(0.02, 0.95)?], [0.0; 2]);
    for (name, problem) in &suite {
        let truth = count_by(CountMethod::Exact, problem, Accuracy::default(), 0)?
            .estimate()
            .context("no colouring")?;
        let scores = [0, 1].map(|i| {
            score_estimates(
                problem,
                truth.ln_value,
                accuracies[i],
                (0..*seeds).map(|seed| 2 * seed + i as u64),
            )
        });
        let holds = scores.map(|score| 100.0 * score.covered as f64 / *seeds as f64);
        let unconverged: u64 = scores.iter().map(|score| seeds - score.errors.count()).sum();
        println!(
            "| {name} | {} | {} | {:.1}% | {:.1}% | {unconverged} |",
            problem.colors(),
            problem.max_degree(),
            holds[0],
            holds[1]
        );
        covered = [0, 1].map(|i| covered[i] + holds[i] / suite.len() as f64);
    }
    println!("| **all** | | | **{:.1}%** | **{:.1}%** | |", covered[0], covered[1]);
    Ok(())
}

fn beside_ganak() -> Result<()> {
    let python = Environment::new("ganak", Path::new("python3"), &["pyganak"], "pyganak")?;
    println!("\n| Graph | k | CPU ms | ganak, CPU s | Ratio |\n|---|---|---|---|---|");
    let regular = |n, degree| Graph::random_regular(n, degree, 1);
    for (graph, k) in [
        (Graph::grid(5), 9),
        (Graph::grid(7), 4),
        (Graph::grid(8), 3),
        (Graph::grid(10), 3),
        (Graph::mycielski(4), 4),
        (Graph::mycielski(4), 5),
        (Graph::queen(5), 6),
        (regular(30, 3), 5),
        (regular(60, 3), 3),
        (regular(60, 3), 4),
        (regular(30, 4), 4),
        (regular(50, 4), 3),
        (regular(60, 4), 3),
    ] {
        let mut text = format!("{} {k}", graph.vertices);
        graph.edges.iter().try_for_each(|(u, v)| write!(text, " {u} {v}"))?;
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        let [peer, residue] = python.figures(GANAK, &[file.path()])?;
        let (seconds, count) = timed(|| [(); 5].map(|()| exact_count(&graph.with_colors(k))));
        ensure!(
            &count[0] % 1_000_003_u32 == (residue as u32).into(),
            "ganak disagrees on {}",
            graph.name
        );
        println!(
            "| {} | {k} | {:.1} | {peer:.1} | {:.0}× |",
            graph.name,
            200.0 * seconds,
            5.0 * peer / seconds
        );
    }
    Ok(())
}
