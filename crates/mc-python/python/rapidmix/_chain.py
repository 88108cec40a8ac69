"""Markov chains that are small enough to write down, analysed exactly."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _arrays, _frames, _graph, _native
from ._arrays import Compressed, Floats, MatrixLike, Path
from ._errors import InputError
from ._layout import Columns, layout
from ._result import Distance, Range, Result, settle
from ._run import Progress, Run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class StateClass:
    """A largest set of states that can all reach each other."""

    states: list[Hashable]
    is_closed: bool
    """Whether no step leaves it. The states of other classes are transient."""
    period: int


@dataclass(frozen=True, repr=False, eq=False)
class ChainAnalysis(Result):
    """The usual questions about a chain. What does not exist, or is out of reach, is None."""

    states: Sequence[Hashable]
    classes: list[StateClass]
    period: int
    reversible: bool
    stationary: Floats | None
    """A row for each closed class, with its law on all states."""
    spectral_gap: float | None
    """One less the largest modulus of any eigenvalue but one 1."""
    spectral_gap_error: float | None
    conductance: Range | None
    """Bounds on it, which are equal for up to 24 states."""
    bottleneck: list[Hashable] | None
    """A set that attains the upper bound."""
    mixing_time: int | None
    """The steps from the worst start to within `epsilon` of the limit."""
    mixing_time_bounds: Range | None
    """What the gap alone says of it, for a reversible chain."""
    epsilon: float
    distance: Distance

    def to_pandas(self) -> pd.DataFrame:
        """The stationary laws, with a row for each state and a column for each closed class."""
        import pandas as pd

        index = pd.Index(list(self.states), tupleize_cols=False)
        laws = None if self.stationary is None else self.stationary.T
        return pd.DataFrame(laws, index=index, copy=True)

    def _facts(self) -> Iterator[tuple[str, object]]:
        closed = sum(each.is_closed for each in self.classes)
        goal = f", from the worst start to {self.epsilon:g} in {self.distance}"
        yield "states", f"{len(self.states)}, {'' if self.reversible else 'not '}reversible"
        yield "classes", f"{len(self.classes)}, of which {closed} closed"
        yield "period", self.period
        yield "spectral gap", self.spectral_gap
        yield "conductance", self.conductance
        yield "mixing time", None if self.mixing_time is None else f"{self.mixing_time}{goal}"


def _from_frame(frame: Any, transpose: bool) -> tuple[Any, list[Hashable]]:
    if _frames.end_columns(frame):
        raise InputError(
            "the data frame lists transitions, one to a row; pass a square table, or the graph "
            "from networkx.from_pandas_edgelist"
        )
    if not transpose:
        return _frames.square_frame(frame, fill=True)
    if frame.shape[0] < frame.shape[1]:
        return _frames.square_frame(frame.T, fill=True)
    square, labels = _frames.square_frame(frame)
    return square.T, labels


class FiniteChain:
    """A Markov chain with a transition matrix, dense or sparse.

    Parameters
    ----------
    matrix
        An array, a data frame whose labels name the states, the path of a CSV or Matrix Market
        file, or a networkx graph for the random walk on it. Rows that sum to within 2% of 1 are
        rescaled.
    format, columns
        The format of the file, which its contents tell by default, and the columns of a table to
        read, in order, by heading or by place from 0.
    transpose
        Each column, not each row, lists the ways out of a state.
    normalize
        The entries are weights or counts, to be divided by their sums.
    weight
        The attribute that weights the edges of a graph. A loop counts once, as in networkx, and a
        vertex with no way out stays put.
    threads, time_limit, progress
        For reading a file, and for each later question. See `help(rapidmix)`.

    A question that is out of reach raises `UnconvergedError`.
    """

    states: Sequence[Hashable]
    """The label of each state, in the order of every array."""

    def __init__(
        self,
        matrix: MatrixLike | Path,
        *,
        format: Literal["table", "mtx"] | None = None,
        columns: Columns | None = None,
        transpose: bool = False,
        normalize: bool = False,
        weight: Hashable | None = "weight",
        threads: int | None = None,
        time_limit: float | None = None,
        progress: Progress = None,
    ) -> None:
        self._options = (threads, time_limit, progress)
        labels: Sequence[Hashable] | None = None
        settled = layout(matrix, format, columns)
        if isinstance(matrix, str | os.PathLike):
            with self._run() as run:
                self._chain, labels = _native.Chain.read(matrix, settled, transpose, normalize, run)
        elif _graph.is_networkx(matrix):
            is_directed = matrix.is_directed()
            graph = _graph.load(
                matrix.reverse(False) if transpose and is_directed else matrix, weight
            )
            if not is_directed:
                # A loop is one way out in networkx's walk, but a `Graph` counts it at both ends.
                is_loop = graph.edges[:, 0] == graph.edges[:, 1]
                graph = replace(graph, weights=np.where(is_loop, graph.weights / 2, graph.weights))
            self._chain, labels = _native.Chain.walk(graph, is_directed), graph.vertices
        else:
            if _arrays.is_a(matrix, "pandas", "DataFrame"):
                matrix, labels = _from_frame(matrix, transpose)
            elif transpose:
                matrix = (
                    matrix if _arrays.is_sparse(matrix) else _arrays.dense("matrix", matrix)
                ).T
            self._chain = _native.Chain(_arrays.matrix("matrix", matrix), normalize)
        self.states = labels or range(self._chain.states)

    def __repr__(self) -> str:
        return f"<FiniteChain of {len(self.states)} states>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_chain": (len(self.states), *self._chain.compressed())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows: Compressed = state["_chain"]
        vars(self).update(state, _chain=_native.Chain(rows, False))

    def _run(self) -> Run:
        return Run(0, *self._options)

    def classes(self) -> list[StateClass]:
        """The communicating classes, in the order of their first states."""
        return [
            StateClass([self.states[i] for i in each["states"]], each["is_closed"], each["period"])
            for each in self._chain.classes()
        ]

    def stationary(self) -> Floats:
        """The stationary law, of a chain that has just one."""
        with self._run() as run:
            return self._chain.stationary(run)

    def stationary_laws(self) -> Floats:
        """A row for each closed class, with its law on all states."""
        with self._run() as run:
            return self._chain.stationary_laws(run).reshape(-1, len(self.states))

    def spectral_gap(self, tolerance: float = 1e-8) -> float:
        """One less the largest modulus of any eigenvalue but one 1.

        `tolerance` holds for a reversible chain. For any other, `analyze` gives the error.
        """
        with self._run() as run:
            return self._chain.spectral_gap(tolerance, run)

    def mixing_time(self, epsilon: float = 0.25, distance: Distance = "tv") -> int | None:
        """The steps from the worst start to within `epsilon` of the limit, if there is a limit."""
        with self._run() as run:
            return self._chain.mixing_time(epsilon, distance, run)

    def hitting_times(self, targets: Iterable[Hashable]) -> Floats:
        """The mean steps from each state to any of these. It is infinite if that may never come."""
        places = {state: place for place, state in enumerate(self.states)}
        try:
            chosen = [places[state] for state in targets]
        except KeyError as error:
            raise InputError(f"there is no state {error}") from None
        with self._run() as run:
            return self._chain.hitting_times(chosen, run)

    def analyze(
        self, epsilon: float = 0.25, distance: Distance = "tv", *, plot: Path | None = None
    ) -> ChainAnalysis:
        """Ask the usual questions together.

        `plot` names an SVG file for the distance against time, beside the spectral bounds. If an
        answer is out of reach, the `partial` of the `UnconvergedError` has the others.
        """
        with self._run() as run:
            found, shortfall = self._chain.analyze(
                epsilon, distance, plot and _arrays.destination(plot), run
            )
        has_laws, cut = found.pop("has_laws"), found.pop("bottleneck")
        analysis = ChainAnalysis(
            states=self.states,
            classes=self.classes(),
            stationary=self.stationary_laws() if has_laws else None,
            bottleneck=cut and [self.states[i] for i in cut],
            epsilon=epsilon,
            distance=distance,
            **found,
        )
        return settle(analysis, shortfall)
