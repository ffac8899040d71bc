"""What is known at one place in a proof, and what follows from it. False means not shown."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from sympy import Basic, Eq, Expr, Indexed, Integral, S, StrictLessThan, Symbol
from sympy.assumptions import AppliedPredicate
from sympy.core.relational import Relational
from sympy.logic.boolalg import And, Boolean, BooleanAtom, Or

from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.quantity import Quantity
from stepcheck._model.terms import Every, Point
from stepcheck._prove.core import kinds, smt
from stepcheck._prove.core.algebra import coefficients, factors, tidy, vanishes
from stepcheck._prove.core.translate import translate
from stepcheck._prove.core.vocabulary import INFINITIES, Exp, opened, outermost, relation

# Gives a value with the sign that an expression has close enough to some point, or None.
Nearby = Callable[[Expr], Expr | None]

_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def is_about_matrices(condition: Boolean) -> bool:
    if isinstance(condition, Relational):
        return bool(condition.lhs.is_Matrix)
    return isinstance(condition, AppliedPredicate)


class Facts:
    """Hypotheses in normal form. They only `learn`: `assuming` and the like return new facts."""

    def __init__(self) -> None:
        self.numbers: dict[Basic, int] = {}  # names z3's variables
        self._models = smt.Models()
        self.real_quantities: set[type[Quantity]] = set()
        self.conditions: tuple[Boolean, ...] = ()
        self.everywhere: tuple[Every, ...] = ()
        self.ordered: frozenset[Expr] = frozenset()  # real, since a hypothesis compares them
        self.locals: tuple[Symbol, ...] = ()  # the variables of the binders that we are inside
        self.values: dict[Expr, Expr] = {}  # of what a hypothesis sets equal to a number
        self.about_matrices: tuple[Boolean, ...] = ()  # as they were written; z3 never sees them
        self.parent: Facts | None = None
        self.matrix_algebra: Any = None  # what the rules for matrices have made of those
        self._learnt: dict[Expr, list[Boolean]] = {}
        self._formulas: tuple[smt.Constraint, ...] = ()
        self._nearby: tuple[tuple[Symbol, Nearby], ...] = ()
        self._forget()

    def _forget(self) -> None:
        self.realness: dict[Expr, bool] = {}
        self._answers: dict[object, bool] = {}
        self._children: dict[object, Facts] = {}

    def _child(self) -> "Facts":
        child = copy.copy(self)
        child.parent, child.matrix_algebra, child._learnt = self, None, {}
        child._forget()
        return child

    def learn(self, atom: Expr, *conditions: Boolean) -> None:
        """Keep what a rule has shown of an atom, wherever these facts hold and it is defined."""
        if new := [condition for condition in conditions if condition not in self.learnt(atom)]:
            self._learnt.setdefault(atom, []).extend(new)
            self.realness.pop(atom, None)
            self._answers = {question: True for question, yes in self._answers.items() if yes}

    def learnt(self, atom: Expr) -> list[Boolean]:
        own = self._learnt.get(atom, [])
        return own if self.parent is None else own + self.parent.learnt(atom)

    def assuming(self, *conditions: Boolean) -> "Facts":
        facts = self
        for condition in conditions:
            if isinstance(condition, And):
                facts = facts.assuming(*condition.args)
            elif condition is not S.true and condition not in facts.conditions:
                facts = facts._with(condition)
        return facts

    def _with(self, condition: Boolean) -> "Facts":
        if condition not in self._children:
            child = self._child()
            child.conditions += (condition,)
            if isinstance(condition, Every):
                child.everywhere += (condition,)
            elif is_about_matrices(condition):
                child.about_matrices += (condition,)
            else:
                if isinstance(condition, Relational) and condition.rel_op not in ("==", "!="):
                    child.ordered |= set(condition.args)
                if isinstance(condition, Eq) and condition.rhs.is_Rational:
                    child.values = child.values | {condition.lhs: condition.rhs}
                child._formulas += (translate([(condition, True)], child),)
                child._forget()
            self._children[condition] = child
        return self._children[condition]

    def binding(self, kind: str) -> tuple[Symbol, "Facts"]:
        """A new variable of this kind, of which nothing else is known."""
        if kind not in self._children:
            self._children[kind] = self._child()
            self._children[kind].locals += (opened(len(self.locals), kind),)
        return self._children[kind].locals[-1], self._children[kind]

    def between(self, kind: str, low: Expr, high: Expr) -> tuple[Symbol, "Facts"]:
        """A new variable in a range: closed for an integer, open for a real."""
        variable, facts = self.binding(kind)
        symbol = "<=" if kind == "integer" else "<"
        if low not in INFINITIES:
            facts = facts.assuming(relation(low, symbol, variable))
        if high not in INFINITIES:
            facts = facts.assuming(relation(variable, symbol, high))
        return variable, facts

    def enter(self, binder: Expr) -> tuple[Expr, "Facts"]:
        """The body of a sum, product or integral, and the facts that hold of its variable."""
        body, bound, low, high = outermost(binder)
        if not isinstance(binder, Integral):
            variable, inside = self.between("integer", low, high)
        elif self.before(low, high, "<="):
            variable, inside = self.between("real", low, high)
        else:
            real = all(end in INFINITIES or kinds.is_real(end, self) for end in (low, high))
            variable, inside = self.binding("real" if real else "complex")
        return substitute(body, {bound: variable}), inside

    def near(self, nearby: Nearby) -> "Facts":
        """Facts that need hold only while the newest variable is close enough to some point."""
        child = self._child()
        child._nearby += ((self.locals[-1], nearby),)
        return child

    @property
    def plain(self) -> list[Boolean]:
        """The conditions on numbers."""
        others = (*self.everywhere, *self.about_matrices)
        return [condition for condition in self.conditions if condition not in others]

    @property
    def moving(self) -> tuple[Symbol, ...]:
        """The variables of the limits and derivatives that we are inside."""
        return tuple(variable for variable, _ in self._nearby)

    def about_entry(self, entry: Indexed) -> Iterator[Boolean]:
        """What the hypotheses on whole sequences say of one entry."""
        if len(entry.indices) == 1 and kinds.is_integer(entry.indices[0]):
            for every in self.everywhere:
                if every.condition.has(entry.base[every.index]) and not every.condition.has(Every):
                    (index,) = entry.indices
                    if self.admits(every.index, index):
                        yield substitute(every.condition, {every.index: index})

    def positive(self, term: Expr) -> bool:
        return self._has_sign(term, ">")

    def nonnegative(self, term: Expr) -> bool:
        return self._has_sign(term, ">=")

    def nonzero(self, term: Expr) -> bool:
        return self._has_sign(term, "!=")

    def zero(self, term: Expr) -> bool:
        return self._has_sign(term, "==")

    def sign(self, term: Expr) -> int | None:
        """1 or −1, where that is shown."""
        return 1 if self.positive(term) else -1 if self._has_sign(term, "<") else None

    def before(self, low: Expr, high: Expr, symbol: str) -> bool:
        """Compare the ends of a range, which may be infinite."""
        if low is S.Infinity or high is S.NegativeInfinity:
            return False
        finite = [end for end in (low, high) if end not in INFINITIES]
        real = all(kinds.is_real(end, self) for end in finite)
        return real and (len(finite) < 2 or self._has_sign(low - high, symbol))

    def admits(self, symbol: Symbol, value: Expr) -> bool:
        """Whether `value` meets the assumptions that `symbol` was declared with."""
        exotic = kinds.exotic_assumptions(symbol).items()
        return value == symbol or (
            (not symbol.is_integer or kinds.is_integer(value))
            and (not symbol.is_real or kinds.is_real(value, self))
            and all(getattr(value, f"is_{name}") is wanted for name, wanted in exotic)
            and all(map(self.entails, kinds.sign_conditions(symbol, value)))
        )

    def entails(self, condition: Boolean) -> bool:
        if isinstance(condition, BooleanAtom) or condition in self.conditions:
            return condition is not S.false
        if isinstance(condition, And):
            return all(map(self.entails, condition.args))
        if isinstance(condition, Relational):
            real = condition.rel_op in ("==", "!=") or kinds.is_real(condition.rhs, self)
            return real and self._has_sign(condition.lhs - condition.rhs, condition.rel_op)
        if isinstance(condition, Or) and any(map(self.entails, condition.args)):
            return True
        return self._refutes_opposite(condition)

    def entails_with_effort(self, condition: Boolean) -> bool:
        return smt.ask(self._against(condition, True), smt.GOAL_EFFORT) is smt.Answer.UNSATISFIABLE

    def contradictory(self) -> bool:
        return bool(self._formulas) and self.satisfiable() is smt.Answer.UNSATISFIABLE

    def satisfiable(self) -> smt.Answer:
        return smt.ask(self._formulas, 2 * smt.SIDE_CONDITION_EFFORT)

    def witness(self, condition: Boolean = S.true, holds: bool = True) -> Point | None:
        """A point at which the facts seem to hold, and `condition` does or does not."""
        found = smt.model([*self._formulas, translate([(condition, holds)], self)], self._models)
        if found is None:
            return None
        values = {atom: found[f"r{n}"] for atom, n in self.numbers.items() if f"r{n}" in found}
        point = {
            atom: value + S.ImaginaryUnit * found.get(f"i{self.numbers[atom]}", 0)
            for atom, value in values.items()
            if isinstance(atom, Symbol | Indexed) and atom not in self.locals
        }
        symbols = {atom: value for atom, value in point.items() if isinstance(atom, Symbol)}
        entries = {atom.xreplace(symbols): v for atom, v in point.items() if atom not in symbols}
        return symbols | {entry: v for entry, v in entries.items() if not free_variables(entry)}

    @property
    def exact(self) -> bool:
        """Whether a witness is certain to satisfy the facts."""
        return not self.everywhere and all(formula.exact for formula in self._formulas)

    def _has_sign(self, term: Expr, symbol: str) -> bool:
        if term.is_Rational:
            return (term.p > 0) - (term.p < 0) in _SIGNS[symbol]
        key = (term, symbol)
        if key not in self._answers:
            self._answers[key] = False  # while it is being settled
            self._answers[key] = self._by_factors(term, symbol)
        return self._answers[key]

    def _by_factors(self, term: Expr, symbol: str) -> bool:
        constant, powers = factors(term)
        if not powers:
            return self._has_sign(constant, symbol)
        if symbol == "!=":
            return all(power < 0 or self._factor_has(base, "!=") for base, power in powers)
        if symbol == "==":
            return any(power > 0 and self._factor_has(base, "==") for base, power in powers)
        if len(powers) == 1 and powers[0][1] == 1:
            flipped = symbol.translate(str.maketrans("<>", "><"))
            return self._factor_has(powers[0][0], symbol if constant > 0 else flipped)
        signs = {1 if constant > 0 else -1}
        for base, power in powers:
            if not kinds.is_real(base, self):
                break
            signs = {
                a * b ** abs(power) for a in signs for b in self._signs(base) if b or power > 0
            }
        else:
            if signs <= _SIGNS[symbol]:
                return True
        return self._refutes_opposite(relation(tidy(term), symbol))

    def _signs(self, factor: Expr) -> set[int]:
        for weak, strict in ((">=", ">"), ("<=", "<")):
            if self._factor_has(factor, weak):
                return _SIGNS[strict if self._factor_has(factor, strict) else weak]
        return _SIGNS["!="] if self._factor_has(factor, "!=") else {-1, 0, 1}

    def _factor_has(self, factor: Expr, symbol: str) -> bool:
        if isinstance(factor, Exp) and (symbol == "!=" or kinds.is_real(factor.args[0], self)):
            return 1 in _SIGNS[symbol]
        if self._refutes_opposite(relation(factor, symbol)):
            return True
        if symbol == "==" or not (symbol == "!=" or kinds.is_real(factor, self)):
            return False
        # "Close enough" may not depend on a variable that is bound further in.
        innermost = [variable for variable in self.locals if variable in free_variables(factor)]
        if innermost and self._is_signed_by_range(factor, innermost[-1], symbol):
            return True
        for variable, nearby in self._nearby:
            if innermost[-1:] == [variable] and (value := nearby(factor)) is not None:
                return self._has_sign(value, symbol if symbol == "!=" else symbol[0])
        return False

    def _is_signed_by_range(self, factor: Expr, variable: Symbol, symbol: str) -> bool:
        """A line that vanishes at an end of its variable's range. Roots can hide that from z3."""
        line = coefficients(factor, variable, 1) if factor.is_Add else None
        if line is None or any(variable in free_variables(part) for part in line):
            return False
        for bound in self.conditions:
            if isinstance(bound, StrictLessThan) and variable in bound.args:
                side, end = (-1, bound.rhs) if bound.lhs == variable else (1, bound.lhs)
                if vanishes(line[0] + line[1] * end) and (slope := self.sign(line[1])):
                    return side * slope in _SIGNS[symbol]
        return False

    def _refutes_opposite(self, condition: Boolean) -> bool:
        if condition not in self._answers:
            self._answers[condition] = False  # while it is being settled
            answer = smt.ask(self._against(condition, False), smt.SIDE_CONDITION_EFFORT)
            self._answers[condition] = answer is smt.Answer.UNSATISFIABLE
        return self._answers[condition]

    def _against(self, condition: Boolean, thorough: bool) -> list[smt.Constraint]:
        """The opposite of `condition`, and the hypotheses that are connected with it."""
        if thorough:
            # Translated together, so that the axioms relate the atoms of both.
            known = [(fact, True) for fact in self.plain]
            return [translate([(condition, False), *known], self, thorough=True)]
        chosen = [translate([(condition, False)], self)]
        names, rest = set(chosen[0].names), list(self._formulas)
        while touching := [formula for formula in rest if not names.isdisjoint(formula.names)]:
            chosen += touching
            names.update(*(formula.names for formula in touching))
            rest = [formula for formula in rest if formula not in touching]
        return chosen
