"""The prover's vocabulary as a person writes it, and how long a term is to read."""

from functools import lru_cache

from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol, log

from stepcheck._model import inert
from stepcheck._model.quantity import Quantity
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.vocabulary import Exp, Local, Power, RGamma, Smooth


@lru_cache(maxsize=20_000)
def size(term: Basic) -> int:
    """About the number of signs in print. A quantity mostly hides its plain arguments."""
    if term.is_Rational:
        return 1 if term.q == 1 else 2
    parts = inert.parts_of(term)
    if isinstance(term, Quantity):
        return 1 + sum(size(part) for part in parts if not isinstance(part, Symbol))
    if term.is_Mul:
        return sum(map(size, parts))
    if term.is_Pow and term.exp.is_Rational:
        return size(term.base) + 1
    own = 3 if isinstance(term, Exp | RGamma) else len(parts) if term.is_Add else 1
    return own + sum(map(size, parts))


def is_provers(term: Basic) -> bool:
    """Whether it has something in it that no author can have written."""
    return bool(term.has(Exp, RGamma, Power, Smooth)) or bool(term.atoms(Local) - term.free_symbols)


def gathered(product: Expr) -> Expr:
    """2·2⁻ᵖ as 2¹⁻ᵖ."""
    constant, rest = product.as_coeff_Mul()
    parts = list(Mul.make_args(rest))
    for i, part in enumerate(parts):
        if part.is_Pow and part.base.is_Integer and not part.exp.is_Rational:
            for shift in (1, -1):
                if abs(constant) == part.base**shift:
                    parts[i] = Pow(part.base, part.exp + shift, evaluate=False)
                    return Mul(constant / abs(constant), *parts)
    return product


def powers_in(exponent: Expr) -> tuple[Expr, Expr]:
    """e^(p log 2 + x) as 2ᵖ and x. That is what a principal power means."""
    terms = Add.make_args(exponent if not exponent.has(log) else tidy(exponent))
    shares: dict[Expr, Expr] = {}
    rest = []
    for term in terms:
        logarithms = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        if len(logarithms) == 1:
            base = logarithms[0].args[0]
            shares[base] = shares.get(base, S.Zero) + term / logarithms[0]
        else:
            rest.append(term)
    return Mul(*(Pow(b, n, evaluate=False) for b, n in shares.items())), Add(*rest)
