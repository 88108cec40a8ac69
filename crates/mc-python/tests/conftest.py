import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def data():
    return ROOT / "tests" / "data"


@pytest.fixture(scope="session")
def binary():
    """Runs the binary that RAPIDMIX names, or else Cargo's, and returns its JSON."""
    cargo = ["cargo", "run", "--quiet", "--package", "mc-cli", "--"]
    command = [os.environ["RAPIDMIX"]] if "RAPIDMIX" in os.environ else cargo

    def run(*arguments):
        arguments = [*command, *map(str, arguments), "--json"]
        return json.loads(
            subprocess.run(arguments, cwd=ROOT, capture_output=True, check=True).stdout
        )

    return run
