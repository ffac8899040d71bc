"""Make one link into a claim: its statement, its domain, and all that may excuse it."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

import sympy
from sympy import Basic, Expr, Indexed, Rational, S, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._state.chain import Claim, rounded
from stepcheck._state.latex import vocabulary as v
from stepcheck._state.latex import written
from stepcheck._state.latex.conditions import Conditions
from stepcheck._state.latex.knowledge import Definition, Knowledge
from stepcheck._state.latex.limits import Unreadable
from stepcheck._state.latex.sides import Side
from stepcheck._state.latex.syntax import runs_in
from stepcheck._state.latex.usage import full_name
from stepcheck._state.reading import Reading, Rival, Sign
from stepcheck._state.statement import Relation, Statement
from stepcheck._state.steps import Kind
from stepcheck._state.terms import Every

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
_MOST_ROUNDED = 12  # decimals in one link whose rounding is traced


@dataclass
class Link:
    left: Side
    relation: str
    right: Side
    beside: Conditions = field(default_factory=Conditions)  # printed next to it
    doubts: list[str] = field(default_factory=list)


def as_claim(blank: Reading, link: Link, knowledge: Knowledge) -> Reading:
    """`blank` with the link as its claim. Raises Unreadable."""
    sides = (link.left, link.right)
    statement = _statement(link, link.left.value, link.right.value)
    both = sympy.Tuple(statement.lhs, statement.rhs)
    definitions = _definitions(both, knowledge)
    bodies = [definition.known.body for definition in definitions]
    names = written.mentioned(both).union(*map(written.mentioned, bodies))
    declared = knowledge.declared | link.beside.names
    given = _hypotheses(link, names, knowledge)
    # A sum has terms, unless the author has said otherwise.
    ranges = [
        *(r for side in sides for r in side.notes.ranges),
        *(r for d in definitions for r in d.ranges),
    ]
    given += [r for r in dict.fromkeys(ranges) if written.free_names(r) <= names - declared]
    counted = set().union(*(s.notes.integers for s in sides), *(d.integers for d in definitions))
    typed = _Types(link, knowledge, counted, sympy.Tuple(both, *bodies))

    def finished(bare: Statement) -> Statement:
        return written.restated(replace(bare, given=tuple(given)), typed)

    signs = (Sign.EVALUATES,) if both.has(*written.OPERATIONS) else ()
    known = [knowledge.as_known(definition) for definition in definitions]
    inferred = sorted(
        counted & written.free_names(both) - knowledge.integers - link.beside.kinds.keys()
    )
    return replace(
        blank,
        _kind=Kind.CLAIM,
        _words="",
        _stated=_with_decimals(statement, link),
        _claims=(Claim(finished(statement), blank._location),),
        _notes=(f"taken to be integers: {', '.join(inferred)}",) if inferred else (),
        _signs=blank._signs + signs,
        _doubts=tuple(dict.fromkeys([*link.doubts, *_doubts(link, statement)])),
        _guarded=blank._guarded or any(side.notes.guarded for side in sides),
        _known=tuple(
            replace(k, parameters=tuple(map(typed, k.parameters)), body=typed(k.body))
            for k in known
        ),
        _rivals=tuple(
            replace(r, statement=finished(r.statement)) for r in _rivals(link, statement)
        ),
        _remarks=tuple(
            replace(r, condition=typed(r.condition)) for r in knowledge.remarks_on(names)
        ),
        _declared=tuple(sorted((declared & names) | typed.bounded)),
    )


def _statement(link: Link, lhs: Expr, rhs: Expr) -> Statement:
    relation = _RELATIONS.get(link.relation)
    if relation is None:
        raise Unreadable(f"the relation {link.relation} is not checked")
    lhs, rhs = _differentiated(lhs, rhs) if relation is Relation.EQUAL else (lhs, rhs)
    both = sympy.Tuple(lhs, rhs)
    if any(len(part.limits[0]) == 1 for part in both.atoms(sympy.Integral)):
        raise Unreadable("the limits of an integral are left to the text", "give both limits")
    if relation not in (Relation.EQUAL, Relation.CLOSE):
        if {lhs, rhs} & {S.Infinity, S.NegativeInfinity}:
            raise Unreadable("that a side is finite is not checked")
        if both.has(S.ImaginaryUnit) and not both.has(sympy.Abs, sympy.re, sympy.im):
            raise Unreadable("i is taken for the imaginary unit", "add % stepcheck: assume i real")
        return Statement(lhs, relation, rhs, wherever_defined=True)
    number, other = (link.right, lhs) if link.right.decimal else (link.left, rhs)
    rounds = "." in number.decimal or (number.decimal and relation is Relation.CLOSE)
    if rounds:
        value, tolerance = rounded(number.decimal)
        tolerance *= 2 if number.trails_off else 1
        if relation is Relation.CLOSE or not written.free_names(other):
            return Statement(
                other, Relation.CLOSE, value, (), tolerance, number.decimal, wherever_defined=True
            )
    if relation is Relation.CLOSE:
        raise Unreadable("an approximation is checked only against a rounded decimal")
    return Statement(lhs, relation, rhs, wherever_defined=True)


def _with_decimals(statement: Statement, link: Link) -> Statement | None:
    shown = {side.value: side.shown for side in (link.left, link.right) if side.notes.digits}
    if not shown:
        return None
    rhs = statement.rhs if statement.decimal else shown.get(statement.rhs, statement.rhs)
    return replace(statement, lhs=shown.get(statement.lhs, statement.lhs), rhs=rhs)


def _differentiated(lhs: Expr, rhs: Expr) -> tuple[Expr, Expr]:
    """∫ f dx = F + C says that f is the derivative of F."""
    if not isinstance(lhs, sympy.Integral) or len(lhs.limits[0]) > 1:
        return lhs, rhs
    variable = lhs.variables[0]
    if variable.name not in written.free_names(rhs):
        return lhs, rhs
    if rhs.is_Add and str(rhs.args[-1]) in set(_INTEGRATION_CONSTANTS) - written.free_names(lhs):
        rhs = written.add(rhs.args[:-1])
    return lhs.function, sympy.Derivative(rhs, variable, evaluate=False)


def _definitions(both: Basic, knowledge: Knowledge) -> list[Definition]:
    """In ∂/∂β log Z, β is a variable, whatever it was defined to be."""
    names, held = written.mentioned(both), written.operated_on(both)
    reached = knowledge.behind(names, held)
    held = held.union(*(written.operated_on(definition.known.body) for definition in reached))
    return knowledge.behind(names, held)


def _hypotheses(link: Link, names: frozenset[str], knowledge: Knowledge) -> list[Boolean]:
    # A condition on x_i is one on the sequence x.
    entries = {f"{n[:-2]}_{index}" for n in names if n.endswith("[]") for index in v.INDEX_LETTERS}
    beside = [r for r in link.beside.relations if written.free_names(r) & (names | entries)]
    concerned = names.union(entries, *map(written.free_names, beside))
    return list(dict.fromkeys([*knowledge.hypotheses_on(concerned), *beside]))


class _Types:
    """Gives the symbols of one link their kinds, and its sequences their entries."""

    def __init__(self, link: Link, knowledge: Knowledge, counted: set[str], whole: Basic) -> None:
        kinds = link.beside.kinds
        continuous = sympy.Tuple(*whole.atoms(sympy.Derivative, sympy.Integral))
        varying = written.operated_on(continuous) - counted
        beside = {name for name, kind in kinds.items() if kind == "integer"}
        self._integers = (counted | beside, knowledge.integers)
        self._complex = (
            {name for name, kind in kinds.items() if kind == "complex"},
            knowledge.complex,
        )
        self._varying = varying
        self._sequences = {entry.base.name: entry.base for entry in whole.atoms(Indexed)}
        self.bounded: set[str] = set()  # the sequences on which there is a hypothesis

    def __call__(self, term: Basic) -> Basic:
        indices: set[Symbol] = set()

        def change(part: Basic) -> Basic | None:
            if not isinstance(part, Symbol):
                return None
            base, _, below = part.name.partition("_")
            if (
                isinstance(term, sympy.core.relational.Relational)
                and base in self._sequences
                and (below in v.INDEX_LETTERS or below.isdecimal())
            ):
                index = sympy.Integer(below) if below.isdecimal() else Symbol(below, integer=True)
                indices.update(index.free_symbols)
                self.bounded.add(f"{base}[]")
                return self._sequences[base][index]
            if part.name not in self._varying and any(part.name in g for g in self._integers):
                return Symbol(part.name, integer=True)
            if any(part.name in group for group in self._complex):
                return Symbol(part.name, complex=True)
            return None

        typed = written.mapped(term, change)
        for index in sorted(indices, key=str):
            typed = Every(index, typed)
        return typed


def _doubts(link: Link, statement: Statement) -> list[str]:
    """Why the link, if false as it was read, may still be what its author meant."""
    sides, both = (link.left, link.right), sympy.Tuple(statement.lhs, statement.rhs)
    doubts = [doubt for side in sides for doubt in side.notes.doubts]
    names = written.mentioned(both)
    if link.relation == v.ANNOTATED:
        doubts.append("its sign is not a plain equality")
    if all(side.decimal for side in sides) and statement.relation is not Relation.CLOSE:
        doubts.append("it compares two bare numbers, as a contradiction does")
    if link.relation == r"\approx" and "." not in statement.decimal:
        doubts.append("a whole number does not show how far it was rounded")
    if (
        link.left.texts in (["e"], ["i"], [r"\pi"])
        and link.relation != r"\approx"
        and not statement.rhs.has(*written.OPERATIONS, sympy.Function)
    ):
        doubts.append(f"{link.left.source} may name something else here")
    if written.free_names(both) and any(_has_bare_e(side) for side in sides):
        doubts.append("e may be a variable")
    conjugates = any(f"{name}bar" in names or f"{name}^*" in names for name in names)
    if conjugates and both.has(sympy.Abs, sympy.re, sympy.im, S.ImaginaryUnit):
        doubts.append("a bar or a star may mean the complex conjugate")
    if any(_may_not_commute(side) for side in sides):
        doubts.append("its factors may not commute")
    return doubts


def _has_bare_e(side: Side) -> bool:
    """As the electron's charge: e or e² among other letters, and no exponential."""
    for run in runs_in(side.run):
        for item in run:
            if (
                item.kind == "NAME"
                and full_name(item) == "e"
                and len(run) > 1
                and (item.power is None or [part.text for part in item.power] in (["2"], ["4"]))
            ):
                return True
    return False


