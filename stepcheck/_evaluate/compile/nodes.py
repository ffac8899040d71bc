"""Constants, conditions, Piecewise and Subs, for the compiler."""

import operator
from collections.abc import Callable
from typing import Any

import sympy
from flint import arb, fmpq, fmpz_poly
from sympy import Basic, Expr

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, unsupported
from stepcheck._evaluate.functions.elementary import equal, order
from stepcheck._evaluate.functions.higher import hypergeometric
from stepcheck._evaluate.numbers.arithmetic import call, imaginary_unit, pi, power, square_root
from stepcheck._evaluate.numbers.exact import Value, narrow, opaque, raised
from stepcheck._evaluate.numbers.failures import NoValue, OutOfReach, Undefined, printed
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import (
    HALF,
    ONE,
    Infinity,
    NotReal,
    complex_roots,
    integer,
    real,
)
from stepcheck._model.nodes import MatrixProvided, Provided


def _named(term: Expr, enclose: Callable[[], Value]) -> Value:
    return raised(opaque(str(term), (), enclose, lambda: term)) if meter.symbolic else enclose()


def _tribonacci_constant() -> Value:
    shift = square_root(fmpq(33)) * 3
    return (power(19 - shift, fmpq(1, 3)) + power(19 + shift, fmpq(1, 3)) + 1) * fmpq(1, 3)


_CONSTANTS: dict[Basic, Callable[[], Value]] = {
    sympy.pi: pi,
    sympy.I: imaginary_unit,
    sympy.E: lambda: call("exp", ONE),
    sympy.GoldenRatio: lambda: (square_root(fmpq(5)) + 1) * HALF,
    sympy.TribonacciConstant: _tribonacci_constant,
    sympy.EulerGamma: lambda: _named(sympy.EulerGamma, arb.const_euler),
    sympy.Catalan: lambda: _named(sympy.Catalan, arb.const_catalan),
    sympy.oo: lambda: Infinity(1),
    -sympy.oo: lambda: Infinity(-1),
    sympy.true: lambda: True,
    sympy.false: lambda: False,
}


@builds(*map(type, _CONSTANTS))
def _constant(_: Compiler, term: Basic, __: Varying) -> Code:
    value = _CONSTANTS[term]
    return lambda _: value()


@builds(type(sympy.nan), type(sympy.zoo))
def _no_number(_: Compiler, term: Basic, __: Varying) -> Code:
    def code(_: Frame) -> Value:
        raise Undefined(f"it holds {term}")

    return code


@builds(sympy.CRootOf)
def _real_root(_: Compiler, term: Any, __: Varying) -> Code:
    polynomial = fmpz_poly([int(c) for c in reversed(term.poly.all_coeffs())])

    def enclose() -> Value:
        meter.spend(30 * polynomial.degree() * meter.light)
        roots = [narrow(root) for root, times in complex_roots(polynomial) for _ in range(times)]
        reals = sorted((root for root in roots if type(root) is arb), key=arb.mid)
        if term.index >= len(reals):
            raise OutOfReach("a root that is not real cannot be evaluated")
        return reals[term.index]

    return lambda _: _named(term, enclose)


@builds(sympy.hyper)
def _hyper(compiler: Compiler, term: Any, varying: Varying) -> Code:
    upper, lower = compiler.codes(term.ap, varying), compiler.codes(term.bq, varying)
    z = compiler.code(term.argument, varying)
    return lambda f: hypergeometric([a(f) for a in upper], [b(f) for b in lower], z(f))


@builds(sympy.meijerg)
def _meijer(compiler: Compiler, term: Any, varying: Varying) -> Code:
    lists = (term.an, term.aother, term.bm, term.bother)
    codes = compiler.codes([*(p for group in lists for p in group), term.argument], varying)
    lengths = [fmpq(len(group)) for group in lists[:3]]
    return lambda frame: call("meijerg", *lengths, *(code(frame) for code in codes))


