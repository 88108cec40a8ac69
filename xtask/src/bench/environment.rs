//! Scratch Python environments for the peers and for our own package, under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

pub(super) struct Environment {
    python: PathBuf,
}

impl Environment {
    /// Installs the packages, unless the modules already import.
    pub(super) fn new(name: &str, base: &Path, packages: &[&str], modules: &str) -> Result<Self> {
        let home = crate::checkout::workspace()?.join("target").join(name);
        let python = home.join("bin/python");
        if output(Command::new(&python).args(["-c", &format!("import {modules}")])).is_err() {
            eprintln!("Installing into target/{name} …");
            output(Command::new(base).args(["-m", "venv", "--clear"]).arg(&home))?;
            output(Command::new(&python).args(["-m", "pip", "install"]).args(packages))?;
        }
        Ok(Self { python })
    }

    /// Builds and installs a package from a folder, in place of any older copy.
    pub(super) fn reinstall(&self, folder: &Path) -> Result<()> {
        let install = ["-m", "pip", "install", "--force-reinstall", "--no-deps"];
        output(Command::new(&self.python).args(install).arg(folder)).map(drop)
    }

    /// What a script prints, on one thread.
    pub(super) fn text(&self, script: &str, files: &[&Path]) -> Result<String> {
        let mut command = Command::new(&self.python);
        command.args(["-c", script]).args(files);
        command.envs(
            ["OPENBLAS", "OMP", "MKL", "NUMBA"]
                .map(|library| (format!("{library}_NUM_THREADS"), "1")),
        );
        // These would hold the peers to slower kernels.
        output(command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE"))
    }

    /// The numbers that a script prints after `figures`.
    pub(super) fn figures<const N: usize>(
        &self,
        script: &str,
        files: &[&Path],
    ) -> Result<[f64; N]> {
        let printed = self.text(script, files)?;
        let line = printed.lines().find_map(|line| line.strip_prefix("figures ")).unwrap_or("");
        let figures: Vec<f64> =
            line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        figures.try_into().map_err(|_| anyhow!("the peer printed: {printed}"))
    }
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
