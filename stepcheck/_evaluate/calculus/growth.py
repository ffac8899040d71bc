"""Tell from values very far out that a sum or an integral diverges.

Arb's exponents are unbounded, so "far" can be 2^(2^80): beyond any scale that a formula with
written constants can hide. That makes the test strong, but it remains an observation.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from flint import acb, arb, ctx

from stepcheck._evaluate.calculus.landmarks import glance
from stepcheck._evaluate.numbers.exact import Ball, Value
from stepcheck._evaluate.numbers.failures import Diverges
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import Infinity, accuracy, two_to

HEIGHTS = (12, 24, 36, 48, 96, 192, 384, 768)
TOWERS = (1 << 20, 1 << 40, 1 << 80)
LEAST_HEIGHT = 48  # growth that is last seen nearer than 2⁴⁸ proves nothing
STEADY = 1 - 2.0**-16  # x·f(x) may settle on its limit from above
MANTISSAS = (1.0, 1.1875, 1.3125, 1.6875, 1.8125)  # an unnoticed wave shows in their signs


class Endless(Exception):
    """Carries an Infinity or a Diverges out of the method that met it."""

    def __init__(self, fate: Value) -> None:
        super().__init__()
        self.fate = fate


def divergence(
    density: Callable[[arb], Value], deepest: float, waves: bool, scale: int
) -> Infinity | Diverges | None:
    """∫ density(u) du/u, for u → ∞: an Infinity, a Diverges, or None if it may converge.

    `deepest` is the largest log₂ u that has a meaning. A constant of `scale` bits can put off
    the decay until u is 2^scale, or until log u is, if it stands in an exponent.
    """
    towers = (*TOWERS[:-1], TOWERS[-1] << scale)
    heights = [h for h in (*HEIGHTS, *towers) if h < deepest]
    groups: list[tuple[int, list[Ball]]] = []
    ceilings = []  # of the values farther out that are too rough to use
    with meter.at(ctx.prec + 200 + scale):
        for height in reversed(heights):
            group = []
            for mantissa in MANTISSAS:
                value = glance(density, two_to(height) * mantissa)
                if value is None or accuracy(value) < 20:
                    ceilings += [] if value is None else [value.abs_upper() * height]
                    break
                group.append(value)
            else:
                groups.insert(0, (height, group))
            if len(groups) == 3:
                break
    if len(groups) < 3 or groups[-1][0] < LEAST_HEIGHT + 2 * scale:
        return None
    if any(ceiling < abs(groups[-1][1][0]) * STEADY for ceiling in ceilings):
        return None
    # ∫ du/(u log u) diverges too, which only the towers can show.
    sizes = [[abs(v) * (h if groups[0][0] in towers else 1) for v in group] for h, group in groups]
    if not all(_not_below(later, sooner) for sooner, later in pairwise(sizes)):
        return None
    values = [value for _, group in groups for value in group]
    meter.estimated = True
    for direction in (1, -1):
        if all(type(value) is arb and value * direction > 0 for value in values):
            return Infinity(direction)
    if waves or not any(type(value) is acb for value in values):
        return None
    # A complex function of steady size converges all the same if its phase turns quickly.
    here, beside = (glance(density, two_to(30) + step) for step in (0, 1))
    steady = here is not None and beside is not None and abs(here - beside) * 256 < abs(here)
    return Diverges("it diverges") if steady else None


def _not_below(later: Sequence[arb], sooner: Sequence[arb]) -> bool:
    return all(a > b * STEADY for a in later for b in sooner)
