"""Derivatives by q(t) or by q̇(t), in which those are independent variables."""

from sympy import Basic, Derivative, Dummy, Expr
from sympy.core.function import AppliedUndef

from stepcheck._model import inert
from stepcheck._model.constructs import LOOPS
from stepcheck._model.meanings.refusal import Unsupported


def is_path(term: Basic) -> bool:
    """Whether it is a function's value, or a derivative of that."""
    return isinstance(term.expr if isinstance(term, Derivative) else term, AppliedUndef)


def by_paths(body: Expr, *variables: Basic) -> Expr:
    for variable, count in variables:
        if not is_path(variable):
            body = Derivative(body, (variable, count))
            continue
        path = variable.expr if isinstance(variable, Derivative) else variable
        free = Dummy(path.func.__name__, **({"real": True} if path.is_real else {}))
        moved = Derivative(_freed(body, variable, path, free), (free, count))
        body = inert.Subs(moved, [free], [variable])
    return body


def _freed(term: Basic, variable: Expr, path: Expr, free: Dummy) -> Basic:
    if term == variable:
        return free
    if is_path(term) and path in (term, term.args[0] if isinstance(term, Derivative) else None):
        return term
    if not term.has(path.func):
        return term
    if isinstance(term, Derivative) and any(map(is_path, term.variables)):
        return _freed(by_paths(*term.args), variable, path, free)
    if isinstance(term, LOOPS):
        raise Unsupported(
            f"a sum or an integral over {path} cannot be differentiated by {variable}",
            "differentiate the summand or the integrand",
        )
    if isinstance(term, Derivative) and set(term.variables) & path.free_symbols:
        # A total derivative hides velocities, and only the chain rule shows them.
        written = inert.as_stock(term).doit()
        if written == term:
            raise Unsupported(f"{term} hides {variable}", "write that derivative out with diff()")
        return _freed(written, variable, path, free)
    parts = [_freed(part, variable, path, free) for part in term.args]
    return inert.verbatim(term, parts)