def _may_not_commute(side: Side) -> bool:
    """Nobody writes a b a for numbers, or (12)(23)."""
    if re.fullmatch(r"(\(\d+\)){2,}", "".join(side.texts)):
        return True
    for run in runs_in(side.run):
        word: list[str] = []
        for item in run:
            word = [*word, full_name(item)] if item.kind == "NAME" else []
            if (
                word
                and word[-1] in word[:-2]
                and word[-1] not in ("e", "d")
                and "d" not in word
                and (item.power is None or [part.text for part in item.power] == ["-", "1"])
            ):
                return True
    return False


def _rivals(link: Link, statement: Statement) -> list[Rival]:
    left, right = link.left, link.right
    rivals = []
    for convention in {**left.rivals, **right.rivals}:
        values = (side.rivals.get(convention, side.value) for side in (left, right))
        try:
            rivals.append(Rival(_statement(link, *values), *convention.value))
        except Unreadable:
            continue
    if statement.tolerance is not None:
        cut = statement.rhs + (-1 if Decimal(statement.decimal) < 0 else 1) * statement.tolerance
        how = "the decimal is cut off and not rounded"
        rivals.append(
            Rival(replace(statement, rhs=cut, decimal=""), how, r"round it, or add \dots")
        )
    if statement.relation in (Relation.EQUAL, Relation.CLOSE):
        errors = _rounding_errors(statement, {**left.notes.decimals, **right.notes.decimals})
        if errors:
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
