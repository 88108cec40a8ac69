//! A rotated cube in 500 dimensions: time, memory and threads.

use std::time::Instant;

use anyhow::{Result, ensure};
use mc_core::{Accuracy, Run};
use mc_volume::{VolumeMethod, volume};
use rapidmix_tests::{Known, on_threads};

use super::measure::peak_megabytes;

const SEEDS: u64 = 5;

pub(super) fn run(yardstick: Option<f64>) -> Result<()> {
    let cube = Known::cube(500).rotated(500);
    let body = cube.body();
    let (mut seconds, mut worst) = ([0.0; 2], 0.0_f64);
    for seed in 0..SEEDS {
        let [one, two] = [1, 2].map(|threads| {
            let start = Instant::now();
            let found = on_threads(threads, || {
                volume(&body, VolumeMethod::Auto, Accuracy::default(), &Run::new(seed))
            });
            seconds[threads - 1] += start.elapsed().as_secs_f64() / SEEDS as f64;
            found
        });
        ensure!(one == two, "one and two threads gave different digits");
        worst = worst.max((one?.estimate.ln_value - cube.ln_volume).abs());
    }
    let [one, two] = seconds;
    println!(
        "\nRotated cube, d = 500, --error 0.1, mean of {SEEDS} seeds (worst error of ln V: {worst:.3})"
    );
    let relative = yardstick.map_or("?".into(), |yardstick| format!("{:.2}", one / yardstick));
    println!("- one thread: {one:.2} s, {relative} of the yardstick's time (target: at most 10)");
    println!("- two threads: {two:.2} s, {:.2}× as fast, same digits (target: 1.8×)", one / two);
    if let Some(megabytes) = peak_megabytes() {
        println!("- peak memory of the whole benchmark: {megabytes} MB (target: at most 500)");
    }
    Ok(())
}
