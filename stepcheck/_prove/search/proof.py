"""Try the ways to a proof in turn, the most trustworthy first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf

from sympy import Indexed, Product, Sum, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._model import moves
from stepcheck._model.admission import admit, admit_statement, admitted
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Every, Point
from stepcheck._prove.core.scope import Lemma, Unshown
from stepcheck._prove.core.vocabulary import Stuck, readable
from stepcheck._prove.rules.lemmas import quoted
from stepcheck._prove.rules.solutions import ONLY_ROOT
from stepcheck._prove.search.attempt import Attempt, TraceLine
from stepcheck._prove.search.closed_forms import sympy_value
from stepcheck._prove.search.strategy import SPLITTING, Proof

MAX_SUSPECTS = 6
SYMPY = "SymPy's closed form"
# SymPy raises these on building a formula that has no value, such as nan > 0 or an entry too far.
UNBUILDABLE = (
    ArithmeticError,
    IndexError,
    TypeError,
    ValueError,
    RecursionError,
    NotImplementedError,
)


def prove(
    problem: Problem, by: Sequence[moves.Move], lemmas: Mapping[str, tuple[Statement, ...]]
) -> Attempt:
    """`lemmas` holds the statements of each step that `by` quotes."""
    try:
        known = tuple(
            lemma
            for move in by
            if isinstance(move, moves.Use)
            for lemma in quoted(
                move.step_id.rpartition(".")[2],
                tuple(
                    admit_statement(s, problem.definitions) for s in lemmas.get(move.step_id, ())
                ),
                {symbol: admitted(value) for symbol, value in move.values},
            )
        )
        problem = admit(replace(problem, statement=problem.statement.plain()))
    except Unsupported as refusal:
        return Attempt(reason=refusal.reason, hint=refusal.remedy)
    failures: list[Attempt] = []
    trusting = None
    for attempt in _attempts(problem, by, known):
        if attempt.proved and not attempt.trusts:
            return attempt
        if attempt.proved:
            trusting = attempt
            break
        failures.append(attempt)
    suspects = islice((point for each in failures for point in each.suspects), MAX_SUSPECTS)
    return replace(trusting or failures[0], suspects=tuple(suspects))


def _attempts(
    problem: Problem, by: Sequence[moves.Move], lemmas: tuple[Lemma, ...]
) -> Iterator[Attempt]:
    statement = problem.statement
    yield _attempt(problem, by, lemmas)
    if problem.definitions and (lemmas or any(isinstance(move, moves.Induction) for move in by)):
        # Rewriting a quantity hides its definition, which the goal may need as well.
        yield _attempt(problem, by, lemmas, rewriting=False)
    # The links of a chain share their hints, and a link may need fewer than it is given.
    structural = SPLITTING | moves.ChangeVariable
    if any(isinstance(move, structural) for move in by):
        yield _attempt(problem, [move for move in by if not isinstance(move, structural)], lemmas)
    if any(isinstance(move, moves.ClosedForm) for move in by):
        yield from _by_sympy(problem, lemmas)
    if not by:
        counters = [v for v in statement.variables if v.is_integer and _counts(statement, v)]
        for variable in sorted(counters, key=str):
            yield _attempt(problem, [moves.Induction(variable)], lemmas)


def _counts(statement: Statement, variable: Symbol) -> bool:
    """Whether `variable` ends a range or runs along a recurrence, as in an induction."""
    sides = (statement.lhs, statement.rhs)
    binders = (binder for side in sides for binder in side.atoms(Sum, Product))
    ends = [limit[-1] for binder in binders for limit in binder.limits]
    if any(isinstance(hypothesis, Every) for hypothesis in statement.given):
        ends += [entry for side in sides for entry in side.atoms(Indexed, AppliedUndef)]
    return any(end.has(variable) for end in ends)


def _by_sympy(problem: Problem, lemmas: tuple[Lemma, ...]) -> Iterator[Attempt]:
    statement = problem.statement
    lhs, rhs = sympy_value(statement.lhs, inf), sympy_value(statement.rhs, inf)
    if lhs is None and rhs is None:
        return
    done = replace(
        statement,
        lhs=statement.lhs if lhs is None else lhs,
        rhs=statement.rhs if rhs is None else rhs,
    )
    attempt = _attempt(admit(replace(problem, statement=done)), [], lemmas)
    yield replace(
        attempt,
        method=SYMPY,
        trusts=(SYMPY, *attempt.trusts),
        trace=(TraceLine(0, f"take {SYMPY}", done), *attempt.trace),
    )


def _attempt(
    problem: Problem, by: Sequence[moves.Move], lemmas: tuple[Lemma, ...], rewriting: bool = True
) -> Attempt:
    proof = Proof(problem.definitions, by, rewriting)
    try:
        proof.prove(problem.statement, lemmas)
    except Stuck as obstacle:
        return _failure(obstacle, proof)
    except UNBUILDABLE as error:
        return _failure(Stuck(f"SymPy cannot build a formula ({type(error).__name__})"), proof)
    methods = [*proof.methods] or ["algebra"]
    if proof.trusts:
        kinds = (
            "a root found by search" if t == ONLY_ROOT else "observed convergence"
            for t in proof.trusts
        )
        methods += dict.fromkeys(kinds)
    return Attempt(True, ", ".join(methods), tuple(proof.trusts), tuple(proof.trace), _lines(proof))


def _lines(proof: Proof) -> Iterator[Statement]:
    """Most are never asked for."""
    for given, claim in proof.claims:
        if claim.is_Relational and claim.rel_op != "!=":
            line = Statement(
                claim.lhs, Relation(claim.rel_op), claim.rhs, given, wherever_defined=True
            )
            yield line.mapped(readable)


def _failure(obstacle: Stuck, proof: Proof) -> Attempt:
    places = [place if shows is None else f"{place} {{}}" for place, shows in obstacle.places]
    about = [*(shows for _, shows in obstacle.places), obstacle.about]
    return Attempt(
        reason=": ".join([*places, obstacle.reason]),
        about=tuple(formula for formula in about if formula is not None),
        hint=obstacle.hint or "quote the steps that it needs in by=, or split it into smaller ones",
        suspects=_points(proof.suspects),
    )


def _points(unshown: Iterable[Unshown]) -> Iterator[Point]:
    """They are looked for only once every attempt has failed."""
    for facts, condition in dict.fromkeys(unshown):
        with suppress(Stuck, *UNBUILDABLE):
            if point := facts.witness(condition, holds=False):
                yield point
