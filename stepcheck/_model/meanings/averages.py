"""`Expectation` and its kin, as one `Average` for each random variable."""

from collections.abc import Callable
from typing import Any

from sympy import And, Basic, Eq, Expr, I, IndexedBase, Mul, Pow, S, Tuple
from sympy.logic.boolalg import Boolean

from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import OPERATIONS, variables_of
from stepcheck._model.inert import is_random_symbol, parts_of, replaced
from stepcheck._model.meanings.distributions import (
    ANY_LAW,
    OUTCOME,
    Law,
    joint_normals,
    law_of,
    renewed,
)
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.nodes import ARBITRARY, Average, Draw, provided
from stepcheck._model.terms import Every

Admit = Callable[[Basic], Basic]


def is_average(term: Basic) -> bool:
    return str(type(term).__module__).startswith("sympy.stats.symbolic_")


def is_mean(term: Basic) -> bool:
    return is_average(term) and type(term).__name__ == "Expectation"


def randoms(term: Basic) -> list[Any]:
    """The random variables that stand in `term` outside any average."""
    if is_random_symbol(term):
        return [term]
    parts = () if is_average(term) else parts_of(term)
    return list(dict.fromkeys(found for part in parts for found in randoms(part)))


def average(term: Basic, parts: list[Basic], admit: Admit) -> Expr:
    """The meaning of `term`, whose `parts` have been admitted."""
    _refuse_ambiguous(term)
    components, pivots = joint_normals(Tuple(*parts))

    def mean(body: Expr, condition: Boolean = S.true) -> Expr:
        return admit(provided(_conditional(body, condition), *pivots))

    match type(term).__name__, [replaced(part, components) for part in parts]:
        case "Expectation", [body, *given]:
            return mean(body, *given)
        case "Probability", [event, *given]:
            return mean(_where(S.One, event), *given)
        case "Variance", [body, *given]:
            return mean((body - mean(body, *given)) ** 2, *given)
        case "Covariance", [first, second, *given]:
            return mean((first - mean(first, *given)) * (second - mean(second, *given)), *given)
        case "Moment", [body, order, centre, *given]:
            return mean((body - centre) ** order, *given)
        case "CentralMoment", [body, order, *given]:
            return mean((body - mean(body, *given)) ** order, *given)
    raise Unsupported("an average of a matrix cannot be checked", "state it for one entry")


def _refuse_ambiguous(term: Basic) -> None:
    for operation in term.atoms(*OPERATIONS):
        for variable in randoms(operation):
            for moved in free_variables(variable).intersection(variables_of(operation)):
                raise Unsupported(
                    f"{moved} varies inside an average, and the law of {variable} depends on it",
                    "write the variable through one with a fixed law, such as mu + sigma*Z[i]",
                )
    if type(term).__name__ in ("Variance", "Covariance") and term.has(I):
        raise Unsupported(
            "conventions differ on the variance of a complex variable",
            "write it with Expectation and conjugate",
        )


def surely(condition: Boolean) -> Boolean:
    """A hypothesis on variables without a distribution holds at every outcome."""
    found = randoms(condition)
    if not found:
        return condition
    if any(map(has_law, found)):
        raise Meaningless(
            f"the hypothesis {condition} is about a variable that has a distribution",
            "make it the condition of the average, as in Expectation(X, X > 0)",
        )
    return Every(OUTCOME, _with_values(condition, found, ANY_LAW, single=True))


def _where(body: Expr, event: Basic) -> Expr:
    if not isinstance(event, Boolean) or isinstance(event, Expr):
        raise Unsupported(
            f"{event} is no event, and an average cannot be a random variable",
            "condition on an event, such as Eq(Y, y)",
        )
    return inert.Piecewise((body, event), (0, True))


def _conditional(body: Expr, condition: Boolean) -> Expr:
    events = []
    for event in And.make_args(condition) if condition is not S.true else ():
        continuous = [v for v in randoms(event) if has_law(v) and not law_of(v).variable.is_integer]
        if not (isinstance(event, Eq) and continuous):
            events.append(event)
            continue
        # The event has no probability, but the variable is independent of the rest.
        variable, value = event.args if event.lhs in continuous else event.args[::-1]
        tied = [v for v in randoms(Tuple(body, condition)) if randoms(v.pspace)]
        if variable not in continuous or randoms(value) or tied or condition is not event:
            raise Unsupported(
                f"the condition {event} has probability zero",
                "write the average as a quotient of integrals over the joint density",
            )
        law = law_of(variable)
        inside = [low < high for low, high in ((law.low, value), (value, law.high))]
        values = {copy: copy for copy in body.atoms(Draw)} | {variable: value}
        return provided(_mean(replaced(body, values)), *inside, *law.conditions)
    if not events:
        return _mean(body)
    chance = _mean(_where(S.One, condition))
    return Mul(_mean(_where(body, condition)), Pow(chance, -1, evaluate=False), evaluate=False)


def has_law(variable: Any) -> bool:
    return type(variable.pspace).__name__ != "PSpace"


def _mean(body: Expr) -> Expr:
    """A variable is averaged before those that its distribution depends on."""
    conditions: list[Basic] = []
    while found := randoms(body):
        if len({variable.symbol.name for variable in found}) < len(found):
            raise Meaningless("two different random variables have one name", "rename one")
        parameters = _parameters(found)
        first = min(
            (v for v in found if v not in parameters), key=lambda v: (not has_law(v), str(v))
        )
        law, group = (
            (law_of(first), [first])
            if has_law(first)
            else (ANY_LAW, [v for v in found if not has_law(v)])
        )
        # A variable is independent of its own copies.
        for single in (False, True):
            law = renewed(law)
            inner = _with_values(body, group, law, single)
            if inner is not body:
                whole = Average(Tuple(inner, law.weight), [law.variable], law.low, law.high)
                body = provided(whole, *filter(randoms, law.conditions))
        conditions += [condition for condition in law.conditions if not randoms(condition)]
    return provided(body, *dict.fromkeys(conditions))


def _parameters(variables: list[Any]) -> list[Any]:
    direct = [inner for variable in variables for inner in randoms(variable.pspace)]
    return direct and direct + _parameters(direct)


def _with_values(body: Basic, group: list[Any], law: Law, single: bool) -> Basic:
    """With the law's variable in place of these random ones, or else of their copies."""

    def value(variable: Any, place: Expr) -> Expr:
        if law.weight is ARBITRARY:
            facts = {"real": True} | variable.symbol.assumptions0
            return IndexedBase(variable.symbol.name, **facts)[place]
        return replaced(law.value, {law.variable: place})

    if single:
        return replaced(body, {variable: value(variable, law.variable) for variable in group})
    copies = [draw for draw in body.atoms(Draw) if draw.args[0] in group]
    return replaced(body, {d: value(d.args[0], Draw(law.variable, *d.args[1:])) for d in copies})
