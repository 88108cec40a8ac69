"""The flux polytope of a live `cobra.Model`.

It is read from the model's solver, which alone knows of extra constraints and variables. There a
reaction is a forward and a reverse variable, and here it is their difference.
"""

import math
from typing import Any

import numpy as np

from ._errors import InputError
from ._native import Model

_NO_BOUND = 1e308
"""Solvers spell "no bound" as the largest float, and a copied model has it in place of infinity."""


def flux_polytope(model: Any) -> Model:
    _expect_open_boundary(model)
    reactions = list(model.reactions)
    # For each variable of the solver, the column that it is part of, and whether it is a reverse.
    places: dict[str, tuple[int, bool]] = {}
    names, bounds = [], []
    for column, reaction in enumerate(reactions):
        forward, reverse = reaction.forward_variable, reaction.reverse_variable
        places |= {forward.name: (column, False), reverse.name: (column, True)}
        (least, most), (least_back, most_back) = _range(forward), _range(reverse)
        names.append(reaction.id)
        bounds.append((least - most_back, most - least_back))
    for variable in model.variables:
        if variable.type != "continuous":
            raise InputError(f"{variable.name} is {variable.type}, so the model is not convex")
        if variable.name not in places:
            places[variable.name] = (len(names), False)
            names.append(variable.name)
            bounds.append(_range(variable))

    starts, terms, sides, labels = [0], list[tuple[int, float]](), [], []
    for constraint in model.constraints:
        if not constraint.is_Linear or constraint.indicator_variable is not None:
            raise InputError(f"the constraint {constraint.name} is not linear")
        halves: dict[int, list[float]] = {}
        for variable, value in constraint.get_linear_coefficients(constraint.variables).items():
            column, is_reverse = places[variable.name]
            halves.setdefault(column, [0.0, 0.0])[is_reverse] = float(value)
        for column, (ahead, back) in halves.items():
            is_flux = column < len(reactions)
            terms.append(
                (column, _net(ahead, back, reactions[column], constraint) if is_flux else ahead)
            )
        starts.append(len(terms))
        sides.append(_range(constraint))
        is_balance = model.metabolites.has_id(constraint.name)
        labels.append(f"the balance of {constraint.name}" if is_balance else constraint.name)

    polytope = Model(len(names), names)
    columns = np.array([column for column, _ in terms], dtype=np.int64)
    values = np.array([value for _, value in terms], dtype=np.float64)
    low, high = np.array(sides, dtype=np.float64).reshape(-1, 2).T.copy()
    rows = (len(names), np.array(starts, dtype=np.int64), columns, values)
    polytope.constrain(rows, low, high, labels)
    polytope.set_bounds([(column, *pair) for column, pair in enumerate(bounds)])
    return polytope


def _expect_open_boundary(model: Any) -> None:
    """Older models mark the outside of an exchange by the suffix `_b`, which cobra balances."""
    marked = [metabolite for metabolite in model.metabolites if metabolite.id.endswith("_b")]
    if any(len(metabolite.reactions) != 1 for metabolite in marked):
        return
    for metabolite in marked:
        (reaction,) = metabolite.reactions
        stem = metabolite.id.removesuffix("_b")
        is_exchange = [member.id.startswith(stem) for member in reaction.metabolites] == [True] * 2
        if is_exchange and _range(metabolite.constraint) == (0, 0):
            raise InputError(
                f"every flux across the boundary is blocked because {metabolite.id} is balanced; "
                "remove the metabolites that end in _b"
            )


def _range(bounded: Any) -> tuple[float, float]:
    low, high = bounded.lb, bounded.ub
    return (
        -math.inf if low is None or low <= -_NO_BOUND else float(low),
        math.inf if high is None or high >= _NO_BOUND else float(high),
    )


def _net(ahead: float, back: float, reaction: Any, constraint: Any) -> float:
    """The coefficient of a flux, from those of its two halves."""
    if ahead == -back or _range(reaction.reverse_variable) == (0, 0):
        return ahead
    if _range(reaction.forward_variable) == (0, 0):
        return -back
    raise InputError(
        f"the constraint {constraint.name} treats the two directions of {reaction.id} apart; "
        "write it with flux_expression, or split the reaction in two"
    )
