"""What a term depends on, also by way of a definition or of the law of a random variable."""

from collections.abc import Iterable

from sympy import Basic, Expr, Indexed, MatrixSymbol, Subs, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import BINDERS, variables_of
from stepcheck._model.inert import is_random_symbol
from stepcheck._model.meanings.averages import is_average
from stepcheck._model.quantity import Quantity, with_definitions


def free_in(term: Basic) -> frozenset[Expr]:
    """Its free symbols and matrices."""
    return free_variables(term) | _free_matrices(term, ())


def mentions(term: Basic, variables: Iterable[Expr]) -> bool:
    return not free_in(term).isdisjoint(variables)


def may_vary(term: Basic, variable: Expr) -> bool:
    """With a symbol, a matrix, an entry of a sequence, a function's value or a random outcome."""
    if isinstance(variable, Symbol | MatrixSymbol):
        return mentions(term, [variable])
    if is_random_symbol(variable):
        return is_random(term)
    names = [each.base for each in variable.atoms(Indexed)]
    names += [each.func for each in variable.atoms(AppliedUndef)]
    return not names or bool(with_definitions(term).has(*names))


def is_random(term: Basic) -> bool:
    """Whether a random variable stands in it outside any average."""
    return _is_random(term, ())


def _is_random(term: Basic, within: tuple[type, ...]) -> bool:
    if is_random_symbol(term) or is_average(term):
        return is_random_symbol(term)
    hidden = (_is_random(part, (*within, type(term))) for part in _hidden(term, within))
    return any(_is_random(part, within) for part in term.args) or any(hidden)


def _free_matrices(term: Basic, within: tuple[type, ...]) -> frozenset[Expr]:
    if isinstance(term, MatrixSymbol):
        return frozenset([term])
    found = [_free_matrices(part, within) for part in term.args]
    if isinstance(term, BINDERS):
        place = _free_matrices(term.point, within) if isinstance(term, Subs) else ()
        return frozenset().union(*found).difference(variables_of(term)).union(place)
    for part in _hidden(term, within):
        parameters = frozenset(term.definition.parameters)
        found.append(_free_matrices(part, (*within, type(term))) - parameters)
    return frozenset().union(*found)


def _hidden(term: Basic, within: tuple[type, ...]) -> tuple[Basic, ...]:
    """The formulas of its definition, unless those are being read already."""
    if isinstance(term, Quantity) and term.definition is not None and type(term) not in within:
        return term.definition.parts
    return ()
