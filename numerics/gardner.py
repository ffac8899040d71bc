"""Gardner's replica-symmetric theory of the spherical perceptron.

The load α is points per dimension and κ is the margin. φ and Φ are the standard normal density
and distribution function, H = 1 − Φ, Dz = φ(z)dz and t = (κ − z√q)/√(1−q).
"""

from fractions import Fraction

from mpmath import mpf

from numerics._arguments import DEFAULT_DIGITS, Number, digit_count, exact, shown
from numerics._errors import InputError

__all__ = ["capacity", "free_entropy", "overlap"]

# Down to here α rises with q, so the root is unique; further down the equation has up to three.
_LEAST_MARGIN = -2


def capacity(kappa: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """α_c(κ) = 1/∫_{−κ}^∞ Dz (κ+z)², the largest load that allows the margin κ ≥ 0.

    The error bound is proved, by ball arithmetic on the closed form.

    >>> capacity(0)
    mpf('2.0')
    """
    from numerics._balls import certain
    from numerics._saddle import inverse_capacity

    margin = exact(kappa, "kappa")
    if margin < 0:
        raise InputError(
            f"kappa must be at least 0; got {shown(margin)}. For a negative margin replica "
            "symmetry breaks, and Gardner's formula is not the capacity."
        )
    return certain(lambda: 1 / inverse_capacity(margin), digit_count(digits))


def overlap(alpha: Number, kappa: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """The overlap q of two solutions: the root of q = α(1−q) ∫Dz (φ(t)/H(t))², for 0 ≤ α < α_c.

    Near capacity the result carries enough extra digits for 1 − q to have `digits` too. They are
    confirmed by agreement of two quadrature grids, which is strong evidence but not a proof.
    For −2 ≤ κ < 0 this is the replica-symmetric root, which near α_c is not the true overlap.
    """
    from numerics._saddle import at_saddle, overlap_at

    load, margin, count = *_load_and_margin(alpha, kappa), digit_count(digits)
    return at_saddle(overlap_at, load, margin, count) if load else mpf(0)


def free_entropy(alpha: Number, kappa: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """F, the logarithm of the volume of solutions per dimension, on the domain of `overlap`.

    2F = log 2π + 1/(1−q) + log(1−q) + 2α ∫Dz log H(t), at q = overlap(α, κ).
    """
    from flint import arb

    from numerics._balls import certain
    from numerics._saddle import at_saddle, free_entropy_at

    load, margin, count = *_load_and_margin(alpha, kappa), digit_count(digits)
    if load == 0:
        return certain(lambda: ((2 * arb.pi()).log() + 1) / 2, count)
    return at_saddle(free_entropy_at, load, margin, count)


def _load_and_margin(alpha: Number, kappa: Number) -> tuple[Fraction, Fraction]:
    load, margin = exact(alpha, "alpha"), exact(kappa, "kappa")
    if load < 0:
        raise InputError(f"alpha must be at least 0; got {shown(load)}.")
    if margin < _LEAST_MARGIN:
        raise InputError(
            f"kappa must be at least {_LEAST_MARGIN}; got {shown(margin)}. "
            "Further down, the saddle-point equation can have several roots."
        )
    return load, margin
