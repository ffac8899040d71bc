"""An equation of the text, as rules that put equals for equals.

A link follows from some equations if it is an identity once they are put in. Each can be used as
it stands, or solved for anything that occurs in it only once.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import sympy
from sympy import Basic, Derivative, Expr, Indexed, S, Symbol, Tuple

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.step import Fact, Standing, Trait
from stepcheck._model import inert
from stepcheck._model.constructs import BINDERS, variables_of

# In a held derivative any of these may vary, unless it is named.
_STATE_VARIABLES = frozenset([*"pPvVTsSuUEHFG", "mu", "beta", "rho"])
_RUNNING_LETTERS = frozenset([*"jkrstxyz", "theta"])


@dataclass(frozen=True)
class Scope:
    """The variables of the operations inside which a term stands."""

    names: frozenset[str] = frozenset()
    differentiated: bool = False
    ranges: tuple[tuple[Tuple, bool], ...] = ()  # of the loops, and whether each is an integral


@dataclass(eq=False)
class Move:
    """One way to rewrite a link. `basis` is what the text said, or else words for the report."""

    basis: Fact | Trait | str
    standing: Standing
    needs: tuple[Basic, ...] = ()  # the hypotheses under which it is valid
    _done: dict[tuple[Basic, Scope], Basic] = field(default_factory=dict, init=False, repr=False)

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        """What to put for `term` as a whole, if anything."""
        raise NotImplementedError

    def concerns(self, term: Basic) -> bool:
        return True

    def __call__(self, term: Basic, scope: Scope = Scope()) -> Basic:
        if (term, scope) not in self._done:
            self._done[term, scope] = self._rewritten(term, scope) if self.concerns(term) else term
        return self._done[term, scope]

    def _rewritten(self, term: Basic, scope: Scope) -> Basic:
        if (whole := self.at(term, scope)) is not None:
            return whole
        if not term.args or notation.is_sealed(term) or isinstance(term, sympy.IndexedBase):
            return term
        parts = self._parts(term, scope)
        unchanged = all(old is new or old == new for old, new in zip(term.args, parts, strict=True))
        return term if unchanged else written.rebuilt(term, parts)

    def _parts(self, term: Basic, scope: Scope) -> list[Basic]:
        if not (variables := variables_of(term)):
            return [self(part, scope) for part in term.args]
        names = scope.names | {variable.name for variable in variables}
        inner = Scope(names, scope.differentiated or isinstance(term, Derivative), scope.ranges)
        body, *others = term.args
        if isinstance(term, Derivative):
            return [self(body, inner), *others]
        if isinstance(term, sympy.Limit | sympy.Subs):
            return [self(body, inner), others[0], self(others[1], scope), *others[2:]]
        ranges = [Tuple(x, *(self(end, scope) for end in ends)) for x, *ends in others]
        own = ((each, isinstance(term, sympy.Integral)) for each in ranges)
        return [self(body, replace(inner, ranges=(*scope.ranges, *own))), *ranges]


@dataclass(eq=False)
class Rule(Move):
    head: Expr = S.Zero
    body: Expr = S.Zero
    parameters: tuple[Symbol, ...] = ()
    solved: bool = False  # the equation was solved for the head, and was not given so

    @cached_property
    def removes(self) -> frozenset[str]:
        key = written.key_of(self.head)
        is_general = isinstance(self.head, Indexed) or self.parameters
        if key and is_general and role_of(self.head) not in notation.AVERAGES:
            return frozenset([key])
        return notation.names(self.head) - {parameter.name for parameter in self.parameters}

    @cached_property
    def brings(self) -> frozenset[str]:
        return notation.names(self.body) - {parameter.name for parameter in self.parameters}

    def concerns(self, term: Basic) -> bool:
        key = written.key_of(self.head)
        return key is None or key in written.mentioned(term) or isinstance(term, BINDERS)

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        head = self.head
        if role_of(term) is Role.HELD and term != head:
            return self._held(term, scope)
        if isinstance(term, Derivative) and head in term._wrt_variables:
            return None if head.name in scope.names else written.at(term, head, self.body)
        if self.solved and isinstance(term, Derivative) and term.expr == head:
            # An equation between y and x gives dy/dx, for whichever of them it was written.
            is_implicit = head.is_Symbol and all(map(self.body.has, term._wrt_variables))
            return written.rebuilt(term, [self.body, *term.args[1:]]) if is_implicit else None
        values: dict[Symbol, Expr] = {}
        if not (self._matches(head, term, values) and self._may_stand_in(scope)):
            return None
        values = {p: self(value, scope) for p, value in values.items()}
        body = written.substituted(self.body, values)
        where = self.needs if self.parameters else ()  # the range for which it was stated
        bounds = (written.evaluated(written.substituted(bound, values)) for bound in where)
        stated = sympy.And(*(bound for bound in bounds if not self._meets(bound, scope)))
        if stated in (S.true, S.false):
            return body if stated is S.true else None
        return inert.Piecewise((body, stated), (term, S.true))

    def _meets(self, bound: Basic, scope: Scope) -> bool:
        """Whether it is one of the rule's hypotheses, or holds from end to end of a range."""
        if bound.has(Indexed):
            return True  # Data are taken to lie where their formula is defined.
        for (variable, *ends), is_integral in scope.ranges:
            if not bound.has(variable):
                continue
            if not (bound.is_Relational and variable in bound.args and bound.rel_op[0] in "<>"):
                return False
            needed = bound.weak if is_integral else bound  # An end adds nothing to an integral.
            return all(needed.subs(variable, end) is S.true for end in ends)
        return bound in map(written.evaluated, self.needs)

    def _matches(self, pattern: Basic, term: Basic, values: dict[Symbol, Expr]) -> bool:
        """`values` receives what stands in the place of each parameter."""
        if pattern in self.parameters:
            return bool(values.setdefault(pattern, term) == term)
        if pattern.func != term.func or len(pattern.args) != len(term.args):
            return False
        if pattern.is_Add and not pattern.has(*self.parameters):
            return Counter(pattern.args) == Counter(term.args)
        if isinstance(pattern, (sympy.IndexedBase, *BINDERS)) or not pattern.args:
            return bool(pattern == term)
        return all(map(partial(self._matches, values=values), pattern.args, term.args))

    def _may_stand_in(self, scope: Scope) -> bool:
        """h(c) = 2 says nothing of h′(c), and a solved equation holds at one point only."""
        if not scope.names:
            return True
        in_head = written.free_names(self.head) - {p.name for p in self.parameters}
        in_body = written.free_names(self.body)
        if self.solved and isinstance(self.basis, Fact) and self.basis.head in scope.names:
            # Under d/dβ, the T of β = 1/kT varies. A constant such as k does not.
            return self.head in _variables(self.basis.right)
        if self.solved:
            return not scope.differentiated and scope.names.isdisjoint(in_head | in_body)
        if self.head.is_Symbol:
            is_value = not in_body and scope.differentiated and not self.body.has(S.ImaginaryUnit)
            return self.head.name not in scope.names and not is_value
        return in_head & scope.names <= in_body

    def _held(self, term: Basic, scope: Scope) -> Basic | None:
        """(∂F/∂T)_V is an ordinary derivative once F is written in T and V."""
        derivative, *held = term.args
        new = derivative if self.head in held else self(derivative, scope)
        if new == derivative or not isinstance(new, Derivative):
            return None
        names, fixed = written.free_names(new.expr), {letter.name for letter in held}
        others = (names & _STATE_VARIABLES) - fixed - written.operated_on(new)
        if others or not names >= {variable.name for variable in new._wrt_variables}:
            return term.func(new, *held)
        for letter in held:  # so that no later rule makes it vary
            new = written.at(new, letter, letter)
        return new


