"""Build expanders, and measure how well any graph expands.

Each builder takes `power`, which joins the ends of every walk of that length, and then `lazy`,
which doubles the degree with loops so that the walk rests half of the time.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _graph, _native
from ._arrays import Path, destination, whole
from ._errors import InputError
from ._graph import Graph, GraphLike
from ._result import Range, Record, settle
from ._run import Progress, Run

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

__all__ = ["Expander", "Survey", "check", "gabber_galil", "lps", "margulis", "random_regular"]

_MOST = 2**32 - 1


class Expander:
    """A regular multigraph on numbered vertices, from one of the builders of this module.

    But for a random one it is a neighbour function, and takes no memory until it is converted.
    """

    vertices: int
    degree: int
    proved_bound: Range | None
    """Every eigenvalue of the walk, but for one 1, is proved to lie in this range."""

    def __init__(self, builder: str, arguments: dict[str, Any], graph: _native.Expander) -> None:
        self._builder, self._arguments, self._graph = builder, arguments, graph
        self.vertices, self.degree, self.proved_bound = graph.describe()

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value}" for name, value in self._arguments.items())
        return f"{self._builder}({arguments})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._builder, self._arguments)

    def neighbors(self) -> NDArray[np.uint32]:
        """A row for each vertex, with the end of each of its edges."""
        return self._graph.neighbors(Run()).reshape(self.vertices, self.degree)

    def to_graph(self) -> Graph:
        """The list of edges. A loop stands for two entries of `neighbors`, or one at weight ½."""
        return _graph.assemble(range(self.vertices), self._graph.edges())

    def to_networkx(self) -> nx.Graph[Any]:
        """See `Graph.to_networkx`."""
        return self.to_graph().to_networkx()

    def to_scipy(self) -> csr_array[np.float64]:
        """The adjacency matrix, whose rows sum to the degree."""
        from scipy.sparse import csr_array

        # There are at most 2³⁰ of them, so the signed view is right.
        ends = self.neighbors().view(np.int32).ravel()
        starts = np.arange(0, ends.size + 1, self.degree, dtype=np.int32)
        matrix = csr_array((np.ones(ends.size), ends, starts), shape=(self.vertices, self.vertices))
        matrix.sum_duplicates()
        return matrix

    def save(self, path: Path) -> None:
        """Write the adjacency matrix as a Matrix Market file."""
        self._graph.save(destination(path), repr(self), Run())


def _rebuild(builder: str, arguments: dict[str, Any]) -> Any:
    return globals()[builder](**arguments)


def _derivation(power: int, lazy: bool) -> tuple[int, bool]:
    return whole("power", power, 1, 63), bool(lazy)


def margulis(m: int, *, power: int = 1, lazy: bool = False) -> Expander:
    """The Margulis–Gabber–Galil graph, of degree 8 on m² vertices."""
    graph = _native.Expander.torus(8, whole("m", m, 0, _MOST), _derivation(power, lazy))
    return Expander("margulis", {"m": m, "power": power, "lazy": lazy}, graph)


def gabber_galil(m: int, degree: Literal[5, 7], *, power: int = 1, lazy: bool = False) -> Expander:
    """The bipartite Gabber–Galil graph of degree 5 or 7, on 2m² vertices."""
    if degree not in (5, 7):
        raise InputError(f"degree must be 5 or 7, not {degree!r}")
    graph = _native.Expander.torus(degree, whole("m", m, 0, _MOST), _derivation(power, lazy))
    return Expander("gabber_galil", {"m": m, "degree": degree, "power": power, "lazy": lazy}, graph)


def lps(p: int, q: int, *, power: int = 1, lazy: bool = False) -> Expander:
    """The Lubotzky–Phillips–Sarnak Ramanujan graph of degree p + 1, on about q³/2 or q³ vertices.

    `p` and `q` are distinct odd primes, with q > 2√p.
    """
    primes = whole("p", p, 0, _MOST), whole("q", q, 0, _MOST)
    graph = _native.Expander.lps(*primes, _derivation(power, lazy))
    return Expander("lps", {"p": p, "q": q, "power": power, "lazy": lazy}, graph)


def random_regular(
    vertices: int,
    degree: int,
    *,
    slack: float = 0.0,
    power: int = 1,
    lazy: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> Expander:
    """A random simple regular graph, drawn until it is Ramanujan.

    `slack` is how far the eigenvalues of the walk may pass 2√(d − 1)/d.
    """
    size = whole("vertices", vertices, 0, _MOST), whole("degree", degree, 0, _MOST)
    with Run(seed, threads, time_limit, progress) as run:
        graph = _native.Expander.random(*size, slack, _derivation(power, lazy), run)
    arguments = {"vertices": vertices, "degree": degree, "slack": slack, "seed": run.seed}
    return Expander("random_regular", arguments | {"power": power, "lazy": lazy}, graph)


@dataclass(frozen=True, repr=False)
class Survey(Record):
    """How well a graph expands. What does not apply, or was not reached, is None."""

    vertices: int
    degree: int | None
    components: int | None
    bipartite: bool | None
    lambda2: float | None
    """The second largest eigenvalue of the walk."""
    lambda2_residual: float | None
    lambda_min: float | None
    lambda_min_residual: float | None
    ramanujan: bool | None
    epsilon: float
    mixing_time: int | None
    """A bound on the steps to a relative pointwise distance of `epsilon`."""
    lazy_mixing_time: int | None
    expansion: Range | None
    """Bounds on the vertex expansion of a regular graph."""
    conductance: Range | None
    """Bounds on the conductance of any other."""
    witness: list[Hashable] | None
    """A set of vertices that attains the upper bound."""


def check(
    graph: GraphLike,
    *,
    weight: Hashable | None = "weight",
    tolerance: float = 1e-8,
    epsilon: float = 0.01,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> Survey:
    """Measure the spectrum, the expansion and the mixing of an undirected graph.

    Parameters
    ----------
    graph
        An `Expander`, or anything that `count_colorings` takes. Parallel edges add, and a loop
        counts at both of its ends.
    weight
        The attribute that weights the edges of a networkx graph, or None for no weights.
    tolerance
        The most residual that an eigenvalue may have.
    epsilon
        The relative pointwise distance from its limit at which the walk counts as mixed.
    threads, time_limit, progress
        See `help(rapidmix)`.
    """
    if _graph.is_networkx(graph) and graph.is_directed():
        raise InputError("expansion is defined for undirected graphs; use graph.to_undirected()")
    with Run(0, threads, time_limit, progress) as run:
        if isinstance(graph, Expander):
            found, shortfall = graph._graph.check(tolerance, epsilon, run)
        else:
            loaded = _graph.load(graph, weight, run)
            found, shortfall = _native.check_graph(loaded, tolerance, epsilon, run)
            found["witness"] = found["witness"] and [loaded.vertices[v] for v in found["witness"]]
    return settle(Survey(**found), shortfall)
