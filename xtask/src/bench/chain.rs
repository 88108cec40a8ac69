//! Finite chains beside their peers, on the same matrices and one thread.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use cpu_time::ProcessTime;
use mc_core::distance::Distance;
use mc_core::finite::FiniteChain;
use mc_core::stream;
use nalgebra::DMatrix;
use rand::RngExt;
use rapidmix_tests::on_threads;
use tempfile::NamedTempFile;

use super::environment::Environment;
use super::measure::peak_megabytes;

const PACKAGES: [&str; 4] = ["quantecon==0.11.*", "deeptime==0.5.*", "PyDTMC==8.7.*", "scipy"];
const TOLERANCE: f64 = 1e-6;

/// Loads the file as `data`. `report` prints a job's least CPU time and its answer.
const PRELUDE: &str = "
import sys, time, numpy
data = numpy.fromfile(sys.argv[1])
def square():
    return data.reshape(round(len(data) ** 0.5), -1).T.copy()
def report(job, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        answer = job()
        times.append(time.process_time() - start)
    print('figures', min(times), answer)
";
const QUANTECON: &str = "
import quantecon
p = square()
report(lambda: quantecon.MarkovChain(p).stationary_distributions[0][0], 3)";
const DEEPTIME: &str = "
from deeptime.markov.tools.analysis import stationary_distribution
p = square()
report(lambda: stationary_distribution(p)[0], 3)";
const PYDTMC: &str = "
import pydtmc
p = square()
report(lambda: pydtmc.MarkovChain(p).mixing_time(), 2)";
const EIGSH: &str = "
import scipy.sparse as sparse
from scipy.sparse.linalg import eigsh
i, j, weight = data.reshape(-1, 3).T
w = sparse.csr_matrix((weight, (i.astype(int), j.astype(int))))
def gap():
    scale = sparse.diags(numpy.asarray(w.sum(axis=1)).ravel() ** -0.5)
    lazy = ((scale @ w @ scale + sparse.identity(w.shape[0])) / 2).tocsr()
    return 1 - eigsh(lazy, k=2, which='LA', tol=1e-6, return_eigenvectors=False).min()
report(gap, 1)";

#[derive(Args)]
pub(crate) struct Arguments {
    /// The Python to install the peers with
    #[arg(long, default_value = "python3")]
    python: PathBuf,
}

struct Table(Environment);

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let table = Table(Environment::new(
        "peers",
        &arguments.python,
        &PACKAGES,
        "quantecon, deeptime, pydtmc",
    )?);
    println!("| Job | CPU s | Peer | Its CPU s | Ratio | Target |\n|---|---|---|---|---|---|");

    let stationary =
        |matrix: &DMatrix<f64>| time(3, || Ok(FiniteChain::new(matrix)?.stationary(&())?[0]));
    for (job, leak, targets) in [
        ("Stationary law, n = 2,000", 1.0, ["10×", "2×"]),
        ("The same, nearly split in two", 1e-3, ["", ""]),
    ] {
        let matrix = random_chain(2000, leak);
        let (ours, file) = (stationary(&matrix)?, save(matrix.iter().copied())?);
        table.row(job, ours, ("quantecon", QUANTECON), file.path(), Some(1e-9), targets[0])?;
        table.row(job, ours, ("deeptime", DEEPTIME), file.path(), Some(1e-9), targets[1])?;
    }

    let matrix = random_chain(1000, 1.0);
    let mixing_time = || {
        FiniteChain::new(&matrix)?
            .mixing_time(Distance::TotalVariation, 0.25, &())?
            .context("it never mixes")
    };
    let ours = time(3, || Ok(mixing_time()? as f64))?;
    // PyDTMC starts from the uniform law, not from the worst state, so the answers differ.
    table.row(
        "Mixing time, n = 1,000",
        ours,
        ("PyDTMC", PYDTMC),
        save(matrix.iter().copied())?.path(),
        None,
        "10×",
    )?;

    let (side, entries) = (1000, margulis(1000));
    let ours = time(1, || {
        let lazy = FiniteChain::from_weights(side * side, &entries)?.lazy();
        Ok(lazy.spectral_gap(TOLERANCE, &())?.value)
    })?;
    let peak = peak_megabytes();
    let file = save(entries.iter().flat_map(|&(i, j, weight)| [i as f64, j as f64, weight]))?;
    table.row(
        "Spectral gap, 10⁶ states",
        ours,
        ("scipy eigsh", EIGSH),
        file.path(),
        Some(TOLERANCE / ours.1),
        "2×",
    )?;
    if let Some(megabytes) = peak {
        println!("\nPeak memory, with the input: {megabytes} MB (target: under 1,000).");
    }
    Ok(())
}

impl Table {
    /// Times a peer, and checks that its answer is ours to within a relative `agreement`.
    fn row(
        &self,
        job: &str,
        (seconds, answer): (f64, f64),
        (peer, script): (&str, &str),
        file: &Path,
        agreement: Option<f64>,
        target: &str,
    ) -> Result<()> {
        let [their_seconds, their_answer] = self.0.figures(&[PRELUDE, script].concat(), &[file])?;
        let agrees =
            agreement.is_none_or(|agreement| (their_answer / answer - 1.0).abs() < agreement);
        ensure!(agrees, "{peer} answers {their_answer}, and we {answer}");
        println!(
            "| {job} | {seconds:.3} | {peer} | {their_seconds:.3} | {:.1}× | {target} |",
            their_seconds / seconds
        );
        Ok(())
    }
}

/// The least CPU time of some runs, and the answer.
pub(super) fn time(runs: usize, job: impl Fn() -> Result<f64> + Sync) -> Result<(f64, f64)> {
    let once = |least: (f64, f64), _| {
        let start = ProcessTime::now();
        let answer = job()?;
        Ok((least.0.min(start.elapsed().as_secs_f64()), answer))
    };
    on_threads(1, || (0..runs).try_fold((f64::INFINITY, 0.0), once))
}

/// Uniform entries, times `leak` between the two halves, with rows normalised.
fn random_chain(n: usize, leak: f64) -> DMatrix<f64> {
    let mut rng = stream(1, 0);
    let mut matrix = DMatrix::from_fn(n, n, |i, j| {
        rng.random::<f64>() * if 2 * i / n == 2 * j / n { 1.0 } else { leak }
    });
    matrix.row_iter_mut().for_each(|mut row| row /= row.sum());
    matrix
}

/// The Margulis–Gabber–Galil graph with uniform weights, each edge in both directions.
fn margulis(side: usize) -> Vec<(usize, usize, f64)> {
    let (mut rng, mut entries) = (stream(1, 1), Vec::with_capacity(8 * side * side));
    for from in 0..side * side {
        let (x, y) = (from / side, from % side);
        for (x, y) in [(x + 2 * y, y), (x + 2 * y + 1, y), (x, y + 2 * x), (x, y + 2 * x + 1)] {
            let (to, weight) = (x % side * side + y % side, rng.random());
            entries.extend([(from, to, weight), (to, from, weight)]);
        }
    }
    entries
}

fn save(values: impl Iterator<Item = f64>) -> Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    std::fs::write(&file, values.flat_map(f64::to_ne_bytes).collect::<Vec<u8>>())?;
    Ok(file)
}
