"""Turn a SymPy tree, as written, into closures over a frame of values.

SymPy supplies the tree and nothing else: no node is evaluated, simplified or differentiated by it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._evaluate import borrowed, counting  # noqa: F401 (they fill FUNCTIONS)
from stepcheck._evaluate.arithmetic import (
    FUNCTIONS,
    call,
    divide,
    integer_power,
    power,
    reciprocal,
)
from stepcheck._evaluate.assumptions import allows
from stepcheck._evaluate.elementary import ON_REAL_BALLS, part
from stepcheck._evaluate.exact import Exact, Value
from stepcheck._evaluate.failures import OutOfReach, Undefined
from stepcheck._evaluate.meter import meter
from stepcheck._evaluate.special import inverse_gamma
from stepcheck._evaluate.values import HALF, ONE, ZERO
from stepcheck._state.binding import free_variables
from stepcheck._state.quantity import Definition, Definitions, Quantity

Frame = dict[int, Value]
Code = Callable[[Frame], Value]
# The variables of the innermost loop, whose body is being compiled. What does not depend on them
# is computed once for each frame, so a loop must run in a frame of its own.
Varying = frozenset[Symbol] | None
Builder = Callable[["Compiler", Any, Varying], Code]

# Filled by `nodes`, `conditions` and the calculus modules. Looked up along a node's base classes.
BUILDERS: dict[type, Builder] = {}
PARTS = ("re", "im", "conjugate", "Abs", "arg")
LOOPS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)
CALL_COST = 6


def builds(*kinds: type) -> Callable[[Builder], Builder]:
    def register(builder: Builder) -> Builder:
        BUILDERS.update(dict.fromkeys(kinds, builder))
        return builder

    return register


@lru_cache(maxsize=20_000)
def weight(term: Basic, varying: Varying = None) -> float:
    """The work of one pass over `term`. Loops and special functions pay for themselves."""
    if not term.args or isinstance(term, LOOPS):
        return 0.5
    if varying is not None and varying.isdisjoint(free_variables(term)):
        return 0.3
    own = 1.5 if isinstance(term, sympy.Function | sympy.Pow) else 0.5
    return own + sum(weight(argument, varying) for argument in term.args)


def unsupported(reason: str) -> Code:
    def code(_: Frame) -> Value:
        raise OutOfReach(reason)

    return code


class Compiler:
    """One for each observation. `data` and `measure` give values to what has no formula."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.data: Any = None
        self.measure: Callable[[Definition, Sequence[Value]], Value] | None = None
        self.memory: dict[Hashable, tuple[Value, bool, object]] = {}
        self.levels = count(1)  # for jets
        self._slots: dict[Hashable, int] = {}
        self._hoisted = count(-1, -1)
        self._compiled: dict[Basic, Code] = {}
        self._quantities: dict[type, Callable[[list[Value]], Value]] = {}

    def slot(self, name: Hashable) -> int:
        return self._slots.setdefault(name, len(self._slots))

    def code(self, term: Basic, varying: Varying = None) -> Code:
        """For an expression or for a condition."""
        if varying is None:
            if term not in self._compiled:
                self._compiled[term] = self._build(term, None)
            return self._compiled[term]
        if not (term.is_Rational or term.is_Symbol) and varying.isdisjoint(free_variables(term)):
            return self._hoist(self.code(term))
        return self._build(term, varying)

    def codes(self, terms: Sequence[Basic], varying: Varying = None) -> list[Code]:
        return [self.code(term, varying) for term in terms]

    def remember(self, name: Hashable, values: Sequence[Value], work: Callable[[], Value]) -> Value:
        """`work()`, once for the same `values` and accuracy at one point."""
        keys = [(int(v.p), int(v.q)) if type(v) is fmpq else id(v) for v in values]
        key = (name, ctx.prec, meter.goal, meter.symbolic, *keys)
        known = self.memory.get(key)
        if known is None:
            # Keeping `values` alive keeps their ids unique.
            known = self.memory[key] = (work(), meter.estimated, values)
        meter.estimated |= known[1]
        return known[0]

    def remembered(self, term: Basic, code: Code) -> Code:
        slots = sorted(map(self.slot, free_variables(term)))
        name = self.slot(term)
        return lambda frame: self.remember(
            name, [frame.get(slot) for slot in slots], lambda: code(frame)
        )

    def _hoist(self, code: Code) -> Code:
        key = next(self._hoisted)

        def once(frame: Frame) -> Value:
            value = frame.get(key)
            if value is None:
                value = frame[key] = code(frame)
            return value

        return once

    def _build(self, term: Basic, varying: Varying) -> Code:
        for kind in type(term).__mro__:
            if kind in BUILDERS:
                return BUILDERS[kind](self, term, varying)
        return unsupported(f"{type(term).__name__} cannot be evaluated")

    def quantity(self, kind: type[Quantity]) -> Callable[[list[Value]], Value]:
        if kind not in self._quantities:
            self._quantities[kind] = self._define(self.definitions[kind])
        return self._quantities[kind]

    def _define(self, definition: Definition) -> Callable[[list[Value]], Value]:
        slots = [self.slot(parameter) for parameter in definition.parameters]
        tests = [allows(parameter) for parameter in definition.parameters]
        given = self.codes(definition.given)
        body = None if definition.body is None else self.code(definition.body)
        cost = CALL_COST + sum(map(weight, definition.parts))
        kind = type(definition.head)
        plain = body is not None and not definition.body.has(Quantity, *LOOPS)  # type: ignore[union-attr]

        def compute(arguments: list[Value]) -> Value:
            meter.spend(cost * meter.light)
            frame = dict(zip(slots, arguments, strict=True))
            inside = all(test(value) for test, value in zip(tests, arguments, strict=True))
            if not (inside and all(condition(frame) for condition in given)):
                raise Undefined(f"{kind.__name__} is used outside its definition")
            if body is None:
                assert self.measure is not None
                return self.measure(definition, arguments)
            return body(frame)

        if plain:
            return compute
        return lambda arguments: self.remember(kind, arguments, lambda: compute(arguments))


