"""Random data sets of the paper's three models."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from numerics._arguments import exact, listed
from numerics._empirical.data import Floats, Integers
from numerics._errors import InputError

# An eigenvalue of the overlaps' matrix within this of zero is zero, but for rounding.
_SINGULAR = 1e-12


def real(value: object, name: str) -> float:
    """A parameter of a sampler, for which a float is accurate enough."""
    if isinstance(value, float | np.floating) and math.isfinite(value):
        return float(value)
    return float(exact(value, name))


def signs(generator: np.random.Generator, *shape: int) -> Integers:
    return 2 * generator.integers(2, size=shape) - 1


def mixture(
    generator: np.random.Generator, n: int, m: int, delta: float
) -> tuple[Floats, Integers]:
    points, labels = generator.standard_normal((m, n)), signs(generator, m)
    points[:, 0] += labels * delta / 2
    return points, labels


def shape_of(overlaps: "Sequence[float | Fraction | str]") -> Floats:
    """k unit rows with the overlaps ρ_12, ρ_13, ..., ρ_23, ..., in as few dimensions as will do."""
    values = [real(value, "an overlap") for value in listed(overlaps, "overlaps")]
    k = (1 + math.isqrt(1 + 8 * len(values))) // 2
    if k * (k - 1) != 2 * len(values):
        raise InputError(
            f"k points have k(k-1)/2 overlaps, that is 0, 1, 3, 6, ...; got {len(values)}."
        )
    gram = np.eye(k)
    gram[np.triu_indices(k, 1)] = values
    eigenvalues, vectors = np.linalg.eigh(gram, UPLO="U")
    if eigenvalues[0] < -_SINGULAR:
        raise InputError(
            "No unit vectors have these overlaps: their Gram matrix has the negative eigenvalue "
            f"{eigenvalues[0]:.3g}."
        )
    kept = eigenvalues > _SINGULAR
    shape: Floats = vectors[:, kept] * np.sqrt(eigenvalues[kept])
    # Points that coincide, or are opposite, must do so to the last bit.
    for a, b in zip(*np.nonzero(abs(np.triu(gram, 1)) == 1), strict=True):
        shape[b] = gram[a, b] * shape[a]
    return shape


def rotated(generator: np.random.Generator, shape: Floats, n: int, count: int) -> Floats:
    """`count` copies of `shape`, each turned uniformly at random in n dimensions: (14)."""
    rank = shape.shape[1]
    if rank > n:
        raise InputError(f"Points with these overlaps need {rank} dimensions; n is {n}.")
    points = np.zeros((count, len(shape), n))
    frame: list[Floats] = []
    # Gram-Schmidt on Gaussian vectors gives a uniform frame; twice over, it is accurate too.
    for axis, column in zip(generator.standard_normal((rank, count, n)), shape.T, strict=True):
        for earlier in frame * 2:
            axis -= np.einsum("ij,ij->i", axis, earlier)[:, None] * earlier
        frame.append(axis / np.linalg.norm(axis, axis=1, keepdims=True))
        points += column[:, None] * frame[-1][:, None, :]
    return points
