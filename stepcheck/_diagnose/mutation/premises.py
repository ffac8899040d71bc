"""A claim holds a copy of each equation that it follows from. A typo has to reach those copies."""

from dataclasses import replace

from sympy import And

from stepcheck._model.chain import Claim
from stepcheck._model.inert import replaced
from stepcheck._model.steps import StepRecord, as_premise


def follows_from(step: StepRecord, earlier: StepRecord) -> bool:
    return any(p.step_id == earlier.id for claim in step.claims for p in claim.premises)


def carried(step: StepRecord, original: StepRecord, edited: StepRecord) -> StepRecord:
    """`step` as it would have been stated after `edited`, in place of `original`."""
    if not follows_from(step, original):
        return step
    old, new = as_premise(original), as_premise(edited)
    changes = {
        before: after
        for pair in zip(old.relations, new.relations, strict=True)
        for before, after in zip(*map(And.make_args, pair), strict=False)
    }

    def restated(claim: Claim) -> Claim:
        if old not in claim.premises:
            return claim
        given = tuple(replaced(condition, changes) for condition in claim.statement.given)
        premises = tuple(new if premise == old else premise for premise in claim.premises)
        return replace(claim, statement=replace(claim.statement, given=given), premises=premises)

    return replace(step, claims=tuple(map(restated, step.claims)))
