"""A short form of a normal form, with the author's names back in and common factors taken out.

Each form equals the normal form under the facts, by the prover's exact algebra. The shortest wins.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property

from sympy import Add, Basic, Expr, Function, Integral, Mul, Piecewise, Pow, Product, S, Sum

from stepcheck._judge.telling.names import Name, Names, binomial_in
from stepcheck._judge.telling.spelling import gathered, is_provers, powers_in, size
from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Statement
from stepcheck._prove.core.algebra import factors, tidy
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.field import Field, rational
from stepcheck._prove.core.vocabulary import (
    INFINITIES,
    Exp,
    Local,
    RGamma,
    Smooth,
    close,
    outermost,
)

# The powers in which a named factor is looked for.
POWERS = (1, 2, -1)
# An atom of this size is given its name without a look at how the term reads without.
EVIDENTLY_LARGE = 20
_LOOPS = (Sum, Product, Integral)


@dataclass(frozen=True)
class _Product:
    constant: Expr
    powers: dict[Expr, int]  # of irreducible factors
    named: Expr = S.One

    @classmethod
    def of(cls, term: Expr, named: Expr = S.One) -> "_Product":
        constant, powers = factors(term)
        return cls(constant, dict(powers), named)

    @cached_property
    def exponent(self) -> Expr:
        return tidy(Add(*(n * b.args[0] for b, n in self.powers.items() if isinstance(b, Exp))))

    @property
    def others(self) -> dict[Expr, int]:
        return {base: n for base, n in self.powers.items() if n and not isinstance(base, Exp)}

    def size(self) -> int:
        exponential = [] if self.exponent == 0 else [Exp(self.exponent)]
        named = [] if self.named is S.One else [self.named]
        return sum(map(size, [*self.others, *exponential, *named]))

    def over(self, name: Name, power: int) -> "_Product":
        """The same product, with that power of `name` among its factors."""
        constant, divisors = factors(name.normal)
        powers = dict(self.powers)
        for base, n in divisors:
            powers[base] = powers.get(base, 0) - n * power
        return _Product(self.constant / constant**power, powers, self.named * name.written**power)


class Forms:
    """For the terms that stand under one set of facts."""

    def __init__(self, names: Names, facts: Facts) -> None:
        self._names, self._facts = names, facts
        self.shortest = cache(self._shortest)
        self._spelled = cache(self._spell)
        self._product = cache(self._named_product)

    def _shortest(self, term: Expr) -> Expr:
        if not _is_number(term) or not inert.parts_of(term):
            return term
        doubtful = {}
        for atom in Field([term]).atoms:
            if (name := self._names.for_atom(_as_atom(atom), self._facts)) is None:
                continue
            if size(atom) > EVIDENTLY_LARGE and size(name) < 2 * size(atom):
                term = _put(term, atom, name)
            else:
                doubtful[atom] = name
        best = self._arranged(term)
        for atom in sorted(doubtful, key=size, reverse=True):
            named = _put(term, atom, doubtful[atom])
            if size(form := self._arranged(named)) <= size(best):
                term, best = named, form
        return best

    def scaled(self, equation: Statement) -> Statement:
        """An equation for a sum of binomial coefficients, with their common Γ put back."""
        total = equation.lhs
        if not isinstance(total, Sum) or not is_provers(total):
            return equation
        if (name := binomial_in(total.function, self._facts)) is None:
            return equation
        scale = 1 / RGamma(name.written.args[0] + 1)
        if not free_variables(scale).isdisjoint(total.variables):
            return equation
        lhs = inert.Sum(scale * total.function, *total.limits)
        return replace(equation, lhs=lhs, rhs=scale * equation.rhs)

    def _arranged(self, term: Expr) -> Expr:
        """As it stands, as one product, or by its large atoms."""
        return min(self._spelled(term), self._product(tidy(term)), self._collected(term), key=size)

    def _collected(self, term: Expr) -> Expr:
        field = Field([term])
        top, bottom = field.quotient(term)
        large = [not _is_small(atom) for atom in field.atoms]
        groups: defaultdict[tuple[int, ...], list[Expr]] = defaultdict(list)
        for powers, coefficient in top.terms():
            key = tuple(int(n) * is_large for n, is_large in zip(powers, large, strict=True))
            groups[key].append(rational(coefficient) * field.monomial(powers))
        below = field.fraction((field.one, bottom))
        return Add(*(self._product(tidy(Add(*group) * below)) for group in groups.values()))

    def _named_product(self, term: Expr) -> Expr:
        """With each named factor taken out that makes it shorter."""
        found = _Product.of(term)
        loose = Mul(*(base**n for base, n in found.others.items() if isinstance(base, RGamma)))
        if (name := binomial_in(loose, self._facts)) is not None:
            # The algebra has shifted the Γs, and only it can shift them back.
            found = _Product.of(term / name.normal, name.written)
        for name in self._names.factors(self._facts) if term.has(Exp) else ():
            if free_variables(name.written) <= free_variables(term):
                tries = (found.over(name, power) for power in POWERS)
                shorter = min(tries, key=_Product.size)
                if shorter.size() < found.size() and self._facts.nonzero(name.normal):
                    found = shorter
        return self._written(found)

    def _written(self, product: "_Product") -> Expr:
        constant, powers, parts = product.constant, product.others, []
        radicands = {base.base for base in powers if base.is_Pow}
        free = [base for base in powers if base.is_Add and base not in radicands]
        sums = self._names.sums
        turned = {b for b in free if -b in radicands or (-b in sums and b not in sums)}
        constant *= S.NegativeOne ** sum(powers[base] for base in turned)
        # A difference that nobody wrote can take up the sign.
        spare = [b for b in free if powers[b] % 2 and b not in turned | sums and _is_difference(b)]
        if constant < 0 and spare:
            constant, turned = -constant, turned | {spare[0]}
        for base, power in powers.items():
            pieces = _without_root(-base if base in turned else base)
            parts += [self._factor(piece) ** power for piece in pieces]
        return gathered(Mul(constant, *parts, self._exponential(product.exponent), product.named))

    def _factor(self, base: Expr) -> Expr:
        if base.is_Add and _is_mixed(base):
            return min(self._spelled(base), self._collected(base), key=size)
        return self._spelled(base)

    def _exponential(self, exponent: Expr) -> Expr:
        powers, rest = powers_in(exponent)
        rest = self.shortest(rest)
        return powers * (S.One if rest == 0 else Exp(rest))

    def _spell(self, term: Basic) -> Basic:
        """With the same outline, and the shortest forms inside its atoms."""
        if isinstance(term, Exp):
            return self._exponential(term.args[0])
        if isinstance(term, _LOOPS):
            return self._loop(term)
        if term.is_Add or term.is_Mul:
            return gathered(term.func(*map(self._spelled, term.args)))
        if term.is_Pow and term.exp.is_Rational:
            base = self._spelled(term.base) if term.exp.is_Integer else self.shortest(term.base)
            return Pow(base, term.exp)
        if isinstance(term, Function) and not isinstance(term, Piecewise | Smooth):
            return inert.held(term, [*map(self.shortest, term.args)])
        return term

    def _loop(self, term: Expr) -> Expr:
        _, bound, low, high = outermost(term)
        if not isinstance(bound, Local):
            return term
        body, facts = self._facts.enter(term)
        variable = facts.locals[-1]
        if variable in free_variables(term):
            return term
        inside = Forms(self._names, facts)
        return term.func(inside.shortest(body), (variable, low, high))


def _is_number(term: Basic) -> bool:
    return (
        isinstance(term, Expr)
        and not term.is_Matrix
        and not term.has(S.ComplexInfinity)
        and (term not in INFINITIES)
    )


def _is_small(atom: Expr) -> bool:
    """A letter, or the root of a polynomial in letters."""
    return not atom.has(Function, *_LOOPS)


def _is_difference(polynomial: Expr) -> bool:
    return any(term.could_extract_minus_sign() for term in polynomial.args)


def _is_mixed(polynomial: Expr) -> bool:
    """Whether collecting it by its large atoms gathers some terms, but not all."""
    groups = {
        frozenset(factor for factor in Mul.make_args(term) if not _is_small(factor))
        for term in polynomial.args
    }
    return 1 < len(groups) < len(polynomial.args)


def _as_atom(term: Expr) -> Expr:
    """A rule shows a sum with its working index, but a normal form has the canonical one."""
    if not isinstance(term, _LOOPS) or not isinstance(outermost(term)[1], Local):
        return term
    body, bound, low, high = outermost(term)
    body, canonical = close(body, bound)
    return term.func(body, (canonical, low, high))


def _without_root(base: Expr) -> list[Expr]:
    """κq − z√q as √q and κ√q − z. A root hides such a factor from the algebra."""
    roots = (atom for atom in Field([base]).atoms if atom.is_Pow and atom.base.is_Symbol)
    for root in roots if base.is_Add else ():
        if root.exp.is_Rational and all(term.has(root.base) for term in base.args):
            rest = Add(*(term / root for term in base.args))
            if not any(power.exp.is_negative for power in rest.atoms(Pow)):
                return [root, rest]
    return [base]


def _put(term: Expr, atom: Expr, name: Expr) -> Expr:
    """Only where it is an atom of `term` itself, since under a binder other facts hold."""
    if term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer):
        return term.func(*(_put(part, atom, name) for part in term.args))
    return name if term == atom else term
