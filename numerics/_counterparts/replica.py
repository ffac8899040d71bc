"""The replica calculation in plain mpmath: explicit matrices, and the free entropy itself.

None of the equations that the derivation arrives at is used. Saddles are found from numerical
derivatives of the functional, and the capacity from how the functional behaves as q → 1.
Results have the precision at which mpmath is working.
"""

from collections.abc import Callable
from functools import lru_cache

from mpmath import (
    det,
    diff,
    erfc,
    extradps,
    findroot,
    fsum,
    inverse,
    log,
    matrix,
    mp,
    mpf,
    mpmathify,
    npdf,
    pi,
    quad,
    sqrt,
    workdps,
)

from numerics._arguments import Number
from numerics._counterparts.precision import despite_cancellation

# The digits to which a root is bracketed, before Newton's method doubles them.
ROUGH_DIGITS = 5


def symmetric(n: int, diagonal: Number, off: Number) -> matrix:
    return matrix([[diagonal if a == b else off for b in range(n)] for a in range(n)])


@despite_cancellation
def determinant(n: int, K: Number, k: Number) -> mpf:
    """By elimination, on the n × n matrix with K on its diagonal and k elsewhere."""
    return mpf(det(symmetric(n, K, k)))


def overlap_determinant(n: int, q: Number) -> mpf:
    return determinant(n, 1, q)


def inverse_overlaps(n: int, q: Number) -> matrix:
    """The inverse of the overlap matrix, by elimination."""
    with extradps(mp.dps):
        return inverse(symmetric(n, 1, q))


def saddle(q: Number) -> tuple[mpf, mpf]:
    """The K and k at which the terms of 2F that hold them are stationary; q < 1."""

    def terms(log_gap: mpf, k: mpf) -> mpf:
        gap = mp.exp(log_gap)  # K − k, which so stays positive
        return (k + gap) - mpmathify(q) * k - k / gap - log(gap)

    # They are linear in k. So the slope in k fixes the gap, and the slope in the gap then fixes k.
    log_gap = findroot(lambda x: terms(x, 1) - terms(x, 0), (-1, -2), maxsteps=mp.prec)
    k = findroot(lambda k: diff(lambda x: terms(x, k), log_gap), (0, 1))
    return k + mp.exp(log_gap), k


@despite_cancellation
def saddle_K(q: Number) -> mpf:
    return saddle(q)[0]


@despite_cancellation
def saddle_k(q: Number) -> mpf:
    return saddle(q)[1]


def sphere_entropy(gap: mpf) -> mpf:
    """What the weights add to F, when two solutions have the overlap q = 1 − gap."""
    return (log(2 * pi) + 1 / gap + log(gap)) / 2


def log_chance(shortfall: mpf, gap: mpf) -> mpf:
    """The log of the chance that a field with the variance `gap` makes up this shortfall."""
    return log(erfc(shortfall / sqrt(2 * gap)) / 2)


def reach() -> mpf:
    """Beyond ±reach the normal density is below the working precision, with ten bits to spare."""
    return sqrt(2 * (mp.prec + 10) * mp.ln2)


def patient_entropy(q: mpf, kappa: Number) -> mpf:
    """What one patient adds to pF: the mean log of the share of θ that meet its margin.

    A field has the part z√q that all solutions share, and a part of its own with variance 1 − q.
    The mean over z is by the trapezoid rule, whose error here falls like exp(−c/step). The step
    follows the width over which the share drops, so this is slow for q near 1.
    """
    step = sqrt(min(1, (1 - q) / q)) * 6 / mp.dps
    last = int(reach() / step)
    margin, root = mpmathify(kappa), sqrt(q)
    nodes = (j * step for j in range(-last, last + 1))
    return step * fsum(npdf(z) * log_chance(margin - z * root, 1 - q) for z in nodes)


def functional(q: mpf, alpha: Number, kappa: Number) -> mpf:
    """F, before it is made stationary in q."""
    return sphere_entropy(1 - q) + mpmathify(alpha) * patient_entropy(q, kappa)


def slope(function: Callable[[mpf], mpf], q: mpf) -> mpf:
    """A central difference. It errs by its step squared, and loses as many digits as that has."""
    places = mp.dps // 2
    with extradps(places):
        step = min(q, 1 - q) / 10**places
        return (function(q + step) - function(q - step)) / (2 * step)


def load(q: Number, kappa: Number) -> mpf:
    """The α at which F is stationary at this q, since the slopes of its two terms cancel."""
    gain = slope(lambda q: sphere_entropy(1 - q), mpmathify(q))
    loss = -slope(lambda q: patient_entropy(q, kappa), mpmathify(q))
    return gain / loss


def overlap(alpha: Number, kappa: Number) -> mpf:
    """The q at which F is least. It is sought between 0.01 and 0.9."""
    # Rounded up, so that requests for nearly the same precision share one answer.
    return _overlap(alpha, kappa, mp.dps + -mp.dps % 8)


@lru_cache(maxsize=16)
def _overlap(alpha: Number, kappa: Number, digits: int) -> mpf:
    if digits <= ROUGH_DIGITS:
        with workdps(2 * ROUGH_DIGITS + 2):
            ends, close = (0.01, 0.9), 10.0 ** (-3 * ROUGH_DIGITS)
            return findroot(lambda q: load(q, kappa) - mpmathify(alpha), ends, "anderson", close)
    # A parabola through three points around a rough minimum has its vertex twice as precisely.
    places = digits // 2 + 1
    q = _overlap(alpha, kappa, places)
    with workdps(3 * places + 5):
        step = mpf(10) ** -places
        left, middle, right = (functional(q + j * step, alpha, kappa) for j in (-1, 0, 1))
        return q - step * (right - left) / (2 * (right - 2 * middle + left))


def free_entropy(alpha: Number, kappa: Number) -> mpf:
    """F at its minimum in q."""
    return functional(overlap(alpha, kappa), alpha, kappa)


def capacity(kappa: Number) -> mpf:
    """The load beyond which F has no minimum.

    As q → 1 both terms of F grow like 1/(1 − q), with opposite signs. At the capacity they
    balance. Here 1 − q is below the working precision, so a field with z > κ meets its margin.
    """
    return _capacity(kappa, mp.dps)


@lru_cache(maxsize=16)
def _capacity(kappa: Number, digits: int) -> mpf:
    margin, gap = mpmathify(kappa), mpf(10) ** -digits

    def relative_loss(z: mpf) -> mpf:
        return -npdf(z) * log_chance(margin - z, gap) / sphere_entropy(gap)

    return 1 / quad(relative_loss, [min(margin, 0) - reach(), min(margin, reach())])
