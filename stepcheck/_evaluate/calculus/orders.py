"""Whether a remainder is O(g): its ratio to g is watched as the distance is squared in turn."""

import math
from collections.abc import Callable
from itertools import pairwise

from flint import arb, ctx, fmpq
from sympy import Expr, Rational

from stepcheck._evaluate.calculus.landmarks import Body, Bound
from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, weight
from stepcheck._evaluate.compile.features import FeatureKind, is_slow
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import (
    MayDiverge,
    OutOfReach,
    TooLarge,
    Undefined,
    Unsettled,
    printed,
)
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ZERO, ball, finite, two_to
from stepcheck._model.nodes import Remainder

# Binary logarithms of the closeness to the point. The last serve a sum of so many terms.
HEIGHTS, COSTLY_HEIGHTS, NEAR_HEIGHTS = (32, 64, 128, 256), (8, 16, 32), (3, 6, 12)
COMPANIONS = 8  # further places at each height, if it oscillates
# Bits by which the ratio grows at a squaring. A logarithm gains 1, and log log still 0.15.
STEADY, GROWING = 0.02, 0.6
MOST_BITS = 20_000
SAMPLE_WORK = 500_000


@builds(Remainder)
def _remainder(compiler: Compiler, term: Remainder, _: Varying) -> Code:
    (difference, order), (x,), point, sides = term.args
    varying = frozenset([x])
    bodies = [
        Body(compiler, x, compiler.code(part, varying), weight(part) + 6, [part], indirect=True)
        for part in (difference, order)
    ]
    target, slow = compiler.code(point), is_slow(difference, x, compiler.definitions)

    def code(frame: Frame) -> Value:
        remainder, size = (body.bind(frame) for body in bodies)
        for side in map(int, sides):

            def place(u: fmpq, side: int = side) -> Value:
                if point.is_infinite:
                    return -side * (fmpq(u.floor()) if x.is_integer else u)
                return target(frame) + side / u

            with meter.exactly(False, 600):
                gain = _gain(remainder, size, place, slow)
            if gain is not None:
                raise TooLarge(_described(gain, order, x, point), f"O({printed(order)})")
        meter.estimated = True
        return ZERO

    return code


def _gain(
    remainder: Bound, size: Bound, place: Callable[[fmpq], Value], slow: bool
) -> float | None:
    """None if the ratio is bounded. Otherwise the power of the closeness with which it grows."""
    waves = remainder.lines(FeatureKind.STEP) or remainder.phases(place(fmpq(12373, 10)))
    if any(not order for _, order in remainder.lines(FeatureKind.POLE)) and waves:
        _refuse_recurring_poles(remainder, place)
    scale = max(remainder.scale, size.scale)
    for usual in (COSTLY_HEIGHTS,) if slow else (HEIGHTS, NEAR_HEIGHTS):
        heights = [height + scale * height // usual[0] for height in usual]
        try:
            ratios = [
                max(
                    _ratio(
                        remainder, size, place(fmpq(2**height * (1009 + 97 * j), 1013) + j), height
                    )
                    for j in range(COMPANIONS if waves else 1 + (not slow))
                )
                for height in heights
            ]
            break
        except OutOfReach:
            meter.spend(0)
    else:
        raise OutOfReach("a remainder cannot be evaluated near its point")
    lows, highs = zip(*ratios, strict=True)
    slack = STEADY + (2 if waves else 0)
    if highs[-1] == -math.inf or highs[-1] <= max(highs[1:-1]) + slack:
        return None
    gains = [low - high for high, low in zip(highs[:-1], lows[1:], strict=True)][-2:]
    # A ratio that is still on its way to a limit gains less and less.
    if gains[0] > GROWING + slack and gains[1] > gains[0] - 0.3:
        meter.estimated = True
        return float(gains[1] / (heights[-1] - heights[-2]))
    raise MayDiverge("a remainder neither settles nor grows clearly")


def _refuse_recurring_poles(remainder: Bound, place: Callable[[fmpq], Value]) -> None:
    for line, _ in remainder.lines(FeatureKind.POLE):
        values = [ball(line(place(fmpq(2**20 * 7 + 3 * j, 7)))).real for j in range(24)]
        if any(a * b < 0 for a, b in pairwise(values)):
            raise MayDiverge("a denominator in a remainder vanishes again and again")


def _ratio(remainder: Bound, size: Bound, at: Value, height: int) -> tuple[float, float]:
    """Bounds on log₂ |remainder / size|. They are close, or the upper one is very low."""
    bits = 40 + 3 * height
    while bits < MOST_BITS:
        try:
            with (
                meter.at(bits + 40 + ctx.prec // 8, bits),
                meter.allowing(SAMPLE_WORK),
                meter.scouting(),
            ):
                ratio = finite(_norm(remainder(at)) / _norm(size(at)))
                if ratio.rad() * 2**10 < ratio.mid():
                    middle = float(ratio.log() / arb.const_log2())
                    return middle - 2.0**-9, middle + 2.0**-9
                if ratio < two_to(-2 * height - 40):
                    return -math.inf, -math.inf
        except Unsettled:
            pass
        except Undefined as failure:
            raise MayDiverge(f"a remainder has no value near its point: {failure.reason}") from None
        bits *= 2
    raise OutOfReach("too many digits cancel")


def _norm(value: Value) -> arb:
    entries = value.entries if type(value) is Matrix else [value]
    return sum((abs(ball(entry)) for entry in entries), arb(0))


def _described(gain: float, order: Expr, x: Expr, point: Expr) -> str:
    closeness = x if point.is_infinite else 1 / (x - point)
    if gain > 0.4 and abs(gain - round(2 * gain) / 2) < 0.05:
        return f"a remainder of order {order * closeness ** Rational(round(2 * gain), 2)}"
    return f"a remainder that outgrows {order}"
