//! The peer that a package registry can install, which ties the peers' figures to this machine.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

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
print("seconds", sorted(times)[1], flush=True)
"#;

/// Installs the yardstick under `target/` unless it is there, and times it.
pub(super) fn seconds(python: &Path) -> Result<f64> {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/yardstick");
    let own_python = home.join("bin/python");
    if output(Command::new(&own_python).args(["-c", "import volestipy"])).is_err() {
        eprintln!("Installing the yardstick in target/yardstick …");
        output(Command::new(python).args(["-m", "venv", "--clear"]).arg(&home))
            .and_then(|_| {
                output(Command::new(&own_python).args(["-m", "pip", "install"]).args(PACKAGES))
            })
            .context("the yardstick needs Python 3.10 (see --python) and SuiteSparse's headers")?;
    }
    let printed =
        output(Command::new(&own_python).args(["-c", SCRIPT]).env("OPENBLAS_NUM_THREADS", "1"))?;
    let seconds = printed.lines().find_map(|line| line.strip_prefix("seconds "));
    Ok(seconds.context("the yardstick printed no time")?.parse()?)
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
