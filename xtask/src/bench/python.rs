//! Each Python call beside the same call in Rust.
//!
//! Both start from what their users hold, run on one thread, and must give the same digits.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use mc_amplify::algorithms::is_prime;
use mc_amplify::{BigUint, BitSource, Goal, Probability};
use mc_colorings::{CountOptions, Problem, SampleOptions};
use mc_core::finite::FiniteChain;
use mc_core::{Accuracy, Run};
use mc_expander::{Family, Modulus, Survey, Torus};
use mc_volume::sample::{Sampler, Target};
use mc_volume::{Polytope, VolumeMethod, volume};
use nalgebra::{DMatrix, DVector};
use petgraph::graph::UnGraph;
use rapidmix_tests::on_threads;

use super::environment::Environment;

const MAX_OVERHEAD: f64 = 100e-6;
const MAX_RATIO: f64 = 1.1;
const MAX_IMPORT: f64 = 0.05;
/// Each side is timed this many times in turn, for at least so long, and its best time counts.
const TURNS: usize = 7;
const SECONDS: f64 = 0.5;

const PRELUDE: &str = "
import time, networkx as nx, numpy as np, rapidmix as rm
one = dict(threads=1)
same = dict(seed=1, **one)
def scrambled(m, n):
    i, j = np.ogrid[1:m + 1, 1:n + 1]
    return (i * i * j * 7919 + i * j * j * 104729 + j * j * j) % 1000003 / 2**20
def simplex(d):
    return np.vstack([-np.eye(d), np.ones(d)]), np.r_[np.zeros(d), 1]
def grid(side):
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
";

fn scrambled(m: usize, n: usize) -> DMatrix<f64> {
    let entry =
        |i: usize, j: usize| (i * i * j * 7919 + i * j * j * 104_729 + j * j * j) % 1_000_003;
    DMatrix::from_fn(m, n, |i, j| entry(i + 1, j + 1) as f64 / f64::from(1 << 20))
}

fn simplex(d: usize) -> (DMatrix<f64>, DVector<f64>) {
    let a = DMatrix::from_fn(d + 1, d, |i, j| if i == d { 1.0 } else { -f64::from(i == j) });
    (a, DVector::from_fn(d + 1, |i, _| f64::from(i == d)))
}

fn grid(side: u32) -> UnGraph<(), ()> {
    let across = (0..side * side).filter(|v| v % side > 0).map(|v| (v - 1, v));
    UnGraph::from_edges(across.chain((side..side * side).map(|v| (v - side, v))))
}

/// An environment with the package as it now stands.
fn environment() -> Result<Environment> {
    let packages = ["cobra", "networkx", "numpy", "scipy"];
    let python =
        Environment::new("python-bench", Path::new("python3"), &packages, &packages.join(", "))?;
    python.reinstall(&crate::checkout::workspace()?.join("crates/mc-python"))?;
    Ok(python)
}

pub(super) fn sweep() -> Result<()> {
    print!("{}", environment()?.text(include_str!("sweep.py"), &[])?);
    Ok(())
}

