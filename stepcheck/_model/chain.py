"""Chains of relations, `a == b <= c`, taken apart into one claim for each link."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypedDict, Unpack

from sympy import Basic, Expr, Rational, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from stepcheck._model import terms
from stepcheck._model.caller import caller, malformed
from stepcheck._model.general import generalised
from stepcheck._model.moves import Move, as_moves
from stepcheck._model.nodes import Extremum
from stepcheck._model.quantity import Counterpart
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Location

_DECIMAL = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d{1,6})?")


@dataclass(frozen=True)
class Premise:
    """An earlier step that a claim follows from."""

    step_id: str
    relations: tuple[Boolean, ...]  # what it says
    conditions: tuple[Boolean, ...]  # its hypotheses, but for those that were its own premises

    def passed_on(self, sides: list[Expr]) -> tuple[Boolean, ...]:
        """Its conditions, but for those on variables of an extremum that are gone from `sides`."""
        bound = {v for each in Tuple(*self.relations).atoms(Extremum) for v in each.variables}
        gone = bound - Tuple(*sides).atoms(Symbol)
        return tuple(c for c in self.conditions if not (c.free_symbols and c.free_symbols <= gone))


@dataclass(frozen=True, eq=False)
class Claim:
    """One statement, with what the author offers towards checking it."""

    statement: Statement
    location: Location
    by: tuple[Move, ...] = ()
    counterpart: Counterpart | None = None  # computes the left side from its meaning
    at: tuple[terms.Point, ...] = ()
    attains: bool = False  # it says that the bound before it is attained
    supporting: bool = False  # it is checked, but is not the step's statement
    show: tuple[terms.Point, ...] = ()  # where the report is to give its value
    premises: tuple[Premise, ...] = ()  # they stand among the statement's hypotheses

    @property
    def parts(self) -> tuple[Basic, ...]:
        """Every formula in it."""
        return (*self.statement.parts, *(part for move in self.by for part in move.parts))


class LinkOptions(TypedDict, total=False):
    """The keywords that `that`, `Chain.then` and `Derivation.claim` share."""

    given: object
    follows_from: object
    by: object
    counterpart: Counterpart
    at: object
    show: object
    attained: object
    tending: object
    within: object


@dataclass(frozen=True, eq=False)
class Chain:
    """Relations that follow one another. Made by `that`."""

    _claims: tuple[Claim, ...]

    def then(self, *links: object, **options: Unpack[LinkOptions]) -> "Chain":
        """Continue from the last side, under the same hypotheses and any further ones."""
        last = next(claim for claim in reversed(self._claims) if not claim.attains)
        options["given"] = [last.statement.given, options.get("given", ())]
        options["follows_from"] = [*last.premises, *_premises(options.get("follows_from", ()))]
        return Chain(self._claims + that(last.statement.rhs, *links, **options)._claims)


def that(*chain: object, **options: Unpack[LinkOptions]) -> Chain:
    """State `lhs, "==", rhs`, or a longer chain, as one part of a step."""
    if unknown := sorted(options.keys() - LinkOptions.__annotations__.keys()):
        known = ", ".join(LinkOptions.__annotations__)
        raise malformed(f"A statement has no option {unknown[0]!r}.", f"Choose from {known}.")
    if len(chain) < 3 or len(chain) % 2 == 0:
        raise malformed(
            "A statement needs sides and relations in turn; Eq(a, b) and a == b decide too early.",
            'Write a, "==", b, or a chain such as a, "==", b, "<=", c.',
        )
    location, by = caller(), as_moves(options.get("by", ()))
    at = terms.points(options.get("at", ()))
    links = zip(chain[::2], chain[1::2], chain[2::2], strict=False)
    statements = [_link(left, symbol, right, options) for left, symbol, right in links]
    _require_use(options, statements)
    premises = _premises(options.get("follows_from", ()))
    sides = [side for statement in statements for side in (statement.lhs, statement.rhs)]
    relations = {relation: p.passed_on(sides) for p in premises for relation in p.relations}
    given = terms.hypotheses([*relations, *relations.values(), options.get("given", ())])
    statements = [replace(s, given=generalised(given, sides, relations)) for s in statements]
    claims = [Claim(statement, location, by, at=at, premises=premises) for statement in statements]
    if "counterpart" in options:
        claims[0] = replace(claims[0], counterpart=checked_counterpart(options["counterpart"]))
    if "show" in options:
        claims[0] = replace(claims[0], show=terms.points(options["show"]))
    if "attained" in options:
        bound = statements[-1]
        given = generalised(terms.hypotheses([bound.given, options["attained"]]), sides)
        equality = replace(bound, relation=Relation.EQUAL, given=given)
        claims.append(Claim(equality, location, by, attains=True, premises=premises))
    return Chain(tuple(claims))


def _premises(steps: object) -> tuple[Premise, ...]:
    found = []
    for step in steps if isinstance(steps, list | tuple) else [steps]:
        if not (isinstance(step, Premise) or hasattr(step, "_as_premise")):
            raise malformed(
                f"follows_from= needs steps, and got {step!r}.",
                'Pass what given() or claim() returned, or derivation["name"].',
            )
        found.append(step if isinstance(step, Premise) else step._as_premise())
    return tuple(dict.fromkeys(found))


def checked_counterpart(counterpart: object) -> Counterpart:
    if not callable(counterpart) or isinstance(counterpart, Basic | type):
        raise malformed(
            f"The counterpart {counterpart!r} is not a function.",
            "Pass a function that computes the number from its meaning.",
        )
    return counterpart


def rounded(decimal: str) -> tuple[Expr, Expr]:
    """The value of a printed decimal, and half a unit of its last place."""
    number = Decimal(decimal)
    exponent = int(number.as_tuple().exponent)
    return Rational(*number.as_integer_ratio()), Rational(10) ** exponent / 2


def _link(left: object, symbol: object, right: object, options: LinkOptions) -> Statement:
    if not isinstance(symbol, str) or symbol not in list(Relation):
        known = ", ".join(f'"{relation}"' for relation in Relation)
        raise malformed(f"{symbol!r} is not a relation.", f"Use one of {known}.")
    relation = Relation(symbol)
    lhs = terms.expression(left)
    if relation is Relation.CLOSE and isinstance(right, str) and _DECIMAL.fullmatch(right):
        value, tolerance = rounded(right)
        statement = Statement(lhs, relation, value, (), tolerance, decimal=right)
        return _within(statement, options["within"]) if "within" in options else statement
    statement = Statement(lhs, relation, terms.expression(right))
    if relation is Relation.CLOSE:
        if "within" not in options:
            raise malformed(
                '"~=" needs to know how close the sides are.',
                'Give a rounded decimal as a string, "6.494", or a tolerance as within=.',
            )
        return _within(statement, options["within"])
    if relation is Relation.ASYMPTOTIC:
        return replace(statement, tending=_tending(options.get("tending")))
    return statement


def _within(statement: Statement, tolerance: object) -> Statement:
    if isinstance(tolerance, str) and _DECIMAL.fullmatch(tolerance):
        return replace(statement, tolerance=rounded(tolerance)[0], tolerance_decimal=tolerance)
    return replace(statement, tolerance=terms.expression(tolerance))


def _tending(tending: object) -> tuple[Symbol, Expr, str]:
    match tending:
        case (Symbol() as variable, target):
            return variable, terms.expression(target), "+"
        case (Symbol() as variable, target, "+" | "-" | "+-" as side):
            return variable, terms.expression(target), side
    raise malformed('"~" needs to know the limit.', 'Give tending=(n, oo), or tending=(q, 1, "-").')


def _require_use(options: LinkOptions, statements: list[Statement]) -> None:
    """An option that is silently ignored would let an author believe in a check that never ran."""
    relations = [statement.relation for statement in statements]
    for option, relation in (("within", Relation.CLOSE), ("tending", Relation.ASYMPTOTIC)):
        if option in options and relation not in relations:
            raise malformed(f'{option}= goes with the relation "{relation}".', "Remove it.")
    if "show" in options and relations[0] is not Relation.EQUAL:
        raise malformed('show= goes with an equation, "==".', "Remove it.")
    if "attained" in options and relations[-1] not in (Relation.AT_MOST, Relation.AT_LEAST):
        raise malformed('attained= goes with a bound, "<=" or ">=".', "Remove it.")
