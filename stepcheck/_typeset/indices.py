"""Give plain letters to the bound variables that the prover has invented: Σⱼ ψⱼ, not Σ ψ_{j₁}."""

from collections.abc import Iterator
from itertools import chain, count

from sympy import Basic, Dummy, Limit, MatrixSymbol, Product, Subs, Sum, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef

from stepcheck._glyphs import GREEK
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import variables_of
from stepcheck._model.nodes import Average, Binder, BoundVariable

_FOR_INTEGERS, _FOR_OTHERS = "jlmrsn", "yxtsuvw"
_FOR_OUTCOMES, _FOR_AVERAGES = "ωντ", "zξη"
_FOR_ARGUMENTS = "uvwsy"  # of a derivative at a point, which would get dots under a t


def with_plain_indices(*parts: Basic) -> tuple[Basic, ...]:
    """The parts of one formula. No new letter is one that stands anywhere else in it."""
    symbols = {symbol for part in parts for symbol in part.atoms(Symbol)}
    if not any(isinstance(symbol, Dummy | BoundVariable) for symbol in symbols):
        return parts
    free = frozenset().union(*map(free_variables, parts))
    binders = (node for part in parts for node in part.atoms(ExprWithLimits, Limit, Subs, Binder))
    # An index of a sum keeps a letter for one, even if an average has the same variable.
    choices: dict[Symbol, str] = {}
    for node in sorted(binders, key=lambda node: isinstance(node, Average)):
        for variable, letters in _nameless(node):
            if variable not in free:
                choices.setdefault(variable, letters)
    taken = {symbol.name for symbol in symbols - choices.keys()}
    taken.update(*map(_other_names, parts))
    taken |= {GREEK[name] for name in taken & GREEK.keys()}
    renamed = {}
    for old in sorted(choices, key=lambda v: (v.name, getattr(v, "dummy_index", 0), str(type(v)))):
        numbered = (f"{choices[old][0]}_{number}" for number in count(1))
        name = next(name for name in chain(choices[old], numbered) if name not in taken)
        taken.add(name)
        renamed[old] = Symbol(name, **old.assumptions0)
    return tuple(part.xreplace(renamed) for part in parts)


def _nameless(binder: Basic) -> Iterator[tuple[Symbol, str]]:
    """Its variables that have no name to go by, each with the letters that would suit it."""
    for variable in variables_of(binder):
        if not isinstance(variable, Dummy | BoundVariable):
            continue
        real = _FOR_ARGUMENTS if isinstance(binder, Subs) else _FOR_OTHERS
        counts = variable.is_integer or isinstance(binder, Sum | Product)
        usual = _FOR_INTEGERS if counts else real
        if isinstance(binder, Average):
            # It has the name of a random variable, but is only what that is made from.
            weighted = "k" if variable.is_integer else _FOR_AVERAGES
            yield variable, (_FOR_OUTCOMES if binder.is_arbitrary else weighted) + usual
        elif isinstance(variable, Dummy):
            own = GREEK.get(variable.name, variable.name)
            yield variable, (own if len(own) == 1 else "") + usual
        elif _hides_another(variable, binder.args[0]):
            yield variable, usual


def _hides_another(variable: Symbol, body: Basic) -> bool:
    others = {other.name for other in free_variables(body) if other != variable}
    return variable.name in others | _other_names(body)


def _other_names(term: Basic) -> set[str]:
    """Those of functions and matrices."""
    return {named.name for named in term.atoms(AppliedUndef, MatrixSymbol)}
