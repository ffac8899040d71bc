"""Where an indicator vanishes as one variable moves."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import sympy
from flint import arb, fmpq
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.compile.features import degree
from stepcheck._evaluate.numbers.arithmetic import call
from stepcheck._evaluate.numbers.exact import I, Value
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ONE, ball, magnitude

SEARCH_BITS = 80
SCANNED = 66  # as far out as the search along the real line goes
MOST_ZEROS = 5
_BESIDE = range(-6, 7, 2)  # a whole turn to either side
FINE_DEPTH, COARSE_DEPTH = 9, 2  # halvings of each cell, when every root is wanted


def searched(line: roots.Line, every: bool, near: Sequence[Value] = ()) -> list[Value]:
    """Close to zero and to the places `near`, or else `every` one within reach."""
    with meter.at(SEARCH_BITS, SEARCH_BITS - 10):
        grid = [*roots.outward_grid(arb(0), -1, 6), *roots.outward_grid(arb(0), 1, 6)]
        if every:
            found = roots.search_roots(line, grid, FINE_DEPTH)
            for side in (1, -1):  # a coarse look beyond the range that is promised
                outer = [x for x in roots.outward_grid(arb(0), side, 32) if abs(x) > SCANNED]
                found += roots.search_roots(line, outer, COARSE_DEPTH, touching=False)
            return [roots.recognise(root) for root in found]
        central = roots.search_roots(line, grid[2:-2], 2)
        far = roots.search_roots(line, grid[:3], 0) + roots.search_roots(line, grid[-3:], 0)
        for centre in (ball(place).real.mid() for place in near if magnitude(place) > 1):
            far += roots.search_roots(line, [centre + step * 1.0371 for step in _BESIDE], 1)
        return [roots.recognise(root) for root in sorted(central, key=magnitude)[:MOST_ZEROS] + far]


def scanned(line: roots.Line, allowed: Callable[[Value], bool], every: bool) -> list[Value]:
    """Where the sign changes along the integers: at one of them, or half way between two."""
    places = list(filter(allowed, map(fmpq, range(-SCANNED, SCANNED + 1))))
    with meter.at(SEARCH_BITS):
        values = [roots.attempt(line, place) for place in places]
    signs = [None if v is None else (v.real > 0) - (v.real < 0) for v in values]
    found = [
        low if not before else high if not after else (low + high) / 2
        for (low, before), (high, after) in pairwise(zip(places, signs, strict=True))
        if before != after
    ]
    return sorted(found, key=abs)[: None if every else MOST_ZEROS]


Placement = Callable[[Value, Value], list[Value]]
_UNITS = (ONE, -ONE, I, (I * 4 + 3) * fmpq(1, 5), (I * -5 - 12) * fmpq(1, 13))
_COORDINATES: dict[Callable[..., Expr], Placement] = {
    sympy.Abs: lambda size, _: [unit * size for unit in _UNITS],
    sympy.re: lambda x, old: [x, x + I * call("im", old)],
    sympy.im: lambda y, old: [I * y, I * y + call("re", old)],
    sympy.arg: lambda angle, _: [call("exp", I * angle) * r for r in (ONE, fmpq(7, 3))],
}


@lru_cache(maxsize=4096)
def real_forms(indicator: Expr, variable: Symbol) -> list[tuple[Expr, Placement]]:
    """Functions of a real number whose zeros lead to those of `indicator`, and how they do."""
    if not variable.is_extended_real:
        for coordinate, place in _COORDINATES.items():
            node, stand_in = coordinate(variable, evaluate=False), sympy.Dummy(real=True)
            if indicator.has(node) and not indicator.xreplace({node: stand_in}).has(variable):
                return [(indicator.xreplace({node: variable}), place)]
    forms = [indicator]
    for node in sorted(indicator.atoms(sympy.Abs), key=sympy.default_sort_key)[:2]:
        if node.has(variable):
            forms = [f.xreplace({node: s * node.args[0]}) for f in forms for s in (1, -1)]
    if indicator.has(AppliedUndef):
        return [(form, unmoved) for form in forms if degree(form, variable)]
    return [(_numerator(form, variable), unmoved) for form in forms]


def unmoved(root: Value, _: Value) -> list[Value]:
    return [root]


def _numerator(form: Expr, variable: Symbol) -> Expr:
    if degree(form, variable) is None and form.is_rational_function(variable):
        return form.as_numer_denom()[0]
    return form
