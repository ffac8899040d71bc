"""Changes that make a claim true by taking away what it claimed. They are no repairs."""

from collections import Counter
from collections.abc import Hashable

from sympy import Basic, Expr, Order, S, Tuple

from stepcheck._diagnose.typos import Edit
from stepcheck._diagnose.typos.trees import UNBUILDABLE, along, at, content, is_zero, settled
from stepcheck._model.admission import admitted
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import LOOPS
from stepcheck._model.inert import parts_of
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import Binder, BoundVariable
from stepcheck._model.statement import Statement
from stepcheck._model.terms import unwrapped


def says_nothing(statement: Statement) -> bool:
    """Whether it reads A = A or A = A + O(·), or repeats one of its hypotheses."""
    if statement.decimal:
        return False
    sides = {_form(_without_orders(side)) for side in (statement.lhs, statement.rhs)}
    conditions = (unwrapped(condition)[1] for condition in statement.given)
    repeated = (c for c in conditions if getattr(c, "rel_op", None) == statement.relation.value)
    return len(sides) == 1 or any(_repeats(statement, condition) for condition in repeated)


def _without_orders(side: Expr) -> Basic:
    orders = dict.fromkeys(side.atoms(Order), S.Zero)
    try:
        return settled(side.xreplace(orders), side) if orders else side
    except UNBUILDABLE:
        return side


def _repeats(statement: Statement, condition: Basic) -> bool:
    sides, stated = (list(map(_form, (each.lhs, each.rhs))) for each in (statement, condition))
    return sides == stated or (condition.is_Equality and sides == stated[::-1])


def removes_content(edit: Edit, result: Expr) -> bool:
    """Whether more is gone than the edit took out: a side is zero, or terms have cancelled."""
    is_pair = isinstance(edit.whole, Tuple)
    before, after = (edit.whole, result) if is_pair else ([edit.whole], [result])
    if any(is_zero(new) and free_variables(old) for old, new in zip(before, after, strict=True)):
        return True
    removed = sum(content(at(edit.whole, path)) - content(new) for path, new in edit.changes)
    # Like terms may merge, but a term that a weaker O(·) swallows is no longer claimed.
    nodes = (node for path, _ in edit.changes for node in along(edit.whole, path))
    if any(isinstance(node, Order) for node in nodes) and _terms(result) < _terms(edit.whole):
        return True
    return content(result) < content(edit.whole) - max(removed, 0) - 2 * len(edit.changes)


def _terms(term: Basic) -> int:
    return sum(map(_terms, parts_of(term))) + (len(term.args) if term.is_Add else 0)


def _form(term: Basic) -> Hashable:
    """The same for formulas that differ in the names of bound variables, or the order of terms."""
    try:
        return _unordered(admitted(term) if term.has(*LOOPS, Binder) else term)
    except (Unsupported, *UNBUILDABLE):
        return _unordered(term)


def _unordered(term: Basic) -> Hashable:
    if isinstance(term, BoundVariable):
        return type(term).__name__, None  # which has its level in it
    if not parts_of(term):
        return None, term
    parts = list(map(_unordered, term.args))
    if term.is_Add or (term.is_Mul and term.is_commutative):
        return term.func, frozenset(Counter(parts).items())
    return term.func, tuple(parts)
