"""Hypotheses that are meant for every value of a variable, though they do not say so."""

from collections.abc import Mapping, Sequence

from sympy import (
    And,
    Basic,
    Derivative,
    Eq,
    Gt,
    Indexed,
    Lt,
    Ne,
    Not,
    Or,
    Product,
    Sum,
    Symbol,
    Tuple,
)
from sympy.core.function import AppliedUndef

from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import BINDERS
from stepcheck._model.quantity import Quantity
from stepcheck._model.terms import Every


def generalised(
    given: Sequence[Basic],
    sides: Sequence[Basic],
    premises: Mapping[Basic, Sequence[Basic]] | None = None,
) -> tuple[Basic, ...]:
    """With `every` written in, so that the report shows how each was read.

    That is so for an index that the sides only sum over, and for the variables of a differential
    equation. One of the `premises` may also be differentiated where the sides do that, but it
    holds only under the conditions that it came with.
    """
    premises = premises or {}
    free = frozenset().union(*map(free_variables, sides))
    loops = (loop for part in (*sides, *given) for loop in part.atoms(Sum, Product))
    summed = {index for loop in loops for index in loop.variables} - free
    indices = {h: sorted(summed & _arguments(h, Indexed, AppliedUndef), key=str) for h in given}
    general = {index for found in indices.values() for index in found}
    ranges = [h for h in given if not indices[h] and free_variables(h) & general]
    found = []
    for condition in (h for h in given if h not in ranges):
        differentiated = _differentiated(condition, *(sides if condition in premises else ()))
        variables = indices[condition]
        if guards := [h for h in ranges if free_variables(h) & set(variables)]:
            condition = Or(Not(And(*guards)), condition)
        elif isinstance(condition, Eq) and differentiated & _arguments(condition, AppliedUndef):
            variables = sorted({*variables, *_arguments(condition, AppliedUndef)}, key=str)
            guards = [h for h in premises.get(condition, ()) if free_variables(h) & set(variables)]
            if guards and not _is_local(condition, guards, sides):
                condition = Or(Not(And(*guards)), condition)
        for variable in variables:
            condition = Every(variable, condition)
        found.append(condition)
    return tuple(dict.fromkeys(found))


def _is_local(equation: Basic, guards: Sequence[Basic], sides: Sequence[Basic]) -> bool:
    """Whether it holds all around the one place at which the sides read its functions."""
    parts = Tuple(*sides)
    stated = equation.atoms(AppliedUndef)
    elsewhere = {applied.func for applied in parts.atoms(AppliedUndef) - stated}
    is_open = all(isinstance(guard, Lt | Gt | Ne) for guard in guards)
    return is_open and not parts.has(*BINDERS, Quantity) and not equation.has(*elsewhere)


def _arguments(condition: Basic, *kinds: type) -> frozenset[Symbol]:
    """The free variables that are an index or an argument of some arbitrary data in it."""
    places = (place for data in condition.atoms(*kinds) for place in data.args)
    if Indexed in kinds:
        places = (variable for place in places for variable in free_variables(place))
    return free_variables(condition) & set(places)


def _differentiated(*parts: Basic) -> set[Symbol]:
    """The variables by which some arbitrary function is differentiated."""
    return {
        variable
        for part in parts
        for derivative in part.atoms(Derivative)
        for variable, _ in derivative.variable_count
        if variable in _arguments(derivative.expr, AppliedUndef)
    }