@builds(sympy.Subs)
def _subs(compiler: Compiler, term: Any, varying: Varying) -> Code:
    if not all(variable.is_Symbol for variable in term.variables):
        return unsupported("Subs of something other than a symbol cannot be evaluated")
    slots = [compiler.slot(variable) for variable in term.variables]
    values, body = compiler.codes(term.point, varying), compiler.code(term.expr)
    return lambda frame: body(frame | {s: v(frame) for s, v in zip(slots, values, strict=True)})


@builds(sympy.Piecewise)
def _piecewise(compiler: Compiler, term: Any, varying: Varying) -> Code:
    pieces = [tuple(compiler.codes(piece.args, varying)) for piece in term.args]

    def code(frame: Frame) -> Value:
        for value, condition in pieces:
            if condition(frame):
                return value(frame)
        raise Undefined("no case of a Piecewise applies")

    return code


# Conditions.


def same(left: Value, right: Value) -> bool:
    if type(left) is Matrix or type(right) is Matrix:
        alike = type(left) is type(right) and left.shape == right.shape
        return alike and all(map(equal, left.entries, right.entries))
    return equal(left, right)


_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@builds(sympy.Rel)
def _relation(compiler: Compiler, term: Any, varying: Varying) -> Code:
    left, right = compiler.codes(term.args, varying)
    compare, ordered = _COMPARISONS[term.rel_op], term.rel_op not in ("==", "!=")

    def code(frame: Frame) -> Value:
        a, b = left(frame), right(frame)
        if type(a) is fmpq and type(b) is fmpq:
            return compare(a, b)
        return compare(order(a, b) if ordered else not same(a, b), 0)

    return code


def _junction(codes: list[Code], decisive: bool) -> Code:
    """And or Or: one decisive operand settles it, whether or not the others have a value."""

    def code(frame: Frame) -> Value:
        failure = None
        for operand in codes:
            try:
                if operand(frame) == decisive:
                    return decisive
            except NoValue as raised_here:
                if failure is None or isinstance(failure, Undefined):
                    failure = raised_here
        if failure is not None:
            raise failure
        return not decisive

    return code


@builds(sympy.And, sympy.Or, sympy.Not, sympy.Implies, sympy.Xor, sympy.Equivalent, sympy.ITE)
def _logic(compiler: Compiler, term: Any, varying: Varying) -> Code:
    codes = compiler.codes(term.args, varying)
    match type(term):
        case sympy.And | sympy.Or:
            return _junction(codes, isinstance(term, sympy.Or))
        case sympy.Not:
            return lambda frame: not codes[0](frame)
        case sympy.Implies:
            return _junction([lambda frame: not codes[0](frame), codes[1]], True)
        case sympy.Xor:
            return lambda frame: sum(code(frame) for code in codes) % 2 == 1
        case sympy.Equivalent:
            return lambda frame: len({code(frame) for code in codes}) == 1
    return lambda frame: codes[1 if codes[0](frame) else 2](frame)


@builds(sympy.Contains)
def _contains(compiler: Compiler, term: Any, varying: Varying) -> Code:
    element, where = term.args
    value = compiler.code(element, varying)
    least = {sympy.S.Integers: None, sympy.S.Naturals: 1, sympy.S.Naturals0: 0}

    def whole(frame: Frame) -> Value:
        number, bound = integer(value(frame)), least[where]
        return number is not None and (bound is None or number >= bound)

    def is_real(frame: Frame) -> Value:
        try:
            real(value(frame))
        except NotReal:
            return False
        return True

    if where in least or where is sympy.S.Reals:
        return whole if where in least else is_real
    if isinstance(where, sympy.Interval | sympy.FiniteSet | sympy.Union):
        return compiler.code(where.as_relational(element), varying)
    return unsupported(f"membership of {where} cannot be evaluated")


@builds(Provided, MatrixProvided)
def _provided(compiler: Compiler, term: Any, varying: Varying) -> Code:
    value, holds = compiler.codes(term.args, varying)

    def code(frame: Frame) -> Value:
        try:
            if holds(frame):
                return value(frame)
        except NotReal:
            pass
        raise Undefined(f"it is defined only where {printed(term.args[1])}", printed(term.args[1]))

    return code
