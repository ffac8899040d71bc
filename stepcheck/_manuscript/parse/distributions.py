"""The distributions that a text may name, as in X ∼ Poisson(λ)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Basic, Expr, S, binomial, exp, factorial

from stepcheck._manuscript.parse.calculus import gaussian_density

_above = partial(sympy.Gt, evaluate=False)


@dataclass(frozen=True)
class Distribution:
    """Each function takes the parameters last."""

    spellings: str  # a pattern, for the name without its commands and braces
    count: int  # of parameters
    total: type[Expr]  # a sum or an integral
    weight: Callable[..., Expr]  # the mass or the density at a point
    support: Callable[..., tuple[Expr, Expr]]
    domain: Callable[..., list[Basic]]
    value: Callable[..., Expr] = lambda point, *_: point
    # Where parameters have two usual meanings: the one taken, and the words that show the other.
    convention: str = ""
    otherwise: str = "(?!)"
    is_plain: Callable[..., bool] = lambda *_: False  # these parameters leave no doubt


DISTRIBUTIONS = {
    "N": Distribution(
        "N|[Nn]ormal",
        2,
        sympy.Integral,
        lambda z, *_: gaussian_density(z),
        lambda *_: (-S.Infinity, S.Infinity),
        lambda *_: [],
        lambda z, mean, variance: mean + sympy.Pow(variance, S.Half, evaluate=False) * z,
        "the second parameter of N is the variance",
        "deviation|precision|scale",
        lambda _, spread: spread == 1 or (spread.is_Pow and spread.exp == 2),
    ),
    "Uniform": Distribution(
        "U|Unif(orm)?",
        2,
        sympy.Integral,
        lambda _, a, b: 1 / (b - a),
        lambda a, b: (a, b),
        lambda a, b: [_above(b, a)],
        convention="the uniform distribution is continuous",
        otherwise=r"discrete|integer|\bdi(c?e)\b",
    ),
    "Exponential": Distribution(
        "E|Exp(o|onential)?",
        1,
        sympy.Integral,
        lambda x, rate: rate * exp(-rate * x),
        lambda _: (S.Zero, S.Infinity),
        lambda rate: [_above(rate, 0)],
        convention="the parameter of the exponential distribution is its rate",
        otherwise="mean|scale|density|pdf",
    ),
    "Poisson": Distribution(
        "P|Po(i|is|iss|isson)?",
        1,
        sympy.Sum,
        lambda k, mean: mean**k * exp(-mean) / factorial(k),
        lambda _: (S.Zero, S.Infinity),
        lambda mean: [_above(mean, 0)],
    ),
    "Binomial": Distribution(
        "Bin(om|omial)?",
        2,
        sympy.Sum,
        lambda k, n, p: binomial(n, k) * p**k * (1 - p) ** (n - k),
        lambda n, _: (S.Zero, n),
        lambda _, p: [_above(p, 0), _above(1, p)],
    ),
    "Bernoulli": Distribution(
        "Ber(n|noulli)?",
        1,
        sympy.Sum,
        lambda k, p: binomial(1, k) * p**k * (1 - p) ** (1 - k),
        lambda _: (S.Zero, S.One),
        lambda p: [_above(p, 0), _above(1, p)],
    ),
}
