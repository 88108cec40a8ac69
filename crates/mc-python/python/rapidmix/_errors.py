"""The exceptions. Their messages come from Rust."""

from collections.abc import Sequence
from typing import Any

_SHOWN = 12


class Error(Exception):
    """The base of every exception that is particular to rapidmix."""

    __module__ = "rapidmix"


class InputError(Error, ValueError):
    """An argument is meaningless, or past a limit."""

    __module__ = "rapidmix"


class FormatError(InputError):
    """A file cannot be understood. The message gives its path, the line and the cause."""

    __module__ = "rapidmix"


class EmptyError(Error, ValueError):
    """There is nothing to measure or draw.

    `conflict` lists constraints that contradict each other, if such a set was found.
    """

    __module__ = "rapidmix"

    def __init__(self, message: str, conflict: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.conflict = list(conflict)

    def __str__(self) -> str:
        rest = len(self.conflict) - _SHOWN
        more = [f"and {rest} more, in .conflict"] if rest > 0 else []
        return "\n  ".join([super().__str__(), *self.conflict[:_SHOWN], *more])


class UnboundedError(Error, ValueError):
    """The body contains a ray. `variable` names one that has no bound, if one was found."""

    __module__ = "rapidmix"

    def __init__(self, message: str, variable: str | None = None) -> None:
        super().__init__(message)
        self.variable = variable

    def __str__(self) -> str:
        escapes = f", along which {self.variable} escapes" if self.variable else ""
        return super().__str__() + escapes


class UnconvergedError(Error, RuntimeError):
    """A run ended short of the request.

    `partial` is the result so far, of the type that the call returns, or None if nothing is known.
    """

    __module__ = "rapidmix"

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


class ClusterError(Error, RuntimeError):
    """An executor dropped a task, or gave a reply that is not the task's."""

    __module__ = "rapidmix"
