"""The options that calls share: seed, threads, time limit, progress and executor."""

import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from ._arrays import whole
from ._errors import InputError

if TYPE_CHECKING:
    from ._cluster import Cluster, ExecutorLike

Progress: TypeAlias = bool | Callable[[float], object] | None

_WIDTH = 30
_PATIENCE = 1.0


class Run:
    """One call. Rust reads its attributes, and leaving it clears the progress bar."""

    def __init__(
        self,
        seed: int | None = 0,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: Progress = None,
        executor: "ExecutorLike | None" = None,
    ) -> None:
        if time_limit is not None and not time_limit > 0:
            raise InputError(f"time_limit must be a positive number of seconds, not {time_limit}")
        # A short seed is easy to retype.
        drawn = int.from_bytes(os.urandom(4), "little") if seed is None else seed
        self.seed = whole("seed", drawn, 0, 2**64 - 1)
        self.threads = 0 if threads is None else whole("threads", threads, 1, 1024)
        self.cluster: Cluster | None = None
        if executor is not None:
            # The modules for futures take as long to import as all the rest.
            from . import _cluster

            self.cluster = _cluster.Cluster(executor)
        self._start = time.monotonic()
        self._time_limit = time_limit
        self._progress = progress
        self._shown = ""

    @property
    def seconds_left(self) -> float | None:
        if self._time_limit is None:
            return None
        return max(0.0, self._start + self._time_limit - time.monotonic())

    def tick(self, fraction: float) -> None:
        if callable(self._progress):
            self._progress(fraction)
            return
        elapsed = time.monotonic() - self._start
        if elapsed > _PATIENCE and (_is_watched() if self._progress is None else self._progress):
            bar = "#" * round(fraction * _WIDTH)
            self._show(f"{elapsed:4.0f}s [{bar:{_WIDTH}}] {fraction:4.0%}")

    def _show(self, line: str) -> None:
        if line != self._shown:
            sys.stderr.write(f"\r{line:{len(self._shown)}}" + ("" if line else "\r"))
            sys.stderr.flush()
            self._shown = line

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *exception: object) -> None:
        self._show("")


def _is_watched() -> bool:
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())
