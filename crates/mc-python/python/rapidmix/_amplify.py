"""Error reduction for randomized algorithms, with few random bits."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Rational
from typing import Any, Literal, TypeAlias

from . import _native
from ._arrays import whole
from ._errors import InputError
from ._result import Record
from ._run import Progress, Run

Probability: TypeAlias = float | Rational
"""A `Fraction` can be smaller than any float."""
Goal: TypeAlias = Literal["bits", "trials"]

_MAX_TRIALS = 1_000_000


@dataclass(frozen=True)
class Plan(Record):
    """A way to make the seeds of the trials, with the error that is proved for it."""

    name: str
    stride: int | None
    """The steps between samples, if it is a walk on an expander."""
    trials: int
    bits: int
    error_bound: float
    log2_error_bound: float


@dataclass(frozen=True, repr=False)
class Decision(Record):
    """A verdict. As a condition, it stands for that verdict."""

    verdict: bool
    error_bound: float
    """The most probability that it is wrong, which is 0 where there is a witness."""
    log2_error_bound: float
    witness: int | None
    """The seed that gave a certain verdict, or the base that proves a number composite."""
    trials: int
    bits: int
    """The random bits that the trials took."""
    plan: Plan | None
    seed: int | None

    def __bool__(self) -> bool:
        return self.verdict

    def _facts(self) -> Iterator[tuple[str, object]]:
        is_certain = self.error_bound == 0
        bound = 0 if is_certain else math.ceil(10 * self.log2_error_bound) / 10
        yield "verdict", self.verdict
        yield "error", "none" if is_certain else f"probability at most 2^{bound:g}"
        yield "trials", self.plan and f"{self.trials} ({self.plan.name})"
        yield "bits", self.bits
        yield "seed", self.seed


def amplification_plans(
    seed_bits: int,
    base_error: float,
    target_error: Probability,
    *,
    one_sided: bool = False,
    max_trials: int = _MAX_TRIALS,
) -> list[Plan]:
    """The trials and random bits that each scheme needs, for those that can reach the target.

    The walk comes twice: with the fewest bits within `max_trials`, and with the fewest trials.
    """
    request = _request(seed_bits, base_error, one_sided or None, target_error, max_trials)
    return [Plan(**plan) for plan in _native.amplification_plans(request)]


def amplify(
    test: Callable[[int], bool],
    seed_bits: int,
    base_error: float,
    target_error: Probability,
    *,
    certain: bool | None = None,
    fewest: Goal = "bits",
    max_trials: int = _MAX_TRIALS,
    random_bits: bytes | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> Decision:
    """Repeat a randomized test until its verdict is wrong with probability `target_error` at most.

    Parameters
    ----------
    test
        A function from an integer of `seed_bits` bits to a verdict, with no other randomness. It
        is called on this thread, and its exceptions pass through.
    base_error
        The largest share of those integers on which it errs.
    certain
        The verdict that is never wrong, if there is one. Otherwise a majority decides, and
        `base_error` must be below ½.
    fewest
        What to save, within `max_trials`: random "bits", or "trials".
    random_bits
        Bytes to take the random bits from, such as those of `os.urandom`, and not from the seed.
    seed, time_limit, progress
        See `help(rapidmix)`.
    """
    request = _request(seed_bits, base_error, certain, target_error, max_trials)
    with Run(seed, None, time_limit, progress) as run:
        found = _native.amplify(test, request, fewest, random_bits, run)
    return _decision(found, run, random_bits)


def is_prime(
    number: int,
    target_error: Probability = 2.0**-128,
    *,
    fewest: Goal = "bits",
    random_bits: bytes | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Progress = None,
) -> Decision:
    """Test a number by Miller–Rabin. A composite passes with probability `target_error` at most.

    The options are those of `amplify`. Saving bits takes up to twice the fewest trials.
    """
    number = whole("number", number, 0, None)
    with Run(seed, threads, time_limit, progress) as run:
        found = _native.is_prime(number, _log2(target_error), fewest, random_bits, run)
    return _decision(found, run, random_bits)


def _request(
    seed_bits: int, base_error: float, certain: bool | None, target: Probability, max_trials: int
) -> "_native._Request":
    bits, most = whole("seed_bits", seed_bits, 0, 2**62), whole("max_trials", max_trials, 1, 2**62)
    return bits, base_error, certain, _log2(target), most


def _log2(target: Any) -> float:
    if not 0 < target <= 1:
        raise InputError(f"target_error must be above 0 and at most 1, not {target}")
    if isinstance(target, Rational):
        return math.log2(int(target.numerator)) - math.log2(int(target.denominator))
    return math.log2(target)


def _decision(found: dict[str, Any], run: Run, random_bits: bytes | None) -> Decision:
    plan = found.pop("plan")
    return Decision(
        **found, plan=plan and Plan(**plan), seed=run.seed if random_bits is None else None
    )
