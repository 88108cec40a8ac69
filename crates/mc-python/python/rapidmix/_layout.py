"""What a caller may settle about a file: its format, and the columns that count."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from ._arrays import whole
from ._errors import InputError

Columns: TypeAlias = Iterable[str | int]
"""Columns of a table, each by its heading or by its place, counted from 0."""
Layout: TypeAlias = tuple[str | None, list[str | int] | None]

_MAX_COLUMNS = 2**22
"""A row of a table has at most 4 MiB."""


def layout(source: object, format: str | None, columns: Columns | None) -> Layout:
    """Checks both arguments, which apply only if the source is a path."""
    if (format is not None or columns is not None) and not isinstance(source, str | os.PathLike):
        raise InputError("format and columns apply only to the path of a file")
    name = None if format is None else str(format)
    if columns is None:
        return name, None
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        raise InputError(f"columns must be a list of headings or places, not {columns!r}")
    chosen: list[str | int] = [
        column if isinstance(column, str) else whole("a column", column, 0, _MAX_COLUMNS)
        for column in columns
    ]
    if not chosen:
        raise InputError("columns is empty")
    return name, chosen