def _variables(definition: Expr) -> set[Symbol]:
    """The letter that it is a function of, if only one can be meant."""
    letters = {x for x in definition.free_symbols if x.name not in notation.PHYSICAL_CONSTANTS}
    return letters if len(letters) == 1 else set()


def rules_of(fact: Fact) -> Iterator[Rule]:
    left, right = fact.left, fact.right
    if not (left.is_Add or left.is_Mul or left.is_Number or right.has(left)):
        yield Rule(fact, fact.standing, fact.where, left, right, fact.parameters)
        loose = max(fact.standing, Standing.LOOSE)
        if (name := notation.bare_name(left)) and name not in written.free_names(right):
            yield Rule(fact, loose, fact.where, head=written.real(name), body=right)
        if not fact.head and (letters := _general_letters(left, right)):
            yield Rule(fact, loose, head=left, body=right, parameters=letters)
    if fact.distance > 2 and not (left.is_Symbol and _variables(right)):
        return
    counts = Counter([*_leaves(left), *_leaves(right)])
    for leaf, count in counts.items():
        alone = count == 1 and not any(other != leaf and other.has(leaf) for other in counts)
        if alone and leaf != left and leaf not in fact.parameters and notation.names(leaf):
            side, other = (left, right) if left.has(leaf) else (right, left)
            if (solution := _isolated(leaf, side, other)) is not None:
                body, needs = solution[0], (*solution[1], *fact.where)
                yield Rule(fact, fact.standing, needs, head=leaf, body=body, solved=True)


