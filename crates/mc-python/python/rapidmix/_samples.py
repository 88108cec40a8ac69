"""Draws from a body, with their diagnostics."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from . import _native
from ._arrays import Floats, Path, destination
from ._result import Guarantee, Result

if TYPE_CHECKING:
    import pandas as pd

STATISTICS = (
    "mean",
    "sd",
    "5%",
    "50%",
    "95%",
    "mcse_mean",
    "mcse_sd",
    "ess_bulk",
    "ess_tail",
    "r_hat",
)
_ARVIZ_NAMES = {"chain", "draw", "variable", "summary", "metric"}
"""The dimensions that ArviZ gives to a posterior and to its summary."""


@dataclass(frozen=True, repr=False, eq=False)
class Samples(Result):
    """Chains of equal length. `samples[name]` gives the draws of one variable."""

    draws: Floats
    """By chain, draw and variable."""
    variables: list[str]
    bounds: Floats
    """The two bounds of each variable, which may be infinite."""
    statistics: Floats
    """The numbers of `summary`. Those that a constant variable lacks are NaN."""
    dimension: int
    target: str
    walk: str | None
    seed: int
    note: str | None = None
    """What was taken as equal to within its rounding, if anything."""

    @property
    def guarantee(self) -> Guarantee:
        """Walks in a body have no usable proved length, so only a single point is exact."""
        return cast(Guarantee, _native.describe_samples(self)["guarantee"])

    @property
    def min_ess(self) -> float:
        """The least effective sample size in the bulk, over the variables that are not constant."""
        return float(_native.describe_samples(self)["min_ess"])

    @property
    def min_ess_tail(self) -> float:
        """The same, in the tails."""
        return float(_native.describe_samples(self)["min_ess_tail"])

    @property
    def max_rhat(self) -> float:
        """The greatest rank-normalised split R-hat."""
        return float(_native.describe_samples(self)["max_rhat"])

    def __getitem__(self, name: str) -> Floats:
        if name not in self.variables:
            raise KeyError(name)
        return self.draws[:, :, self.variables.index(name)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.draws, dtype=dtype) if copy else np.asarray(self.draws, dtype=dtype)

    def summary(self) -> pd.DataFrame:
        """Moments, quantiles and diagnostics, with a row for each variable."""
        import pandas as pd

        return pd.DataFrame(self.statistics, index=self.variables, columns=STATISTICS, copy=True)

    def to_pandas(self) -> pd.DataFrame:
        """A column for each variable, and a row for each chain and draw."""
        import pandas as pd

        chains, length, width = self.draws.shape
        index = pd.MultiIndex.from_product([range(chains), range(length)], names=["chain", "draw"])
        return pd.DataFrame(self.draws.reshape(-1, width), index, self.variables, copy=True)

    def to_arviz(self) -> Any:
        """ArviZ data, whose posterior has each variable by its name.

        A `/` in a name becomes `_`, and a name that ArviZ needs, such as `chain`, gets `_` at its
        end.
        """
        import arviz

        posterior: dict[str, Floats] = {}
        own = set(self.variables)
        for place, variable in enumerate(self.variables):
            name = variable.replace("/", "_")
            while name in _ARVIZ_NAMES or name in posterior or (name != variable and name in own):
                name += "_"
            posterior[name] = self.draws[:, :, place]
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=posterior)
        return arviz.from_dict({"posterior": posterior})

    def report(self, path: Path, title: str = "Draws") -> None:
        """Write a self-contained HTML page of marginals, traces and diagnostics."""
        facts = [(label, str(value)) for label, value in self._facts()]
        variables = zip(self.variables, self.bounds.tolist(), self.statistics.tolist(), strict=True)
        _native.write_sampling_page(destination(path), title, facts, list(variables), self.draws)

    def _facts(self) -> Iterator[tuple[str, object]]:
        yield from _native.describe_samples(self)["facts"]
        yield "seed", self.seed
