"""Rules for one piece of an integral, each with an estimate of its own error.

Gauss–Legendre serves where the integrand is analytic up to both ends. Elsewhere the trapezoid
rule is applied after a double-exponential substitution (Takahasi and Mori, 1974), which copes
with singular and infinite ends. The error is estimated from successive rules; it is no bound.
Sizes are handled as binary logarithms, since nothing here may underflow.
"""

import math
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache

from flint import arb, ctx, fmpq

from stepcheck._evaluate.calculus.roots import Line
from stepcheck._evaluate.numbers.exact import Ball, Value
from stepcheck._evaluate.numbers.failures import Diverges, MayDiverge, Undefined, Unsettled
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import Infinity, accuracy, ball, magnitude, rounding_error

# Doubling the nodes doubles the digits. Unless a refutation is at stake, this much is believed.
OPTIMISM = 1.7
TRUSTED_BITS = 22  # two rules that agree to fewer bits may do so by chance
NODE_COST = 4
RUNAWAY_BITS = 60  # a term that outgrows all before it by this much raises the question early
ASK_ABOUT_DIVERGENCE = 5  # the |t| by which the terms of most integrals have vanished


class Shape(Enum):
    FINITE = auto()  # tanh–sinh
    FAST_TAIL = auto()  # exp(t − exp(−t)), for exponential decay
    SLOW_TAIL = auto()  # exp–sinh
    FAST_LINE = auto()  # sinh
    SLOW_LINE = auto()  # sinh–sinh


@lru_cache(maxsize=60_000)
def _node(shape: Shape, t: float, precision: int) -> tuple[arb, arb]:
    """The offset from the end or the centre, and its derivative in t."""
    with ctx.workprec(precision + 10 + 2 * int(abs(t))):
        at = arb(t)
        if shape is Shape.FAST_TAIL:
            fall = (-at).exp()
            offset = (at - fall).exp()
            return offset, offset * (1 + fall)
        sinh, cosh = at.sinh_cosh()
        if shape is Shape.FAST_LINE:
            return sinh, cosh
        if shape is Shape.FINITE:
            offset = 1 / (1 + (arb.pi() * abs(sinh)).exp())
            return offset, offset * (1 - offset) * arb.pi() * cosh
        if shape is Shape.SLOW_TAIL:
            offset = (sinh * 1.5).exp()
            return offset, offset * cosh * 1.5
        offset, slope = sinh.sinh_cosh()
        return offset, slope * cosh


