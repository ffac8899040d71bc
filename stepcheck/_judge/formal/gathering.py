"""Move every integral sign to the front: Fubini's theorem, taken for granted.

A product of n integrals over x is one integral over a vector x, and one over vectors is one over a
matrix. A δ that fixes every entry of a variable removes that variable.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sympy import (
    Basic,
    DiracDelta,
    Dummy,
    Expr,
    Heaviside,
    Integral,
    MatrixSymbol,
    Mul,
    Product,
    S,
    Tuple,
    sift,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._judge.formal.dependence import is_random, may_vary, mentions
from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.constructs import variables_of
from stepcheck._model.meanings.averages import is_mean
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import FormalIntegral, Provided

_RENAME = "rename one"

Entries = Callable[[Expr, Expr], Expr]  # from a row and a column


class Gathered(NamedTuple):
    variables: tuple[Expr, ...]
    integrand: Expr


@dataclass(frozen=True)
class Gatherer:
    """An ordinary integral moves too, if a formal one on either side has its variable."""

    formal: Mapping[str, Expr]  # by name; those of the other side prevail
    kept: frozenset[str]  # the variables of the other side, which no δ is to remove

    def __call__(self, term: Expr) -> Gathered:
        if not any(self._moves(part) for part in term.atoms(FormalIntegral, Integral)):
            return Gathered((), term)
        match term:
            case FormalIntegral():
                inner, body = self(term.body)
                return self._sifted(Gathered(_joined(inner, term.variables), body))
            case Integral():
                return self._of_integral(term)
            case Mul():
                return _multiplied([self(factor) for factor in term.args])
            case Product() if all(low == 0 for _, low, _ in term.limits):
                found = self(term.function)
                for index, _, last in term.limits:
                    found = self._repeated(found, index, last + 1)
                return found
            case _ if term.is_Pow and term.exp.is_integer and term.exp.is_positive:
                return self._repeated(self(term.base), Dummy("c", integer=True), term.exp)
            case Provided():
                variables, body = self(term.args[0])
                return Gathered(variables, Provided(body, term.args[1]))
            case _ if is_mean(term):
                variables, body = self(term.args[0])
                random, sure = sift(Mul.make_args(body), is_random, binary=True)
                return Gathered(variables, Mul(*sure) * term.func(Mul(*random), *term.args[1:]))
        raise Unsupported(
            f"a formal integral stands inside {type(term).__name__}, with no like one to compare",
            "change one integral at a time, under the same variables",
        )

    def _moves(self, integral: Expr) -> bool:
        return any(letter(variable) in self.formal for variable in integral.variables)

    def _of_integral(self, term: Integral) -> Gathered:
        variables, body = self(term.function)
        for x, *ends in term.limits:
            if letter(x) not in self.formal or len(ends) != 2:
                if mentions(Tuple(*ends), variables):
                    raise Unsupported(
                        f"an end of {x} has the variable of an inner integral", _RENAME
                    )
                body = inert.Integral(body, (x, *ends))
                continue
            low, high = ends
            inner_ends = [(s, end) for s, end in ((1, low), (-1, high)) if end != -s * S.Infinity]
            if x.is_Matrix and inner_ends:
                raise Unsupported(f"{x} runs over part of space", "write its bounds with Heaviside")
            if False in (low.is_extended_real, high.is_extended_real) or (low < high) is not S.true:
                raise Unsupported(f"the order of the ends of {x} is not known", "make one infinite")
            steps = [Heaviside(s * (x - end)) for s, end in inner_ends]
            variables, body = _joined(variables, [x]), Mul(*steps, body)
        return Gathered(variables, body)

    def _repeated(self, once: Gathered, index: Expr, count: Expr) -> Gathered:
        variables, body = [], once.integrand
        for old in once.variables:
            if old.has(index):
                raise Unsupported(f"the size of {old} changes with {index}", "keep it fixed")
            if old.is_Matrix and old.cols != 1:
                raise Unsupported(f"{old} would get a third index", "integrate over its columns")
            size = old.rows if old.is_Matrix else S.One
            like = self.formal[letter(old)]
            wanted = getattr(like, "shape", ())
            way = -1 if size != count and wanted == (size, count) else 1
            new = MatrixSymbol(like.name, *(count, size)[::way])
            body = _with_entries(body, old, partial(_of_copy, new, index, way))
            variables.append(new)
        return Gathered(tuple(variables), inert.Product(body, (index, 0, count - 1)))

    def _sifted(self, whole: Gathered) -> Gathered:
        factors = list(Mul.make_args(whole.integrand))
        for variable in (each for each in whole.variables if letter(each) not in self.kept):
            for factor in factors:
                if (entry := _fixed_by(factor, variable)) is not None:
                    rest = _with_entries(
                        Mul(*(f for f in factors if f is not factor)), variable, entry
                    )
                    others = tuple(each for each in whole.variables if each != variable)
                    return self._sifted(Gathered(others, rest))
        return whole


def letter(variable: Expr) -> str:
    """A number and the bold vector of its copies have the same one."""
    return str(variable.name).replace("bold", "")


def _joined(*groups: Basic) -> tuple[Expr, ...]:
    variables = [variable for group in groups for variable in group]
    if len(set(map(letter, variables))) < len(variables):
        raise Unsupported("two formal integrals have a variable of one name", _RENAME)
    return tuple(variables)


def _multiplied(factors: list[Gathered]) -> Gathered:
    variables = _joined(*(factor.variables for factor in factors))
    return Gathered(variables, Mul(*(factor.integrand for factor in factors)))


def _fixed_by(factor: Expr, variable: Expr) -> Entries | None:
    """The entries that δ(x − c) gives x, or that a product of those over all entries gives it."""
    delta, limits = (
        (factor.function, factor.limits) if isinstance(factor, Product) else (factor, ())
    )
    if not (isinstance(delta, DiracDelta) and len(delta.args) == 1):
        return None
    sizes = {index: last + 1 for index, low, last in limits if low == 0}
    for entry in (variable, *delta.atoms(MatrixElement)):
        places = entry.args[1:] if isinstance(entry, MatrixElement) else ()
        indices = [place for place in places if place != 0]
        shape = tuple(S.One if place == 0 else sizes.get(place) for place in places)
        is_whole = len(set(indices)) == len(indices) == len(limits)
        owner = entry.parent if places else entry
        if owner == variable and shape == getattr(variable, "shape", ()) and is_whole:
            for value in (entry - delta.args[0], entry + delta.args[0]):
                if not (mentions(value, [variable]) or is_random(value)):
                    return partial(_at, value, places)
    return None


def _of_copy(matrix: Expr, copy: Expr, way: int, row: Expr, _: Expr) -> Expr:
    return matrix[(copy, row)[::way]]


def _at(value: Expr, places: tuple[Expr, ...], *indices: Expr) -> Expr:
    return substitute(value, dict(zip(places, indices, strict=False)))


def _with_entries(term: Basic, variable: Expr, entry: Entries) -> Basic:
    if not variable.is_Matrix:
        return substitute(term, {variable: entry(S.Zero, S.Zero)})
    if not term.has(variable):
        return term
    incoming = entry(Dummy(), Dummy())
    if any(x.has(variable) or may_vary(incoming, x) for x in variables_of(term)):
        raise Unsupported(f"the variable of {term} also has a meaning outside it", _RENAME)
    if isinstance(term, MatrixElement) and term.parent == variable:
        return entry(*term.args[1:])
    if isinstance(term, MatrixElement):
        written = term.parent._entry(*term.args[1:])
        if written != term:
            return _with_entries(written, variable, entry)
    if term.is_Matrix or isinstance(term, MatrixElement):
        raise Unsupported(f"{variable} is used whole in {term}", "write that through its entries")
    return inert.held(term, [_with_entries(part, variable, entry) for part in term.args])