@builds(Symbol)
def _symbol(compiler: Compiler, term: Symbol, _: Varying) -> Code:
    slot = compiler.slot(term)

    def code(frame: Frame) -> Value:
        value = frame[slot]
        return value.ball() if type(value) is Exact and not meter.symbolic else value

    return code


@builds(sympy.Rational)
def _rational(_: Compiler, term: Expr, __: Varying) -> Code:
    value = HALF if term is sympy.S.Half else fmpq(term.p, term.q)
    return lambda _: value


def _operands(compiler: Compiler, term: Expr, varying: Varying) -> tuple[list[Code], list[Code]]:
    """The operands that a loop need not repeat, and the others."""
    if varying is None or not term.is_commutative:
        return [], compiler.codes(term.args, varying)
    still = [a for a in term.args if varying.isdisjoint(free_variables(a))]
    return compiler.codes(still), compiler.codes([a for a in term.args if a not in still], varying)


def _sum_of(codes: list[Code]) -> Code:
    first, *rest = codes
    if not rest:
        return first
    if len(rest) == 1:
        second = rest[0]
        return lambda frame: first(frame) + second(frame)

    def code(frame: Frame) -> Value:
        total = first(frame)
        for term in rest:
            total = total + term(frame)
        return total

    return code


def _product_of(codes: list[Code]) -> Code:
    first, *rest = codes
    if not rest:
        return first
    if len(rest) == 1:
        second = rest[0]
        return lambda frame: first(frame) * second(frame)

    def code(frame: Frame) -> Value:
        total = first(frame)
        for factor in rest:
            total = total * factor(frame)
        return total

    return code


@builds(sympy.Add, sympy.Mul, sympy.MatAdd, sympy.MatMul)
def _operation(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    combine = _sum_of if isinstance(term, sympy.Add) else _product_of
    still, moving = _operands(compiler, term, varying)
    return combine([compiler._hoist(combine(still)), *moving] if still else moving)


def _blame(failure: Undefined, term: Basic) -> None:
    failure.remedy = failure.remedy or f"Ne({term}, 0)"


@builds(sympy.Pow)
def _power(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    exponent = compiler.code(term.exp, varying)
    whole = int(term.exp) if term.exp.is_Integer else None
    if whole is not None and whole < 0 and isinstance(term.base, sympy.gamma | sympy.factorial):
        # As in SymPy and in print, 1/(−1)! is zero.
        argument = compiler.code(term.base.args[0], varying)
        shift = ONE if isinstance(term.base, sympy.factorial) else ZERO
        return lambda frame: integer_power(inverse_gamma(argument(frame) + shift), -whole)
    base = compiler.code(term.base, varying)

    def code(frame: Frame) -> Value:
        value = base(frame)
        if whole == 2 and type(value) is arb:
            return value * value
        raised_to = exponent(frame)
        try:
            return reciprocal(value) if whole == -1 else power(value, raised_to)
        except Undefined as failure:
            _blame(failure, term.base)
            raise

    return code


@builds(sympy.Function, sympy.Max, sympy.Min, sympy.UnevaluatedExpr)
def _function(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    name = type(term).__name__
    if not type(term).__module__.startswith("sympy.") or name not in FUNCTIONS:
        return unsupported(f"the function {name} cannot be evaluated")
    arguments = compiler.codes(term.args[: 2 if name == "KroneckerDelta" else None], varying)
    if name == "log" and len(arguments) == 2:
        return lambda frame: divide(*(call("log", argument(frame)) for argument in arguments))
    if name == "bell" and len(arguments) == 3:
        return unsupported("partial Bell polynomials cannot be evaluated")
    if len(arguments) != 1:
        return lambda frame: call(name, *[argument(frame) for argument in arguments])
    (argument,) = arguments
    method = getattr(arb, name) if name in ON_REAL_BALLS else None
    apply = part if name in PARTS else call

    def code(frame: Frame) -> Value:
        value = argument(frame)
        if method is not None and type(value) is arb:
            result = method(value)
            if result.is_finite():
                return result
        try:
            return apply(name, value)
        except Undefined as failure:
            if type(value) is fmpq and value == 0:
                _blame(failure, term.args[0])
            raise

    return code


@builds(Quantity)
def _quantity(compiler: Compiler, term: Quantity, varying: Varying) -> Code:
    kind = type(term)
    if kind not in compiler.definitions:
        return unsupported(f"{kind.__name__} has no definition")
    arguments = compiler.codes(term.args, varying)
    # The body is compiled on first use, since it may hold this very node.
    return lambda frame: compiler.quantity(kind)([argument(frame) for argument in arguments])


@builds(AppliedUndef)
def _unknown_function(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    arguments = compiler.codes(term.args, varying)
    return lambda frame: compiler.data.applied(term.func, [code(frame) for code in arguments])


@builds(sympy.Indexed)
def _entry(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    indices, base = compiler.codes(term.indices, varying), term.base
    return lambda frame: compiler.data.entry(base, [index(frame) for index in indices])
