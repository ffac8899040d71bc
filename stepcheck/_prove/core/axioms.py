"""What z3 is told about an atom. Each axiom is a theorem about the function in question."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import flint
from sympy import (
    Abs,
    Expr,
    Indexed,
    Integral,
    Product,
    Rational,
    S,
    Sum,
    asin,
    atan,
    cos,
    erf,
    floor,
    log,
    pi,
    re,
    sin,
)
from sympy.logic.boolalg import Boolean

from stepcheck._prove.core import kinds
from stepcheck._prove.core.kinds import Oracle
from stepcheck._prove.core.vocabulary import INFINITIES, Exp, Power, RGamma, outermost, relation

Axiom: TypeAlias = Boolean | tuple[Boolean, ...]  # of a tuple, at least one member holds

# Constants are enclosed this tightly; longer rationals would slow z3 for little gain.
CONSTANT_BITS = 40
MAX_CONSTANT_ARGUMENT = 50
_ENCLOSED = {Exp: "exp", log: "log", erf: "erf", atan: "atan", sin: "sin", cos: "cos"}
_INCREASING = (Exp, log, erf, atan, asin, floor)


def axioms(atom: Expr, real: bool, facts: Oracle, others: Sequence[Expr] | None) -> Iterator[Axiom]:
    """With `others`, the atoms met so far, the costly axioms are given too."""
    yield from (fact for fact in facts.learnt(atom) if fact is not kinds.REAL)
    if kinds.is_variable(atom):
        yield from kinds.sign_conditions(atom, atom)
    if isinstance(atom, Indexed):
        yield from facts.about_entry(atom)
    elif atom.is_Pow or isinstance(atom, Power):
        yield from _power(atom, real, facts)
    elif isinstance(atom, Exp) and not kinds.is_real(atom.args[0], facts):
        yield relation(atom, "!=")
    elif isinstance(atom, Abs):
        yield relation(atom, ">=")
    elif real and isinstance(atom, Sum | Product | Integral):
        yield from _accumulated(atom, facts)
    elif real:
        yield from _enclosure(atom)
        if len(atom.args) == 1 and kinds.is_real(atom.args[0], facts):
            yield from _function(atom, atom.args[0])
            if others is not None:
                yield from _costly(atom, atom.args[0], others, facts)


def _implies(premise: Boolean, conclusion: Boolean) -> Axiom:
    return premise.negated, conclusion


def _same_sign(first: Expr, second: Expr) -> Iterator[Axiom]:
    for symbol in ("<", "==", ">"):
        yield _implies(relation(first, symbol), relation(second, symbol))


def _power(atom: Expr, real: bool, facts: Oracle) -> Iterator[Axiom]:
    base, exponent = atom.args
    if base is S.NegativeOne and kinds.is_integer(exponent):
        yield relation(atom, "==", S.One), relation(atom, "==", -S.One)
    else:
        yield _implies(relation(base, "!="), relation(atom, "!="))
    if kinds.is_real(exponent, facts) and real and facts.nonnegative(base):
        yield relation(atom, ">=")
        if facts.nonnegative(exponent):
            yield _implies(relation(base, "<=", S.One), relation(atom, "<=", S.One))
            yield _implies(relation(base, ">=", S.One), relation(atom, ">=", S.One))
    elif exponent is S.Half:
        yield relation(re(atom, evaluate=False), ">=")


def _function(atom: Expr, x: Expr) -> Iterator[Axiom]:
    if isinstance(atom, Exp):
        yield relation(atom, ">")
        yield from _same_sign(x, atom - 1)
    elif isinstance(atom, log):
        yield from _same_sign(x - 1, atom)
    elif isinstance(atom, RGamma):
        yield _implies(relation(x, ">"), relation(atom, ">"))
        if kinds.is_integer(x):
            yield _implies(relation(x, "<="), relation(atom, "=="))
    elif isinstance(atom, floor):
        yield relation(atom, "<=", x)
        yield relation(x, "<", atom + 1)
    elif isinstance(atom, erf | atan | asin):
        yield from _same_sign(x, atom)
    elif isinstance(atom, sin | cos):
        low, high = (S.Zero, pi) if isinstance(atom, sin) else (-pi / 2, pi / 2)
        yield relation(x, "<=", low), relation(x, ">=", high), relation(atom, ">")
        yield relation(x, "<", low), relation(x, ">", high), relation(atom, ">=")
    bounds = {erf: ("<", S.One), atan: ("<", pi / 2), asin: ("<=", pi / 2)}
    bounds |= {sin: ("<=", S.One), cos: ("<=", S.One)}
    if type(atom) in bounds:
        symbol, bound = bounds[type(atom)]
        yield relation(atom, symbol, bound)
        yield relation(-bound, symbol, atom)


def _costly(atom: Expr, x: Expr, others: Sequence[Expr], facts: Oracle) -> Iterator[Axiom]:
    if isinstance(atom, Exp):
        yield _implies(relation(x, "!="), relation(atom, ">", 1 + x))
        yield _implies(relation(x, "!="), relation(atom * (1 - x), "<", S.One))
    elif isinstance(atom, log) and facts.positive(x):
        yield _implies(relation(x, "!=", S.One), relation(atom, "<", x - 1))
        yield _implies(relation(x, "!=", S.One), relation(atom * x, ">", x - 1))
    elif isinstance(atom, sin | atan):
        yield from _same_sign(x, x - atom)
        yield from _same_sign(x, x + atom)
    if isinstance(atom, sin):
        yield relation(atom**2 + cos(x, evaluate=False) ** 2, "==", S.One)
    for other in others:
        if type(other) is type(atom) and isinstance(atom, _INCREASING):
            y = other.args[0]
            if not (kinds.is_real(y, facts) and kinds.is_real(other, facts)):
                continue
            if isinstance(atom, floor):
                # Integers that differ do so by one, or by two or more.
                for gap in (-1, 0, 1, 2):
                    below = relation(atom, "<=", other + gap - 1)
                    yield below, relation(atom, ">=", other + gap)
            else:
                yield from _same_sign(x - y, atom - other)


def _accumulated(atom: Expr, facts: Oracle) -> Iterator[Axiom]:
    """A sum, product or integral takes the sign that all of its terms have."""
    _, _, low, high = outermost(atom)
    body, inside = facts.enter(atom)
    if isinstance(atom, Integral) and not facts.before(low, high, "<="):
        return
    filled = facts.before(low, high, "<" if isinstance(atom, Integral) else "<=")
    if isinstance(atom, Product):
        if inside.nonnegative(body):
            finite = low not in INFINITIES and high not in INFINITIES
            yield relation(atom, ">" if finite and inside.positive(body) else ">=")
        return
    for sign in (1, -1):
        if inside.nonnegative(sign * body):
            yield relation(sign * atom, ">" if filled and inside.positive(sign * body) else ">=")


@lru_cache(maxsize=256)
def _enclosure(atom: Expr) -> tuple[Axiom, ...]:
    argument = atom.args[0] if type(atom) in _ENCLOSED else None
    with flint.ctx.workprec(CONSTANT_BITS):
        if atom is pi:
            ball = flint.arb.pi()
        elif argument is not None and argument.is_Rational:
            if isinstance(atom, Exp | erf) and abs(argument) > MAX_CONSTANT_ARGUMENT:
                return ()
            ball = getattr(flint.arb(flint.fmpq(argument.p, argument.q)), _ENCLOSED[type(atom)])()
        else:
            return ()
        if not ball.is_finite():
            return ()
        ends = [end.man_exp() for end in (ball.lower(), ball.upper())]
    low, high = (int(mantissa) * Rational(2) ** int(exponent) for mantissa, exponent in ends)
    return relation(atom, ">=", low), relation(atom, "<=", high)
