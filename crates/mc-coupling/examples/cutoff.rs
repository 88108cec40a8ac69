//! The hypercube walk stays far from uniform until ½ n ln n steps, and then mixes within a few n.
//!
//! `cargo run --release -p mc-coupling --example cutoff`

#![allow(clippy::print_stdout, reason = "an example")]

use mc_coupling::{CouplingError, Hypercube};
use statrs::function::erf::erf;

fn main() -> Result<(), CouplingError> {
    println!("Total variation at t = ½ n ln n + cn\n\n    c   n = 32  n = 256 n = 2048    limit");
    for c in (-3..=6).map(|half| f64::from(half) / 2.0) {
        print!("{c:5.1}");
        for n in [32, 256, 2048] {
            let time = n as f64 * ((n as f64).ln() / 2.0 + c);
            let distance =
                Hypercube::new(n)?.curves().nth(time.round() as usize).map(|at| at.total_variation);
            print!("{:9.4}", distance.unwrap_or(f64::NAN));
        }
        println!("{:9.4}", erf((-c).exp() / 8_f64.sqrt()));
    }
    Ok(())
}
