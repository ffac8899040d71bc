"""Roots and extreme values, found by scanning a range. A scan can miss, so they are estimates."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from flint import arb, ctx
from sympy import Basic, Expr

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.calculus.landmarks import Body, Bound
from stepcheck._evaluate.calculus.newton import newton
from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, weight
from stepcheck._evaluate.compile.features import nesting
from stepcheck._evaluate.numbers.exact import Value, narrow
from stepcheck._evaluate.numbers.failures import (
    MayDiverge,
    NoJet,
    NoValue,
    OutOfReach,
    Undefined,
    printed,
)
from stepcheck._evaluate.numbers.jets import Jet
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import (
    ZERO,
    Infinity,
    ball,
    blurred,
    magnitude,
    real,
    sign,
    two_to,
)
from stepcheck._model.binding import free_variables
from stepcheck._model.nodes import Binder, Maximum, Root

Ends = tuple[arb | None, arb | None]  # None is infinite

CELLS, COSTLY_CELLS = 32, 8
# Binary logarithms of the distances from an end at which a range is sampled.
_DEPTHS, _COSTLY_DEPTHS = (7, 10, 14, 20, 28, 40, 56, 80, 112), (7, 14, 28)
HALVINGS = 4  # of a cell on which an enclosure does not exclude zero
SCAN_BITS = (80, 40)  # precision and goal
STARTS = 12  # of Newton's method, for each unknown
PEAKS = 3  # that are climbed
GOLDEN = (3 - 5**0.5) / 2


class OverRoots(Binder, Expr):  # type: ignore[misc]
    """((body, gap), (variable,), low, high): the sum of the body over the roots of the gap."""

    is_commutative, is_number = True, False


def root_ranges(parts: Sequence[Basic]) -> list[str]:
    found = (
        f"{low} < {variable} < {high}".replace("oo", "∞")
        for part in parts
        for root in part.atoms(Root)
        for variable, (low, high) in zip(root.variables, root.ranges, strict=True)
    )
    return sorted(set(found))


def _ends(low: Value, high: Value) -> Ends:
    if sign(high - low) <= 0:
        raise Undefined("the ends of a range are in the wrong order")
    start, stop = (None if type(end) is Infinity else ball(real(end)) for end in (low, high))
    return start, stop  # type: ignore[return-value]


def _grid(ends: Ends, costly: bool) -> list[arb]:
    """Points strictly inside: evenly spread, and ever closer to each end."""
    low, high = ends
    cells, depths = (COSTLY_CELLS, _COSTLY_DEPTHS) if costly else (CELLS, _DEPTHS)
    near = [two_to(-depth) * 1.0371 for depth in reversed(depths) if depth < ctx.prec - 16]
    if low is not None and high is not None:
        shares = [*near, *(arb((j + 0.4871) / cells) for j in range(cells))]
        points = [low + (high - low) * share for share in shares]
        points += [high - (high - low) * share for share in reversed(near)]
    else:
        middle = [arb(2.0 ** (12 * (j + 0.4871) / cells - 6)) for j in range(cells)]
        steps = [*near, *middle, *(1 / step for step in reversed(near[-6:]))]
        origin = next((end for end in ends if end is not None), arb(0))
        points = [origin - step for step in reversed(steps) if low is None]
        points += [origin + step for step in steps if high is None]
    return [point.mid() for point in points]


def _zeros(function: Bound, ends: Ends, costly: bool) -> list[Value]:
    grid = _grid(ends, costly)
    if costly:  # an integral gives no enclosure over a cell
        with meter.at(*SCAN_BITS), meter.scouting():
            values = [(x, roots.attempt(function, x)) for x in grid]
        signed = [(x, y) for x, y in values if type(y) is arb and not y.contains(0)]
        cells = [(a, b) for (a, f), (b, g) in pairwise(signed) if f * g < 0]
        found = [roots.refine(function, *cell) for cell in cells]
    else:
        found = list(roots.search_roots(function, grid, HALVINGS))
    meter.estimated = True
    confirmed = (_confirmed(function, place, ends) for place in found if place is not None)
    return [root for root in confirmed if root is not None]


def _confirmed(function: Bound, place: arb, ends: Ends) -> Value:
    """With its error; or None at a pole, a jump, or a turning point that does not touch zero."""
    room = min((abs(place - end) for end in ends if end is not None), default=arb(1)).min(1)
    values = (roots.attempt(function, (place + room * s / 64).mid()) for s in (0, 1, -1))
    if len(known := [value for value in values if type(value) is arb]) < 3:
        return None
    here, *beside = known
    scale = max(map(magnitude, beside))
    if not here.contains(0) and magnitude(here) > scale - meter.goal // 2:
        return None
    if any(value.contains(0) for value in beside):
        raise OutOfReach("an equation is too flat for its roots to be told")
    for bits in (meter.goal + 8, meter.goal - 12, meter.goal // 2, meter.goal // 4):
        error = abs(place).max(room) * two_to(-bits)
        left, right = (roots.attempt(function, (place + s * error).mid()) for s in (-1, 1))
        if left is not None and right is not None and not (left * right).contains(0):
            return blurred(place, error)
    raise OutOfReach("a root cannot be located")


def _bound(compiler: Compiler, variable: Basic, formula: Expr) -> Body:
    varying = frozenset([variable])
    code = compiler.code(formula, varying)
    return Body(compiler, variable, code, weight(formula, varying), [formula])


def _only(found: Sequence[Value], term: Root) -> Value:
    if len(found) == 1:
        return found[0]
    equation = ", ".join(f"{printed(gap)} = 0" for gap in term.body)
    many = f"{len(found)} roots" if found else "no root that could be found"
    raise Undefined(f"{equation} has {many} in {', '.join(root_ranges([term]))}")


@builds(Root)
def _root(compiler: Compiler, term: Root, _: Varying) -> Code:
    if len(term.variables) > 1:
        first = term.func(*term.args[:3], 0)
        solution = compiler.remembered(first, _system(compiler, first))
        return lambda frame: solution(frame)[term.position]
    body = _bound(compiler, term.variables[0], term.body[0])
    low, high = compiler.codes(term.ranges[0])
    costly = bool(nesting(term.body, compiler.definitions))

    def code(frame: Frame) -> Value:
        with meter.exactly(False):
            return _only(_zeros(body.bind(frame), _ends(low(frame), high(frame)), costly), term)

    return compiler.remembered(term, code)


def _system(compiler: Compiler, term: Root) -> Code:
    slots, gaps = [compiler.slot(v) for v in term.variables], compiler.codes(term.body)
    ranges, cost = [compiler.codes(ends) for ends in term.ranges], 10 + weight(term.body)
    outer = [compiler.slot(symbol) for symbol in free_variables(term)]
    tries = STARTS * len(slots) // (1 + 2 * bool(nesting(term.body, compiler.definitions)))

    def code(frame: Frame) -> Value:
        if any(type(frame.get(slot)) is Jet for slot in outer):
            raise NoJet

        def system(values: list[Value]) -> list[Value]:
            meter.spend(cost * meter.light)
            return [gap(frame | dict(zip(slots, values, strict=True))) for gap in gaps]

        box, dice = [_ends(low(frame), high(frame)) for low, high in ranges], Random(0)
        grids = [_grid(ends, costly=True)[2:-2] for ends in box]
        found: list[list[Value]] = []
        with meter.exactly(False):
            for _ in range(tries):
                try:
                    with meter.at(*SCAN_BITS):
                        rough = newton(system, [dice.choice(grid) for grid in grids])
                except NoValue:
                    meter.spend(0)
                    continue
                if all(map(_is_inside, rough, box)) and not any(_alike(rough, f) for f in found):
                    found.append(rough)
            meter.estimated = True
            start = _only(found, term)
            try:
                return newton(system, start)
            except NoValue:
                raise OutOfReach("a root cannot be located") from None

    return code


def _is_inside(value: Value, ends: Ends) -> bool:
    """Clear of the ends, where a root that is not meant often lies."""
    margin, (low, high) = two_to(-SCAN_BITS[1] // 2), ends
    is_real = type(narrow(value)) is arb
    return (
        is_real
        and (low is None or value > low + margin)
        and (high is None or value < high - margin)
    )


def _alike(first: list[Value], second: list[Value]) -> bool:
    pairs = zip(first, second, strict=True)
    return all(magnitude(a - b) < max(magnitude(a), 0) - SCAN_BITS[1] // 2 for a, b in pairs)


@builds(OverRoots)
def _over_roots(compiler: Compiler, term: Any, _: Varying) -> Code:
    (summand, gap), (variable,), *written = term.args
    body, value = _bound(compiler, variable, gap), compiler.code(summand)
    lower, upper = compiler.codes(written)

    def code(frame: Frame) -> Value:
        low, high, function = lower(frame), upper(frame), body.bind(frame)
        direction = sign(high - low)
        ends = _ends(*(low, high)[:: direction or 1])
        if None in ends and function.phases(arb(0.731)):
            raise OutOfReach("the argument of δ may have roots without end")
        at_ends = (roots.attempt(function, end) for end in ends if end is not None)
        if any(each is not None and each.contains(0) for each in at_ends):
            raise Undefined("δ has its peak at an end of the range")
        with meter.exactly(False):
            found = _zeros(function, ends, costly=False)
            return sum((value(frame | {body.slot: root}) for root in found), ZERO) * direction

    return code


@builds(Maximum)
def _maximum(compiler: Compiler, term: Maximum, _: Varying) -> Code:
    body = _bound(compiler, term.variables[0], term.body)
    low, high = compiler.codes(term.args[2:])
    costly = bool(nesting(term.body, compiler.definitions))

    def code(frame: Frame) -> Value:
        function = body.bind(frame).composed(lambda value: real(value) * term.direction)
        with meter.exactly(False):
            return _greatest(function, _ends(low(frame), high(frame)), costly) * term.direction

    return compiler.remembered(term, code)


def _greatest(function: Bound, ends: Ends, costly: bool) -> Value:
    inner = _grid(ends, costly)
    marks = [x for x in _marked(function, ends) if inner[0] < x < inner[-1]]
    edges = [end for end in ends if end is not None]
    values = [
        (x, roots.attempt(function, x)) for x in sorted([*inner, *marks, *edges], key=arb.mid)
    ]
    # Towards an end it may be 0/0, and then only noise is left.
    known = [(x, y.real) for x, y in values if y is not None and y.rad() < abs(y).max(1) * 2.0**-30]
    gaps = [x for x, y in values if y is None and known and known[0][0] < x < known[-1][0]]
    if len(known) < 3 or gaps or any(roots.attempt(function, x) is None for x in inner[9:-9]):
        raise MayDiverge("a function has no real value in part of the range of its extremum")
    meter.estimated = True
    heights = [y.mid() for _, y in known]
    tops = [j for j, y in enumerate(heights) if all(y >= z for z in heights[max(j - 1, 0) : j + 2])]
    found = []
    for j in sorted(tops, key=lambda j: -heights[j])[:PEAKS]:
        place, height = known[j]
        if 0 < j < len(known) - 1:
            found.append(_climbed(function, known[j - 1 : j + 2]))
        elif any(place is edge for edge in edges):
            found.append(height)
    best = max(found, key=arb.mid, default=None)
    outermost = (y for x, y in (known[0], known[-1]) if not any(x is edge for edge in edges))
    if best is None or not all(y < best for y in outermost):
        raise MayDiverge(
            "an extremum is not seen to be attained", "narrow its range, or write a Limit"
        )
    return best


def _marked(function: Bound, ends: Ends) -> Iterator[arb]:
    for mark in function.marks(*ends):
        steps = (0,) if mark.width is None else (-1, 0, 1)
        yield from ((mark.position + step * (mark.width or 0)).mid() for step in steps)


def _climbed(function: Bound, bracket: list[tuple[arb, arb]]) -> arb:
    """Golden-section search, which needs no derivative and so finds a corner too."""
    left, top, right = bracket
    for _ in range(3 * meter.goal):
        drop = (top[1].mid() - left[1].mid()).max(top[1].mid() - right[1].mid())
        if (
            magnitude(drop) < max(magnitude(top[1]), -meter.goal) - meter.goal
            or drop < top[1].rad()
        ):
            return blurred(top[1], drop * 2).real
        wide = left if top[0] - left[0] > right[0] - top[0] else right
        place = (top[0] + (wide[0] - top[0]) * GOLDEN).mid()
        new = place, ball(function(place)).real
        first, second = (new, top) if wide is left else (top, new)
        is_first = first[1].mid() > second[1].mid()
        left, top, right = (left, first, second) if is_first else (first, second, right)
    raise MayDiverge("an extremum does not settle")
