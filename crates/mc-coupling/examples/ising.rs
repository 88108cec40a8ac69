//! Perfect samples of the Ising model on a grid, from a chain defined outside the library.
//!
//! `cargo run --release -p mc-coupling --example ising`

#![allow(clippy::print_stdout, reason = "an example")]

use mc_core::{Kernel, RandomMap, stream};
use mc_coupling::{CouplingError, Monotone, Sandwich, perfect_sample};
use rand::{Rng, RngExt};

/// Heat-bath dynamics on a square grid with free edges. Spins are ±1.
struct Ising {
    side: usize,
    inverse_temperature: f64,
}

impl Ising {
    /// The sum of the neighbouring spins.
    fn field(&self, spins: &[i8], site: usize) -> f64 {
        let (row, column) = (site / self.side, site % self.side);
        let neighbours = [
            (row.wrapping_sub(1), column),
            (row + 1, column),
            (row, column.wrapping_sub(1)),
            (row, column + 1),
        ];
        let on_grid = neighbours.into_iter().filter(|&(row, column)| row.max(column) < self.side);
        on_grid.map(|(row, column)| f64::from(spins[row * self.side + column])).sum()
    }
}

impl Kernel for Ising {
    type State = Vec<i8>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, spins: &mut Vec<i8>, rng: &mut R) {
        self.apply(spins, &self.noise(rng));
    }
}

impl RandomMap for Ising {
    /// A site, and the field above which its spin turns up.
    type Noise = (usize, f64);

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> (usize, f64) {
        let uniform: f64 = rng.random();
        let threshold = (uniform / (1.0 - uniform)).ln() / (2.0 * self.inverse_temperature);
        (rng.random_range(0..self.side * self.side), threshold)
    }

    fn apply(&self, spins: &mut Vec<i8>, &(site, threshold): &(usize, f64)) {
        spins[site] = if self.field(spins, site) > threshold { 1 } else { -1 };
    }
}

/// More up spins mean a larger field, so the same threshold keeps the order.
impl Monotone for Ising {
    fn extremes(&self) -> [Vec<i8>; 2] {
        [-1, 1].map(|spin| vec![spin; self.side * self.side])
    }
}

fn main() -> Result<(), CouplingError> {
    let side = 36;
    let near_critical = Ising { side, inverse_temperature: 0.42 };
    let spins = perfect_sample(&Sandwich(near_critical), 1 << 40, &mut stream(1, 0))?;
    for row in spins.chunks(side) {
        println!(
            "{}",
            row.iter().map(|&spin| if spin > 0 { "██" } else { "  " }).collect::<String>()
        );
    }
    Ok(())
}

#[test]
fn samples_of_a_small_grid_have_the_boltzmann_law() {
    use mc_core::verify::{Claim, Suite};

    let claim = Claim::new("ising", "", |trial| {
        let chain = Sandwich(Ising { side: 3, inverse_temperature: 0.4 });
        let states = (0..512).map(|bits: u32| {
            (0..9).map(|site| 2 * (bits >> site & 1) as i8 - 1).collect::<Vec<_>>()
        });
        let agreement = |spins: &[i8]| {
            (0..9).map(|site| f64::from(spins[site]) * chain.0.field(spins, site)).sum::<f64>()
        };
        let weight = |spins: &[i8]| (0.4 * agreement(spins) / 2.0).exp();
        let total: f64 = states.clone().map(|spins| weight(&spins)).sum();
        let draws = trial.run().replicas(100_000, |rng| perfect_sample(&chain, 1 << 30, rng))?;
        let law = states.map(|spins| (spins.clone(), weight(&spins) / total));
        trial.law("spins", law, draws.into_iter().collect::<Result<_, _>>()?);
        Ok(())
    });
    assert!(Suite::new(vec![claim]).passes(0));
}
