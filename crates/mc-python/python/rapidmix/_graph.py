"""From a file, a networkx graph, a matrix or a list of edges to a graph."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _frames, _native
from ._arrays import Floats, Path, is_a
from ._errors import FormatError, InputError
from ._layout import Columns, Layout, layout
from ._run import Run

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

GraphLike: TypeAlias = Any
"""A path, a networkx graph, an adjacency matrix, a list of edges, a `Graph` or an expander."""

_EDGE_COLUMNS = 3
"""A list of edges with unnamed columns has two for the ends, and perhaps one of weights."""


@dataclass(frozen=True, repr=False, eq=False)
class Graph:
    """An undirected graph, which may have loops and repeated edges."""

    vertices: Sequence[Hashable]
    """The label of each vertex."""
    edges: NDArray[np.uint32]
    """A row for each edge, with the places of its ends in `vertices`."""
    weights: Floats
    """How many times each edge counts. A loop counts so many times at each of its two ends."""
    lists: Mapping[Hashable, Sequence[int]] = field(default_factory=dict)
    """The colour lists of a DIMACS file, with colours that count from 0."""

    def __repr__(self) -> str:
        return f"<Graph of {len(self.vertices)} vertices and {len(self.edges)} edges>"

    def to_networkx(self) -> nx.Graph[Any]:
        """A `Graph`, or a `MultiGraph` if an edge is repeated. Weights other than 1 are kept."""
        import networkx as nx

        is_simple = len(np.unique(np.sort(self.edges, axis=1), axis=0)) == len(self.edges)
        graph: nx.Graph[Any] = nx.Graph() if is_simple else nx.MultiGraph()
        graph.add_nodes_from(self.vertices)
        graph.add_edges_from(
            (self.vertices[u], self.vertices[v], {} if weight == 1 else {"weight": weight})
            for (u, v), weight in zip(self.edges.tolist(), self.weights.tolist(), strict=True)
        )
        return graph

    def to_scipy(self) -> csr_array[np.float64]:
        """The adjacency matrix, whose rows sum to the degrees."""
        from scipy.sparse import csr_array

        n, (u, v) = len(self.vertices), self.edges.T
        return csr_array((np.tile(self.weights, 2), (np.r_[u, v], np.r_[v, u])), shape=(n, n))


def assemble(vertices: Sequence[Hashable], arrays: _native._Arrays) -> Graph:
    return Graph(vertices, arrays[0].reshape(-1, 2), arrays[1])


def read_graphs(
    path: Path,
    *,
    header: bool | None = None,
    format: Literal["dimacs", "graph6", "mtx", "edges", "table"] | None = None,
    columns: Columns | None = None,
) -> list[Graph]:
    """Read DIMACS, graph6, Matrix Market or a list of edges. Only graph6 holds several graphs.

    `header` says whether an edge list starts with a header, where that cannot be told. `format`
    settles what the contents would tell, and "table" is an adjacency matrix. `columns` picks the
    two ends in a list of edges, or the columns of a matrix, by heading or by place from 0.
    """
    return _read(path, layout(path, format, columns), header, Run())


def _read(path: Path, settled: Layout, header: bool | None, run: Run) -> list[Graph]:
    try:
        found = _native.read_graphs(path, settled, header, run)
    except FormatError as error:
        if "may be a header" in str(error):
            raise FormatError(f"{error}; use read_graphs(path, header=...)") from None
        raise
    return [
        Graph(names, ends.reshape(-1, 2), weights, {names[v]: colors for v, colors in lists})
        for names, (ends, weights), lists in found
    ]


def is_networkx(graph: object) -> bool:
    return is_a(graph, "networkx", "Graph")


def load(graph: GraphLike, weight: Hashable | None = None, run: Run | None = None) -> Graph:
    """The edges of a directed networkx graph keep their order of ends."""
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, str | os.PathLike):
        first, *others = _read(graph, (None, None), None, run or Run())
        if others:
            raise InputError(f"{graph} holds {1 + len(others)} graphs; use read_graphs")
        return first
    if is_networkx(graph):
        return _from_networkx(graph, weight)
    if is_a(graph, "rapidmix.expander", "Expander"):
        return load(graph.to_graph())
    labels = None
    if is_a(graph, "pandas", "DataFrame"):
        if ends := _frames.end_columns(graph):
            return _from_edge_frame(graph, ends, weight)
        if _may_list_edges(graph):
            raise InputError(
                "the data frame may list edges or be an adjacency matrix; name the columns of the "
                "ends source and target, or pass to_numpy() for a matrix"
            )
        graph, labels = _frames.square_frame(graph)
    elif not (isinstance(graph, np.ndarray) or _arrays.is_sparse(graph)):
        return _from_pairs(graph)
    rows = _arrays.matrix("the adjacency matrix", graph)
    return assemble(labels or range(_arrays.shape(rows)[0]), _native.graph_of_matrix(rows))


def _from_networkx(graph: Any, weight: Hashable | None) -> Graph:
    nodes = list(graph)
    is_numbered = set(map(type, nodes)) <= {int} and nodes == list(range(len(nodes)))
    places = None if is_numbered else {node: place for place, node in enumerate(nodes)}
    kind = graph.is_directed(), graph.is_multigraph()
    return assemble(nodes, _native.graph_of_adjacency(graph.adjacency(), places, *kind, weight))


def _from_edge_frame(frame: Any, ends: tuple[Hashable, Hashable], weight: Hashable | None) -> Graph:
    if frame[list(ends)].isna().any(axis=None):
        raise InputError("an edge of the data frame lacks an end")
    graph = _from_pairs(zip(*(frame[end].tolist() for end in ends), strict=True))
    if weight is None or weight not in frame.columns:
        return graph
    # networkx leaves NaN for an edge that has no weight.
    return replace(graph, weights=_arrays.floats("the weights", frame[weight].fillna(1)))


def _may_list_edges(frame: Any) -> bool:
    """Rows without labels may be edges, unless the numbers are plainly those of a simple graph."""
    if not _frames.is_default(frame.index) or _frames.is_simple_graph(frame):
        return False
    if frame.index.equals(frame.columns):
        return len(frame) <= _EDGE_COLUMNS and bool(frame.to_numpy().diagonal().any())
    return True


def _from_pairs(pairs: Iterable[Any]) -> Graph:
    places: dict[Hashable, int] = {}
    try:
        if isinstance(pairs, dict):
            raise TypeError("this is a dictionary")
        ends = [places.setdefault(end, len(places)) for u, v in pairs for end in (u, v)]
    except (TypeError, ValueError) as error:
        raise InputError(
            "a graph must be a path, a networkx graph, an adjacency matrix as an array, or a list "
            f"of pairs ({error})"
        ) from None
    return assemble(list(places), (np.array(ends, dtype=np.uint32), np.ones(len(ends) // 2)))
