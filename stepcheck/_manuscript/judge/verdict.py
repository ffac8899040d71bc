"""The verdict on a link of a manuscript, where most false relations are no mistakes.

A link passes if it holds as it stands, or follows from what the text has said. One that does not is
a definition, a constraint or an equation to be solved until something shows otherwise (`blame`).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from stepcheck._diagnose.typos.trees import UNBUILDABLE
from stepcheck._judge.claim import ignore
from stepcheck._judge.context import Context
from stepcheck._manuscript.judge import holding, intent
from stepcheck._manuscript.judge.blame import Blame
from stepcheck._manuscript.judge.holding import Heard
from stepcheck._manuscript.judge.readings import Case, Reading
from stepcheck._manuscript.judge.telling import Telling
from stepcheck._manuscript.meaning.solutions import is_posed_for
from stepcheck._manuscript.parse import notation
from stepcheck._manuscript.step import ManuscriptStep, Mood, Standing
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.steps import Kind
from stepcheck._results import Outcome, Result, Settings, Status
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula, step_formula

_MOST_HEARD = 3  # readings of one link that go to the engine
_MOST_APPROXIMATED = 6  # readings of an approximation that are tried in each limit
# A manuscript has hundreds of links, and a proof that takes longer than this rarely arrives.
_PROOF_SECONDS = 0.5
# The share of the timeout for a link that, if it stays open, is set aside in any case.
_ASIDE_SHARE = 0.04
_BLAME_SHARE = 0.3  # ... and for finding out whether a link that does not follow is a mistake
_STRAY = 0.7  # how likely a link with a symbol out of place is to be a mistake


def judge_link(
    step: ManuscriptStep, settings: Settings, provisional: Callable[[Outcome], None] = ignore
) -> Outcome:
    """`provisional` is given the verdict that is to stand if the rest never finishes."""
    if step.kind is not Kind.CLAIM:
        return _unchecked(step)
    case = Case(step, Context(settings, proof_seconds=_PROOF_SECONDS))
    trial = _Trial(case, Telling(case), lambda result: provisional(_outcome(step, result)))
    trial.meanwhile(trial.telling.unsettled(case.plain, "time ran out", "raise --timeout"))
    try:
        return _outcome(step, limited(settings.timeout, trial.verdict))
    except OutOfTime:
        return _outcome(step, trial.standing[-1])


def _unchecked(step: ManuscriptStep) -> Outcome:
    shown = step_formula(step) if step.stated is None else formula(step.stated)
    result = Result(Status.SKIPPED, shown, reason=step.reason, hint=step.hint)
    if step.kind is Kind.DEFINITION:
        return Outcome(_with_stray(step, replace(result, status=Status.DEFINED)))
    if step.suspicion < 1:
        return Outcome(_with_stray(step, replace(result, suspicion=step.suspicion)))
    failed = replace(result, status=Status.FAIL)
    return Outcome(failed, (failed,))


def _outcome(step: ManuscriptStep, result: Result) -> Outcome:
    """Whatever was substituted to reach the verdict, the link is shown as it was read."""
    result = replace(result, statement=formula(step.stated or step.statement))
    checked = result.status not in (Status.SKIPPED, Status.DEFINED)
    return Outcome(result, (result,)) if checked else Outcome(_with_stray(step, result))


def _with_stray(step: ManuscriptStep, unchecked: Result) -> Result:
    if not step.stray or unchecked.suspicion >= _STRAY:
        return unchecked
    return replace(unchecked, reason=f"a symbol may be stray: {step.stray}", suspicion=_STRAY)


@dataclass
class _Trial:
    case: Case
    telling: Telling
    provisional: Callable[[Result], None]
    standing: list[Result] = field(default_factory=list)

    def meanwhile(self, result: Result) -> None:
        self.standing.append(result)
        self.provisional(result)

    def verdict(self) -> Result:
        try:
            return self._verdict()
        except Unreadable as refusal:
            return self.telling.set_aside(refusal.reason, refusal.hint)
        except UNBUILDABLE as error:
            # What is put into a link may make a term that SymPy refuses. The text is not at fault.
            reason = f"it could not be checked: SymPy raised {type(error).__name__}"
            return self.telling.set_aside(reason)

    def _verdict(self) -> Result:
        case, telling = self.case, self.telling
        shown = case.step.stated or case.link
        if shown.lhs == shown.rhs:
            return telling.set_aside("its sides are the same, so it was not counted")
        if intent.only_reorders(case.plain):
            return telling.set_aside("its sides differ only in the order of their factors")
        tried: list[Reading] = []
        unsettled: list[Heard] = []
        for reading in islice(self._promising(tried), _MOST_HEARD):
            is_due = case.step.insisted or intent.looks_claimed(reading)
            seconds = case.context.seconds_left * (
                1 if is_due or holding.is_quick(reading) else _ASIDE_SHARE
            )
            try:
                heard = limited(seconds, partial(holding.widest, reading))
            except OutOfTime:
                return telling.unsettled(reading, "time ran out", "raise --timeout")
            if is_due and heard.result.status is Status.UNDECIDED and heard.hurried:
                heard = holding.hear(reading, heard.domain, bool(heard.bounds), patient=True)
            if heard.holds:
                return self._holding(heard)
            if heard.result.vacuous and not (reading.used or reading.solves):
                return telling.contradictory(heard)
            unsettled.append(heard)
            if heard.result.status is Status.UNDECIDED and not reading.used:
                break  # With more put in, it would only be slower.
        if (fact := intent.restated(case.plain)) is not None:
            return telling.repeating(fact)
        seconds = case.context.seconds_left * (1 if case.step.insisted else _BLAME_SHARE)
        return limited(seconds, partial(self._blame().verdict, tried, unsettled))

    def _blame(self) -> Blame:
        def judge(other: ManuscriptStep) -> Result:
            return judge_link(other, self.case.context.settings).verdict

        return Blame(self.case, self.telling, self.meanwhile, judge)

    def _promising(self, tried: list[Reading]) -> Iterator[Reading]:
        """The readings that seem to hold, and then the likeliest that the screen cannot test."""
        case = self.case
        if intent.is_constraint(case.plain) and not case.step.insisted:
            tried.append(case.plain)
            return
        for reading in self._readings():
            tried.append(reading)
            for sense in reading.senses() if len(tried) <= _MOST_APPROXIMATED else [reading]:
                if sense.seems_true and not (sense.used and sense.vanishes):
                    yield sense.with_fewest_moves()
        hard = [r for r in tried if r.seems_true is None and r.is_readable and not r.is_solved]
        nearest = min((len(r.unshared) for r in tried if r.seems_true is False), default=math.inf)
        exact = (r for r in hard if len(r.unshared) < nearest and not intent.is_inexact(r.link))
        likely = [r for r in exact if not r.unshared or intent.looks_claimed(r)]
        yield from sorted(likely, key=lambda reading: (len(reading.unshared), len(reading.used)))[
            :1
        ]

    def _readings(self) -> Iterator[Reading]:
        case = self.case
        readings = case.readings(case.link, Standing.LOOSE)
        yield next(readings)
        if intent.restated(case.plain):
            return
        if case.step.defines and case.step.mood in (Mood.SOLVED, Mood.INFERRED, Mood.PLAIN):
            posed = (f for f in case.facts if f.distance < 3 and is_posed_for(f, case.link))
            for fact in islice(posed, 1):
                others = tuple(m for m in case.written_out.moves if m.basis is not fact)
                yield from (Reading(case, case.link, moves, solves=fact) for moves in ((), others))
        yield from readings

    def _contradicts_definitions(self, reading: Reading) -> bool:
        whole = self.case.written_out
        return not reading.used and bool(whole.used) and not holding.holds_somewhere(whole)

    def _holding(self, heard: Heard) -> Result:
        telling, reading = self.telling, heard.reading
        if heard.domain and not heard.may_assume:
            self.meanwhile(telling.elsewhere(heard))
            return telling.elsewhere(holding.with_fewest_conditions(heard))
        if intent.averages_nothing(reading):
            return telling.nothing_random()
        if intent.rests_on_decay(reading) and self._contradicts_definitions(reading):
            return telling.set_aside("it holds only if its terms vanish at infinity")
        heard = holding.as_matrices(holding.without_needless_integers(heard))
        if heard.result.status is Status.FAIL and self.case.step.insisted:
            return telling.failed(heard, intent.Sign.INSISTED, None)
        if not heard.holds:
            return telling.only_for_numbers(heard)
        values = [f for f in reading.facts if f.left.is_Symbol and not notation.names(f.right)]
        is_balanced = not self.case.plain.unshared and not self.case.step.defines
        by_a_value = is_balanced and any(fact.right.is_Rational for fact in values)
        # After x = 0, a mistyped expansion of (x + 1)² is true, and is still mistyped.
        if by_a_value and self._blame().repair_of([self.case.plain]):
            return telling.by_a_value(heard)
        return telling.passed(heard)
