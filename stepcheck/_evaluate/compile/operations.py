"""Symbols, arithmetic, functions and quantities, for the compiler."""

import sympy
from flint import arb, fmpq
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, unsupported
from stepcheck._evaluate.functions import higher, mpmath_functions, polynomials  # noqa: F401 (they fill FUNCTIONS)
from stepcheck._evaluate.functions.elementary import NO_ARGUMENT, ON_REAL_BALLS, part
from stepcheck._evaluate.functions.special import inverse_gamma
from stepcheck._evaluate.numbers.arithmetic import (
    FUNCTIONS,
    call,
    divide,
    integer_power,
    power,
    reciprocal,
)
from stepcheck._evaluate.numbers.exact import Exact, Value
from stepcheck._evaluate.numbers.failures import Undefined, printed
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import HALF, ONE, ZERO
from stepcheck._model.binding import free_variables
from stepcheck._model.nodes import BoundMatrix
from stepcheck._model.quantity import Quantity

PARTS = ("re", "im", "conjugate", "Abs", "arg")


@builds(Symbol, BoundMatrix)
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


def _complement(compiler: Compiler, term: Expr, varying: Varying) -> Code | None:
    """c ∓ c·erf(u) is c·erfc(±u) by definition, and no precision survives the subtraction."""
    if len(term.args) != 2 or not term.args[0].is_Rational:
        return None
    constant, (factor, function) = term.args[0], term.args[1].as_coeff_Mul()
    if not isinstance(function, sympy.erf) or abs(factor) != abs(constant):
        return None
    scale, direction = fmpq(constant.p, constant.q), -int(factor / constant)
    argument = compiler.code(function.args[0], varying)
    return lambda frame: call("erfc", argument(frame) * direction) * scale


def _polar(compiler: Compiler, term: Expr, varying: Varying) -> Code | None:
    """r·cos θ is zero at the origin, where θ has no value. SymPy writes re(√z) in this way."""
    waves = [a for a in term.args if isinstance(a, sympy.sin | sympy.cos)]
    turns = [a for a in waves if isinstance(a.args[0].as_coeff_Mul()[1], sympy.atan2 | sympy.arg)]
    if not turns or len(turns) == len(term.args):
        return None
    length = _product_of(compiler.codes([a for a in term.args if a not in turns], varying))
    direction = _product_of(compiler.codes(turns, varying))

    def code(frame: Frame) -> Value:
        size = length(frame)
        try:
            return size * direction(frame)
        except Undefined as failure:
            if failure.reason == NO_ARGUMENT and size == 0:
                return size
            raise

    return code


@builds(sympy.Add, sympy.Mul, sympy.MatAdd, sympy.MatMul)
def _operation(compiler: Compiler, term: Expr, varying: Varying) -> Code:
    combine = _sum_of if isinstance(term, sympy.Add) else _product_of
    if combine is _sum_of and (complement := _complement(compiler, term, varying)):
        return complement
    if term.is_Mul and (polar := _polar(compiler, term, varying)):
        return polar
    still, moving = _operands(compiler, term, varying)
    return combine([compiler.hoist(combine(still)), *moving] if still else moving)


def _blame(failure: Undefined, term: Basic) -> None:
    failure.remedy = failure.remedy or f"Ne({printed(term)}, 0)"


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
    if name == "DiracDelta":
        return unsupported(f"{term} is not a factor of an integrand", "integrate over its argument")
    if not type(term).__module__.startswith("sympy.") or name not in FUNCTIONS:
        return unsupported(
            f"the function {name} cannot be evaluated",
            "define it as a quantity, by a formula or a counterpart",
        )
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
    if varying is not None and (inlined := compiler.inline(term, varying)):
        return inlined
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
