"""What results share: how they print, and what happens to one that falls short."""

import math
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ._errors import UnconvergedError

if TYPE_CHECKING:
    import pandas as pd

Guarantee = Literal["exact", "proved", "estimated"]
Distance = Literal["tv", "rpd"]
Range = tuple[float, float]
R = TypeVar("R")


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A result, which prints as a few lines."""

    def _facts(self) -> Iterator[tuple[str, object]]:
        return ((field.name, getattr(self, field.name)) for field in fields(self))

    def __repr__(self) -> str:
        facts = [(label, value) for label, value in self._facts() if value is not None]
        width = max(len(label) for label, _ in facts)
        return "\n".join(f"{label:{width}}  {_text(value)}" for label, value in facts)


@dataclass(frozen=True, repr=False, eq=False)
class Record(Result):
    """A result that fits one row of a table."""

    def to_pandas(self) -> "pd.Series[Any]":
        """The fields as a series. A list of such series makes a data frame."""
        import pandas as pd

        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return pd.Series(values, dtype=object)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, tuple):
        return " to ".join(f"{end:.6g}" for end in dict.fromkeys(value))
    return reprlib.repr(value) if isinstance(value, list) else str(value)


def settle(result: R | None, shortfall: str | None) -> R:
    """The result, unless it is less than was asked."""
    if shortfall is not None or result is None:
        raise UnconvergedError(shortfall or "nothing is known", result)
    return result


def exp(logarithm: float) -> float:
    """Infinite past the range of floats, where `math.exp` would raise."""
    try:
        return math.exp(logarithm)
    except OverflowError:
        return math.inf
