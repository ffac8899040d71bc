"""The difference or ratio of two sides that should be equal, where it is short enough to help."""

from dataclasses import dataclass, replace

from sympy import Add, Expr, Mul, Order, expand_mul

from stepcheck._diagnose.repairs.screening import Screening
from stepcheck._diagnose.typos.trees import UNBUILDABLE, size
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._model.admission import admit
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import Average, Gradient, Provided, VectorIntegral
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import readable
from stepcheck._prove.core import hypotheses
from stepcheck._prove.core.algebra import factors, tidy
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Scope, Work
from stepcheck._prove.core.vocabulary import Stuck
from stepcheck._prove.rules.normal import rewrite
from stepcheck._results import Diagnosis
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula

# In printed symbols. A longer expression says less than the two values beside it.
LONGEST = 16
# The report can do without it, so it gets little time.
ALGEBRA_SECONDS = 0.25

_UNWRITABLE = (Average, Gradient, Provided, VectorIntegral)  # only admission makes these
_HOPELESS = (Stuck, RecursionError, Unsupported, OutOfTime, *UNBUILDABLE)


@dataclass(frozen=True)
class Discrepancy:
    difference: Expr | None = None
    ratio: Expr | None = None

    def shown(self) -> Diagnosis:
        """Whichever is shorter."""
        difference, ratio = self.difference, self.ratio
        if ratio is not None and (difference is None or size(ratio) < size(difference)):
            return Diagnosis(ratio=formula(ratio))
        return Diagnosis(difference=formula(difference))


def by_repair(false: Statement, true: Statement) -> Discrepancy | None:
    """The mended sides are equal, so the repair itself is the difference, in the author's terms."""
    if not _comparable(false) or (false.lhs != true.lhs and false.rhs != true.rhs):
        return None
    before, after = (false.rhs, true.rhs) if false.lhs == true.lhs else (true.lhs, false.lhs)
    try:
        return limited(ALGEBRA_SECONDS, lambda: _compare(after, before, false))
    except _HOPELESS:
        return None


def by_algebra(problem: Problem, screening: Screening) -> Discrepancy | None:
    """As the sides stand, or else with their sums, derivatives and definitions worked out."""
    statement = problem.statement
    if not _comparable(statement):
        return None
    try:
        found = limited(ALGEBRA_SECONDS, lambda: _compare(statement.lhs, statement.rhs, statement))
        found = found or limited(ALGEBRA_SECONDS, lambda: _compare(*_normal(problem), statement))
    except _HOPELESS:
        return None
    if found is None:
        return None
    # It comes from the prover's normal forms, so it is checked numerically before it is shown.
    if found.difference is not None:
        restated = replace(statement, rhs=statement.rhs + found.difference)
    else:
        restated = replace(statement, rhs=statement.rhs * found.ratio)
    claimed = Problem(replace(restated, wherever_defined=True), problem.definitions, at=problem.at)
    return found if screening.quick_check(claimed).finding is Finding.AGREES else None


def could_be_lost(side: Expr, difference: Expr, most_terms: int) -> bool:
    """Whether `difference` could be terms that `side` has lost, and does not just cancel it."""
    terms = Add.make_args(expand_mul(difference) if most_terms > 1 else difference)
    try:
        return len(terms) <= most_terms and tidy(side + difference) != 0
    except Stuck:
        return False


def _comparable(statement: Statement) -> bool:
    sides = statement.lhs, statement.rhs
    numbers = all(side.is_commutative and not side.has(Order) for side in sides)
    return numbers and statement.relation is Relation.EQUAL


def _normal(problem: Problem) -> tuple[Expr, Expr]:
    problem = admit(problem)
    statement = problem.statement
    scope, _ = hypotheses.assume(
        Scope(Work(rewrite, problem.definitions), Facts()), statement.given
    )
    return scope.unchecked.normal(statement.lhs), scope.unchecked.normal(statement.rhs)


def _compare(left: Expr, right: Expr, statement: Statement) -> Discrepancy | None:
    difference = _shortest(left - right, statement)
    if difference == 0:
        return None  # the fault lies elsewhere: in the counterpart, or at a pole
    ratio = None if tidy(left) == 0 or tidy(right) == 0 else _shortest(left / right, statement)
    # Of two numbers, the values say it all.
    if ratio is not None and left.is_Rational and right.is_Rational:
        ratio = None
    return None if difference is None and ratio is None else Discrepancy(difference, ratio)


def _shortest(term: Expr, statement: Statement) -> Expr | None:
    """The shortest form of `term`, if that is shorter than what it would explain."""
    term = tidy(term)
    constant, powers = factors(term)
    forms = (term, Mul(constant, *(base**n for base, n in powers)))
    best = min(map(readable, forms), key=size)
    if best.has(*_UNWRITABLE):
        return None
    sides = size(statement.lhs) + size(statement.rhs)
    return best if size(best) <= min(LONGEST, sides - 2) or best.is_Rational else None
