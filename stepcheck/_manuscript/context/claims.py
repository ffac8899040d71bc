"""Make one link into a claim: its statement, and what the text says of its letters."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

import sympy
from sympy import Expr, Rational, S
from sympy.logic.boolalg import Boolean

from stepcheck._manuscript.context.doubts import doubts_about
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.knowledge import Conditions, Knowledge
from stepcheck._manuscript.parse.sides import Side
from stepcheck._manuscript.step import CUSTOM, KINDS, Fact, ManuscriptStep, Nature, Rival, Trait
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.chain import Claim, rounded
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.steps import Kind
from stepcheck._typeset import formula

_RELATIONS = {
    "=": Relation.EQUAL,
    v.ANNOTATED: Relation.EQUAL,
    r"\approx": Relation.CLOSE,
    "<": Relation.LESS,
    ">": Relation.GREATER,
    r"\le": Relation.AT_MOST,
    r"\ge": Relation.AT_LEAST,
}
_INTEGRATION_CONSTANTS = ("C", "c", "K")
_TARGETS = {Nature.SMALL: S.Zero, Nature.LARGE: S.Infinity}
_MOST_ROUNDED = 12  # decimals in one link whose rounding is traced


@dataclass
class Link:
    left: Side
    relation: str
    right: Side
    beside: Conditions = field(default_factory=Conditions)  # printed next to it
    doubts: list[str] = field(default_factory=list)
    subject: tuple[str, ...] = ()  # the variables of the function with which its chain opens


def as_claim(blank: ManuscriptStep, link: Link, knowledge: Knowledge) -> ManuscriptStep:
    """`blank` with the link as its claim. Raises Unreadable."""
    sides = (link.left, link.right)
    if link.relation == r"\to":
        link = _as_limit(link, knowledge)
    statement = _statement(link, link.left.value, link.right.value)
    both = sympy.Tuple(statement.lhs, statement.rhs)
    context = knowledge.facts.bearing_on(both)
    said = [replace(each, source=number) for number, (each, _) in enumerate(context)]
    facts = tuple(each for each in said if isinstance(each, Fact))
    _refuse_the_unread(link, facts)
    slopes = link.left.notes.derivatives | link.right.notes.derivatives
    if len({slope for slope, _ in slopes}) < len(slopes):
        raise Unreadable("a total and a partial derivative of the same thing are not told apart")
    names = written.mentioned(both).union(*(written.mentioned(f.right) for f in facts if f.head))
    given = tuple(_hypotheses(link, names, knowledge))
    names = names.union(*map(written.free_names, given))
    traits = [*(each for each in said if isinstance(each, Trait)), *_declared(link, knowledge)]
    given_before = (*facts, *(blank.previous.facts if blank.previous else ()))
    exact = {fact.right for fact in given_before if not fact.approximate}
    doubts = [*doubts_about(link.left, link.relation, link.right, statement)]
    own = {name.removesuffix("[]") for name in written.mentioned(both)}
    special = (t.name for t in traits if t.nature is Nature.SPECIAL and t.name in own)
    doubts += [f"the text says more of {formula(written.real(name)).text}" for name in special]
    return replace(
        blank,
        kind=Kind.CLAIM,
        words="",
        stated=_as_shown(statement, link),
        claims=(Claim(replace(statement, given=given), blank.location),),
        context=tuple(place for _, place in context),
        facts=facts,
        traits=tuple(t for t in traits if t.source != CUSTOM or t.name in names),
        doubts=tuple(dict.fromkeys([*link.doubts, *doubts])),
        guarded=blank.guarded or any(side.notes.guarded for side in sides),
        rivals=tuple(
            replace(rival, statement=replace(rival.statement, given=given))
            for rival in _rivals(link, statement, exact)
        ),
        declared=tuple(sorted((knowledge.declared | link.beside.names) & names)),
        varying=tuple(sorted(link.left.notes.varying | link.right.notes.varying)),
    )


def _refuse_the_unread(link: Link, facts: tuple[Fact, ...]) -> None:
    """What is not understood must stand somewhere else too, or nothing can be said of it."""
    for side, other in ((link.left, link.right), (link.right, link.left)):
        elsewhere = sympy.Tuple(other.value, *(fact.condition for fact in facts))
        for term, refusal in side.notes.unread.items():
            if not notation.names(term) <= notation.names(elsewhere):
                raise refusal


def _declared(link: Link, knowledge: Knowledge) -> Iterator[Trait]:
    """The kinds that directives, or conditions beside the link, give to names."""
    kinds = dict.fromkeys(sorted(knowledge.integers), "integer")
    kinds |= dict.fromkeys(sorted(knowledge.complex), "complex") | link.beside.kinds
    yield from (Trait(name, KINDS[kind]) for name, kind in kinds.items() if kind in KINDS)
    yield from (Trait(name, Nature.VARIABLE) for name in link.subject)


def _statement(link: Link, lhs: Expr, rhs: Expr) -> Statement:
    if link.relation == r"\propto":
        return written.relating(lhs, Relation.EQUAL, written.multiply([notation.CONSTANT, rhs]))
    relation = _RELATIONS.get(link.relation)
    if relation is None:
        raise Unreadable(f"this relation is not checked: {link.relation}")
    lhs, rhs = _differentiated(lhs, rhs) if relation is Relation.EQUAL else (lhs, rhs)
    both = sympy.Tuple(lhs, rhs)
    if relation not in (Relation.EQUAL, Relation.CLOSE):
        if {lhs, rhs} & {S.Infinity, S.NegativeInfinity}:
            raise Unreadable("that a side is finite is not checked")
        if both.has(S.ImaginaryUnit) and not both.has(sympy.Abs, sympy.re, sympy.im):
            raise Unreadable("i is taken for the imaginary unit", "add % stepcheck: assume i real")
        return written.relating(lhs, relation, rhs)
    if relation is Relation.EQUAL and not (link.left.trails_off or link.right.trails_off):
        return written.relating(lhs, relation, rhs)
    if (rounding := _rounding(link, lhs, rhs)) and not (rhs.is_Integer and notation.names(lhs)):
        return rounding
    if not both.has(notation.REST):
        rhs = written.add([*sympy.Add.make_args(rhs), notation.REST])
    return written.relating(lhs, Relation.EQUAL, rhs)


def _as_limit(link: Link, knowledge: Knowledge) -> Link:
    """(1 + x/n)ⁿ → eˣ, where the text says that n → ∞."""
    body, value = link.left.value, link.right.value
    assert body is not None
    said = (each for each, _ in knowledge.facts.bearing_on(body) if isinstance(each, Trait))
    names = written.free_names(body)
    limits = [t for t in said if t.nature in _TARGETS and t.name in names]
    if len(limits) != 1 or limits[0].name in written.free_names(value) or not body.args:
        raise Unreadable("only the text says in which limit it is meant", r"write \lim")
    variable, target = written.real(limits[0].name), _TARGETS[limits[0].nature]
    is_hidden = any(variable.name in name.partition("_")[2] for name in names)
    if is_hidden or any(map(notation.role_of, body.atoms(sympy.Function))):
        raise Unreadable(f"only the text says how it depends on its variable: {variable}")
    limit = sympy.Limit(body, variable, target, "+" if target is S.Zero else "-")
    doubts = [*link.doubts, "its other letters may vary in the limit"]
    left = replace(link.left, value=limit, rivals={})
    return replace(link, left=left, relation="=", doubts=doubts)


def _rounding(link: Link, lhs: Expr, rhs: Expr) -> Statement | None:
    """That one side rounds to the other, if that is a printed number."""
    number, other = (link.right, lhs) if link.right.decimal else (link.left, rhs)
    if not number.decimal:
        return None
    value, tolerance = rounded(number.decimal)
    if number.trails_off:  # It may have been cut off, or rounded.
        value, tolerance = value + (-1 if value < 0 else 1) * tolerance / 2, tolerance * 3 / 2
    close = written.relating(other, Relation.CLOSE, value)
    return replace(close, tolerance=tolerance, decimal=number.decimal)


def _as_shown(statement: Statement, link: Link) -> Statement | None:
    if link.relation == r"\approx" and not statement.decimal:
        return written.relating(link.left.shown, Relation.CLOSE, link.right.shown)
    if statement.decimal and (link.left.trails_off or link.right.trails_off):
        value, tolerance = rounded(statement.decimal)
        statement = replace(statement, rhs=value, tolerance=2 * tolerance)
    if not (link.left.notes.digits or link.right.notes.digits):
        return None

    def shown(value: Expr, *sides: Side) -> Expr:
        return next((side.shown for side in sides if side.value == value), value)

    rhs = statement.rhs if statement.decimal else shown(statement.rhs, link.right)
    return replace(statement, lhs=shown(statement.lhs, link.left, link.right), rhs=rhs)


def _differentiated(lhs: Expr, rhs: Expr) -> tuple[Expr, Expr]:
    """∫ f dx = F + C says that f is the derivative of F."""
    if not isinstance(lhs, sympy.Integral) or not isinstance(lhs.limits[0][1], Unstated):
        return lhs, rhs
    variable = lhs.variables[0]
    if variable.name not in written.free_names(rhs):
        return lhs, rhs
    if rhs.is_Add and str(rhs.args[-1]) in set(_INTEGRATION_CONSTANTS) - written.free_names(lhs):
        rhs = written.add(rhs.args[:-1])
    return lhs.function, sympy.Derivative(rhs, variable, evaluate=False)


def _hypotheses(link: Link, names: frozenset[str], knowledge: Knowledge) -> list[Boolean]:
    # A condition on x_i is one on the sequence x.
    entries = {f"{n[:-2]}_{index}" for n in names if n.endswith("[]") for index in v.INDEX_LETTERS}
    beside = [r for r in link.beside.relations if written.free_names(r) & (names | entries)]
    concerned = names.union(entries, *map(written.free_names, beside))
    return list(dict.fromkeys([*knowledge.hypotheses_on(concerned), *beside]))


def _rivals(link: Link, statement: Statement, exact: set[Expr]) -> list[Rival]:
    """`exact` has the numbers that the text has given as data."""
    left, right = link.left, link.right
    rivals = []
    for convention in {**left.rivals, **right.rivals}:
        values = (side.rivals.get(convention, side.value) for side in (left, right))
        try:
            rivals.append(Rival(_statement(link, *values), *convention.value))
        except Unreadable:
            continue
    rounding = _rounding(link, statement.lhs, statement.rhs)
    if statement.relation is Relation.EQUAL and rounding and len(rounding.decimal) > 2:
        rivals.append(Rival(rounding, "the decimal is rounded", r"write \approx"))
        statement = rounding
    is_cut_off = left.trails_off or right.trails_off
    if (
        statement.tolerance is not None
        and not is_cut_off
        and len(statement.decimal.strip("-0.")) > 2
    ):
        cut = statement.rhs + (-1 if Decimal(statement.decimal) < 0 else 1) * statement.tolerance
        how = "the decimal is cut off and not rounded"
        rivals.append(
            Rival(replace(statement, rhs=cut, decimal=""), how, r"round it, or add \dots")
        )
    if statement.relation in (Relation.EQUAL, Relation.CLOSE):
        decimals = {**left.notes.decimals, **right.notes.decimals}
        inexact = {value: error for value, error in decimals.items() if value not in exact}
        if errors := _rounding_errors(statement, inexact):
            slack = written.add([*errors, statement.tolerance or S.Zero])
            loose = replace(statement, relation=Relation.CLOSE, tolerance=slack)
            rivals.append(Rival(loose, "its decimals are themselves rounded", "give more digits"))
    return rivals


def _rounding_errors(statement: Statement, decimals: dict[Expr, Expr]) -> list[Expr]:
    """How far each side moves when one of its decimals moves by its rounding error."""
    errors = []
    sides = [statement.lhs] if statement.decimal else [statement.lhs, statement.rhs]
    for value, error in list(decimals.items())[:_MOST_ROUNDED]:
        if error >= Rational(1, 20) and value < 1:
            continue  # 0.5 and 0.1 are meant exactly
        for side in sides:
            moved = written.replaced(side, {value: value + error, -value: -value - error})
            if moved is not side:
                errors.append(
                    written.apply(sympy.Abs, written.add([moved, written.negative(side)]))
                )
    return errors
