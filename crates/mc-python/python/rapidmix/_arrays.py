"""From the numbers and arrays that users hold to the plain forms that Rust takes."""

import operator
import os
import sys
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Compressed: TypeAlias = tuple[int, NDArray[np.int64], NDArray[np.int64], Floats]
"""The width, row starts, columns and values of a sparse matrix."""
Matrix: TypeAlias = Floats | Compressed
MatrixLike: TypeAlias = Any
"""Nested lists, a numpy or scipy.sparse array, or a data frame."""
Path: TypeAlias = str | os.PathLike[str]


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance`, for a package that need not be installed and is never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def destination(path: Path) -> Path:
    """A path to write to. It may lead to standard output, so what was printed must go first."""
    if sys.stdout is not None:
        sys.stdout.flush()
    return path


def is_sparse(value: object) -> bool:
    return is_a(value, "scipy.sparse", "sparray") or is_a(value, "scipy.sparse", "spmatrix")


def whole(name: str, value: SupportsIndex, least: int, most: int | None) -> int:
    """An integer in a range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be an integer, not {value!r}") from None
    if number < least:
        raise InputError(f"{name} must be at least {least}")
    if most is not None and number > most:
        raise InputError(f"{name} must be at most {most}")
    return number


def floats(name: str, value: Any) -> Floats:
    """A contiguous array of any shape. It may be the user's own, so never write to it."""
    if is_a(value, "numpy.ma", "MaskedArray") and np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its entries are of type {array.dtype}")
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers, but {error}") from None
    return array if array.flags.aligned else array.copy()


def vector(name: str, value: Any, length: int, each: str) -> Floats:
    """A row, a column, or one number for all."""
    array = floats(name, value.toarray() if is_sparse(value) else value)
    if array.ndim == 0:
        return np.full(length, array)
    if array.shape not in ((length,), (length, 1), (1, length)):
        raise InputError(
            f"{name} must have an entry for each {each}, {length} in all, "
            f"but its shape is {array.shape}"
        )
    return array.reshape(length)


def dense(name: str, value: MatrixLike) -> Floats:
    array = floats(name, value.toarray() if is_sparse(value) else value)
    _expect_matrix(name, array.shape)
    return array


def matrix(name: str, value: MatrixLike) -> Matrix:
    if not is_sparse(value):
        return dense(name, value)
    _expect_matrix(name, value.shape)
    rows = value.tocsr()
    starts, columns = (np.ascontiguousarray(a, dtype=np.int64) for a in (rows.indptr, rows.indices))
    return rows.shape[1], starts, columns, floats(name, rows.data)


def shape(rows: Matrix) -> tuple[int, ...]:
    return (len(rows[1]) - 1, rows[0]) if isinstance(rows, tuple) else rows.shape


def _expect_matrix(name: str, sides: tuple[int, ...]) -> None:
    if len(sides) != 2:
        raise InputError(f"{name} must have rows and columns, but its shape is {sides}")
