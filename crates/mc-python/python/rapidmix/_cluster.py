"""Carries blocks to an executor, which does the scheduling and reruns what a worker loses.

A plan may be large, so tasks name it by a key. A worker that lacks it says so, and its task goes
out again with the plan inside.
"""

import contextlib
import hashlib
import reprlib
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, wait
from typing import Any, Protocol, TypeAlias

from ._arrays import is_a
from ._errors import ClusterError, InputError
from ._native import Worker

_MAX_TASKS = 256
_MAX_PLANS = 4
_POLL_SECONDS = 0.05
_DELIVERY_SECONDS = 5.0
"""How long tasks are held back for a plan that some worker has yet to take."""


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


def _deliver(client: DaskClient, key: bytes, plan: bytes) -> None:
    # This only saves time. A client that is broken says so when it is given a task.
    with contextlib.suppress(Exception):
        client.run(keep_plan, key, plan, on_error="ignore")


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
        self._delivery: threading.Thread | None = None
        self._due = 0.0

    def start(self, plan: bytes, orders: list[bytes]) -> "Round":
        if plan != self._plan:
            self._plan, self._key = plan, hashlib.blake2b(plan, digest_size=16).digest()
            if self._client is not None:
                # One copy straight to each worker, in place of one through the scheduler per task.
                # It takes as long as the slowest worker, which may be paused, so it has a thread.
                self._delivery = threading.Thread(
                    target=_deliver, args=(self._client, self._key, plan), daemon=True
                )
                self._delivery.start()
                self._due = time.monotonic() + _DELIVERY_SECONDS
        return Round(self, orders)

    def is_ready(self) -> bool:
        """Waits a moment for the workers to get the plan, and says whether tasks should go out."""
        if self._delivery is None or time.monotonic() > self._due:
            return True
        self._delivery.join(_POLL_SECONDS)
        return not self._delivery.is_alive()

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
        self._unsent = [slice(task, None, tasks) for task in range(tasks)]
        self._pending: dict[Future[list[bytes] | None], tuple[slice, bool]] = {}

    def wait(self) -> int:
        """Waits a moment, and returns the number of blocks that are done."""
        if self._unsent and self._cluster.is_ready():
            for share in self._unsent:
                self._send(share, with_plan=False)
            self._unsent = []
        wait(self._pending, _POLL_SECONDS, FIRST_EXCEPTION)
        # `wait` does not list the futures that a shutdown has cancelled.
        for future in [future for future in self._pending if future.done()]:
            if future.cancelled():
                raise ClusterError("the executor cancelled a task, as it does when it is shut down")
            self._receive(*self._pending.pop(future), future.result())
        return self._done

    def _send(self, share: slice, with_plan: bool) -> None:
        self._pending[self._cluster.submit(self._orders[share], with_plan)] = (share, with_plan)

    def _receive(self, share: slice, had_plan: bool, outputs: object) -> None:
        if outputs is None and not had_plan:
            self._send(share, with_plan=True)
            return
        ordered = len(self._orders[share])
        if not isinstance(outputs, list) or list(map(type, outputs)) != [bytes] * ordered:
            raise ClusterError(f"a task of {ordered} blocks gave {reprlib.repr(outputs)}")
        self._outputs[share] = outputs
        self._done += ordered

    def outputs(self) -> list[bytes]:
        return self._outputs

    def cancel(self) -> None:
        for future in self._pending:
            future.cancel()
