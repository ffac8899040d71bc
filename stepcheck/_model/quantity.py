"""Named quantities, and the definitions that give them a meaning."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from sympy import Basic, Expr, Function, MatrixExpr, S, Symbol, Tuple
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.binding import substitute
from stepcheck._model.caller import malformed
from stepcheck._model.inert import evaluated, is_random_symbol
from stepcheck._model.nodes import Formal
from stepcheck._model.terms import Point

# Called with keywords; see docs/writing.md for what it may ask for and what it may return.
Counterpart = Callable[..., Any]


class Quantity(Function):  # type: ignore[misc]
    """A named quantity applied to its arguments. Each `quantity()` is a subclass."""

    text: ClassVar[str] = ""
    latex: ClassVar[str] = ""
    # Set once, by Derivation.define. The witnesses read Problem.definitions instead, so that
    # a statement can be checked against a changed definition.
    definition: ClassVar["Definition | None"] = None
    defined_in: ClassVar[str] = ""
    # Otherwise SymPy evaluates it, in floating point, while a formula is being built.
    is_number = False

    def __new__(cls, *arguments: object, **options: Any) -> "Quantity":
        applied: Quantity = super().__new__(cls, *arguments, **options)
        is_matrix = cls.definition is not None and getattr(cls.definition.body, "is_Matrix", False)
        return MatrixQuantity(applied) if is_matrix else applied

    @property
    def free_symbols(self) -> set[Basic]:
        """With the random variables that it hides, or SymPy would drop an average around it."""
        hidden = () if self.definition is None else self.definition.randoms
        return {*super().free_symbols, *hidden}

    def _eval_is_commutative(self) -> bool:
        """A number stays one though it depends on a matrix."""
        return all(argument.is_Matrix or argument.is_commutative for argument in self.args)

    def doit(self, **hints: Any) -> Expr:
        """Write out the definition; a recursive one only at integer arguments."""
        definition = self.definition
        applied = self.func(*(argument.doit(**hints) for argument in self.args))
        if definition is None or definition.body is None:
            return applied
        applied = applied.args[0] if isinstance(applied, MatrixQuantity) else applied
        counters = [
            argument
            for parameter, argument in zip(definition.parameters, applied.args, strict=True)
            if parameter.is_integer
        ]
        if definition.body.has(self.func) and not all(c.is_Integer for c in counters):
            return applied
        written = definition.body_at(applied.args).doit(**hints)
        # A finite sum that has just been written out can bring integer arguments to light.
        return written.doit(**hints) if written.has(Quantity) else written

    def _eval_evalf(self, precision: int) -> None:
        """SymPy would take an mpmath function of the same name."""

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        arguments = [printer._print(argument) for argument in self.args]
        name = printer._print(Symbol(type(self).__name__))
        plain = rf"{name}\left({', '.join(arguments)}\right)" if arguments else name
        shown = fill(self.latex, arguments) if self.latex else plain
        return shown if exp is None else rf"\left({shown}\right)^{{{exp}}}"


class MatrixQuantity(MatrixExpr):  # type: ignore[misc]
    """An applied quantity whose formula is a matrix, so that it can be used as one."""

    def __new__(cls, applied: Basic) -> Any:
        return applied if isinstance(applied, cls) else Basic.__new__(cls, applied)

    @property
    def shape(self) -> tuple[Expr, ...]:
        applied, definition = self.args[0], self.args[0].definition
        values = dict(zip(definition.parameters, applied.args, strict=False))
        values |= sizes_at(definition, applied.args) or {}
        return tuple(substitute(S(size), values) for size in definition.body.shape)

    def _entry(self, row: Expr, column: Expr, **_: object) -> Expr:
        return MatrixElement(self, row, column)

    def doit(self, **_: Any) -> Expr:
        """It stays a name, since SymPy calls this in every sum and product that it builds."""
        return self


def sizes_at(definition: "Definition", arguments: Sequence[Expr]) -> dict[Symbol, Expr] | None:
    """What the arguments make of the sizes of its matrix parameters. None if they do not fit."""
    sizes: dict[Symbol, Expr] = {}
    for parameter, argument in zip(definition.parameters, arguments, strict=False):
        if not parameter.is_Matrix:
            continue
        if not argument.is_Matrix:
            return None
        for size, actual in zip(parameter.shape, argument.shape, strict=True):
            if (sizes.setdefault(size, S(actual)) if size.is_Symbol else size) != actual:
                return None
    return sizes


def fill(template: str, arguments: list[str]) -> str:
    """Put the arguments where a notation has #1, #2, and so on."""
    for number, argument in reversed(list(enumerate(arguments, start=1))):
        template = template.replace(f"#{number}", argument)
    return template


