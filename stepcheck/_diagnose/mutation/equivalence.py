"""Whether a formula with a typo in it is the same formula after all: a sum from 0 of l·θ, say.

Only a proof shows that. Agreement at the probes does not, since a typo that the probes miss is
the very thing that `mutate` looks for.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

from sympy import Expr, Order, S

from stepcheck._diagnose.typos.trees import factors_of, is_zero
from stepcheck._judge.claim import hear_claim
from stepcheck._judge.context import Context
from stepcheck._model.chain import Claim
from stepcheck._model.moves import Use
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import prove
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.vocabulary import Stuck
from stepcheck._results import Evidence, Location, Result
from stepcheck._time_limit import OutOfTime, limited

_ALGEBRA_SECONDS = 1.0
_ITSELF = "the original"
# Each typo of a claim asks again whether the original is proved.
_PROVED: WeakKeyDictionary[Claim, bool] = WeakKeyDictionary()


def same_definition(original: Definition, edited: Definition, context: Context) -> bool:
    same = Statement(original.body, Relation.EQUAL, edited.body, original.given)
    return _proved(Claim(same, Location("", 0), at=original.at), context)


def same_statement(
    original: Claim, edited: Statement, verdict: Result | None, context: Context, is_general: bool
) -> bool:
    """Whether the edited side has the value of the original, wherever that is claimed.

    `verdict` is that on the edited statement, if it has been judged. The original `is_general`
    if it is stated for all values of its variables, as an equation to work from is not.
    """
    before = original.statement
    if before.lhs.has(Order) or before.rhs.has(Order):
        return False  # such an equation cannot be read backwards, so it equates no two values
    if verdict is not None and verdict.evidence is Evidence.PROVED:
        # Two proofs that end in the same other side show it.
        transitive = before.relation in (Relation.EQUAL, Relation.ASYMPTOTIC)
        if transitive and _proved(original, context):
            return True
    elif verdict is not None and not verdict.points:
        return False
    if before.relation is not Relation.CLOSE and _is_multiple(before, edited):
        return True
    old, new = (before.lhs, edited.lhs) if before.lhs != edited.lhs else (before.rhs, edited.rhs)
    if before.relation is Relation.ASYMPTOTIC:
        same = replace(before, lhs=old, rhs=new)
    else:
        same = Statement(old, Relation.EQUAL, new, before.given)
        same = replace(same, wherever_defined=before.wherever_defined)
    # What showed that the original has a value may be needed again.
    quoted = tuple(move for move in original.by if isinstance(move, Use))
    for by in dict.fromkeys(((), quoted)):
        if _proved(Claim(same, original.location, by, at=original.at), context):
            return True
    equation = is_general and before.relation is Relation.EQUAL
    return equation and _is_instance(original, edited, context)


def _is_instance(original: Claim, edited: Statement, context: Context) -> bool:
    """Where f(n) = c is claimed for all n, f(n + 1) has the value of f(n), measured or not."""
    problem = Problem(edited, context.definitions)
    lemmas = {_ITSELF: (original.statement,)}
    try:
        attempt = limited(_ALGEBRA_SECONDS, lambda: prove(problem, [Use(_ITSELF)], lemmas))
    except OutOfTime:
        return False
    return attempt.proved and not attempt.trusts


def _is_multiple(before: Statement, after: Statement) -> bool:
    """2x > 0 says what x > 0 says."""
    old, new = ([side for side in (s.lhs, s.rhs) if not is_zero(side)] for s in (before, after))
    if len(old) != 1 or len(new) != 1 or is_zero(before.lhs) != is_zero(after.lhs):
        return False

    def ratio() -> Expr:
        (was, rest), (now, other) = _coefficient(*old), _coefficient(*new)
        if rest == other:
            return now / was
        return tidy(new[0] / old[0]) if old[0].is_commutative else S.Zero

    try:
        factor = limited(_ALGEBRA_SECONDS, ratio)
    except (Stuck, OutOfTime):
        return False
    return bool(
        factor.is_Rational and (factor > 0 or before.relation is Relation.EQUAL) and factor != 0
    )


def _coefficient(term: Expr) -> tuple[Expr, list[Expr]]:
    first, *rest = factors = factors_of(term)
    return (first, rest) if first.is_Rational else (S.One, factors)


def _proved(claim: Claim, context: Context) -> bool:
    if claim not in _PROVED:
        quoted = [context.lemmas[move.step_id] for move in claim.by if isinstance(move, Use)]
        parts = [*claim.parts, *(p for lemmas in quoted for lemma in lemmas for p in lemma.parts)]
        fresh = Context(context.settings, reached(parts), context.lemmas)
        _PROVED[claim] = hear_claim(claim, fresh)[0].evidence is Evidence.PROVED
    return _PROVED[claim]
