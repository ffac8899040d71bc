"""A display that gives the solution of a differential equation or a recurrence stated before it."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

import sympy
from sympy import Basic, Derivative, Expr, Indexed, Subs, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import DERIVED
from stepcheck._manuscript.step import Fact, ManuscriptStep, Nature, Standing
from stepcheck._model.constructs import variables_of
from stepcheck._model.statement import Statement


def is_posed_for(fact: Fact, solution: Statement) -> bool:
    """Whether the equation has a derivative of the solution's unknown, or two of its entries."""
    unknown, condition = solution.lhs, fact.condition
    name, names = written.key_of(unknown), written.free_names(solution.rhs)
    if name is None or not fact.is_equation or _is_a_value_of(unknown, fact):
        return False
    if isinstance(unknown, Indexed):
        entries = {e for e in condition.atoms(Indexed) if e.base == unknown.base}
        return len(entries) > 1 and all(entry.rank == 1 for entry in (*entries, unknown))
    if not names or (unknown.args and names.isdisjoint(written.free_names(unknown))):
        return False  # as y(L) = 0, which is a condition
    differentiated = (written.mentioned(part.expr) for part in condition.atoms(Derivative))
    marked = (_mark(symbol, name) for symbol in condition.atoms(Symbol))
    return any(name in each for each in differentiated) or any(marked)


def starting_values(posed: Fact, solution: Statement, facts: list[Fact]) -> list[Fact]:
    """Such as y(0) = 1. They do not bind a general solution, which has constants of its own."""
    is_a_value = partial(_is_a_value_of, solution.lhs)
    equations = [fact for fact in facts if fact.is_equation]
    position = equations.index(posed)
    before = takewhile(is_a_value, equations[position + 1 :])
    found = [*filter(is_a_value, equations[:position]), *before]
    known = notation.names(Tuple(posed.condition, *(fact.condition for fact in found)))
    variables = written.free_names(solution.lhs)
    return found if notation.names(solution.rhs) <= known | variables else []


def put_into(facts: list[Fact], solution: Statement) -> tuple[Basic, Basic]:
    """The sides of all these equations, with the solution in them.

    With a free factor on each of the others, one equation says what all of them do.
    """
    (lhs, rhs), *others = (_in_equation(fact, solution) for fact in facts)
    for number, (left, right) in enumerate([*others, *_named_starts(solution)], start=1):
        factor = written.real(f"any_{number}")
        lhs = written.add([lhs, written.multiply([factor, left])])
        rhs = written.add([rhs, written.multiply([factor, right])])
    return lhs, rhs


def _is_a_value_of(unknown: Expr, fact: Fact) -> bool:
    """As y(0), y′(0), ẏ(0) and y(L)."""
    name, left = written.key_of(unknown), fact.left
    names = {DERIVED.sub(r"\1\3", each) for each in notation.names(left)}
    is_at_a_point = isinstance(left, AppliedUndef | Indexed | Subs) and not fact.parameters
    is_at_a_point &= written.free_names(left).isdisjoint(written.free_names(unknown))
    return is_at_a_point and name in names and name not in notation.names(fact.right)


def as_function(posed: Fact, solution: Statement, step: ManuscriptStep) -> Statement:
    """With y(t) on the left, where the solution is given as y."""
    head, names = solution.lhs, written.free_names(solution.rhs)
    if not isinstance(head, Symbol):
        return solution
    said = step.having(Nature.FUNCTION).get(head.name)
    slopes = (part for part in posed.condition.atoms(Derivative) if part.has(head))
    named = sorted({x.name for slope in slopes for x in variables_of(slope)})
    has_dots = any("dot" in _mark(symbol, head.name) for symbol in posed.condition.atoms(Symbol))
    usual = "t" if has_dots else next((x for x in "xtyzrs" if x in names), "x")
    variables = said.details if said else map(written.real, named or [usual])
    return replace(solution, lhs=sympy.Function(head.name, real=True)(*variables))


def _in_equation(fact: Fact, solution: Statement) -> tuple[Basic, Basic]:
    head, body = solution.lhs, solution.rhs
    name, equation = written.key_of(head) or "", fact.condition
    if isinstance(head, Indexed):
        return _in_recurrence(equation.lhs, solution), _in_recurrence(equation.rhs, solution)
    parameters = tuple(place for place in head.args if place.is_Symbol)

    def as_derivative(part: Basic) -> Basic | None:
        if not (mark := _mark(part, name)):
            return None
        variable = written.real("t") if "dot" in mark else parameters[0]
        if variable not in parameters:
            return None
        order = mark.count("prime") or mark.count("d")
        slope = Derivative(body, (variable, order), evaluate=False)
        return written.at(slope, variable, part.args[0]) if len(part.args) == 1 else slope

    equation = written.mapped(equation, as_derivative) if parameters else equation
    for each, places in ((head, parameters), (written.real(name), ())):
        equation = Rule(fact, Standing.FIRM, head=each, body=body, parameters=places)(equation)
    return equation.lhs, equation.rhs


def _mark(term: Basic, name: str) -> str:
    """That of y″ or ẏ, if it is such a derivative of `name`."""
    found = DERIVED.fullmatch(written.key_of(term) or "")
    return found[2] if found and found[1] + (found[3] or "") == name else ""


def _in_recurrence(side: Basic, solution: Statement) -> Basic:
    head = solution.lhs
    counters = sorted(head.indices[0].free_symbols, key=str)
    if len(counters) != 1:
        return side
    shift = written.evaluated(head.indices[0]) - counters[0]

    def solved(part: Basic) -> Basic | None:
        if not isinstance(part, Indexed) or part.base != head.base:
            return None
        index = written.evaluated(part.indices[0]) - shift
        return written.substituted(solution.rhs, {counters[0]: index})

    return written.mapped(side, solved)


def _named_starts(solution: Statement) -> list[tuple[Basic, Basic]]:
    """A solution that names a starting value, as aₙ = 3ⁿa₀ does, must also give that value."""
    head = solution.lhs
    entries = solution.rhs.atoms(Indexed) if isinstance(head, Indexed) else ()
    starts = (e for e in entries if e.base == head.base and e.indices[0].is_Integer)
    return [(_in_recurrence(start, solution), start) for start in sorted(starts, key=str)]
