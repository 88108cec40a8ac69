"""Sample from, and count, spaces too large to list.

Every answer says how far it can be trusted, and a run that falls short raises.

    >>> import rapidmix
    >>> triangle = rapidmix.volume(A=[[1, 1]], b=[1], bounds=(0, None), error=0.01, seed=1)
    >>> round(triangle.volume, 1), triangle.guarantee
    (0.5, 'estimated')

These options mean the same wherever they appear:

seed
    One seed gives one answer, here and from Rust or the binary, on any threads or cluster.
    Without one, a seed is drawn and kept in the result.
threads
    The number of threads. By default, one for each core.
time_limit
    Seconds after which `UnconvergedError` is raised with what is known.
progress
    Whether to draw a bar on standard error after a second; by default, only in a terminal or a
    notebook. A function is called instead with the share that is done.
executor
    A `concurrent.futures.Executor` or a Dask `Client`, which then runs the blocks of the work.
"""

from . import expander
from ._amplify import Decision, Plan, amplification_plans, amplify, is_prime
from ._chain import ChainAnalysis, FiniteChain, StateClass
from ._colorings import Colorings, Count, count_colorings, sample_colorings
from ._errors import (
    ClusterError,
    EmptyError,
    Error,
    FormatError,
    InputError,
    UnboundedError,
    UnconvergedError,
)
from ._graph import Graph, read_graphs
from ._native import VERSION
from ._sample import sample
from ._samples import Samples
from ._targets import Exponential, Gaussian
from ._volume import Volume, volume

__version__ = VERSION

__all__ = [
    "ChainAnalysis",
    "ClusterError",
    "Colorings",
    "Count",
    "Decision",
    "EmptyError",
    "Error",
    "Exponential",
    "FiniteChain",
    "FormatError",
    "Gaussian",
    "Graph",
    "InputError",
    "Plan",
    "Samples",
    "StateClass",
    "UnboundedError",
    "UnconvergedError",
    "Volume",
    "amplification_plans",
    "amplify",
    "count_colorings",
    "expander",
    "is_prime",
    "read_graphs",
    "sample",
    "sample_colorings",
    "volume",
]