def quantity(name: str, *, text: str = "", latex: str = "") -> type[Quantity]:
    """Declare a name for `Derivation.define`. It is applied like any SymPy function.

    `text` and `latex` give the source's notation, with #1, #2 for the arguments:
    `quantity("theta", text="θ_{#2}^{#1}", latex=r"\\theta_{#2}^{#1}")`.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise malformed(f"{name!r} cannot name a quantity.", 'Use a name such as "Psi_1".')
    return type(name, (Quantity,), {"text": text, "latex": latex})


@dataclass(frozen=True, eq=False)
class Definition:
    """`head` means `body` where `given` and the parameters' assumptions hold; nothing elsewhere.

    Without a body it is a measured quantity: a real number that only the counterpart knows.
    """

    head: Quantity
    body: Expr | None
    given: tuple[Boolean, ...] = ()
    counterpart: Counterpart | None = None
    at: tuple[Point, ...] = ()
    show: tuple[Point, ...] = ()  # where the report is to give its value

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return tuple(self.head.args)

    @property
    def parts(self) -> tuple[Basic, ...]:
        """Every formula in it but the head."""
        return self.given if self.body is None else (self.body, *self.given)

    @property
    def is_recursive(self) -> bool:
        return type(self.head) in reached(self.parts)

    @cached_property
    def randoms(self) -> frozenset[Basic]:
        """The random variables in it, or in the quantities defined before it that it uses."""
        own = (each for part in self.parts for each in part.atoms(Expr) if is_random_symbol(each))
        inner = (kind.definition for kind in quantities(self.parts))
        return frozenset(own).union(*(each.randoms for each in inner if each not in (None, self)))

    def body_at(self, arguments: Iterable[Expr]) -> Expr:
        assert self.body is not None
        values = dict(zip(self.parameters, arguments, strict=True))
        if any(parameter.is_Matrix for parameter in values):
            return self.body.xreplace((sizes_at(self, list(values.values())) or {}) | values)
        return substitute(self.body, values, evaluated)


Definitions = Mapping[type[Quantity], Definition]


def quantities(parts: Iterable[Basic]) -> list[type[Quantity]]:
    """The quantities that stand in `parts`, in an order that is the same on every run."""
    found = frozenset().union(*map(kinds_in, parts))
    return sorted(found, key=lambda kind: (kind.defined_in, kind.__name__))


@lru_cache(maxsize=20_000)
def kinds_in(term: Basic) -> frozenset[type[Quantity]]:
    """The quantities that stand in `term`."""
    own = frozenset([type(term)] if isinstance(term, Quantity) else [])
    return own.union(*map(kinds_in, term.args))


def reached_under(parts: Iterable[Basic], definitions: Definitions) -> list[Definition]:
    """Like `reached`, but by way of `definitions`, which may have been changed. Nearest first."""
    kinds = quantities(parts)
    for kind in kinds:
        kinds += [inner for inner in quantities(definitions[kind].parts) if inner not in kinds]
    return [definitions[kind] for kind in kinds]


def reached(parts: Iterable[Basic]) -> dict[type[Quantity], Definition]:
    """The definitions that `parts` use, directly or through other definitions."""
    found: dict[type[Quantity], Definition] = {}
    pending = quantities(parts)
    while pending:
        kind = pending.pop()
        if kind not in found and kind.definition is not None:
            found[kind] = kind.definition
            pending += quantities(kind.definition.parts)
    return found


def with_definitions(*parts: Basic) -> Tuple:
    """These formulas, and those of the definitions that they reach."""
    return Tuple(*parts, *(part for each in reached(parts).values() for part in each.parts))


def is_formal(parts: Sequence[Basic]) -> bool:
    """Whether a formal integral stands in `parts`, or in a definition that they reach."""
    return any(map(has_formal, with_definitions(*parts)))


@lru_cache(maxsize=20_000)
def has_formal(term: Basic) -> bool:
    return isinstance(term, Formal) or any(map(has_formal, term.args))
