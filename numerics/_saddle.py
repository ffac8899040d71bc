"""Solves the replica-symmetric saddle-point equation.

The unknown is x = q/(1−q). With t = κ√(1+x) + z√x and m = φ/H, the equation integrated by parts
reads x = α E m(t)². Unlike the printed form it has no false root at q = 0, and it is nearly linear
in x at both ends, so Newton's method needs few steps however close α is to α_c.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import arb
from mpmath import mpf

from numerics import _knee
from numerics._arguments import shown
from numerics._balls import GUARD_DIGITS, ball, bits, enclosure, magnitude, to_mpf, working_bits
from numerics._errors import InputError, PrecisionError

# Newton's method starts at this accuracy, where a step is cheap, and doubles it as it converges.
_FIRST_BITS = 40
# Far more than the dozen steps seen anywhere in the domain.
_NEWTON_STEPS = 80
# A result is confirmed on a grid this many bits finer; the gap doubles while the two disagree.
_CONFIRMING_BITS = 24
_CONFIRMATIONS = 6
# Nodes and precision both grow as α nears α_c; this close, a call already takes minutes.
_CLOSEST_BITS = 1000


def inverse_capacity(kappa: Fraction) -> arb:
    """1/α_c = (1 + κ²)Φ(κ) + κφ(κ)."""
    margin = ball(kappa)
    below = (-margin / arb(2).sqrt()).erfc() / 2
    density = (-margin * margin / 2).exp() / (2 * arb.pi()).sqrt()
    return ball(1 + kappa**2) * below + margin * density


def overlap_at(alpha: Fraction, kappa: Fraction, x: arb, wanted_bits: int) -> arb:
    return x / (1 + x)


def free_entropy_at(alpha: Fraction, kappa: Fraction, x: arb, wanted_bits: int) -> arb:
    """F = ½ (log 2π + 1 + x − log(1+x)) + α E log H(t)."""
    nodes = _knee.nodes(*_field(kappa, x), wanted_bits)
    average = sum(weight * _knee.log_tail(t) for t, _, weight in nodes)
    return ((2 * arb.pi()).log() + 1 + x - x.log1p()) / 2 + ball(alpha) * average


def at_saddle(
    quantity: Callable[[Fraction, Fraction, arb, int], arb],
    alpha: Fraction,
    kappa: Fraction,
    digits: int,
) -> mpf:
    """`quantity` at the root, once two grids agree on it; α > 0."""
    gap = _gap_to_capacity(alpha, kappa)
    # The equation's slope is about −gap, so the root is that much less accurate than the integral.
    lost = max(-magnitude(gap), 0)
    with working_bits(_FIRST_BITS + 2 * max(magnitude(arb(int(kappa))), 0)):
        x = (ball(alpha) * _knee.hazard(ball(kappa)) ** 2 / gap).mid()
    wanted = bits(digits + GUARD_DIGITS // 2)
    known, previous = 0, None
    for attempt in range(_CONFIRMATIONS):
        accuracy = wanted + (_CONFIRMING_BITS << attempt)
        x, known = _newton(alpha, kappa, x, known, accuracy, lost), accuracy
        with working_bits(accuracy + lost + _guard_bits(kappa, x)):
            value = quantity(alpha, kappa, x, accuracy + lost)
            if previous is not None and abs(value - previous) < abs(value) / 2**wanted:
                # Near capacity the digits of 1 − q matter too, and there are `lost` nines first.
                return to_mpf(value, digits + lost // 3)
        previous = value
    raise PrecisionError(
        f"Finer grids did not agree on {digits} digits at alpha = {shown(alpha)}, "
        f"kappa = {shown(kappa)}. The value may be extremely close to zero."
    )


def _gap_to_capacity(alpha: Fraction, kappa: Fraction) -> arb:
    """1 − α/α_c, which must be positive."""
    if kappa == 0:
        with working_bits(_FIRST_BITS):
            gap = ball(1 - alpha / 2)
    else:
        # At large κ, 1/α_c is 1 + κ² less something like exp(−κ²/2): keep the two apart.
        def formula() -> arb:
            return ball(1 - alpha * (1 + kappa**2)) + ball(alpha) * inverse_capacity(-kappa)

        written = alpha.denominator.bit_length()
        gap = enclosure(formula, _FIRST_BITS + written)
    if not gap > 0:
        limit = enclosure(lambda: 1 / inverse_capacity(kappa), bits(20))
        raise InputError(
            f"alpha must be below the capacity, {float(limit):.15g} at kappa = {shown(kappa)}; "
            f"got {shown(alpha)}. From there on the saddle-point equation has no root."
        )
    if -magnitude(gap) > _CLOSEST_BITS:
        raise PrecisionError(
            "alpha is within a factor 1 - 1e-300 of the capacity, too close to solve for q."
        )
    return gap


def _field(kappa: Fraction, x: arb) -> tuple[arb, arb]:
    """The mean and the standard deviation of t."""
    return ball(kappa) * (1 + x).sqrt(), x.sqrt()


def _guard_bits(kappa: Fraction, x: arb) -> int:
    with working_bits(_FIRST_BITS):
        return _knee.guard_bits(*_field(kappa, x))


def _newton(alpha: Fraction, kappa: Fraction, x: arb, known: int, wanted: int, lost: int) -> arb:
    """The root to `wanted` bits, from an x that is right to about `known` bits."""
    below, above = arb(0), None
    for _ in range(_NEWTON_STEPS):
        accuracy = min(wanted, max(2 * known, _FIRST_BITS))
        with working_bits(accuracy + lost + _guard_bits(kappa, x)):
            average, slope = _average_and_slope(kappa, x, accuracy + lost)
            residual = (ball(alpha) * average - x).mid()
            change = (residual / (1 - ball(alpha) * slope)).mid()
            if not change.is_finite():
                break
            known = min(accuracy, -2 * magnitude(change / x) if change != 0 else accuracy)
            target = (x + change).mid()
            if known < _FIRST_BITS // 4:
                # Far from the root, and for κ < 0 above all, a step can overshoot: keep a bracket.
                below, above = (x, above) if residual > 0 else (below, x)
                if not (target > below and (above is None or target < above)):
                    target = (4 * below if above is None else (below + above) / 2).mid()
            x = target
        if known >= wanted:
            return x
    raise PrecisionError(
        f"Newton's method did not converge at alpha = {shown(alpha)}, kappa = {shown(kappa)}."
    )


def _average_and_slope(kappa: Fraction, x: arb, wanted_bits: int) -> tuple[arb, arb]:
    """E m(t)² and its derivative in x, using m′ = m(m − t)."""
    centre, width = _field(kappa, x)
    drift = centre / (1 + x)
    average = slope = arb(0)
    for t, z, weight in _knee.nodes(centre, width, wanted_bits):
        m = _knee.hazard(t)
        term = weight * m * m
        average += term
        slope += term * (m - t) * (drift + z / width)
    return average, slope
