"""Take a limit or a derivative under an integral, by Lebesgue's theorem on dominated convergence.

The exchange is made in the statement, which the prover then takes as any other. That the author's
function dominates, and is integrable, are statements too, and both witnesses are heard on them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sympy import Abs, Add, Basic, Derivative, Dummy, Expr, Integral, Limit, Mul, S, Symbol, exp
from sympy.utilities.iterables import sift

from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._judge.context import Context
from stepcheck._model import inert
from stepcheck._model.admission import admitted
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import BINDERS
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.meanings.written_out import written_out
from stepcheck._model.moves import Dominated, Move, Use
from stepcheck._model.nodes import Provided
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import Attempt, TraceLine, prove
from stepcheck._typeset import formula

METHOD = "dominated convergence"
UNPROVED = "a domination that was only observed"
SEARCH_SHARE = 0.3  # of the time that is left, for each condition

Places = dict[str, Symbol]  # the stand-in for each variable, by name


class _Condition(NamedTuple):
    observable: Statement
    provable: Statement
    places: Places
    is_told: bool = True


def prove_by_domination(problem: Problem, by: Sequence[Move], context: Context) -> Attempt:
    (move, *others) = (each for each in by if isinstance(each, Dominated))
    exchange = _Exchange(move, problem)
    try:
        if others:
            raise Unsupported("it has two dominating functions", "give their sum")
        lhs, rhs = map(exchange.within, (problem.statement.lhs, problem.statement.rhs))
    except Unsupported as refusal:
        return Attempt(reason=refusal.reason, hint=refusal.remedy)
    exchanged = replace(problem.statement, lhs=lhs, rhs=rhs)
    quoted, trusted, trace = [each for each in by if isinstance(each, Use)], False, []
    for condition, provable, places, is_told in exchange.conditions:
        seconds = context.seconds_left * SEARCH_SHARE
        seen = observe(Problem(condition, problem.definitions), context.settings, seconds=seconds)
        proof = prove(
            Problem(provable, problem.definitions), _at(quoted, places, context), context.lemmas
        )
        is_proved = proof.proved and not proof.trusts
        if seen.finding is not Finding.AGREES and not (
            is_proved and seen.finding is Finding.SILENT
        ):
            sample = seen.counterexample
            where = ", ".join(f"{name} = {value}" for name, value in sample.point) if sample else ""
            why = f"is false{' at ' * bool(where)}{where}" if sample else f"is open: {seen.reason}"
            hint = "choose another function for dominated_by=, or a smaller distance for within="
            return Attempt(
                reason=f"the exchange needs {formula(condition)}, which {why}", hint=hint
            )
        trusted |= not is_proved
        trace += [TraceLine(0, "for dominated convergence", condition)] * is_told
    rest = [each for each in by if each is not move]
    attempt = prove(replace(problem, statement=exchanged), rest, context.lemmas)
    if not (attempt.proved and exchange.conditions):
        return attempt
    for before, after in exchange.swaps:
        swap = Statement(before, Relation.EQUAL, after, problem.statement.given)
        trace.append(TraceLine(0, "so it goes under the integral", swap))
    return replace(
        attempt,
        method=", ".join([METHOD, attempt.method, *[UNPROVED] * trusted]),
        trusts=(*attempt.trusts, *[UNPROVED] * trusted),
        trace=(*trace, *attempt.trace),
    )


def _at(quoted: Sequence[Use], places: Places, context: Context) -> list[Use]:
    """A quoted bound is meant at the moving point, and for the variable of the integral."""
    moved = []
    for move in quoted:
        symbols = {s for lemma in context.lemmas[move.step_id] for s in lemma.variables}
        values = tuple((s, places[s.name]) for s in sorted(symbols, key=str) if s.name in places)
        moved.append(move if move.values else replace(move, values=values))
    return moved


@dataclass
class _Exchange:
    move: Dominated
    problem: Problem
    conditions: list[_Condition] = field(default_factory=list)
    swaps: list[tuple[Expr, Expr]] = field(default_factory=list)  # as a reader would write them

    def within(self, term: Basic) -> Basic:
        if isinstance(term, Limit | Derivative):
            body = written_out(term.args[0], self.problem.definitions, admitted, (Integral,))
            if body.has(Integral):
                return (self._limit if isinstance(term, Limit) else self._derivative)(body, term)
        if isinstance(term, BINDERS) or not inert.parts_of(term):
            return term
        parts = [self.within(part) for part in term.args]
        return term if parts == list(term.args) else inert.verbatim(term, parts)

    def _limit(self, body: Expr, term: Limit) -> Expr:
        _, variable, target, side = term.args
        moving = Dummy(f"{variable.name}'", real=True, integer=variable.is_integer or None)
        distance = S.One if self.move.within is None else self.move.within
        if target.is_infinite:
            near = [moving * (1 if target is S.Infinity else -1) > distance]
        else:
            step = {"+": moving - target, "-": target - moving}.get(str(side), Abs(moving - target))
            near = [step > 0, step < distance]
        parts, plain = [], []
        for scale, integral in _terms(body, variable):
            if isinstance(scale, Provided) and scale.args[0] == 0 and integral is None:
                there = substitute(scale, {variable: moving}, inert.verbatim)
                given = (*self.problem.statement.given, *near)
                defined = Statement(there, Relation.EQUAL, S.Zero, given)
                self.conditions.append(_Condition(defined, defined, {}, is_told=False))
                continue
            if integral is None:
                plain.append(scale)
                continue
            x, integrand, ends = self._opened(integral, variable)
            integrand = _times(scale, integrand)
            moved = substitute(integrand, {variable: moving}, inert.verbatim)
            self._require(moved, x, ends, moving, near)
            parts.append(inert.Integral(Limit(integrand, *term.args[1:]), (x, *ends)))
            self.swaps.append(
                (Limit(inert.Integral(integrand, (x, *ends)), *term.args[1:]), parts[-1])
            )
        rest = [Limit(Add(*plain, evaluate=False), *term.args[1:])] if plain else []
        return Add(*rest, *parts, evaluate=False)

    def _derivative(self, body: Expr, term: Derivative) -> Expr:
        """To first order an integral is its value and its slope. The chain rule does the rest."""
        (variable, order), *others = term.variable_count
        if others or order != 1 or not (isinstance(variable, Symbol) and variable.is_real):
            raise Unsupported(
                "a dominating function serves one derivative by a real symbol", "take one at a time"
            )
        moving = Dummy(f"{variable.name}'", real=True)
        usual = Abs(variable) / 2 if variable.is_nonzero else S.One
        distance = usual if self.move.within is None else self.move.within
        near = [moving > variable - distance, moving < variable + distance]

        def linearised(part: Basic) -> Basic:
            if variable not in free_variables(part):
                return part
            if isinstance(part, Integral):
                x, integrand, ends = self._opened(part, variable)
                slope = inert.Subs(Derivative(integrand, variable), [variable], [moving])
                self._require(slope, x, ends, moving, near)
                rate = inert.Integral(Derivative(integrand, variable), (x, *ends))
                whole = inert.Integral(integrand, (x, *ends))
                self.swaps.append((Derivative(whole, variable), rate))
                return Add(part, Mul(moving - variable, rate, evaluate=False), evaluate=False)
            if isinstance(part, BINDERS):
                raise Unsupported("the integral stands inside another operation", "split the step")
            return (
                moving if part == variable else inert.verbatim(part, [*map(linearised, part.args)])
            )

        return inert.Subs(Derivative(linearised(body), moving), [moving], [variable])

    def _opened(self, integral: Integral, variable: Symbol) -> tuple[Symbol, Expr, list[Expr]]:
        (bound, *ends), *others = integral.limits
        if others or len(ends) != 2 or any(variable in free_variables(end) for end in ends):
            raise Unsupported(
                "a dominating function serves a single integral between fixed ends",
                "change the variable so that the ends stand still",
            )
        x = Dummy(bound.name, real=True)
        return x, substitute(integral.function, {bound: x}, inert.verbatim), ends

    def _require(
        self, dominated: Expr, x: Symbol, ends: list[Expr], moving: Symbol, near: list[Basic]
    ) -> None:
        named = {symbol: x for symbol in free_variables(self.move.bound) if symbol.name == x.name}
        bound, given = substitute(self.move.bound, named), self.problem.statement.given
        if not free_variables(bound) <= self.problem.statement.variables | {x}:
            raise Unsupported(
                "the dominating function has a symbol that tends, or that the statement lacks",
                "write it in the integration variable and the parameters",
            )
        low, high = ends
        inside = [x > low, x < high]
        above = Statement(
            Abs(dominated, evaluate=False),
            Relation.AT_MOST,
            bound,
            (*given, *near, *(c for c in inside if c is not S.true)),
        )
        # A Gaussian weight on both sides only hides that they are as a quoted bound has them.
        weight = Mul(*(f for f in Mul.make_args(bound) if isinstance(f, exp) and f.is_positive))
        unweighted = replace(above, lhs=Abs(dominated / weight, evaluate=False), rhs=bound / weight)
        mass = inert.Integral(bound, (x, low, high))
        # To reach a normal form, the prover must show that the integral converges.
        finite = Statement(mass, Relation.LESS, S.Infinity, given)
        self.conditions += [
            _Condition(above, unweighted, {x.name: x, moving.name.removesuffix("'"): moving}),
            _Condition(finite, Statement(mass, Relation.EQUAL, mass, given), {}),
        ]
        distance = S.One if self.move.within is None else self.move.within
        for small, large in ((low, high), (S.Zero, distance)):
            if (small < large) is not S.true:
                ordered = Statement(small, Relation.LESS, large, given)
                self.conditions.append(_Condition(ordered, ordered, {}))


def _times(*terms: Expr) -> Expr:
    """Their product as it stands, but with the constants gathered."""
    factors = [factor for term in terms for factor in inert.factors_of(term)]
    numbers, others = sift(factors, lambda each: bool(each.is_number), binary=True)
    return Mul(*(n for n in Mul.make_args(Mul(*numbers)) if n != 1), *others, evaluate=False)


def _terms(body: Expr, variable: Symbol) -> Iterator[tuple[Expr, Integral | None]]:
    """`body` as a sum of multiples of integrals that move, and of other terms."""
    moving = [
        part
        for part in body.args
        if any(variable in free_variables(i) for i in part.atoms(Integral))
    ]
    if isinstance(body, Integral) and variable in free_variables(body):
        yield S.One, body
    elif not moving:
        yield body, None
    elif body.is_Add:
        yield from (term for part in body.args for term in _terms(part, variable))
    elif isinstance(body, Provided):
        yield from [(Provided(S.Zero, body.args[1]), None), *_terms(body.args[0], variable)]
    elif body.is_Mul and len(moving) == 1:
        others = [part for part in body.args if part is not moving[0]]
        for scale, integral in _terms(moving[0], variable):
            yield Mul(*others, scale, evaluate=False), integral
    else:
        raise Unsupported(
            "the limit is not of a sum of multiples of integrals",
            "claim the limit of the integral first",
        )
