"""Which of the facts a decision needed. The prover is asked again, with one fewer each time."""

from sympy.logic.boolalg import Boolean

from stepcheck._judge.telling.spelling import size
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Role
from stepcheck._prove.search.decide import follows_from_equations


def needed(facts: Facts, goal: Boolean, role: Role) -> tuple[Boolean, ...]:
    """All of them, if the decision is too hard to be made again so often."""

    def suffice(conditions: list[Boolean]) -> bool:
        fewer = Facts()
        fewer.real_quantities, fewer.locals = facts.real_quantities, facts.locals
        fewer = fewer.assuming(*conditions)
        if role is Role.ELIMINATION:
            return follows_from_equations(fewer, goal.lhs)
        return fewer.entails(goal)

    kept = list(facts.conditions)
    if suffice(kept):
        for condition in sorted(kept, key=size, reverse=True):
            others = [each for each in kept if each is not condition]
            kept = others if suffice(others) else kept
    return tuple(kept)
