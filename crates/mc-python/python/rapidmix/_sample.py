"""Draws from a convex body."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import MatrixLike, whole
from ._body import BodyFormat, BodyLike, Bounds, Description, Digits, load
from ._errors import InputError
from ._layout import Columns
from ._result import settle
from ._run import Progress, Run
from ._samples import STATISTICS, Samples
from ._targets import Target, plain

if TYPE_CHECKING:
    from ._cluster import ExecutorLike


def sample(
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
    ess: float | None = None,
    draws: int | None = None,
    chains: int | None = None,
    target: Target | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
    executor: ExecutorLike | None = None,
) -> Samples:
    """Draw from a convex body until the draws converge. There is nothing to tune.

    Parameters
    ----------
    body, A, b, A_eq, b_eq, bounds, vertices, names, format, columns, digits
        The body, as for `volume`.
    ess
        Draw until every variable has this effective sample size, in the bulk and the tails, and
        R-hat is at most 1.01. The default is 1000.
    draws
        Or make exactly this many draws, over all chains.
    chains
        The number of independent chains, and so of workers that can help. By default it is 4, or
        a number that divides `draws`.
    target
        A `Gaussian`, an `Exponential`, or a function from a point to its log-density up to a
        constant. By default the law is uniform. A function is called from several threads in
        turn, and cannot go to an executor.
    seed, threads, time_limit, progress, executor
        See `help(rapidmix)`.

    Raises
    ------
    EmptyError, UnboundedError
        If the body is empty, or unbounded where the density does not fall.
    UnconvergedError
        If the request was not met. Its `partial` holds any draws that were made.
    """
    if ess is not None and draws is not None:
        raise InputError("give ess or draws, but not both")
    if callable(target) and executor is not None:
        raise InputError("a log-density cannot go to an executor")
    draws = None if draws is None else whole("draws", draws, 1, 2**40)
    chains = None if chains is None else whole("chains", chains, 1, 1024)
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
        name, law = plain(target, model)
        drawn, shortfall = _native.sample(
            model, law, 1000 if ess is None else ess, draws, chains, run
        )
    if drawn["length"] == 0:
        return settle(None, shortfall)
    values = drawn["values"].reshape(drawn["chains"], -1, model.variables)
    samples = Samples(
        draws=values[:, : drawn["length"]],
        variables=model.names,
        bounds=np.array(model.bounds),
        statistics=drawn["summaries"].reshape(-1, len(STATISTICS)),
        dimension=drawn["dimension"],
        target=name,
        walk=drawn["walk"],
        seed=run.seed,
        note=drawn["note"],
    )
    return settle(samples, shortfall)
