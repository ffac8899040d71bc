"""The few symbols and functions that normal forms are written in, beside SymPy's own."""

from functools import cache, lru_cache
from typing import Any, ClassVar

from sympy import (
    Basic,
    Derivative,
    Dummy,
    Expr,
    Function,
    Integral,
    Limit,
    Pow,
    Product,
    S,
    Sum,
    Symbol,
    digamma,
    exp,
    gamma,
    log,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import And, Boolean, Not, Or

from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.nodes import Binder

INFINITIES = (S.Infinity, S.NegativeInfinity)


class Stuck(Exception):
    """The prover cannot go on. That says nothing about the truth of the statement."""

    def __init__(self, reason: str, about: Basic | None = None, hint: str = "") -> None:
        super().__init__(reason)
        self.reason = reason  # with {} where `about` goes
        self.about = about
        self.hint = hint
        self.places: list[tuple[str, Basic | None]] = []  # the parts of the proof, outermost first


class Exp(Function):  # type: ignore[misc]
    """The exponential, without the rewriting that SymPy does on construction."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return self


class RGamma(Function):  # type: ignore[misc]
    """1/Γ. It is entire, so RGamma(x) = x·RGamma(x + 1) needs no side condition."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return -self * digamma(self.args[0])


class Power(Function):  # type: ignore[misc]
    """A symbolic power of a base that may be zero, so that it is no exponential."""

    def fdiff(self, argindex: int = 1) -> Expr:
        base, exponent = self.args
        return exponent * Power(base, exponent - 1) if argindex == 1 else self * log(base)


class Vanishing(Function):  # type: ignore[misc]
    """(variable, number, *parameters): what a quantity lacks of its quoted limit. It tends to 0."""

    is_commutative, is_number = True, False


class Smooth(Function):  # type: ignore[misc]
    """A partial derivative of an arbitrary function. Each `smooth()` is a subclass."""

    function: ClassVar[Any]
    orders: ClassVar[tuple[int, ...]]
    is_commutative, is_number = True, False

    def fdiff(self, argindex: int = 1) -> Expr:
        orders = (order + (j == argindex) for j, order in enumerate(self.orders, start=1))
        return smooth(self.function, tuple(orders))(*self.args)


@cache
def smooth(function: Any, orders: tuple[int, ...]) -> Any:
    name = f"{function.__name__}_{'_'.join(map(str, orders))}"
    return type(name, (Smooth,), {"function": function, "orders": orders})


def differentiated(term: Expr, variable: Symbol, order: int) -> Expr:
    """By SymPy, for a normal form that is known to be smooth."""

    def change(part: Basic) -> Basic:
        is_arbitrary = isinstance(part, AppliedUndef) and depends(part, variable)
        return smooth(part.func, (0,) * len(part.args))(*part.args) if is_arbitrary else part

    return inert.mapped(term, change).diff(variable, order)


class Local(Dummy):  # type: ignore[misc]
    """A variable that the prover brought in. No statement can contain one."""

    __slots__ = ()


@cache
def opened(depth: int, kind: str) -> Symbol:
    """The variable of the binder that is being worked on, inside `depth` others."""
    return Local(f"{'j' if kind == 'integer' else 'y'}_{depth + 1}", **{kind: True})


@cache
def _closed(height: int, kind: str) -> Symbol:
    return Local(f"{'i' if kind == 'integer' else 'x'}_{height + 1}", **{kind: True})


def close(body: Expr, variable: Symbol) -> tuple[Expr, Symbol]:
    """Rename `variable`, so that binders that differ only in its name become equal."""
    kind = "integer" if variable.is_integer else "real" if variable.is_real else "complex"
    canonical = _closed(_height(body), kind)
    return inert.mapped(body, lambda part: canonical if part == variable else part), canonical


def _height(term: Basic) -> int:
    inner = max(map(_height, term.args), default=0)
    if isinstance(term, Sum | Product | Integral):
        return inner + len(term.limits)
    return inner + isinstance(term, Limit | Binder)


def outermost(binder: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    """The body, variable and ends of the outermost level of a sum, product or integral."""
    *inner, (variable, *ends) = binder.limits
    if len(ends) != 2:
        raise Stuck("{} has no definite range", binder)
    body = binder.func(binder.function, *inner) if inner else binder.function
    return body, variable, ends[0], ends[1]


def depends(term: Basic, variable: Symbol) -> bool:
    return variable in free_variables(term)


def is_local(term: Basic, apart_from: tuple[Symbol, ...] = ()) -> bool:
    """Whether `term` has a meaning only inside some binder."""
    return any(isinstance(v, Local) and v not in apart_from for v in free_variables(term))


@lru_cache(maxsize=20_000)
def relation(left: Expr, symbol: str, right: Expr = S.Zero) -> Boolean:
    """A relation that SymPy does not try to decide: it misjudges some, and is slow on all."""
    return Relational(left, right, symbol, evaluate=False)


@lru_cache(maxsize=20_000)
def negation(condition: Boolean) -> Boolean:
    """The opposite of a condition whose order relations have real sides."""
    if isinstance(condition, And | Or):
        opposite = Or if isinstance(condition, And) else And
        return opposite(*map(negation, condition.args))
    return condition.negated if isinstance(condition, Relational) else Not(condition)


def readable(term: Basic) -> Basic:
    """`term` in SymPy's own vocabulary."""

    def change(part: Basic) -> Basic:
        if isinstance(part, Exp):
            return exp(*part.args, evaluate=False)
        if isinstance(part, Vanishing):
            return Function("o")(1)
        if isinstance(part, Smooth):
            return _as_derivative(part)
        if isinstance(part, Power):
            return Pow(*part.args, evaluate=False)
        return 1 / gamma(*part.args, evaluate=False) if isinstance(part, RGamma) else part

    return inert.mapped(term, change)


def _as_derivative(partial: Smooth) -> Expr:
    is_plain = len({x for x in partial.args if isinstance(x, Symbol)}) == len(partial.args)
    names = [Dummy("u", real=True) for _ in partial.args] if not is_plain else partial.args
    by = [(name, order) for name, order in zip(names, partial.orders, strict=True) if order]
    derivative = Derivative(partial.function(*names), *by) if by else partial.function(*names)
    return derivative if is_plain else inert.Subs(derivative, names, partial.args)
