"""A second look at a verdict, for what its author is likely to have meant or to want to know."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Derivative, Eq, Q, Transpose

from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._model.chain import Claim
from stepcheck._model.meanings.predicates import subjects
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Result, Status

Watch = Callable[[Statement], Observation]


def with_symmetry_in_mind(result: Result, statement: Statement, watch: Watch) -> Result:
    """To many, a positive definite matrix is symmetric. To SymPy it need not be."""
    given = statement.given
    known = [*subjects(given, Q.symmetric), *subjects(given, Q.hermitian)]
    loose = [
        matrix
        for matrix in subjects(given, Q.positive_definite)
        if matrix not in known and not any({*h.args} == {matrix, Transpose(matrix)} for h in given)
    ]
    if result.status is not Status.FAIL or not loose:
        return result
    if (
        watch(replace(statement, given=(*given, *map(Q.symmetric, loose)))).finding
        is Finding.REFUTED
    ):
        return result
    return replace(
        result,
        status=Status.UNDECIDED,
        reason=f"it is false for a positive definite {loose[0]} that is not symmetric",
        hint=f"if a symmetric one is meant, add Q.symmetric({loose[0]}) to given=",
    )


def with_solutions_compared(result: Result, claim: Claim, watch: Watch) -> Result:
    """Say whether an equation has fewer solutions than the one that it follows from, or more."""
    statement = claim.statement
    match [relation for premise in claim.premises for relation in premise.relations]:
        case [Eq() as earlier] if (
            earlier in statement.given and statement.relation is Relation.EQUAL
        ):
            others = tuple(each for each in statement.given if each != earlier)
        case _:
            return result
    if result.status not in (Status.PASS, Status.FAIL) or statement.condition.has(Derivative):
        return result
    converse = Statement(earlier.lhs, Relation.EQUAL, earlier.rhs, (statement.condition, *others))
    seen = watch(converse)
    if result.status is Status.FAIL and seen.finding is Finding.AGREES:
        return replace(
            result,
            reason="it loses solutions: the equation that it follows from has others too",
            hint="state the other solutions, or exclude them in given=",
        )
    if result.status is Status.PASS and seen.counterexample and seen.finding is Finding.REFUTED:
        point = ", ".join(f"{symbol} = {value}" for symbol, value in seen.counterexample.point)
        note = f"it gains solutions: it holds at {point}, and the earlier one does not"
        return replace(result, notes=(*result.notes, note))
    return result