@lru_cache(maxsize=64)
def _gauss_nodes(count: int, precision: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(count, k, weight=True) for k in range(count // 2)]


def gauss(function: Line, low: arb, high: arb, count: int) -> tuple[Ball, arb]:
    """The rule with an even number of nodes, for the function and for its modulus."""
    centre, half = (low + high) / 2, (high - low) / 2
    total: Ball = arb(0)
    size = arb(0)
    meter.spend(count * NODE_COST * meter.light / 2)
    for node, weight in _gauss_nodes(count, ctx.prec):
        offset = half * node
        for x in (centre - offset, centre + offset):
            term = ball(function(x.mid())) * weight
            total, size = total + term, size + term.abs_upper()
    return total * half, size * half


class Piece:
    """`error` and `mass` are binary logarithms. `refine` improves `value`."""

    value: Value
    error = math.inf
    mass = -math.inf
    evaluations = 0
    is_spent = False  # another rule or a split would do better than `refine`
    is_line = False  # it has two infinite ends
    is_retry = False  # it replaces a piece whose central node had no value
    is_starved = False  # its error comes from the working precision

    def refine(self) -> None:
        raise NotImplementedError

    def successors(self) -> list["Piece"]:
        raise NotImplementedError


def _hopeful(bits: float) -> float:
    return bits * OPTIMISM if bits > TRUSTED_BITS and not meter.careful else bits


class Gauss(Piece):
    def __init__(self, function: Line, low: arb, high: arb, fallback: Callable[[], Piece]) -> None:
        self._function = function
        self._ends = low, high
        self._fallback = fallback
        self._count = 2 * (meter.goal // 18 + 2)
        self._bits = 0.0
        self._rules = 0
        self.value = arb(0)

    def refine(self) -> None:
        try:
            total, size = gauss(self._function, *self._ends, self._count)
        except (Undefined, Unsettled):
            self.is_spent, self.error = True, math.inf
            return
        self.mass = magnitude(size)
        self.evaluations += self._count
        self._count *= 2
        self._rules += 1
        if self._rules > 1:
            change = magnitude(total.mid() - self.value.mid())
            bits = self.mass - change if change > -math.inf else math.inf
            slow = bits < 1.5 * self._bits or bits < (self._rules - 1) * meter.goal / 10
            self.error = change if slow else self.mass - min(_hopeful(bits), ctx.prec)
            self.is_spent, self._bits = slow or self._rules > 4, bits
        self.value = total

    def successors(self) -> list[Piece]:
        return [self._fallback()]


class Trapezoid(Piece):
    """Over [low, high] if finite; else from `low`, or around it, in units of `scale`.

    Nodes are not given up before they come within `finest` of a finite end, or reach `farthest`
    (both binary logarithms of distances). `diverges(side)` raises if the integral does so there.
    """

    def __init__(
        self,
        function: Line,
        shape: Shape,
        ends: tuple[arb, arb],
        scale: arb,
        reach: tuple[float, float],
        diverges: Callable[[arb | None, int], None],
    ) -> None:
        self._function = function
        self._shape = shape
        self._ends = ends
        self._scale = scale.mid() if shape is not Shape.FINITE else ends[1] - ends[0]
        self._reach = reach
        self._diverges = diverges
        self.is_line = shape in (Shape.FAST_LINE, Shape.SLOW_LINE)
        self._step = 1.0
        self._total: Value = arb(0)
        self._largest = -math.inf
        self._blank = True  # every term so far may be zero
        self._bits = 0.0
        self._change = math.inf
        self._stop = {-1: 0.0, 1: 0.0}  # no node from here on is used
        self._last = {-1: (0.0, -math.inf), 1: (0.0, -math.inf)}  # the outermost, and its size
        self._blur = [magnitude(end.rad() + rounding_error(end)) for end in ends]
        self._unit = magnitude(self._scale)
        self.value = arb(0)

    def _term(self, t: float) -> tuple[Ball | None, float]:
        """The weighted value and its magnitude, or None where rounding has swallowed it."""
        offset, weight = _node(self._shape, t, ctx.prec)
        upper = self._shape is Shape.FINITE and t > 0
        blur = self._blur[upper]
        if blur > -math.inf and not self.is_line and magnitude(offset) + self._unit < blur + 3:
            return None, math.inf
        offset = offset * self._scale
        x = self._ends[1] - offset if upper else self._ends[0] + offset
        self.evaluations += 1
        meter.spend(NODE_COST * meter.light + meter.heavy)
        try:
            value = self._function(x.mid())
            if type(value) is Infinity:  # an inner integral, perhaps only for want of precision
                raise MayDiverge("the integrand is infinite")
            term = ball(value) * weight
        except (Unsettled, Undefined, MayDiverge, Diverges):
            if t == 0:
                raise
            return None, math.inf
        size = magnitude(term)
        # Noise ends a march only beside a value. Until one is met, it may lie further out.
        self._blank = self._blank and term.contains(0)
        if size > self._largest - meter.goal - 8 and accuracy(term) < 2 and t and not self._blank:
            return (term, size) if size < self._largest - meter.goal / 2 else (None, math.inf)
        return term, size

    def _march(self, side: int) -> None:
        """Go outward in steps of 1/2 until the terms no longer matter."""
        outward = self.is_line or (side > 0 and self._shape is not Shape.FINITE)
        quiet, t, asked, before = 0, 0.0, False, self._last[side][1]
        while quiet < 2 and t < meter.goal + 20:
            t += 0.5
            term, size = self._term(side * t)
            loud = self._last[side][1] > self._largest - 12
            slow = t >= ASK_ABOUT_DIVERGENCE and self._shape not in _FAST
            if loud and not asked and (term is None or slow or size > self._largest + RUNAWAY_BITS):
                asked = True
                self._ask(side, outward)
            if term is None:
                break
            self._total += term
            self._largest = max(self._largest, size)
            distance = magnitude(_node(self._shape, side * t, ctx.prec)[0]) + self._unit
            arrived = distance > self._reach[1] if outward else distance < self._reach[0]
            # Terms that rise may lead to a peak as high as one on the other side.
            rises, before = size > before and not term.contains(0), size
            if rises or size > self._largest - meter.goal - 8 or size == self._largest:
                quiet = int(size == -math.inf and t > 3) * (quiet + 1)
                self._stop[side] = t + 0.5
            else:
                quiet += arrived
            if quiet == 0 or self._stop[side] >= t:
                self._last[side] = (t, size)
        self._stop[side] = max(self._stop[side], 0.5)

    def _ask(self, side: int, outward: bool) -> None:
        direction = 1 if self._scale > 0 else -1
        if outward:
            self._diverges(None, side * direction)
        else:
            self._diverges(self._ends[side > 0], -side * direction)

    def refine(self) -> None:
        self._step /= 2
        if self._step == 0.5:
            self._total, self._largest = self._term(0.0)
            if self._total is None:
                raise Unsettled("a range of integration is too short to resolve")
            self._last = dict.fromkeys((-1, 1), (0.0, self._largest))
            self._march(-1)
            self._march(1)
        else:
            for side in (-1, 1):
                self._fill(side)
        value = self._total * abs(self._scale) * self._step
        self.mass = max(self._largest + self._unit - 2, magnitude(value))
        if self._step < 0.5:
            self._estimate(magnitude(value.mid() - self.value.mid()))
        self.value = value

    def _fill(self, side: int) -> None:
        t = self._step
        while t < self._stop[side]:
            term, size = self._term(side * t)
            if term is None:
                if t < self._last[side][0]:
                    meter.starved = True
                    raise Unsettled("the integrand cannot be evaluated inside its range")
                self._stop[side] = t
                break
            self._total += term
            self._largest = max(self._largest, size)
            if t > self._last[side][0]:
                self._last[side] = (t, size)
            t += 2 * self._step

    def _estimate(self, change: float) -> None:
        tail = max(size for _, size in self._last.values()) + self._unit
        bits = self.mass - change if change > -math.inf else math.inf
        if self._step > 0.125:
            error = max(change, self.mass - TRUSTED_BITS)
        elif bits > 1.5 * self._bits or bits > meter.goal:
            error = self.mass - min(_hopeful(bits), ctx.prec)
        else:
            error = max(change, self._change - 2) + 1
        self.is_starved = self._step < 0.1 and tail + 4 > max(change, self.mass - meter.goal)
        self.error = max(error, tail + (3 if self.is_starved else -2))
        if self._blank and self._step <= 0.125:  # it cancels everywhere, and its ball shows how far
            self.error = -math.inf
        self._bits, self._change = bits, change
        self.is_spent = self.evaluations > 300 + 7 * meter.goal

    def successors(self) -> list[Piece]:
        low, high = self._ends
        scale = self._scale

        def piece(shape: Shape, ends: tuple[arb, arb], scale: arb) -> Piece:
            return Trapezoid(self._function, shape, ends, scale, self._reach, self._diverges)

        if self._shape is Shape.FINITE:
            middle = ((low + high) * fmpq(1, 2)).mid()
            return [piece(Shape.FINITE, ends, scale) for ends in ((low, middle), (middle, high))]
        shape = Shape.FAST_TAIL if self._shape in _FAST else Shape.SLOW_TAIL
        if self.is_line:
            return [piece(shape, self._ends, scale), piece(shape, self._ends, -scale)]
        cut = (low + 8 * scale).mid()
        near = (low, cut) if scale > 0 else (cut, low)
        return [piece(Shape.FINITE, near, scale), piece(shape, (cut, cut), scale * 4)]


_FAST = (Shape.FAST_TAIL, Shape.FAST_LINE)
