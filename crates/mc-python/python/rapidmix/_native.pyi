"""The compiled half of rapidmix."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, Matrix, Path
from ._graph import Graph
from ._result import Guarantee, Range
from ._run import Run

__all__ = [
    "VERSION",
    "Chain",
    "Expander",
    "Model",
    "Worker",
    "amplification_plans",
    "amplify",
    "check_graph",
    "count_colorings",
    "describe_estimate",
    "graph_of_adjacency",
    "graph_of_matrix",
    "is_prime",
    "read_graphs",
    "sample",
    "sample_colorings",
    "volume",
    "write_sampling_page",
]

_T = TypeVar("_T")
_Outcome: TypeAlias = tuple[_T, str | None]
_Fields: TypeAlias = dict[str, Any]
_Whole: TypeAlias = NDArray[np.uint32]
_Arrays: TypeAlias = tuple[_Whole, Floats]
_Lists: TypeAlias = list[tuple[int, list[int]]]
_Terms: TypeAlias = tuple[int, _Lists, bool, int]
_Request: TypeAlias = tuple[int, float, bool | None, float, int]
_Derivation: TypeAlias = tuple[int, bool]

VERSION: str

@final
class Model:
    def __new__(cls, variables: int, names: list[str] | None) -> Model: ...
    @staticmethod
    def read(path: Path, digits: str, run: Run) -> Model: ...
    @staticmethod
    def hull(points: Floats, names: list[str] | None, digits: str, run: Run) -> Model: ...
    def with_digits(self, digits: str) -> Model: ...
    def constrain(
        self, matrix: Matrix, low: Floats | None, high: Floats, labels: str | list[str]
    ) -> None: ...
    def set_bounds(self, changes: list[tuple[int, float, float]]) -> None: ...
    def find(self, name: str) -> int: ...
    @property
    def variables(self) -> int: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def bounds(self) -> list[Range]: ...

@final
class Chain:
    def __new__(cls, matrix: Matrix, normalize: bool) -> Chain: ...
    @staticmethod
    def read(
        path: Path, transpose: bool, normalize: bool, run: Run
    ) -> tuple[Chain, list[str] | None]: ...
    @staticmethod
    def walk(graph: Graph, is_directed: bool) -> Chain: ...
    @property
    def states(self) -> int: ...
    def compressed(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]: ...
    def classes(self) -> list[_Fields]: ...
    def stationary(self, run: Run) -> Floats: ...
    def stationary_laws(self, run: Run) -> Floats: ...
    def spectral_gap(self, tolerance: float, run: Run) -> float: ...
    def mixing_time(self, epsilon: float, distance: str, run: Run) -> int | None: ...
    def hitting_times(self, targets: list[int], run: Run) -> Floats: ...
    def analyze(
        self, epsilon: float, distance: str, plot: Path | None, run: Run
    ) -> _Outcome[_Fields]: ...

@final
class Expander:
    @staticmethod
    def torus(degree: int, m: int, derivation: _Derivation) -> Expander: ...
    @staticmethod
    def lps(p: int, q: int, derivation: _Derivation) -> Expander: ...
    @staticmethod
    def random(
        vertices: int, degree: int, slack: float, derivation: _Derivation, run: Run
    ) -> Expander: ...
    def describe(self) -> tuple[int, int, Range | None]: ...
    def neighbors(self, run: Run) -> _Whole: ...
    def edges(self) -> _Arrays: ...
    def save(self, path: Path, comment: str, run: Run) -> None: ...
    def check(self, tolerance: float, epsilon: float, run: Run) -> _Outcome[_Fields]: ...

@final
class Worker:
    def __new__(cls, plan: bytes) -> Worker: ...
    def run(self, orders: list[bytes]) -> list[bytes]: ...

def volume(
    model: Model, method: str, accuracy: Range, run: Run
) -> _Outcome[tuple[_Fields | None, _Fields, str | None]]: ...
def describe_estimate(
    ln_value: float, ln_interval: Range, confidence: float, guarantee: str
) -> str: ...
def sample(
    model: Model, law: object, ess: float, draws: int | None, chains: int | None, run: Run
) -> _Outcome[_Fields]: ...
def write_sampling_page(
    path: Path,
    title: str,
    facts: list[tuple[str, str]],
    variables: list[tuple[str, list[float], list[float]]],
    draws: Floats,
) -> None: ...
def read_graphs(
    path: Path, header: bool | None, run: Run
) -> list[tuple[Sequence[Hashable], _Arrays, _Lists]]: ...
def graph_of_matrix(matrix: Matrix) -> _Arrays: ...
def graph_of_adjacency(
    adjacency: Iterable[tuple[Any, Any]],
    numbers: dict[Any, int] | None,
    is_directed: bool,
    is_multigraph: bool,
    weight: Hashable | None,
) -> _Arrays: ...
def count_colorings(
    graph: Graph, terms: _Terms, method: str, accuracy: Range, run: Run
) -> _Outcome[tuple[int | None, _Fields | None, str | None]]: ...
def sample_colorings(
    graph: Graph, terms: _Terms, method: str, draws: int, closeness: tuple[float, str], run: Run
) -> tuple[_Whole, tuple[Guarantee, list[_Fields]]]: ...
def check_graph(graph: Graph, tolerance: float, epsilon: float, run: Run) -> _Outcome[_Fields]: ...
def amplification_plans(request: _Request) -> list[_Fields]: ...
def amplify(
    test: Callable[[int], bool], request: _Request, fewest: str, random_bits: bytes | None, run: Run
) -> _Fields: ...
def is_prime(
    number: int, log2_target: float, fewest: str, random_bits: bytes | None, run: Run
) -> _Fields: ...