pub(super) fn run() -> Result<()> {
    let python = environment()?;
    let script = "import time, numpy\nstart = time.perf_counter()\nimport rapidmix\nprint('figures', time.perf_counter() - start)";
    let imports =
        (0..9).map(|_| Ok(python.figures::<1>(script, &[])?[0])).collect::<Result<Vec<_>>>()?;
    let import = imports.into_iter().fold(f64::INFINITY, f64::min);
    println!("import adds {:.1} ms to numpy's (target {} ms)\n", 1e3 * import, 1e3 * MAX_IMPORT);
    println!("{:<40} {:>11} {:>11}  Python against Rust", "call", "Rust ms", "Python ms");

    let (bench, run) = (Bench(python), || Run::new(1));
    let tall = (scrambled(100_000, 20).add_scalar(-0.5), DVector::repeat(100_000, 1.0));
    for (name, made, (a, b)) in [
        ("triangle", "simplex(2)", simplex(2)),
        ("simplex, d = 200", "simplex(200)", simplex(200)),
        ("100,000 rows, d = 20", "scrambled(100000, 20) - 0.5, np.ones(100000)", tall),
    ] {
        bench.compare(
            &format!("volume, {name}"),
            made,
            "rm.volume(*x, **same).ln_volume",
            || {
                let body = Polytope::new(&a, &b)?.into();
                Ok(volume(&body, VolumeMethod::Auto, Accuracy::default(), &run())?
                    .estimate
                    .ln_value)
            },
        )?;
    }
    for (d, each) in [(2, 25), (100, 25_000)] {
        let (a, b) = simplex(d);
        let call = format!("rm.sample(*x, draws={}, **same).draws[-1, -1, -1]", 4 * each);
        bench.compare(
            &format!("sample, d = {d}, {} draws", 4 * each),
            &format!("simplex({d})"),
            &call,
            || {
                let body = Polytope::new(&a, &b)?.into();
                let samples =
                    Sampler::new(&body, &Target::uniform(), 4, &run())?.draws(each, &run())?;
                let mut draws = vec![0.0; 4 * each * d];
                draws
                    .chunks_mut(each * d)
                    .enumerate()
                    .try_for_each(|(chain, part)| samples.copy_chain(chain, part, &()))?;
                samples.summaries();
                Ok(draws[draws.len() - 1])
            },
        )?;
    }
    for side in [2, 100] {
        let (graph, made) = (grid(side), format!("grid({side})"));
        bench.compare(
            &format!("count_colorings, grid of side {side}"),
            &made,
            "rm.count_colorings(x, 9, **same).ln_count",
            || {
                let count = mc_colorings::count(
                    &Problem::new(&graph, 9)?,
                    CountOptions::default(),
                    &run(),
                )?;
                Ok(count.estimate().map_or(f64::NAN, |estimate| estimate.ln_value))
            },
        )?;
    }
    for side in [2, 500] {
        let (graph, made) = (grid(side), format!("grid({side})"));
        bench.compare(
            &format!("sample_colorings, grid of side {side}"),
            &made,
            "rm.sample_colorings(x, 9, **same).draws.sum()",
            || {
                let sampler = mc_colorings::Sampler::new(
                    Problem::new(&graph, 9)?,
                    SampleOptions::default(),
                    &run(),
                )?;
                Ok(sampler.draws(1, &run())?[0].iter().sum::<u32>().into())
            },
        )?;
    }
    for n in [2, 2000] {
        let mut matrix = scrambled(n, n);
        matrix.row_iter_mut().for_each(|mut row| row /= row.sum());
        let made = format!("(m := scrambled({n}, {n})) / m.sum(axis=1, keepdims=True)");
        bench.compare(
            &format!("stationary law, {n} states"),
            &made,
            "rm.FiniteChain(x, **one).stationary()[0]",
            || Ok(FiniteChain::new(&matrix)?.stationary(&())?[0]),
        )?;
    }
    for m in [2, 400] {
        let call = "rm.expander.check(rm.expander.margulis(x), **one).lambda2";
        bench.compare(&format!("expander.check, m = {m}"), &m.to_string(), call, || {
            let (survey, ending) =
                Survey::measure(&Torus::new(Family::Margulis, Modulus::new(m)?), 1e-8, 0.01, &());
            Ok(ending.map(|()| survey.lambda2.unwrap_or(f64::NAN))?)
        })?;
    }
    for exponent in [7, 2203] {
        let number = (BigUint::from(1_u8) << exponent) - 1_u8;
        bench.compare(
            &format!("is_prime, {exponent} bits"),
            &format!("2**{exponent} - 1"),
            "rm.is_prime(x, **same).bits",
            || {
                let (target, mut bits) = (
                    Probability::power_of_two(-128.0)?,
                    BitSource::from_rng(run().warm_up_stream()),
                );
                Ok(is_prime(&number, target, Goal::FewestBits, &mut bits, &())?.bits as f64)
            },
        )?;
    }
    Ok(())
}

struct Bench(Environment);

impl Bench {
    /// `made` gives the input `x`, untimed, and `call` the answer.
    fn compare(
        &self,
        name: &str,
        made: &str,
        call: &str,
        job: impl Fn() -> Result<f64> + Sync,
    ) -> Result<()> {
        let script = format!(
            "{PRELUDE}x, times = ({made}), []
while sum(times) < {SECONDS}:
    start = time.perf_counter()
    answer = {call}
    times.append(time.perf_counter() - start)
print('figures', min(times), answer)"
        );
        let (mut rust, mut python) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..TURNS {
            let [seconds, answer] = self.0.figures(&script, &[])?;
            python = python.min(seconds);
            on_threads(1, || {
                let turn = Instant::now();
                while turn.elapsed().as_secs_f64() < SECONDS {
                    let start = Instant::now();
                    let own = job()?;
                    rust = rust.min(start.elapsed().as_secs_f64());
                    ensure!(own == answer, "{name}: Rust gives {own}, but Python {answer}");
                }
                Ok(())
            })?;
        }
        let (figure, is_met) = if rust < 0.01 {
            (
                format!("{:+.0} µs (target {} µs)", 1e6 * (python - rust), 1e6 * MAX_OVERHEAD),
                python - rust < MAX_OVERHEAD,
            )
        } else {
            (format!("{:.2}× (target {MAX_RATIO}×)", python / rust), python / rust < MAX_RATIO)
        };
        let verdict = if is_met { "" } else { "  MISSED" };
        println!("{name:<40} {:>11.3} {:>11.3}  {figure}{verdict}", 1e3 * rust, 1e3 * python);
        Ok(())
    }
}
