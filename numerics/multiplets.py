"""The mean-field theory of q multiplets of k points in n dimensions.

Equation numbers are those of Gherardi, "Solvable Model for the Linear Separability of Structured
Data", Entropy 23, 305 (2021). Everywhere `psi` is the list ψ_2, ..., ψ_k, so k = len(psi) + 1 and
the empty list is Cover's case. From k = 3 on the theory is an approximation: these functions
evaluate it exactly, and `numerics.empirical` measures the real thing.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from mpmath import mpf

from numerics._arguments import (
    DEFAULT_DIGITS,
    Number,
    digit_count,
    integer,
    listed,
    probabilities,
    within,
)
from numerics._errors import InputError

__all__ = [
    "Psi1",
    "Psi2",
    "Psi2_bounds",
    "capacity",
    "critical_size",
    "mean",
    "moment",
    "pair_psi",
    "scaled_width",
    "separability",
    "theta",
    "transition_width",
    "triplet_boundary",
    "variance",
]


def theta(psi: Sequence[Number]) -> tuple[Fraction, ...]:
    """θ_0, ..., θ_k, from the recurrence (28) and its start (29)."""
    row, zero = [Fraction(1, 2), Fraction(1, 2)], [Fraction(0)]
    for stay in probabilities(psi):
        row = [stay * a + (1 - stay) * b for a, b in zip(row + zero, zero + row, strict=True)]
    return tuple(row)


def moment(a: Number, psi: Sequence[Number]) -> Fraction:
    """⟨θ^a⟩ = Σ_l l^a θ_l, for an integer a ≥ 0."""
    order = integer(a, "a", 0)
    return sum((l**order * weight for l, weight in enumerate(theta(psi))), Fraction(0))


def mean(psi: Sequence[Number]) -> Fraction:
    """μ = ⟨θ⟩, the dimensions that one multiplet uses up on average."""
    return moment(1, psi)


def variance(psi: Sequence[Number]) -> Fraction:
    """σ² = ⟨θ²⟩ − ⟨θ⟩²."""
    values = probabilities(psi)
    return moment(2, values) - mean(values) ** 2


def Psi1(psi: Sequence[Number]) -> Fraction:
    """The structure parameter Ψ₁ of (17), the sum of the ψ."""
    return sum(probabilities(psi), Fraction(0))


def Psi2(psi: Sequence[Number]) -> Fraction:
    """The structure parameter Ψ₂ of (18), the sum of ψ_r ψ_l over l < r."""
    total = earlier = Fraction(0)
    for value in probabilities(psi):
        total += value * earlier
        earlier += value
    return total


def Psi2_bounds(k: Number, Psi1: Number) -> tuple[Fraction, Fraction]:
    """The least and the greatest Ψ₂ at this Ψ₁, (63) and (62); k ≥ 2 and 0 ≤ Ψ₁ ≤ k − 1."""
    count = integer(k, "k", 2) - 1
    total = within(Psi1, "Psi1", 0, count)
    ones = math.floor(total)
    return total * ones - Fraction(ones**2 + ones, 2), total**2 / 2 * (1 - Fraction(1, count))


def separability(
    n: Number,
    q: Number,
    psi: Sequence[Number],
    boundary: Literal["eq20", "appendix"] | Sequence[Number] = "eq20",
) -> Fraction:
    """ĉ_{n,q} of the recurrence (27), exactly; 0 for n ≤ 0.

    `boundary` fixes ĉ_{n,1} for 0 < n < k. With "eq20" it is 1. With "appendix" ĉ_{1,1} = ψ_2,
    which settles k ≤ 2. For larger k the ψ do not determine it: pass the list ĉ_{1,1}, ...,
    ĉ_{k−1,1}, which `triplet_boundary` computes for k = 3.

    >>> separability(2, 3, ["2/3"]), separability(2, 3, ["2/3"], boundary="appendix")
    (Fraction(4, 9), Fraction(1, 3))
    """
    from numerics._powers import partial_sums

    dimension, steps, values = integer(n, "n"), integer(q, "q", 1) - 1, probabilities(psi)
    first = [Fraction(0), *_boundary_values(boundary, values), Fraction(1)]
    if dimension >= (len(values) + 1) * (steps + 1):
        return Fraction(1)
    # By (39), ĉ_{·,q} is the running sum of γ_{·,1} convolved q − 1 times with θ.
    sums = partial_sums(theta(values), steps, dimension, len(first) - 1)
    terms = [(first[m + 1] - first[m]) * total for m, total in enumerate(sums)]
    return sum(terms[1:], terms[0])


def _boundary_values(boundary: object, psi: list[Fraction]) -> list[Fraction]:
    if not isinstance(boundary, str):
        given = listed(boundary, "boundary")
        if len(given) != len(psi):
            raise InputError(
                f"boundary must list c(n, 1) for n = 1..k-1, that is {len(psi)} values; "
                f"got {len(given)}."
            )
        return [within(value, f"boundary value {n}", 0, 1) for n, value in enumerate(given, 1)]
    if boundary == "eq20":
        return []
    if boundary != "appendix":
        raise InputError(f"boundary must be 'eq20', 'appendix' or a list; got {boundary!r}.")
    if len(psi) > 1:
        raise InputError(
            "From k = 3 on, the appendix's boundary depends on the overlaps and not on psi alone. "
            "Pass the list c(1, 1), ..., c(k-1, 1); for k = 3 it is triplet_boundary(overlaps)."
        )
    return psi


def critical_size(n: Number, psi: Sequence[Number]) -> Fraction:
    """p_c = k (n/μ + 1), by (31) and (48): the number of points at the transition."""
    values = probabilities(psi)
    return (len(values) + 1) * (integer(n, "n", 1) / mean(values) + 1)


def capacity(psi: Sequence[Number]) -> Fraction:
    """The limit of p_c/n, (56)."""
    values = probabilities(psi)
    return (len(values) + 1) / mean(values)


def transition_width(n: Number, psi: Sequence[Number], digits: int = DEFAULT_DIGITS) -> mpf:
    """Δp = k √(σ²(σ² + 4μn))/μ², by (31) and (49)."""
    values = probabilities(psi)
    mu, spread, k = mean(values), variance(values), len(values) + 1
    return _root(k**2 * spread * (spread + 4 * mu * integer(n, "n", 1)) / mu**4, digits)


def scaled_width(psi: Sequence[Number], digits: int = DEFAULT_DIGITS) -> mpf:
    """The limit of Δp/√n, (57)."""
    values = probabilities(psi)
    return _root(4 * (len(values) + 1) ** 2 * variance(values) / mean(values) ** 3, digits)


def _root(square: Fraction, digits: int) -> mpf:
    from numerics._balls import ball, certain

    return certain(lambda: ball(square).sqrt(), digit_count(digits))


def pair_psi(rho: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """ψ₂(ρ) of (16): the chance that a random plane leaves two points on one side."""
    from flint import arb

    from numerics._balls import ball, certain

    overlap = within(rho, "rho", -1, 1)
    return certain(
        lambda: 2 * arb.atan2(ball(1 + overlap).sqrt(), ball(1 - overlap).sqrt()) / arb.pi(),
        digit_count(digits),
    )


def triplet_boundary(overlaps: Sequence[Number], digits: int = DEFAULT_DIGITS) -> tuple[mpf, mpf]:
    """ĉ_{1,1} and ĉ_{2,1} of the appendix, for three independent points with these overlaps.

    The second is (A3) in its corrected form, 1 − Ω/(2π), where Ω is the triplet's solid angle.
    """
    from flint import arb

    from numerics._balls import ball, certain

    given = [within(value, "an overlap", -1, 1) for value in listed(overlaps, "overlaps")]
    if len(given) != 3:
        raise InputError(f"A triplet has 3 overlaps; got {len(given)}.")
    volume_squared = 1 + 2 * math.prod(given) - sum(rho**2 for rho in given)
    if volume_squared <= 0:
        raise InputError(
            "No three independent unit vectors have these overlaps: "
            "their Gram matrix must be positive definite."
        )

    def one_sign() -> arb:
        return 1 - sum(ball(rho).acos() for rho in given) / (2 * arb.pi())

    def outside_cone() -> arb:
        # Van Oosterom and Strackee's form of the solid angle stays accurate for thin cones.
        return 1 - arb.atan2(ball(volume_squared).sqrt(), ball(1 + sum(given))) / arb.pi()

    return certain(one_sign, digit_count(digits)), certain(outside_cone, digits)
