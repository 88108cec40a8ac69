//! The peer that a package registry can install, which ties the peers' figures to this machine.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::environment::Environment;

/// What the yardstick took on the machine where the peers were measured.
pub(super) const REFERENCE_SECONDS: f64 = 2.4;

const PACKAGES: [&str; 2] = ["dingo-walk==0.1.6", "numpy<2"];

/// Prints the median CPU time of three volumes of a rotated cube in 100 dimensions.
const SCRIPT: &str = r#"
import time, numpy, volestipy
rotation, _ = numpy.linalg.qr(numpy.random.default_rng(1).normal(size=(100, 100)))
a, b = numpy.ascontiguousarray(numpy.vstack([rotation, -rotation])), numpy.ones(200)
times = []
for _ in range(3):
    start = time.process_time()
    volestipy.HPolytope(a, b).compute_volume(
        vol_method="cooling_balls", walk_method="billiard", walk_len=1, epsilon=0.1)
    times.append(time.process_time() - start)
print("figures", sorted(times)[1], flush=True)
"#;

#[derive(Args)]
pub(super) struct Yardstick {
    /// The Python 3.10 to install the yardstick with
    #[arg(long, default_value = "python3.10")]
    python: PathBuf,
    /// Leave the yardstick out, and take this machine to be as fast as the peers'
    #[arg(long)]
    no_yardstick: bool,
}

impl Yardstick {
    /// Installs the yardstick unless it is there, times it, and says what that means.
    pub(super) fn seconds(&self) -> Result<Option<f64>> {
        if self.no_yardstick {
            println!("Without the yardstick, the peers' figures are not scaled to this machine.");
            return Ok(None);
        }
        let environment = Environment::new("yardstick", &self.python, &PACKAGES, "volestipy")
            .context("the yardstick needs Python 3.10 (see --python) and SuiteSparse's headers")?;
        let [seconds] = environment.figures(SCRIPT, &[])?;
        let slowness = seconds / REFERENCE_SECONDS;
        println!(
            "The yardstick took {seconds:.2} s, so the peers' figures are scaled by {slowness:.2}."
        );
        Ok(Some(seconds))
    }
}
