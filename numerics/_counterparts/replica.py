"""The replica calculation by explicit matrices, root finding and quadrature."""

from fractions import Fraction
from typing import TYPE_CHECKING

from mpmath import mpf

from numerics._arguments import DEFAULT_DIGITS, Number, exact, integer
from numerics._counterparts.exactness import Value, as_exact_as
from numerics._errors import InputError, PrecisionError

if TYPE_CHECKING:
    from flint import acb, fmpq_mat

# From far below the root each Newton step doubles K − k, so this reaches 1 − q = 2^(−1000).
_NEWTON_STEPS = 1100


def determinant(n: int, diagonal: Number, off: Number, digits: int = DEFAULT_DIGITS) -> Value:
    """The determinant of the n × n matrix with these entries on and off the diagonal."""
    from numerics._balls import to_fraction

    return as_exact_as([diagonal, off], to_fraction(_matrix(n, diagonal, off).det()), digits)


def inverse_entry(
    n: int, diagonal: Number, off: Number, row: int, column: int, digits: int = DEFAULT_DIGITS
) -> Value:
    """An entry of its inverse, by elimination; rows and columns count from 1."""
    from numerics._balls import to_fraction

    place = integer(row, "row", 1, n) - 1, integer(column, "column", 1, n) - 1
    try:
        inverse = _matrix(n, diagonal, off).inv()
    except ZeroDivisionError:
        raise InputError("The matrix is singular and has no inverse.") from None
    return as_exact_as([diagonal, off], to_fraction(inverse[place]), digits)


def _matrix(n: int, diagonal: Number, off: Number) -> "fmpq_mat":
    from flint import fmpq, fmpq_mat

    on, beside = (fmpq(*exact(entry, "an entry").as_integer_ratio()) for entry in (diagonal, off))
    size = range(integer(n, "n", 1))
    return fmpq_mat([[on if a == b else beside for b in size] for a in size])


def saddle_K(q: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """K where K − qk − k/(K−k) − log(K−k) is stationary; q < 1."""
    return _saddle(exact(q, "q"), digits)[0]


def saddle_k(q: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """k at the same point."""
    return _saddle(exact(q, "q"), digits)[1]


def _saddle(q: Fraction, digits: int) -> tuple[mpf, mpf]:
    """Newton's method in (K − k, k), on derivatives that power series take of the functional."""
    from flint import arb, arb_series

    from numerics._balls import GUARD_DIGITS, ball, bits, to_mpf, working_bits

    if q >= 1:
        raise InputError("q must be below 1: the functional needs K > k.")

    def slopes(gap: arb, k: arb, along: tuple[int, int]) -> tuple[arb, arb]:
        gap_line, k_line = arb_series([gap, along[0]], prec=3), arb_series([k, along[1]], prec=3)
        value = gap_line + k_line - ball(q) * k_line - k_line / gap_line - gap_line.log()
        return value[1], 2 * value[2]

    wanted = bits(digits + GUARD_DIGITS)
    with working_bits(2 * wanted + 4 * q.denominator.bit_length()):
        # Newton's iteration for a reciprocal converges from any start below it.
        gap, k = ball(1 / (2 + abs(q))).mid(), arb(0)
        for _ in range(_NEWTON_STEPS):
            (by_gap, a), (by_k, c), (_, both) = (
                slopes(gap, k, along) for along in ((1, 0), (0, 1), (1, 1))
            )
            b = (both - a - c) / 2
            moves = (
                (b * by_k - c * by_gap) / (a * c - b * b),
                (b * by_gap - a * by_k) / (a * c - b * b),
            )
            gap, k = (gap + moves[0]).mid(), (k + moves[1]).mid()
            if abs(moves[0]) + abs(moves[1]) < gap / 2**wanted:
                # What is left of an exact zero, K at q = ½ or k at q = 0, is rounding.
                K, k = (
                    arb(0) if abs(x) < gap / 2**wanted / q.denominator else x for x in (gap + k, k)
                )
                return to_mpf(K, digits), to_mpf(k, digits)
    raise PrecisionError("Newton's method did not find the saddle in K and k.")


def capacity(kappa: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """1/∫_{−κ}^∞ Dz (κ+z)², by quadrature with a proved error bound; any real κ."""
    from flint import acb, arb, ctx

    from numerics._balls import ball, certain

    margin = exact(kappa, "kappa")

    def formula() -> arb:
        shift = ball(margin)
        # For κ < 0 the mass sits at the lower end: measure z from there, in units of its decay.
        peak = ball(max(-margin, Fraction(0)))
        reach = ((peak * peak + 2 * ctx.prec).sqrt() + peak) ** -1 * 2 * ctx.prec
        gap = ball(max(margin, Fraction(0)))

        def integrand(y: "acb", _analytic: bool) -> "acb":
            return (-y * (y / 2 + peak)).exp() * (gap + y) ** 2

        inside = acb.integral(integrand, (-gap).max(-reach), reach).real
        # Beyond ±reach the exponential is below exp(−precision), and falls faster than e^−|y|.
        tails = arb(0, 1) * 4 * (abs(shift) + reach + 2) ** 2 * arb(-ctx.prec).exp()
        return (2 * arb.pi()).sqrt() * (peak * peak / 2).exp() / (inside + tails)

    return certain(formula, digits)


def load(q: Number, kappa: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """The α at which the free entropy is stationary at this q, for 0 < q < 1 and κ ≥ 0.

    It differentiates the functional itself, by a central difference, and so shares nothing with
    either form of the saddle-point equation.
    """
    from flint import arb

    from numerics import _knee
    from numerics._balls import GUARD_DIGITS, ball, bits, to_mpf, working_bits

    overlap, margin = exact(q, "q"), exact(kappa, "kappa")
    if not (0 < overlap < 1 and margin >= 0):
        raise InputError("The load needs 0 < q < 1 and kappa >= 0.")
    # The difference errs by the step squared and cancels by the step, and again near q = 0 or 1.
    half, edge = bits(digits + GUARD_DIGITS) // 2, overlap * (1 - overlap)
    step, wanted = edge / 2**half, 3 * half + 2 * int(1 / edge).bit_length()

    def terms(at: Fraction) -> tuple[arb, arb]:
        centre, width = ball(margin) / ball(1 - at).sqrt(), ball(at / (1 - at)).sqrt()
        nodes = _knee.nodes(centre, width, wanted)
        average = sum(weight * _knee.log_tail(t) for t, _, weight in nodes)
        return ball(1 / (1 - at)) + ball(1 - at).log(), 2 * average

    with working_bits(wanted + half + 4 * int((1 + margin) / edge).bit_length()):
        before, after = terms(overlap - step), terms(overlap + step)
        return to_mpf((before[0] - after[0]) / (after[1] - before[1]), digits)
