"""Carries blocks to an executor, which does the scheduling and reruns what a worker loses.

A plan may be large, so tasks name it by a key. A worker that lacks it says so, and its task goes
out again with the plan inside.
"""

import hashlib
import threading
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, wait
from typing import Any, Protocol, TypeAlias

from ._arrays import is_a
from ._errors import InputError
from ._native import Worker

_MAX_TASKS = 256
_MAX_PLANS = 4
_POLL_SECONDS = 0.05


class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> Executor: ...
    def run(self, function: Any, *arguments: Any, **options: Any) -> Any: ...


ExecutorLike: TypeAlias = Executor | DaskClient

_plans: dict[bytes, bytes | Worker] = {}
"""The latest plans in this process. Each is opened by its first task."""
_opening = threading.Lock()


def keep_plan(key: bytes, plan: bytes) -> None:
    _plans.setdefault(key, plan)
    for oldest in list(_plans)[:-_MAX_PLANS]:
        _plans.pop(oldest, None)


def run_blocks(key: bytes, orders: list[bytes], plan: bytes | None) -> list[bytes] | None:
    """The task that a worker runs."""
    with _opening:
        kept = _plans.get(key, plan)
        if isinstance(kept, bytes):
            keep_plan(key, kept)
            kept = _plans[key] = Worker(kept)
    return None if kept is None else kept.run(orders)


class Cluster:
    """An executor, as Rust's driver sees it."""

    def __init__(self, executor: Any) -> None:
        self._client: DaskClient | None = None
        if is_a(executor, "distributed", "Client"):
            self._client, executor = executor, executor.get_executor(pure=False)
        if not callable(getattr(executor, "submit", None)):
            raise InputError(f"executor must be an Executor or a Dask client, not {executor!r}")
        self._executor: Executor = executor
        self._plan = self._key = b""

    def start(self, plan: bytes, orders: list[bytes]) -> "Round":
        if plan != self._plan:
            self._plan, self._key = plan, hashlib.blake2b(plan, digest_size=16).digest()
            if self._client is not None:
                # One copy straight to each worker, in place of one through the scheduler per task.
                self._client.run(keep_plan, self._key, plan, on_error="ignore")
        return Round(self, orders)

    def submit(self, orders: list[bytes], with_plan: bool) -> "Future[list[bytes] | None]":
        plan = self._plan if with_plan else None
        return self._executor.submit(run_blocks, self._key, orders, plan)


class Round:
    """Blocks that may run at the same time."""

    def __init__(self, cluster: Cluster, orders: list[bytes]) -> None:
        self._cluster, self._orders = cluster, orders
        self._outputs = [b""] * len(orders)
        self._done = 0
        # Long blocks come first, so they are dealt out in turn.
        tasks = min(len(orders), _MAX_TASKS)
        shares = (slice(task, None, tasks) for task in range(tasks))
        self._pending = {cluster.submit(orders[share], False): share for share in shares}

    def wait(self) -> int:
        """Waits a moment, and returns the number of blocks that are done."""
        for future in wait(self._pending, _POLL_SECONDS, FIRST_EXCEPTION).done:
            share, outputs = self._pending.pop(future), future.result()
            if outputs is None:
                self._pending[self._cluster.submit(self._orders[share], True)] = share
            else:
                self._outputs[share] = outputs
                self._done += len(outputs)
        return self._done

    def outputs(self) -> list[bytes]:
        return self._outputs

    def cancel(self) -> None:
        for future in self._pending:
            future.cancel()
