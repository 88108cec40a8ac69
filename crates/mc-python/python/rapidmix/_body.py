"""From a file, arrays, points or a COBRA model to a body."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import MatrixLike, is_a
from ._cobra import flux_polytope
from ._errors import InputError
from ._layout import Columns, layout
from ._native import Model
from ._run import Run

BodyLike: TypeAlias = Any
"""A path, a `cobra.Model`, or the matrix `A`."""
Bounds: TypeAlias = Any
"""One pair for all variables, a pair for each, pairs by name, or a `scipy.optimize.Bounds`."""
Digits: TypeAlias = int | Literal["exact"] | None
"""The significant digits that decimals were rounded to. None judges that from the numbers."""
BodyFormat: TypeAlias = Literal["sbml", "cobra", "cdd", "table"] | None
"""The format of a file. None lets its contents tell."""


class Description(TypedDict):
    A: MatrixLike | None
    b: ArrayLike | None
    A_eq: MatrixLike | None
    b_eq: ArrayLike | None
    bounds: Bounds | None
    vertices: MatrixLike | None
    names: Iterable[object] | None
    format: BodyFormat
    columns: Columns | None


def load(body: BodyLike | None, given: Description, digits: Digits, run: Run) -> Model:
    word = "auto" if digits is None else str(digits)
    settled = layout(body, given["format"], given["columns"])
    model = None
    if isinstance(body, str | os.PathLike):
        model = Model.read(body, settled, word, run)
    elif is_a(body, "cobra", "Model"):
        model = flux_polytope(body)
    elif body is not None:
        if given["A"] is not None:
            raise InputError("A is given twice, since the first argument is no path or model")
        given["A"] = body
    names = _names(given)
    if given["vertices"] is not None:
        if model is not None:
            raise InputError("vertices cannot be given with a path or a model")
        model = Model.hull(_arrays.dense("vertices", given["vertices"]), names, word, run)
    elif model is not None and names is not None and names != model.names:
        raise InputError("a file or a model names its own variables, and those names differ")
    model = _constrain(model, names, given["A"], given["b"], "")
    model = _constrain(model, names, given["A_eq"], given["b_eq"], "_eq")
    if given["bounds"] is not None:
        model = _bound(model, names, given["bounds"])
    if model is None:
        raise InputError("give a path, a model, A and b, A_eq and b_eq, bounds, or vertices")
    return model if digits is None else model.with_digits(word)


def _constrain(
    model: Model | None, names: list[str] | None, matrix: Any, side: Any, suffix: str
) -> Model | None:
    """Adds the rows of `A` or `A_eq`, to a new model if there is none yet."""
    if matrix is None and side is None:
        return model
    left, right = "A" + suffix, "b" + suffix
    if matrix is None or side is None:
        raise InputError(f"{left} and {right} must be given together")
    rows = _arrays.matrix(left, matrix)
    count, width = _arrays.shape(rows)
    model = model or Model(width, names)
    if width != model.variables:
        raise InputError(f"{left} has {width} columns, for {model.variables} variables")
    high = _arrays.vector(right, _aligned(right, side, matrix), count, f"row of {left}")
    model.constrain(rows, high if suffix else None, high, left)
    return model


def _bound(model: Model | None, names: list[str] | None, bounds: Any) -> Model:
    if is_a(bounds, "pandas", "DataFrame"):
        is_labelled = bounds.index.inferred_type == "string"
        bounds = bounds.T.to_dict("list") if is_labelled else bounds.to_numpy()
    if is_named(bounds):
        named = {str(name): _pair(pair) for name, pair in bounds.items()}
        model = model or Model(len(names or named), names or list(named))
        model.set_bounds([(model.find(name), *pair) for name, pair in named.items()])
        return model
    pairs = _pairs(bounds)
    model = model or Model(len(names or pairs), names)
    if len(pairs) not in (1, model.variables):
        raise InputError(f"bounds has {len(pairs)} pairs, for {model.variables} variables")
    model.set_bounds([(j, *pairs[j % len(pairs)]) for j in range(model.variables)])
    return model


def is_named(values: Any) -> bool:
    """Whether these are values by the names of variables, and not by their places."""
    if is_a(values, "pandas", "Series"):
        return bool(values.index.inferred_type == "string")
    return isinstance(values, Mapping)


def _names(given: Description) -> list[str] | None:
    """The names that are given, or that head the columns of data frames."""
    tables: tuple[Any, ...] = (given["A"], given["A_eq"], given["vertices"])
    headings = [table.columns for table in tables if is_a(table, "pandas", "DataFrame")]
    found = [list(map(str, names)) for names in headings if names.inferred_type == "string"]
    if any(names != found[0] for names in found):
        raise InputError("the data frames must have the same columns, in the same order")
    if given["names"] is not None:
        return list(map(str, given["names"]))
    return found[0] if found else None


def _aligned(name: str, side: Any, matrix: Any) -> Any:
    if is_a(matrix, "pandas", "DataFrame") and is_named(side):
        if set(side.keys()) != set(matrix.index):
            raise InputError(f"{name} must have the labels of the rows of its matrix")
        return [side[label] for label in matrix.index]
    return side


def _pairs(bounds: Any) -> list[tuple[float, float]]:
    if is_a(bounds, "scipy.optimize", "Bounds"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    if not isinstance(bounds, Iterable):
        return [_pair(bounds)]
    items = bounds.tolist() if isinstance(bounds, np.ndarray) else list(bounds)
    is_one_pair = not any(isinstance(item, Iterable) for item in items)
    return [_pair(items)] if is_one_pair else [_pair(item) for item in items]


def _pair(pair: Any) -> tuple[float, float]:
    try:
        low, high = pair
        return -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"bounds must be pairs of numbers or None, not {pair!r}") from None
