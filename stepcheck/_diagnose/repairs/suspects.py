"""Where the typo in a false claim may lie, and how unlikely each place is."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from sympy import Basic

from stepcheck._diagnose.repairs import candidates, solved
from stepcheck._diagnose.repairs.candidates import Candidate
from stepcheck._diagnose.repairs.likelihood import Habits
from stepcheck._diagnose.repairs.ordering import Source
from stepcheck._diagnose.repairs.restrictions import restrictions
from stepcheck._diagnose.repairs.screening import Screening
from stepcheck._diagnose.typos import Edit, Rarity
from stepcheck._diagnose.typos.mutants import formulas_typed
from stepcheck._diagnose.typos.trees import size
from stepcheck._evaluate.observe.observation import Observation
from stepcheck._judge.context import Context
from stepcheck._model.chain import Claim
from stepcheck._model.quantity import Definition, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Status

MOST_DEFINITIONS = 6
# A formula of more symbols than this has more typos than could be listed, let alone tried.
LARGEST_FORMULA = 600

# The left side is mostly the thing to be found, and the right side what was worked out by hand.
LEFT_COST = 0.55
CONFIRMED_SIDE_COST = 4  # the side is also that of an equation that holds
OTHER_SIDE_COST = 2.2  # the other side is in a second false link, or has lost its value
OWN_DEFINITION_COST, OTHER_DEFINITION_COST = 0.3, 0.5
REMOTENESS_COST = 0.1  # for each definition that is nearer to the claim
USED_COST = 3  # the definition is in an equation that holds
# A false equation seldom holds at an ordinary point by accident. A false bound often does.
LIKELY_HYPOTHESIS_COST, HYPOTHESIS_COST = 2.5, 7
_LEAST_COSTS = {Rarity.COMMON: -3, Rarity.RARE: 1, Rarity.REMOTE: 1.8}


def is_bound(statement: Statement) -> bool:
    return statement.relation not in (Relation.EQUAL, Relation.CLOSE, Relation.ASYMPTOTIC)


def _is_equation(statement: Statement) -> bool:
    return statement.relation is Relation.EQUAL or bool(statement.decimal)


class Suspects:
    """`definition` is the only suspect, if there is one: it disagrees with its counterpart."""

    def __init__(
        self, claim: Claim, context: Context, screening: Screening, definition: Definition | None
    ) -> None:
        self._screening = screening
        self._claim, self._context, self._definition = claim, context, definition
        holding = [link.statement for link, seen in context.links.items() if seen is Status.PASS]
        holding += [lemma for group in context.lemmas.values() for lemma in group]
        holding += [link.statement for group in context.consequences.values() for link in group]
        self._holding = [statement for statement in holding if statement != claim.statement]
        self._habits: dict[bool, Habits] = {}  # for the sides, and for any definition
        self._side_costs = self._costs_of_sides()

    def sources(self, seen: Observation, farthest: Rarity) -> Iterator[Source]:
        claim, definitions, screening = self._claim, self._context.definitions, self._screening
        rarities = {rarity: cost for rarity, cost in _LEAST_COSTS.items() if rarity <= farthest}
        for suspect, cost in self._definitions():
            for rarity, least in rarities.items():
                yield Source(cost + least, partial(self._of_body, suspect, rarity, cost))
        if self._definition is not None:
            return
        for rarity, least in rarities.items():
            edits = partial(candidates.edits_of_sides, claim.statement, definitions, rarity)
            yield Source(least, partial(self._of_sides, edits))
        yield Source(-math.inf, partial(candidates.of_relation, claim, definitions), few=True)
        digits = partial(solved.digits, claim, definitions, seen.counterexample)
        yield Source(-math.inf, digits, few=True)
        numbers = partial(solved.numbers, claim.statement, definitions, screening.quick)
        yield Source(rarities[Rarity.RARE], partial(self._of_sides, numbers), few=True)
        # Where the left side is not what its counterpart computes, the statement may well be true.
        if seen.counterexample is not None and seen.counterexample.counterpart is not None:
            return
        likely = screening.holds_somewhere and not is_bound(claim.statement)
        cost = LIKELY_HYPOTHESIS_COST if likely else HYPOTHESIS_COST
        yield Source(cost, partial(self._hypotheses, seen, cost), few=True)

    def of_edit(self, edit: Edit) -> Candidate:
        """`edit` is one of the pair of sides."""
        side_cost = min(self._side_costs[path[0]] for path, _ in edit.changes)
        return self._candidate(edit, None, side_cost)

    def _candidate(self, edit: Edit, definition: Definition | None, cost: float) -> Candidate:
        of_sides = definition is None
        if of_sides not in self._habits:
            self._habits[of_sides] = Habits(self._formulas(of_sides))
        claim, definitions, habits = self._claim, self._context.definitions, self._habits[of_sides]
        cost += habits.cost(edit)
        return Candidate(claim, definitions, edit, definition, slip_cost=cost, habits=habits)

    def _of_sides(self, edits: Callable[[], Iterable[Edit]]) -> Iterable[Candidate]:
        return map(self.of_edit, edits())

    def _of_body(self, suspect: Definition, rarity: Rarity, cost: float) -> Iterator[Candidate]:
        for edit in candidates.edits_of_body(suspect, self._context.definitions, rarity):
            yield self._candidate(edit, suspect, cost)

    def _hypotheses(self, seen: Observation, cost: float) -> Iterator[Candidate]:
        assert seen.refuted_at is not None
        claim, definitions = self._claim, self._context.definitions
        for conditions, words in restrictions(claim.statement, seen.refuted_at):
            if self._screening.excludes_known_faults(conditions):
                restated = replace(claim.statement, given=claim.statement.given + conditions)
                yield Candidate(claim, definitions, None, None, restated, words, cost)

    def _definitions(self) -> Iterator[tuple[Definition, float]]:
        if self._definition is not None:
            yield self._definition, 0
            return
        context = self._context
        found = candidates.unconfirmed(self._claim.statement, context.definitions)
        equations = [statement for statement in self._holding if _is_equation(statement)]
        used = reached(side for each in equations for side in (each.lhs, each.rhs))
        costs = {}
        for rank, definition in enumerate(d for d in found if size(d.body) <= LARGEST_FORMULA):
            kind = type(definition.head)
            # What the step itself defines has had no earlier check.
            own = kind not in context.consequences
            cost = OWN_DEFINITION_COST if own else OTHER_DEFINITION_COST + REMOTENESS_COST * rank
            # A manuscript's display comes without the others that confirm its definitions.
            costs[definition] = cost + USED_COST * (kind in used or not context.links)
        yield from sorted(costs.items(), key=lambda pair: pair[1])[:MOST_DEFINITIONS]

    def _formulas(self, of_sides: bool) -> Iterator[Basic]:
        for statement in (self._claim.statement, *self._holding):
            yield from statement.parts
        context = self._context
        for kind, definition in context.definitions.items():
            # The step's own definition may share the typo, through a Python variable.
            doubted = of_sides and context.links and kind not in context.consequences
            yield from (definition.head, *(definition.given if doubted else definition.parts))

    def _costs_of_sides(self) -> list[float]:
        """The middle of a chain is typed once, so one typo there breaks both of its links."""
        links, verdicts = list(self._context.links), self._context.links
        costs = [LEFT_COST, 0.0]
        for group in formulas_typed(links):
            own = [int(side == "rhs") for position, side in group if links[position] is self._claim]
            others = [
                links[position] for position, _ in group if links[position] is not self._claim
            ]
            for side in own:
                if any(verdicts[o] is Status.PASS and _is_equation(o.statement) for o in others):
                    costs[side] += CONFIRMED_SIDE_COST
                elif any(verdicts[other] is Status.FAIL for other in others):
                    costs[1 - side] += OTHER_SIDE_COST
        for side, part in enumerate(candidates.sides(self._claim.statement)):
            if not (part.is_Number or part.is_Matrix) and self._screening.degenerates(part):
                costs[1 - side] += OTHER_SIDE_COST
        return [cost - min(costs) for cost in costs]
