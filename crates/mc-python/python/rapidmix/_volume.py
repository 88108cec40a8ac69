"""The volume of a convex body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Literal

from numpy.typing import ArrayLike

from . import _native
from ._arrays import MatrixLike
from ._body import BodyFormat, BodyLike, Bounds, Description, Digits, load
from ._layout import Columns
from ._result import Guarantee, Range, Record, exp, settle
from ._run import Progress, Run

if TYPE_CHECKING:
    from ._cluster import ExecutorLike


@dataclass(frozen=True, repr=False)
class Volume(Record):
    """A volume, measured within the affine hull of its body."""

    ln_volume: float
    """Its natural logarithm, which cannot overflow."""
    ln_interval: Range
    confidence: float
    guarantee: Guarantee
    dimension: int
    ambient_dimension: int
    """The number of variables."""
    method: str
    approximate_equalities: bool
    """Whether rows that agree only to within the rounding of their digits were taken as equal."""
    seed: int
    note: str | None = None
    """Which rows those are, and how they were rounded."""

    @property
    def volume(self) -> float:
        """The volume itself, which is 0 or infinite past the range of floats."""
        return exp(self.ln_volume)

    @property
    def interval(self) -> Range:
        """The interval of `volume`."""
        return exp(self.ln_interval[0]), exp(self.ln_interval[1])

    def _facts(self) -> Iterator[tuple[str, object]]:
        # The interval and the logarithm are attributes.
        facts = _native.describe_volume(self)
        yield from (fact for fact in facts if fact[0] not in ("interval", "ln volume"))
        yield "seed", self.seed


def volume(
    body: BodyLike | None = None,
    /,
    b: ArrayLike | None = None,
    *,
    A: MatrixLike | None = None,
    A_eq: MatrixLike | None = None,
    b_eq: ArrayLike | None = None,
    bounds: Bounds | None = None,
    vertices: MatrixLike | None = None,
    names: Iterable[object] | None = None,
    format: BodyFormat = None,
    columns: Columns | None = None,
    digits: Digits = None,
    error: float = 0.1,
    confidence: float = 0.95,
    method: Literal["auto", "nested-balls", "rejection"] = "auto",
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
    executor: ExecutorLike | None = None,
) -> Volume:
    """Measure a convex body, to within a factor 1 ± `error` at the given `confidence`.

    Parameters
    ----------
    body
        The path of a file that the binary reads, a `cobra.Model`, or the matrix `A`.
    A, b, A_eq, b_eq
        The constraints `A @ x <= b` and `A_eq @ x == b_eq`, dense or sparse. They add to those
        of a file, a model or a hull.
    bounds
        One pair `(low, high)` for all variables, a pair for each, or a mapping from names to
        pairs. None is no bound. They replace those of a file or a model. No bound is implied.
    vertices
        Points as rows, whose convex hull is the body.
    names
        The names of the variables. By default, the columns of a data frame, or x1, x2 and so on.
    format, columns
        The format of the file, which its contents tell by default, and the columns of a table to
        read, in order, by heading or by place from 0.
    digits
        The significant digits that the numbers were rounded to, or "exact". By default that is
        judged from the numbers, and an `InputError` asks for it where two readings are plausible.
    method
        "nested-balls" is the classical method, and far slower. "rejection" has a proved interval,
        but works only in a few dimensions.
    seed, threads, time_limit, progress, executor
        See `help(rapidmix)`.

    Raises
    ------
    EmptyError, UnboundedError
        If the body is so.
    UnconvergedError
        If the request was not met. Its `partial` may hold a volume with a wider interval.
    """
    given = Description(
        A=A,
        b=b,
        A_eq=A_eq,
        b_eq=b_eq,
        bounds=bounds,
        vertices=vertices,
        names=names,
        format=format,
        columns=columns,
    )
    with Run(seed, threads, time_limit, progress, executor) as run:
        model = load(body, given, digits, run)
        known, shortfall = _native.volume(model, method, (error, confidence), run)
    if known["ln_volume"] is None:
        return settle(None, shortfall)
    known.update(seed=run.seed, ln_interval=tuple(known["ln_interval"]))
    return settle(Volume(**{field.name: known[field.name] for field in fields(Volume)}), shortfall)
