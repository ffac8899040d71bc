"""The verdict on a link of a manuscript, where most false relations are no mistakes.

A link that holds passes. One that is false as it stands is a definition, a constraint or an
equation to be solved until something shows otherwise. To fail, it must

1. stay false on every domain that its author may plainly have meant (`domains`),
2. show a sign that it was meant as an identity (`intent`), and
3. stay false under each other reading of its notation, and under what the text says nearby
   (`excuses`).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from stepcheck._budget import OutOfTime, limited
from stepcheck._judge.claim import ignore, judge_claim, undecided
from stepcheck._judge.context import Context
from stepcheck._judge.manuscript import domains, excuses, intent
from stepcheck._judge.manuscript.trial import Trial, trials_of
from stepcheck._results import Diagnosis, Formula, Outcome, Result, Settings, Status
from stepcheck._state.chain import Claim
from stepcheck._state.reading import Reading, Sign
from stepcheck._state.statement import Statement
from stepcheck._state.steps import Kind
from stepcheck._typeset import formula, hypotheses, step_formula

# What the witnesses found hard once is slow to try again.
_DOMAINS_FOR_AN_OPEN_LINK = 2
_INSIST = "if it is meant to hold for all values, put % stepcheck: identity before it"


def judge_reading(
    step: Reading, settings: Settings, provisional: Callable[[Outcome], None] = ignore
) -> Outcome:
    """`provisional` hears the verdict that is to stand if the rest never finishes."""
    if step._kind is not Kind.CLAIM:
        status = Status.DEFINED if step._kind is Kind.DEFINITION else Status.SKIPPED
        shown = step_formula(step) if step._stated is None else formula(step._stated)
        return Outcome(Result(status, shown, reason=step._reason, hint=step._hint))
    case = _Case(step, Context(settings), lambda result: provisional(_outcome(step, result)))
    late = case.unsettled(undecided(case.statement, "time ran out", "raise --timeout"))
    case.provisional(late)
    try:
        result = limited(settings.timeout, case.verdict)
    except OutOfTime:
        result = late
    return _outcome(step, result)


def _outcome(step: Reading, result: Result) -> Outcome:
    """Whatever was substituted to reach the verdict, the link is shown as it was read."""
    shown: Formula = formula(step._stated or step._claims[0].statement)
    result = replace(result, statement=shown, notes=result.notes + step._notes)
    checked = result.status not in (Status.SKIPPED, Status.DEFINED)
    return Outcome(result, (result,) if checked else ())


@dataclass
class _Case:
    step: Reading
    context: Context
    provisional: Callable[[Result], None]

    @property
    def statement(self) -> Statement:
        return self.step._claims[0].statement

    @property
    def insisted(self) -> bool:
        return Sign.INSISTED in self.step._signs

    def verdict(self) -> Result:
        heard: list[tuple[Trial, Result]] = []
        for trial in trials_of(self.step, self.context):
            result = self._judge(trial)
            if result.status is Status.PASS:
                return self._passed(trial, result, heard)
            if result.status is Status.ERROR and heard:
                break  # An old definition contradicts a newer hypothesis.
            if result.status is Status.ERROR:
                return self._malformed(trial, result)
            heard.append((trial, result))
        return self._weigh(heard)

    def unsettled(self, result: Result) -> Result:
        """Only what was plainly meant as a claim may turn a run red by staying open."""
        if self.insisted or (intent.looks_claimed(self.step) and not self.step._doubts):
            return replace(result, status=Status.UNDECIDED)
        return self._set_aside(f"it could not be settled: {result.reason}", result.hint)

    def _judge(self, trial: Trial) -> Result:
        def meanwhile(result: Result) -> None:
            if result.status is Status.PASS and not trial.uses:
                self.provisional(result)

        return judge_claim(Claim(trial.statement, self.step._location), trial.context, meanwhile)

    def _passed(self, trial: Trial, result: Result, heard: list[tuple[Trial, Result]]) -> Result:
        result = replace(result, notes=result.notes + trial.notes)
        if trial.divergence is not None:
            return self._diverging(trial)
        if heard and heard[0][1].status is Status.FAIL and not self.step._redefines:
            # After x = 0, a mistyped expansion of (x + 1)² is true, and is still mistyped.
            general = heard[0][0]
            if trial.fixes_a_value and intent.is_balanced(general) and self._repair(general):
                return replace(
                    heard[0][1],
                    status=Status.UNDECIDED,
                    reason=f"it holds only {trial.notes[0]}, and is one repair from an identity",
                    hint="if that value no longer applies, add % stepcheck: forget",
                )
        return result

    def _diverging(self, trial: Trial) -> Result:
        """It holds where it converges, and the text has not said where that is."""
        reason = "it holds where it converges, but it does not converge everywhere"
        result = undecided(self.statement, reason, "state the domain with % stepcheck: assume")
        result = replace(result, counterexample=trial.divergence)
        self.provisional(result)
        for domain in (domains.usual(self.step, trial), *domains.others(self.step, trial)):
            if domain.bears_out(trial):
                return self._elsewhere(trial, replace(result, status=Status.FAIL), domain)
        return result

    def _malformed(self, trial: Trial, result: Result) -> Result:
        if trial.uses:
            return self._set_aside("a definition that it uses contradicts its hypotheses")
        if "contradict" in result.reason:
            hint = "check the assume directives; % stepcheck: forget x drops those on x"
            return replace(result, hint=hint)
        return self._set_aside(result.reason)

    def _weigh(self, heard: list[tuple[Trial, Result]]) -> Result:
        trial, result = heard[-1]
        if self.insisted:
            return self._failed(trial, result, Sign.INSISTED, None)
        if self.step._doubts:
            return self._set_aside(f"it does not hold as it stands, but {self.step._doubts[0]}")
        if intent.is_constraint(trial):
            return self._set_aside("it is a constraint, not an identity")
        if not any(intent.may_be_identity(self.step, trial) for trial, _ in heard):
            return self._no_identity(trial)
        usual = domains.usual(self.step, trial)
        if usual.bears_out(trial):
            return self._elsewhere(trial, result, usual)
        narrowed = usual.narrowed(trial)
        if (result if narrowed is trial else narrowed.verdict).status is not Status.FAIL:
            return self._still_open(trial, result, usual)
        for candidate, verdict in heard:
            if not candidate.doubt and (found := self._sign(candidate, usual)):
                return self._charged(candidate, verdict, trial, usual, *found)
        return self._no_identity(trial)

    def _still_open(self, trial: Trial, result: Result, usual: domains.Domain) -> Result:
        if result.status is Status.FAIL:
            reason = f"it is false as it stands, and could not be settled {usual.words}"
            result = replace(result, reason=reason, hint=usual.hint)
        result = self.unsettled(result)
        if result.status is Status.UNDECIDED:
            self.provisional(result)
            for domain in islice(domains.others(self.step, trial), _DOMAINS_FOR_AN_OPEN_LINK):
                if domain.bears_out(trial):
                    return self._elsewhere(trial, result, domain)
        return result

    def _sign(self, trial: Trial, usual: domains.Domain) -> tuple[Sign, Diagnosis | None] | None:
        """Why the link was meant as an identity, with the repair if that is what shows it."""
        if sign := intent.sign_in_form(self.step, trial):
            return sign, None
        if not intent.may_be_repaired(self.step, trial):
            return None
        for candidate in dict.fromkeys((trial, usual.narrowed(trial))):
            if diagnosis := self._repair(candidate):
                return Sign.REPAIRED, usual.qualified(diagnosis, candidate is not trial)
        return None

    def _repair(self, trial: Trial) -> Diagnosis | None:
        diagnosis = trial.diagnosis(intent.small_repairs(self.step, trial))
        return diagnosis if diagnosis and diagnosis.repairs else None

    def _charged(
        self,
        trial: Trial,
        result: Result,
        fullest: Trial,
        usual: domains.Domain,
        sign: Sign,
        diagnosis: Diagnosis | None,
    ) -> Result:
        """The link is false and was meant as an identity. It fails unless something excuses it."""
        narrower = list(domains.others(self.step, fullest))
        for domain in narrower:
            if domain.bears_out(fullest):
                if sign is Sign.REPAIRED and not intent.is_equation(fullest):
                    return self._set_aside(f"it holds {domain.words} only", domain.hint)
                return self._elsewhere(fullest, result, domain)
        if excuse := excuses.excuse(self.step, usual, fullest):
            return self._set_aside(*excuse)
        if self._repeats_a_failure(usual, fullest):
            return self._set_aside(
                "its left side failed in the link before; the chain holds without it"
            )
        for domain in narrower:
            if domain.narrowed(fullest).verdict.status in (Status.UNDECIDED, Status.PASS):
                reason = f"it is false for some values, and could not be settled {domain.words}"
                return self.unsettled(replace(result, reason=reason, hint=domain.hint))
        if self.context.seconds_left <= 0:
            raise OutOfTime
        # The counterexample to show is one that the author cannot wave away.
        narrowed = usual.narrowed(trial)
        shown = result if narrowed is trial else narrowed.verdict
        if shown.status is not Status.FAIL:
            return self.unsettled(result)
        return self._failed(trial, replace(shown, given=result.given), sign, diagnosis, usual)

    def _repeats_a_failure(self, usual: domains.Domain, trial: Trial) -> bool:
        """In a = b = c, one typo in b breaks both links, and is reported once."""
        previous = self.step._previous
        if previous is None or not excuses.bridges(self.step, previous, usual, trial):
            return False
        return _Case(previous, self.context, ignore).verdict().status is Status.FAIL

    def _failed(
        self,
        trial: Trial,
        result: Result,
        sign: Sign,
        diagnosis: Diagnosis | None,
        usual: domains.Domain | None = None,
    ) -> Result:
        result = replace(result, notes=result.notes + trial.notes)
        if result.status is not Status.FAIL:
            return result
        result = replace(result, notes=(*result.notes, f"taken for an identity because {sign}"))
        self.provisional(result)
        diagnosis = diagnosis or trial.diagnosis()
        if usual and usual.narrowed(trial) is not trial and not (diagnosis and diagnosis.repairs):
            narrower = usual.narrowed(trial).diagnosis()
            diagnosis = usual.qualified(narrower) if narrower and narrower.repairs else diagnosis
        return replace(result, diagnosis=diagnosis)

    def _elsewhere(self, trial: Trial, result: Result, domain: domains.Domain) -> Result:
        if self.step._redefines:
            return self._set_aside("")
        domain = domains.fewest(domain, trial)
        known = (
            "is false for some real values"
            if result.status is Status.FAIL
            else "could not be settled in general"
        )
        return replace(
            result,
            status=Status.UNDECIDED,
            reason=f"it {known}, but holds {domain.words}",
            hint=domain.hint,
            notes=trial.notes,
        )

    def _no_identity(self, trial: Trial) -> Result:
        if trial.doubt:
            return self._set_aside(f"it does not follow from the definitions, but {trial.doubt}")
        hint = _INSIST if intent.is_balanced(trial) else ""
        return self._set_aside(intent.likely_nature(trial), hint)

    def _set_aside(self, reason: str, hint: str = "") -> Result:
        shown = formula(self.statement)
        if self.step._redefines:
            return Result(Status.DEFINED, shown, notes=("it replaces the earlier definition",))
        given = hypotheses(self.statement.given)
        return Result(Status.SKIPPED, shown, given=given, reason=reason, hint=hint)
