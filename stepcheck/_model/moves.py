"""Proof moves: inert hints from a closed set. The prover checks whatever each one asserts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from sympy import And, Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._model import terms
from stepcheck._model.caller import malformed
from stepcheck._model.quantity import Quantity


class HasId(Protocol):
    """A step. Steps hold moves, so moves cannot name their class."""

    @property
    def id(self) -> str: ...


@dataclass(frozen=True)
class Move:
    """A hint to the prover."""

    @property
    def parts(self) -> tuple[Basic, ...]:
        """Every formula in it."""
        return tuple(value for value in vars(self).values() if isinstance(value, Basic))


@dataclass(frozen=True)
class Algebra(Move):
    pass


@dataclass(frozen=True)
class ClosedForm(Move):
    pass


@dataclass(frozen=True)
class Induction(Move):
    variable: Symbol


@dataclass(frozen=True)
class Cases(Move):
    conditions: tuple[Boolean, ...]

    @property
    def parts(self) -> tuple[Basic, ...]:
        return self.conditions


@dataclass(frozen=True)
class Use(Move):
    step_id: str  # without a dot, it is looked up in the derivation of the step that uses it
    values: tuple[tuple[Symbol, Expr], ...] = ()

    @property
    def parts(self) -> tuple[Basic, ...]:
        return tuple(part for pair in self.values for part in pair)


@dataclass(frozen=True)
class Keep(Move):
    quantities: tuple[type[Quantity], ...]


@dataclass(frozen=True)
class Exchange(Move):
    step_id: str


@dataclass(frozen=True)
class Dominated(Move):
    bound: Expr
    within: Expr | None


@dataclass(frozen=True)
class Antiderivative(Move):
    function: Expr
    variable: Symbol


@dataclass(frozen=True)
class SameDerivative(Move):
    variable: Symbol
    start: Expr


@dataclass(frozen=True)
class ChangeVariable(Move):
    variable: Symbol
    image: Expr


def algebra() -> Move:
    """No hint, but a demand: without a proof the step is undecided, never a numeric pass."""
    return Algebra()


def closed_form() -> Move:
    """Let SymPy evaluate sums and integrals. That counts only if every probe confirms it."""
    return ClosedForm()


def induction(variable: Symbol) -> Move:
    """Induction from the least value that the hypotheses allow."""
    if not isinstance(variable, Symbol) or variable.is_integer is not True:
        raise malformed(
            f"induction() needs an integer symbol, and got {variable}.",
            'Declare it with Symbol("k", integer=True, positive=True).',
        )
    return Induction(variable)


def cases(*conditions: object) -> Move:
    """Prove the statement under each condition in turn, and then where none of them holds."""
    return Cases(tuple(And(*terms.hypotheses(condition)) for condition in conditions))


def use(step: HasId | str, at: object = None) -> Move:
    """Quote another step, or its id, with the values `at` for its variables."""
    return Use(step_id(step), () if at is None else tuple(terms.point(at).items()))


def keep(*quantities: type[Quantity]) -> Move:
    """Try first without writing these quantities out. It shortens a proof, and its trace."""
    for kind in quantities:
        if not (isinstance(kind, type) and issubclass(kind, Quantity)):
            raise malformed(f"keep() needs quantities, and got {kind}.", "Pass f, and not f(x).")
    return Keep(quantities)


def exchange(
    assumption: HasId | str | None = None, *, dominated_by: object = None, within: object = None
) -> Move:
    """Take limits and derivatives inside integrals, on the strength of a named assumption.

    Or else name an integrable function that dominates the integrand, or its derivative, while the
    variable is `within` that distance of its value. That is checked.
    """
    if (assumption is None) == (dominated_by is None) or (
        dominated_by is None and within is not None
    ):
        raise malformed(
            "exchange() needs either an assumption or a dominating function.",
            "Write exchange(step), or exchange(dominated_by=exp(-x)).",
        )
    if dominated_by is None:
        return Exchange(step_id(assumption))
    distance = None if within is None else terms.expression(within)
    return Dominated(terms.expression(dominated_by), distance)


def antiderivative(function: object, variable: Symbol) -> Move:
    """The integrands' difference is a multiple of the derivative of `function`."""
    return Antiderivative(terms.expression(function), _symbol(variable, "antiderivative"))


def same_derivative(variable: Symbol, at: object) -> Move:
    """The sides agree where `variable` is `at`, and have the same derivative from there on."""
    return SameDerivative(_symbol(variable, "same_derivative"), terms.expression(at))


def change_variable(variable: Symbol, image: object) -> Move:
    """In the left side's sums and integrals over `variable`, put the linear `image` for it."""
    return ChangeVariable(_symbol(variable, "change_variable"), terms.expression(image))


def step_id(step: object) -> str:
    """The id of a step that is given as itself or by its id."""
    identifier = step if isinstance(step, str) else getattr(step, "id", None)
    if not isinstance(identifier, str):
        raise malformed(
            f"{step!r} is neither a step nor a proof move.",
            "Pass what claim(), define() or assume() returned, a step's id, or a move.",
        )
    return identifier


def as_moves(by: object) -> tuple[Move, ...]:
    """What an author passed as `by=`. A bare step is quoted."""
    items = by if isinstance(by, Iterable) and not isinstance(by, str | Basic) else [by]
    return tuple(item if isinstance(item, Move) else Use(step_id(item)) for item in items)


def _symbol(variable: object, move: str) -> Symbol:
    if not isinstance(variable, Symbol):
        raise malformed(f"{move}() needs a symbol, and got {variable}.", "Name the variable.")
    return variable
