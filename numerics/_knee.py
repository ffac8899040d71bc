"""Gaussian averages of functions with a knee, such as log H(t) and (φ(t)/H(t))².

Goal: E f(t) for t ~ N(centre, width²), at a cost that grows only like log(width), because the
width diverges as q → 1. Such an f dies like a Gaussian as t → −∞, grows like a power as t → +∞,
and is analytic except at the zeros of H. Non-goal: any other integrand.

Design: put t = c·sinh(s), which spaces the nodes evenly at the knee and geometrically far from it,
and use the trapezoid rule in s. Its error is about M·exp(−2πd/h), where h is the step and M bounds
the integrand on the strip |Im s| < d (Trefethen and Weideman, SIAM Review 56, 385). The step is
solved from that estimate. It is not a proved bound, so callers confirm a result on a second grid.
"""

import math
from collections.abc import Iterator

from flint import arb

from numerics._balls import magnitude

# The c of the substitution: about the distance of H's first zeros, −1.92 ± 2.82i, from the knee.
_SCALE = 4
# With that c, those zeros lie at |Im s| = 0.63 and all the others further out.
_STRIP = 0.6
# Covers the powers of t and z that multiply the Gaussians, in natural logarithms.
_SLACK = 12


def guard_bits(centre: arb, width: arb) -> int:
    """Bits lost in forming (t − centre)/width, and in φ(t)/H(t) − t at large t."""
    size = max(magnitude(abs(centre) + width), 0)
    return 48 + 4 * size + max(-magnitude(width), 0)


def nodes(centre: arb, width: arb, wanted_bits: int) -> Iterator[tuple[arb, arb, arb]]:
    """Triples (t, z, weight) with t = centre + width·z and Σ weight·f(t) ≈ E f(t)."""
    decay = wanted_bits * math.log(2) + _SLACK
    reach = math.sqrt(2 * decay)
    strip = (width * reach / (_SCALE**2 + centre * centre).sqrt()).min(arb(_STRIP)).mid()
    # The Gaussian's largest logarithm on the edge of the strip.
    growth = strip.sin() ** 2 * (_SCALE**2 + centre * centre / (2 * strip).cos()) / (2 * width**2)
    step = (2 * arb.pi() * strip / (decay + growth)).mid()
    lowest = (centre - reach * width).max(centre.min(arb(0)) - reach)
    start = (lowest / _SCALE).asinh().mid()
    stop = ((centre + reach * width) / _SCALE).asinh()
    factor = step * _SCALE / (width * (2 * arb.pi()).sqrt())
    for index in range(math.ceil(float((stop - start) / step)) + 1):
        sinh, cosh = (start + index * step).sinh_cosh()
        t = _SCALE * sinh
        z = (t - centre) / width
        yield t, z, factor * cosh * (-z * z / 2).exp()


def hazard(t: arb) -> arb:
    """φ(t)/H(t)."""
    u = _erfc_argument(t)
    return (-u * u).exp() / u.erfc() * (2 / arb.pi()).sqrt()


def log_tail(t: arb) -> arb:
    """log H(t)."""
    return (_erfc_argument(t).erfc() / 2).log()


def _erfc_argument(t: arb) -> arb:
    # Beyond about 1e10, Arb's bound for erfc of an inexact ball swamps the value.
    return (t / arb(2).sqrt()).mid()
