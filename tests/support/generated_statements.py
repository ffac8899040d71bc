"""Seeded statements that are true, or nearly true, for the two witnesses to disagree on.

A family draws a rewrite and grants some of its side conditions. The result may then be put
under a further binder or function, or be given a slip. Nothing there knows what is true.
The subjects other than scalars are written as `generated_rows`, whose truth is often known.
"""

from dataclasses import dataclass
from itertools import islice

import generated_algebra as algebraic
import generated_averages
import generated_binders as binding
import generated_deltas
import generated_hypotheses
import generated_matrices
import generated_orders
import generated_roots
from generated_rows import resolved
from generated_terms import INTEGERS, REALS, Draft, n
from sympy import (
    Derivative,
    Expr,
    Integral,
    Limit,
    Piecewise,
    Product,
    Rational,
    S,
    Subs,
    Sum,
    Symbol,
)
from twins import stated

from stepcheck import StepcheckError, algebra
from stepcheck._model.statement import Relation, Statement

# With their weights. Integrals and limits are the slowest to evaluate.
FAMILIES = {
    algebraic.powers: 6,
    algebraic.kinks: 5,
    algebraic.counts: 2,
    algebraic.bounds: 3,
    algebraic.monotone: 1,
    algebraic.quoted: 1,
    binding.ranges: 4,
    binding.sums: 4,
    binding.closed_sums: 1,
    binding.bounded: 2,
    binding.integrals: 3,
    binding.limits: 2,
    binding.derivatives: 4,
    binding.quantities: 2,
    binding.recursions: 1,
    binding.inductions: 1,
}
SUBJECTS = {
    "scalars": FAMILIES,
    "averages": generated_averages.FAMILIES,
    "matrices": generated_matrices.FAMILIES,
    "operators": generated_matrices.OPERATORS,
    "roots": generated_roots.FAMILIES,
    "orders": generated_orders.FAMILIES,
    "deltas": generated_deltas.FAMILIES,
    "equations": generated_hypotheses.EQUATIONS,
    "data": generated_hypotheses.DATA,
    "dynamics": generated_hypotheses.DYNAMICS,
}
MOST_DRAFTS = 100
# SymPy's refusals to build a formula, such as I > 0 or Mod(x, 0).
UNBUILDABLE = (TypeError, ValueError, ZeroDivisionError, NotImplementedError, StepcheckError)


@dataclass(frozen=True)
class Generated:
    family: str
    statement: Statement
    by: tuple
    definitions: dict
    lemmas: dict
    row: str = ""  # its text, if `twins.stated` can read it
    truth: bool | None = None  # if it is known by construction

    def __str__(self):
        if self.row:
            return self.row
        statement = self.statement
        parts = (*statement.parts, *(part for d in self.definitions.values() for part in d.parts))
        atoms = {s for part in parts for s in part.atoms(Symbol)}
        # SymPy keeps the side of a limit as a symbol.
        symbols = sorted((s for s in atoms if s.name.isidentifier()), key=str)
        rows = {
            "given": statement.given,
            "as": statement.tending or (),
            "only": ["wherever defined"] * statement.wherever_defined,
            "by": self.by,
            "where": [f"{d.head} = {d.body} given {d.given}" for d in self.definitions.values()],
            "lemma": [f"{s.lhs} == {s.rhs} given {s.given}" for (s,) in self.lemmas.values()],
            "symbols": [" ".join([s.name, *_declared(s)]) for s in symbols],
        }
        lines = [f"{name}: {', '.join(map(str, row))}" for name, row in rows.items() if row]
        return "\n  ".join([f"{statement.lhs} {statement.relation} {statement.rhs}", *lines])


def _declared(symbol):
    signs = (
        s for s in ("positive", "negative", "nonnegative", "nonzero") if getattr(symbol, f"is_{s}")
    )
    kind = "integer" if symbol.is_integer else "real" if symbol.is_real else "complex"
    return [*islice(signs, 1), kind]


def generate(seed, number, subject="scalars"):
    """Statement `number` of `seed`. It does not depend on the ones before it."""
    families = SUBJECTS[subject]
    for attempt in range(MOST_DRAFTS):
        draft = Draft(f"{seed}/{number}/{attempt}")
        (family,) = draft.random.choices([*families], [*families.values()])
        try:
            if subject != "scalars":
                row, truth = resolved(draft, family(draft))
                return Generated(family.__name__, stated(row), (), {}, {}, row, truth)
            statement = _statement(draft, *family(draft))
        except UNBUILDABLE:
            continue
        if statement is not None:
            by = tuple(draft.by) or ((algebra(),) if draft.chance(0.5) else ())
            return Generated(family.__name__, statement, by, draft.definitions, draft.lemmas)
    raise AssertionError(f"no draft of statement {number} of seed {seed} could be built")


def _statement(draft, left, relation, right, tending=None):
    """None if SymPy has left nothing to check."""
    if draft.chance(0.12):
        right = _slipped(draft, right)
    for probability in (0.25, 0.05):
        if tending is None and draft.chance(probability):
            left, right = map(_surrounding(draft, left), (left, right))
    if not (isinstance(left, Expr) and isinstance(right, Expr)):
        return None
    is_void = any(side.has(S.NaN, S.ComplexInfinity) for side in (left, right))
    # Two Subs can compare equal and differ, so the printed forms have the last word.
    if is_void or (left == right and str(left) == str(right)):
        return None
    given = tuple(dict.fromkeys(draft.given))
    lenient = draft.chance(0.1)
    return Statement(
        left, Relation(relation), right, given, tending=tending, wherever_defined=lenient
    )


def _slipped(draft, term):
    variable = draft.pick(*sorted(term.free_symbols & {*REALS, *INTEGERS}, key=str) or [n])
    return draft.pick(
        lambda: -term,
        lambda: abs(term),
        lambda: term + Rational(1, 10**9),
        lambda: term.subs(variable, variable + 1),
        lambda: term.subs(variable, -variable),
        lambda: Piecewise((term, abs(variable) > 0), (term + 1, True)),
    )()


def _surrounding(draft, term):
    """What is done to both sides. It binds a variable that the hypotheses may speak of."""
    variable = draft.pick(*sorted(term.free_symbols & {*REALS, *INTEGERS}, key=str) or [n])
    value, low = draft.integer() if variable.is_integer else draft.real(), draft.pick(0, 1, 1, -1)
    shape, top = draft.function(REALS[0]), draft.pick(2, n, variable)
    anywhere = (
        lambda side: Subs(side, variable, value),
        lambda side: shape.xreplace({REALS[0]: side}),
        lambda side: Piecewise((side, variable > low), (0, True)),
        lambda side: side * value,
    )
    if variable.is_integer:
        loop = draft.pick(Sum, Sum, Product)
        return draft.pick(*anywhere, *[lambda side: loop(side, (variable, low, top))] * 4)
    return draft.pick(
        *anywhere,
        lambda side: Derivative(side, variable),
        lambda side: Integral(side, (variable, low, 2)),
        lambda side: Limit(side, variable, low),
    )
