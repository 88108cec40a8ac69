"""Data frames as square matrices, and as lists of edges."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ._arrays import is_a
from ._errors import InputError

_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("tail", "head"),
    ("origin", "destination"),
    ("node1", "node2"),
    ("u", "v"),
]


def end_columns(frame: Any) -> tuple[Hashable, Hashable] | None:
    """The columns that hold the ends of edges, if their names show that the frame lists edges."""
    columns = {str(label).lower(): label for label in frame.columns}
    if len(frame) > 2 and is_simple_graph(frame):
        return None
    for first, second in _ENDS:
        # Vertices that bear such names label rows too.
        if first in columns and second in columns and columns[first] not in frame.index:
            return columns[first], columns[second]
    return None


def is_simple_graph(frame: Any) -> bool:
    """Whether the entries are square and symmetric, with zeros on the diagonal."""
    if frame.shape[0] != frame.shape[1] or frame.isna().any(axis=None):
        return False
    values = frame.to_numpy()
    return np.array_equal(values, values.T) and not values.diagonal().any()


def square_frame(frame: Any, *, fill: bool = False) -> tuple[Any, list[Any]]:
    """A data frame with its columns in the order of its rows, and their labels.

    Labels go by position only if one side is a mere numbering. With `fill`, a row that has no
    column gets one of zeros, which a table of counts leaves out.
    """
    rows, columns = list(frame.index), list(frame.columns)
    down, across = _places(rows), _places(columns)
    if across.keys() == down.keys():
        return frame.iloc[:, [across[key] for key in down]], rows
    shares_labels = not down.keys().isdisjoint(across)
    if _is_numbering(frame.columns, shares_labels):
        return frame, rows
    if _is_numbering(frame.index, shares_labels):
        return frame, columns
    if fill and across.keys() < down.keys():
        return frame.set_axis(list(across), axis=1).reindex(columns=list(down), fill_value=0), rows
    strays = [
        f"the column {columns[j]!r} has no row" for key, j in across.items() if key not in down
    ]
    strays += [f"the row {rows[i]!r} has no column" for key, i in down.items() if key not in across]
    raise InputError(
        f"the rows and the columns of the data frame must have the same labels, but {strays[0]}; "
        "add it with reindex, or pass to_numpy() to match them by position"
    )


def _places(labels: list[Any]) -> dict[str, int]:
    """Labels from a file are strings in the header, but may be numbers in the index."""
    places: dict[str, int] = {}
    for place, label in enumerate(labels):
        is_whole = isinstance(label, float) and label.is_integer()
        if places.setdefault(str(int(label) if is_whole else label), place) != place:
            raise InputError(f"the data frame has the label {label!r} twice on one side")
    return places


def is_default(index: Any) -> bool:
    """Whether pandas made these labels up, for want of any."""
    is_range = is_a(index, "pandas", "RangeIndex")
    return is_range and index.name is None and (index.start, index.step) == (0, 1)


def _is_numbering(index: Any, shares_labels: bool) -> bool:
    return is_default(index) or (not shares_labels and list(index) == list(range(len(index))))
