import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@contextmanager
def promptly():
    """The promise is 2 s. This allows for a busy machine, and tells that from not stopping."""
    start = time.monotonic()
    yield
    assert time.monotonic() - start < 10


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
