//! Expanders beside networkx and scipy, and the cost of a step on wide vertices.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};
use mc_amplify::BigUint;
use mc_core::{Run, stream};
use mc_expander::{
    Adjacency, Bits, Family, Modulus, RandomRegular, RegularGraph, Torus, second_eigenvalue,
    to_petgraph,
};
use rand::RngExt;

use super::environment::Environment;
use super::measure::{peak_megabytes, timed};

/// Prints the time and the megabytes to build the graph, and then the time for λ₂ and its value.
const MARGULIS: &str = r#"
import resource, time, networkx, numpy, scipy.sparse.linalg
start = time.process_time()
graph = networkx.margulis_gabber_galil_graph(1000)
seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
del graph
y, x = divmod(numpy.arange(10**6), 1000)
ends = [(x + 2 * y + i) % 1000 + 1000 * y for i in (0, 1)] + [x + 1000 * ((y + 2 * x + i) % 1000) for i in (0, 1)]
starts = numpy.tile(numpy.arange(10**6, dtype="int32"), 4)
half = scipy.sparse.csr_array((numpy.full(4 * 10**6, 1 / 8), (starts, numpy.concatenate(ends).astype("int32"))))
walk = half + half.T
start = time.process_time()
values = scipy.sparse.linalg.eigsh(walk, k=2, which="LA", tol=1e-6, return_eigenvectors=False)
print("figures", seconds, peak * 1024 / 1e6, time.process_time() - start, min(values))
"#;

/// Prints the mean time over some seeds.
const RANDOM: &str = r#"
import time, networkx
start = time.process_time()
for seed in range(3):
    networkx.random_regular_expander_graph(100_000, 4, seed=seed)
print("figures", (time.process_time() - start) / 3)
"#;

pub(super) fn run() -> Result<()> {
    let python = Environment::new(
        "networkx",
        Path::new("python3"),
        &["networkx", "scipy"],
        "networkx, scipy",
    )?;
    let graph = Torus::new(Family::Margulis, Modulus::new(1000)?);
    let (built, stored) = timed(|| to_petgraph(&graph));
    let (stored, megabytes) = (stored?, peak_megabytes().unwrap_or(0) as f64);
    let [peer_built, peer_megabytes, peer_solved, peer_value] = python.figures(MARGULIS, &[])?;

    println!("| Job | Ours | Peer | Its figure | Ratio | Target |\n|---|---|---|---|---|---|");
    let row = |job: &str, unit: &str, ours: f64, peer: &str, theirs: f64, target: &str| {
        println!(
            "| {job} | {ours:.2} {unit} | {peer} | {theirs:.1} {unit} | {:.1}× | {target} |",
            theirs / ours
        );
    };
    row("Margulis graph, n = 10⁶, into petgraph", "s", built, "networkx", peer_built, "100×");
    row("Peak memory for that", "MB", megabytes, "networkx", peer_megabytes, "10×");
    // ARPACK's tolerance is relative to the eigenvalue.
    let tolerance = 1e-6 * peer_value;
    let implicit = timed(|| second_eigenvalue(&graph, tolerance, &()));
    let explicit = timed(|| {
        second_eigenvalue(&Adjacency::new(&stored, |edge| *edge.weight())?, tolerance, &())
    });
    for (job, (seconds, found), target) in
        [("Its λ₂, with no matrix", implicit, "3×"), ("Its λ₂, from petgraph", explicit, "")]
    {
        ensure!((found?.value - peer_value).abs() < 1e-6, "scipy finds another eigenvalue");
        row(job, "s", seconds, "scipy eigsh", peer_solved, target);
    }
    const SEEDS: u64 = 20;
    let (seconds, drawn) = timed(|| {
        (0..SEEDS)
            .try_for_each(|seed| RandomRegular::new(100_000, 4, 0.0, &Run::new(seed)).map(drop))
    });
    drawn?;
    row(
        "Random 4-regular Ramanujan graph, n = 10⁵",
        "s",
        seconds / SEEDS as f64,
        "networkx",
        python.figures::<1>(RANDOM, &[])?[0],
        "20×",
    );
    wide_step()
}

fn wide_step() -> Result<()> {
    const REPEATS: usize = 10_000_000;
    let (graph, mut rng) = (Torus::new(Family::Margulis, Bits::new(2048)?), stream(0, 0));
    let (mut point, edges) = (graph.origin(), [(); 1 << 16].map(|()| rng.random_range(0..8_u8)));
    let (step, ()) = timed(|| {
        edges
            .iter()
            .cycle()
            .take(REPEATS)
            .for_each(|&edge| graph.step(black_box(&mut point), edge.into()))
    });
    let [half, whole] = [2048, 4096].map(|bits| {
        let term = (BigUint::from(1_u8) << (bits - 32)) / 3_u8;
        let mut sum = &term << 30;
        timed(|| (0..REPEATS).for_each(|_| *black_box(&mut sum) += &term)).0
    });
    let [step, half, whole] = [step, half, whole].map(|seconds| 1e9 * seconds / REPEATS as f64);
    println!(
        "\nA step on 4,096-bit vertices takes {step:.1} ns. An addition in num-bigint takes {whole:.1} ns on 4,096 bits, and {half:.1} ns on 2,048."
    );
    Ok(())
}
