"""Whether a link that does not follow is a mistake.

To fail, it must show a sign that it was meant to follow (`intent`), stay false on every domain that
its author may plainly have meant (`domains`), and stay false under each other reading of its
notation and under what custom or an older part of the text would add. With less, it is a suspect.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from sympy import Symbol, Tuple

from stepcheck._diagnose.repairs.diagnosis import diagnose
from stepcheck._diagnose.typos import Rarity
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._manuscript.judge import alternatives, evidence, holding, intent
from stepcheck._manuscript.judge.holding import Heard
from stepcheck._manuscript.judge.intent import Sign
from stepcheck._manuscript.judge.readings import Case, Reading, sides
from stepcheck._manuscript.judge.repairs import Mending, Repairs, first_confirmed
from stepcheck._manuscript.judge.telling import Telling
from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import Fact, ManuscriptStep, Mood, Standing
from stepcheck._model.chain import Claim
from stepcheck._model.statement import Statement
from stepcheck._results import Diagnosis, Repair, Result, Status
from stepcheck._typeset import formula

_MOST_REPAIRED = 2  # readings under which repairs are looked for, with and without solving
# How likely a link is to be a mistake, by what speaks against it.
_MENDED_BY_A_NEAR_FACT, _MENDED, _FALSE_IN_A_CHAIN, _MENDED_BY_A_FAR_FACT = 0.8, 0.6, 0.5, 0.4
_MENDED_BY_ANOTHER_NAME, _FALSE_FOR_SOME_DATA = 0.35, 0.25
_INSIST = "if it is meant to hold for all values, add % stepcheck: identity"


class Blame:
    def __init__(
        self,
        case: Case,
        telling: Telling,
        meanwhile: Callable[[Result], None],
        judge: Callable[[ManuscriptStep], Result],
    ) -> None:
        self._case, self._step, self._telling = case, case.step, telling
        self._meanwhile, self._judge = meanwhile, judge

    def verdict(self, tried: list[Reading], heard: list[Heard]) -> Result:
        case, step, telling = self._case, self._step, self._telling
        if not case.plain.is_readable:
            return telling.unreadable(case.plain)
        if step.insisted and not (step.defines and not case.in_full.used):
            return self._insisted()
        if intent.is_constraint(case.plain):
            return telling.set_aside("it is a constraint, not an identity")
        if intent.averages_nothing(case.plain):
            return telling.nothing_random()
        for each in heard:
            if each.result.status is not Status.FAIL:
                return telling.still_open(each)
        false = [*(r for r in tried if r.seems_true is False), *(each.reading for each in heard)]
        false.sort(key=lambda r: (not r.solves, r.standing, r.is_solved, len(r.unshared)))
        signed = next(((r, sign) for r in false if (sign := intent.sign_in_form(r))), None)
        mended = self.repair_of([signed[0], *false] if signed else false)
        if (other := alternatives.holding_one(case, false, bool(signed or mended))) is not None:
            return other
        if signed and not step.doubts and (mended or intent.needs_no_repair(signed[0])):
            return self._failed(*signed, mended)
        if mended and evidence.is_telling(mended[1].reading, mended[1].edit):
            if evidence.is_meant_to_follow(mended[1].reading):
                return self._failed(mended[0], Sign.REPAIRED, mended)
            return self._suspect(*mended)
        if mended and step.chained and not mended[0].is_solved:
            return replace(self._suspect(*mended), suspicion=_MENDED_BY_ANOTHER_NAME)
        if (diagnosis := self._lost_term()) is not None:
            return self._failed(case.plain, Sign.REPAIRED, None, diagnosis)
        if signed:
            why = step.doubts[0] if step.doubts else "it may rest on something in the text"
            reason = f"it seems false, but there may be a reason: {why}"
            return telling.set_aside(reason, "", _MENDED_BY_A_FAR_FACT, signed[0])
        return self._no_identity(false)

    def repair_of(self, readings: list[Reading]) -> tuple[Reading, Mending, Repair] | None:
        """The first of these readings under which a small change makes the link true."""
        distinct = {sides(r.rewritten): r for r in reversed(readings) if intent.may_be_repaired(r)}
        near = [r for r in dict.fromkeys(readings) if r in distinct.values()]
        likely = [r for r in near if not r.is_solved][:_MOST_REPAIRED]
        solved = (r for r in near if r.is_solved and (self._step.chained or _solves_near(r)))
        likely += islice(solved, _MOST_REPAIRED)
        whole, plain = self._case.written_out, self._case.plain
        if whole.moves and (likely or intent.may_be_repaired(plain)):
            likely.append(whole)
        likely += alternatives.by_custom(likely[:2])
        likely = [r for r in likely if not (r.seems_true or intent.leaves_a_definition(r))]
        # A definition with data in it can be edited to fit almost anything.
        previous = self._step.previous
        is_defined = bool(previous and previous.defines and intent.has_data(plain.link))
        is_subject = self._step.defines or is_defined or intent.gives_another_value(self._case)
        repairs = Repairs(plain, is_subject or self._left_side_is_sound())
        first = [r for r in likely[:1] if self._step.chained and not r.is_solved]
        for rarity, chosen in ((Rarity.COMMON, likely), (Rarity.RARE, first)):
            for reading in chosen:
                if found := first_confirmed(repairs.under(reading, rarity)):
                    return replace(reading, moves=found[0].reading.moves), *found
        return None

    def _lost_term(self) -> Diagnosis | None:
        """The engine's own search finds a missing term, and a wrong digit."""
        plain, step = self._case.plain, self._step
        if plain.unshared or step.doubts or step.defines or not intent.may_be_repaired(plain):
            return None
        if not self._is_elementary(plain) or (step.mood is Mood.POSED and not step.chained):
            return None
        if intent.rests_on_decay(plain):
            return None
        if not (intent.is_equation(plain.link) or plain.names[0] <= set(step.declared)):
            return None
        heard = holding.hear(plain)
        real = {x: written.real(x.name) for x in sides(heard.statement).atoms(Symbol)}

        def accept(after: Statement) -> bool:
            if after.given != heard.statement.given:
                return False
            if after.decimal != heard.statement.decimal:
                return not step.guarded
            return evidence.is_small_repair(
                plain, after.mapped(lambda t: written.replaced(t, real))
            )

        diagnosis = self._diagnosis(heard, accept)
        return diagnosis if diagnosis and diagnosis.repairs else None

    def _is_elementary(self, reading: Reading) -> bool:
        """Whether the engine sees just what the author wrote."""
        unknown = any("(" in n or "[" in n or "#" in n for n in notation.names(sides(reading.link)))
        return sides(reading.statement) == sides(reading.link) and not unknown

    def _diagnosis(
        self, heard: Heard, accept: Callable[[Statement], bool] | None = None
    ) -> Diagnosis | None:
        if heard.seen.finding is not Finding.REFUTED:
            return None
        claim = Claim(heard.statement, self._step.location)
        return diagnose(claim, heard.seen, self._case.context, accept)

    def _insisted(self) -> Result:
        whole = self._case.in_full
        heard = holding.hear(whole, bounded=True)
        if heard.result.status is not Status.FAIL:
            return self._telling.still_open(heard)
        return self._diagnosed(heard, Sign.INSISTED, self.repair_of([whole]), None)

    def _failed(
        self,
        reading: Reading,
        sign: Sign,
        mended: tuple[Reading, Mending, Repair] | None,
        diagnosis: Diagnosis | None = None,
    ) -> Result:
        """It is false and was meant to follow. It fails if the engine agrees on every domain."""
        telling = self._telling
        heard = holding.somewhere(reading)
        heard = holding.widest(reading) if heard.holds else heard
        if heard.holds and reading.standing is Standing.LAPSED:
            return telling.left_to_the_text(reading)
        if heard.holds:
            heard = holding.with_fewest_conditions(heard)
            if sign is Sign.REPAIRED and not intent.is_equation(reading.link):
                return telling.set_aside(f"it holds only {heard.domain.words}", heard.domain.hint)
            return (
                telling.elsewhere(heard)
                if heard.domain
                else telling.passed(holding.as_matrices(heard))
            )
        if heard.result.status is not Status.FAIL:
            return telling.still_open(heard)
        if (repeated := self._repeated_failure(reading)) is not None:
            return repeated
        if mended is None and diagnosis is None and (fact := alternatives.relation_in(reading)):
            reason = "it does not hold in general, but its variables may be related"
            shown = f"{reason}: {formula(fact.condition).text}"
            return telling.set_aside(shown, suspicion=_FALSE_IN_A_CHAIN)
        return self._diagnosed(heard, sign, mended, diagnosis)

    def _diagnosed(
        self,
        heard: Heard,
        sign: Sign,
        mended: tuple[Reading, Mending, Repair] | None,
        diagnosis: Diagnosis | None,
    ) -> Result:
        if (part := heard.reading.false_part()) is not heard.reading:
            alone = holding.somewhere(part)
            heard = alone if alone.result.status is Status.FAIL else heard
        result = self._telling.failed(heard, sign, mended and mended[1].reading)
        self._meanwhile(result)
        if mended is not None:
            return replace(result, diagnosis=Diagnosis(repairs=(mended[2],)))
        if diagnosis is None and self._is_elementary(heard.reading):
            is_sound = self._left_side_is_sound()
            diagnosis = self._diagnosis(
                heard, lambda s: not is_sound or s.lhs == heard.statement.lhs
            )
        return replace(result, diagnosis=diagnosis)

    def _suspect(self, reading: Reading, mending: Mending, repair: Repair) -> Result:
        step, facts = self._step, mending.reading.facts
        distance = max((fact.distance for fact in facts), default=0)
        is_firm = all(fact.standing is Standing.FIRM for fact in facts)
        suspicion = _MENDED_BY_A_FAR_FACT if distance > 2 or step.mood is Mood.POSED else _MENDED
        suspicion = _MENDED_BY_A_NEAR_FACT if step.chained and is_firm else suspicion
        why = step.doubts[0] if step.doubts else "it may not be meant to follow"
        reason = f"one small repair would make it hold, but there may be a reason: {why}"
        result = self._telling.set_aside(reason, suspicion=suspicion, reading=mending.reading)
        return replace(result, diagnosis=Diagnosis(repairs=(repair,)))

    def _before(self) -> Reading | None:
        previous = self._step.previous
        if previous is None:
            return None
        return replace(self._case.written_out, link=previous.statement.mapped(self._case.entries))

    def _left_side_is_sound(self) -> bool:
        """Whether the link before holds, so that a repair of this side would spoil it."""
        before, previous = self._before(), self._step.previous
        return bool(before and previous and not previous.defines and before.seems_true)

    def _repeated_failure(self, reading: Reading) -> Result | None:
        """In a = b = c, one typo in b breaks both links, and is reported once."""
        before, previous = self._before(), self._step.previous
        if before is None or previous is None or self._left_side_is_sound():
            return None
        if self._judge(previous).status is not Status.FAIL:
            return None
        bridge = replace(reading.link, lhs=before.link.lhs)
        bridges = (replace(reading, link=bridge), *self._case.readings(bridge, Standing.LOOSE))
        likely = next((each for each in bridges if each.seems_true is not False), None)
        if likely is None:
            return None  # a ≠ c as well, so there is a second mistake.
        reason = "its left side failed in the link before"
        if holding.holds_somewhere(likely):
            return self._telling.set_aside(f"{reason}, and is not needed")
        return self._telling.set_aside(reason, "mend that first", _FALSE_IN_A_CHAIN)

    def _no_identity(self, false: list[Reading]) -> Result:
        plain, step = self._case.plain, self._step
        if step.doubts and not plain.unshared:
            reason = f"it does not hold as it stands, but there may be a reason: {step.doubts[0]}"
            return self._telling.set_aside(reason)
        if lawful := next((r for r in false if r.laws and not r.unshared), None):
            reason = "it does not agree with the distribution that the text gives"
            return self._telling.set_aside(reason, _INSIST, _MENDED, lawful)
        solving = next(filter(_is_plain_solution, false), None)
        if solving and step.mood is not Mood.PLAIN:
            reason = "it does not solve the problem before it"
            return self._telling.set_aside(reason, "", _MENDED_BY_A_FAR_FACT, solving)
        if not step.defines and intent.lacks_one_term(plain):
            reason = "multiplied out, its sides differ in just one term"
            return self._telling.set_aside(reason, _INSIST, _FALSE_IN_A_CHAIN)
        is_balanced = not plain.unshared and intent.is_equation(plain.link)
        is_exact = not intent.is_inexact(plain.link)
        suspicion = _FALSE_FOR_SOME_DATA * (is_balanced and is_exact and step.chained)
        # With means, it most often rests on the independence of its variables.
        suspicion *= not notation.has_role(sides(plain.link), *notation.AVERAGES)
        hint = _INSIST if not plain.unshared and is_exact else ""
        return self._telling.set_aside(intent.likely_nature(plain), hint, suspicion)


def _is_plain_solution(reading: Reading) -> bool:
    """It has just the letters of the display before, so it is no trial form."""
    if reading.solves is None or reading.solves.distance > 1 or intent.is_inexact(reading.link):
        return False
    known = notation.names(Tuple(reading.link.lhs, *(fact.condition for fact in reading.facts)))
    return notation.names(reading.link.rhs) <= known


def _solves_near(reading: Reading) -> bool:
    """A display is rearranged from the one before it, and seldom from an older one."""
    solved = (move.basis for move in reading.used if isinstance(move, Rule) and move.solved)
    return all(isinstance(fact, Fact) and fact.distance < 2 for fact in solved)