def _general_letters(left: Expr, right: Expr) -> tuple[Symbol, ...]:
    """ℙ(X = k) = pₖ and 𝔼[Xᵢ] = μ are said of every k and i."""
    indices = Tuple(*(index for entry in left.atoms(Indexed) for index in entry.indices))
    lowered = "".join(name.partition("_")[2] for name in written.free_names(Tuple(left, right)))
    shared = written.free_names(left) & written.free_names(right)
    letters = (written.free_names(indices) & (shared | set("ijk"))) | (shared & _RUNNING_LETTERS)
    is_law = role_of(left) in (Role.PROBABILITY, *notation.AVERAGES)
    letters &= written.free_names(left if is_law else indices)
    return tuple(written.real(name) for name in sorted(letters) if name not in lowered)


def _leaves(term: Expr) -> Iterator[Expr]:
    if term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, sympy.exp | sympy.log):
        for part in term.args:
            yield from _leaves(part)
    elif not term.is_Number:
        yield term


@lru_cache(maxsize=10_000)  # one equation serves many links
def _isolated(leaf: Expr, side: Expr, value: Expr) -> tuple[Expr, tuple[Basic, ...]] | None:
    """The value of `leaf` if side = value, and what must be assumed to get it."""
    needs: list[Basic] = []
    while side != leaf:
        part = next(part for part in side.args if part.has(leaf))
        others = [other for other in side.args if other is not part]
        if side.is_Add:
            value = written.add([value, *map(written.negative, others)])
        elif side.is_Mul:
            # The factors may be matrices, so each is undone on its own side.
            cut = next(n for n, factor in enumerate(side.args) if factor is part)
            left, right = (map(written.reciprocal, p[::-1]) for p in (others[:cut], others[cut:]))
            value = written.multiply([*left, value, *right])
            needs += [sympy.Ne(x, 0, evaluate=False) for o in others for x in _may_vanish(o)]
        elif isinstance(side, sympy.exp | sympy.log):
            inverse = sympy.log if isinstance(side, sympy.exp) else sympy.exp
            value = inverse(value, evaluate=False)
        elif part is side.exp or side.exp is S.Zero:
            return None
        elif side.exp is S.NegativeOne:
            value = written.reciprocal(value)
        else:
            exponent = 1 / side.exp if side.exp.is_Rational else written.reciprocal(side.exp)
            value = sympy.Pow(value, exponent, evaluate=False)
            needs.append(sympy.Gt(part, 0, evaluate=False))
        if isinstance(side, sympy.exp) and part.has(S.ImaginaryUnit):
            return None
        side = part
    return value, tuple(needs)


def _may_vanish(factor: Expr) -> list[Expr]:
    if factor.is_Mul:
        return [inner for part in factor.args for inner in _may_vanish(part)]
    if factor.is_Pow:
        return [] if factor.exp.is_Number and factor.exp < 0 else _may_vanish(factor.base)
    return [] if isinstance(factor, sympy.exp) or not notation.names(factor) else [factor]
