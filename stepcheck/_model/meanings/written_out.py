"""Quantities that the witnesses take written out, since they hide what a rule must see."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from sympy import Basic, Contains, Derivative, DiracDelta, Expr, Indexed, MatrixSymbol, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.meanings.averages import randoms
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.nodes import provided
from stepcheck._model.quantity import (
    Definition,
    Definitions,
    MatrixQuantity,
    Quantity,
    kinds_in,
    reached_under,
    sizes_at,
)

Admit = Callable[[Basic], Basic]
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


def written_out(
    term: Basic, definitions: Definitions, admit: Admit, hidden: tuple[object, ...] = ()
) -> Basic:
    """Matrices, random variables and δ always show. So do all `hidden`, and what is varied."""
    is_hidden = any(hides(kind, definitions, hidden) for kind in kinds_in(term))
    if not (is_hidden or _is_varied(term)):
        return term
    if isinstance(term, Derivative):
        hidden = (*hidden, *_owners(term))
    if isinstance(term, MatrixQuantity):
        term = term.args[0]
    parts = [written_out(part, definitions, admit, hidden) for part in term.args]
    if isinstance(term, Quantity) and hides(type(term), definitions, hidden):
        definition = definitions[type(term)]
        if definition.body is None or definition in reached_under(definition.parts, definitions):
            raise Unsupported(
                f"{type(term).__name__} is recursive or has no formula, and cannot be written out",
                "give it numbers as parameters, and differentiate by those",
            )
        whole = provided(definition.body, *definition.given)
        return _applied(definition, admit(written_out(whole, definitions, admit, hidden)), parts)
    return term if parts == list(term.args) else _rebuilt(term, parts)


def is_always_written_out(definition: Definition, definitions: Definitions) -> bool:
    return hides(type(definition.head), definitions, ())


def with_paths_shown(definition: Definition, definitions: Definitions, admit: Admit) -> Definition:
    """A derivative by q(t) or x[i] in a definition must see them inside other quantities too."""
    if definition.body is None or not _is_varied(definition.body):
        return definition
    return replace(definition, body=written_out(definition.body, definitions, admit))


@lru_cache(maxsize=20_000)
def _is_varied(term: Basic) -> bool:
    return bool(kinds_in(term)) and any(map(_owners, term.atoms(Derivative)))


def _rebuilt(term: Basic, parts: list[Basic]) -> Basic:
    """A number may have become a matrix, which admission sorts out next."""
    if term.is_Add or term.is_Mul or term.is_Pow:
        return term.func(*parts, evaluate=False)
    return inert.held(term, parts)


def _owners(derivative: Derivative) -> tuple[object, ...]:
    """The sequences and functions by whose values it is taken."""
    variables = [variable for variable, _ in derivative.variable_count]
    bases = [variable.base for variable in variables if isinstance(variable, Indexed)]
    return (*bases, *(applied.func for v in variables for applied in v.atoms(AppliedUndef)))


def hides(kind: type[Quantity], definitions: Definitions, hidden: tuple[object, ...]) -> bool:
    definition = definitions[kind]
    reached = [definition, *reached_under(definition.parts, definitions)]
    parts = [part for each in reached for part in (each.head, *each.parts)]
    return any(
        part.is_Matrix or part.has(MatrixSymbol, DiracDelta, *hidden) for part in parts
    ) or any(randoms(part) for each in reached if each.randoms for part in each.parts)


def _applied(definition: Definition, body: Basic, arguments: list[Basic]) -> Basic:
    pairs = list(zip(definition.parameters, arguments, strict=True))
    numbers = {p: a for p, a in pairs if not p.is_Matrix}
    sizes = sizes_at(definition, arguments)
    if any(a.is_Matrix and a.shape != (1, 1) for a in numbers.values()) or sizes is None:
        raise Meaningless(
            f"the arguments of {type(definition.head).__name__} have the wrong shapes",
            f"it is defined as {definition.head}",
        )
    conditions = [c for p, a in numbers.items() if p != a for c in _declared(p, a)]
    # In two stages, through new names, so that no value is taken for a parameter.
    renamed = {p: MatrixSymbol(f"#{p}", *p.shape) for p, _ in pairs if p.is_Matrix}
    body = substitute(inert.replaced(body, renamed), sizes | numbers, inert.verbatim)
    matrices = {substitute(renamed[p], sizes | numbers): a for p, a in pairs if p.is_Matrix}
    return provided(inert.replaced(body, matrices), *conditions)


def _declared(parameter: Symbol, value: Expr) -> Iterator[Basic]:
    for name, symbol in _SIGNS.items():
        if getattr(parameter, f"is_{name}"):
            yield Relational(value, S.Zero, symbol, evaluate=False)
            break
    if parameter.is_integer and not value.is_integer:
        yield Contains(value, S.Integers)
    elif parameter.is_real and not value.is_real and parameter.is_positive is parameter.is_negative:
        yield Contains(value, S.Reals)
