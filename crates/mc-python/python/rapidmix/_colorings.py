"""Counts and samples of the proper colourings of a graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import whole
from ._errors import InputError
from ._graph import Graph, GraphLike, load
from ._result import Distance, Guarantee, Range, Record, Result, settle
from ._run import Progress, Run

if TYPE_CHECKING:
    import pandas as pd

    from ._cluster import ExecutorLike

Lists: TypeAlias = Mapping[Any, Iterable[int] | int]

_SHOWN_BITS = 1000


@dataclass(frozen=True, repr=False)
class Count(Record):
    """The number of proper colourings."""

    count: int | None
    """The number itself, if it is known exactly and has at most 2.5 million digits."""
    ln_count: float
    """Its natural logarithm, which is −inf for zero."""
    ln_interval: Range
    confidence: float
    guarantee: Guarantee
    reason: str | None
    """Why there are none."""
    seed: int

    def _facts(self) -> Iterator[tuple[str, object]]:
        estimate = (self.ln_count, self.ln_interval, self.confidence, self.guarantee)
        is_short = self.count is not None and self.count.bit_length() <= _SHOWN_BITS
        yield "count", f"{self.count} (exact)" if is_short else _native.describe_estimate(*estimate)
        yield "reason", self.reason
        yield "seed", None if self.guarantee == "exact" else self.seed


@dataclass(frozen=True, repr=False, eq=False)
class Colorings(Result):
    """Independent colourings. Indexing or iterating gives each as a dictionary by vertex."""

    draws: NDArray[np.uint32]
    """By draw and vertex. Colours count from 0."""
    vertices: Sequence[Hashable]
    guarantee: Guarantee
    """With "exact" the draws are perfectly uniform, and otherwise within `epsilon` of it."""
    epsilon: float
    distance: Distance
    methods: list[dict[str, Any]]
    """Each method that was used, with its share of the vertices and its diagnostics."""
    seed: int

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, draw: int) -> dict[Hashable, int]:
        return dict(zip(self.vertices, self.draws[int(draw)].tolist(), strict=True))

    def __iter__(self) -> Iterator[dict[Hashable, int]]:
        return (self[draw] for draw in range(len(self)))

    def to_pandas(self) -> pd.DataFrame:
        """A row for each draw, and a column for each vertex."""
        import pandas as pd

        columns = pd.Index(list(self.vertices), tupleize_cols=False)
        return pd.DataFrame(self.draws, columns=columns, copy=True)

    def _facts(self) -> Iterator[tuple[str, object]]:
        near = f"each within {self.epsilon:g} of uniform in {self.distance}"
        law = "perfectly uniform" if self.guarantee == "exact" else near
        yield "draws", f"{len(self)}, {law} ({self.guarantee})"
        yield "vertices", len(self.vertices)
        for used in self.methods:
            yield "method", f"{used['method']} on {used['vertices']} vertices"
        yield "seed", self.seed


def count_colorings(
    graph: GraphLike,
    k: int,
    *,
    lists: Lists | None = None,
    ignore_loops: bool = False,
    error: float = 0.1,
    confidence: float = 0.95,
    method: Literal["auto", "exact", "estimate", "jerrum"] = "auto",
    memory: int = 2048,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
    executor: ExecutorLike | None = None,
) -> Count:
    """Count the colourings from `k` colours: exactly where that is cheap, or else with an interval.

    Parameters
    ----------
    graph
        A path, a networkx graph, an adjacency matrix as a numpy or scipy.sparse array, or a list
        of pairs. Directions and weights are ignored, and a repeated edge counts once.
    lists
        For some vertices, the colours that they may take, or the one that they must. Colours
        count from 0.
    ignore_loops
        Drop edges that join a vertex to itself, which otherwise leave no colouring.
    error, confidence
        An estimate is within a factor 1 ± `error` of the truth, at this confidence.
    method
        "exact" and "estimate" insist on one kind. "jerrum" is proved and slow, for k > 2Δ.
    memory
        The MiB for exact counts. An estimate takes up to a quarter of it on each thread.
    seed, threads, time_limit, progress, executor
        See `help(rapidmix)`. Only estimates go to an executor.

    Raises
    ------
    UnconvergedError
        If the request was not met. Its `partial` may hold a count with a wider interval.
    """
    with Run(seed, threads, time_limit, progress, executor) as run:
        loaded = load(graph, run=run)
        terms = _terms(loaded, k, lists, ignore_loops, memory)
        found, shortfall = _native.count_colorings(loaded, terms, method, (error, confidence), run)
    count, estimate, reason = found
    result = Count(count, estimate.pop("ln_value"), **estimate, reason=reason, seed=run.seed)
    return settle(result, shortfall)


def sample_colorings(
    graph: GraphLike,
    k: int,
    *,
    lists: Lists | None = None,
    ignore_loops: bool = False,
    draws: int = 1,
    epsilon: float = 0.01,
    distance: Distance = "tv",
    method: Literal[
        "auto", "counts", "bounding-chain", "scan", "glauber", "relaxation", "particles"
    ] = "auto",
    memory: int = 2048,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> Colorings:
    """Draw independent, uniform colourings from `k` colours.

    Parameters
    ----------
    graph, lists, ignore_loops, memory
        As for `count_colorings`.
    epsilon, distance
        How far from uniform a draw may be where it cannot be perfect, in total variation ("tv")
        or relative pointwise distance ("rpd").
    method
        By default, the one with the strongest guarantee for each part of the graph.
    seed, threads, time_limit, progress
        See `help(rapidmix)`.

    Raises
    ------
    EmptyError
        If there is no colouring.
    UnconvergedError
        If no method could meet the request.
    """
    draws = whole("draws", draws, 1, 2**40)
    with Run(seed, threads, time_limit, progress) as run:
        loaded = load(graph, run=run)
        terms = _terms(loaded, k, lists, ignore_loops, memory)
        colors, report = _native.sample_colorings(
            loaded, terms, method, draws, (epsilon, distance), run
        )
    rows = colors.reshape(draws, len(loaded.vertices))
    guarantee = report["guarantee"]
    methods = report["methods"]
    return Colorings(rows, loaded.vertices, guarantee, epsilon, distance, methods, run.seed)


def _terms(
    graph: Graph, k: int, lists: Lists | None, ignore_loops: bool, memory: int
) -> _native._Terms:
    k = whole("k", k, 0, 2**32 - 1)
    # A file's lists were written for its own number of colours.
    held = {vertex: [c for c in colors if c < k] for vertex, colors in graph.lists.items()}
    for vertex, colors in (lists or {}).items():
        listed = colors if isinstance(colors, Iterable) else [colors]
        held[vertex] = [whole(f"a colour of {vertex!r}", color, 0, k - 1) for color in listed]
    places = {vertex: place for place, vertex in enumerate(graph.vertices)} if held else {}
    for vertex in held.keys() - places.keys():
        raise InputError(f"lists names {vertex!r}, which is no vertex")
    by_place = [(places[vertex], colors) for vertex, colors in held.items()]
    return k, by_place, bool(ignore_loops), whole("memory", memory, 0, 2**40)
