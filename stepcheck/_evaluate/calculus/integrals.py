"""Definite integrals: cut the range at the integrand's landmarks, and refine the worst piece."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Expr, Symbol

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.calculus.deltas import without_deltas
from stepcheck._evaluate.calculus.enclosure import enclose
from stepcheck._evaluate.calculus.extrapolation import Estimate
from stepcheck._evaluate.calculus.growth import Endless, divergence
from stepcheck._evaluate.calculus.landmarks import Body, Bound, glance
from stepcheck._evaluate.calculus.oscillation import oscillating
from stepcheck._evaluate.calculus.quadrature import Gauss, Piece, Shape, Trapezoid
from stepcheck._evaluate.compile.compiler import (
    Code,
    Compiler,
    Frame,
    Varying,
    builds,
    unsupported,
    weight,
)
from stepcheck._evaluate.compile.features import FeatureKind, degree, features, is_costly
from stepcheck._evaluate.numbers.arithmetic import reciprocal
from stepcheck._evaluate.numbers.exact import Value, narrow
from stepcheck._evaluate.numbers.failures import Diverges, MayDiverge, Undefined, Unsettled
from stepcheck._evaluate.numbers.meter import EXACT_BITS, meter
from stepcheck._evaluate.numbers.values import (
    ONE,
    ZERO,
    Infinity,
    ball,
    in_range,
    loose,
    magnitude,
    rounding_error,
    two_to,
)
from stepcheck._model.binding import free_variables

LOOP_EXACT_BITS = 600  # inside an infinite process, exactness is of no use
NEAR = 4  # a knee within this many of its widths of a cut needs no cut of its own
MOST_TURNS = 120  # radians of phase that a decaying tail may hold and still be one piece
DIVERGENCE_BITS = 1_000  # a pole that is nearer than this to an end is taken to lie on it
MOST_PIECES = 900
FAR_POLE_BITS = 16
ROOT_SLACK = 1 << 14  # rounding errors by which two computations of one kink may differ
MOST_GAUSS_BITS = 400  # beyond this the nodes cost more than they save
SETTLED_BITS = 16  # rules that agree to fewer bits say nothing about their error


class _Range:
    """One integral between real ends, low < high. None is an infinite end."""

    def __init__(self, function: Bound, low: arb | None, high: arb | None) -> None:
        self.function = function
        self.low, self.high = low, high
        self.marks = function.marks(low, high)
        self.knees = [(mark.position, mark.width) for mark in self.marks if mark.width is not None]
        self.kinks = [mark.position for mark in self.marks if mark.width is None]
        self.cuts = [end for end in (low, high) if end is not None]
        for kink in self.kinks:
            near = kink + arb(0, rounding_error(kink) * ROOT_SLACK)
            if self._inside(kink) and not any(near.overlaps(cut) for cut in self.cuts):
                self.cuts.append(kink)
        self.centre = None if self.cuts else self._centre()
        for position, width in sorted(self.knees, key=lambda knee: knee[1]):
            lonely = all(abs(position - cut) > NEAR * width for cut in self.cuts)
            if self.centre is None and lonely and self._inside(position):
                self.cuts.append(position)
        self.cuts.sort(key=arb.mid)
        self.cuts += [cut for ends in pairwise(self.cuts) for cut in self._shoulders(*ends)]
        self.cuts.sort(key=arb.mid)
        self.finest = min((magnitude(width) for _, width in self.knees), default=math.inf) - 6

    def _shoulders(self, low: arb, high: arb) -> Iterator[arb]:
        """Cuts that part a narrow knee at either end from the long stretch between."""
        for end, direction in ((low, 1), (high, -1)):
            widths = [w for position, w in self.knees if abs(position - end) <= NEAR * w]
            reach = min(widths) * (meter.goal**0.5 + NEAR + 2) if widths else None
            if reach is not None and high - low > 5 * reach:
                yield (end + direction * reach).mid()

    def _inside(self, x: arb) -> bool:
        return bool((self.low is None or x > self.low) and (self.high is None or x < self.high))

    def _centre(self) -> arb | None:
        """A point of the whole line from which one substitution reaches every knee."""
        for centre, _ in sorted(self.knees, key=lambda knee: knee[1]):
            if all(abs(position - centre) <= NEAR * width for position, width in self.knees):
                return centre
        return None if self.knees else arb(0)

    def _scales(self, origin: arb) -> tuple[arb, arb]:
        """The shortest and the longest distance over which the integrand is known to change."""
        spans = [(abs(position - origin) + width).mid() for position, width in self.knees]
        default = abs(origin).max(1).mid()
        return min(spans, default=default), max(spans, default=default)

    def _decays_fast(self, origin: arb, direction: int) -> bool:
        short, long = self._scales(origin)
        places = [short * 0.43, long * 0.83, long * 3.1, long * 6.1 * meter.goal]
        with meter.at(64, 40):
            values = [glance(self.function, (origin + direction * x).mid(), 1e5) for x in places]
        if any(value is None for value in values):
            return False
        return magnitude(values[-1]) < max(map(magnitude, values[:-1])) - 1.5 * meter.goal

    def _diverges(self, end: arb | None, direction: int) -> None:
        def density(u: arb) -> Value:
            offset = u if end is None else 1 / u
            return offset * ball(self.function(((end or 0) + direction * offset).mid()))

        if end is not None and glance(self.function, end + arb(0, rounding_error(end))) is not None:
            return  # it is bounded there
        deepest = math.inf
        if end is not None and not end.is_zero():
            deepest = -magnitude(end.rad() + abs(end) * two_to(-ctx.prec)) - 24
        waves = bool(self.function.phases((end or 0) + direction * arb(0.731)))
        waves |= bool(self.function.lines(FeatureKind.STEP))
        scale = self.function.scale if deepest == math.inf else 0
        fate = divergence(density, deepest, waves, scale)
        if fate is not None:
            if meter.careful and deepest < DIVERGENCE_BITS:
                meter.starved = True
                raise Unsettled("an integral may diverge at an end")
            raise Endless(fate)

    def _finite(self, low: arb, high: arb) -> Piece:
        def robust() -> Piece:
            reach = (self.finest, 0.0)
            return Trapezoid(self.function, Shape.FINITE, (low, high), low, reach, self._diverges)

        if meter.goal > MOST_GAUSS_BITS:
            return robust()
        length = high - low
        for mark in self.marks:
            distance = (low - mark.position).max(mark.position - high).max(0)
            if not distance + (mark.width or 0) > length / 12:
                return robust()
        return Gauss(self.function, low, high, robust)

    def _unbounded(self, origin: arb, directions: tuple[int, ...]) -> list[Piece | Value]:
        for direction in directions:
            self._refuse_far_pole(origin, direction)
        short, long = self._scales(origin)
        fast = all(self._decays_fast(origin, direction) for direction in directions)
        probe = (origin + directions[0] * long * 1.31).mid()
        phases = [line for line, _ in self.function.phases(probe)]
        turns = [roots.attempt(roots.slope_of(line), probe) for line in phases]
        busy = any(turn is None or abs(turn) * long * 8 > MOST_TURNS for turn in turns)
        if (
            self.function.lines(FeatureKind.STEP)
            or (phases and (busy or not fast))
            or self._folds(phases)
        ):
            found = [
                oscillating(self.function, origin, direction, _cell) for direction in directions
            ]
            if all(value is not None for value in found):
                return found
        if len(directions) == 2:
            shape, scale = Shape.FAST_LINE if fast else Shape.SLOW_LINE, short * 2
        else:
            shape, scale = Shape.FAST_TAIL if fast else Shape.SLOW_TAIL, short * directions[0]
        reach = (self.finest, magnitude(long))
        return [Trapezoid(self.function, shape, (origin, origin), scale, reach, self._diverges)]

    def _refuse_far_pole(self, origin: arb, direction: int) -> None:
        """A tail is given up where it has decayed, and poles that recur may lie beyond that."""
        grid = roots.outward_grid(origin, direction, FAR_POLE_BITS)
        for line, order in self.function.lines(FeatureKind.POLE):
            found = [] if order else roots.search_roots(line, grid, 3, touching=False)
            for pole in sorted(found, key=lambda root: abs(root - origin).mid())[:1]:
                if self._beside_pole(pole, 1) is not None:
                    raise MayDiverge("the integrand has poles far out")

    def _beside_pole(self, place: arb, side: int) -> Value:
        """A value very near `place`, if it grows there at least as at a simple pole."""
        near, nearer = (
            glance(self.function, (place + side * abs(place).max(1) * two_to(-bits)).mid())
            for bits in (ctx.prec // 3, ctx.prec // 2)
        )
        if near is None or nearer is None:
            return None
        return (
            nearer
            if abs(nearer) > abs(near) * two_to(ctx.prec // 2 - ctx.prec // 3) * 0.99
            else None
        )

    def refuse_odd_poles(self) -> None:
        """Quadrature may see one side of a faint pole only, and take the integral for infinite."""
        for kink in filter(self._inside, self.kinks):
            left, right = (self._beside_pole(kink, side) for side in (-1, 1))
            if type(left) is arb and type(right) is arb and left * right < 0:
                raise MayDiverge("the integrand changes sign through a pole")

    def _folds(self, phases: list[roots.Line]) -> bool:
        """Whether the kinks may go on for ever, as those of |sin x| do."""
        return bool(phases) and len(self.kinks) > 6

    def _bounded(self, low: arb, high: arb) -> Piece | Value:
        """If a phase grows without bound at an end, x = end ± 1/u moves that end to infinity."""
        length = high - low
        for end, direction in ((low, 1), (high, -1)):
            if not any(abs(kink - end) < length * 2.0**-40 for kink in self.kinks):
                continue
            near = (end + direction * length * 2.0**-30).mid()
            phases = [roots.attempt(line, near) for line, _ in self.function.phases(near)]
            phases += [
                roots.attempt(line, near) for line, _ in self.function.lines(FeatureKind.STEP)
            ]
            if any(phase is not None and magnitude(phase) > 24 for phase in phases):
                value = oscillating(_inverted(self.function, end, direction), 1 / length, 1, _cell)
                if value is not None:
                    return value
        return self._finite(low, high)

    def pieces(self) -> list[Piece | Value]:
        if self.centre is not None:
            return self._unbounded(self.centre, (1, -1))
        cuts = self.cuts
        if (self.low is None or self.high is None) and len(self.kinks) > 6:
            start = next((end for end in (self.low, self.high) if end is not None), arb(0))
            if self.function.phases(start + 0.731):
                cuts = [start]
        found: list[Piece | Value] = [self._bounded(a, b) for a, b in pairwise(cuts)]
        if self.low is None:
            found += self._unbounded(cuts[0], (-1,))
        if self.high is None:
            found += self._unbounded(cuts[-1], (1,))
        return found


def _inverted(function: Bound, end: arb, direction: int) -> Bound:
    return function.substituted(
        lambda u: reciprocal(u) * direction + end, lambda u: reciprocal(u * u), keep_kinks=False
    )


def _smooth(function: roots.Line, low: arb, high: arb) -> Piece:
    """A piece in which no landmark is looked for."""
    reach = (math.inf, 0.0)
    return Gauss(
        function,
        low,
        high,
        lambda: Trapezoid(function, Shape.FINITE, (low, high), low, reach, lambda *_: None),
    )


def _advance(piece: Piece, pieces: list[Piece], known: list[Value]) -> None:
    try:
        if not piece.is_spent:
            piece.refine()
            return
    except Endless as endless:
        pieces.remove(piece)
        if piece.is_line:  # its other end must be looked at too
            pieces += piece.successors()
        else:
            known.append(endless.fate)
        return
    except (Undefined, Unsettled):  # at the central node: make that an end, once
        if piece.evaluations != 1 or piece.is_retry:
            raise
    pieces.remove(piece)
    for successor in piece.successors():
        successor.is_retry = piece.evaluations == 1
        pieces.append(successor)


def _converge(parts: list[Piece | Value]) -> Value:
    pieces = [part for part in parts if isinstance(part, Piece)]
    known = [part for part in parts if not isinstance(part, Piece)]
    start, evaluations = meter.work, 0
    while pieces:
        worst = max(pieces, key=lambda piece: piece.error)
        if worst.error < math.inf:
            if any(isinstance(value, Infinity | Diverges) for value in known):
                break
            mass = max(*(piece.mass for piece in pieces), *map(magnitude, known), -math.inf)
            if worst.error <= mass - meter.goal:
                break
            if worst.is_starved:
                meter.starved = True
                break
            next_cost = worst.evaluations * (meter.work - start) / max(evaluations, 1)
            if meter.work + 2 * next_cost > meter.ceiling or len(pieces) > MOST_PIECES:
                meter.stalled = True
                break
        before = worst.evaluations
        _advance(worst, pieces, known)
        evaluations += worst.evaluations - before
    if pieces and not any(isinstance(value, Infinity | Diverges) for value in known):
        mass = max(*(piece.mass for piece in pieces), *map(magnitude, known), -math.inf)
        if max(piece.error for piece in pieces) > in_range(mass) - SETTLED_BITS:
            raise (Unsettled if meter.starved else MayDiverge)("an integral does not settle")
    return _total([Estimate(piece.value, piece.error).ball() for piece in pieces] + known)


def _total(values: list[Value]) -> Value:
    signs = {value.sign for value in values if type(value) is Infinity}
    unreal = any(type(value) is acb for value in values)
    if any(isinstance(value, Diverges) for value in values) or len(signs) + unreal > 1:
        raise Diverges("the integral diverges")
    return Infinity(signs.pop()) if signs else narrow(sum(values, arb(0)))


def _cell(function: Bound, low: arb, high: arb) -> Value:
    return _converge(_Range(function, low, high).pieces())


def integrate(function: Bound, low: Value, high: Value) -> Value:
    """Along the real axis. The ends are real numbers or infinities, in either order."""
    if type(low) is Infinity or type(high) is Infinity:
        rank = [end.sign if type(end) is Infinity else 0 for end in (low, high)]
        if rank[0] == rank[1]:
            return ZERO
        backward = rank[0] > rank[1]
    else:
        length = high - low
        if type(length) is fmpq and length == 0:
            return ZERO
        if ball(length).contains(0):
            return ball(length) * ball(function(ball(low).real.union(ball(high).real)))
        backward = ball(length).real < 0
    ends = [None if type(end) is Infinity else ball(end).real for end in (low, high)]
    with meter.exactly(False, LOOP_EXACT_BITS):
        whole = _Range(function, *ends[:: -1 if backward else 1])
        value = _converge(whole.pieces())
        if type(value) is Infinity:
            whole.refuse_odd_poles()
    return -value if backward else value


def _along(function: Bound, low: Value, high: Value) -> Value:
    """Between complex ends, along the straight line."""
    if Infinity in (type(low), type(high)):
        height = acb(0, ball(high if type(low) is Infinity else low).imag)
        level = function.substituted(lambda u: u + height, lambda _: ONE, keep_kinks=True)
        return integrate(level, *(e if type(e) is Infinity else ball(e).real for e in (low, high)))
    start, length = ball(low), ball(high - low)

    def along(t: Value) -> Value:
        return length * ball(function(start + length * t))

    with meter.exactly(False, LOOP_EXACT_BITS):
        return _converge([_smooth(along, arb(0), arb(1))])


def nested(compiler: Compiler, term: Any, count: int, loop: Callable[..., Code]) -> Code:
    """Compile the innermost `count` limits of a sum, product or integral, with `loop` for each."""
    *inner, (symbol, *ends) = term.limits[:count]
    if len(ends) != 2:
        return unsupported(
            "an indefinite integral has no single value",
            "give it ends, or differentiate both sides",
        )
    varying = frozenset([symbol])
    if inner:
        code, cost = nested(compiler, term, count - 1, loop), 5.0
    else:
        code, cost = compiler.code(term.function, varying), weight(term.function, varying)
    parts = [term.function, *(end for limit in inner for end in limit[1:])]
    if isinstance(term, sympy.Product):  # it is summed as a logarithm, which breaks at a zero
        parts.append(sympy.log(term.function, evaluate=False))
    hidden = frozenset(limit[0] for limit in inner) - varying
    parts += _tangencies(term.function, hidden, compiler) if inner else []
    return loop(Body(compiler, symbol, code, cost, parts, hidden), *compiler.codes(ends))


def _tangencies(body: Expr, hidden: frozenset[Symbol], compiler: Compiler) -> Iterator[Expr]:
    """Where two kinks of an inner integral meet, as at the ends of a disc, the outer has one."""
    for feature in features(body, compiler.definitions):
        inner = hidden & free_variables(feature.indicator)
        if feature.kind is FeatureKind.KINK and len(inner) == 1:
            (x,) = inner
            if degree(feature.indicator, x) == 2 and not is_costly(feature.indicator):
                c, b, a = (feature.indicator.expand().coeff(x, k) for k in range(3))
                yield sympy.Abs(b**2 - 4 * a * c, evaluate=False)


def _integral_loop(body: Body, lower: Code, upper: Code) -> Code:
    def code(frame: Frame) -> Value:
        low, high = lower(frame), upper(frame)
        function = body.bind(frame)
        meter.spend(40)
        if any(type(end) is not Infinity and type(narrow(ball(end))) is acb for end in (low, high)):
            return _along(function, low, high)
        return integrate(function, low, high)

    return code


@builds(sympy.Integral)
def _integral(compiler: Compiler, term: Any, _: Varying) -> Code:
    if (
        term.has(sympy.DiracDelta)
        and (sifted := without_deltas(term, compiler.definitions)) is not None
    ):
        return compiler.code(sifted)
    estimate = nested(compiler, term, len(term.limits), _integral_loop)
    if len(term.limits) > 1 or len(term.limits[0]) != 3:
        return compiler.remembered(term, estimate)
    symbol, *written = term.limits[0]
    lower, upper = compiler.codes(written)

    def code(frame: Frame) -> Value:
        if meter.rigorous and meter.exact_bits == EXACT_BITS:  # and not inside another process
            ends = loose(lower(frame)), loose(upper(frame))
            if all(type(end) in (arb, fmpq) for end in ends):
                value = enclose(compiler, term.function, symbol, frame, ends)
                if value is not None:
                    return value
        return estimate(frame)

    return compiler.remembered(term, code)
