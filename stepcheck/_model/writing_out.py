"""`stepcheck.write_out`: definitions in place of quantities, with nothing integrated or summed."""

from collections.abc import Sequence

from sympy import Basic, Expr, Piecewise
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck._model import inert, terms
from stepcheck._model.binding import substitute
from stepcheck._model.caller import malformed
from stepcheck._model.quantity import MatrixQuantity, Quantity


def write_out(formula: object) -> Expr:
    """The formula with each quantity replaced by its definition, whose `given` is dropped.

    A quantity stays if it has no formula, or is recursive and not applied to integers.
    """
    try:
        return _written(formula if isinstance(formula, Basic) else terms.expression(formula), {})
    except RecursionError:
        raise malformed(
            "A recursive definition does not end, or goes too deep to be written out.",
            "Use smaller arguments, or stepcheck.function for its value.",
        ) from None


def _written(term: Basic, known: dict[Basic, Basic]) -> Basic:
    applied = term.args[0] if isinstance(term, MatrixQuantity) else term
    if applied not in known:
        old = inert.parts_of(applied)
        parts = [_written(part, known) for part in old]
        body = _body(applied, parts) if isinstance(applied, Quantity) else None
        unchanged = all(new is part for new, part in zip(parts, old, strict=True))
        if body is None and unchanged:
            return term
        known[applied] = _built(applied, parts) if body is None else _written(body, known)
    return known[applied]


def _body(applied: Quantity, arguments: list[Basic]) -> Basic | None:
    definition = applied.definition
    if definition is None or definition.body is None:
        return None
    values = dict(zip(definition.parameters, arguments, strict=True))
    counters = [value for parameter, value in values.items() if parameter.is_integer]
    if definition.is_recursive and not (counters and all(each.is_Integer for each in counters)):
        return None
    if any(parameter.is_Matrix for parameter in values):
        return definition.body_at(arguments)
    return substitute(definition.body, values, _built)


def _built(node: Basic, parts: Sequence[Basic]) -> Basic:
    """SymPy's own sums would pull the cases of their terms out, past the index that they test."""
    has_cases = isinstance(node, ExprWithLimits) and parts[0].has(Piecewise)
    return (inert.held if has_cases else inert.evaluated)(node, parts)
