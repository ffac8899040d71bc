"""A display that gives the solution of a differential equation or a recurrence stated before it."""

import re

import sympy
from sympy import Basic, Expr, Indexed, Symbol, Tuple

from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import Fact, ManuscriptStep, Nature, Standing
from stepcheck._model.statement import Statement


def is_posed_for(fact: Fact, unknown: Expr) -> bool:
    """Whether the equation has a derivative of `unknown`, or two of its entries."""
    name, condition = written.key_of(unknown), fact.condition
    if name is None or not fact.is_equation:
        return False
    if isinstance(unknown, Indexed):
        entries = {e for e in condition.atoms(Indexed) if e.base == unknown.base}
        return len(entries) > 1 and all(entry.rank == 1 for entry in (*entries, unknown))
    differentiated = (written.mentioned(part.expr) for part in condition.atoms(sympy.Derivative))
    return any(name in names for names in differentiated) or bool(_marked(condition, name))


def starting_values(posed: Fact, solution: Statement, facts: list[Fact]) -> list[Fact]:
    """Such as y(0) = 1. They do not bind a general solution, which has constants of its own."""
    head, name = solution.lhs, written.key_of(solution.lhs) or ""
    variables = written.free_names(head)
    near = (f for f in facts if f.is_equation and f is not posed and f.distance <= posed.distance)
    found = [
        fact
        for fact in near
        if notation.names(fact.left) == {name} and not fact.left.is_Symbol
        if name not in notation.names(fact.right)
    ]
    known = notation.names(Tuple(posed.condition, *(fact.condition for fact in found)))
    return found if notation.names(solution.rhs) <= known | variables else []


def put_into(facts: list[Fact], solution: Statement, step: ManuscriptStep) -> tuple[Basic, Basic]:
    """The sides of all these equations, with the solution in them.

    With a free factor on each of the others, one equation says what all of them do.
    """
    (lhs, rhs), *others = (_in_equation(fact, solution, step) for fact in facts)
    for number, (left, right) in enumerate([*others, *_named_starts(solution)], start=1):
        factor = written.real(f"any_{number}")
        lhs = written.add([lhs, written.multiply([factor, left])])
        rhs = written.add([rhs, written.multiply([factor, right])])
    return lhs, rhs


def _in_equation(fact: Fact, solution: Statement, step: ManuscriptStep) -> tuple[Basic, Basic]:
    head, body = solution.lhs, solution.rhs
    name, equation = written.key_of(head) or "", fact.condition
    if isinstance(head, Indexed):
        return _in_recurrence(equation.lhs, solution), _in_recurrence(equation.rhs, solution)
    said = step.having(Nature.FUNCTION).get(name)
    variables = [x for x in head.args or (said.details if said else ()) if x.is_Symbol]
    for symbol, mark in _marked(equation, name).items():
        variable = variables[0] if variables else written.real("t" if "dot" in mark else "x")
        order = mark.count("prime") or mark.count("d")
        slope = sympy.Derivative(head, (variable, order), evaluate=False)
        equation = written.replaced(equation, {symbol: slope})
    for each in dict.fromkeys([head, written.real(name)]):
        parameters = tuple(place for place in each.args if place.is_Symbol)
        equation = Rule(fact, Standing.FIRM, head=each, body=body, parameters=parameters)(equation)
    return equation.lhs, equation.rhs


def _marked(equation: Basic, name: str) -> dict[Symbol, str]:
    """The symbols such as y″ and ẏ, each with its mark."""
    pattern = re.compile(rf"{re.escape(name)}((?:prime)+|d?dot)")
    matches = ((symbol, pattern.fullmatch(symbol.name)) for symbol in equation.atoms(Symbol))
    return {symbol: found[1] for symbol, found in matches if found}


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
