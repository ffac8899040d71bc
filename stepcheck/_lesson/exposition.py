"""Set a step out in full: its formulas, its hypotheses, and what its symbols range over."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Basic, MatrixSymbol, Symbol

from stepcheck._lesson.records import Domain, Exposition, SetFormula
from stepcheck._model.binding import free_variables, sequences
from stepcheck._model.steps import StepRecord, corrected_statement
from stepcheck._results import Formula
from stepcheck._typeset import boxes_of, formula, hypotheses, laws, written
from stepcheck._typeset.boxes import COMMA, joined
from stepcheck._typeset.layout import layout, spelt_out
from stepcheck._typeset.picture import draw
from stepcheck._typeset.statements import shared_hypotheses

_SIGNS = ("positive", "negative", "nonnegative", "nonpositive", "nonzero")
_INTEGERS = ("prime", "even", "odd")
# In an "integer sequence", the noun is the sequence.
_PLURALS = {"matrix": "matrices"} | {
    noun: f"{noun}s" for noun in ("vector", "operator", "sequence", "integer")
}


def exposition(step: StepRecord) -> Exposition:
    displays = tuple(SetFormula(written(box), draw(box)) for box in boxes_of(step))
    given = stated_given(step, shared_hypotheses(step))
    in_formula = step.erratum is not None and step.erratum.words is None
    corrected = stated_given(step, corrected_statement(step).given) if in_formula else ()
    figures = len(step.figures)
    ranges = domain(kinds(step))
    return Exposition(step.words, displays, given, ranges, figures, corrected, step.latex)


def stated_given(step: StepRecord, given: tuple[Basic, ...]) -> tuple[Formula, ...]:
    """The laws of its random variables, and these of its hypotheses."""
    return laws(*_parts(step)) + hypotheses(given)


def _parts(step: StepRecord) -> list[Basic]:
    defining = (step.definition.head, *step.definition.parts) if step.definition else ()
    stated = (claim.statement for claim in step.stated_claims)
    shown = (replace(each, given=spelt_out(each.given)) for each in stated)
    code = step.code.parts if step.code else ()
    return [*defining, *code, *(part for statement in shown for part in statement.parts)]


def kinds(step: StepRecord) -> dict[Basic, str]:
    """Its free variables, each with what it is: "positive integer"."""
    variables: set[Basic] = set()
    for claim in step.stated_claims:
        variables |= claim.statement.variables
    if step.definition is not None:
        variables |= free_variables(step.definition.head)
    if step.code is not None:
        variables |= step.code.statement.variables
    for part in _parts(step):
        variables |= sequences(part) | part.atoms(MatrixSymbol)
    found = {variable: _kind(variable) for variable in variables}
    # Code gets real numbers where nothing else is declared.
    plain = [v for v in variables if step.code and not v.is_Matrix and not v.is_complex]
    return found | {variable: found[variable].replace("complex", "real") for variable in plain}


def domain(variables: Mapping[Basic, str]) -> Domain:
    groups: dict[str, list[Basic]] = {}
    for variable in sorted(variables, key=str):
        groups.setdefault(variables[variable], []).append(variable)
    return tuple(
        (written(joined(list(map(layout, group)), COMMA)), _numbered(kind, len(group)))
        for kind, group in groups.items()
    )


def _kind(variable: Basic) -> str:
    if isinstance(variable, MatrixSymbol):
        rows, columns = (formula(size).text for size in variable.shape)
        rows, columns = (f"({size})" if " " in size else size for size in (rows, columns))
        return (
            f"vector of length {rows}" if columns == "1" else f"matrix of size {rows} × {columns}"
        )
    if isinstance(variable, Symbol) and not variable.is_commutative:
        return "noncommuting operator"
    entry = variable if isinstance(variable, Symbol) else variable[0]
    words = [
        next((word for word in choices if getattr(entry, f"is_{word}")), "")
        for choices in (_SIGNS, _INTEGERS)
    ]
    noun = next(
        (word for word in ("integer", "rational", "real") if getattr(entry, f"is_{word}")),
        "complex",
    )
    return " ".join(filter(None, [*words, noun, "" if entry is variable else "sequence"]))


def _numbered(kind: str, how_many: int) -> str:
    noun = next((noun for noun in _PLURALS if noun in kind), None)
    if noun is None:
        return f"{'are' if how_many > 1 else 'is'} {kind.replace('tive real', 'tive')}"
    if how_many > 1:
        return f"are {kind.replace(noun, _PLURALS[noun], 1)}"
    return f"is {'an' if kind[0] in 'ieo' else 'a'} {kind}"
