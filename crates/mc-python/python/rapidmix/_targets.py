"""The laws that can be sampled, other than the uniform one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Floats, MatrixLike
from ._body import is_named
from ._errors import InputError
from ._frames import square_frame
from ._native import Model

Values: TypeAlias = ArrayLike | Mapping[str, float]
"""One number for all variables, one for each, or some by name."""


@dataclass(frozen=True)
class Gaussian:
    """A Gaussian, restricted to the body. Give `sd` for independent variables, or else `cov`.

    `mean` and `sd` may each be one number, an array, or a mapping by name. A variable that such a
    mapping leaves out, or whose `sd` is infinite, stays uniform.
    """

    mean: Values
    sd: Values | None = None
    cov: MatrixLike | None = None


@dataclass(frozen=True)
class Exponential:
    """The density exp(−rates · x), restricted to the body. `rates` may be a mapping by name."""

    rates: Values


Target: TypeAlias = Gaussian | Exponential | Callable[[Floats], float]


def plain(target: Target | None, model: Model) -> tuple[str, Any]:
    """The name of a law, and the form in which Rust takes it."""
    if target is None:
        return "uniform", None
    if isinstance(target, Exponential):
        return "exponential", _each("rates", target.rates, model, 0.0)
    if isinstance(target, Gaussian):
        return "Gaussian", _gaussian(target, model)
    if callable(target):
        return "custom", target
    raise InputError(f"target must be a Gaussian, an Exponential or a log-density, not {target!r}")


def _gaussian(target: Gaussian, model: Model) -> tuple[list[float], Any]:
    if (target.sd is None) == (target.cov is None):
        raise InputError("a Gaussian needs either sd or cov")
    mean = _each("mean", target.mean, model, math.nan)
    if target.cov is not None:
        cov = target.cov
        if _arrays.is_a(cov, "pandas", "DataFrame") and set(cov.index) == set(model.names):
            order = [list(cov.index).index(name) for name in model.names]
            cov = square_frame(cov)[0].iloc[order, order]
        return mean, _arrays.dense("cov", cov).tolist()
    sd = _each("sd", target.sd, model, math.inf)
    if is_named(target.mean):
        named = {model.find(str(name)) for name in _items(target.mean)}
        for j in set(range(model.variables)) - named:
            if is_named(target.sd) and sd[j] != math.inf:
                raise InputError(f"{model.names[j]} has an sd, but no mean")
            mean[j], sd[j] = 0.0, math.inf
    return mean, sd


def _items(named: Any) -> dict[Any, Any]:
    return dict(named.items())


def _each(name: str, values: Any, model: Model, default: float) -> list[float]:
    if is_named(values):
        given = {model.find(str(key)): value for key, value in _items(values).items()}
        values = [given.get(j, default) for j in range(model.variables)]
    numbers: list[float] = _arrays.vector(name, values, model.variables, "variable").tolist()
    return numbers
