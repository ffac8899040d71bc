"""A root is an atom that meets its equation. A maximum is a value that no other exceeds."""

from sympy import Derivative, Eq, Expr, Limit, S, Symbol, Tuple

from stepcheck._model.binding import substitute
from stepcheck._model.nodes import Maximum, Root
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import coefficients, factors, tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, close, differentiated, relation
from stepcheck._prove.rules.limits import limit

ONLY_ROOT = "that an equation has exactly one root"


class _Solution(Root):
    def _eval_derivative(self, variable: Symbol) -> Expr:
        (gap,), (unknown,) = self.body, self.variables
        slope = -differentiated(gap, variable, 1) / differentiated(gap, unknown, 1)
        return substitute(slope, {unknown: self})


def root(scope: Scope, term: Root) -> Expr:
    ranges = Tuple(*(Tuple(*map(scope.end, ends)) for ends in term.ranges))
    scope.checked.require_real(*(end for ends in ranges for end in ends))
    inside, names = scope, {}
    for bound, ends in zip(term.variables, ranges, strict=True):
        names[bound], inside = inside.between("real", *ends)
    gaps = Tuple(*(tidy(inside.at(gap, names)) for gap in term.body))
    variables = list(names.values())
    if scope.checking and not (
        len(gaps) == 1 and _crosses_once(scope, inside, *gaps, *variables, *ranges)
    ):
        scope.trust(ONLY_ROOT)
    for j, variable in enumerate(variables):
        # The height tells the unknowns of a system apart.
        closed, variables[j] = close(Root(gaps, variables[:j], ranges, 0) if j else gaps, variable)
        gaps = closed.body if j else closed
    kind = _Solution if len(gaps) == 1 else Root
    atoms = [kind(gaps, variables, ranges, j) for j in range(len(variables))]
    for atom, (low, high) in zip(atoms, ranges, strict=True):
        bounds = [
            relation(a, "<", b)
            for a, b in ((low, atom), (atom, high))
            if not {a, b} & {*INFINITIES}
        ]
        scope.facts.learn(atom, kinds.REAL, *bounds)
    if not any(isinstance(fact, Eq) for fact in scope.facts.learnt(atoms[0])):
        _learn_equations(scope.unchecked, gaps, dict(zip(variables, atoms, strict=True)))
    return atoms[term.position]


def _learn_equations(scope: Scope, gaps: Tuple, atoms: dict[Symbol, Expr]) -> None:
    for atom in atoms.values():  # so that it is its own normal form, and this is not entered again
        scope.remember(atom, atom)
    zeros = [relation(tidy(scope.at(gap, atoms)), "==") for gap in gaps]
    for atom in atoms.values():
        scope.facts.learn(atom, *zeros)


def _crosses_once(scope: Scope, inside: Scope, gap: Expr, variable: Symbol, ends: Tuple) -> bool:
    """Whether it is strictly monotonic, from one sign to the other."""
    slope, _ = inside.attempt(Derivative(gap, variable))
    if isinstance(slope, Stuck) or not (
        inside.is_real(gap) and scope.facts.before(ends[0], ends[1], "<")
    ):
        return False
    direction, trusts = inside.facts.sign(tidy(slope)), len(scope.work.trusts)
    try:
        values = [
            limit(scope, Limit(gap, variable, e, side)) for e, side in zip(ends, "+-", strict=True)
        ]
    except Stuck:
        return False
    signs = [
        (1 if value is S.Infinity else -1) if value in INFINITIES else scope.facts.sign(value)
        for value in values
    ]
    if direction is None or signs != [-direction, direction] or len(scope.work.trusts) > trusts:
        return False
    scope.note("it is monotonic and changes sign, so it has one root", gap, "a monotonic equation")
    return True


def extremum(scope: Scope, term: Maximum) -> Expr:
    scope = scope.checked
    low, high = map(scope.end, term.args[2:])
    if not scope.facts.before(low, high, "<"):
        raise Stuck("the order of the ends of {} is not known", term)
    (bound,), ends = term.variables, [end for end in (low, high) if end not in INFINITIES]
    variable, inside = scope.between("real", low, high)
    body = tidy(inside.at(term.body, {bound: variable}))
    inside.require_real(body)
    values = [scope.tidy(scope.put(term.body, {bound: end})) for end in ends]
    slope, _ = inside.attempt(Derivative(body, variable))
    for factor, power in () if isinstance(slope, Stuck) else factors(slope)[1]:
        line = coefficients(factor, variable, 1)
        if power > 0 and line is not None and scope.facts.nonzero(line[1]):
            place = tidy(-line[0] / line[1])
            if scope.facts.before(low, place, "<=") and scope.facts.before(place, high, "<="):
                values.append(scope.tidy(scope.put(term.body, {bound: place})))
    for value in values:
        gaps = [tidy(term.direction * (value - other)) for other in (body, *values[: len(ends)])]
        claims = (relation(gap, ">=") for gap in gaps)
        facts = inside.facts
        if scope.is_real(value) and all(
            facts.entails(c) or facts.entails_with_effort(c) for c in claims
        ):
            shown = Statement(term, Relation.EQUAL, value)
            scope.note("no other value goes beyond this one", shown, "a stationary point")
            return value
    raise Stuck("the prover cannot find {}", term)
