"""The verdict on a formal claim, from those on the ordinary equations that it rests on."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Dummy, Expr, Order, Symbol, Tuple

from stepcheck._evaluate.observe.observation import Observation
from stepcheck._judge.context import Context
from stepcheck._judge.formal.comparison import STAND_IN, equations, from_premises
from stepcheck._judge.formal.dependence import free_in, is_random
from stepcheck._judge.formal.unfolding import Unfolder
from stepcheck._model.chain import Claim
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.moves import Use, algebra
from stepcheck._model.nodes import Extremum, FormalIntegral
from stepcheck._model.quantity import with_definitions
from stepcheck._model.statement import Statement
from stepcheck._results import Evidence, ProofLine, Result, Status, weakest
from stepcheck._typeset import drawing, formula, latex

METHOD = "formal comparison"
ALIKE = "with the quoted steps and the definitions put in, the sides are the same"
Hear = Callable[[Claim, Context], tuple[Result, Observation]]


def hear_formal(blank: Result, claim: Claim, context: Context, hear: Hear) -> Result:
    statement = from_premises(claim)
    names = [move.step_id for move in claim.by if isinstance(move, Use)]
    lemmas = {name: context.lemmas[name] for name in names}
    sides = Tuple(statement.lhs, statement.rhs)
    unfold = Unfolder(
        context.definitions, lemmas, frozenset(sides.atoms(Symbol)), _integrated(sides)
    )
    try:
        _refuse_unchecked(claim, sides)
        left = list(equations(statement, unfold))
    except Unsupported as refusal:
        return replace(blank, reason=refusal.reason, hint=refusal.remedy)
    by = tuple(m for m in claim.by if not (isinstance(m, Use) and m.step_id in unfold.used))
    by = by or (algebra(),) * bool(claim.by)  # a hint demands a proof
    results = []
    for equation in left:
        result, seen = hear(Claim(equation, claim.location, by), context)
        if result and result.evidence is not Evidence.PROVED and not seen.complete:
            # Under an integral, a single point may carry a δ.
            gap = next(iter(result.notes), "it was not evaluated everywhere")
            result = replace(result, status=Status.UNDECIDED, reason=gap)
        if result.status is not Status.PASS:
            return _objection(blank, result, _key(equation))
        shown = formula(equation), latex(equation), drawing(equation)
        line = ProofLine(0, f"it is enough{_key(equation)} that", *shown)
        results.append(replace(result, proof=(line, *result.proof) * context.settings.detail))
    alike = (ProofLine(0, ALIKE),) * context.settings.detail
    digits = [result.digits for result in results if result.digits is not None]
    methods = (part for result in results for part in result.method.split(", ") if part)
    return replace(
        blank,
        status=Status.PASS,
        evidence=weakest(Evidence.PROVED, *(each.evidence for each in results if each.evidence)),
        method=", ".join(dict.fromkeys([METHOD, *methods])),
        points=sum(result.points for result in results),
        digits=min(digits, default=None),
        proof=tuple(line for result in results for line in result.proof) or alike,
    )


def _integrated(sides: Tuple) -> frozenset[Expr]:
    integrals = with_definitions(sides).atoms(FormalIntegral)
    return frozenset(x for integral in integrals for x in integral.variables)


def _refuse_unchecked(claim: Claim, sides: Tuple) -> None:
    if claim.counterpart is not None:
        raise Unsupported("a formal side has no value to hold against a counterpart", "remove it")
    varied = {x for each in sides.atoms(Extremum) for x in each.variables if x.is_Symbol}
    for x in sorted(varied & free_in(sides), key=str):
        raise Unsupported(f"{x} also stands outside its extremum", "rename one")
    if sides.has(Order):
        raise Unsupported("O(·) need not hold uniformly in a formal step", "state it on its own")
    if all(map(is_random, sides)):  # SymPy may have dropped two different averages
        raise Unsupported(
            "a random variable stands outside an average",
            "put it under Expectation; define a random quantity before it is averaged",
        )


def _key(equation: Statement) -> str:
    dummies = Tuple(*equation.parts).atoms(Dummy)
    stands_in = any(each.name.startswith(STAND_IN) for each in dummies)
    return ", with an X for each integral or its logarithm," * stands_in


def _objection(blank: Result, result: Result, key: str) -> Result:
    """Two different integrands may have one integral, so that is no failure."""
    if result.status is not Status.FAIL:
        return replace(
            blank, reason=f"it needs{key} {result.statement}, and {result.reason}", hint=result.hint
        )
    return replace(
        blank,
        reason=f"it needs{key} {result.statement}, which is false",
        hint="formal sides are compared part by part, so change one thing at a time",
        counterexample=result.counterexample,
    )
